//! Numbers each combination of model, tenant, feature and series.

use std::hash::BuildHasher;

use foldhash::{HashMap, fast::FixedState};

use crate::{
    engine::demand::usage::Labels,
    formats::{
        text::is_blank,
        usage::{
            Problem,
            rows::{Row, is_total},
        },
    },
};

const MAX_LABELS: usize = 500_000;
const MAX_NAME_CHARS: usize = 120;

/// For all the files of an import.
#[derive(Default)]
pub struct LabelTable {
    names: [HashMap<Box<str>, u32>; 4],
    labels: HashMap<[u32; 4], u32>,
    sets: Vec<[u32; 4]>,
}

impl LabelTable {
    fn label(&mut self, names: [String; 4]) -> Result<u32, Problem> {
        let mut set = [0; 4];
        for ((index, name), known) in set.iter_mut().zip(names).zip(&mut self.names) {
            let next = known.len() as u32;
            *index = *known.entry(name.into()).or_insert(next);
        }
        let label = *self.labels.entry(set).or_insert(self.sets.len() as u32);
        if label as usize == self.sets.len() {
            self.sets.push(set);
        }
        if self.sets.len() > MAX_LABELS {
            let problem = "has more than 500,000 combinations of model, tenant and feature. Choose a coarser tenant column, or none.";
            return Err(Problem::Mapping(problem.to_owned()));
        }
        Ok(label)
    }

    /// A label as far as the chosen dimensions tell it from others.
    pub fn project(&self, label: u32, dimensions: [bool; 4]) -> [u32; 4] {
        std::array::from_fn(|index| if dimensions[index] { self.sets[label as usize][index] } else { 0 })
    }

    /// The labels without their series, in an order that does not depend on the order of rows, and
    /// the new number of each old label.
    pub fn finish(&self) -> (Labels, Vec<u32>) {
        let mut ranks: [Vec<u32>; 3] = Default::default();
        let names = std::array::from_fn(|dimension| {
            let mut names: Vec<(&str, u32)> =
                self.names[dimension].iter().map(|(name, index)| (&**name, *index)).collect();
            names.sort_unstable();
            ranks[dimension] = vec![0; names.len()];
            names.iter().zip(0..).for_each(|((_, index), rank)| ranks[dimension][*index as usize] = rank);
            names.into_iter().map(|(name, _)| name.to_owned()).collect()
        });
        let ranked =
            |set: &[u32; 4]| std::array::from_fn(|dimension| ranks[dimension][set[dimension] as usize]);
        let mut sets: Vec<[u32; 3]> = self.sets.iter().map(ranked).collect();
        sets.sort_unstable();
        sets.dedup();
        let renumbered =
            self.sets.iter().map(|set| sets.partition_point(|other| *other < ranked(set)) as u32).collect();
        (Labels { names, sets }, renumbered)
    }
}

/// Finds one file's labels by their raw bytes, so that each is decoded once.
#[derive(Default)]
pub struct RowLabels {
    named: [Option<usize>; 3],
    series: Vec<usize>,
    /// All of the above.
    columns: Vec<usize>,
    known: HashMap<Box<[u8]>, Option<u32>>,
    known_short: HashMap<(u64, u64, u8), Option<u32>>,
    unlabelled: Option<u32>,
    key: Vec<u8>,
}

impl RowLabels {
    pub fn new(named: [Option<usize>; 3], mut series: Vec<usize>) -> Self {
        series.retain(|column| !named.contains(&Some(*column)));
        let columns = named.into_iter().flatten().chain(series.iter().copied()).collect();
        Self { named, series, columns, ..Self::default() }
    }

    /// `None` for a row whose label says that it is a subtotal.
    #[inline]
    pub fn read(&mut self, row: &Row, table: &mut LabelTable) -> Result<Option<u32>, Problem> {
        let key = match *self.columns {
            [] if self.unlabelled.is_some() => return Ok(self.unlabelled),
            [column] => row.raw(column),
            _ => {
                self.key.clear();
                for column in &self.columns {
                    self.key.extend_from_slice(row.raw(*column));
                    self.key.push(0);
                }
                &self.key
            }
        };
        let packed = packed(key);
        if let Some(label) =
            packed.map_or_else(|| self.known.get(key), |packed| self.known_short.get(&packed))
        {
            return Ok(*label);
        }
        let [model, tenant, feature] =
            self.named.map(|column| name(&column.map(|column| row.text(column)).unwrap_or_default()));
        let is_subtotal = [&model, &tenant, &feature]
            .into_iter()
            .any(|name| is_total(name) && name.to_lowercase().contains("total"));
        let label = if is_subtotal {
            None
        } else {
            Some(table.label([model, tenant, feature, self.series_name(row)])?)
        };
        if key.len() < 512 && self.known.len() + self.known_short.len() < MAX_LABELS {
            match packed {
                Some(packed) => self.known_short.insert(packed, label),
                None => self.known.insert(key.into(), label),
            };
        }
        self.unlabelled = label;
        Ok(label)
    }

    /// A digest of the row's other labels, whatever the order of their columns.
    fn series_name(&self, row: &Row) -> String {
        let filled = self.series.iter().filter(|column| !row.raw(**column).is_empty());
        filled
            .fold(0, |digest, column| {
                digest ^ FixedState::default().hash_one((&row.columns[*column], row.text(*column)))
            })
            .to_string()
    }
}

/// A short key as numbers, since WebAssembly compares bytes one at a time.
#[inline]
fn packed(key: &[u8]) -> Option<(u64, u64, u8)> {
    let (first, last) = match (key.first_chunk(), key.last_chunk()) {
        (Some(first), Some(last)) => (u64::from_le_bytes(*first), u64::from_le_bytes(*last)),
        _ => (key.iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte)), 0),
    };
    (key.len() <= 16).then_some((first, last, key.len() as u8))
}

/// A label that looks like an API key is replaced by a digest, so that no key is kept.
fn name(text: &str) -> String {
    let is_key = text.len() >= 20
        && !text.contains(' ')
        && ["sk-", "sk_", "gsk_", "hf_", "xai-", "AIza", "AKIA"].iter().any(|start| text.starts_with(start));
    if is_blank(text) {
        Labels::NONE.to_owned()
    } else if is_key {
        format!("key {:08x}", crc32fast::hash(text.as_bytes()))
    } else {
        text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_NAME_CHARS).collect()
    }
}
