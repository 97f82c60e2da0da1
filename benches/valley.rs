//! The valley's tick and the expert's decision.

use criterion::Criterion;
use floe::{Simulation, valley::*};
use std::time::Instant;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let sized = |rows, cols, penguins| Valley { rows, cols, penguins, player: Player::Classic, ..Valley::default() };
    for (size, valley) in [("small", sized(10, 12, 50)), ("large", sized(1000, 1000, 400_000))] {
        let mut game = Game::from(Simulation::new(valley, 1).expect("a valid valley"));
        criterion.bench_function(&format!("valley/{size}/expert"), |bencher| {
            bencher.iter(|| game.advice(Player::Expert, Orders::default()));
        });
        let (settings, mut seeds) = (game.settings().clone(), 2..);
        criterion.bench_function(&format!("valley/{size}/tick"), |bencher| {
            bencher.iter_custom(|ticks| {
                let tick = |_| {
                    if game.ending().is_some() {
                        game.reset(&settings, seeds.next().unwrap_or_default()).expect("a valid valley");
                    }
                    let start = Instant::now();
                    game.step();
                    start.elapsed()
                };
                (0..ticks).map(tick).sum()
            });
        });
    }
    criterion.final_summary();
}
