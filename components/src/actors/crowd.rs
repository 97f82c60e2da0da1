//! Many births at once.

use super::{Actors, Components};
use crate::{Cell, Dice, Grid, Species, grid::BLOCK};

/// After so many draws with no fit cell, the fit cells are listed.
const TRIES: usize = 2 * BLOCK;

impl<C: Components> Actors<'_, C> {
    /// Brings a number of actors to life, each on a random cell among those that pass a test, and returns how many that
    /// was. Cells must be shared, and the newborns must not bear on the test. It is quicker than one at a time.
    #[inline(always)]
    pub fn spawn_crowd(
        &mut self,
        species: Species,
        count: u32,
        is_fit: impl Fn(&Grid, Cell) -> bool,
        mut components: impl FnMut(&mut Dice) -> C,
    ) -> u32 {
        assert!(self.shape().is_shared(), "a crowd needs shared cells: use `spawn_anywhere`");
        let count = count.min(self.most(species).saturating_sub(self.count(species)));
        let (mut left, mut cells, mut listed) = (count as usize, [Cell::NOWHERE; BLOCK], Vec::new());
        while left > 0 {
            let (wanted, mut found) = (left.min(self.grid.free_in_one_block(species)), 0);
            for _ in 0..if listed.is_empty() { TRIES } else { 0 } {
                let cell = self.random_cell();
                cells[found % BLOCK] = cell;
                found += usize::from(is_fit(self, cell));
                if found == wanted {
                    break;
                }
            }
            if found == 0 {
                std::hint::cold_path();
                if listed.is_empty() {
                    listed.extend(self.shape().cells().filter(|&cell| is_fit(self, cell)));
                }
                if listed.is_empty() {
                    break;
                }
                found = wanted;
                cells[..found].fill_with(|| self.dice().pick(&listed));
            }
            for (actor, &cell) in self.grid.add_many(species, &cells[..found]).actors().zip(&cells) {
                let components = components(self.dice());
                self.write_body(actor, cell, true);
                self.set_components(actor, components);
            }
            left -= found;
        }
        count - left as u32
    }
}
