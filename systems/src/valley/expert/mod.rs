//! The expert: it ranks every move and throw by a heuristic, and then tries the best few in many rollouts.
//!
//! Its effort is counted in imagined steps and its dice always start alike, so its choice depends on the board alone.

mod heuristic;
mod rollout;
mod sketch;

pub use heuristic::Weights;

use super::{Board, Move, Play, Throw, ground::Ground};
use floe_components::Dice;
use heuristic::Heuristic;
use rollout::Rollout;
use sketch::Sketch;

/// The plays that are tried out. Half are dropped after each round.
const SHORTLIST: usize = 16;
/// A play whose score is below this share of the best is not worth trying.
const PROMISING: f32 = 0.6;
/// The ticks of one rollout.
const HORIZON: usize = 3;
/// The imagined penguin steps of one round, in a valley as crowded as a fresh default one.
const EFFORT: f32 = 130_000.0;
/// Its penguins and its cells.
const CROWDED: (usize, usize) = (50, 120);

/// The best play with this move, if one is given, and a throw that is allowed. There must be one.
pub(super) fn choose(board: &Board, step: Option<Move>, is_allowed: &dyn Fn(Throw) -> bool) -> Play {
    let sketch = Sketch::of(board);
    let mut heuristic = Heuristic::new(&sketch, &Weights::FITTED);
    let mut shortlist = shortlist(&sketch, &mut heuristic, step, is_allowed);
    let penguins = if heuristic.sees_a_threat(sketch.player, &sketch.flock) { sketch.flock.len() as f32 } else { 0.0 };
    let crowding = (penguins / sketch.spots().max(CROWDED.1) as f32 * CROWDED.1 as f32 / CROWDED.0 as f32).min(1.0);
    let (mut dice, mut rollout) = (Dice::new(0), Rollout::default());
    let steps = (EFFORT * crowding * crowding) as usize / (HORIZON * (sketch.flock.len() + 1));
    if steps >= 8 * shortlist.len() {
        shortlist.iter_mut().for_each(|(_, worth)| *worth = 0.0);
        while shortlist.len() > 1 {
            for _ in 0..steps / shortlist.len() {
                // Each play meets the same luck, so that their differences show sooner.
                let luck = dice.bits();
                for (play, worth) in &mut shortlist {
                    *worth += rollout.play_out(&sketch, &mut heuristic, Some(*play), HORIZON, luck).worth();
                }
            }
            shortlist.sort_by(|a, b| b.1.total_cmp(&a.1));
            shortlist.truncate(shortlist.len().div_ceil(2));
        }
    }
    shortlist[0].0
}

/// The most promising plays that are allowed, each with its score, the best first.
fn shortlist(
    sketch: &Sketch,
    heuristic: &mut Heuristic,
    ordered: Option<Move>,
    is_allowed: &dyn Fn(Throw) -> bool,
) -> Vec<(Play, f32)> {
    let (worths, mut plays) = (heuristic.of_all_plays(sketch.player, &sketch.flock), Vec::new());
    for (step, worths) in Move::ALL.into_iter().zip(worths) {
        let is_a_stand_too = step != Move::Stand && sketch.after(sketch.player, step) == sketch.player;
        if ordered.map_or(!is_a_stand_too, |ordered| ordered == step) {
            let throws = Throw::ALL.into_iter().zip(worths.into_iter().flatten()).zip(sketch.use_afar);
            let throws = throws.filter(|((throw, _), _)| is_allowed(*throw));
            plays.extend(throws.map(|((throw, worth), afar)| (Play { step, throw }, worth * (1.0 + afar))));
        }
    }
    plays.sort_by(|a, b| b.1.total_cmp(&a.1));
    let promising = plays.partition_point(|(_, worth)| *worth > PROMISING * plays[0].1);
    plays.truncate(promising.clamp(1, SHORTLIST));
    plays
}

impl Weights {
    /// The share of games from this board that the heuristic alone would win, by a few rollouts. For fitting.
    pub fn wins(&self, board: &Board, dice: &mut Dice) -> f32 {
        const GAMES: u16 = 16;
        const TICKS: usize = 100;
        let (sketch, mut rollout) = (Sketch::of(board), Rollout::default());
        let mut heuristic = Heuristic::new(&sketch, self);
        let games = (0..GAMES).map(|_| rollout.play_out(&sketch, &mut heuristic, None, TICKS, dice.bits()).survival);
        games.sum::<f32>() / f32::from(GAMES)
    }
}
