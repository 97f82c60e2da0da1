//! Links, the graphs that make them, and changes of species.

use crate::{
    points::{BLUE, DEBT, FRIEND, Memory, Plane, RED, Ribbon, plane},
    support::{assert_grid_matches_components, seeded},
};
use floe::prelude::*;
use proptest::prelude::*;
use std::collections::BTreeMap;

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn links_are_as_a_plain_map_of_pairs_has_them(people in 2..90u32, seed in any::<u64>()) {
        let (mut plane, mut pairs) = (plane(5, 5, false), BTreeMap::<(LinkKind, ActorId, ActorId), f64>::new());
        plane.reseed(seed);
        plane.act(|world| {
            world.scatter(RED, people);
            for _ in 0..3000 {
                let (one, kind) = (world.random_actor(Group::ALL).unwrap(), world.dice().pick(&[FRIEND, DEBT]));
                let other = world.random_other(one, Group::ALL).unwrap();
                let (a, b, weight) = (world.id(one), world.id(other), f64::from(world.dice().below(3)));
                let keys = [(kind, a, b), if kind == FRIEND { (kind, b, a) } else { (kind, a, b) }];
                let was_there = pairs.contains_key(&keys[0]);
                match world.dice().below(20) {
                    0 => {
                        world.remove(other);
                        world.scatter(RED, 1);
                        pairs.retain(|&(_, from, to), _| from != b && to != b);
                    }
                    1 | 2 => _ = world.change_species(other, if weight > 0.0 { BLUE } else { RED }),
                    3..7 => {
                        assert_eq!(world.unlink(one, other, kind), was_there);
                        pairs.retain(|key, _| !keys.contains(key));
                    }
                    7 => {
                        assert_eq!(world.link_weighted(one, other, kind, weight), !was_there);
                        pairs.extend(keys.map(|key| (key, weight)));
                    }
                    _ => {
                        assert_eq!(world.link(one, other, kind), !was_there);
                        keys.into_iter().for_each(|key| _ = pairs.entry(key).or_insert(1.0));
                    }
                }
                let own = || pairs.iter().filter(|(key, _)| key.0 == kind);
                let found = world.linked(one, kind).into_iter().map(|to| (world.id(to), world.weight(one, to, kind).unwrap()));
                assert!(found.eq(own().filter(|(key, _)| key.1 == a).map(|(key, weight)| (key.2, *weight))));
                let found = world.linked_to(one, kind).into_iter().map(|from| world.id(from));
                assert!(found.eq(own().filter(|(key, _)| key.2 == a).map(|(key, _)| key.1)));
                assert_eq!(world.count_links(kind) as usize * if kind == FRIEND { 2 } else { 1 }, own().count());
            }
        });
        assert_grid_matches_components(&plane);
        let mut loaded = self::plane(5, 5, false);
        loaded.restore(&plane.snapshot().unwrap()).unwrap();
        assert_eq!(loaded.digest(), plane.digest());
        let grid = loaded.grid();
        assert!(pairs.iter().all(|(&(kind, from, to), &weight)| grid.weight(grid.find(from).unwrap(), grid.find(to).unwrap(), kind) == Some(weight)));
    }
}

/// The links, the variance of the degrees and the mean clustering, each a mean over some graphs.
fn figures(nodes: u32, graph: Graph) -> [f64; 3] {
    let one = |seed| {
        let mut plane = plane(5, 5, false);
        plane.reseed(seed);
        plane.act(|world| (world.scatter(RED, nodes), world.connect(RED, FRIEND, graph).unwrap()));
        let grid = plane.grid();
        let clustering = |node| {
            let others = grid.linked(node, FRIEND);
            let closed =
                others.iter().flat_map(|&a| others.iter().filter(move |&&b| grid.is_linked(a, b, FRIEND))).count();
            closed as f64 / (others.len() * others.len().saturating_sub(1)).max(1) as f64
        };
        let over = |number: &dyn Fn(Actor) -> f64| grid.actors(RED).map(number).collect::<floe::Distribution>();
        [
            grid.count_links(FRIEND) as f64,
            over(&|node| grid.degree(node, FRIEND).into()).sd().powi(2),
            over(&clustering).mean(),
        ]
    };
    (0..40).map(one).fold([0.0; 3], |sums, all| [0, 1, 2].map(|figure| sums[figure] + all[figure] / 40.0))
}

/// The figures are means of 400 graphs from networkx 3.6.1.
#[test]
fn the_graphs_have_the_degrees_and_the_clustering_of_networkx() {
    for (graph, expected) in [
        (Graph::Random { links: 2500 }, [2500.0, 9.7890, 0.0201]),
        (Graph::SmallWorld { neighbours: 6, rewire: 0.2 }, [1500.0, 1.0770, 0.3184]),
        (Graph::Preferential { links_each: 3 }, [1491.0, 40.7763, 0.0504]),
        (Graph::Lattice { cols: 20, wraps: false }, [955.0, 0.1636, 0.0000]),
        (Graph::Lattice { cols: 20, wraps: true }, [1000.0, 0.0000, 0.0000]),
    ] {
        let found = figures(500, graph);
        let is_close =
            |figure: usize, share: f64| (found[figure] - expected[figure]).abs() <= share * expected[figure] + 1e-9;
        assert!(is_close(0, 0.0) && is_close(1, 0.05) && is_close(2, 0.05), "{graph:?}: {found:?}");
    }
}

#[test]
fn a_graph_that_cannot_be_is_refused_and_a_full_one_is_made() {
    plane(5, 5, false).act(|world| {
        world.scatter(RED, 10);
        let mut refusal = |graph| world.connect(RED, FRIEND, graph).unwrap_err().to_string();
        assert_eq!(refusal(Graph::Random { links: 46 }), "10 actors have room for 45 links, not 46");
        assert_eq!(refusal(Graph::Lattice { cols: 3, wraps: false }), "10 actors do not fill rows of 3");
        assert_eq!(
            refusal(Graph::Preferential { links_each: 10 }),
            "among 10 actors, each cannot be linked with 10 others"
        );
        world.connect(RED, FRIEND, Graph::Random { links: 40 }).unwrap();
        assert!(world.connect(RED, FRIEND, Graph::Random { links: 6 }).is_err());
        world.connect(RED, DEBT, Graph::Random { links: 90 }).unwrap();
        assert!(world.actors(RED).all(|node| world.degree(node, DEBT) == 9 && world.linked_to(node, DEBT).len() == 9));
    });
}

#[test]
#[should_panic(expected = "the dead have no links, and can be given none")]
fn a_link_to_the_dead_says_so() {
    plane(5, 5, false).act(|world| {
        let [one, other] = [RED, RED].map(|species| world.place(species, Cell::new(1, 1)).unwrap());
        world.remove(other);
        world.link(one, other, FRIEND);
    });
}

#[test]
fn a_change_of_species_keeps_the_id_the_point_the_components_and_the_tags() {
    let (mut plane, point) = (plane(5, 5, false), Vector::new(1.25, 3.5));
    let memory = Memory { home: Cell::new(2, 2), step: Offset::new(0, -1), aim: point };
    let red = plane.act(|world| world.spawn_at(RED, point, (memory.clone(),)).unwrap());
    let (id, entity) = (plane.grid().id(red), plane.grid().entity(red).unwrap());
    plane.world_mut().entity_mut(entity).insert(Ribbon(7));
    plane.act(|world| world.change_species(red, BLUE).unwrap());
    let mut loaded = Simulation::empty(Plane::default(), 1).unwrap();
    loaded.restore(&plane.snapshot().unwrap()).unwrap();
    for view in [plane.view(), loaded.view()] {
        let blue = view.find(id).unwrap();
        assert_eq!((view.id(blue), view.species(blue), view.point(blue), view.count(RED)), (id, BLUE, point, 0));
        assert_eq!((view.get(blue), view.get(blue)), (&memory, &Ribbon(7)));
    }
}

#[test]
fn whoever_changes_species_before_its_turn_still_has_one() {
    plane(5, 5, false).act(|world| {
        world.scatter(RED, 100);
        world.scatter(BLUE, 100);
        let mut turns = Vec::new();
        world.each(Group::ALL, Order::Shuffled, |world, actor| {
            turns.push(world.id(actor).number());
            let other = world.random_actor(Group::ALL).unwrap();
            let species = if world.species(other) == RED { BLUE } else { RED };
            world.change_species(other, species).unwrap();
        });
        turns.sort_unstable();
        assert!(turns.into_iter().eq(1..=200));
    });
}

#[test]
#[should_panic(expected = "after `change_species`, use the handle that it returns")]
fn the_handle_from_before_a_change_of_species_is_refused() {
    plane(5, 5, false).act(|world| {
        let red = world.place(RED, Cell::new(1, 1)).unwrap();
        world.change_species(red, BLUE).unwrap();
        world.get_mut::<Memory>(red).aim = Vector::EAST;
    });
}
