//! The search for the nearest of a species.

use super::{
    Actor, Area, Grid,
    bits::ones,
    few::FAR,
    glance::{GLANCE_SEES, glance},
    plane::{FIRST_COLUMNS, Plane},
};
use crate::{Cell, Shape, Sight, Species, dice::scramble};
use std::{hint::select_unpredictable, ops::RangeInclusive};

impl Grid {
    /// The nearest cell in sight of `seeker` that holds one of a species, the seeker aside. Ties are broken at random
    /// and favour no direction.
    #[inline(always)]
    pub fn nearest(&mut self, seeker: Actor, species: Species, sight: Sight) -> Option<Cell> {
        let (from, is_own_kind) = (self.living_cell(seeker), seeker.species() == species);
        if !is_own_kind && let Some(found) = self.nearest_of_few(from, species) {
            if found.squared < sight.squared.min(FAR) {
                return Some(found.cell);
            } else if sight.squared <= FAR {
                return None;
            }
        }
        self.nearest_of_many(from, species, sight, is_own_kind)
    }

    #[cold]
    fn nearest_of_many(&mut self, from: Cell, species: Species, sight: Sight, is_own_kind: bool) -> Option<Cell> {
        if self.count(species) == 0 {
            return None;
        }
        let luck = self.dice.bits();
        let ignores_own_cell = is_own_kind && self.count_on(from, species) == 1;
        if self.roster(species).plane.is_none() {
            self.build_plane(species);
        }
        let plane = self.roster(species).plane.as_ref()?;
        self.tile.iter().for_each(|tile| tile.expect_sight(sight));
        if self.shape.is_flat_around(from, 7) {
            if let Some(way) = glance(plane, from, sight.squared, ignores_own_cell, luck) {
                return Some(Cell::near(from.row() + way.rows, from.col() + way.cols));
            }
            if sight.squared <= GLANCE_SEES {
                return None;
            }
        }
        self.nearest_afar(plane, from, species, sight, ignores_own_cell, luck)
    }

    #[cold]
    fn build_plane(&mut self, species: Species) {
        if self.shape.is_shared() {
            // Only the stacks can tell when the last of a species has left a cell.
            self.stacks(species);
        }
        let mut plane =
            self.rosters[species.number()].spare_plane.take().unwrap_or_else(|| Box::new(Plane::new(self.area)));
        if !self.shape.is_shared() && (self.is_tile() || self.count(species) > self.shape.area() / 64) {
            plane.copy(&self.cells, self.area, species);
        } else {
            self.cells(species).for_each(|cell| plane.set(cell, true));
        }
        self.rosters[species.number()].plane = Some(plane);
        *self.indexed.get_mut() |= 1 << species.number();
    }

    /// Looks at ever larger squares, until that would cost more than looking at each member of the species. The two
    /// ways give the same answer, so the choice between them never changes a run.
    #[inline(never)]
    fn nearest_afar(
        &self,
        plane: &Plane,
        from: Cell,
        species: Species,
        sight: Sight,
        ignores_own_cell: bool,
        salt: u64,
    ) -> Option<Cell> {
        let shape = self.shape;
        let mut best = Best {
            shape,
            area: self.area,
            from,
            salt,
            ignores_own_cell,
            rank: u64::from(sight.squared) << 32,
            cell: Cell::NOWHERE,
        };
        let roster = self.roster(species);
        let mut reach = 15;
        loop {
            let windows = |side: u32| (2 * reach + 1).min(side).div_ceil(8);
            if self.tile.is_none() && roster.cost_of_a_pass() <= 4 * windows(shape.rows()) * windows(shape.cols()) {
                self.cells(species).for_each(|cell| best.consider(cell));
                break;
            }
            best.search(plane, reach as i32);
            if best.rank >> 32 < u64::from(reach + 1).pow(2) + u64::from(best.cell == Cell::NOWHERE)
                || reach >= shape.rows().max(shape.cols())
            {
                break;
            }
            reach = 2 * reach + 1;
        }
        (best.cell != Cell::NOWHERE).then_some(best.cell)
    }
}

/// The best cell so far.
struct Best {
    shape: Shape,
    area: Area,
    from: Cell,
    salt: u64,
    ignores_own_cell: bool,
    /// The squared distance, and below it a random rank that breaks ties.
    rank: u64,
    cell: Cell,
}

impl Best {
    #[inline(always)]
    fn consider(&mut self, cell: Cell) {
        let squared = self.shape.offset(self.from, cell).length_squared();
        let rank = squared << 32 | scramble(self.salt ^ self.shape.index(cell) as u64) >> 32;
        let better = (rank < self.rank) & !(self.ignores_own_cell & (squared == 0));
        (self.rank, self.cell) = select_unpredictable(better, (rank, cell), (self.rank, self.cell));
    }

    /// Considers every marked cell within `reach` rows and columns.
    #[inline(always)]
    fn search(&mut self, plane: &Plane, reach: i32) {
        let (shape, from) = (self.shape, self.from);
        let within = |run: RangeInclusive<i32>, first: i32, last: i32| first.max(*run.start())..=last.min(*run.end());
        let area = self.area;
        for cols in shape.runs(from.col(), reach, shape.cols()).map(|cols| within(cols, area.left, area.right())) {
            for rows in shape.runs(from.row(), reach, shape.rows()).map(|rows| within(rows, area.top, area.bottom())) {
                for left in cols.clone().step_by(8) {
                    let wanted = FIRST_COLUMNS[(cols.end() + 1 - left).min(8) as usize];
                    for top in rows.clone().step_by(8) {
                        for bit in ones(plane.window(top, left) & wanted) {
                            self.consider(Cell::near(top + bit as i32 / 8, left + bit as i32 % 8));
                        }
                    }
                }
            }
        }
    }
}
