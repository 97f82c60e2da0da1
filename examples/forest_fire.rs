//! A forest fire, which shows percolation: `cargo run --release --example forest_fire -- watch`

use floe::prelude::*;

params! {
    /// A fire spreads from the left edge of a forest, from tree to tree.
    pub struct ForestFire {
        /// Cells a side.
        size: u32 = 100, in 1..=Shape::MAX_SIDE;
        /// The chance that a cell holds a tree.
        density: f64 = 0.6, in 0.0..=1.0;
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Patch {
    Bare,
    Tree,
    Burning,
    Burnt,
}

impl Model for ForestFire {
    const NAME: &str = "forest_fire";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        let forest = model.layer("forest", plant).start_params(&["density"]);
        forest.mark(Patch::Tree, 'T', Colour::Green);
        forest.mark(Patch::Burning, '*', Colour::Red);
        forest.mark(Patch::Burnt, '#', Colour::Grey);
        model.systems(spread_fire);
        model.metric("burning", "Trees on fire.", |forest| count(forest, Patch::Burning));
        model.metric("burnt", "Trees burnt out.", |forest| count(forest, Patch::Burnt));
        model.metric("crossed", "1 once the fire has reached the right column.", |forest| {
            forest.layer().column(forest.shape().cols()).any(|patch| matches!(patch, Patch::Burning | Patch::Burnt))
        });
        model.ending("burnt_out", |forest| count(forest, Patch::Burning) == 0);
        model.meant_to_end();
        model.ticks(1_000_000);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.size, self.size)
    }
}

fn plant(rules: &ForestFire, cell: Cell, dice: &mut Dice) -> Patch {
    match dice.chance(rules.density) {
        true if cell.col() == 1 => Patch::Burning,
        true => Patch::Tree,
        false => Patch::Bare,
    }
}

fn spread_fire(mut forest: ResMut<Layer<Patch>>) {
    forest.update(|patch, around| {
        let fires = around.count(Neighbourhood::Four(1), |neighbour| neighbour == Patch::Burning);
        match patch {
            Patch::Tree if fires > 0 => Patch::Burning,
            Patch::Burning => Patch::Burnt,
            unchanged => unchanged,
        }
    });
}

fn count(forest: &View<ForestFire>, wanted: Patch) -> u32 {
    forest.layer().count(|patch: Patch| patch == wanted)
}

fn main() -> ExitCode {
    floe::main::<ForestFire>()
}
