//! Turns in a large world, taken tile by tile: close together in memory, and on many threads.
//!
//! The tiles are coloured like a 2 × 2 chequer, so that no two of one colour can reach the same cell. Each is copied,
//! played and handed back by itself, with dice of its own, and so the threads cannot change the result.

use super::{Actors, Components, Order, columns::Slices};
use crate::{
    Actor, Alive, Cell, Dice, Grid, Group, Position,
    grid::{Area, Birth, Change, Names},
};
use bevy_ecs::change_detection::Tick;
use rayon::prelude::*;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

const SIDE: u32 = 256;
/// A world of no more cells than this keeps its exact order.
const EXACT: u32 = 512 * 512;

/// How far a turn reaches from the cell where it begins, which lets [`Actors::each_within`] work in tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    cells: u32,
    meets: Group,
}

impl Reach {
    /// Keeps the exact order at any size.
    pub const UNLIMITED: Self = Self::cells(u32::MAX);

    /// A turn sees, steps and touches no farther than this many rows and columns. Past 64, the order stays exact.
    pub const fn cells(cells: u32) -> Self {
        Self { cells, meets: Group::ALL }
    }

    /// Besides its own group, a turn eats or handles only these. It still sees, counts and is blocked by the others,
    /// whom it is quicker to leave out.
    pub fn meeting(self, group: impl Into<Group>) -> Self {
        Self { meets: group.into(), ..self }
    }
}

/// One tile's work in a phase.
struct Job {
    area: Area,
    /// In slot order, each with its cell when the phase began.
    turns: Vec<(Actor, Cell)>,
    key: u64,
    /// How many of each species may be born in it.
    births: Vec<u32>,
}

/// The world, in parts that threads can take turns at.
struct Shared<'w, 'a, C: Components> {
    grid: RwLock<&'w mut Grid>,
    columns: Mutex<&'w mut C::Columns<'a>>,
}

/// A thread that panics takes the whole phase with it, so a poisoned lock needs no care.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<C: Components> Actors<'_, C> {
    /// As [`Actors::each`], for turns that keep within a [`Reach`].
    ///
    /// A bounded world of more than 512 × 512 exclusive cells is then worked in tiles, on all cores. The order holds
    /// within each tile, counts of the living are those of a moment before, and a birth at a random cell gets its cell
    /// when the phase ends. The run is the same on any number of threads.
    #[inline(always)]
    pub fn each_within(
        &mut self,
        reach: Reach,
        group: impl Into<Group>,
        order: Order,
        turn: impl Fn(&mut Actors<C>, Actor) + Sync,
    ) {
        let (group, shape) = (group.into(), self.shape());
        // One copy of the loop serves both ways, so that the compiler builds the turn into it.
        let give_turns =
            move |actors: &mut Actors<C>, turns: &mut [Actor]| actors.give_turns(turns, group, order, &turn);
        if shape.area() > EXACT && reach.cells <= SIDE / 4 && !shape.is_shared() && !shape.wraps() {
            self.in_tiles(reach, group, &give_turns);
        } else {
            self.in_order(group, |_, _, all| all, give_turns);
        }
    }

    #[inline(never)]
    fn in_tiles(&mut self, reach: Reach, group: Group, give_turns: &(dyn Fn(&mut Actors<C>, &mut [Actor]) + Sync)) {
        self.grid.forget_all_indexes();
        let (mut rounds, mut homeless) = (self.rounds(group, reach), Vec::<Birth<C>>::new());
        let mut turns_left: u64 = rounds.iter().flatten().map(|job| job.turns.len() as u64).sum();
        let mut promised = vec![0; self.grid.tallies().len()];
        for jobs in &mut rounds {
            // The room for births is shared out by turns, and what a round leaves goes to the next.
            let mut room: Vec<u32> = self
                .members(Group::ALL)
                .zip(&promised)
                .map(|(species, promised)| self.room_for(species).saturating_sub(*promised))
                .collect();
            for job in jobs.iter_mut() {
                let turns = job.turns.len() as u64;
                job.births = room.iter().map(|&room| (u64::from(room) * turns).div_ceil(turns_left) as u32).collect();
                room.iter_mut().zip(&job.births).for_each(|(room, births)| *room -= births);
                turns_left -= turns;
            }
            for birth in self.play_round(jobs, reach.cells, reach.meets | group, give_turns) {
                if birth.cell == Cell::NOWHERE {
                    promised[birth.species.number()] += 1;
                    homeless.push(birth);
                } else {
                    self.bring_to_life(birth.species, birth.cell, birth.components);
                }
            }
        }
        self.catch_up(reach.meets | group);
        for Birth { species, components, .. } in homeless {
            self.spawn_anywhere(species, |_| components);
        }
    }

    /// Writes the moves and the deaths of the tiles in the order of the seats, which memory serves far faster than theirs.
    fn catch_up(&mut self, group: Group) {
        self.grid.seated(group).for_each(|actor| {
            self.positions.set_if_other(actor.seat(), Position(self.grid.cell(actor)));
            self.alive.set_if_other(actor.seat(), Alive(self.grid.is_alive(actor)));
        });
    }

    /// The tiles that have turns to give, by colour. They lie anew in each phase, so that no seam stays in one place.
    fn rounds(&mut self, group: Group, reach: Reach) -> [Vec<Job>; 4] {
        let (world, key) = (Area::of(self.shape()), self.dice().bits());
        let (down, across) = (self.dice().below(2 * SIDE), self.dice().below(2 * SIDE));
        let columns = (world.cols + across) / SIDE + 1;
        let mut tiles = vec![Vec::new(); (((world.rows + down) / SIDE + 1) * columns) as usize];
        self.actors(group).for_each(|actor| {
            let cell = self.cell(actor);
            tiles[((cell.row() as u32 + down) / SIDE * columns + (cell.col() as u32 + across) / SIDE) as usize]
                .push((actor, cell));
        });
        let mut rounds = [const { Vec::new() }; 4];
        for (tile, turns) in (0..).zip(tiles).filter(|(_, turns)| !turns.is_empty()) {
            let (row, col): (u32, u32) = (tile / columns, tile % columns);
            let own = Area {
                top: (row * SIDE) as i32 - down as i32,
                left: (col * SIDE) as i32 - across as i32,
                rows: SIDE,
                cols: SIDE,
            };
            let (area, key) = (own.widened_within(reach.cells, world), key.wrapping_add(tile.into()));
            rounds[(row % 2 * 2 + col % 2) as usize].push(Job { area, turns, key, births: Vec::new() });
        }
        rounds
    }

    /// Plays tiles of one colour, and returns their births in the tiles' order.
    fn play_round(
        &mut self,
        jobs: &[Job],
        reach: u32,
        seated: Group,
        give_turns: &(dyn Fn(&mut Actors<C>, &mut [Actor]) + Sync),
    ) -> Vec<Birth<C>> {
        let (tallies, pool) = (self.grid.tallies(), self.grid.threads.clone());
        self.grid.lending_names(|grid, names| {
            let world = Shared::<C> { grid: RwLock::new(grid), columns: Mutex::new(&mut self.columns) };
            let play = |bench: &mut Bench<C>, job| {
                bench.copy(&world, job, seated, &tallies);
                let born = bench.play(job, give_turns);
                bench.hand_back(&world);
                born
            };
            let all =
                || jobs.par_iter().map_init(|| Bench::new(&world, reach, names.clone()), play).flatten_iter().collect();
            pool.map_or_else(all, |pool| pool.install(all))
        })
    }
}

/// One thread's copy of a tile.
struct Bench<C: Components> {
    grid: Grid,
    buffers: C::Buffers,
    changes: Vec<Change>,
}

impl<C: Components> Bench<C> {
    fn new(world: &Shared<C>, reach: u32, names: Arc<Names>) -> Self {
        let grid = world.grid.read().unwrap_or_else(PoisonError::into_inner).workshop(reach, names);
        Self { grid, buffers: Default::default(), changes: Vec::new() }
    }

    fn copy(&mut self, world: &Shared<C>, job: &Job, seated: Group, tallies: &[(u32, u64)]) {
        let dice = Dice::keyed(self.grid.seed(), job.key);
        self.grid.copy_tile(
            &world.grid.read().unwrap_or_else(PoisonError::into_inner),
            job.area,
            seated,
            tallies,
            &job.births,
            dice,
        );
        C::copy_guests(&mut self.buffers, &lock(&world.columns), self.grid.guests());
    }

    fn play(&mut self, job: &Job, give_turns: &dyn Fn(&mut Actors<C>, &mut [Actor])) -> Vec<Birth<C>> {
        let mut turns: Vec<Actor> = job
            .turns
            .iter()
            .filter_map(|&(actor, cell)| self.grid.guest_on(cell, actor))
            .chain([Actor::NOBODY])
            .collect();
        let columns = C::gathered(&mut self.buffers, Tick::new(1));
        let mut tile = Actors { grid: &mut self.grid, positions: Slices::none(), alive: Slices::none(), columns };
        give_turns(&mut tile, &mut turns);
        let birth =
            |actor| Birth { species: tile.species(actor), cell: tile.cell(actor), components: tile.components(actor) };
        tile.newborns().map(birth).collect()
    }

    fn hand_back(&mut self, world: &Shared<C>) {
        self.changes.clear();
        self.grid.changed_guests().for_each(|change| self.changes.push(change));
        C::return_guests(&mut self.buffers, &mut lock(&world.columns), self.grid.guests());
        world.grid.write().unwrap_or_else(PoisonError::into_inner).adopt_tile(&self.grid, &self.changes);
    }
}
