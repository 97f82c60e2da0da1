//! A few ticks that the expert simulates, playing by its heuristic.

use super::{
    heuristic::{Heuristic, MISSES},
    sketch::{Flock, Sketch, Spot},
};
use crate::valley::{Direction, Fish, Move, Play, Throw, ground::Ground};
use floe_components::Dice;

/// Holds the imagined penguins, to save an allocation.
#[derive(Default)]
pub(super) struct Rollout(Flock);

pub(super) struct Ending {
    /// The chance of having lived through it. The penguins of a rollout always miss, and this pays for that luck,
    /// which makes for far less noise than dying now and then.
    pub survival: f32,
    gains: f32,
    prospect: f32,
}

impl Ending {
    pub fn worth(&self) -> f32 {
        self.survival * self.gains * self.prospect
    }
}

impl Rollout {
    pub fn play_out(
        &mut self,
        sketch: &Sketch,
        heuristic: &mut Heuristic,
        first: Option<Play>,
        ticks: usize,
        luck: u64,
    ) -> Ending {
        let (mut dice, mut player) = (Dice::new(luck), sketch.player);
        for (imagined, real) in self.0.0.iter_mut().zip(&sketch.flock.0) {
            imagined.clone_from(real);
            imagined.iter_mut().for_each(|penguin| penguin.luck = dice.bits() as u32);
        }
        let mut ending = Ending { survival: 1.0, gains: 1.0, prospect: 1.0 };
        let mut play = first.unwrap_or_else(|| self.best_play(heuristic, player).0);
        for _ in 0..ticks {
            player = sketch.after(player, play.step);
            let noticed = dice.chance(sketch.notice_chance.into()).then_some(play.throw);
            self.move_penguins(sketch, heuristic, player, noticed, &mut ending);
            if ending.survival == 0.0 {
                break;
            }
            (play, ending.prospect) = self.best_play(heuristic, player);
        }
        ending
    }

    #[inline]
    fn best_play(&self, heuristic: &mut Heuristic, player: Spot) -> (Play, f32) {
        let worths = heuristic.of_all_plays(player, &self.0);
        // Numbers that are not negative are in the order of their bits, whose lowest can then carry the play.
        let plays = worths.as_flattened().as_flattened().iter().zip(0..);
        let best = plays.fold(0, |best: i32, (worth, play)| best.max(worth.to_bits() as i32 & !63 | (63 - play)));
        let play = 63 - (best & 63) as usize;
        (Play { step: Move::ALL[play / 12], throw: Throw::ALL[play % 12] }, f32::from_bits(best as u32 & !63))
    }

    #[inline]
    fn move_penguins(
        &mut self,
        sketch: &Sketch,
        heuristic: &Heuristic,
        player: Spot,
        noticed: Option<Throw>,
        ending: &mut Ending,
    ) {
        let factors = heuristic.factors(player);
        for (fish, penguins) in Fish::ALL.into_iter().zip(&mut self.0.0) {
            for penguin in penguins.iter_mut() {
                penguin.luck = penguin.luck.wrapping_mul(0x915f_77f5).wrapping_add(0x9e37_79b9);
            }
            if let Some(Throw { direction, .. }) = noticed.filter(|throw| throw.fish == fish) {
                penguins.retain_mut(|penguin| {
                    let (from, health) = (penguin.spot, penguin.health);
                    penguin.spot = sketch.chase(from, direction, &mut penguin.health);
                    ending.gains += f32::from(penguin.health < health) * heuristic.weights.gain(health);
                    ending.survival *= f32::from(from != player && penguin.spot != player);
                    penguin.health.get() > 0
                });
                continue;
            }
            for penguin in penguins {
                let (from, way) = (penguin.spot, (penguin.luck >> 30) as usize);
                ending.survival *= factors[usize::from(from)][MISSES];
                penguin.spot = sketch.stroll(from, Direction::ALL[way]);
                if penguin.spot == player {
                    penguin.spot =
                        sketch.stroll(from, Direction::ALL[(way + 1 + (penguin.luck >> 16) as usize % 3) % 4]);
                }
            }
        }
    }
}
