//! The search on made-up responses whose edges are known.

use super::{Goal, Question, fit::Estimate, search::Search};
use crate::Dice;

/// The ranges found from 0 to 100, where a response must be at least `level`.
fn ranges(
    level: f64,
    is_whole: bool,
    seed: u64,
    response: impl Fn(f64, &mut Dice) -> f64,
) -> Vec<[Option<Estimate>; 2]> {
    let goals = vec![Goal { name: "response".into(), column: 1, level, is_floor: true }];
    let (question, mut dice) = (
        Question { parameter: "x", low: 0.0, high: 100.0, is_whole, goals, within: 0.25, most_runs: 700 },
        Dice::new(seed),
    );
    let mut laboratory =
        |values: &[f64]| Ok(values.iter().map(|&value| vec![1.0, response(value, &mut dice)]).collect());
    let search = Search::run(&question, &mut laboratory).unwrap();
    assert!(search.runs <= question.most_runs);
    search.spans().into_iter().map(|span| span.map(|edge| edge.map(|edge| search.shown(&edge)))).collect()
}

#[track_caller]
fn assert_covered(edge: f64, level: f64, response: impl Fn(f64, &mut Dice) -> f64) {
    let covers = |&seed: &u64| matches!(ranges(level, false, seed, &response)[..], [[Some(found), None]] if (found.low..=found.high).contains(&edge));
    let covered = (0..200).filter(covers).count();
    println!("covered in {covered} of 200");
    assert!(covered >= 180);
}

#[test]
fn the_interval_covers_the_edge_of_a_share() {
    assert_covered(50.0, 0.5, |x, dice| dice.chance(x / 100.0).into());
}

#[test]
fn the_interval_covers_the_edge_of_a_share_near_one() {
    assert_covered(40.0 + 3.0 * 19f64.ln(), 0.95, |x, dice| dice.chance(1.0 / (1.0 + ((40.0 - x) / 3.0).exp())).into());
}

#[test]
fn the_interval_covers_the_edge_of_a_curved_and_noisy_mean() {
    assert_covered(30.0, 900.0, |x, dice| x * x * (0.5 + dice.fraction()));
}

#[test]
fn the_interval_covers_the_edge_of_a_step() {
    for level in [225.0, 262.0] {
        assert_covered(37.3, level, |x, dice| if x < 37.3 { 217.0 } else { 270.0 } + 30.0 * (dice.fraction() - 0.5));
    }
    assert_covered(7.0, 7.0, |x, _| x.floor());
}

#[test]
fn a_whole_parameter_gets_the_first_value_that_meets_the_goal() {
    for (level, first) in [(1369.0, 37.0), (1380.0, 38.0)] {
        assert!(matches!(ranges(level, true, 1, |x, _| x * x)[..], [[Some(found), None]] if found.value == first));
    }
    assert!(
        matches!(ranges(0.5, true, 1, |x, _| (x >= 61.0).into())[..], [[Some(found), None]] if found.value == 61.0)
    );
}

#[test]
fn no_range_and_two_ranges_are_told_apart_from_one() {
    assert!(ranges(2.0, false, 1, |_, dice| dice.fraction()).is_empty());
    assert!(matches!(ranges(-1.0, false, 1, |_, dice| dice.fraction())[..], [[None, None]]));
    let found = ranges(20.5, false, 1, |x, dice| (x - 50.0).abs() + dice.fraction());
    assert!(
        matches!(found[..], [[None, Some(a)], [Some(b), None]] if (a.value - 30.0).abs() < 0.3 && (b.value - 70.0).abs() < 0.3),
        "{found:?}"
    );
}
