//! What a Bevy user writes out of habit either works, also after a load and in a sweep, or is refused with advice.

use crate::{
    support::{Folder, assert_grid_matches_components, assert_refused},
    verbs::{BLUE, Memory, RED, Sandbox},
};
use bevy_ecs::{
    error::FallbackErrorHandler,
    prelude::{Added, DetectChanges, Local, Message, MessageWriter},
};
use floe::{AnyModel, AnySimulation, Start, dynamic::*, experiment::Sweep, prelude::*, sea::*};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Resource, Default, Serialize, Deserialize)]
struct Log(Vec<u64>);

#[derive(Component, Serialize, Deserialize)]
struct Marked;

#[derive(Component, Serialize, Deserialize)]
struct Sick(u32);

/// Reds that move, breed and die, and then the systems of a test.
fn model_with(more: impl Fn(&mut Blueprint<Dynamic>) + Send + Sync + 'static) -> floe::Result<AnyModel> {
    let mut builder = ModelBuilder::new("habit", "A test.");
    let most = builder.param(NewParam::new("most", 300).range(0, 1000).live());
    let declare = move |model: &mut Blueprint<Dynamic>| {
        model.species(RED, "red", 'R').remains('r').starts(|_| 70u32).at_most(move |params| params.get(most) as u64);
        model.species(BLUE, "blue", 'B').remains('b').starts(|_| 70u32);
        model.resource::<Log>();
        model.metric("last", "The last entry.", |view| view.resource::<Log>().0.last().copied().unwrap_or(0));
        model.ticks(10);
        more(model);
    };
    builder.build(|_| Shape::new(30, 30), declare)
}

fn live(mut stage: Stage) {
    stage.each(RED | BLUE, Order::Shuffled, |world, actor| match world.dice().below(10) {
        0 => world.remove(actor),
        1 | 2 => drop(world.spawn_copy(actor)),
        3..6 => drop(world.walk(actor, Aim::Random)),
        _ => {}
    });
}

/// A run must go on from a file as it would have, and a used simulation must repeat a new one.
#[track_caller]
fn assert_repeats(model: &AnyModel) {
    let (folder, new) = (Folder::new(), |seed| AnySimulation::new(&model.settings(), seed).unwrap());
    let (mut straight, mut used) = (new(1), new(2));
    straight.run(16);
    assert!(straight.world().resource::<Log>().0.iter().any(|&entry| entry > 0));
    for stop in [0, 1, 7] {
        let (mut first, path) = (new(1), folder.path().join("run.floe"));
        first.run(stop);
        first.save(&path).unwrap();
        let mut loaded = Start::open(&path, std::slice::from_ref(model)).unwrap().simulation().unwrap();
        used.run(20);
        used.restore(&first.snapshot().unwrap()).unwrap();
        for run in [&mut loaded, &mut used] {
            run.run(16 - stop);
            assert_eq!(run.world().resource::<Log>().0, straight.world().resource::<Log>().0, "from tick {stop}");
            assert_eq!(run.digest(), straight.digest());
            assert_grid_matches_components(run);
        }
    }
    used.reset(&model.settings(), 1).unwrap();
    used.run(16);
    assert_eq!(used.digest(), straight.digest());
}

fn count_ticks(mut ticks: Local<u64>, mut log: ResMut<Log>) {
    *ticks += 1;
    log.0.push(*ticks);
}

#[test]
fn a_local_is_refused() {
    let model = model_with(|model| model.phases((live, count_ticks)));
    assert_refused(model, "has a system with a `Local`");
}

#[test]
fn a_local_that_a_chain_hides_starts_anew_in_each_run_and_cannot_be_saved() {
    let model = model_with(|model| model.systems((live, count_ticks).chain())).unwrap();
    let mut run = AnySimulation::new(&model.settings(), 1).unwrap();
    for seed in 0..3 {
        run.reset(&model.settings(), seed).unwrap();
        run.run(10);
        assert_eq!(run.metric("last").unwrap(), 10.0);
    }
    assert_refused(run.snapshot(), "keeps state of its own, as in a `Local`");
}

#[test]
fn dice_for_each_row_of_a_query_repeat() {
    fn draw(rows: Query<(&Position, &Alive)>, mut grid: ResMut<Grid>, mut log: ResMut<Log>) {
        let draws =
            rows.iter().map(|(at, alive)| u64::from(grid.dice().below(9)) * u64::from(alive.get()) * at.row() as u64);
        log.0.push(draws.sum());
    }
    assert_repeats(&model_with(|model| model.phases((live, draw))).unwrap());
}

#[test]
fn so_they_do_while_tags_come_and_go() {
    fn tag(
        rows: Query<(Entity, &Position, &Alive)>,
        mut grid: ResMut<Grid>,
        mut log: ResMut<Log>,
        mut commands: Commands,
    ) {
        for (entity, at, _) in rows.iter().filter(|(.., alive)| alive.get()) {
            match grid.dice().below(12) {
                0 => drop(commands.entity(entity).insert(Marked)),
                1 => drop(commands.entity(entity).insert(Sick(3))),
                2 => drop(commands.entity(entity).remove::<Marked>()),
                3 => log.0.push(at.col() as u64),
                _ => {}
            }
        }
    }
    let declare = |model: &mut Blueprint<Dynamic>| {
        model.tag::<Marked>();
        model.tag::<Sick>();
        model.phases((live, tag));
    };
    assert_repeats(&model_with(declare).unwrap());
}

#[test]
fn changed_and_added_repeat() {
    fn note(
        moved: Query<(), Changed<Position>>,
        added: Query<(), Added<Species>>,
        rules: Res<Dynamic>,
        mut log: ResMut<Log>,
    ) {
        log.0.extend([moved.iter().count() as u64, added.iter().count() as u64, rules.is_changed().into()]);
    }
    assert_repeats(&model_with(|model| model.phases((note, live, note))).unwrap());
}

#[test]
fn messages_are_refused() {
    #[derive(Message)]
    struct Cry;
    let model = model_with(|model| model.phases(|mut cries: MessageWriter<Cry>| _ = cries.write(Cry)));
    assert_refused(model.and_then(|model| AnySimulation::new(&model.settings(), 1)), "has a system with `Messages`");
}

#[test]
fn a_system_that_fails_keeps_its_commands() {
    let fail = |mut commands: Commands| -> bevy_ecs::error::Result {
        commands.queue(|world: &mut World| world.resource_mut::<Log>().0.push(1));
        Err("it failed".into())
    };
    let mut run = AnySimulation::new(&model_with(move |model| model.phases(fail)).unwrap().settings(), 1).unwrap();
    run.world_mut().insert_resource(FallbackErrorHandler(bevy_ecs::error::ignore));
    run.run(2);
    assert_eq!(run.world().resource::<Log>().0, [1, 1]);
}

#[test]
fn a_stage_beside_the_grid_is_told_that_it_reads_as_one() {
    let model = model_with(|model| model.phases(|_: Stage, _: Res<Grid>| {}));
    assert_refused(model.and_then(|model| AnySimulation::new(&model.settings(), 1)), "leave out a `Res<Grid>`");
}

#[test]
fn a_save_opens_after_the_maximum_was_lowered_below_the_count() {
    let (folder, model) = (Folder::new(), model_with(|model| model.phases(live)).unwrap());
    let (mut run, path) = (AnySimulation::new(&model.settings(), 1).unwrap(), folder.path().join("run.floe"));
    run.set("most", 10).unwrap();
    run.save(&path).unwrap();
    let mut loaded = Start::open(&path, &[model]).unwrap().simulation().unwrap();
    assert_eq!(loaded.grid().count(RED), 70);
    assert_eq!((loaded.run(5), loaded.digest()), (run.run(5), run.digest()));
}

fn panic_of(misuse: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(misuse)).unwrap_err();
    panic.downcast_ref::<String>().cloned().unwrap_or_else(|| panic.downcast_ref::<&str>().unwrap().to_string())
}

#[test]
fn a_reach_holds_in_a_small_world_as_in_tiles() {
    for scale in [1, 31] {
        let sea = || Simulation::new(Sea { scale, exact_order: false, ..Sea::default() }, 1).unwrap();
        let count_too_far = |sea: &mut Actors<_>, it| _ = sea.count_around(sea.cell(it), Neighbourhood::Eight(3), FISH);
        let panic =
            panic_of(|| sea().act(|sea| sea.each_within(Reach::cells(2), PENGUIN, Order::Fixed, count_too_far)));
        assert!(panic.contains("beyond its `Reach`"), "{panic}");
        sea().act(|sea| {
            sea.each_within(Reach::cells(2), PENGUIN, Order::Fixed, |sea, penguin| {
                let cell = sea.cell(penguin);
                let is_any = sea.count_around(cell, Neighbourhood::Eight(2), FISH) > 0;
                assert_eq!(sea.is_any_in_sight(cell, Sight::closer_than(3.0), FISH), is_any);
            });
        });
    }
}

#[test]
fn an_actor_that_has_died_is_not_whoever_is_born_into_its_place() {
    Simulation::new(Sandbox::default(), 1).unwrap().act(|world| {
        let kept = world.place(RED, Cell::new(1, 1)).unwrap();
        world.remove(kept);
        let heir = world.place(RED, Cell::new(2, 2)).unwrap();
        assert!(!world.is_alive(kept) && world.cell(kept) == Cell::NOWHERE && world.id(kept) != world.id(heir));
        assert!(panic_of(|| world.get_mut::<Memory>(kept).0.push("edit".into())).contains("a dead actor"));
        assert!(panic_of(|| _ = world.shift(kept, Offset::new(1, 0))).contains("a dead actor"));
        assert!(panic_of(|| world.remove(kept)).contains("a dead actor"));
        assert_eq!((world.cell(heir), world.get::<Memory>(heir)), (Cell::new(2, 2), &Memory::default()));
    });
}

#[test]
fn on_a_torus_a_cell_beyond_the_edge_is_the_one_round_it() {
    for shared in [false, true] {
        Simulation::new(Sandbox { rows: 5, cols: 5, wraps: true, shared }, 1).unwrap().act(|world| {
            let (actor, beyond) = (world.place(RED, Cell::new(5, 1)).unwrap(), Cell::new(1, 5) + Offset::new(-1, 1));
            assert!(world.is_on(beyond, RED) && !world.is_empty(beyond) && world.count_on(beyond, RED) == 1);
            assert_eq!(world.count_around(beyond + Offset::new(-1, 0), Neighbourhood::Four(1), RED), 1);
            assert_eq!(Layer::from_fn(world.shape(), |cell| cell)[beyond], Cell::new(5, 1));
            world.move_to(actor, Cell::new(6, 0)).unwrap();
            assert_eq!(world.cell(actor), Cell::new(1, 5));
        });
    }
}

#[test]
fn a_restore_that_fails_leaves_the_world_as_it_was() {
    // A resource of the same name and another type.
    mod other {
        use floe::prelude::*;
        #[derive(Resource, Default, Serialize, Deserialize)]
        pub struct Extra(pub String);
    }
    #[derive(Resource, Default, Serialize, Deserialize)]
    struct Extra(u32);
    let [mut run, other] =
        [model_with(|model| model.resource::<Extra>()), model_with(|model| model.resource::<other::Extra>())]
            .map(|model| AnySimulation::new(&model.unwrap().settings(), 1).unwrap());
    run.run(3);
    let before = run.digest();
    assert!(run.restore(&other.snapshot().unwrap()).is_err());
    assert_eq!((run.digest(), run.tick(), run.grid().count(RED)), (before, 3, 70));
}

#[test]
fn a_map_keeps_the_remains_of_every_species() {
    let mut builder = ModelBuilder::new("field", "A test.");
    let [rows, cols] = ["rows", "cols"].map(|name| builder.param(NewParam::new(name, 1).range(1, 9)));
    let shape = move |params: &Dynamic| Shape::new(params.get(rows) as u32, params.get(cols) as u32);
    let model = builder.build(shape, |model| {
        model.species(RED, "red", 'R').remains('r');
        model.species(BLUE, "blue", 'B').remains('b');
    });
    let path = Folder::new();
    let scenario = path.write("map.toml", "model = 'field'\nmap = '''\nr b R\nB b r\n'''\n");
    let run = Start::open(scenario, &[model.unwrap()]).unwrap().simulation().unwrap();
    assert_eq!(
        [RED, BLUE].map(|species| (run.grid().count(species), run.grid().remains(species).count())),
        [(1, 2); 2]
    );
}

#[test]
fn a_digest_is_of_the_state_so_runs_with_other_parameters_part_from_it() {
    let [mut a, mut b] = [(); 2].map(|()| Simulation::new(Sea::default(), 1).unwrap());
    b.set("fish_spawn_rate", 3).unwrap();
    assert_eq!(a.digest(), b.digest());
    assert_ne!((a.run(1), a.digest()).1, (b.run(1), b.digest()).1);
}

#[test]
fn a_sweep_gives_a_hidden_local_no_past() {
    let mut sweep = Sweep::new(Start::of(&model_with(|model| model.systems((live, count_ticks).chain())).unwrap()));
    sweep.runs = 12;
    let lasts: Vec<f64> = sweep.run(&()).unwrap().rows.iter().map(|row| row.numbers[1]).collect();
    assert_eq!(lasts, [10.0; 12]);
}

#[test]
fn a_newborn_has_no_entity_in_its_system_even_if_its_slot_had_one() {
    let mut run = Simulation::new(Sandbox::default(), 1).unwrap();
    let elder = run.place(RED, Cell::new(1, 1)).unwrap();
    let breed = move |mut stage: Stage<(Memory,)>| {
        let (young, entity) =
            stage.act(|world| world.spawn_copy(elder).map(|young| (young, world.entity(young)))).unwrap();
        assert!(entity.is_none() && stage.entity(young).is_none() && stage.entity(elder).is_some());
    };
    run.add_systems(breed).unwrap();
    run.run(2);
    assert_eq!(run.grid().actors(RED).filter_map(|actor| run.grid().entity(actor)).count(), 3);
}

#[test]
fn a_run_can_start_again_after_a_rule_has_panicked() {
    let breed = |mut stage: Stage| {
        stage.act(|world| {
            (0..200).for_each(|_| _ = world.spawn_anywhere(BLUE, |_| Default::default()));
            assert!(world.seed() != 1, "a bad seed");
        });
    };
    let model = model_with(move |model| model.phases(breed)).unwrap();
    let [mut used, mut fresh] = [1, 2].map(|seed| AnySimulation::new(&model.settings(), seed).unwrap());
    assert!(catch_unwind(AssertUnwindSafe(|| used.step())).is_err());
    used.reset(&model.settings(), 2).unwrap();
    assert_eq!((used.run(2), used.digest()), (fresh.run(2), fresh.digest()));
}

#[test]
fn a_snapshot_keeps_the_means_of_a_run_that_ended_early() {
    let [mut starved, mut other] =
        [0.0, 20.0].map(|fish_spawn_rate| Simulation::new(Sea { fish_spawn_rate, ..Sea::default() }, 1).unwrap());
    starved.run(1000);
    other.restore(&starved.snapshot().unwrap()).unwrap();
    assert!(starved.tick() < 1000 && other.means().eq(starved.means()));
}
