//! The computer players.

use super::{Direction, Dweller, Move, Orders, PENGUINS, Play, Throw, Valley, expert, ground::Ground};
use floe_components::{Actor, Actors, Cell, Dice, Grid, Health, Offset};
use serde::{Deserialize, Serialize};

/// Who decides where no person or script does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Player {
    /// Chooses the move and the throw as well as it can.
    Expert,
    /// Steps to where the fewest penguins are beside it, and throws at random.
    Classic,
    /// Stands, and throws at random.
    Idle,
}

/// All that a computer player may know. It is borrowed, and the game's dice open only to who can change the grid.
pub struct Board<'a> {
    pub(super) grid: &'a Grid,
    pub(super) player: Cell,
    pub(super) notice_chance: f64,
    pub(super) health: &'a dyn Fn(Actor) -> Health,
}

impl<'a> Board<'a> {
    /// The board around a living player, with a way to read anyone's health.
    #[inline]
    pub fn new(grid: &'a Grid, rules: &Valley, player: Actor, health: &'a dyn Fn(Actor) -> Health) -> Self {
        Self { grid, player: grid.cell(player), notice_chance: rules.notice_chance, health }
    }
}

/// What the valley's own computer player chooses.
#[inline]
pub(super) fn decide(valley: &Actors<Dweller>, rules: &Valley, player: Actor, orders: Orders) -> Play {
    rules.player.choose(&Board::new(valley, rules, player, &|actor| *valley.get(actor)), orders)
}

impl Player {
    /// What it would do, keeping to the move or the throw that is already ordered.
    #[inline]
    pub fn choose(self, board: &Board, orders: Orders) -> Play {
        let step = match self {
            Self::Expert => return expert::choose(board, orders),
            Self::Classic => orders.step.unwrap_or_else(|| safest_move(board)),
            Self::Idle => orders.step.unwrap_or(Move::Stand),
        };
        let own_dice = || Dice::keyed(board.grid.seed(), board.grid.tick());
        Play { step, throw: orders.throw.unwrap_or_else(|| own_dice().pick(&Throw::ALL)) }
    }
}

/// Stands unless a step is strictly safer, and prefers north, east, south, west. A cell is as dangerous as the number
/// of penguins beside it, and fatal with one on it.
fn safest_move(board: &Board) -> Move {
    // Penguins by their offset from the player. The last row and column take all who are too far off to matter.
    let mut near = [[0u32; 6]; 6];
    let place = |way: Offset| (((way.rows + 2) as usize).min(5), ((way.cols + 2) as usize).min(5));
    board.grid.cells(PENGUINS).map(|cell| place(cell - board.player)).for_each(|(row, col)| near[row][col] += 1);
    let danger = |step: &Move| {
        let (row, col) = place(board.grid.after(board.player, *step) - board.player);
        let beside =
            |way: Offset| near[row.wrapping_add_signed(way.rows as isize)][col.wrapping_add_signed(way.cols as isize)];
        u64::from(near[row][col]) << 32
            | u64::from(Direction::ALL.map(|side| beside(side.offset())).iter().sum::<u32>())
    };
    Move::ALL.into_iter().min_by_key(danger).unwrap_or(Move::Stand)
}
