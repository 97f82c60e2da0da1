//! The computer players.

use super::{Direction, Fish, Move, Orders, PENGUINS, Play, Throw, Valley, expert, ground::Ground};
use floe_components::{Actor, Cell, Dice, Grid, Health, Offset, Sight};
use serde::{Deserialize, Serialize};
use std::hint::select_unpredictable;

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

    /// What the expert would do, keeping to the move and the fish that are already chosen.
    pub fn hint(&self, step: Option<Move>, fish: Option<Fish>) -> Play {
        expert::choose(self, step, &|throw| fish.is_none_or(|fish| fish == throw.fish))
    }
}

impl Player {
    /// What it would do, keeping to the move or the throw that is already ordered.
    #[inline]
    pub fn choose(self, board: &Board, orders: Orders) -> Play {
        if self == Self::Expert && (orders.step.is_none() || orders.throw.is_none()) {
            return expert::choose(board, orders.step, &|throw| orders.throw.is_none_or(|ordered| ordered == throw));
        }
        let own_dice = || Dice::keyed(board.grid.seed(), board.grid.tick());
        let throw = orders.throw.unwrap_or_else(|| own_dice().pick(&Throw::ALL));
        let step = orders.step.unwrap_or_else(|| if self == Self::Classic { safest_move(board) } else { Move::Stand });
        Play { step, throw }
    }
}

/// Stands unless a step is strictly safer, and prefers north, east, south, west. A cell is as dangerous as the number
/// of penguins beside it, and fatal with one on it.
fn safest_move(board: &Board) -> Move {
    if !board.grid.is_any_in_sight(board.player, Sight::closer_than(1.1), PENGUINS) {
        return Move::Stand;
    }
    // Penguins by their offset from the player.
    let mut near = [[0u32; 5]; 5];
    let place = |way: Offset| ((way.rows + 2) as usize, (way.cols + 2) as usize);
    board.grid.for_each_in_sight(board.player, Sight::closer_than(2.1), PENGUINS, |cell| {
        let (row, col) = place(cell - board.player);
        near[row][col] += 1;
    });
    let danger = |way: Offset| {
        let (row, col) = place(way);
        let beside = near[row - 1][col] + near[row][col + 1] + near[row + 1][col] + near[row][col - 1];
        u64::from(near[row][col]) << 28 | u64::from(beside)
    };
    let [north, east, south, west] = Offset::FOUR;
    let mut safest = (danger(Offset::new(0, 0)), Move::Stand);
    for (direction, danger) in
        Direction::ALL.into_iter().zip([danger(north), danger(east), danger(south), danger(west)])
    {
        let (_, is_open) = board.grid.exit(board.player, direction);
        safest = select_unpredictable(is_open & (danger < safest.0), (danger, Move::Step(direction)), safest);
    }
    safest.1
}
