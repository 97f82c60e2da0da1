//! A set of small numbers that finds its nth member quickly.

use super::bits::ones;

#[derive(Default)]
pub(crate) struct RankedSet {
    words: Vec<u64>,
    /// A Fenwick tree, from 1, over the number of bits in each word.
    sums: Vec<u32>,
    pub count: u32,
}

impl RankedSet {
    /// Becomes the set with these bits.
    pub fn fill(&mut self, bits: impl Iterator<Item = u64>) {
        let Self { words, sums, .. } = self;
        words.splice(.., bits);
        sums.splice(.., [0].into_iter().chain(words.iter().map(|word| word.count_ones())));
        self.count = sums.iter().sum();
        for node in 1..sums.len() {
            let (parent, sum) = (node + node.isolate_lowest_one(), sums[node]);
            sums.get_mut(parent).into_iter().for_each(|parent| *parent += sum);
        }
    }

    /// The numbers that it can hold are below this.
    pub fn end(&self) -> usize {
        64 * self.words.len()
    }

    /// Adds a number that is out, or takes out one that is in.
    pub fn toggle(&mut self, number: usize) {
        let (mut node, bit) = (number / 64 + 1, 1 << (number % 64));
        let change = if self.words[node - 1] & bit == 0 { 1 } else { -1 };
        self.words[node - 1] ^= bit;
        self.count = self.count.wrapping_add_signed(change);
        while let Some(sum) = self.sums.get_mut(node) {
            *sum = sum.wrapping_add_signed(change);
            node += node.isolate_lowest_one();
        }
    }

    pub fn nth(&self, mut n: u32) -> Option<u32> {
        let mut word = 0;
        for level in (0..=self.sums.len().ilog2()).rev() {
            if let Some(&sum) = self.sums.get(word + (1 << level)).filter(|&&sum| sum <= n) {
                (word, n) = (word + (1 << level), n - sum);
            }
        }
        Some(word as u32 * 64 + ones(*self.words.get(word)?).nth(n as usize)?)
    }
}
