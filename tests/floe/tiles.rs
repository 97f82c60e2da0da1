//! Worlds that are large enough to be worked in tiles.

use crate::{
    support::assert_grid_matches_components,
    verbs::{BLUE, RED, Sandbox},
};
use floe::{prelude::*, sea::*};

fn large_sea(exact_order: bool) -> Simulation<Sea> {
    Simulation::new(Sea { scale: 31, exact_order, ..Sea::default() }, 1).unwrap()
}

#[test]
fn threads_vectors_and_a_snapshot_change_nothing() {
    let digests = [1, 2, 7].map(|threads| {
        let mut sea = large_sea(false);
        sea.set_threads(threads);
        sea.run(5);
        match threads {
            2 => sea.act(|sea| floe_components::host::use_narrow_vectors(sea)),
            7 => {
                let snapshot = sea.snapshot().unwrap();
                sea.run(2);
                sea.restore(&snapshot).unwrap();
            }
            _ => assert_grid_matches_components(&sea),
        }
        sea.run(5);
        sea.digest()
    });
    assert_eq!(digests, [digests[0]; 3]);
}

#[test]
fn tiles_keep_the_numbers_of_exact_order() {
    // The fish of one run differ from another's by more than the bound.
    let [tiled, exact] = [false, true].map(|exact_order| {
        let (mut sea, mut sums) = (large_sea(exact_order), [0.0; 4]);
        for seed in 1..=4 {
            sea = Simulation::new(sea.params().clone(), seed).unwrap();
            sea.run(60);
            sums.iter_mut()
                .zip(["penguins", "fish", "kills", "fish_eaten"])
                .for_each(|(sum, metric)| *sum += sea.mean(metric).unwrap());
        }
        (sea.digest(), sums)
    });
    assert!(
        tiled.0 != exact.0 && tiled.1.iter().zip(exact.1).all(|(tiled, exact)| (tiled / exact - 1.0).abs() < 0.02),
        "{tiled:?} {exact:?}"
    );
}

#[test]
fn a_sea_of_512_cells_a_side_keeps_its_exact_order() {
    let digests = [false, true].map(|exact_order| {
        let mut sea = Simulation::new(Sea { rows: 512, cols: 512, exact_order, ..Sea::default() }, 1).unwrap();
        (sea.run(5), sea.digest())
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn each_actor_gets_one_turn_and_births_keep_within_the_maximum() {
    let mut sea = large_sea(false);
    let (fish, most) = (sea.grid().count(FISH), sea.grid().most(PENGUIN));
    sea.act(|sea| {
        sea.each_within(Reach::cells(4), FISH | PENGUIN, Order::Shuffled, |sea, actor| {
            sea.get_mut::<Kills>(actor).0 += 1;
            sea.walk(actor, Walk::new(Aim::Random).steps(3));
            if sea.species(actor) == PENGUIN {
                sea.spawn_copy(actor);
                sea.spawn_anywhere(PENGUIN, |_| (Health::FULL, Kills(1)));
            }
        });
    });
    assert_grid_matches_components(&sea);
    let view = sea.view();
    assert!(view.actors(FISH | PENGUIN).all(|actor| *view.get::<Kills>(actor) == Kills(1)));
    assert!(view.count(FISH) == fish && (most - most / 50..=most).contains(&view.count(PENGUIN)));
}

#[test]
fn a_turn_in_a_tile_knows_its_actors_id() {
    large_sea(false).act(|sea| {
        let ids = std::sync::Mutex::new(Vec::new());
        sea.each_within(Reach::cells(1), PENGUIN, Order::Fixed, |sea, penguin| {
            ids.lock().unwrap().push(sea.id(penguin))
        });
        let mut ids = ids.into_inner().unwrap();
        ids.sort();
        assert!(ids.into_iter().map(|id| sea.find(id)).eq(sea.actors(PENGUIN).map(Some)));
    });
}

#[test]
#[should_panic = "beyond its `Reach`"]
fn a_turn_that_looks_too_far_is_told_so() {
    large_sea(false).act(|sea| {
        sea.each_within(Reach::cells(2), PENGUIN, Order::Fixed, |sea, penguin| {
            sea.nearest(penguin, FISH, Sight::UNLIMITED);
        });
    });
}

fn board(side: u32, fill: impl Fn(Cell) -> Option<Species>) -> Simulation<Sandbox> {
    let mut board = Simulation::new(Sandbox { rows: side, cols: side, ..Sandbox::default() }, 1).unwrap();
    board.act(|board| {
        board
            .shape()
            .cells()
            .for_each(|cell| fill(cell).into_iter().for_each(|species| drop(board.place(species, cell))));
    });
    board
}

#[test]
fn on_a_full_grid_a_birth_can_take_the_cell_of_a_death() {
    board(520, |cell| Some(if cell.col() % 2 == 1 { RED } else { BLUE })).act(|board| {
        board.each_within(Reach::cells(1), RED, Order::Fixed, |board, red| {
            let east = board.cell(red) + Offset::new(0, 1);
            board.eat_on(east, BLUE).unwrap();
            board.spawn(RED, east, Default::default()).unwrap();
            assert_eq!(board.spawn_anywhere(BLUE, |_| Default::default()), None);
        });
        assert_eq!(board.count(RED), 520 * 520);
    });
}

#[test]
fn the_last_room_for_a_birth_goes_to_the_south_as_often_as_to_the_north() {
    let mut board = board(1500, |cell| (cell.row() % 100 == 50 && cell.col() == 9).then_some(RED));
    let rows = board.act(|board| {
        floe_components::host::set_most(board, BLUE, 1);
        Vec::from_iter((0..200).filter_map(|_| {
            board.each_within(Reach::cells(1), RED, Order::Fixed, |board, red| {
                _ = board.spawn(BLUE, board.cell(red) + Offset::new(0, 1), Default::default());
            });
            let born = board.actors(BLUE).next()?;
            let row = board.cell(born).row();
            board.remove(born);
            Some(row)
        }))
    });
    let in_the_south = rows.iter().filter(|&&row| row > 700).count();
    assert!(rows.len() == 200 && (70..=130).contains(&in_the_south), "{rows:?}");
}

#[test]
fn actors_that_push_each_other_over_a_tiles_edge_keep_the_grid_true() {
    let mut board = board(520, |cell| (cell.col() % 4 == 0 && cell.row() % 8 == 0).then_some(RED));
    for _ in 0..4 {
        board.act(|board| {
            board.each_within(Reach::cells(8), RED, Order::Shuffled, |board, red| {
                let [near, far] = [4, 8].map(|cols| board.cell(red) + Offset::new(0, cols));
                board
                    .pick_on(near, RED)
                    .into_iter()
                    .for_each(|other| _ = board.move_to(other, far + Offset::new(1, 0)));
                _ = board.move_to(red, far + Offset::new(-1, 0));
            });
        });
        assert_grid_matches_components(&board);
    }
}

#[test]
fn prey_that_is_born_elsewhere_is_not_found_before_it_has_a_cell() {
    let hunters_and_prey =
        |cell: Cell| [RED, BLUE, RED].get(cell.col() as usize % 32).copied().filter(|_| cell.row() == 9);
    board(520, hunters_and_prey).act(|board| {
        board.each_within(Reach::cells(2), RED, Order::Fixed, |board, red| {
            if let Some(cell) = board.nearest(red, BLUE, Sight::closer_than(2.0)) {
                board.eat_on(cell, BLUE).unwrap();
                board.spawn_anywhere(BLUE, |_| Default::default());
            }
        });
    });
}
