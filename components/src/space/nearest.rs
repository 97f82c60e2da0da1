//! The search for the nearest of a species. Each way finds all the tied cells, and picks among them in reading order.

use super::{
    Space,
    bitmap::{Bitmap, first_columns},
    distances::{FAR, closest},
};
use crate::{
    Cell, Sight, Species,
    population::{BLOCK, OFF, Population, Record},
    support::bits::{one_or_two, ones, split},
};
use std::{hint::select_unpredictable, ops::RangeInclusive};

/// How far the first window reaches all round, and the squared distance below which it sees everything.
const WINDOW_REACH: i32 = 3;
const WINDOW_SEES: usize = 16;
const FOUR_WINDOWS_SEE: u32 = 64;

/// For each squared distance, the cells of that window that are strictly closer.
const CLOSER_THAN: [u64; WINDOW_SEES + 1] = {
    let (mut discs, mut bit) = ([0; WINDOW_SEES + 1], 0);
    while bit < 64 {
        let mut squared = ((bit / 8 - WINDOW_REACH).pow(2) + (bit % 8 - WINDOW_REACH).pow(2)) as usize + 1;
        while squared < discs.len() {
            discs[squared] |= 1 << bit;
            squared += 1;
        }
        bit += 1;
    }
    discs
};

#[derive(Clone, Copy)]
struct Search {
    from: Cell,
    species: Species,
    sight: Sight,
    /// Whether the seeker alone holds its cell for the species.
    skips_own_cell: bool,
    luck: u64,
}

/// A search of one block is a long chain of dependent instructions. Made a turn ahead, it runs while the processor is busy
/// with the rest of that turn. It holds while none of the species arrives on a cell, and one of the nearest lives.
pub(crate) struct SearchAhead {
    /// Whether turns are in slot order, so that the next seeker is known.
    pub is_wanted: bool,
    from: Cell,
    squared: u32,
    tied: u64,
    holds_for: [bool; Species::LIMIT],
}

impl SearchAhead {
    pub(super) fn new() -> Self {
        Self { is_wanted: false, from: Cell::NOWHERE, squared: 0, tied: 0, holds_for: [false; _] }
    }

    #[inline]
    pub fn note_arrival(&mut self, species: Species) {
        self.holds_for[species.number()] = false;
    }

    #[inline]
    pub(super) fn forget(&mut self) {
        self.from = Cell::NOWHERE;
    }

    /// What [`closest`] gives for a species' only block.
    #[inline(always)]
    fn closest(
        &mut self,
        population: &Population,
        species: Species,
        block: u32,
        (from, seeker): (Cell, Record),
    ) -> (u32, u64) {
        let (cells, living) = (population.cells_of(block), population.blocks[block as usize].living);
        let holds = self.from == from && self.holds_for[species.number()] && self.tied & living != 0;
        let found = if holds { (self.squared, self.tied & living) } else { closest(cells, living, from) };
        if self.is_wanted
            && let Some(next) = population.cell_of_next(seeker)
            && next != self.from
        {
            ((self.squared, self.tied), self.from, self.holds_for) = (closest(cells, living, next), next, [false; _]);
            self.holds_for[species.number()] = true;
        }
        found
    }
}

/// One of the tied cells, a bit for each, as `Dice::pick` would choose from them in reading order.
#[inline]
fn pick(tied: u64, cell: impl Fn(u32) -> Cell, luck: u64) -> Cell {
    #[cold]
    fn among_many(tied: u64, cell: &dyn Fn(u32) -> Cell, luck: u64) -> Cell {
        let rank = split(luck, tied.count_ones()).0 as usize;
        ones(tied)
            .map(cell)
            .find(|&own| ones(tied).filter(|&other| cell(other) < own).count() == rank)
            .expect("the cells differ")
    }
    match one_or_two(tied).map(|bits| bits.map(&cell)) {
        Some([a, b]) => select_unpredictable((a < b) == (split(luck, 2).0 == 0), a, b),
        None => among_many(tied, &cell, luck),
    }
}

/// The least squared distance in the 16 × 16 cells around one, and a cell at it, unless they hold more than a block.
#[inline]
fn in_four_windows(bitmap: &Bitmap, from: Cell, luck: u64) -> Option<(u32, Cell)> {
    let (mut cells, mut count) = ([OFF; BLOCK], 0);
    for (top, left) in [(-7, -7), (-7, 1), (1, -7), (1, 1)].map(|(rows, cols)| (from.row() + rows, from.col() + cols)) {
        for bit in ones(bitmap.window(top, left)) {
            *cells.get_mut(count)? = Cell::near(top + bit as i32 / 8, left + bit as i32 % 8).bits();
            count += 1;
        }
    }
    let (squared, tied) = closest(&cells, if count > BLOCK / 2 { u64::MAX } else { 0 }, from);
    Some((
        squared,
        if count == 0 { from } else { pick(tied, |bit| Cell::from_bits(cells[bit as usize % BLOCK]), luck) },
    ))
}

impl Space {
    /// Measures the way to each of a species that fits one block, and otherwise looks through its bitmap.
    #[inline(always)]
    pub fn nearest(
        &mut self,
        population: &Population,
        (from, seeker): (Cell, Record),
        species: Species,
        sight: Sight,
        luck: u64,
    ) -> Option<Cell> {
        let (slots, own) = (population.slots(species), seeker.species());
        if let [block, ..] = slots.blocks[..]
            && slots.living_later == 0
            && own != species
            && !(self.shape.wraps() | self.shape.is_shared())
        {
            let cells = population.cells_of(block);
            let (squared, tied) = self.ahead.closest(population, species, block, (from, seeker));
            if squared < sight.squared.min(FAR) {
                return Some(pick(tied, |bit| Cell::from_bits(cells[bit as usize % BLOCK]), luck));
            } else if sight.squared <= FAR {
                return None;
            }
        }
        std::hint::cold_path();
        self.nearest_by_bitmap(population, Search { from, species, sight, skips_own_cell: own == species, luck })
    }

    #[inline(never)]
    fn nearest_by_bitmap(&mut self, population: &Population, mut search: Search) -> Option<Cell> {
        let Search { from, species, sight, luck, .. } = search;
        if population.slots(species).living == 0 {
            return None;
        }
        // This builds the stacks too, and only they can tell the bitmap when the last of a species has left a cell.
        search.skips_own_cell &=
            (search.skips_own_cell || self.shape.is_shared()) && self.count_on(population, from, species.into()) == 1;
        let bitmap = &mut self.bitmaps[species.number()];
        if !bitmap.is_built {
            bitmap.build(self.bounds, population.standing_of(species.into()).map(|(_, cell)| cell));
            *self.indexed.get_mut() |= 1 << species.number();
        }
        let (top, left) = (from.row() - WINDOW_REACH, from.col() - WINDOW_REACH);
        let visible =
            CLOSER_THAN[WINDOW_SEES.min(sight.squared as usize)] & !(CLOSER_THAN[1] * u64::from(search.skips_own_cell));
        let seen = bitmap.window(top, left) & visible;
        if seen == 0 || !self.shape.is_flat_around(from, WINDOW_REACH) {
            let can_gather = !search.skips_own_cell && self.shape.is_flat_around(from, 8);
            return match can_gather.then(|| in_four_windows(bitmap, from, luck)).flatten() {
                Some((squared, cell)) if squared < sight.squared.min(FOUR_WINDOWS_SEE) => Some(cell),
                Some(_) if sight.squared <= FOUR_WINDOWS_SEE => None,
                _ => self.nearest_afar(population, search),
            };
        }
        // Each disc, from the largest down, narrows the choice if it holds anyone.
        let tied = [13, 10, 9, 8, 5, 4, 2, 1].into_iter().fold(seen, |tied, squared| {
            let inside = seen & CLOSER_THAN[squared];
            select_unpredictable(inside != 0, inside, tied)
        });
        Some(pick(tied, |bit| Cell::near(top + bit as i32 / 8, left + bit as i32 % 8), luck))
    }

    /// Looks at ever larger squares, until that would cost more than looking at each of the species.
    #[inline(never)]
    fn nearest_afar(
        &mut self,
        population: &Population,
        Search { from, species, sight, skips_own_cell, luck }: Search,
    ) -> Option<Cell> {
        let Self { shape, bounds, ref bitmaps, ref mut ties, .. } = *self;
        let (mut least, mut reach, slots) = (u64::from(sight.squared).checked_sub(1)?, 7, population.slots(species));
        ties.clear();
        loop {
            let mut consider = |cell: Cell| {
                let squared = shape.offset(from, cell).length_squared();
                if squared <= least && !(skips_own_cell && squared == 0) {
                    ties.truncate(if squared < least { 0 } else { usize::MAX });
                    ties.push(cell);
                    least = squared;
                }
            };
            let windows = |side: u32| (2 * reach as u32 + 1).min(side).div_ceil(8);
            if slots.living + slots.blocks.len() as u32 / 2 <= 4 * windows(bounds.rows) * windows(bounds.cols) {
                population.standing_of(species.into()).for_each(|(_, cell)| consider(cell));
                break;
            }
            let within =
                |run: RangeInclusive<i32>, first: i32, last: i32| first.max(*run.start())..=last.min(*run.end());
            for cols in
                shape.runs(from.col(), reach, shape.cols()).map(|cols| within(cols, bounds.left, bounds.right()))
            {
                for rows in
                    shape.runs(from.row(), reach, shape.rows()).map(|rows| within(rows, bounds.top, bounds.bottom()))
                {
                    for (top, left) in
                        cols.clone().step_by(8).flat_map(|left| rows.clone().step_by(8).map(move |top| (top, left)))
                    {
                        let window =
                            bitmaps[species.number()].window(top, left) & first_columns((cols.end() + 1 - left).min(8));
                        ones(window).for_each(|bit| consider(Cell::near(top + bit as i32 / 8, left + bit as i32 % 8)));
                    }
                }
            }
            if least < (reach as u64 + 1).pow(2) || reach as u32 >= shape.rows().max(shape.cols()) {
                break;
            }
            reach = 2 * reach + 1;
        }
        ties.sort_unstable();
        ties.dedup();
        ties.get(split(luck, ties.len() as u32).0 as usize).copied()
    }
}
