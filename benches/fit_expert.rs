//! Fits the weights of the valley expert's heuristic, and prints them: `cargo bench --bench fit_expert`.
//!
//! An evolution strategy on the logarithms of the weights, over default games dealt from seeds of 2^40 and up.

use floe::{Dice, Simulation, valley::*};

const GENERATIONS: u32 = 100;
const PAIRS: u32 = 40;
const DEALS: u32 = 24;
const SPREAD: f32 = 0.35;

fn main() -> floe::Result<()> {
    let (mut weights, mut dice) = (Weights::FITTED, Dice::new(1));
    let mut game = Game::from(Simulation::new(Valley::default(), 0)?);
    let settings = game.settings().clone();
    for generation in 0..GENERATIONS {
        let (mut slope, mut won) = (weights.0.map(|_| 0.0), 0.0);
        for _ in 0..PAIRS {
            let nudges = weights.0.map(|_| dice.pick(&[-SPREAD, SPREAD]));
            let nudged = |sign: f32| Weights(std::array::from_fn(|n| weights.0[n] * (sign * nudges[n]).exp()));
            for _ in 0..DEALS {
                let seed = dice.bits() | 1 << 40;
                game.reset(&settings, seed)?;
                let [up, down] =
                    game.on_board(|board| [1.0, -1.0].map(|sign| nudged(sign).wins(board, &mut Dice::new(seed))))?;
                slope.iter_mut().zip(nudges).for_each(|(slope, nudge)| *slope += (up - down) * nudge.signum());
                won += (up + down) / 2.0;
            }
        }
        let games = (PAIRS * DEALS) as f32;
        let rate = 30.0 * (1.0 - generation as f32 / GENERATIONS as f32) / games;
        weights.0.iter_mut().zip(slope).for_each(|(weight, slope)| *weight *= (rate * slope).exp());
        println!("{generation}: the heuristic wins {:.3} with {:.4?}", won / games, weights.0);
    }
    Ok(())
}
