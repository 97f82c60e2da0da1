//! One tile: copied out of the world, played, and handed back.

use super::GiveTurns;
use crate::{
    Actor, ActorId, Actors, Cell, Components, Dice, Grid, Group, Species,
    host::{self, Vital},
    population::{Entities, Record, Slices},
    values::Rect,
};
use bevy_ecs::{change_detection::Tick, component::ComponentId};
use std::{
    collections::HashMap,
    sync::{PoisonError, RwLock},
};

/// How many actors ahead memory is asked for.
const AHEAD: usize = 16;

/// One tile's work in a phase.
pub(super) struct Tile {
    pub own: Rect,
    /// With the cells that its turns can reach.
    pub bounds: Rect,
    /// In slot order, each with its cell when the phase began.
    pub turns: Vec<(Actor, Cell)>,
    pub key: u64,
    /// How many more of each species it may come to hold.
    pub births: Vec<u32>,
    /// How many may be born on cells that are yet to be found.
    pub room_elsewhere: u32,
}

/// Someone born in a tile, who has yet to get a slot in the world, and a cell if it is [`Cell::NOWHERE`].
pub(super) struct Birth<C> {
    pub species: Species,
    pub cell: Cell,
    pub components: C,
    /// Known only while a journal is kept.
    pub parent: Option<ActorId>,
}

/// Someone of the world in a copy.
#[derive(Clone, Copy)]
struct Copied {
    original: Record,
    copy: Actor,
    found_on: Cell,
}

/// A thread's copy of one tile after another. It has the world's coordinates, and slots in reading order.
pub(super) struct TileCopy<C: Components> {
    grid: Grid,
    buffers: C::Buffers,
    copied: Vec<Copied>,
    changes: Changes,
}

impl<C: Components> TileCopy<C> {
    pub fn new(species: usize) -> Self {
        Self {
            grid: Grid::new(species, Entities::new::<C>(ComponentId::new(0))),
            buffers: Default::default(),
            copied: Vec::new(),
            changes: Changes::default(),
        }
    }

    /// `counts` are the living and the eaten of each species when the round began. A thread that panics takes the whole
    /// phase with it, so a poisoned lock needs no care.
    pub fn play(
        &mut self,
        world: &RwLock<&mut Actors<C>>,
        tile: &Tile,
        met: Group,
        counts: &[(u32, u64)],
        give_turns: GiveTurns<C>,
    ) -> Vec<Birth<C>> {
        let records = self.copy(&world.read().unwrap_or_else(PoisonError::into_inner), tile, met, counts);
        let columns = C::gathered(&mut self.buffers, records, Tick::new(1));
        let (mut part, copied) = (Actors::new(&mut self.grid, (Slices::none(), Slices::none()), columns), &self.copied);
        // Whoever has been moved or replaced since the phase began has no turn.
        let copy_of = |&(actor, cell): &(Actor, Cell)| {
            let copy = part.on(cell, part.species(actor)).next()?;
            actor.is_of(part.id(copy)).then_some(copy)
        };
        let mut turns: Vec<Actor> = tile.turns.iter().filter_map(copy_of).collect();
        give_turns(&mut part, &mut turns);
        let vitals: HashMap<_, _> = host::journal(&part).into_iter().map(|vital| (vital.id.number, vital)).collect();
        self.changes.find(&part, copied, met);
        {
            let world = &mut **world.write().unwrap_or_else(PoisonError::into_inner);
            self.changes.hand_back(&part, &vitals, world);
            for (species, (_, eaten)) in part.population.members(Group::ALL).zip(counts) {
                world.grid.population.slots_mut(species).eaten += part.eaten(species) - eaten;
            }
        }
        let number = |actor| part.population.id(actor).number;
        let mut newborn: Vec<Actor> =
            part.actors(Group::ALL).filter(|&actor| number(actor) > copied.len() as u64).collect();
        newborn.sort_unstable_by_key(|&actor| number(actor));
        newborn
            .into_iter()
            .map(|actor| Birth {
                species: part.species(actor),
                cell: part.cell(actor),
                components: part.components(actor),
                parent: vitals.get(&number(actor)).and_then(|birth| birth.by),
            })
            .collect()
    }

    /// Returns how many records there are. Only those who can be met bring their ids and components.
    fn copy(&mut self, world: &Actors<C>, tile: &Tile, met: Group, counts: &[(u32, u64)]) -> usize {
        let (grid, copied) = (&mut self.grid, &mut self.copied);
        grid.clear(world.shape(), tile.bounds, world.seed());
        grid.keep_journal(world.journal.is_some());
        (grid.dice, grid.tick) = (Dice::keyed(world.seed(), tile.key), world.tick().into());
        copied.clear();
        world.space.for_each_within(tile.bounds, |original, found_on| {
            let copy = grid.population.add(original.species(), found_on);
            grid.space.enter(copy.record, found_on);
            copied.push(Copied { original, copy, found_on });
        });
        for (number, (&(count, eaten), births)) in counts.iter().zip(&tile.births).enumerate() {
            let slots = grid.population.slots_mut(Species::new(number));
            (slots.elsewhere, slots.eaten, slots.most) = (count - slots.living, eaten, count + births);
        }
        let (records, state) = (grid.population.records(), grid.tile.get_or_insert_default());
        (state.own, state.room_elsewhere) = (tile.own, tile.room_elsewhere);
        let ids = &mut state.lasting_ids;
        let mut columns = C::gathered(&mut self.buffers, records, Tick::new(0));
        ids.clear();
        ids.extend(with_ahead(copied).map(|(&Copied { original, copy, .. }, ahead)| {
            if met.contains(ahead.original.species()) {
                world.population.prefetch_id(ahead.original);
                C::prefetch_to_read(&world.columns, ahead.original.index());
            }
            if !met.contains(original.species()) {
                return ActorId { number: 0, species: original.species(), slot: 0 };
            }
            C::write(&mut columns, copy.record.index(), C::read(&world.columns, original.index()));
            world.id(world.population.actor(original))
        }));
        records
    }
}

/// What became of those who were copied. It is sorted out before the world is locked.
#[derive(Default)]
struct Changes {
    /// Those whose components were written to.
    written: Vec<Copied>,
    dead: Vec<Copied>,
    moved: Vec<Copied>,
}

impl Changes {
    fn find<C: Components>(&mut self, part: &Actors<C>, copied: &[Copied], met: Group) {
        [&mut self.written, &mut self.dead, &mut self.moved].into_iter().for_each(Vec::clear);
        for &copied @ Copied { copy, found_on, .. } in copied.iter().filter(|one| met.contains(one.original.species()))
        {
            if C::is_changed(&part.columns, copy.record.index()) && part.population.is_latest(copy) {
                self.written.push(copied);
            }
            match part.population.standing(copy) {
                None => self.dead.push(copied),
                Some(cell) if cell != found_on => self.moved.push(copied),
                Some(_) => {}
            }
        }
    }

    fn hand_back<C: Components>(&self, part: &Actors<C>, vitals: &HashMap<u64, Vital>, world: &mut Actors<C>) {
        for (&Copied { original, copy, .. }, ahead) in with_ahead(&self.written) {
            C::prefetch(&world.columns, ahead.original.index());
            C::copy_changed(&part.columns, copy.record.index(), &mut world.columns, original.index());
        }
        for (&Copied { original, copy, .. }, ahead) in with_ahead(&self.dead) {
            world.prefetch_body(ahead.original);
            let dead = world.population.actor(original);
            world.end_life(dead, part.cell(copy), false);
            world.amend(dead, |_, death| {
                let Some(&Vital { cause, by, .. }) = vitals.get(&part.population.id(copy).number) else { return };
                (death.cause, death.by) = (cause, by);
            });
        }
        // All leave before any arrives, since one may have taken the cell of another.
        self.moved.iter().for_each(|moved| world.grid.space.leave(moved.original, moved.found_on));
        for (&Copied { original, copy, .. }, ahead) in with_ahead(&self.moved) {
            world.positions.prefetch(ahead.original.index());
            world.population.prefetch_cell(ahead.original);
            world.put_down(original, part.population.cell_in(copy.record));
        }
    }
}

/// Each item, and a later one whose memory should be asked for now.
fn with_ahead<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().map(|(place, item)| (item, items.get(place + AHEAD).unwrap_or(item)))
}
