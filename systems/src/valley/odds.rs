//! The exact chance of living through a tick.

use super::{Board, Direction, Fish, PENGUINS, Play, ground::Ground};

/// The chance that the player is alive after a tick with this move and throw.
pub fn survival_chance(board: &Board, Play { step, throw }: Play) -> f64 {
    let valley = board.grid;
    let spot = valley.after(board.player, step);
    if valley.count_on(spot, PENGUINS) > 0 {
        return 0.0;
    }
    let (mut if_noticed, mut if_not) = (1.0, 1.0);
    for side in Direction::ALL.into_iter().filter_map(|direction| valley.beyond(spot, direction)) {
        for fish in Fish::ALL {
            let lured_in = valley.stroll(side, throw.direction) == spot;
            for _ in 0..valley.count_on(side, fish.species()) {
                if_not *= 0.75;
                if_noticed *= if fish == throw.fish { f64::from(!lured_in) } else { 0.75 };
            }
        }
    }
    board.notice_chance * if_noticed + (1.0 - board.notice_chance) * if_not
}
