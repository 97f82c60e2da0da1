//! The slots of one species. Slot n is record n % 64 of the species' block n / 64, so slots and records are in one order.

use super::MAX_ACTORS;

#[derive(Clone)]
pub(crate) struct Slots {
    /// The numbers of its blocks.
    pub blocks: Vec<u32>,
    /// A bit for each of `blocks` that has a free slot, and for at least one more that is yet to be made.
    open: Vec<u64>,
    /// No word of `open` before this one has a bit set.
    first_open: usize,
    pub living: u32,
    /// Those of them who are not in the first block.
    pub living_later: u32,
    /// How many more live in parts of the world that this population does not hold.
    pub elsewhere: u32,
    pub most: u32,
    pub eaten: u64,
}

impl Slots {
    pub(super) fn new() -> Self {
        Self {
            blocks: Vec::new(),
            open: vec![u64::MAX],
            first_open: 0,
            living: 0,
            living_later: 0,
            elsewhere: 0,
            most: MAX_ACTORS,
            eaten: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        self.open.fill(u64::MAX);
        (self.first_open, self.living, self.living_later, self.eaten) = (0, 0, 0, 0);
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.living + self.elsewhere
    }

    pub(super) fn add_block(&mut self, block: u32) {
        self.blocks.push(block);
        self.open.resize(self.open.len().max(self.blocks.len() / 64 + 1), u64::MAX);
    }

    /// The place among `blocks` of the first that has a free slot, which may be yet to be made.
    #[inline]
    pub(super) fn first_open(&mut self) -> usize {
        if self.open[self.first_open] == 0 {
            self.skip_full_blocks();
        }
        self.first_open * 64 + self.open[self.first_open].trailing_zeros() as usize
    }

    #[cold]
    fn skip_full_blocks(&mut self) {
        while self.open[self.first_open] == 0 {
            self.first_open += if self.open[self.first_open..].starts_with(&[0; 8]) { 8 } else { 1 };
        }
    }

    /// Counts a birth in the block of this rank.
    #[inline]
    pub(super) fn take(&mut self, rank: usize, fills_it: bool) {
        self.open[rank / 64] &= !(u64::from(fills_it) << (rank % 64));
        self.living += 1;
        self.living_later += u32::from(rank > 0);
    }

    /// Counts a death there.
    #[inline]
    pub(super) fn free(&mut self, rank: usize) {
        self.open[rank / 64] |= 1 << (rank % 64);
        self.first_open = self.first_open.min(rank / 64);
        self.living -= 1;
        self.living_later -= u32::from(rank > 0);
    }
}
