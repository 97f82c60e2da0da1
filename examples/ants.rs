//! Ants that lay and follow trails, at any angle over a landscape: `cargo run --release --example ants -- watch --tps 60`

use floe::prelude::*;

params! {
    /// Ants carry food to their nest, and leave a scent that leads others to it.
    pub struct Colony {
        /// Cells a side.
        size: u32 = 70, in 20..=Shape::MAX_SIDE;
        /// How many leave the nest.
        ants: u32 = 120, in 0..=Grid::MAX_ACTORS;
        /// The share of a cell's scent that spreads to its neighbours in a tick.
        diffusion: f64 = 0.3, in 0.0..=1.0, live;
        /// The share of the scent that fades in a tick.
        evaporation: f64 = 0.08, in 0.0..=1.0, live;
    }
}

const ANT: Species = Species::new(0);
/// An ant smells no less than this.
const FAINT: f64 = 0.05;

/// Whether an ant carries food.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Laden(bool);

/// The food that has been brought home.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Store(u32);

type Food = Layer<u8>;
type Scent = Layer<f64>;

impl Model for Colony {
    const NAME: &str = "ants";
    type Components = (Laden,);

    fn declare(model: &mut Blueprint<Self>) {
        let ants = model.species(ANT, "ant", 'a').colour(Colour::Yellow).starts(|colony| colony.ants);
        ants.look("laden", 'A', Colour::Orange, |laden: &Laden| laden.0);
        model.layer("scent", |_, _, _| 0.0).tint(Colour::Blue, |scent: f64| scent.sqrt() / 1.5);
        model.layer("food", heap_food).tint(Colour::Green, |food| food > 0);
        model.resource::<Store>();
        model.phases((forage, spread_scent));
        model.metric("stored", "Food brought home.", |ground| ground.resource::<Store>().0);
        model.metric("laden", "Ants that carry food.", |ground| ground.count_where(ANT, |laden: &Laden| laden.0));
        model.ticks(2000);
    }

    fn shape(&self) -> Shape {
        Shape::new(self.size, self.size).continuous()
    }

    fn prepare(&self, ground: &mut Setup<Self>) -> floe::Result<()> {
        let ants: Vec<Actor> = ground.actors(ANT).collect();
        ants.into_iter().try_for_each(|ant| Ok(ground.move_to_point(ant, self.nest())?))
    }
}

impl Colony {
    fn nest(&self) -> Vector {
        self.shape().extent() / 2.0
    }
}

fn heap_food(colony: &Colony, cell: Cell, _: &mut Dice) -> u8 {
    let heaps = [(0.8, 0.5), (0.2, 0.8), (0.12, 0.12)].map(|heap| Vector::from(heap) * f64::from(colony.size));
    if heaps.iter().any(|&heap| (cell.centre() - heap).length() < 5.0) { 2 } else { 0 }
}

fn forage(
    mut ground: Stage<(Laden,)>,
    mut food: ResMut<Food>,
    mut scent: ResMut<Scent>,
    mut store: ResMut<Store>,
    colony: Res<Colony>,
) {
    ground.each(ANT, Order::Shuffled, |ground, ant| {
        let (here, heading) = (ground.point(ant), ground.heading(ant));
        let (is_laden, home) = (ground.get::<Laden>(ant).0, colony.nest() - here);
        if is_laden && home.length() < 2.0 {
            (store.0, ground.get_mut::<Laden>(ant).0) = (store.0 + 1, false);
            ground.turn(ant, 180.0);
        } else if is_laden {
            scent[here] += 10.0;
            ground.face(ant, home);
        } else if food[here] > 0 {
            (food[here], ground.get_mut::<Laden>(ant).0) = (food[here] - 1, true);
        } else if home.length() > 2.0 && scent[here] > FAINT {
            // A trail leads away from the nest.
            let smell = |angle: f64| scent[here - home.unit().turned(angle) * 2.0];
            let best = [0.0, -45.0, 45.0].into_iter().max_by(|a, b| smell(*a).total_cmp(&smell(*b))).unwrap_or(0.0);
            ground.face(ant, heading - 2.0 * home.unit().turned(best));
        }
        let wiggle = ground.dice().normal(0.0, 15.0);
        ground.turn(ant, wiggle);
        if !ground.forward(ant, 1.0) {
            ground.turn(ant, 180.0);
        }
    });
}

fn spread_scent(mut scent: ResMut<Scent>, colony: Res<Colony>) {
    scent.diffuse(colony.diffusion);
    scent.decay(colony.evaporation);
}

fn main() -> ExitCode {
    floe::main::<Colony>()
}
