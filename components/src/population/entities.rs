//! The Bevy entity of each record.

use super::Components;
use crate::{Alive, Position, Species, memory::Memory};
use bevy_ecs::{archetype::Archetypes, component::ComponentId, entity::Entity};
use std::any::{TypeId, type_name};

/// All that every actor's entity has.
pub(crate) type Body<C> = (Position, Species, Alive, C);

/// What Bevy and the population keep for an actor, besides the model's components.
const BYTES_AN_ACTOR: usize = 140;

pub(crate) struct Entities {
    /// By record.
    pub all: Vec<Entity>,
    /// By the index of the entity.
    records: Vec<u32>,
    components: (TypeId, &'static str),
    bytes_an_actor: u64,
    position: ComponentId,
    archetypes_seen: usize,
    /// Until an actor is given a component of its own, there is one table and its rows are the records.
    is_one_table: bool,
    /// Whether every life has ended at once, while they were in several tables.
    pub were_cleared: bool,
    /// The records from which and to which lives have moved, likewise.
    pub moves: Vec<[usize; 2]>,
}

impl Entities {
    pub fn new<C: Components>(position: ComponentId) -> Self {
        Self {
            all: Vec::new(),
            records: Vec::new(),
            components: (TypeId::of::<C>(), type_name::<C>()),
            // Each value is held twice while its entity is spawned, and has two change ticks.
            bytes_an_actor: (BYTES_AN_ACTOR + 2 * size_of::<C>() + 8 * C::COUNT) as u64,
            position,
            archetypes_seen: 0,
            is_one_table: true,
            were_cleared: false,
            moves: Vec::new(),
        }
    }

    pub fn memory(&self, actors: u64) -> Memory {
        Memory::growing(actors * self.bytes_an_actor)
    }

    /// The index of an entity's record.
    pub fn index(&self, entity: Entity) -> Option<usize> {
        let index = *self.records.get(entity.index_u32() as usize)? as usize;
        (self.all.get(index) == Some(&entity)).then_some(index)
    }

    pub fn note_clearing(&mut self) {
        self.were_cleared = !self.is_one_table;
    }

    pub fn note_move(&mut self, from: usize, to: usize) {
        self.moves.extend((!self.is_one_table).then_some([from, to]));
    }

    /// Takes those of the next records.
    pub fn extend(&mut self, spawned: Vec<Entity>) {
        let end = spawned.iter().map(|entity| entity.index_u32() as usize + 1).fold(self.records.len(), usize::max);
        self.records.resize(end, u32::MAX);
        (self.all.len() as u32..)
            .zip(&spawned)
            .for_each(|(index, entity)| self.records[entity.index_u32() as usize] = index);
        self.all.extend(spawned);
    }

    #[inline]
    pub fn expect_components<C: Components>(&self) {
        let ((declared, name), asked) = (self.components, type_name::<C>());
        assert!(
            declared == TypeId::of::<C>(),
            "a system takes `Stage<{asked}>`: this model's systems take `Stage<{name}>`"
        );
    }

    #[inline]
    pub fn is_one_table(&mut self, archetypes: &Archetypes) -> bool {
        if self.archetypes_seen != archetypes.len() {
            std::hint::cold_path();
            self.archetypes_seen = archetypes.len();
            self.is_one_table = self.have_one_table(archetypes);
        }
        self.is_one_table
    }

    pub fn have_one_table(&self, archetypes: &Archetypes) -> bool {
        archetypes.iter().filter(|archetype| archetype.contains(self.position)).count() == 1
    }
}
