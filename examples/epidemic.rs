//! An epidemic on a network of contacts: `cargo run --release --example epidemic -- watch --set people=100`

use floe::prelude::*;

params! {
    /// The infected pass a disease to their contacts, and recover for good.
    pub struct Epidemic {
        /// How many there are.
        people: u32 = 10_000, in 0..=Grid::MAX_ACTORS;
        /// How many contacts a person has, on average.
        contacts: f64 = 10.0, in 0.0..=1e6;
        /// Those who start infected.
        first_cases: u32 = 20, in 0..=Grid::MAX_ACTORS;
        /// The chance of infecting one contact in a tick.
        spread: f64 = 0.05, in 0.0..=1.0, live;
        /// The chance of recovering in a tick.
        recovery: f64 = 0.2, in 0.0..=1.0, live;
    }
}

const PERSON: Species = Species::new(0);
const CONTACT: LinkKind = LinkKind::new(0);

/// How the disease stands with a person.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum State {
    #[default]
    Susceptible,
    Infected,
    Recovered,
}

impl Model for Epidemic {
    const NAME: &str = "epidemic";
    type Components = (State,);

    fn declare(model: &mut Blueprint<Self>) {
        let people = model.species(PERSON, "person", 'S').starts(|town| town.people);
        people.look("infected", 'I', Colour::Red, is(State::Infected));
        people.look("recovered", 'R', Colour::Green, is(State::Recovered));
        let random = |town: &Self, people| Graph::Random { links: (f64::from(people) * town.contacts / 2.0) as u64 };
        model.links(CONTACT, "contact").starts(PERSON, random);
        model.phases(spread);
        model.metric("infected", "People infected now.", |town| town.count_where(PERSON, is(State::Infected)));
        model.metric("reached", "The share ever infected.", |town| {
            Share(1.0 - f64::from(town.count_where(PERSON, is(State::Susceptible))) / f64::from(town.count(PERSON)))
        });
        model.ending("over", |town| town.count_where(PERSON, is(State::Infected)) == 0);
        model.meant_to_end();
    }

    fn prepare(&self, town: &mut Setup<Self>) -> floe::Result<()> {
        town.random_actors(PERSON, self.first_cases).into_iter().for_each(|case| *town.get_mut(case) = State::Infected);
        Ok(())
    }
}

fn is(wanted: State) -> impl Fn(&State) -> bool {
    move |state| *state == wanted
}

fn spread(mut stage: Stage<(State,)>, rules: Res<Epidemic>) {
    stage.each_where(PERSON, is(State::Infected), Order::Shuffled, |town, person| {
        for contact in town.linked(person, CONTACT) {
            if town.dice().chance(rules.spread) && *town.get::<State>(contact) == State::Susceptible {
                *town.get_mut(contact) = State::Infected;
            }
        }
        if town.dice().chance(rules.recovery) {
            *town.get_mut(person) = State::Recovered;
        }
    });
}

fn main() -> ExitCode {
    floe::main::<Epidemic>()
}
