//! One seed, one run.

use crate::{
    sea::seas,
    support::{assert_grid_matches_components, floe, seeded},
};
use floe::{Digest, prelude::*, sea::*};
use proptest::prelude::*;

fn digest_after(params: &Sea, seed: u64, ticks: u64) -> Digest {
    let mut sea = Simulation::new(params.clone(), seed).unwrap();
    (0..ticks).for_each(|_| sea.step());
    sea.digest()
}

#[test]
fn a_seed_gives_the_same_run_in_every_build_watched_or_not() {
    let digest = "e44850d8a0173163";
    assert_eq!(digest_after(&Sea::default(), 1, 300).to_string(), digest);
    assert_eq!(floe("run sea --seed 1 --ticks 300 --json").json()["digest"], digest);
    assert!(floe("watch sea --seed 1 --ticks 300").ok().contains(digest));
    assert_ne!(digest_after(&Sea::default(), 2, 300).to_string(), digest);
}

#[derive(Component)]
struct Tagged;

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_restored_or_reset_run_goes_on_as_the_straight_one(params in seas(), other in seas(), seed: u64, ticks in 0..30u64) {
        let mut sea = Simulation::new(params.clone(), seed).unwrap();
        (0..ticks).for_each(|_| sea.step());
        let mut used = Simulation::new(other, 5).unwrap();
        used.run(20);
        used.restore(&sea.snapshot().unwrap()).unwrap();
        assert_grid_matches_components(&used);
        for sea in [&mut sea, &mut used] {
            (0..20).for_each(|_| sea.step());
            prop_assert_eq!(sea.digest(), digest_after(&params, seed, ticks + 20));
        }
        prop_assert!(sea.means().eq(used.means()));
        used.reset(sea.settings(), 9).unwrap();
        (0..20).for_each(|_| used.step());
        prop_assert_eq!(used.digest(), digest_after(&params, 9, 20));
    }

    #[test]
    fn the_width_of_the_vectors_changes_nothing(params in seas(), seed: u64) {
        let mut sea = Simulation::new(params.clone(), seed).unwrap();
        sea.act(|sea| floe_components::host::use_narrow_vectors(sea));
        (0..30).for_each(|_| sea.step());
        prop_assert_eq!(sea.digest(), digest_after(&params, seed, 30));
    }
}

#[test]
fn tagging_a_penguin_leaves_the_run_unchanged() {
    let mut sea = Simulation::new(Sea::default(), 3).unwrap();
    for tick in 0..200 {
        let penguin = sea.grid().actors(PENGUIN).nth(tick % 5).and_then(|penguin| sea.grid().entity(penguin)).unwrap();
        match tick % 7 {
            0 => drop(sea.world_mut().entity_mut(penguin).insert(Tagged)),
            5 => drop(sea.world_mut().entity_mut(penguin).remove::<Tagged>()),
            _ => {}
        }
        sea.step();
        assert_grid_matches_components(&sea);
    }
    assert_eq!(sea.digest(), digest_after(&Sea::default(), 3, 200));
}

#[test]
fn tagging_the_grids_own_entity_leaves_the_run_unchanged() {
    let mut sea = Simulation::new(Sea::default(), 3).unwrap();
    let world = sea.world_mut();
    let grid = world.query_filtered::<Entity, With<Grid>>().single(world).unwrap();
    world.entity_mut(grid).insert(Tagged);
    sea.run(20);
    assert_eq!(sea.digest(), digest_after(&Sea::default(), 3, 20));
}

#[test]
fn a_simulation_can_move_to_another_thread() {
    let mut sea = Simulation::new(Sea::default(), 4).unwrap();
    let digest = std::thread::spawn(move || (sea.run(50), sea.digest()).1).join().unwrap();
    assert_eq!(digest, digest_after(&Sea::default(), 4, 50));
}
