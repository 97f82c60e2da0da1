//! Schelling's segregation model: `cargo run --release --example schelling -- watch`

use floe::prelude::*;

params! {
    /// Two groups, whose members move until enough of their neighbours are of their own.
    pub struct Schelling {
        /// Cells a side.
        size: u32 = 40, in 1..=Shape::MAX_SIDE;
        /// Agents, half of each group.
        agents: u32 = 1000, in 0..=Grid::MAX_ACTORS;
        /// An agent's neighbours are in the square of this radius.
        radius: u32 = 1, in 0..=Shape::MAX_SIDE, live;
        /// The neighbours of its own group that make an agent happy.
        needs: u32 = 3, in 0..=Grid::MAX_ACTORS, live;
    }
}

const ORANGE: Species = Species::new(0);
const BLUE: Species = Species::new(1);

impl Model for Schelling {
    const NAME: &str = "schelling";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.species(ORANGE, "orange", 'O').colour(Colour::Orange).starts(|town| town.agents.div_ceil(2));
        model.species(BLUE, "blue", 'B').colour(Colour::Sky).starts(|town| town.agents / 2);
        model.population_params(&["agents"]);
        model.systems(move_the_unhappy);
        model.metric("happy", "The share of agents with enough of their own around.", |town| {
            let rules = town.params();
            let happy = town.actors(Group::ALL).filter(|&agent| is_happy(town, agent, rules)).count();
            Share(happy as f64 / f64::from(town.count(Group::ALL).max(1)))
        });
        model.ticks(20);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.size, self.size)
    }
}

fn is_happy(town: &Grid, agent: Actor, rules: &Schelling) -> bool {
    town.count_around(town.cell(agent), Neighbourhood::Eight(rules.radius), town.species(agent)) >= rules.needs
}

fn move_the_unhappy(mut town: Stage, rules: Res<Schelling>) {
    town.each(Group::ALL, Order::Shuffled, |town, agent| {
        if !is_happy(town, agent, &rules) {
            town.jump(agent);
        }
    });
}

fn main() -> ExitCode {
    floe::main::<Schelling>()
}
