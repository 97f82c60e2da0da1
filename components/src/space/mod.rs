//! Who is where, and the indexes that make look-ups fast.
//!
//! An index is built when someone first needs it, and dropped when its species take their turns. So a species that
//! nobody looks for costs nothing to move. No index, and no history of one, may show in an answer.

mod bitmap;
mod buckets;
mod distances;
mod exclusive;
mod layer;
mod links;
mod nearest;
mod points;
mod ranking;
mod stacks;
mod steps;
mod terrain;
mod vacancies;

pub use layer::{Amount, Layer, Neighbours};
pub(crate) use {
    links::{Links, MAX_LINKS},
    points::Points,
    ranking::Directions,
    steps::Picks,
    terrain::{AnyTerrain, Terrain},
};

use crate::{
    Actor, Cell, Dice, Group, Neighbourhood, Shape, Species, Vector,
    population::{Population, Record},
    support::{RankedSet, bits::ones, prefetch},
    values::Rect,
};
use bitmap::Bitmap;
use exclusive::Exclusive;
use fearless_simd::Level;
use nearest::SearchAhead;
use stacks::{LazyStacks, Stacks};
use std::sync::atomic::{AtomicU32, Ordering};
use vacancies::Vacancies;

/// With more cells than this, they do not fit the processor's cache.
const LARGE: u32 = 1 << 20;

// Boxed, it would cost every look another load.
#[allow(clippy::large_enum_variant)]
enum Cells {
    Exclusive(Exclusive),
    Shared([LazyStacks; Species::LIMIT]),
}

pub(crate) struct Space {
    pub shape: Shape,
    /// The part of the shape that it covers.
    pub bounds: Rect,
    cells: Cells,
    bitmaps: [Bitmap; Species::LIMIT],
    vacancies: Vacancies,
    /// For each species whose bit is set, its living records.
    ranks: (u32, Vec<RankedSet>),
    pub points: Option<Box<Points>>,
    /// A bit for each species whose moves an index or the points may need to hear of. A look can build stacks.
    indexed: AtomicU32,
    /// The widest vectors to use.
    pub vectors: Level,
    /// For a search, kept to save an allocation.
    pub ties: Vec<Cell>,
    pub ahead: SearchAhead,
}

impl Space {
    pub fn new() -> Self {
        let (shape, (bitmaps, vacancies, indexed, ties)) = (Shape::new(0, 0).shared(), Default::default());
        Self {
            shape,
            bounds: Rect::of(shape),
            cells: Cells::Shared(Default::default()),
            bitmaps,
            vacancies,
            ranks: (0, Vec::new()),
            points: None,
            indexed,
            vectors: Level::new(),
            ties,
            ahead: SearchAhead::new(),
        }
    }

    /// Empties the cells, before the population is, and makes them those within `bounds`.
    pub fn clear(&mut self, population: &Population, shape: Shape, bounds: Rect) {
        self.drop_indexes(population, Group::ALL);
        match &mut self.cells {
            Cells::Exclusive(cells) if !shape.is_shared() => cells.clear(bounds),
            Cells::Shared(_) if shape == self.shape => {}
            cells if shape.is_shared() => *cells = Cells::Shared(Default::default()),
            cells => *cells = Cells::Exclusive(Exclusive::new(bounds)),
        }
        (self.shape, self.bounds) = (shape, bounds);
        self.points = shape.is_continuous().then(|| Box::new(Points::new(shape, self.vectors)));
        self.indexed = if shape.is_continuous() { u32::MAX } else { 0 }.into();
    }

    #[inline(always)]
    pub fn enter(&mut self, record: Record, cell: Cell) {
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.put(record, cell);
            self.ahead.note_arrival(record.species());
        }
        if self.is_indexed(record.species()) {
            self.update_indexes(record, cell, true);
        }
    }

    #[inline(always)]
    pub fn leave(&mut self, record: Record, cell: Cell) {
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.take(cell);
        }
        if self.is_indexed(record.species()) {
            self.update_indexes(record, cell, false);
        }
    }

    /// A leave and an entry, with half their tests.
    #[inline(always)]
    pub fn relocate(&mut self, record: Record, from: Cell, to: Cell) {
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.take(from);
            cells.put(record, to);
            self.ahead.note_arrival(record.species());
        }
        if self.is_indexed(record.species()) {
            self.update_indexes(record, from, false);
            self.update_indexes(record, to, true);
        }
    }

    #[inline]
    fn is_indexed(&mut self, species: Species) -> bool {
        *self.indexed.get_mut() >> species.number() & 1 == 1
    }

    #[cold]
    fn update_indexes(&mut self, record: Record, cell: Cell, enters: bool) {
        match &mut self.points {
            Some(points) if enters => points.enter(record, cell),
            Some(points) => points.leave(record),
            None => {}
        }
        let ((built, ranks), species) = (&mut self.ranks, record.species().number());
        if *built >> species & 1 == 1 && record.index() < ranks[species].end() {
            ranks[species].toggle(record.index());
        } else {
            *built &= !(1 << species);
        }
        self.update_cell_indexes(record, cell, enters);
    }

    /// Moves to a point of a continuous world, and returns the cell under that.
    #[inline(always)]
    pub fn relocate_point(&mut self, record: Record, from: Cell, to: Vector) -> Cell {
        let cell = Cell::under(to);
        if let Some(points) = &mut self.points {
            points.relocate(record, to);
        }
        // A bitmap is never built without the stacks.
        let has_stacks =
            matches!(&mut self.cells, Cells::Shared(all) if all[record.species().number()].get().is_some());
        if has_stacks | self.vacancies.is_built && cell != from {
            self.update_cell_indexes(record, from, false);
            self.update_cell_indexes(record, cell, true);
        }
        cell
    }

    fn update_cell_indexes(&mut self, record: Record, cell: Cell, enters: bool) {
        let (species, index, mut is_occupied) = (record.species().number(), self.shape.index(cell), enters);
        if let Cells::Shared(stacks) = &mut self.cells
            && let Some(stacks) = stacks[species].built()
        {
            is_occupied = if enters { stacks.insert(index, record) } else { stacks.remove(index, record) };
        }
        self.bitmaps[species].update(cell, is_occupied);
        if self.vacancies.is_built {
            self.vacancies.update(index, enters);
        }
    }

    /// Drops what would be dearer to keep up through a group's turns than to build again.
    #[inline]
    pub fn drop_indexes(&mut self, population: &Population, group: Group) {
        self.ahead.forget();
        if *self.indexed.get_mut() & group.bits() != 0 {
            self.drop_indexes_now(population, group);
        }
    }

    #[inline(never)]
    fn drop_indexes_now(&mut self, population: &Population, group: Group) {
        self.vacancies.is_built = false;
        self.ranks.0 &= !group.bits();
        if self.points.is_none() {
            *self.indexed.get_mut() &= !group.bits();
        }
        for species in population.members(group) {
            let (count, cells) =
                (population.slots(species).living, || population.standing_of(species.into()).map(|(_, cell)| cell));
            self.bitmaps[species.number()].put_away(count, cells());
            if let Cells::Shared(stacks) = &mut self.cells {
                stacks[species.number()].put_away(count, cells().map(|cell| self.shape.index(cell)));
            }
        }
    }

    #[inline]
    fn stacks<'s>(
        &'s self,
        all: &'s [LazyStacks; Species::LIMIT],
        population: &Population,
        species: Species,
    ) -> &'s Stacks {
        let stacks = &all[species.number()];
        stacks.get().unwrap_or_else(|| {
            std::hint::cold_path();
            self.indexed.fetch_or(Group::from(species).bits(), Ordering::Relaxed);
            stacks.build(self.shape, population, species)
        })
    }

    /// Whether someone more can be put on a cell. This and the looks that follow are of cells within its bounds.
    #[inline]
    pub fn has_room(&self, cell: Cell) -> bool {
        match &self.cells {
            Cells::Exclusive(cells) => cells.species_on(cell).is_none(),
            Cells::Shared(_) => true,
        }
    }

    #[inline]
    pub fn is_empty(&self, population: &Population, cell: Cell) -> bool {
        if self.shape.is_shared() { self.count_on(population, cell, Group::ALL) == 0 } else { self.has_room(cell) }
    }

    #[inline]
    pub fn is_on(&self, population: &Population, cell: Cell, species: Species) -> bool {
        match &self.cells {
            Cells::Exclusive(cells) => cells.species_on(cell) == Some(species),
            Cells::Shared(all) => self.stacks(all, population, species).occupied[self.shape.index(cell)],
        }
    }

    #[inline]
    pub fn count_on(&self, population: &Population, cell: Cell, group: Group) -> u32 {
        match &self.cells {
            Cells::Exclusive(cells) => cells.species_on(cell).is_some_and(|species| group.contains(species)).into(),
            Cells::Shared(all) => population
                .members(group)
                .map(|species| self.stacks(all, population, species).height(self.shape.index(cell)))
                .sum(),
        }
    }

    /// From the last slot to the first.
    #[inline]
    pub fn on<'s>(
        &'s self,
        population: &Population,
        cell: Cell,
        species: Species,
    ) -> impl Iterator<Item = Record> + use<'s> {
        let (first, stacks) = match &self.cells {
            Cells::Exclusive(cells) => ((cells.species_on(cell) == Some(species)).then(|| cells.occupant(cell)), None),
            Cells::Shared(all) => {
                let stacks = self.stacks(all, population, species);
                (stacks.top(self.shape.index(cell), species), Some(stacks))
            }
        };
        std::iter::successors(first, move |&record| stacks?.below(record))
    }

    /// One of [`Space::on`], drawn if there are several.
    #[inline(always)]
    pub fn pick_on(&self, population: &Population, cell: Cell, species: Species, dice: &mut Dice) -> Option<Record> {
        match &self.cells {
            Cells::Exclusive(cells) => (cells.species_on(cell) == Some(species)).then(|| cells.occupant(cell)),
            Cells::Shared(all) => self.stacks(all, population, species).pick(self.shape.index(cell), species, dice),
        }
    }

    /// For a centre on the grid.
    #[inline]
    pub fn count_around(&self, population: &Population, centre: Cell, reach: Neighbourhood, group: Group) -> u32 {
        match (&self.cells, group.only(), reach) {
            (Cells::Exclusive(cells), Some(species), Neighbourhood::Eight(1 | 2)) if !self.shape.wraps() => {
                cells.count_close(centre, reach, species)
            }
            _ => self.count_by_rows(population, centre, reach, group),
        }
    }

    /// For any centre but one beyond a wrapping edge.
    #[cold]
    pub fn count_by_rows(&self, population: &Population, centre: Cell, reach: Neighbourhood, group: Group) -> u32 {
        let (shape, is_inside) = (self.shape, self.shape.contains(centre));
        let count = |species| match &self.cells {
            Cells::Exclusive(cells)
                if is_inside
                    && reach.radius() <= exclusive::WALL_DEPTH
                    && shape.is_flat_around(centre, reach.radius()) =>
            {
                cells.count_close(centre, reach, species)
            }
            cells => {
                let rows = shape
                    .spans(centre, reach)
                    .map(|(row, cols)| [*cols.start(), *cols.end()].map(|col| Cell::near(row, col)));
                let counts = rows.map(|[first, last]| match cells {
                    Cells::Exclusive(cells) => cells.count_between(first, last, species),
                    Cells::Shared(all) => (shape.index(first)..=shape.index(last))
                        .map(|index| self.stacks(all, population, species).height(index))
                        .sum(),
                });
                counts.sum::<u32>() - if is_inside { self.count_on(population, centre, species.into()) } else { 0 }
            }
        };
        population.members(group).map(count).sum()
    }

    /// Who is in a rectangle of exclusive cells, in reading order.
    pub fn for_each_within(&self, rect: Rect, visit: impl FnMut(Record, Cell)) {
        if let Cells::Exclusive(cells) = &self.cells {
            cells.for_each_within(rect, visit);
        }
    }

    /// The empty cell of this rank in reading order, from random bits.
    #[cold]
    pub fn any_empty_cell(&mut self, population: &Population, luck: u64) -> Option<Cell> {
        if !self.vacancies.is_built {
            self.indexed = u32::MAX.into();
            self.vacancies.build(self.shape, population.standing_of(Group::ALL).map(|(_, cell)| cell));
        }
        self.vacancies.pick(luck).map(|index| self.shape.cell(index))
    }

    /// The living member of a species that has so many before it in slot order.
    #[inline(never)]
    pub fn nth_living(&mut self, population: &Population, species: Species, n: u32) -> Option<Actor> {
        let ((built, ranks), bit) = (&mut self.ranks, Group::from(species).bits());
        ranks.resize_with(ranks.len().max(species.number() + 1), RankedSet::default);
        if *built & bit == 0 {
            let living = population.blocks.iter().map(|block| if block.species == species { block.living } else { 0 });
            // With room for a while's births.
            ranks[species.number()].fill(living.chain(std::iter::repeat_n(0, population.blocks.len() / 4)));
            *built |= bit;
            *self.indexed.get_mut() |= bit;
        }
        ranks[species.number()].nth(n).map(|index| population.actor(Record::new(index as usize, species)))
    }

    #[inline]
    pub fn is_large(&self) -> bool {
        self.shape.area() > LARGE
    }

    /// Asks memory for the rows that reach this far around a cell.
    #[inline]
    pub fn prefetch(&self, cell: Cell, rows: isize) {
        let Cells::Exclusive(cells) = &self.cells else { return };
        if rows > 0 {
            ones(self.indexed.load(Ordering::Relaxed).into())
                .for_each(|species| self.bitmaps[species as usize].prefetch(cell));
        }
        for place in (-rows..=rows).map(|row| cells.place(cell).wrapping_add_signed(row * cells.stride as isize)) {
            prefetch(&cells.contents, place);
            prefetch(&cells.occupants, place);
        }
    }
}
