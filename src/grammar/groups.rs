//! Lists indexed by a small key, in two flat arrays.

use std::ops::Index;

use fixedbitset::FixedBitSet;

/// For each key below a bound, its values in the order given.
#[derive(Clone, Debug)]
pub(super) struct Groups<V> {
    starts: Vec<u32>,
    values: Vec<V>,
}

impl<V: Copy> Groups<V> {
    pub(super) fn new(keys: usize, pairs: impl IntoIterator<Item = (u32, V)>) -> Self {
        let pairs: Vec<_> = pairs.into_iter().collect();
        let mut starts = vec![0; keys + 1];
        for &(key, _) in &pairs {
            starts[key as usize] += 1;
        }
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut values: Vec<V> = pairs.iter().map(|&(_, value)| value).collect();
        for &(key, value) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            values[starts[key as usize] as usize] = value;
        }
        Self { starts, values }
    }
}

impl Groups<u32> {
    /// Taking the values as edges of a graph, the keys that can be reached from the roots.
    pub(super) fn reach(&self, roots: impl IntoIterator<Item = u32>) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.starts.len() - 1);
        let mut open: Vec<u32> = roots.into_iter().filter(|&root| !reached.put(root as usize)).collect();
        while let Some(key) = open.pop() {
            open.extend(self[key].iter().filter(|&&next| !reached.put(next as usize)));
        }
        reached
    }
}

impl<V> Index<u32> for Groups<V> {
    type Output = [V];

    fn index(&self, key: u32) -> &[V] {
        &self.values[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}
