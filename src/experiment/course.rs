//! The metrics over time, across the runs of a few combinations.

use super::{
    manifest::{Design, Manifest},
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

/// Whether a run has rows in the series, or in the sample of it.
pub(super) fn has_series(design: &Design, run: u64) -> bool {
    design.series.is_some() || run / design.combinations() < SAMPLED_RUNS && is_drawn(design, design.run(run).0)
}

/// All of the first 64 steps, and then 32 for each doubling, since nobody knows beforehand how long a run will be.
#[inline]
pub(super) fn is_sampled(step: u64) -> bool {
    step.leading_zeros() + step.trailing_zeros() >= u64::BITS - 6
}

/// By tick, how many runs there are and a tally of each metric.
type Tallies = BTreeMap<u64, (u64, Vec<Tally>)>;

/// The runs of one combination over time.
#[derive(Clone, Default)]
pub(super) struct Course {
    /// At the sampled ticks before a run's last.
    going: Tallies,
    /// At its last.
    ended: Tallies,
}

fn note(tallies: &mut Tallies, numbers: &[f64]) {
    let (runs, tallies) =
        tallies.entry(numbers[0] as u64).or_insert_with(|| (0, vec![Tally::default(); numbers.len() - 1]));
    *runs += 1;
    tallies.iter_mut().zip(&numbers[1..]).for_each(|(tally, &value)| tally.add(value));
}

impl Course {
    /// Takes a tick before a run's last, and its metrics.
    pub fn note_going(&mut self, numbers: &[f64]) {
        note(&mut self.going, numbers);
    }

    /// Takes a run's last tick, and its metrics.
    pub fn note_end(&mut self, numbers: &[f64]) {
        note(&mut self.ended, numbers);
    }

    fn last_tick(&self) -> u64 {
        self.ended.last_key_value().map_or(0, |(&tick, _)| tick)
    }

    /// For each tick to draw, the runs that reach it, and tallies over all runs: one that has ended holds its values.
    fn points(&self, until: u64, metrics: usize) -> Vec<(f64, u64, Vec<Tally>)> {
        let (last, mut ended, mut held) =
            (self.last_tick(), self.ended.iter().peekable(), vec![Tally::default(); metrics]);
        let merge =
            |all: &mut [Tally], more: &[Tally]| all.iter_mut().zip(more).for_each(|(all, more)| all.merge(more));
        let mut ticks: Vec<u64> =
            self.going.keys().copied().chain([last, last.saturating_add(1).min(until), until]).collect();
        ticks.dedup();
        let points = ticks.into_iter().filter(|_| !self.ended.is_empty()).map(|tick| {
            while let Some((_, (_, tallies))) = ended.next_if(|(last, _)| **last <= tick) {
                merge(&mut held, tallies);
            }
            let (going, mut all) = (self.going.get(&tick), held.clone());
            going.iter().for_each(|(_, tallies)| merge(&mut all, tallies));
            (tick as f64, going.into_iter().chain(self.ended.get(&tick)).map(|(runs, _)| runs).sum(), all)
        });
        points.collect()
    }
}

/// A figure of how many runs are still going, and one for each metric.
pub(super) fn figures(manifest: &Manifest, courses: &[(String, Course)]) -> Vec<(String, String)> {
    let until = courses.iter().map(|(_, course)| course.last_tick()).chain(manifest.held_until).max().unwrap_or(0);
    let points: Vec<_> = courses.iter().map(|(_, course)| course.points(until, manifest.described.len())).collect();
    let chart = |title: String, up: &str, point: &dyn Fn(f64, u64, &[Tally]) -> Point| {
        let lines = courses.iter().zip(&points).enumerate().map(|(place, ((name, _), points))| {
            let points = points.iter().map(|(tick, runs, tallies)| point(*tick, *runs, tallies));
            Line { name: name.clone(), colour: Colour::nth(place), points: points.collect() }
        });
        Chart { title, across: "tick".into(), up: up.into(), lines: lines.collect(), ..Chart::default() }.svg()
    };
    let metrics =
        manifest.design.metrics.iter().zip(&manifest.described).enumerate().map(|(place, (name, described))| {
            let mut all = Tally::default();
            points.iter().flatten().for_each(|(.., tallies)| all.merge(&tallies[place]));
            let scale = manifest.scale(1 + place, &all).share_if(described.is_yes_or_no);
            let point = |x, _, tallies: &[Tally]| tallies[place].statistics(scale).point(x);
            (format!("{name}-over-time"), chart(described.about.trim_end_matches('.').into(), name, &point))
        });
    let going = chart("Runs still going".into(), "runs", &|x, runs, _| Point { x, y: runs as f64, band: None });
    [("runs-still-going".into(), going)].into_iter().chain(metrics).collect()
}
