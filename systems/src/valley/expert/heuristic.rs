//! A quick guess at the worth of every move and throw.
//!
//! A position is worth a product with one factor for each penguin: 0 on the player's cell, and nearer to 1 the farther
//! it has to walk. Penguins move independently, so the mean of that product after a tick is exact and cheap.

use super::sketch::{Flock, Sketch, Spot};
use crate::valley::{Direction, Move, ground::Ground};
use floe_components::Health;
use std::array::from_fn;

/// What the heuristic makes of things, as fitted by `benches/fit_expert.rs`.
#[derive(Clone, Copy, Debug)]
pub struct Weights(pub [f32; 21]);

impl Weights {
    /// The weights that the expert plays by.
    #[rustfmt::skip]
    pub const FITTED: Self = Self([
        // The threat of a penguin two steps away by two paths, and then of one that is 1 to 8 steps away.
        0.096, 0.1141, 0.0554, 0.025, 0.0126, 0.003, 0.0016, 0.0013, 0.0008,
        // How threats scale on a cell with 1 to 4 ways out, and the drawback of such a cell in itself.
        0.5834, 0.2676, 0.1539, 0.0653, 0.0132, 0.0199, 0.0022, 0.0121,
        // The gain in hurting a penguin whose health is 1, 2, 3 or more.
        0.0008, 0.0003, 0.0001, 0.0008,
    ]);

    const FARTHEST: usize = 8;

    fn threat(&self, steps: usize, paths: u8, exits: usize) -> f32 {
        let threat = if steps == 2 && paths > 1 { self.0[0] } else { self.0[steps] };
        (threat * self.0[8 + exits.max(1)]).min(0.9)
    }

    fn drawback(&self, exits: usize) -> f32 {
        self.0[12 + exits.max(1)]
    }

    #[inline]
    pub(super) fn gain(&self, health: Health) -> f32 {
        self.0[16 + health.get().clamp(1, 4) as usize]
    }
}

/// A penguin's factor after a chase in each direction, then at [`FREE`] after a free move, and at [`MISSES`] the chance
/// that a free move misses the player.
pub(super) type Factors = [f32; 8];

const FREE: usize = 4;
pub(super) const MISSES: usize = 5;

/// What a player on one spot has to fear from a penguin on each.
struct Outlook {
    comfort: f32,
    factors: Vec<Factors>,
}

pub(super) struct Heuristic<'a> {
    sketch: &'a Sketch,
    pub weights: &'a Weights,
    /// Worked out when first needed.
    outlooks: Vec<Outlook>,
    /// For each spot, 1 in each direction that is blocked.
    walls: Vec<[f32; 4]>,
}

impl<'a> Heuristic<'a> {
    pub fn new(sketch: &'a Sketch, weights: &'a Weights) -> Self {
        let spots = || 0..sketch.spots() as Spot;
        let walls = spots().map(|spot| Direction::ALL.map(|way| sketch.beyond(spot, way).is_none().into())).collect();
        Self {
            sketch,
            weights,
            outlooks: spots().map(|_| Outlook { comfort: 0.0, factors: Vec::new() }).collect(),
            walls,
        }
    }

    /// For a spot that a move has been weighed for.
    #[inline]
    pub fn factors(&self, player: Spot) -> &[Factors] {
        &self.outlooks[usize::from(player)].factors
    }

    /// Whether any penguin can get near a spot that a move has been weighed for.
    pub fn sees_a_threat(&self, player: Spot, flock: &Flock) -> bool {
        flock.0.iter().flatten().any(|penguin| self.factors(player)[usize::from(penguin.spot)][FREE] < 1.0)
    }

    /// By move, fish and direction.
    #[inline]
    pub fn of_all_plays(&mut self, player: Spot, flock: &Flock) -> [[[f32; 4]; 3]; 5] {
        let spots = Move::ALL.map(|step| self.sketch.after(player, step));
        for spot in spots {
            if self.factors(spot).is_empty() {
                self.outlooks[usize::from(spot)] = self.outlook(spot);
            }
        }
        let tables = spots.map(|spot| self.factors(spot));
        let (mut chased, mut free, mut gains) = ([[[1.0f32; 4]; 5]; 3], [[1.0f32; 5]; 3], [[1.0f32; 4]; 3]);
        for (fish, penguins) in flock.0.iter().enumerate() {
            let (mut chased_now, mut free_now, mut gains_now) = (chased[fish], free[fish], gains[fish]);
            for penguin in penguins {
                let (spot, gain) = (usize::from(penguin.spot), self.weights.gain(penguin.health));
                let walls = self.walls[spot];
                gains_now = from_fn(|way| gains_now[way] + gain * walls[way]);
                for step in 0..5 {
                    let factors = &tables[step][spot];
                    chased_now[step] = from_fn(|way| chased_now[step][way] * factors[way]);
                    free_now[step] *= factors[FREE];
                }
            }
            (chased[fish], free[fish], gains[fish]) = (chased_now, free_now, gains_now);
        }
        let noticed = self.sketch.notice_chance;
        from_fn(|step| {
            from_fn(|fish| {
                let others = free[(fish + 1) % 3][step] * free[(fish + 2) % 3][step];
                let (others, ignored) = (others * self.outlooks[usize::from(spots[step])].comfort, free[fish][step]);
                from_fn(|way| {
                    others * (noticed * chased[fish][step][way] * gains[fish][way] + (1.0 - noticed) * ignored)
                })
            })
        })
    }

    #[inline(never)]
    fn outlook(&self, player: Spot) -> Outlook {
        let sketch = self.sketch;
        let beside = |spot| Direction::ALL.into_iter().filter_map(move |way| sketch.beyond(spot, way));
        let (exits, home) = (beside(player).count(), usize::from(player));
        let (mut factor, mut paths) = (vec![1.0; sketch.spots()], vec![0u8; sketch.spots()]);
        (factor[home], paths[home]) = (0.0, 1);
        let (mut reached, mut inner) = (vec![player], 0);
        for steps in 1..=Weights::FARTHEST {
            let outer = reached.len();
            for place in inner..outer {
                for spot in beside(reached[place]).filter(|&spot| factor[usize::from(spot)] == 1.0) {
                    paths[usize::from(spot)] += 1;
                    reached.extend((paths[usize::from(spot)] == 1).then_some(spot));
                }
            }
            for spot in reached[outer..].iter().map(|&spot| usize::from(spot)) {
                factor[spot] = (1.0 - self.weights.threat(steps, paths[spot], exits)).min(1f32.next_down());
            }
            inner = outer;
        }
        let factors = (0..sketch.spots() as Spot).map(|spot| {
            let [north, east, south, west] = Direction::ALL.map(|way| factor[usize::from(sketch.stroll(spot, way))]);
            let misses = if north * east * south * west == 0.0 { 0.75 } else { 1.0 };
            let factors = [north, east, south, west, (north + east + south + west) / 4.0, misses, 0.0, 0.0];
            if spot == player { [0.0; 8] } else { factors }
        });
        Outlook { comfort: 1.0 - self.weights.drawback(exits), factors: factors.collect() }
    }
}
