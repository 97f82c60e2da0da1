//! The valley's statistics, its expert and its library.

use crate::support::{assert_grid_matches_components, seeded};
use floe::{prelude::*, valley::*};
use proptest::prelude::*;

/// The share of games won and their mean length.
fn record(valley: Valley, games: u64) -> (f64, f64) {
    let mut game = Simulation::new(valley, 0).unwrap();
    let (settings, mut won, mut ticks) = (game.settings().clone(), 0, 0);
    for seed in 0..games {
        game.reset(&settings, seed).unwrap();
        won += u32::from(game.run(10_000).name() == "won");
        ticks += game.tick();
    }
    (f64::from(won) / games as f64, ticks as f64 / games as f64)
}

#[test]
fn a_seed_gives_one_game_whatever_the_vectors_the_games_before_or_who_runs_the_phases() {
    let classic = Valley { player: Player::Classic, ..Valley::default() };
    let mut used = Simulation::new(Valley { penguins: 500, ..classic.clone() }, 9).unwrap();
    used.act(|valley| floe_components::host::use_narrow_vectors(valley));
    let wide = Valley { rows: 30, cols: 40, penguins: 230, ..classic.clone() };
    for valley in [classic, wide] {
        let [mut fresh, mut by_phases] = [(); 2].map(|()| Simulation::new(valley.clone(), 4).unwrap());
        used.reset(fresh.settings(), 4).unwrap();
        by_phases.run_phase(move_player).unwrap();
        by_phases.run_phase(throw_fish).unwrap();
        by_phases.run_phase(move_penguins).unwrap();
        fresh.step();
        assert_eq!(by_phases.to_string(), fresh.to_string());
        assert_eq!(fresh.run(11), used.run(12));
        assert_eq!(fresh.digest(), used.digest());
    }
}

#[test]
fn the_simple_players_fare_as_published() {
    let games = 20_000;
    for (valley, player, won, ticks) in [
        (Valley::default(), Player::Idle, 0.001, 5.16),
        (Valley::default(), Player::Classic, 0.0154, 18.04),
        (Valley::mini(), Player::Classic, 0.685, 57.5),
    ] {
        let found = record(Valley { player, ..valley }, games);
        assert!(
            (found.0 - won).abs() < 3.0 * (won * (1.0 - won) / games as f64).sqrt()
                && (found.1 / ticks - 1.0).abs() < 0.06,
            "{player:?}: {found:?}"
        );
    }
}

#[test]
fn the_expert_wins_most_games_of_any_size() {
    assert!(record(Valley::default(), 30).0 >= 0.6);
    assert!(record(Valley::mini(), 100).0 >= 0.85);
    assert!(record(Valley { rows: 20, cols: 25, penguins: 100, ..Valley::default() }, 5).0 >= 0.8);
    assert_eq!(
        record(Valley { rows: 300, cols: 300, penguins: 5, protrusion_density: 0.0, ..Valley::default() }, 1).0,
        1.0
    );
}

#[test]
fn the_expert_cannot_see_the_dice_and_asking_it_changes_nothing() {
    for seed in 0..10 {
        let mut game = Game::deal(10, 12, 50, seed).unwrap();
        let (digest, advice) = (game.digest(), game.advice(Player::Expert, Orders::default()).unwrap());
        assert_eq!(game.digest(), digest);
        game.reseed(seed + 100);
        assert_eq!(game.advice(Player::Expert, Orders::default()).unwrap(), advice);
    }
}

#[test]
fn the_chance_to_survive_is_what_happens() {
    let mut game = Game::deal(4, 4, 14, 3).unwrap();
    let start = game.snapshot().unwrap();
    for (step, throw) in Move::ALL.into_iter().flat_map(|step| [0, 5, 10, 3].map(|throw| (step, Throw::ALL[throw]))) {
        let survives = |&seed: &u64| {
            game.restore(&start).unwrap();
            game.reseed(seed);
            game.play(Play { step, throw }.into());
            game.ending() != Some("lost")
        };
        let survived = (0..1000).filter(survives).count() as f64 / 1000.0;
        game.restore(&start).unwrap();
        assert!((survived - game.survival_chance(Play { step, throw }).unwrap()).abs() < 0.05, "{step} {throw}");
    }
}

#[test]
fn an_impossible_valley_is_refused_and_nothing_changes() {
    let (mut game, at) = (Game::empty(2, 3, 1).unwrap(), Cell::new);
    assert!(game.move_player(Move::Stand).is_err() && game.player().is_none());
    let (player, rock) = (game.add_player(at(1, 1)).unwrap(), game.add_protrusion(at(1, 2)).unwrap());
    let pip = game.add_penguin(at(2, 1), KING).unwrap();
    let digest = game.digest();
    for cell in [at(0, 1), at(3, 1), at(1, 1), at(1, 2)] {
        assert!(game.add_penguin(cell, GENTOO).is_err() && game.add_protrusion(cell).is_err(), "{cell}");
    }
    assert!(
        game.add_protrusion(at(2, 1)).is_err()
            && game.add_player(at(2, 3)).is_err()
            && game.add_penguin(at(2, 3), PLAYER).is_err()
    );
    assert!(
        game.move_penguin(rock, Urge::Free).is_err()
            && Game::deal(1, 1, 1, 1).is_err()
            && Game::empty(0, 3, 1).is_err()
    );
    assert_eq!(
        (game.digest(), game.size(), game.penguins_on(at(2, 1)), game.has_protrusion(at(1, 2))),
        (digest, (2, 3), 1, true)
    );

    game.move_penguin(pip, Urge::Forced(Direction::North)).unwrap();
    assert_eq!(
        (game.is_alive(player), game.position(player), game.to_string()),
        (false, Some(at(1, 1)), "X * .\n. . .\n".into())
    );
    assert!(game.kill_player().is_err() && game.add_player(at(2, 3)).is_err());
    while game.is_alive(pip) {
        game.move_penguins("kn".parse().unwrap());
    }
    assert_eq!(
        (game.position(pip), game.health(pip), game.penguin_count(), game.ending()),
        (None, None, 0, Some("lost"))
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn nobody_ever_stands_on_rock(
        rows in 1..9u32, cols in 2..9u32, penguins in 0..30u32, density in prop_oneof![Just(1.0), 0.0..1.0], seed: u64,
    ) {
        let valley = Valley { rows, cols, penguins, protrusion_density: density, ..Valley::default() };
        let mut game = Game::from(Simulation::new(Valley { player: Player::Classic, ..valley }, seed).unwrap());
        prop_assert_eq!((game.penguin_count(), game.grid().count(PROTRUSION)), (penguins, valley.protrusions()));
        for _ in 0..20 {
            let grid = game.grid();
            prop_assert!(grid.cells(PROTRUSION | PLAYER).all(|cell| grid.count_on(cell, Group::ALL) == 1));
            assert_grid_matches_components(&game);
            game.step();
        }
    }
}
