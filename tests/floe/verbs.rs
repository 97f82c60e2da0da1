//! The engine's verbs against brute force, on every kind of grid.

use crate::support::{assert_even, assert_grid_matches_components, seeded};
use floe::{PlaceError, prelude::*};
use proptest::prelude::*;

pub const RED: Species = Species::new(0);
pub const BLUE: Species = Species::new(1);

params! {
    /// A grid of any kind, with no rules.
    pub struct Sandbox {
        /// Rows.
        rows: u32 = 41;
        /// Columns.
        cols: u32 = 41;
        /// Whether edges wrap.
        wraps: bool = false;
        /// Whether cells are shared.
        shared: bool = false;
    }
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory(pub Vec<String>);

impl Model for Sandbox {
    const NAME: &str = "sandbox";
    type Components = (Memory,);

    fn declare(model: &mut Blueprint<Self>) {
        model.species(RED, "red", 'R');
        model.species(BLUE, "blue", 'B');
    }

    fn shape(&self) -> Shape {
        let shape = Shape::new(self.rows, self.cols);
        let shape = if self.wraps { shape.wrapping() } else { shape };
        if self.shared { shape.shared() } else { shape }
    }
}

/// Worlds from one cell to some thousands, and from empty to full.
pub fn worlds() -> impl Strategy<Value = (Sandbox, u64, u32, u32)> {
    let (side, count) = (|| prop_oneof![1..4u32, 1..20u32, 20..90u32], || prop_oneof![0..4u32, 0..64u32, 60..400u32]);
    let sandbox = (side(), side(), any::<bool>(), any::<bool>());
    (
        sandbox.prop_map(|(rows, cols, wraps, shared)| Sandbox { rows, cols, wraps, shared }),
        any::<u64>(),
        count(),
        count(),
    )
}

pub fn scattered((sandbox, seed, red, blue): (Sandbox, u64, u32, u32)) -> Simulation<Sandbox> {
    let mut simulation = Simulation::new(sandbox, seed).unwrap();
    simulation.act(|world| (world.scatter(RED, red), world.scatter(BLUE, blue)));
    simulation
}

/// Rows and columns apart, by the shorter way.
fn apart(shape: Shape, from: Cell, to: Cell) -> (u32, u32) {
    let along = |direct: u32, side: u32| if shape.wraps() { direct.min(side - direct) } else { direct };
    (along(from.row().abs_diff(to.row()), shape.rows()), along(from.col().abs_diff(to.col()), shape.cols()))
}

pub fn squared(shape: Shape, from: Cell, to: Cell) -> u32 {
    let (rows, cols) = apart(shape, from, to);
    rows * rows + cols * cols
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn nearest_agrees_with_brute_force_while_actors_move_and_die(
        world in worlds(),
        sight in prop_oneof![0.0..10.0, 0.0..130.0, (0..12).prop_map(f64::from)],
        narrow: bool,
    ) {
        let mut simulation = scattered(world);
        simulation.act(|world| {
            if narrow {
                floe_components::host::use_narrow_vectors(world);
            }
            world.each(Group::ALL, Order::Shuffled, |world, seeker| {
                let (shape, from, species) = (world.shape(), world.cell(seeker), world.dice().pick(&[RED, BLUE, BLUE]));
                let others = world.actors(species).filter(|&other| other != seeker);
                let distances = others.map(|other| squared(shape, from, world.cell(other)));
                let least = distances.filter(|&squared| f64::from(squared) < sight * sight).min();
                let found = world.nearest(seeker, species, Sight::closer_than(sight));
                assert_eq!(found.map(|cell| squared(shape, from, cell)), least);
                assert!(found.is_none_or(|cell| world.on(cell, species).any(|other| other != seeker)));
                let steps = world.dice().below(4);
                world.walk(seeker, Walk::new(Aim::toward(found)).steps(steps).eating(BLUE));
            });
        });
        assert_grid_matches_components(&simulation);
    }

    #[test]
    fn neighbourhoods_agree_with_brute_force(world in worlds(), radius in prop_oneof![0..5u32, 0..100u32]) {
        let mut simulation = scattered(world);
        let centre = simulation.act(|world| world.random_cell());
        let (grid, shape) = (simulation.grid(), simulation.grid().shape());
        for reach in [Neighbourhood::Four(radius), Neighbourhood::Eight(radius), Neighbourhood::Round(radius), Neighbourhood::Axes(radius)] {
            let is_in = |cell: Cell| cell != centre && match (reach, apart(shape, centre, cell)) {
                (Neighbourhood::Four(_), (rows, cols)) => rows + cols <= radius,
                (Neighbourhood::Eight(_), (rows, cols)) => rows.max(cols) <= radius,
                (Neighbourhood::Axes(_), (rows, cols)) => rows.min(cols) == 0 && rows.max(cols) <= radius,
                (Neighbourhood::Round(_), _) => squared(shape, centre, cell) <= radius * radius,
            };
            let mut cells: Vec<_> = shape.neighbours(centre, reach).collect();
            cells.sort();
            prop_assert_eq!(cells, shape.cells().filter(|&cell| is_in(cell)).collect::<Vec<_>>());
            for group in [RED.into(), RED | BLUE, Group::ALL] {
                let expected = grid.actors(group).filter(|&actor| is_in(grid.cell(actor))).count();
                prop_assert_eq!(grid.count_around(centre, reach, group) as usize, expected);
                prop_assert_eq!(grid.around(centre, reach, group).count(), expected);
            }
        }
    }

    #[test]
    fn a_step_is_the_best_of_the_open_ones(world in worlds(), flees: bool, diagonals: bool) {
        scattered(world).act(|world| world.each(RED, Order::Fixed, |world, walker| {
            let (shape, from, target) = (world.shape(), world.cell(walker), world.random_cell());
            let steps = if diagonals { &Offset::EIGHT[..] } else { &Offset::FOUR[..] };
            let neighbours = steps.iter().filter_map(|&step| shape.neighbour(from, step)).filter(|&cell| cell != from);
            let open: Vec<_> = neighbours.filter(|&cell| shape.is_shared() || world.count_on(cell, RED) == 0).collect();
            let distances = open.iter().map(|&cell| squared(shape, cell, target));
            let best = if flees { distances.max() } else { distances.min().filter(|_| target != from) };
            let walk = Walk::new(if flees { Aim::Away(target) } else { Aim::Toward(target) }).eating(BLUE);
            let prey = world.count(BLUE);
            let walked = world.walk(walker, if diagonals { walk } else { walk.without_diagonals() });
            let to = world.cell(walker);
            assert_eq!((walked.steps == 1).then(|| squared(shape, to, target)), best);
            assert!(if walked.steps == 1 { open.contains(&to) } else { to == from });
            assert_eq!(world.count(BLUE), prey - u32::from(walked.ate.is_some()));
        }));
    }

    #[test]
    fn any_mix_of_verbs_keeps_the_grid_true_and_goes_on_alike_from_a_snapshot(world in worlds()) {
        let stir = |simulation: &mut Simulation<Sandbox>| simulation.act(|world| {
            world.each(RED, Order::Shuffled, |world, actor| match world.dice().below(8) {
                0 => world.remove(actor),
                1 => drop(world.spawn_copy(actor)),
                2 => drop(world.spawn_anywhere(BLUE, |_| Default::default())),
                3 => {
                    let has_room = world.shape().cells().any(|cell| world.is_empty(cell));
                    let landed = world.jump(actor);
                    assert_eq!(landed.map(|cell| world.count_on(cell, Group::ALL)), has_room.then_some(1));
                }
                4 => drop(world.shift(actor, Offset::new(-2, 1))),
                5 => drop(world.walk(actor, Walk::new(Aim::Random).steps(3).eating(RED))),
                6 => {
                    let aim = Aim::toward(world.nearest(actor, BLUE, Sight::UNLIMITED));
                    world.walk(actor, Walk::new(aim).steps(9).eating(BLUE));
                }
                _ => {
                    let first = world.around(world.cell(actor), Neighbourhood::Eight(2), Group::ALL).next();
                    let name = format!("{:?}", first.map(|other| world.id(other)));
                    world.get_mut::<Memory>(actor).0.push(name);
                }
            });
        });
        let mut twin = Simulation::new(Sandbox::default(), 0).unwrap();
        let mut simulation = scattered(world);
        stir(&mut simulation);
        twin.restore(&simulation.snapshot().unwrap()).unwrap();
        for simulation in [&mut simulation, &mut twin] {
            (0..3).for_each(|_| stir(simulation));
            assert_grid_matches_components(simulation);
        }
        prop_assert_eq!(simulation.digest(), twin.digest());
    }
}

#[test]
fn tied_targets_are_equally_likely() {
    // Rings of four, eight and twelve cells, close by and far off, among a few actors and among many.
    for (ring, crowd) in [1, 5, 25, 50, 65, 325].into_iter().flat_map(|ring| [(ring, 0), (ring, 70)]) {
        let mut simulation = Simulation::new(Sandbox { rows: 61, cols: 80, ..Sandbox::default() }, 1).unwrap();
        simulation.act(|world| {
            let (shape, centre) = (world.shape(), Cell::new(25, 25));
            let seeker = world.place(RED, centre).unwrap();
            let tied: Vec<_> = shape.cells().filter(|&cell| squared(shape, centre, cell) == ring).collect();
            for cell in tied.iter().copied().chain((1..=crowd).map(|col| Cell::new(61, col))) {
                world.place(BLUE, cell).unwrap();
            }
            assert_even(tied.len(), || world.nearest(seeker, BLUE, Sight::UNLIMITED));
        });
    }
}

#[test]
fn tied_steps_are_equally_likely() {
    let at = Cell::new;
    for wraps in [false, true] {
        for (aim, ways) in
            [(Aim::Random, 7), (Aim::Toward(at(9, 5)), 2), (Aim::Away(at(5, 7)), 2), (Aim::Toward(at(24, 5)), 2)]
        {
            Simulation::new(Sandbox { wraps, ..Sandbox::default() }, 2).unwrap().act(|world| {
                let walker = world.place(RED, at(5, 5)).unwrap();
                world.place(RED, at(6, 5)).unwrap();
                assert_even(ways, || {
                    world.move_to(walker, at(5, 5)).unwrap();
                    world.walk(walker, aim);
                    world.cell(walker)
                });
            });
        }
    }
}

#[test]
fn every_empty_cell_is_equally_likely_however_few_are_left() {
    for (shared, empty) in [(false, 60), (false, 3), (true, 3)] {
        Simulation::new(Sandbox { rows: 13, cols: 17, shared, wraps: false }, 3).unwrap().act(|world| {
            for _ in empty..13 * 17 {
                let cell = world.random_empty_cell().unwrap();
                world.place(RED, cell).unwrap();
            }
            assert_even(empty, || world.random_empty_cell().filter(|&cell| world.is_empty(cell)).unwrap());
            while let Some(cell) = world.random_empty_cell() {
                world.place(BLUE, cell).unwrap();
            }
            assert_eq!(world.count(BLUE) as usize, empty);
        });
    }
}

#[test]
fn a_newborn_takes_the_lowest_free_slot_and_first_acts_in_the_next_phase() {
    Simulation::new(Sandbox { rows: 100, cols: 100, ..Sandbox::default() }, 4).unwrap().act(|world| {
        world.scatter(RED, 9000);
        let old: Vec<_> = world.actors(RED).collect();
        let mut turns = Vec::new();
        world.each(RED, Order::Fixed, |world, actor| {
            turns.push(world.id(actor).number());
            if actor == old[0] {
                [8500, 70, 4100].into_iter().for_each(|slot| world.remove(old[slot]));
                assert!((0..4).all(|_| world.spawn_anywhere(RED, |_| Default::default()).is_some()));
            }
        });
        assert_eq!(turns, (1..=9000).filter(|id| ![71, 4101, 8501].contains(id)).collect::<Vec<_>>());
        let ids: Vec<_> = world.actors(RED).map(|actor| world.id(actor).number()).collect();
        assert_eq!([70, 4100, 8500, 9000].map(|slot| ids[slot]), [9001, 9002, 9003, 9004]);
    });
}

#[test]
fn a_revived_entity_carries_nothing_over() {
    #[derive(Component)]
    struct Tag;
    let mut simulation = Simulation::new(Sandbox::default(), 5).unwrap();
    let first = simulation.act(|world| world.place_as(RED, Cell::new(1, 1), (Memory(vec!["old".into()]),))).unwrap();
    let (id, entity) = (simulation.grid().id(first), simulation.grid().entity(first).unwrap());
    simulation.world_mut().entity_mut(entity).insert(Tag);
    simulation.act(|world| world.remove(first));
    let second = simulation.place(RED, Cell::new(2, 2)).unwrap();
    assert_eq!((simulation.grid().entity(second), simulation.grid().find(id)), (Some(entity), None));
    assert_eq!(simulation.view().get::<Memory>(second), &Memory::default());
    assert!(simulation.world().get::<Tag>(entity).is_none());
}

#[test]
fn an_actor_cannot_be_put_off_the_grid_or_on_another() {
    Simulation::new(Sandbox::default(), 6).unwrap().act(|world| {
        let (shape, taken) = (world.shape(), Cell::new(1, 1));
        world.place(RED, taken).unwrap();
        let actor = world.place(BLUE, Cell::new(2, 2)).unwrap();
        assert_eq!(world.move_to(actor, taken), Err(PlaceError::Taken(taken)));
        for cell in [Cell::new(0, 1), Cell::new(1, 42), Cell::new(65_537, 1), Cell::NOWHERE] {
            assert_eq!(world.spawn(RED, cell, Default::default()), Err(PlaceError::OffGrid { cell, shape }));
        }
        assert_eq!((world.cell(actor), world.count(Group::ALL)), (Cell::new(2, 2), 2));
    });
}
