//! The metrics over time, across the runs of a few combinations.

use super::{
    manifest::{Design, Manifest},
    page::Figure,
    statistics::Tally,
};
use crate::{
    Colour, Event,
    pictures::{Chart, Line, Point},
    text,
};
use std::collections::{BTreeMap, BTreeSet};

/// Without `--series`, the runs of a combination whose course is kept.
pub(super) const SAMPLED_RUNS: u64 = 30;
const COMBINATIONS: u64 = 6;

/// Whether a combination is among those, evenly spread, that are drawn over time. Of a comparison, it is each
/// treatment at the middle of what is varied.
pub(super) fn is_drawn(design: &Design, combination: u64) -> bool {
    if design.sample.is_some() {
        return false;
    } else if let Some(each) = design.combinations().checked_div(design.treatments.len() as u64) {
        return combination % each == each / 2;
    }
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

/// The courses of the combinations that are drawn, each with its name.
pub(super) struct Courses<'a>(pub &'a Manifest, pub Vec<(String, Course)>);

impl Courses<'_> {
    /// A metric over time, or else how many runs are still going.
    pub fn figure(&self, metric: Option<usize>) -> Option<Figure> {
        let Self(manifest, courses) = self;
        let until = courses.iter().map(|(_, course)| course.last_tick()).chain(manifest.held_until).max()?;
        let points = Vec::from_iter(courses.iter().map(|(_, course)| course.points(until, manifest.described.len())));
        type PointOf = Box<dyn Fn(f64, u64, &[Tally]) -> Point>;
        let point: PointOf = match metric {
            Some(place) => {
                let mut all = Tally::default();
                points.iter().flatten().for_each(|(.., tallies)| all.merge(&tallies[place]));
                (all.squares > 0.0).then_some(())?;
                let scale = manifest.scale(1 + place, &all).share_if(manifest.described[place].is_yes_or_no);
                Box::new(move |x, _, tallies| tallies[place].statistics(scale).point(x))
            }
            None if courses.is_empty() => return None,
            None => Box::new(|x, runs, _| Point::at(x, runs as f64)),
        };
        let lines = courses.iter().zip(&points).enumerate().map(|(place, ((name, _), points))| {
            let points = points.iter().map(|(tick, runs, tallies)| point(*tick, *runs, tallies));
            Line { name: name.clone(), colour: Colour::nth(place), points: points.collect() }
        });
        let up = metric.map_or("runs still going", |place| &manifest.design.metrics[place]);
        let marks = events(&manifest.design, until);
        let chart = Chart { across: "tick".into(), up: up.into(), lines: lines.collect(), marks, ..Chart::default() };
        let runs = text::counted(manifest.runs.min(manifest.design.series.map_or(SAMPLED_RUNS, |_| u64::MAX)), "run");
        let (name, caption) = match metric {
            Some(_) => (
                format!("{up}-over-time"),
                format!(
                    "“{up}” over time: the mean of {runs}, with its 95% interval. A run that has ended holds its final value."
                ),
            ),
            None => ("runs-still-going".into(), format!("How many of {runs} are still going.")),
        };
        Some(Figure { name, caption, svg: chart.svg() })
    }
}

/// The ticks of the worlds' events. The first few say what is done.
fn events(design: &Design, until: u64) -> Vec<(f64, String)> {
    const LABELLED: usize = 6;
    let worlds = [&design.world].into_iter().chain(design.treatments.iter().map(|treatment| &treatment.world));
    let events = worlds.filter_map(|world| world.get("events")?.as_array()).flatten().filter_map(Event::of_written);
    let events = events.filter(|event| event.tick <= until).map(|event| (event.tick, event.to_string()));
    let events = BTreeSet::from_iter(events).into_iter().take(200).enumerate();
    events.map(|(place, (tick, label))| (tick as f64, if place < LABELLED { label } else { String::new() })).collect()
}
