//! The sea's tick loop and each of its systems, small and large.

use bevy_ecs::system::IntoSystem;
use criterion::Criterion;
use floe::{Simulation, sea::*};
use std::time::{Duration, Instant};

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (size, scale) in [("small", 1), ("large", 30)] {
        let mut sea = Simulation::new(Sea { scale, fish_spawn_rate: 16.0, ..Sea::default() }, 1).expect("a valid sea");
        sea.run(100);
        criterion.bench_function(&format!("sea/{size}/tick"), |bencher| bencher.iter(|| sea.step()));
        for (timed, name) in ["fish", "penguins", "whales", "spawning"].into_iter().enumerate() {
            // All four run, to keep the sea as it is in life, and one is on the clock.
            let mut tick = || {
                let sea = &mut sea;
                [time(sea, move_fish), time(sea, move_penguins), time(sea, move_whales), time(sea, spawn_fish)][timed]
            };
            criterion.bench_function(&format!("sea/{size}/{name}"), |bencher| {
                bencher.iter_custom(|ticks| (0..ticks).map(|_| tick()).sum());
            });
        }
    }
    criterion.final_summary();
}

fn time<Marker>(sea: &mut Simulation<Sea>, phase: impl IntoSystem<(), (), Marker> + 'static) -> Duration {
    let start = Instant::now();
    sea.run_phase(phase).expect("a phase of the sea");
    start.elapsed()
}
