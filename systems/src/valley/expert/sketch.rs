//! The expert's copy of the part of the valley around the player.

use crate::valley::{Board, Direction, Fish, ground::Ground};
use floe_components::{Cell, Health};
use std::array::from_fn;

/// How many rows and columns from the player a sketch reaches.
const REACH: i32 = 11;

/// A cell of a sketch, in reading order.
pub(super) type Spot = u16;

#[derive(Clone, Copy)]
pub(super) struct Penguin {
    pub spot: Spot,
    pub health: Health,
    /// Its own random stream in a rollout.
    pub luck: u32,
}

/// Penguins by the fish that they follow.
#[derive(Default)]
pub(super) struct Flock(pub [Vec<Penguin>; 3]);

impl Flock {
    pub fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }
}

pub(super) struct Sketch {
    exits: Vec<[(Spot, bool); 4]>,
    pub player: Spot,
    pub flock: Flock,
    pub notice_chance: f32,
    /// For each throw, a tie-break for what it does to the penguins beyond the sketch.
    pub use_afar: [f32; 12],
}

impl Sketch {
    pub fn of(board: &Board) -> Self {
        let (valley, shape, centre) = (board.grid, board.grid.shape(), board.player);
        let span = |at: i32, side: u32| (at - REACH).max(1)..=(at + REACH).min(side as i32);
        let (rows, cols) = (span(centre.row(), shape.rows()), span(centre.col(), shape.cols()));
        let spot = |cell: Cell| {
            let place = || (cell.row() - rows.start()) * (cols.end() - cols.start() + 1) + cell.col() - cols.start();
            (rows.contains(&cell.row()) && cols.contains(&cell.col())).then(|| place() as Spot)
        };
        let cells = rows.clone().flat_map(|row| cols.clone().map(move |col| Cell::new(row, col)));
        // A step out of the sketch goes nowhere, and does not hurt.
        let exit = |from, (to, is_open)| (spot(to).or(spot(from)).unwrap_or_default(), is_open);
        let exits = cells.map(|cell| Direction::ALL.map(|way| exit(cell, board.grid.exit(cell, way))));
        let (mut flock, mut hurt_afar) = (Flock::default(), [0.0f32; 12]);
        for fish in Fish::ALL {
            let mut blocked = [0u32; 4];
            for penguin in valley.actors(fish.species()) {
                let cell = valley.cell(penguin);
                match spot(cell) {
                    Some(spot) => {
                        flock.0[fish as usize].push(Penguin { spot, health: (board.health)(penguin), luck: 0 })
                    }
                    None => {
                        blocked = from_fn(
                            #[inline(always)]
                            |way| blocked[way] + u32::from(!valley.exit(cell, Direction::ALL[way]).1),
                        )
                    }
                }
            }
            hurt_afar[4 * fish as usize..][..4].copy_from_slice(&blocked.map(|count| count as f32));
            // With nobody to hurt, it herds a living species north, to the cliff.
            hurt_afar[4 * fish as usize] += 0.5 * f32::from(valley.count(fish.species()) > 0);
        }
        let most = hurt_afar.into_iter().fold(1.0, f32::max);
        Self {
            exits: exits.collect(),
            player: spot(centre).unwrap_or_default(),
            flock,
            notice_chance: board.notice_chance as f32,
            use_afar: hurt_afar.map(|hurt| 1e-4 * hurt / most),
        }
    }

    pub fn spots(&self) -> usize {
        self.exits.len()
    }
}

impl Ground for Sketch {
    type Place = Spot;

    #[inline(always)]
    fn exit(&self, from: Spot, direction: Direction) -> (Spot, bool) {
        self.exits[usize::from(from)][direction as usize]
    }
}
