//! The search on made-up responses whose edges are known.

use super::{Estimate, Goal, Question, Verdict, search::Search};
use crate::Dice;

/// A search from 0 to 100, where each of the responses must be at least its level.
fn search<const N: usize>(
    levels: [f64; N],
    is_whole: bool,
    most_runs: u64,
    seed: u64,
    responses: impl Fn(f64, &mut Dice) -> [f64; N],
) -> (Verdict, Vec<[Option<Estimate>; 2]>) {
    let goals =
        (1..).zip(levels).map(|(column, level)| Goal { name: "response".into(), column, level, is_floor: true });
    let question =
        Question { parameter: "x", low: 0.0, high: 100.0, is_whole, goals: goals.collect(), within: 0.25, most_runs };
    let mut dice = Dice::new(seed);
    let mut sampler =
        |values: &[f64]| Ok(values.iter().map(|&value| [&[1.0][..], &responses(value, &mut dice)].concat()).collect());
    let search = Search::run(&question, &mut sampler).unwrap();
    assert!(search.runs <= most_runs && (search.verdict() != Verdict::Unclear || search.runs + 10 > most_runs));
    (
        search.verdict(),
        search.spans().into_iter().map(|span| span.map(|edge| edge.map(|edge| search.shown(&edge)))).collect(),
    )
}

/// An unclear verdict matches no answer.
fn ranges(
    level: f64,
    is_whole: bool,
    seed: u64,
    response: impl Fn(f64, &mut Dice) -> f64,
) -> Vec<[Option<Estimate>; 2]> {
    let (verdict, ranges) = search([level], is_whole, 700, seed, |x, dice| [response(x, dice)]);
    if verdict == Verdict::Unclear { vec![[None; 2]; 9] } else { ranges }
}

/// Over 200 seeds, the verdict may be wrong in 10 and must be right in `least_right`.
#[track_caller]
fn assert_verdicts<const N: usize>(
    name: &str,
    truth: Verdict,
    least_right: usize,
    levels: [f64; N],
    responses: impl Fn(f64, &mut Dice) -> [f64; N],
) {
    let verdicts: Vec<Verdict> = (0..200).map(|seed| search(levels, false, 2000, seed, &responses).0).collect();
    let [right, unclear] =
        [truth, Verdict::Unclear].map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
    println!("{name}: {right} right, {unclear} unclear, {} wrong", 200 - right - unclear);
    assert!(right >= least_right && right + unclear >= 190);
}

fn share(chance: impl Fn(f64) -> f64) -> impl Fn(f64, &mut Dice) -> [f64; 1] {
    move |x, dice| [dice.chance(chance(x)).into()]
}

#[test]
fn the_verdict_on_a_rare_share_is_seldom_wrong() {
    assert_verdicts("rises to 0.082 for 0.06", Verdict::OneRange, 60, [0.06], share(|x| 0.082 * (x / 100.0).powf(2.5)));
    assert_verdicts("rises to 0.05 for 0.06", Verdict::None, 0, [0.06], share(|x| 0.05 * (x / 100.0).powf(2.5)));
    assert_verdicts("rises to 0.02 for 0.06", Verdict::None, 100, [0.06], share(|x| 0.02 * (x / 100.0).powf(2.5)));
}

#[test]
fn the_verdict_on_a_flat_share_is_seldom_wrong() {
    assert_verdicts("0.45 for 0.5", Verdict::None, 0, [0.5], share(|_| 0.45));
    assert_verdicts("0.2 for 0.5", Verdict::None, 190, [0.5], share(|_| 0.2));
    assert_verdicts("0.6 for 0.5", Verdict::OneRange, 150, [0.5], share(|_| 0.6));
}

#[test]
fn the_verdict_on_a_peak_or_a_dip_is_seldom_wrong() {
    let noise = |dice: &mut Dice| 4.0 * (dice.fraction() - 0.5);
    let peak = |height: f64| move |x: f64, dice: &mut Dice| [height - ((x - 50.0) / 25.0).powi(2) + noise(dice)];
    assert_verdicts("a peak a quarter sd above", Verdict::OneRange, 150, [0.0], peak(0.3));
    assert_verdicts("a peak a quarter sd below", Verdict::None, 150, [0.0], peak(-0.3));
    assert_verdicts("a dip a quarter sd below", Verdict::SeveralRanges, 100, [0.0], |x, dice| [-peak(0.3)(x, dice)[0]]);
    assert_verdicts("a dip a quarter sd above", Verdict::OneRange, 150, [0.0], |x, dice| [-peak(-0.3)(x, dice)[0]]);
}

#[test]
fn the_verdict_between_two_goals_is_seldom_wrong() {
    let two = |gap: f64| {
        move |x: f64, dice: &mut Dice| [x - 52.0, 52.0 + gap - x].map(|mean| mean + 10.0 * (dice.fraction() - 0.5))
    };
    assert_verdicts("two edges 1 apart", Verdict::OneRange, 150, [0.0, 0.0], two(1.0));
    assert_verdicts("two edges crossed by 1", Verdict::None, 150, [0.0, 0.0], two(-1.0));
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
fn an_end_where_every_run_meets_the_goal_gets_enough_runs_to_say_so() {
    let goals = vec![Goal { name: "response".into(), column: 1, level: 0.5, is_floor: true }];
    let question =
        Question { parameter: "x", low: 0.0, high: 100.0, is_whole: false, goals, within: 0.25, most_runs: 2000 };
    let mut sampler = |values: &[f64]| Ok(values.iter().map(|&x| vec![1.0, (x > 40.0).into()]).collect());
    assert!(Search::run(&question, &mut sampler).unwrap().clearly_holds_at(100.0));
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
