//! Who lives, in which slot, with which id and entity.
//!
//! Records come in blocks of 64, each of one species. So a word tells who in a block lives, and a species' cells lie
//! side by side for vector code. The dead keep their records, and their entities, for later lives.

mod actor;
mod columns;
mod entities;
mod found;
mod slots;

pub use actor::{Actor, ActorId};
pub use columns::Components;
pub use found::Found;
pub(crate) use {
    actor::Record,
    columns::{Slices, Tuple, lend},
    entities::{Body, Entities},
};

use crate::{
    Cell, Group, Species,
    memory::Memory,
    support::{bits::ones, prefetch},
};
use slots::Slots;
use std::collections::HashMap;

pub(crate) const BLOCK: usize = u64::BITS as usize;
pub(crate) const MAX_ACTORS: u32 = 100_000_000;
/// The records that so many can need, with a block to spare for each species.
pub(crate) const MAX_RECORDS: usize = MAX_ACTORS as usize + Species::LIMIT * BLOCK;
pub(crate) const LAST_ID: u64 = 1 << 62;

/// Marks the cell of whoever does not stand on one. As a row it is far from every grid, so searches pass it over.
pub(crate) const OFF: i32 = i32::MIN;
/// For someone who lives and has no cell yet.
const UNPLACED: i32 = OFF | Cell::near(1, 0).bits();

#[derive(Clone, Copy)]
pub(crate) struct Block {
    /// A bit for each record whose actor lives.
    pub living: u64,
    /// Its place among its species' blocks.
    pub rank: u32,
    pub species: Species,
}

pub(crate) struct Population {
    /// By record, the [bits](Cell::bits) of a cell, which are negative for all but the living.
    cells: Vec<i32>,
    /// By record, the number of the latest life.
    numbers: Vec<u64>,
    pub blocks: Vec<Block>,
    slots: [Slots; Species::LIMIT],
    /// How many species the model has.
    species: usize,
    pub next_number: u64,
    pub entities: Entities,
    /// By seniority, where those who have changed their species were last put.
    changed: HashMap<u32, Record>,
    /// Memory is known to be there for this many records.
    memory_checked: usize,
}

impl Population {
    pub fn new(species: usize, entities: Entities) -> Self {
        let (cells, numbers, blocks, changed) = Default::default();
        Self {
            cells,
            numbers,
            blocks,
            slots: std::array::from_fn(|_| Slots::new()),
            species,
            next_number: 1,
            entities,
            changed,
            memory_checked: 1 << 16,
        }
    }

    /// Everyone dies. The records stay, to be used again.
    pub fn clear(&mut self) {
        self.cells.fill(OFF);
        self.numbers.fill(0);
        self.blocks.iter_mut().for_each(|block| block.living = 0);
        self.slots[..self.species].iter_mut().for_each(Slots::clear);
        self.next_number = 1;
        self.changed.clear();
    }

    /// The records go too, so their entities must.
    pub fn drop_records(&mut self) {
        (self.cells, self.numbers, self.blocks) = Default::default();
        self.slots.iter_mut().for_each(|slots| slots.blocks.clear());
        self.clear();
    }

    #[inline]
    pub fn records(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn members<G: Into<Group>>(&self, group: G) -> impl Iterator<Item = Species> + Clone + use<G> {
        group.into().members(self.species)
    }

    #[inline]
    pub fn slots(&self, species: Species) -> &Slots {
        if species.number() >= self.species {
            undeclared(species);
        }
        &self.slots[species.number()]
    }

    pub fn slots_mut(&mut self, species: Species) -> &mut Slots {
        &mut self.slots[species.number()]
    }

    /// The latest life in a record.
    #[inline]
    pub fn actor(&self, record: Record) -> Actor {
        Actor { record, life: self.numbers[record.index()] as u32 }
    }

    /// [`Population::actor`], for a loop.
    #[inline]
    pub fn actors(&self) -> impl Fn(Record) -> Actor {
        let numbers = &self.numbers[..];
        move |record| Actor { record, life: numbers[record.index()] as u32 }
    }

    pub fn actor_at(&self, index: usize) -> Actor {
        self.actor(Record::new(index, self.blocks[index / BLOCK].species))
    }

    /// Whether nobody has been born into an actor's slot since.
    #[inline]
    pub fn is_latest(&self, actor: Actor) -> bool {
        self.actor(actor.record) == actor
    }

    #[inline]
    pub fn is_alive(&self, actor: Actor) -> bool {
        matches!(self.cells[actor.record.index()], 0.. | UNPLACED) && self.is_latest(actor)
    }

    /// The cell of someone who lives and has one.
    #[inline]
    pub fn standing(&self, actor: Actor) -> Option<Cell> {
        let bits = self.cells[actor.record.index()];
        (bits >= 0 && self.is_latest(actor)).then_some(Cell::from_bits(bits))
    }

    /// The cell of the living or of their remains, or [`Cell::NOWHERE`].
    #[inline]
    pub fn cell(&self, actor: Actor) -> Cell {
        self.standing(actor).unwrap_or_else(|| self.cell_of_remains(actor))
    }

    #[cold]
    fn cell_of_remains(&self, actor: Actor) -> Cell {
        let bits = Some(self.cells[actor.record.index()])
            .filter(|bits| ![OFF, UNPLACED].contains(bits) && self.is_latest(actor));
        bits.map_or(Cell::NOWHERE, |bits| Cell::from_bits(bits & !OFF))
    }

    /// The cell of the next who lives in a record's block.
    #[inline]
    pub fn cell_of_next(&self, record: Record) -> Option<Cell> {
        let (block, bit) = (record.index() / BLOCK, record.index() % BLOCK);
        let next = (self.blocks[block].living & !1 << bit).lowest_one()?;
        Some(Cell::from_bits(self.cells_of(block as u32)[next as usize]))
    }

    /// For a record whose actor stands on a cell.
    #[inline]
    pub fn cell_in(&self, record: Record) -> Cell {
        Cell::from_bits(self.cells[record.index()])
    }

    #[inline]
    pub fn set_cell(&mut self, record: Record, cell: Cell) {
        self.cells[record.index()] = cell.bits();
    }

    /// The [bits](Cell::bits) of a block's cells, negative for all but the living.
    #[inline]
    pub fn cells_of(&self, block: u32) -> &[i32; BLOCK] {
        &self.cells.as_chunks().0[block as usize]
    }

    /// For each block of a group, by species and slot: its number, what is known of it, and its cells to change.
    #[inline(always)]
    pub fn for_each_block_mut(&mut self, group: Group, mut visit: impl FnMut(usize, Block, &mut [i32; BLOCK])) {
        for species in self.members(group) {
            for block in self.slots[species.number()].blocks.iter().map(|&block| block as usize) {
                visit(block, self.blocks[block], &mut self.cells.as_chunks_mut().0[block]);
            }
        }
    }

    #[inline]
    pub fn id(&self, actor: Actor) -> ActorId {
        let (index, latest) = (actor.record.index(), self.numbers[actor.record.index()]);
        let slot = self.blocks[index / BLOCK].rank * BLOCK as u32 + (index % BLOCK) as u32;
        ActorId {
            number: latest.wrapping_add_signed(actor.life.wrapping_sub(latest as u32).cast_signed().into()),
            species: actor.record.species(),
            slot,
        }
    }

    /// The latest life in a slot, if there has been one that far.
    #[inline]
    pub fn in_slot(&self, species: Species, slot: u32) -> Option<Actor> {
        let block = *self.slots[species.number()].blocks.get(slot as usize / BLOCK)?;
        Some(self.actor(Record::new(block as usize * BLOCK + slot as usize % BLOCK, species)))
    }

    pub fn with_id(&self, id: ActorId) -> Option<Actor> {
        let has_it = |actor: &Actor| self.numbers[actor.record.index()] == id.number;
        self.in_slot(id.species, id.slot).filter(has_it).or_else(|| self.after_change(id.number as u32).filter(has_it))
    }

    /// The handle that a life was given when it last changed its species.
    pub fn after_change(&self, life: u32) -> Option<Actor> {
        self.changed.get(&life).map(|&record| self.actor(record)).filter(|actor| actor.life == life)
    }

    /// Whether an actor may have ids that were taken when it was of another species.
    pub fn has_changed(&self, actor: Actor) -> bool {
        self.after_change(actor.life).is_some()
    }

    pub fn note_change(&mut self, actor: Actor) {
        if self.changed.len() >= 2 * self.records() {
            self.changed.retain(|&life, record| self.numbers[record.index()] as u32 == life);
        }
        self.changed.insert(actor.life, actor.record);
    }

    /// Moves a life to the lowest free slot of another species. Its old handle is then like that of one long dead.
    pub fn change_species(&mut self, actor: Actor, species: Species) -> Actor {
        let (number, cell) = (self.numbers[actor.record.index()], self.cell_in(actor.record));
        self.end(actor.record, Cell::NOWHERE, false);
        self.numbers[actor.record.index()] += 1 << 30;
        let next_number = std::mem::replace(&mut self.next_number, number);
        let changed = self.add(species, cell);
        self.next_number = next_number;
        self.note_change(changed);
        self.entities.note_move(actor.record.index(), changed.record.index());
        changed
    }

    /// The living member of a species that has so many before it, if no slot before its last is free.
    #[inline]
    pub fn nth_of_unbroken(&mut self, species: Species, n: u32) -> Option<Actor> {
        let slots = &mut self.slots[species.number()];
        let rank = slots.first_open();
        let more = slots.blocks.get(rank).map_or(0, |&block| self.blocks[block as usize].living.trailing_ones());
        if (rank * BLOCK) as u32 + more == slots.living { self.in_slot(species, n) } else { None }
    }

    /// The latest life at each place in a block.
    #[inline]
    pub fn of_block(&self, block: u32) -> impl Fn(u32) -> Actor {
        let (numbers, species) =
            (&self.numbers.as_chunks::<BLOCK>().0[block as usize], self.blocks[block as usize].species);
        move |bit| Actor {
            record: Record::new(block as usize * BLOCK + bit as usize, species),
            life: numbers[bit as usize] as u32,
        }
    }

    /// The actors of a block for which a bit is set, in slot order.
    #[inline]
    pub fn among(&self, block: u32, bits: u64) -> impl Iterator<Item = Actor> {
        ones(bits).map(self.of_block(block))
    }

    /// Each block of a group with its living, by species and slot.
    #[inline]
    pub fn blocks_of(&self, group: Group) -> impl Iterator<Item = (u32, u64)> {
        self.members(group)
            .flat_map(|species| &self.slots(species).blocks)
            .map(|&block| (block, self.blocks[block as usize].living))
    }

    #[inline]
    pub fn living(&self, group: Group) -> impl Iterator<Item = Actor> {
        self.blocks_of(group).flat_map(|(block, living)| self.among(block, living))
    }

    /// Replaces a list by [`Population::living`].
    #[inline]
    pub fn list(&self, group: Group, list: &mut Vec<Actor>) {
        list.clear();
        self.members(group).for_each(|species| self.list_species(species, list));
    }

    #[inline(never)]
    fn list_species(&self, species: Species, list: &mut Vec<Actor>) {
        for &block in &self.slots(species).blocks {
            let (first, mut living) = (block as usize * BLOCK, self.blocks[block as usize].living);
            let numbers = &self.numbers.as_chunks::<BLOCK>().0[block as usize];
            let actor =
                |bit: usize| Actor { record: Record::new(first + bit, species), life: numbers[bit % BLOCK] as u32 };
            // Lists of a known length are filled with no test for room.
            if living == u64::MAX {
                list.extend((0..BLOCK).map(actor));
            } else {
                list.extend((0..living.count_ones()).map(|_| {
                    let bit = living.trailing_zeros() as usize;
                    living &= living - 1;
                    actor(bit)
                }));
            }
        }
    }

    /// The record and the cell of each of a group who stands on one.
    #[inline]
    pub fn standing_of(&self, group: Group) -> impl Iterator<Item = (Record, Cell)> {
        self.blocks_of(group).flat_map(|(block, living)| {
            let (cells, species) = (self.cells_of(block), self.blocks[block as usize].species);
            let placed = ones(living).map(|bit| bit as usize).filter(|&bit| cells[bit] >= 0);
            placed.map(move |bit| (Record::new(block as usize * BLOCK + bit, species), Cell::from_bits(cells[bit])))
        })
    }

    pub fn remains(&self, group: Group) -> impl Iterator<Item = Actor> {
        let has_remains = |&(block, _): &(u32, u64)| {
            self.cells_of(block).iter().fold(false, |any, bits| any | (OFF + 1..0).contains(bits))
        };
        let dead = self.blocks_of(group).filter(has_remains).flat_map(|(block, living)| self.among(block, !living));
        dead.filter(|&actor| self.cell(actor) != Cell::NOWHERE)
    }

    /// A new life in the species' lowest free slot, on a cell or as yet on [`Cell::NOWHERE`].
    #[inline(always)]
    pub fn add(&mut self, species: Species, cell: Cell) -> Actor {
        let rank = self.slots[species.number()].first_open();
        let block = self.block(species, rank);
        let (bit, number) = (self.blocks[block].living.trailing_ones(), self.next_number);
        self.next_number += 1;
        self.begin(species, (rank, block, bit as usize), number, cell)
    }

    /// A life with a given id, whose slot must be free.
    pub fn add_as(&mut self, ActorId { number, species, slot }: ActorId, cell: Cell) -> Actor {
        let rank = slot as usize / BLOCK;
        let block = self.block(species, rank);
        self.begin(species, (rank, block, slot as usize), number, cell)
    }

    #[inline(always)]
    fn begin(&mut self, species: Species, (rank, block, bit): (usize, usize, usize), number: u64, cell: Cell) -> Actor {
        let (record, living) = (Record::new(block * BLOCK + bit % BLOCK, species), &mut self.blocks[block].living);
        *living |= 1 << (bit % BLOCK);
        self.slots[species.number()].take(rank, *living == u64::MAX);
        self.numbers[record.index()] = number;
        self.cells[record.index()] = if cell == Cell::NOWHERE { UNPLACED } else { cell.bits() };
        Actor { record, life: number as u32 }
    }

    /// Ends a life, and leaves its remains on a cell or on [`Cell::NOWHERE`].
    #[inline(always)]
    pub fn end(&mut self, record: Record, remains: Cell, is_eaten: bool) {
        self.cells[record.index()] = if remains == Cell::NOWHERE { OFF } else { remains.bits() | OFF };
        let (block, slots) = (&mut self.blocks[record.index() / BLOCK], &mut self.slots[record.species().number()]);
        block.living &= !(1 << (record.index() % BLOCK));
        slots.free(block.rank as usize);
        slots.eaten += u64::from(is_eaten);
    }

    /// The number of a species' block of this rank, made now if it never needed so many before.
    #[inline]
    fn block(&mut self, species: Species, rank: usize) -> usize {
        while self.slots[species.number()].blocks.len() <= rank {
            self.add_block(species);
        }
        self.slots[species.number()].blocks[rank] as usize
    }

    /// Unwinds with an `OutOfMemory` if the world could not grow by another quarter.
    #[cold]
    pub fn add_block(&mut self, species: Species) {
        let (rank, records) = (self.slots(species).blocks.len() as u32, self.records());
        assert!(records < MAX_RECORDS, "the world has grown past the limit of {MAX_ACTORS} actors");
        if records > self.memory_checked {
            self.memory_checked = records + records / 4;
            let taken = self.entities.memory(self.entities.all.len() as u64).used();
            let more: Memory = self.entities.memory(self.memory_checked as u64).less(taken);
            more.expect_room(|| format!("growing past {records} actors"));
        }
        self.slots[species.number()].add_block(self.blocks.len() as u32);
        self.blocks.push(Block { living: 0, rank, species });
        self.cells.extend([OFF; BLOCK]);
        self.numbers.extend([0; BLOCK]);
    }

    #[inline]
    pub fn prefetch(&self, record: Record) {
        self.prefetch_cell(record);
        self.prefetch_id(record);
    }

    #[inline]
    pub fn prefetch_cell(&self, record: Record) {
        prefetch(&self.cells, record.index());
    }

    #[inline]
    pub fn prefetch_id(&self, record: Record) {
        self.prefetch_number(record);
        prefetch(&self.blocks, record.index() / BLOCK);
    }

    #[inline]
    pub fn prefetch_number(&self, record: Record) {
        prefetch(&self.numbers, record.index());
    }
}

#[cold]
fn undeclared(species: Species) -> ! {
    panic!("the model has no species {}: add it with `model.species(..)` in `declare`", species.number())
}
