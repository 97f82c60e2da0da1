//! Continuous space.

use crate::support::{assert_grid_matches_components, seeded};
use floe::{PlaceError, prelude::*};
use proptest::prelude::*;

params! {
    /// Room for points and links.
    pub struct Plane {
        /// Rows.
        rows: u32 = 10, in 1..=1000;
        /// Columns.
        cols: u32 = 10, in 1..=1000;
        /// Whether it wraps.
        wraps: bool = false;
    }
}

pub const RED: Species = Species::new(0);
pub const BLUE: Species = Species::new(1);
pub const FRIEND: LinkKind = LinkKind::new(0);
pub const DEBT: LinkKind = LinkKind::new(1);

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub home: Cell,
    pub step: Offset,
    pub aim: Vector,
}

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ribbon(pub u8);

impl Model for Plane {
    const NAME: &str = "plane";
    type Components = (Memory,);

    fn declare(model: &mut Blueprint<Self>) {
        model.species(RED, "red", 'R');
        model.species(BLUE, "blue", 'B');
        model.links(FRIEND, "friend");
        model.links(DEBT, "debt").directed();
        model.tag::<Ribbon>();
        model.metric("debts", "Debts.", |plane| plane.count_links(DEBT));
    }

    fn shape(&self) -> Shape {
        let shape = Shape::new(self.rows, self.cols).continuous();
        if self.wraps { shape.wrapping() } else { shape }
    }
}

pub fn plane(rows: u32, cols: u32, wraps: bool) -> Simulation<Plane> {
    Simulation::empty(Plane { rows, cols, wraps }, 1).unwrap()
}

/// By trying each copy of a wrapping world.
fn shortest_way(shape: Shape, from: Vector, to: Vector) -> Vector {
    let along = |way: f64, side: f64| {
        let ways = [way, way - side, way + side].into_iter().take(if shape.wraps() { 3 } else { 1 });
        ways.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap()
    };
    Vector::new(along(to.x - from.x, shape.extent().x), along(to.y - from.y, shape.extent().y))
}

fn by_brute_force(grid: &Grid, seeker: Actor, radius: f64, group: Group) -> Vec<(Actor, Vector)> {
    let others = grid.actors(group).filter(|&other| other != seeker);
    let ways = others.map(|other| (other, shortest_way(grid.shape(), grid.point(seeker), grid.point(other))));
    ways.filter(|(_, way)| way.length_squared() <= radius * radius).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn searches_equal_brute_force_as_actors_move_die_and_are_born(
        (rows, cols, wraps) in (1..60u32, 1..60u32, any::<bool>()),
        reds in prop_oneof![2..200u32, 3100..3500u32],
    ) {
        let mut plane = plane(rows, cols, wraps);
        plane.act(|world| {
            world.scatter(RED, reds);
            world.scatter(BLUE, 20);
            for round in 0..1500 {
                let (actor, extent) = (world.random_actor(Group::ALL).unwrap(), world.shape().extent());
                let on_a_seam = Vector::new(world.dice().pick(&[0.0, extent.x / 2.0, extent.x.next_down()]), world.dice().below(rows).into());
                let step = world.dice().direction() * world.dice().pick(&[0.1, 1.0, 77.0]);
                match world.dice().below(8) {
                    0 if world.count(Group::ALL) > 2 => { world.remove(actor); continue }
                    1 => _ = world.spawn_copy(actor),
                    2 => world.move_to_point(actor, on_a_seam).unwrap(),
                    3 => _ = world.walk(actor, Aim::Random),
                    4 => { world.change_species(actor, if round % 5 == 0 { BLUE } else { RED }).unwrap(); continue }
                    _ => _ = world.advance(actor, step),
                }
                assert_eq!(world.cell(actor), world.shape().cell_under(world.point(actor)));
                assert!(round < 700 || world.on(world.cell(actor), Group::ALL).any(|other| other == actor));
                if round % 25 == 0 {
                    let radius = world.dice().pick(&[0.0, 0.3, 1.0, 2.5, 7.0, extent.x / 2.0, 100.0, f64::INFINITY]);
                    let group = world.dice().pick(&[RED.into(), BLUE.into(), Group::ALL]);
                    let mut expected = by_brute_force(world, actor, radius, group);
                    assert_eq!(*world.near(actor, radius, group), expected);
                    expected.sort_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
                    assert_eq!(world.closest(actor, radius, group), expected.first().copied());
                    assert_eq!(*world.k_closest(actor, 7, radius, group), expected[..expected.len().min(7)]);
                }
            }
        });
        assert_grid_matches_components(&plane);
        let (snapshot, mut loaded) = (plane.snapshot().unwrap(), self::plane(rows, cols, wraps));
        loaded.restore(&snapshot).unwrap();
        assert_eq!(loaded.digest(), plane.digest());
    }
}

#[test]
fn an_actor_turns_and_goes_round_a_wrapping_edge_or_stops_at_a_bounded_one() {
    for (wraps, end) in [(true, Vector::new(9.5, 2.5)), (false, Vector::new(9.5, 10f64.next_down()))] {
        plane(10, 10, wraps).act(|world| {
            let bird = world.spawn_at(RED, Vector::new(7.5, 8.5), Default::default()).unwrap();
            assert!(world.forward(bird, 2.0));
            world.turn(bird, 90.0);
            assert_eq!(world.forward(bird, 4.0), wraps);
            assert!((world.point(bird) - end).length() < 1e-12, "{}", world.point(bird));
            world.forward(bird, -1.0);
            assert_eq!(world.heading(bird).angle().round(), 90.0);
            let child = world.spawn_copy(bird).unwrap();
            assert_eq!((world.point(child), world.heading(child)), (world.point(bird), world.heading(bird)));
        });
    }
}

#[test]
fn a_newborn_has_nothing_of_the_last_life_in_its_slot() {
    plane(10, 10, false).act(|world| {
        let first = world.spawn_at(RED, Vector::new(0.1, 0.2), Default::default()).unwrap();
        world.turn(first, 30.0);
        world.remove(first);
        let second = world.place(RED, Cell::new(1, 1)).unwrap();
        assert_eq!((world.point(second), world.heading(second)), (Vector::new(0.5, 0.5), Vector::EAST));
    });
}

#[test]
fn a_point_outside_the_world_is_refused() {
    plane(10, 10, false).act(|world| {
        for point in [Vector::new(f64::NAN, 1.0), Vector::new(10.0, 1.0), Vector::new(1.0, -0.1)] {
            assert_eq!(
                world.spawn_at(RED, point, Default::default()),
                Err(PlaceError::Outside { shape: world.shape() })
            );
        }
    });
}

#[test]
#[should_panic(expected = "(NaN, NaN) is no way to go: look for a division by 0")]
fn a_step_of_nan_says_so() {
    plane(10, 10, true)
        .act(|world| world.place(RED, Cell::new(1, 1)).map(|bird| world.advance(bird, Vector::ZERO / 0.0)).unwrap());
}
