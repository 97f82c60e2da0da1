//! What the author of a model meets: layers, Bevy's habits, and messages for misuse.

use crate::support::seeded;
use floe::{AnyModel, prelude::*, sea::*};
use proptest::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_layers_update_sees_each_neighbour_once_and_as_it_was(
        rows in 1..7u32, cols in prop_oneof![1..4u32, 1..70u32], wraps: bool, radius in 1..4u32, seed: u64,
    ) {
        let (shape, mut dice) = (Shape::new(rows, cols), Dice::new(seed));
        let (shape, east) = (if wraps { shape.wrapping() } else { shape }, Offset::new(0, 1));
        let before = Layer::from_fn(shape, |_| dice.below(2));
        for reach in [Neighbourhood::Four(radius), Neighbourhood::Eight(radius), Neighbourhood::Round(radius)] {
            let mut layer = before.clone();
            layer.update(|own, around| {
                assert_eq!(own, before[around.cell()]);
                assert_eq!(around.at(east), shape.neighbour(around.cell(), east).map(|cell| before[cell]));
                assert_eq!(around.values(reach).sum::<u32>(), around.count(reach, |value| value == 1));
                around.count(reach, |value| value == 1)
            });
            let expected = |cell| shape.neighbours(cell, reach).map(|cell| before[cell]).sum::<u32>();
            prop_assert!(shape.cells().all(|cell| layer[cell] == expected(cell)));
        }
    }
}

#[test]
fn change_detection_sees_who_moved() {
    #[derive(Resource, Default)]
    struct Moved(Vec<Species>);
    let mut sea =
        Simulation::empty(Sea { rows: 1, cols: 9, whale_speed: 0, fish_spawn_rate: 0.0, ..Sea::default() }, 1).unwrap();
    sea.place(WHALE, Cell::new(1, 1)).unwrap();
    sea.place(FISH, Cell::new(1, 5)).unwrap();
    sea.world_mut().init_resource::<Moved>();
    let note = |movers: Query<&Species, Changed<Position>>, mut moved: ResMut<Moved>| {
        moved.0 = movers.iter().copied().collect()
    };
    sea.add_systems(note.after(Rules)).unwrap();
    (0..2).for_each(|_| sea.step());
    assert_eq!(sea.world().resource::<Moved>().0, [FISH]);
}

#[test]
fn added_systems_keep_their_order_their_commands_and_their_run_conditions() {
    #[derive(Resource, Default)]
    struct Log(Vec<(u64, usize)>);
    let tag = |mut commands: Commands| _ = commands.spawn(Stranger);
    let note = |grid: Res<Grid>, tagged: Query<&Stranger>, mut log: ResMut<Log>| {
        log.0.push((grid.tick(), tagged.iter().count()));
    };
    let [mut sea, mut plain] = [(); 2].map(|()| Simulation::new(Sea::default(), 1).unwrap());
    sea.world_mut().init_resource::<Log>();
    sea.add_systems((tag, note).chain_ignore_deferred().after(Rules)).unwrap();
    sea.run(2);
    let mark = |mut log: ResMut<Log>| log.0.push((0, 0));
    sea.add_systems(mark.run_if(|grid: Res<Grid>| grid.tick() == 3).before(Rules)).unwrap();
    sea.run(2);
    sea.add_systems((|| {}).after(Rules)).unwrap();
    sea.run(1);
    assert_eq!(sea.world().resource::<Log>().0, [(0, 1), (1, 2), (2, 3), (0, 0), (3, 4), (4, 5)]);
    plain.run(5);
    assert_eq!(sea.to_string(), plain.to_string());
}

#[test]
fn a_reset_leaves_no_changes_behind() {
    #[derive(Resource, Default)]
    struct Changes(usize);
    let counts = [0, 200].map(|earlier_ticks| {
        let mut sea = Simulation::new(Sea::default(), 1).unwrap();
        let whale = sea.grid().first(WHALE).and_then(|whale| sea.grid().entity(whale)).unwrap();
        sea.world_mut().entity_mut(whale).insert(Stranger);
        sea.world_mut().init_resource::<Changes>();
        let count =
            |changed: Query<(), Changed<Alive>>, mut changes: ResMut<Changes>| changes.0 = changed.iter().count();
        sea.add_systems(count.after(Rules)).unwrap();
        sea.run(earlier_ticks);
        let settings = sea.settings().clone();
        sea.reset(&settings, 2).unwrap();
        sea.run(2);
        sea.world().resource::<Changes>().0
    });
    assert!(counts[0] > 0 && counts[0] == counts[1], "{counts:?}");
}

#[derive(Component, Debug)]
struct Stranger;

fn panic_of(misuse: impl FnOnce(&mut Simulation<Sea>)) -> String {
    let mut sea = Simulation::new(Sea::default(), 1).unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| misuse(&mut sea))).unwrap_err();
    panic.downcast_ref::<String>().cloned().unwrap_or_else(|| panic.downcast_ref::<&str>().unwrap().to_string())
}

#[test]
fn misuse_is_told_what_to_do() {
    let unordered =
        Simulation::new(Sea::default(), 1).unwrap().add_systems(|_: Query<&mut Health>| {}).unwrap_err().to_string();
    assert!(unordered.contains("`.chain()`") && unordered.contains("move_fish"), "{unordered}");
    let unregistered = panic_of(|sea| {
        sea.act(|sea| sea.each(FISH, Order::Fixed, |sea, fish| println!("{:?}", sea.get::<Stranger>(fish))))
    });
    assert!(unregistered.contains("Stranger") && unregistered.contains("type Components"), "{unregistered}");
    let wrong_stage = panic_of(|sea| drop(sea.run_phase(|mut stage: Stage<()>| stage.act(|_| ()))));
    assert!(wrong_stage.contains("this model's systems take"), "{wrong_stage}");
    let missing = panic_of(|sea| {
        sea.add_systems((|_: Res<Layer<u8>>| {}).after(Rules)).unwrap();
        sea.step();
    });
    assert!(missing.contains("model.layer"), "{missing}");
    let mut sea = Simulation::new(Sea::default(), 1).unwrap();
    let whale = sea.grid().first(WHALE).and_then(|whale| sea.grid().entity(whale)).unwrap();
    sea.world_mut().entity_mut(whale).insert(Stranger);
    assert!(sea.snapshot().unwrap_err().to_string().contains("model.tag"));
}

params! {
    /// A model whose metric has the name of a column.
    struct Colliding {}
}

impl Model for Colliding {
    const NAME: &str = "colliding";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.metric("seed", "Seeds in the ground.", |_| 0);
    }

    fn shape(&self) -> Shape {
        Shape::new(1, 1)
    }
}

#[test]
fn a_metric_cannot_take_the_name_of_a_column() {
    assert!(AnyModel::of::<Colliding>().unwrap_err().to_string().contains("`seed`, which would collide"));
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Name(String);

params! {
    /// A model whose actors have a field with a reserved name.
    struct Named {}
}

impl Model for Named {
    const NAME: &str = "named";
    type Components = (Name,);

    fn declare(_: &mut Blueprint<Self>) {}

    fn shape(&self) -> Shape {
        Shape::new(1, 1)
    }
}

#[test]
fn a_field_with_a_reserved_name_is_told_so() {
    assert!(AnyModel::of::<Named>().unwrap_err().to_string().contains("`name`, a word that is reserved"));
}
