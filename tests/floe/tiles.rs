//! Worlds that are large enough to be worked in tiles.

use crate::support::assert_grid_matches_components;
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
