//! A seed's run is permanent. These digests must never change: a new fast path has to give them too.
//!
//! The sizes lie on both sides of each threshold in the engine: 32 and 64 of a species, 128 and 2²⁰ cells, 2¹⁶ actors,
//! 3,072 points, and the 512² cells past which tiles begin.

use crate::{
    ants::Colony, epidemic::Epidemic, flocking::Flock, forest_fire::ForestFire, schelling::Schelling, wealth::Wealth,
    wolf_sheep::WolfSheep,
};
use floe::{AnyModel, Start, prelude::*, sea::Sea, valley::Valley};

fn digests<M: Model>(cases: &[(&str, u64)]) -> String {
    let line = |&(settings, ticks): &(&str, u64)| {
        let mut start = Start::of(&AnyModel::of::<M>().unwrap());
        for (name, value) in settings.split_whitespace().filter_map(|setting| setting.split_once('=')) {
            start.set(name, value.parse().unwrap_or(serde_json::json!(value))).unwrap();
        }
        let mut run = floe::AnySimulation::new(start.settings(), 1).unwrap();
        run.run(ticks);
        format!("{} {} at tick {} {settings}", run.digest(), M::NAME, run.tick()).trim_end().to_string() + "\n"
    };
    cases.iter().map(line).collect()
}

#[test]
fn every_seed_gives_the_run_that_it_always_has() {
    let all = [
        digests::<Sea>(&[
            ("", 300),
            ("rows=11 cols=11", 100),
            ("fish_spawn_rate=25", 300),
            ("scale=2", 100),
            ("scale=5", 50),
            ("rows=512 cols=512 exact_order=false", 20),
            ("rows=513 cols=513 exact_order=false", 20),
            ("rows=1024 cols=1024", 10),
            ("rows=1025 cols=1025", 10),
            ("scale=40", 5),
            ("scale=40 exact_order=false", 5),
        ]),
        digests::<Valley>(&[
            ("player=classic", 50),
            ("player=expert", 10),
            ("player=classic rows=8 cols=16 penguins=32", 50),
            ("player=classic rows=10 cols=13 penguins=33", 50),
            ("player=classic rows=30 cols=30 penguins=200", 50),
            ("player=classic rows=1025 cols=1025 penguins=70000", 3),
        ]),
        digests::<WolfSheep>(&[
            ("", 100),
            ("size=11", 100),
            ("size=100 sheep=1000 wolves=500", 50),
            ("size=1025 sheep=60000 wolves=10000", 5),
        ]),
        digests::<Schelling>(&[
            ("", 20),
            ("size=5 agents=24", 20),
            ("size=100 agents=9990 radius=4 needs=40", 3),
            ("size=1025 agents=70000", 3),
        ]),
        digests::<ForestFire>(&[("", 100), ("size=11", 20), ("size=1025", 5)]),
        digests::<Flock>(&[
            ("", 100),
            ("size=150 birds=400 sight=15", 20),
            ("birds=3073", 10),
            ("size=2000 birds=70000", 3),
        ]),
        digests::<Epidemic>(&[("", 100), ("people=30 first_cases=1", 20), ("people=70000", 20)]),
        digests::<Wealth>(&[("", 200), ("people=70000", 3)]),
        digests::<Colony>(&[("", 200)]),
    ];
    assert_eq!(all.concat(), include_str!("../fixtures/seeds.txt"), "{}", all.concat());
}
