//! Inequality from fair exchange, in a world with no space: `cargo run --release --example wealth -- watch`

use floe::prelude::*;

params! {
    /// Everyone who has a coin gives one to anyone at random.
    pub struct Wealth {
        /// How many there are, each with one coin at the start.
        people: u32 = 1000, in 1..=Grid::MAX_ACTORS;
    }
}

const PERSON: Species = Species::new(0);

/// What a person has.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Coins(u32);

impl Model for Wealth {
    const NAME: &str = "wealth";
    type Components = (Coins,);

    fn declare(model: &mut Blueprint<Self>) {
        let coins = |town: &View<Self>| town.distribution(PERSON, |coins: &Coins| coins.0);
        model.species(PERSON, "person", 'P').starts(|town| town.people);
        model.phases(give);
        model.histogram("coins", coins);
        model.metric("gini", "Gini's coefficient of the coins.", move |town| Share(coins(town).gini()));
        model.metric("broke", "The share with nothing.", |town| {
            Share(f64::from(town.count_where(PERSON, |coins: &Coins| coins.0 == 0)) / f64::from(town.count(PERSON)))
        });
        model.ticks(200);
    }

    fn newborn(&self, _: Species, _: &mut Dice) -> (Coins,) {
        (Coins(1),)
    }
}

fn give(mut town: Stage<(Coins,)>) {
    town.each(PERSON, Order::Shuffled, |town, giver| {
        if town.get::<Coins>(giver).0 > 0 {
            let taker = town.random_actor(PERSON).unwrap_or(giver);
            town.get_mut::<Coins>(giver).0 -= 1;
            town.get_mut::<Coins>(taker).0 += 1;
        }
    });
}

fn main() -> ExitCode {
    floe::main::<Wealth>()
}
