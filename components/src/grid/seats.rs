//! The grid's record of each entity.
//!
//! Seats come in blocks of 64, each block of one species. So a word tells who in a block lives, and a species' cells
//! lie side by side for vector code.

use super::{Actor, ActorId, Company};
use crate::{Cell, Species, prefetch};

pub(crate) const BLOCK: usize = u64::BITS as usize;

pub(super) const LAST_ID: u64 = 1 << 62;

/// Marks the cell of whoever does not stand on one. As a row it is far from every grid, so searches pass it over.
const OFF: i32 = i32::MIN;
/// For a tile's newborn that has no cell yet.
const HOMELESS: i32 = OFF | Cell::near(1, 0).bits();

#[derive(Clone, Copy)]
pub(super) struct Block {
    /// A bit for each seat whose actor lives.
    pub living: u64,
    /// Its place among its species' blocks.
    pub rank: u32,
    pub species: Species,
}

#[derive(Default)]
pub(crate) struct Seats {
    cells: Vec<i32>,
    ids: Vec<u64>,
    pub(super) blocks: Vec<Block>,
}

/// Seats of which only the numbers and the slots can be asked.
pub(crate) type Names = Seats;

impl Seats {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn vacate(&mut self) {
        self.cells.fill(OFF);
        self.ids.fill(0);
        self.blocks.iter_mut().for_each(|block| block.living = 0);
    }

    /// Returns the new block's number.
    pub fn add_block(&mut self, species: Species, rank: u32) -> u32 {
        self.blocks.push(Block { living: 0, rank, species });
        self.cells.extend([OFF; BLOCK]);
        self.ids.extend([0; BLOCK]);
        self.blocks.len() as u32 - 1
    }

    /// For a tile, whose seats are in no block and have no ids.
    pub fn replace(&mut self, cells: &[Cell]) {
        self.cells.clear();
        self.cells.extend(cells.iter().map(|cell| cell.bits()));
    }

    /// Likewise.
    pub fn push(&mut self, cell: Cell) {
        self.cells.push(if cell == Cell::NOWHERE { HOMELESS } else { cell.bits() });
    }

    /// Takes the ids away for tiles to read, until [`Seats::take_back`]. Nobody can be born meanwhile.
    pub fn lend_names(&mut self) -> Names {
        Names { ids: std::mem::take(&mut self.ids), blocks: self.blocks.clone(), cells: Vec::new() }
    }

    pub fn take_back(&mut self, names: Names) {
        self.ids = names.ids;
    }

    #[inline(always)]
    pub fn actor(&self, seat: usize) -> Actor {
        Actor::new(seat, self.blocks[seat / BLOCK].species)
    }

    /// The living of a block.
    #[inline(always)]
    pub fn company(&self, block: u32) -> Company {
        Company { first: self.actor(block as usize * BLOCK), seats: self.blocks[block as usize].living }
    }

    #[inline]
    pub fn id(&self, actor: Actor) -> ActorId {
        ActorId { number: self.number(actor), species: actor.species(), slot: self.slot(actor) }
    }

    #[inline]
    pub fn slot(&self, actor: Actor) -> u32 {
        self.blocks[actor.seat() / BLOCK].rank * BLOCK as u32 + (actor.seat() % BLOCK) as u32
    }

    /// The cell of someone who lives and has one.
    #[inline(always)]
    pub fn standing(&self, actor: Actor) -> Option<Cell> {
        let bits = self.cells[actor.seat()];
        (bits >= 0).then_some(Cell::from_bits(bits))
    }

    #[inline(always)]
    pub fn cell(&self, actor: Actor) -> Cell {
        match self.cells[actor.seat()] {
            bits @ 0.. => Cell::from_bits(bits),
            bits => {
                std::hint::cold_path();
                if matches!(bits, OFF | HOMELESS) { Cell::NOWHERE } else { Cell::from_bits(bits & !OFF) }
            }
        }
    }

    /// The [bits](Cell::bits) of someone's cell, negative for all but the living.
    #[inline(always)]
    pub fn cell_bits(&self, actor: Actor) -> Option<i32> {
        self.cells.get(actor.seat()).copied()
    }

    /// The [bits](Cell::bits) of a block's cells, negative for all but the living.
    #[inline(always)]
    pub fn cells_of(&self, block: u32) -> &[i32; BLOCK] {
        &self.cells.as_chunks().0[block as usize]
    }

    #[inline(always)]
    pub fn cells_of_mut(&mut self, block: u32) -> &mut [i32; BLOCK] {
        &mut self.cells.as_chunks_mut().0[block as usize]
    }

    /// Whether any of a block's dead has kept its position.
    #[inline]
    pub fn has_remains(&self, block: u32) -> bool {
        self.cells_of(block).iter().fold(false, |any, &bits| any | (OFF + 1..0).contains(&bits))
    }

    /// The number of the latest life in a seat.
    #[inline(always)]
    pub fn number(&self, actor: Actor) -> u64 {
        self.ids[actor.seat()]
    }

    #[inline(always)]
    pub fn is_alive(&self, actor: Actor) -> bool {
        matches!(self.cells[actor.seat()], 0.. | HOMELESS)
    }

    #[inline(always)]
    pub fn begin(&mut self, actor: Actor, id: u64, cell: Cell) {
        self.ids[actor.seat()] = id;
        self.set_cell(actor, cell);
    }

    /// Begins a life for each cell in the lowest of some free seats, and returns those.
    #[inline(always)]
    pub fn begin_many(&mut self, free: Company, first_id: u64, cells: &[Cell]) -> Company {
        let block = free.block() as usize;
        let (ids, places) =
            (&mut self.ids.as_chunks_mut::<BLOCK>().0[block], &mut self.cells.as_chunks_mut::<BLOCK>().0[block]);
        let mut left = free.seats;
        for (cell, id) in cells.iter().zip(first_id..) {
            let seat = left.trailing_zeros() as usize % BLOCK;
            (ids[seat], places[seat]) = (id, cell.bits());
            left &= left - 1;
        }
        Company { seats: free.seats ^ left, ..free }
    }

    #[inline(always)]
    pub fn set_cell(&mut self, actor: Actor, cell: Cell) {
        self.cells[actor.seat()] = cell.bits();
    }

    /// Ends a life, and leaves `rest` as its position.
    #[inline(always)]
    pub fn end(&mut self, actor: Actor, rest: Cell) {
        self.cells[actor.seat()] = if rest == Cell::NOWHERE { OFF } else { rest.bits() | OFF };
    }

    #[inline(always)]
    pub fn prefetch_cell(&self, actor: Actor) {
        prefetch(&self.cells, actor.seat());
    }
}
