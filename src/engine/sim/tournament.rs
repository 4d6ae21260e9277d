//! The least of a fixed set of keys, kept as a tree of winners so that a change costs no branches.

/// A key's lowest bits give way to its owner's index, which breaks ties. For times that loses less
/// than a part in ten billion.
#[derive(Debug, Clone)]
pub(super) struct Tournament {
    nodes: Vec<u64>,
    index_mask: u64,
    /// A copy of the root, which is read far more often than the rest.
    root: u64,
}

impl Tournament {
    /// The key of an index that takes no part. It is also the bits of an infinite time.
    pub const ABSENT: u64 = f64::INFINITY.to_bits();

    pub fn new(len: usize) -> Self {
        let leaves = len.next_power_of_two();
        Self { nodes: vec![Self::ABSENT; 2 * leaves], index_mask: leaves as u64 - 1, root: Self::ABSENT }
    }

    /// How many indices it has room for.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.nodes.len() / 2
    }

    /// Each index that takes part, with its key.
    pub fn entries(&self) -> impl Iterator<Item = (usize, u64)> {
        let keys = self.nodes[self.capacity()..].iter().map(|key| key & !self.index_mask);
        keys.enumerate().filter(|(_, key)| *key < Self::ABSENT)
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, key: u64) {
        let (mut node, nodes) = (self.capacity() + index, &mut self.nodes[..]);
        let mut least = key & !self.index_mask | index as u64;
        nodes[node] = least;
        while node > 1 {
            least = least.min(nodes[node ^ 1]);
            node /= 2;
            nodes[node] = least;
        }
        self.root = least;
    }

    /// The least key, for comparing with another tournament's.
    #[inline(always)]
    pub fn least(&self) -> u64 {
        self.root & !self.index_mask
    }

    /// No less than the least key was before it gave up its lowest bits.
    #[inline(always)]
    pub fn least_rounded_up(&self) -> u64 {
        self.root | self.index_mask
    }

    /// The index with the least key, or any if none takes part.
    #[inline(always)]
    pub fn first(&self) -> usize {
        (self.root & self.index_mask) as usize
    }

    #[inline(always)]
    pub fn winner(&self) -> Option<usize> {
        (self.root < Self::ABSENT).then_some(self.first())
    }
}
