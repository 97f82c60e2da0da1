//! The sea: fish, the penguins that eat them, and the killer whales that eat the penguins.
//!
//! ```
//! use floe::{prelude::*, sea::*};
//!
//! let mut sea = Simulation::empty(Sea { rows: 1, cols: 5, ..Sea::default() }, 1)?;
//! let whale = sea.place(WHALE, Cell::new(1, 1))?;
//! sea.place(PENGUIN, Cell::new(1, 3))?;
//! sea.run_phase(move_whales)?;
//! assert_eq!(sea.to_string(), ". . K . .\n");
//! assert_eq!(sea.grid().on(Cell::new(1, 3), Group::ALL).next(), Some(whale));
//! assert_eq!(sea.view().get::<Kills>(whale), &Kills(1));
//! # Ok::<(), floe::Error>(())
//! ```

pub use floe_systems::sea::*;

use crate::prelude::*;

impl Model for Sea {
    const NAME: &'static str = "sea";
    type Components = Swimmer;

    fn declare(model: &mut Blueprint<Self>) {
        model
            .species(FISH, "fish", 'F')
            .fields(&["health"])
            .starts(|sea| sea.scaled(sea.fish))
            .at_most(|sea| sea.scaled(sea.max_fish));
        model
            .species(PENGUIN, "penguin", 'P')
            .fields(&["health"])
            .look("starved penguin", 'p', Colour::Grey, is_starved)
            .starts(|sea| sea.scaled(sea.penguins))
            .at_most(|sea| sea.scaled(sea.max_penguins));
        model.species(WHALE, "whale", 'K').fields(&["kills"]).starts(|sea| sea.scaled(sea.whales));
        model.population_params(&["fish", "penguins", "whales"]);
        model.resource::<SpawnBalance>();
        model.phases((move_fish, move_penguins, move_whales, spawn_fish));
        model.metric("penguins", "Penguins alive.", |sea| sea.count(PENGUIN));
        model.metric("fish", "Fish alive.", |sea| sea.count(FISH));
        model.metric("kills", "Penguins eaten so far.", |sea| RunningTotal(sea.eaten(PENGUIN)));
        model.metric("fish_eaten", "Fish eaten so far.", |sea| RunningTotal(sea.eaten(FISH)));
        model.metric("survived", "1 while a penguin lives.", |sea| sea.count(PENGUIN) > 0);
        model.metric("crowded", "1 when the penguins are at 90% of their maximum or more.", |sea| {
            10 * sea.count(PENGUIN) >= 9 * sea.most(PENGUIN)
        });
        model.metric("starved", "Penguins with no health, which cannot move.", |sea| {
            sea.count_where(PENGUIN, is_starved)
        });
        model.histogram("health (penguins)", |sea| sea.distribution(PENGUIN, |health: &Health| health.get()));
        model.phase_plot("fish", "penguins");
        model.ending("extinct", |sea| sea.count(PENGUIN) == 0);
        model.question("fish_spawn_rate=5..25", &["survived>=0.95", "mean_crowded<=0.5"]);
        model.summary(whales_kills);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.rows * self.scale, self.cols * self.scale)
    }

    fn newborn(&self, species: Species, dice: &mut Dice) -> Swimmer {
        newborn(species, dice)
    }
}

fn is_starved(health: &Health) -> bool {
    health.get() == 0
}

/// Each whale's tally, or those of the best hunters.
fn whales_kills(sea: &View<Sea>) -> String {
    const LISTED: usize = 20;
    let mut whales: Vec<(usize, u64)> = (1..).zip(sea.actors(WHALE).map(|whale| sea.get::<Kills>(whale).0)).collect();
    let mut lines = String::new();
    if whales.len() > LISTED {
        lines = format!("the top {LISTED} of {} whales\n", whales.len());
        whales.sort_by_key(|&(_, kills)| std::cmp::Reverse(kills));
    }
    let plural = |kills: u64| if kills == 1 { "" } else { "s" };
    lines.extend(
        whales.iter().take(LISTED).map(|&(whale, kills)| format!("whale {whale}: {kills} kill{}\n", plural(kills))),
    );
    lines
}
