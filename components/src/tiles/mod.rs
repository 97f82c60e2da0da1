//! Turns in a large world, taken tile by tile: close together in memory, and on many threads.
//!
//! The tiles are coloured like a 2 × 2 chequer, so that no two of one colour can reach the same cell. Each is copied
//! into a small grid of its own, played with the ordinary verbs and dice of its own, and handed back. So the threads
//! cannot change the result.

mod tile;

use crate::{Actor, Actors, Cell, Components, Group, Order, Reach, Stage, values::Rect};
use rayon::prelude::*;
use std::sync::RwLock;
use tile::{Birth, Tile, TileCopy};

const SIDE: u32 = 256;
/// A world of no more cells than this keeps its exact order.
const EXACT: u32 = 512 * 512;

type GiveTurns<'g, C> = &'g (dyn Fn(&mut Actors<C>, &mut [Actor]) + Sync);

impl<C: Components> Stage<'_, '_, C> {
    /// Gives turns that keep within a reach, as [`Actors::each_within`] does.
    #[inline(always)]
    pub fn each_within(
        &mut self,
        reach: Reach,
        group: impl Into<Group>,
        order: Order,
        turn: impl Fn(&mut Actors<C>, Actor) + Sync,
    ) {
        self.act(|actors| actors.each_within(reach, group, order, turn));
    }
}

impl<C: Components> Actors<'_, C> {
    /// As [`Actors::each`], for turns that keep within a [`Reach`]. On a bounded grid of exclusive cells, one that does
    /// not panics, whatever the size.
    ///
    /// Such a world of more than 512 × 512 cells is worked in tiles, on all cores. The order holds within each tile,
    /// counts of the living are those of a moment before, and a birth at a random cell gets its cell when the phase
    /// ends. The run is the same on any number of threads.
    #[inline(always)]
    pub fn each_within(
        &mut self,
        reach: Reach,
        group: impl Into<Group>,
        order: Order,
        turn: impl Fn(&mut Actors<C>, Actor) + Sync,
    ) {
        let (group, shape) = (group.into(), self.shape());
        let has_tiles = reach.cells <= SIDE / 4 && !shape.is_shared() && !shape.wraps();
        let reach = if has_tiles { reach.meeting(reach.meets | group) } else { Reach::UNLIMITED };
        // One copy of the loop serves both ways, so that the compiler builds the turn into it.
        let give_turns = move |actors: &mut Actors<C>, turns: &mut [Actor]| {
            actors.grid.reach.0 = reach;
            actors.give_turns(group, turns, order, |actors, actor| {
                actors.grid.reach.1 = actors.living_cell(actor);
                if actors.tile.as_ref().is_none_or(|tile| tile.own.contains(actors.reach.1)) {
                    turn(actors, actor);
                }
            });
            actors.grid.reach.0 = Reach::UNLIMITED;
        };
        if has_tiles && shape.area() > EXACT {
            self.in_tiles(reach, group, &give_turns)
        } else {
            self.with_turns(group, give_turns)
        }
    }

    #[inline(never)]
    fn in_tiles(&mut self, reach: Reach, group: Group, give_turns: GiveTurns<C>) {
        self.grid.space.drop_indexes(&self.grid.population, Group::ALL);
        let (mut rounds, mut unplaced) = (self.rounds(group, reach), Vec::<Birth<C>>::new());
        let mut turns_left: u64 = rounds.iter().flatten().map(|tile| tile.turns.len() as u64).sum();
        let mut promised = [0; crate::Species::LIMIT];
        for tiles in &mut rounds {
            // The room for births is shared out by turns, and what a round leaves goes to the next.
            let mut empty = (self.shape().area() - self.count(Group::ALL)).saturating_sub(unplaced.len() as u32);
            let room = |species| self.most(species).saturating_sub(self.count(species));
            let mut rooms: Vec<u32> = self
                .population
                .members(Group::ALL)
                .map(|species| room(species).saturating_sub(promised[species.number()]))
                .collect();
            for tile in tiles.iter_mut() {
                // Shares are rounded by lot, or scarce room would all go to the first tiles.
                let (turns, lot) = (tile.turns.len() as u64, u64::from(self.dice().below(turns_left as u32)));
                let share = |&room: &u32| ((u64::from(room) * turns + lot) / turns_left) as u32;
                (tile.births, tile.room_elsewhere) = (rooms.iter().map(share).collect(), share(&empty));
                empty -= tile.room_elsewhere;
                rooms.iter_mut().zip(&tile.births).for_each(|(room, births)| *room -= births);
                turns_left -= turns;
            }
            for birth in self.play_round(tiles, reach.meets, give_turns) {
                if birth.cell == Cell::NOWHERE {
                    promised[birth.species.number()] += 1;
                    unplaced.push(birth);
                } else {
                    let child = self.bring_to_life(birth.species, birth.cell, birth.components);
                    self.amend(child, |_, vital| vital.by = birth.parent);
                }
            }
        }
        for Birth { species, components, parent, .. } in unplaced {
            let child = self.spawn_anywhere(species, |_| components);
            child.into_iter().for_each(|child| self.amend(child, |_, vital| vital.by = parent));
        }
    }

    /// The tiles that have turns to give, by colour. They lie anew in each phase, so that no seam stays in one place.
    fn rounds(&mut self, group: Group, reach: Reach) -> [Vec<Tile>; 4] {
        let (world, key) = (Rect::of(self.shape()), self.dice().bits());
        let (down, across) = (self.dice().below(2 * SIDE), self.dice().below(2 * SIDE));
        let columns = (world.cols + across) / SIDE + 1;
        let mut tiles = vec![Vec::new(); (((world.rows + down) / SIDE + 1) * columns) as usize];
        self.actors(group).for_each(|actor| {
            let cell = self.cell(actor);
            tiles[((cell.row() as u32 + down) / SIDE * columns + (cell.col() as u32 + across) / SIDE) as usize]
                .push((actor, cell));
        });
        let mut rounds = [const { Vec::new() }; 4];
        for (number, turns) in (0..).zip(tiles).filter(|(_, turns)| !turns.is_empty()) {
            let (row, col): (u32, u32) = (number / columns, number % columns);
            let own = Rect {
                top: (row * SIDE) as i32 - down as i32,
                left: (col * SIDE) as i32 - across as i32,
                rows: SIDE,
                cols: SIDE,
            };
            let (bounds, key) = (own.widened_within(reach.cells, world), key.wrapping_add(number.into()));
            rounds[(row % 2 * 2 + col % 2) as usize].push(Tile {
                own,
                bounds,
                turns,
                key,
                births: Vec::new(),
                room_elsewhere: 0,
            });
        }
        rounds
    }

    /// Plays tiles of one colour, and returns their births in the tiles' order.
    fn play_round(&mut self, tiles: &[Tile], met: Group, give_turns: GiveTurns<C>) -> Vec<Birth<C>> {
        let counts: Vec<_> =
            self.population.members(Group::ALL).map(|species| (self.count(species), self.eaten(species))).collect();
        let (pool, world) = (self.grid.threads.clone(), RwLock::new(self));
        let play = |copy: &mut TileCopy<C>, tile| copy.play(&world, tile, met, &counts, give_turns);
        let all = || tiles.par_iter().map_init(|| TileCopy::new(counts.len()), play).flatten_iter().collect();
        pool.map_or_else(all, |pool| pool.install(all))
    }
}
