//! Birds that flock in continuous space: `cargo run --release --example flocking -- watch --tps 30`

use floe::prelude::*;

params! {
    /// Each bird steers toward those it sees, flies as they do, and keeps off the closest.
    pub struct Flock {
        /// The side of the sky.
        size: u32 = 100, in 1..=Shape::MAX_SIDE;
        /// How many fly.
        birds: u32 = 200, in 0..=Grid::MAX_ACTORS;
        /// How far a bird sees.
        sight: f64 = 5.0, in 0.0..=1e5, live;
    }
}

const BIRD: Species = Species::new(0);
const COHERE: f64 = 0.03;
const ALIGN: f64 = 0.05;
const SEPARATE: f64 = 0.015;

/// How a bird flies, and how many it saw at its last turn.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Flight {
    velocity: Vector,
    seen: u32,
}

impl Model for Flock {
    const NAME: &str = "flocking";
    type Components = (Flight,);

    fn declare(model: &mut Blueprint<Self>) {
        model.species(BIRD, "bird", 'B').starts(|flock| flock.birds);
        model.population_params(&["birds"]);
        model.phases(fly);
        model.metric("order", "The length of the birds' mean velocity.", |sky| {
            sky.values(BIRD).map(|it: &Flight| it.velocity).sum::<Vector>().length() / f64::from(sky.count(BIRD).max(1))
        });
        model.metric("neighbours", "How many a bird saw.", |sky| sky.distribution(BIRD, |it: &Flight| it.seen).mean());
        model.ticks(100);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.size, self.size).wrapping().continuous()
    }

    fn newborn(&self, _: Species, dice: &mut Dice) -> (Flight,) {
        (Flight { velocity: Vector::new(dice.uniform(-1.0..1.0), dice.uniform(-1.0..1.0)), seen: 0 },)
    }
}

fn fly(mut sky: Stage<(Flight,)>, flock: Res<Flock>) {
    sky.each(BIRD, Order::Shuffled, |sky, bird| {
        let (others, mut pull) = (sky.near(bird, flock.sight, BIRD), Vector::ZERO);
        for &(other, offset) in &others {
            let attraction = if offset.length_squared() < 1.0 { COHERE - SEPARATE } else { COHERE };
            pull += attraction * offset + ALIGN * sky.get::<Flight>(other).velocity;
        }
        let velocity = (sky.get::<Flight>(bird).velocity + pull / others.len().max(1) as f64).unit();
        *sky.get_mut(bird) = Flight { velocity, seen: others.len() as u32 };
        sky.advance(bird, velocity);
    });
}

fn main() -> ExitCode {
    floe::main::<Flock>()
}
