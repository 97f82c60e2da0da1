//! Times whole runs of the standard models, set-up included, as the krABMaga baseline does: a JSON line for each case,
//! with the median milliseconds and the nanoseconds an agent step. `benches/peers/standard_models.py` reads them.
#![allow(dead_code)]

#[path = "../examples/epidemic.rs"]
mod epidemic;
#[path = "../examples/flocking.rs"]
mod flocking;
#[path = "../examples/forest_fire.rs"]
mod forest_fire;
#[path = "../examples/schelling.rs"]
mod schelling;
#[path = "../examples/wealth.rs"]
mod wealth;
#[path = "../examples/wolf_sheep.rs"]
mod wolf_sheep;

use epidemic::Epidemic;
use flocking::Flock;
use floe::prelude::*;
use schelling::Schelling;
use std::time::Instant;
use wolf_sheep::WolfSheep;

fn time<M: Model>(case: &str, runs: u64, params: M) {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if !wanted.is_empty() && !wanted.iter().any(|word| case.contains(word)) {
        return;
    }
    let begin = |seed| Simulation::new(params.clone(), seed).expect("valid parameters");
    let mut steps = 0.0;
    let mut timed = |seed| {
        let (start, mut simulation) = (Instant::now(), begin(seed));
        while simulation.tick() < simulation.model().tick_limit() && simulation.ending().is_none() {
            steps += f64::from(simulation.grid().count(Group::ALL).max(1));
            simulation.step();
        }
        drop(simulation);
        (start.elapsed(), std::mem::take(&mut steps) as u64)
    };
    let mut times: Vec<_> = (0..runs).map(&mut timed).collect();
    times.sort();
    let (seconds, steps) = (times[times.len() / 2].0.as_secs_f64(), times[times.len() / 2].1 as f64);
    println!(r#"{{"case":"{case}","ms":{:.4},"ns_a_step":{:.2}}}"#, 1e3 * seconds, 1e9 * seconds / steps);
}

fn main() {
    let field = |size: u32| WolfSheep {
        size,
        sheep: size.pow(2) / 10,
        wolves: size.pow(2) / 20,
        sheep_breed: 0.4,
        wolf_breed: 0.2,
        regrowth: 10,
    };
    let town = |size: u32| Schelling { size, agents: size.pow(2) * 4 / 5, radius: 2, needs: 8 };
    // A core that has been idle is slow for about as long as the first case lasts.
    let start = Instant::now();
    while start.elapsed().as_millis() < 200 {}
    time("wolf_sheep small", 100, WolfSheep::default());
    time("wolf_sheep large", 20, field(100));
    time("wolf_sheep huge", 1, field(1000));
    time("schelling small", 100, Schelling::default());
    time("schelling large", 20, town(100));
    time("schelling huge", 1, town(1000));
    time("forest_fire small", 100, forest_fire::ForestFire::default());
    time("flocking small", 100, Flock::default());
    time("flocking large", 20, Flock { size: 150, birds: 400, sight: 15.0 });
    time("flocking huge", 1, Flock { size: 7071, birds: 1_000_000, sight: 5.0 });
    time("epidemic small", 100, Epidemic::default());
    time("epidemic huge", 3, Epidemic { people: 1_000_000, ..Epidemic::default() });
    time("wealth small", 100, wealth::Wealth::default());
}
