//! The metrics over time, across the runs of a few combinations.

use super::{
    plan::{Design, Manifest},
    statistics::Tally,
};
use crate::{
    Colour,
    pictures::{Chart, Line, Point},
};
use std::collections::BTreeMap;

/// Without `--series`, the runs of a combination whose course is kept.
pub(super) const SAMPLED_RUNS: u64 = 30;
const COMBINATIONS: u64 = 6;

/// Whether a combination is among those, evenly spread, that are drawn over time.
pub(super) fn is_drawn(design: &Design, combination: u64) -> bool {
    (0..COMBINATIONS).any(|place| place * (design.combinations() - 1) / (COMBINATIONS - 1) == combination)
}

/// All of the first 64 steps, and then 32 for each doubling, since nobody knows beforehand how long a run will be.
#[inline]
pub(super) fn is_sampled(step: u64) -> bool {
    step.leading_zeros() + step.trailing_zeros() >= u64::BITS - 6
}

/// For each tick, a tally of each metric over the runs that reach it.
#[derive(Clone, Default)]
pub(super) struct Course(BTreeMap<u64, (u64, Vec<Tally>)>);

impl Course {
    pub fn note(&mut self, tick: u64, metrics: &[f64]) {
        let (runs, tallies) = self.0.entry(tick).or_insert_with(|| (0, vec![Tally::default(); metrics.len()]));
        *runs += 1;
        tallies.iter_mut().zip(metrics).for_each(|(tally, &value)| tally.add(value));
    }
}

/// A figure for each metric, and one of how many runs are still going.
pub(super) fn figures(manifest: &Manifest, courses: &[(String, Course)]) -> Vec<(String, String)> {
    let chart = |title: String, up: &str, point: &dyn Fn(f64, u64, &[Tally]) -> Point| {
        let lines = courses.iter().enumerate().map(|(place, (name, course))| {
            let points = course.0.iter().map(|(&tick, (runs, tallies))| point(tick as f64, *runs, tallies));
            Line { name: name.clone(), colour: Colour::nth(place), points: points.collect() }
        });
        Chart { title, across: "tick".into(), up: up.into(), lines: lines.collect(), ..Chart::default() }.svg()
    };
    let metrics =
        manifest.design.metrics.iter().zip(&manifest.described).enumerate().map(|(place, (name, described))| {
            let point = |x, _, tallies: &[Tally]| Point {
                x,
                y: tallies[place].mean(),
                band: Some(tallies[place].interval(described.is_yes_or_no)),
            };
            (format!("{name}-over-time"), chart(described.about.trim_end_matches('.').into(), name, &point))
        });
    [(
        "runs-still-going".into(),
        chart("Runs still going".into(), "runs", &|x, runs, _| Point { x, y: runs as f64, band: None }),
    )]
    .into_iter()
    .chain(metrics)
    .collect()
}
