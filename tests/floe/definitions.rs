//! Each verb beside its plain definition: the same result, and the same draws from the dice. The definitions know only
//! who lives and where, so no index and no threshold can show in a run.

use crate::{
    support::{assert_grid_matches_components, seeded},
    verbs::{BLUE, RED, Sandbox, scattered, squared, worlds},
};
use floe::prelude::*;
use proptest::prelude::*;
use std::collections::BTreeSet;

/// Runs a definition on a copy of the dice, and then the verb.
#[track_caller]
fn assert_alike<T: PartialEq + std::fmt::Debug>(
    world: &mut Actors<<Sandbox as Model>::Components>,
    definition: impl FnOnce(&Grid, &mut Dice) -> T,
    verb: impl FnOnce(&mut Actors<<Sandbox as Model>::Components>) -> T,
) {
    let mut dice = world.dice().clone();
    let expected = definition(world, &mut dice);
    assert_eq!((verb(world), &*world.dice()), (expected, &dice));
}

/// One draw, even from nothing.
fn pick<T: Copy>(items: &[T], dice: &mut Dice) -> Option<T> {
    items.get(dice.below(items.len() as u32) as usize).copied()
}

fn on(grid: &Grid, cell: Cell, species: Species) -> Vec<Actor> {
    let mut found: Vec<_> = grid.actors(species).filter(|&actor| grid.cell(actor) == cell).collect();
    found.reverse();
    found
}

fn pick_among(found: &[Actor], dice: &mut Dice) -> Option<Actor> {
    if found.len() > 1 { pick(found, dice) } else { found.first().copied() }
}

fn nearest(grid: &Grid, seeker: Actor, species: Species, sight: f64, dice: &mut Dice) -> Option<Cell> {
    let distance = |cell| squared(grid.shape(), grid.cell(seeker), cell);
    let others = grid.actors(species).filter(|&other| other != seeker).map(|other| grid.cell(other));
    let seen: BTreeSet<Cell> = others.filter(|&cell| f64::from(distance(cell)) < sight * sight).collect();
    let least = seen.iter().map(|&cell| distance(cell)).min();
    pick(&Vec::from_iter(seen.into_iter().filter(|&cell| Some(distance(cell)) == least)), dice)
}

/// Where it ends, after how many steps, and whom it eats.
fn walk(
    grid: &Grid,
    walker: Actor,
    (aim, steps, prey, diagonals): (Aim, u32, Option<Species>, bool),
    dice: &mut Dice,
) -> (Cell, u32, Option<Actor>) {
    let (shape, mut cell) = (grid.shape(), grid.cell(walker));
    let others = |cell, species| Vec::from_iter(on(grid, cell, species).into_iter().filter(|&other| other != walker));
    let food = |cell| prey.map_or(Vec::new(), |prey| others(cell, prey));
    let has_room = |cell| shape.is_shared() || [RED, BLUE].iter().all(|&species| others(cell, species).is_empty());
    let cost = |cell| match aim {
        Aim::Random => 0,
        Aim::Toward(target) => i64::from(squared(shape, cell, target)),
        Aim::Away(threat) => -i64::from(squared(shape, cell, threat)),
    };
    for taken in 0..steps {
        let ways = Offset::EIGHT.into_iter().filter(|way| diagonals || Offset::FOUR.contains(way));
        let neighbours = ways.filter_map(|way| shape.neighbour(cell, way)).filter(|&to| to != cell);
        let mut open: Vec<_> = neighbours.filter(|&to| has_room(to) || !food(to).is_empty()).collect();
        let least = open.iter().map(|&to| cost(to)).min();
        open.retain(|&to| Some(cost(to)) == least);
        if open.is_empty() || aim == Aim::Toward(cell) {
            return (cell, taken, None);
        }
        cell = dice.pick(&open);
        if let Some(eaten) = pick_among(&food(cell), dice) {
            return (cell, taken + 1, Some(eaten));
        }
    }
    (cell, steps, None)
}

/// The row from the top of one draw, and the column from what is left of it.
fn random_cell(shape: Shape, dice: &mut Dice) -> Cell {
    let row = u128::from(dice.bits()) * u128::from(shape.rows());
    let col = u128::from(row as u64) * u128::from(shape.cols());
    Cell::new((row >> 64) as i32 + 1, (col >> 64) as i32 + 1)
}

fn random_empty_cell(grid: &Grid, dice: &mut Dice) -> Option<Cell> {
    let (shape, taken): (_, BTreeSet<_>) = (grid.shape(), grid.cells(Group::ALL).collect());
    let mut own: Dice = serde_json::from_value(dice.bits().into()).unwrap();
    let is_empty = |cell: &Cell| !taken.contains(cell);
    let tried = (0..64).map(|_| random_cell(shape, &mut own)).find(is_empty);
    tried.or_else(|| pick(&Vec::from_iter(shape.cells().filter(is_empty)), &mut own))
}

fn random_empty_near(grid: &Grid, centre: Cell, reach: Neighbourhood, dice: &mut Dice) -> Option<Cell> {
    let taken: BTreeSet<_> = grid.cells(Group::ALL).collect();
    pick(&Vec::from_iter(grid.shape().neighbours(centre, reach).filter(|cell| !taken.contains(cell))), dice)
}

/// One turn in which a random verb is checked, and changes the world for the next.
fn check_a_verb(world: &mut Actors<<Sandbox as Model>::Components>, actor: Actor, choices: &mut Dice) {
    let (shape, from, species) = (world.shape(), world.cell(actor), choices.pick(&[RED, BLUE, BLUE]));
    match choices.below(9) {
        0..3 => {
            let sight = choices.pick(&[0.0, 1.0, 1.5, 3.0, 4.0, 4.1, 9.0, 40.0, 181.0, 182.0, 1e5]);
            let verb = |world: &mut Actors<_>| world.nearest(actor, species, Sight::closer_than(sight));
            assert_alike(world, |grid, dice| nearest(grid, actor, species, sight, dice), verb);
        }
        3..5 => {
            let near = shape.shift(from, Offset::new(choices.below(7) as i32 - 3, choices.below(7) as i32 - 3));
            let target = if choices.chance(0.5) { near } else { random_cell(shape, choices) };
            let aim = choices.pick(&[Aim::Random, Aim::Toward(target), Aim::Away(target)]);
            let (steps, prey, diagonals) =
                (choices.below(6), choices.chance(0.6).then_some(species), choices.chance(0.7));
            let how = prey.into_iter().fold(Walk::new(aim).steps(steps), Walk::eating);
            assert_alike(
                world,
                |grid, dice| walk(grid, actor, (aim, steps, prey, diagonals), dice),
                |world| {
                    let walked = world.walk(actor, if diagonals { how } else { how.without_diagonals() });
                    (world.cell(actor), walked.steps, walked.ate)
                },
            );
        }
        5 => assert_alike(world, random_empty_cell, |world| world.jump(actor)),
        6 => assert_alike(
            world,
            |grid, dice| match shape.is_shared() {
                true => Some(from),
                false => random_empty_near(grid, from, Neighbourhood::Eight(1), dice),
            },
            |world| world.spawn_copy(actor).map(|child| world.cell(child)),
        ),
        7 => assert_alike(
            world,
            |grid, dice| if shape.is_shared() { Some(random_cell(shape, dice)) } else { random_empty_cell(grid, dice) },
            |world| world.spawn_anywhere(species, |_| Default::default()).map(|born| world.cell(born)),
        ),
        _ => {
            assert_alike(world, |grid, _| on(grid, from, species), |world| world.on(from, species).collect());
            assert_alike(
                world,
                |grid, dice| pick_among(&on(grid, from, species), dice),
                |world| world.eat_on(from, species),
            );
        }
    }
}

fn check_turns(world: (Sandbox, u64, u32, u32), is_narrow: bool) -> Simulation<Sandbox> {
    let (mut choices, mut simulation) = (Dice::keyed(world.1, 0), scattered(world));
    simulation.act(|world| {
        if is_narrow {
            floe_components::host::use_narrow_vectors(world);
        }
        for group in [RED.into(), BLUE.into(), Group::ALL] {
            let mut turns = 0..100;
            world.each(group, Order::Shuffled, |world, actor| {
                turns.next().into_iter().for_each(|_| check_a_verb(world, actor, &mut choices));
            });
        }
    });
    simulation
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_verb_does_and_draws_as_its_definition(world in worlds(), is_narrow: bool) {
        assert_grid_matches_components(&check_turns(world, is_narrow));
    }

    #[test]
    fn turns_come_in_slot_order_or_its_shuffle_and_chances_are_drawn_first(world in worlds(), chance in 0.0..1.0) {
        scattered(world).act(|world| {
            world.each_by_chance(Group::ALL, 0.2, Order::Fixed, |world, actor| world.remove(actor));
            let chosen = |grid: &Grid, dice: &mut Dice| {
                let mut turns: Vec<_> = grid.actors(Group::ALL).filter(|_| dice.chance(chance)).collect();
                dice.shuffle(&mut turns);
                turns
            };
            assert_alike(world, chosen, |world| {
                let mut turns = Vec::new();
                world.each_by_chance(Group::ALL, chance, Order::Shuffled, |_, actor| turns.push(actor));
                turns
            });
        });
    }

    #[test]
    fn a_species_steps_at_once_as_it_would_one_by_one(world in worlds(), is_narrow: bool) {
        // On a torus they go one by one, and with no walls they show the offset of each slot.
        let (sandbox, seed, red, blue) = world;
        let mut open = Simulation::new(Sandbox { rows: 3, cols: 3, wraps: true, shared: true }, 0).unwrap();
        let mut simulation = scattered((sandbox, seed, red, blue));
        let (mut twin, dice) = (Simulation::new(Sandbox::default(), 0).unwrap(), simulation.act(|world| world.dice().clone()));
        twin.restore(&simulation.snapshot().unwrap()).unwrap();
        let offsets: Vec<Offset> = open.act(|world| {
            (0..red).for_each(|_| drop(world.place(RED, Cell::new(2, 2))));
            *world.dice() = dice;
            world.step_each(RED, &Offset::EIGHT, BLUE);
            world.cells(RED).map(|cell| cell - Cell::new(2, 2)).collect()
        });
        simulation.act(|world| {
            if is_narrow {
                floe_components::host::use_narrow_vectors(world);
            }
            world.step_each(RED, &Offset::EIGHT, BLUE);
        });
        twin.act(|world| {
            let mut offsets = offsets.into_iter();
            world.dice().bits();
            world.each(RED, Order::Fixed, |world, actor| _ = world.step(actor, offsets.next().unwrap(), BLUE));
        });
        prop_assert_eq!(simulation.digest(), twin.digest());
    }
}

#[test]
fn so_it_does_in_worlds_too_large_for_the_cache() {
    for (wraps, shared) in [(false, false), (true, false), (false, true)] {
        for (side, red, blue) in [(1025, 40, 30), (1025, 2000, 3), (300, 66_000, 4000)] {
            check_turns((Sandbox { rows: side, cols: side, wraps, shared }, 1, red, blue), false);
        }
    }
}
