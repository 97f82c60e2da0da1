//! The empty cells of a grid that has few left.

use crate::{
    Cell, Shape,
    support::{RankedSet, bits::split},
};

/// Finds the nth empty cell in reading order.
#[derive(Default)]
pub(super) struct Vacancies {
    pub is_built: bool,
    actors_on: Vec<u32>,
    empty: RankedSet,
}

impl Vacancies {
    pub(super) fn build(&mut self, shape: Shape, taken: impl Iterator<Item = Cell>) {
        self.actors_on.splice(.., std::iter::repeat_n(0, shape.area() as usize));
        taken.for_each(|cell| self.actors_on[shape.index(cell)] += 1);
        let word = |cells: &[u32]| cells.iter().rev().fold(0, |bits, &actors| bits << 1 | u64::from(actors == 0));
        self.empty.fill(self.actors_on.chunks(64).map(word));
        self.is_built = true;
    }

    pub(super) fn update(&mut self, index: usize, enters: bool) {
        let actors = &mut self.actors_on[index];
        *actors = actors.wrapping_add_signed(if enters { 1 } else { -1 });
        if *actors == u32::from(enters) {
            self.empty.toggle(index);
        }
    }

    /// The index of one, as `Dice::pick` would choose from a list of them.
    pub(super) fn pick(&self, luck: u64) -> Option<u32> {
        self.empty.nth(split(luck, self.empty.count).0)
    }
}
