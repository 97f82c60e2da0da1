//! Wolf–sheep, as the ABMFrameworksComparison benchmark has it: `cargo run --release --example wolf_sheep -- watch`

use floe::prelude::*;

params! {
    /// Sheep eat grass, and wolves eat sheep.
    pub struct WolfSheep {
        /// Cells a side.
        size: u32 = 25, in 1..=Shape::MAX_SIDE;
        /// Sheep at the start.
        sheep: u32 = 60, in 0..=Grid::MAX_ACTORS;
        /// Wolves at the start.
        wolves: u32 = 40, in 0..=Grid::MAX_ACTORS;
        /// A sheep's chance to breed in a tick.
        sheep_breed: f64 = 0.2, in 0.0..=1.0, live;
        /// A wolf's chance to breed in a tick.
        wolf_breed: f64 = 0.1, in 0.0..=1.0, live;
        /// The ticks that eaten grass takes to grow back.
        regrowth: u16 = 20, in 1..=10_000, live;
    }
}

const WOLF: Species = Species::new(0);
const SHEEP: Species = Species::new(1);
const SHEEP_MEAL: u32 = 5;
const WOLF_MEAL: u32 = 13;

/// An animal dies when this falls below 0.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Energy(f64);

/// The ticks that must end before a cell has grass again.
type Bare = Layer<u16>;
type Field<'a> = Actors<'a, (Energy,)>;

impl Model for WolfSheep {
    const NAME: &str = "wolf_sheep";
    type Components = (Energy,);

    fn declare(model: &mut Blueprint<Self>) {
        model.species(WOLF, "wolf", 'W').colour(Colour::Orange).starts(|field| field.wolves);
        model.species(SHEEP, "sheep", 'S').colour(Colour::Sky).starts(|field| field.sheep);
        // Half the draws come to 0, which is grass, and the others to 1 up to `regrowth`.
        let sow = |field: &Self, _, dice: &mut Dice| {
            (dice.between(1..=2 * u32::from(field.regrowth)) as u16).saturating_sub(field.regrowth)
        };
        model.layer("grass", sow).tint(Colour::Green, |ticks| ticks == 0);
        model.population_params(&["sheep", "wolves"]);
        model.phases((move_sheep, move_wolves, grow_grass));
        model.metric("sheep", "Sheep alive.", |field| field.count(SHEEP));
        model.metric("wolves", "Wolves alive.", |field| field.count(WOLF));
        model.metric("grass", "Cells with grass.", |field| field.resource::<Bare>().count(|ticks| ticks == 0));
        model.ticks(100);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.size, self.size).shared()
    }

    fn newborn(&self, species: Species, dice: &mut Dice) -> (Energy,) {
        (Energy(dice.below(2 * if species == WOLF { WOLF_MEAL } else { SHEEP_MEAL }).into()),)
    }
}

fn move_sheep(mut field: Stage<(Energy,)>, mut bare: ResMut<Bare>, rules: Res<WolfSheep>) {
    field.each(SHEEP, Order::Shuffled, |field, sheep| {
        take_turn(field, sheep, rules.sheep_breed, |_, cell| {
            if bare[cell] > 0 {
                return 0;
            }
            bare[cell] = rules.regrowth + 1;
            SHEEP_MEAL
        });
    });
}

fn move_wolves(mut field: Stage<(Energy,)>, rules: Res<WolfSheep>) {
    field.each(WOLF, Order::Shuffled, |field, wolf| {
        take_turn(field, wolf, rules.wolf_breed, |field, cell| field.eat_on(cell, SHEEP).map_or(0, |_| WOLF_MEAL));
    });
}

fn grow_grass(mut bare: ResMut<Bare>) {
    bare.map(|ticks| ticks.saturating_sub(1));
}

/// An animal takes a random step for 1 energy and eats. Then it dies, or it may split its energy with a copy.
fn take_turn(field: &mut Field, animal: Actor, breed: f64, eat: impl FnOnce(&mut Field, Cell) -> u32) {
    let step = field.dice().pick(&Offset::EIGHT);
    let cell = field.shift(animal, step);
    let meal = eat(field, cell);
    field.get_mut::<Energy>(animal).0 += f64::from(meal) - 1.0;
    if field.get::<Energy>(animal).0 < 0.0 {
        field.remove(animal);
    } else if field.dice().chance(breed) {
        field.get_mut::<Energy>(animal).0 /= 2.0;
        field.spawn_copy(animal);
    }
}

fn main() -> ExitCode {
    floe::main::<WolfSheep>()
}
