//! Where each run of shared text was sent lately, so that routing by prefix need not ask every replica.

use foldhash::HashMap;

use crate::engine::demand::sharing::SharedRun;

/// A pool, and a replica in it.
pub(super) type Place = (usize, usize);

/// A run that is on more replicas than this is popular, and so is likely to be on the least loaded one too.
const REMEMBERED: usize = 4;
const NOWHERE: u32 = u32::MAX;
const FEWEST_SWEPT: usize = 4_096;

#[derive(Debug, Default)]
pub(super) struct Homes {
    /// The latest first, each with its pool in the lowest bit.
    places: HashMap<u64, [u32; REMEMBERED]>,
    /// The runs that were left after the last sweep.
    live: usize,
}

impl Homes {
    #[inline]
    pub fn of(&self, key: u64) -> impl Iterator<Item = Place> {
        self.places.get(&key).into_iter().flat_map(unpacked)
    }

    /// Whenever the runs have doubled, it forgets those for which `is_live` holds in no place.
    #[inline]
    pub fn note(&mut self, runs: &[SharedRun], (pool, index): Place, is_live: impl Fn(u64, Place) -> bool) {
        if self.places.len() > (2 * self.live).max(FEWEST_SWEPT) {
            self.places.retain(|key, places| unpacked(places).any(|place| is_live(*key, place)));
            self.live = self.places.len();
        }
        let place = (index << 1 | pool) as u32;
        for run in runs {
            let places = self.places.entry(run.key).or_insert([NOWHERE; REMEMBERED]);
            let was = places.iter().position(|known| *known == place).unwrap_or(REMEMBERED - 1);
            places.copy_within(..was, 1);
            places[0] = place;
        }
    }
}

#[inline]
fn unpacked(places: &[u32; REMEMBERED]) -> impl Iterator<Item = Place> {
    places
        .iter()
        .take_while(|place| **place != NOWHERE)
        .map(|place| (*place as usize & 1, *place as usize >> 1))
}
