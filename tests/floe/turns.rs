//! Who gets a turn, and the verbs that serve a whole species at once.

use crate::{
    support::{assert_even, assert_grid_matches_components, seeded},
    verbs::{BLUE, Memory, RED, Sandbox, scattered, squared, worlds},
};
use floe::prelude::*;
use proptest::prelude::*;

fn crowd(count: u32) -> Simulation<Sandbox> {
    scattered((Sandbox { shared: true, ..Sandbox::default() }, 1, count, 0))
}

fn offsets() -> impl Strategy<Value = Offset> {
    let far = || prop_oneof![-1..2, -20..20, any::<i32>()];
    prop_oneof![
        proptest::sample::select(&Offset::EIGHT[..]),
        (far(), far()).prop_map(|(rows, cols)| Offset::new(rows, cols))
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn shifting_a_species_moves_its_living_and_nobody_else(world in worlds(), rows in -100..100, cols in -3..3) {
        let (mut simulation, offset) = (scattered(world), Offset::new(rows, cols));
        simulation.act(|world| {
            world.each_by_chance(RED, 0.3, Order::Fixed, |world, actor| world.fell(actor));
            world.each_by_chance(RED, 0.3, Order::Fixed, |world, actor| world.remove(actor));
            let (shape, before): (_, Vec<_>) = (world.shape(), world.everyone().map(|it| (it, world.cell(it))).collect());
            before.iter().for_each(|&(_, cell)| _ = world.count_on(cell, RED));
            world.shift_each(RED, &[offset]);
            for (actor, from) in before {
                let moves = world.species(actor) == RED && world.is_alive(actor);
                let was_blocked = !shape.is_shared() && world.cell(actor) == from;
                assert!(was_blocked || world.cell(actor) == if moves { shape.shift(from, offset) } else { from });
            }
        });
        assert_grid_matches_components(&simulation);
    }

    #[test]
    fn a_push_is_a_step_for_each_and_a_turn_for_the_blocked(world in worlds(), way in offsets(), narrow: bool) {
        let [together, in_turn] = [true, false].map(|is_together| {
            let (mut simulation, mut blocked) = (scattered(world.clone()), Vec::new());
            let cells = simulation.act(|world| {
                if narrow {
                    floe_components::host::use_narrow_vectors(world);
                }
                world.each_by_chance(Group::ALL, 0.2, Order::Fixed, |world, actor| world.fell(actor));
                let (walls, reds): (Vec<_>, Vec<_>) = (world.actors(BLUE).collect(), world.actors(RED).collect());
                for round in 0..3 {
                    if is_together {
                        world.push_each(RED, way, BLUE, |world, actor| blocked.push(world.id(actor)));
                    }
                    for &red in reds.iter().filter(|_| !is_together) {
                        let to = world.shape().neighbour(world.cell(red), way);
                        let in_the_way = if world.shape().is_shared() { BLUE.into() } else { Group::ALL };
                        let to = to.filter(|&to| world.count_on(to, in_the_way) == 0);
                        assert_eq!(world.ahead(world.cell(red), way, BLUE), to);
                        if !world.step(red, way, BLUE) {
                            blocked.push(world.id(red));
                        }
                        assert!(to.is_none_or(|to| world.cell(red) == to));
                    }
                    // The walls change between the pushes.
                    walls.iter().skip(round).step_by(3).for_each(|&wall| match round {
                        0 => world.remove(wall),
                        _ => _ = world.shift(wall, Offset::new(1, 1)),
                    });
                }
                world.everyone().map(|actor| world.cell(actor)).collect::<Vec<_>>()
            });
            assert_grid_matches_components(&simulation);
            (cells, blocked)
        });
        assert_eq!(together, in_turn);
    }

    #[test]
    fn a_crowd_fills_the_lowest_slots_on_fit_cells(world in worlds(), count in 0..300u32, fit_rows in 0..4) {
        let mut simulation = scattered((Sandbox { shared: true, ..world.0 }, world.1, world.2, world.3));
        simulation.act(|world| {
            world.each_by_chance(RED, 0.4, Order::Fixed, |world, actor| world.remove(actor));
            let (before, corner) = (world.count(RED), world.count_on(Cell::new(1, 1), RED));
            let is_fit = |_: &Grid, cell: Cell| cell.row() <= fit_rows;
            let born = world.spawn_crowd(RED, count, is_fit, |_| (Memory(vec!["new".into()]),));
            assert_eq!((born, world.count(RED)), (if fit_rows == 0 { 0 } else { count }, before + born));
            let newborn: Vec<_> = world.actors(RED).filter(|&actor| !world.get::<Memory>(actor).0.is_empty()).collect();
            assert!(newborn.len() == born as usize && newborn.iter().all(|&actor| is_fit(world, world.cell(actor))));
            let in_corner = newborn.iter().filter(|&&actor| world.cell(actor) == Cell::new(1, 1)).count();
            assert_eq!(world.count_on(Cell::new(1, 1), RED), corner + in_corner as u32);
            let next = world.spawn(RED, Cell::new(1, 1), Default::default()).unwrap();
            let by_slot = world.actors(RED).filter(|actor| *actor == next || newborn.contains(actor));
            assert!(by_slot.map(|actor| world.id(actor).number()).is_sorted_by(|earlier, later| earlier + 1 == *later));
        });
        assert_grid_matches_components(&simulation);
    }

    #[test]
    fn what_is_in_sight_agrees_with_brute_force(world in worlds(), sight in prop_oneof![0.0..10.0, 0.0..300.0]) {
        scattered(world).act(|world| {
            world.each_by_chance(BLUE, 0.3, Order::Fixed, |world, actor| world.fell(actor));
            let (from, mut seen) = (world.random_cell(), Vec::new());
            world.for_each_in_sight(from, Sight::closer_than(sight), Group::ALL, |cell| seen.push(cell));
            let shape = world.shape();
            let is_close = |&cell: &Cell| f64::from(squared(shape, from, cell)) < sight * sight;
            assert_eq!(seen, world.cells(Group::ALL).filter(is_close).collect::<Vec<_>>());
            for group in [BLUE.into(), Group::ALL, RED.into()] {
                let is_any = world.cells(group).any(|cell| is_close(&cell));
                assert_eq!(world.is_any_in_sight(from, Sight::closer_than(sight), group), is_any);
                floe_components::host::use_narrow_vectors(world);
            }
        });
    }
}

#[test]
fn each_offset_is_drawn_as_often_as_another_and_apart_from_the_next_actors() {
    fn pairs<const N: usize>(offsets: [Offset; N]) {
        let centre = Cell::new(20, 20);
        crowd(70).act(|world| {
            let actors: Vec<_> = world.actors(RED).collect();
            for pair in [[0, 1], [7, 8], [3, 11], [3, 19], [11, 27], [31, 69]] {
                let pair = pair.map(|slot| actors[slot]);
                for has_walls in [false, true] {
                    assert_even(N * N, || {
                        pair.iter().for_each(|&actor| world.move_to(actor, centre).unwrap());
                        if has_walls {
                            world.step_each(RED, &offsets, BLUE)
                        } else {
                            world.shift_each(RED, &offsets)
                        }
                        pair.map(|actor| world.cell(actor))
                    });
                }
            }
        });
    }
    pairs(Offset::EIGHT);
    pairs(Offset::FOUR);
    pairs([-1, 1].map(|cols| Offset::new(0, cols)));
    pairs([-1, 0, 1].map(|rows| Offset::new(rows, 0)));
}

#[test]
fn the_width_of_the_vectors_changes_no_shift() {
    let digests = [false, true].map(|is_narrow| {
        let mut simulation = crowd(300);
        simulation.act(|world| {
            if is_narrow {
                floe_components::host::use_narrow_vectors(world);
            }
            world.scatter(BLUE, 200);
            for _ in 0..30 {
                world.shift_each(RED, &Offset::EIGHT);
                world.step_each(RED, &Offset::FOUR, BLUE);
            }
        });
        simulation.digest()
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_crowd_is_spread_evenly_even_over_a_few_cells_among_many() {
    for side in [2, 200] {
        scattered((Sandbox { rows: side, cols: side, shared: true, wraps: false }, 1, 0, 0)).act(|world| {
            world.spawn_crowd(RED, 3000, |_, cell| cell.row() + cell.col() <= 3, |_| Default::default());
            let mut cells = world.cells(RED);
            assert_even(3, || cells.next().unwrap());
        });
    }
}

#[test]
fn only_those_whom_a_step_moves_are_marked_as_changed() {
    let mut simulation = scattered((Sandbox { rows: 1, cols: 4, shared: true, wraps: false }, 1, 0, 0));
    for (species, col) in [(RED, 1), (BLUE, 2), (RED, 3), (RED, 4)] {
        simulation.place(species, Cell::new(1, col)).unwrap();
    }
    simulation.world_mut().clear_trackers();
    simulation.act(|world| world.step_each(RED, &[Offset::new(0, 1)], BLUE));
    let world = simulation.world_mut();
    let moved: Vec<_> =
        world.query_filtered::<&Position, Changed<Position>>().iter(world).map(|position| **position).collect();
    assert_eq!(moved, [Cell::new(1, 4)]);
}

#[test]
fn turns_by_chance_come_at_that_rate_and_to_each_actor_apart() {
    crowd(1000).act(|world| {
        for chance in [-1.0, 0.0, 0.003, 0.2, 0.5, 0.999, 1.0, 7.0f64] {
            let mut turns = 0.0;
            (0..200).for_each(|_| world.each_by_chance(RED, chance, Order::Fixed, |_, _| turns += 1.0));
            let (chance, all) = (chance.clamp(0.0, 1.0), 200_000.0);
            assert!((turns - chance * all).abs() <= 4.0 * (all * chance * (1.0 - chance)).sqrt(), "{chance}: {turns}");
        }
    });
    crowd(3).act(|world| {
        assert_even(8, || {
            let mut chosen = Vec::new();
            world.each_by_chance(RED, 0.5, Order::Fixed, |world, actor| chosen.push(world.id(actor)));
            chosen
        });
    });
}

#[test]
fn the_test_for_a_turn_is_made_of_the_living_before_the_first() {
    crowd(200).act(|world| {
        let all: Vec<_> = world.actors(RED).collect();
        [3, 64, 65, 130, 199].into_iter().for_each(|slot| world.get_mut::<Memory>(all[slot]).0.push("chosen".into()));
        world.remove(all[65]);
        let mut turns = Vec::new();
        let is_chosen = |Memory(notes): &Memory| !notes.is_empty();
        world.each_where(RED, is_chosen, Order::Fixed, |world, actor| {
            if turns.is_empty() {
                world.get_mut::<Memory>(all[100]).0.push("too late".into());
                world.remove(all[130]);
            }
            turns.push(actor);
        });
        assert_eq!(turns, [all[3], all[64], all[199]]);
    });
}

#[test]
fn whoever_dies_in_a_phase_inside_a_turn_has_no_turn_after_it() {
    crowd(5).act(|world| {
        let (all, mut turns): (Vec<_>, _) = (world.actors(RED).collect(), Vec::new());
        world.each(RED, Order::Fixed, |world, actor| {
            if turns.is_empty() {
                world.each(RED, Order::Fixed, |world, other| {
                    if other == all[2] {
                        world.remove(other)
                    }
                });
                let child = world.spawn_copy(actor);
                assert_eq!(world.actors(RED).nth(2), child);
            }
            turns.push(actor);
        });
        assert_eq!(turns, [all[0], all[1], all[3], all[4]]);
    });
}

#[test]
fn tied_targets_are_equally_likely_after_an_earlier_turn_has_taken_one() {
    let mut simulation = Simulation::new(Sandbox::default(), 2).unwrap();
    simulation.act(|world| {
        let centre = Cell::new(20, 20);
        [Cell::new(1, 1), centre].into_iter().for_each(|cell| drop(world.place(RED, cell)));
        let ring = Offset::FOUR.map(|way| centre + way);
        ring[1..].iter().for_each(|&cell| drop(world.place(BLUE, cell)));
        assert_even(9, || {
            world.place(BLUE, ring[0]).unwrap();
            let mut found = [None; 2];
            world.each(RED, Order::Fixed, |world, seeker| {
                found = found.map(|_| world.nearest(seeker, BLUE, Sight::UNLIMITED));
                world.eat_on(ring[0], BLUE);
            });
            found
        });
    });
}
