//! Gives each drawn request a session, and a prompt of that session's length at that time.
//!
//! A lane is one session after another, each for a fixed life. A request takes a lane at random, and the clock alone
//! says which session is in it and how old that is. So nothing is remembered, a stretch has the very sessions that the
//! whole period has there, and thinning takes whole lanes away.

use crate::engine::{
    demand::{Stream, sharing::Reuse},
    random::{Choice, Purpose, Random, mixed},
    sim::{Origin, System},
};

#[derive(Debug, Clone)]
pub(super) struct Lanes {
    reuse: Reuse,
    pace: Choice,
    /// For each pace in the current step: its lanes, and the sessions that a lane begins in a second.
    paces: Vec<(f64, f64)>,
    key: u64,
    origin_s: f64,
    /// The part of the sizes' spread that lies between sessions. The rest comes of their growth.
    spread: f64,
}

impl Lanes {
    /// `shapes` are prompts' lengths over their mean. `None` if the stream does not say what it shares.
    pub fn new(system: &System, index: usize, stream: &Stream, shapes: &[(f64, f64)]) -> Option<Self> {
        let (reuse, mut pace) = (stream.reuse()?, Choice::default());
        pace.set(reuse.paces.iter().map(|pace| pace.share));
        let variance =
            shapes.iter().map(|shape| (shape.0 - 1.0) * (shape.0 - 1.0)).sum::<f64>() / shapes.len() as f64;
        let own_share = 1.0 - stream.sharing.as_ref()?.common_share();
        let growth = reuse.sessions.map_or(1.0, |sessions| sessions.mean_square());
        let between = (1.0 + variance / (own_share * own_share).max(1e-9)) / growth - 1.0;
        Some(Self {
            paces: vec![(1.0, 0.0); reuse.paces.len()],
            key: Random::new(system.settings.seed, Purpose::Sessions).at(index as u64).bits(),
            origin_s: system.origin_s(),
            spread: (between.max(0.0) / variance.max(1e-9)).sqrt().min(1.0),
            reuse,
            pace,
        })
    }

    pub fn set_rate(&mut self, requests_per_s: f64) {
        let Some(sessions) = &self.reuse.sessions else { return };
        for (now, pace) in self.paces.iter_mut().zip(&self.reuse.paces) {
            let (lanes, life_s) = pace.under_way(sessions, requests_per_s);
            *now = (lanes.round().clamp(1.0, 4e9), 1.0 / life_s);
        }
    }

    /// A request's session, and its prompt in a step whose mean is `input_tokens`.
    #[inline]
    pub fn call(&self, arrival_s: f64, draw: u32, shapes: &[(f64, f64)], input_tokens: f64) -> (Origin, f64) {
        let unit = |bits: u64| f64::from(bits as u32) / 4_294_967_296.0;
        // A late start has another origin, so only the whole second may count.
        let time_s = self.origin_s + arrival_s;
        let bits = mixed(self.key ^ (time_s as i64 as u64) << 32 ^ u64::from(draw));
        let (session, length) = match &self.reuse.sessions {
            None => (bits, 1.0),
            Some(sessions) => {
                let pace = self.pace.pick((bits >> 32) as u32);
                let (lanes, lives_per_s) = self.paces[pace];
                let lane = mixed(self.key ^ (pace as u64) << 32 ^ (unit(bits) * lanes) as u64);
                let lives = time_s.abs() * lives_per_s + unit(lane);
                let begun = lives as i64;
                (mixed(lane.wrapping_add(begun as u64)), sessions.length_at(lives - begun as f64))
            }
        };
        let shape = shapes[(((session >> 32 & 0xff_ffff) * shapes.len() as u64) >> 24) as usize].0;
        let own_tokens =
            (input_tokens - self.reuse.common_tokens).max(0.0) * (1.0 + self.spread * (shape - 1.0));
        let common_tokens = self.reuse.common_prefix(session).map_or(0.0, |(_, tokens)| tokens);
        (Origin::drawn(session), common_tokens + own_tokens * length)
    }
}
