//! Whether the runs bear out a search's answer, and where more of them would tell.

use super::{
    Goal,
    search::{Edge, Search, Span},
};
use crate::experiment::statistics::Tally;

/// How often chance may pass for a stretch in which a goal holds, or fails. Any runs may be picked to show one, so each
/// set of them gets a part of this by its part of all the runs.
const RISK: f64 = 0.05;
/// The same for a value at which a goal is said to fail. Every value must, so these do not add up.
const RISK_OF_A_NO: f64 = 0.01;

/// How many ranges meet the goals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// One.
    OneRange,
    /// More than one.
    SeveralRanges,
    /// At every value tried, a goal clearly fails.
    None,
    /// The runs cannot tell.
    Unclear,
}

impl Verdict {
    /// The word for it in results.
    pub fn name(self) -> &'static str {
        ["one_range", "several_ranges", "none", "unclear"][self as usize]
    }
}

impl Search<'_> {
    pub fn verdict(&self) -> Verdict {
        match self.spans().len() {
            _ if self.edges.iter().any(|edge| self.may_cross(edge)) || !self.doubted_values().is_empty() => {
                Verdict::Unclear
            }
            0 => Verdict::None,
            1 => Verdict::OneRange,
            _ => Verdict::SeveralRanges,
        }
    }

    /// Whether an edge may lie on either side of another goal's, with a range between them one way and none the other.
    pub fn may_cross(&self, edge: &Edge) -> bool {
        let ends = |edge: &Edge| {
            let estimate = if self.question.is_whole && edge.is_refined() { self.shown(edge) } else { edge.estimate };
            (edge.estimate.low <= self.question.high && edge.estimate.high >= self.question.low).then_some(estimate)
        };
        self.edges.iter().filter(|other| other.goal != edge.goal && other.opens != edge.opens).any(|other| {
            let (opening, closing) = if edge.opens { (edge, other) } else { (other, edge) };
            ends(opening).zip(ends(closing)).is_some_and(|(from, to)| from.high > to.low && from.low <= to.high)
        })
    }

    /// The scanned values where more runs would do most to settle the verdict. None if it is settled.
    pub fn doubted_values(&self) -> Vec<f64> {
        let (spans, goals) = (self.spans(), &self.question.goals);
        if spans.is_empty() {
            let is_ruled_out = |value: &f64| {
                goals.iter().any(|goal| self.is_clear(goal, &self.at(*value)[goal.column], false, RISK_OF_A_NO))
            };
            let promise =
                |value: f64| goals.iter().map(|goal| self.promise(goal, value, true)).fold(f64::MAX, f64::min);
            let mut open: Vec<f64> = self.scanned.iter().copied().filter(|value| !is_ruled_out(value)).collect();
            open.sort_by(|&a, &b| promise(b).total_cmp(&promise(a)));
            return open.into_iter().take(3).collect();
        }
        let holding = spans.iter().flat_map(|span| (0..goals.len()).map(|goal| (goal, self.stretch_of(goal, span))));
        let gaps = spans[..spans.len() - 1].iter().flat_map(|[_, end]| end).map(|edge| (edge.goal, edge.rank + 1));
        holding.chain(gaps).filter_map(|(goal, stretch)| self.doubted_in(goal, stretch)).collect()
    }

    /// The values whose own mean has been put down to chance, until each has had an eighth of the runs.
    pub fn overruled(&self) -> impl Iterator<Item = f64> {
        let is_overruled = |&(place, &value): &(usize, &f64)| {
            let mut goals = self.question.goals.iter().zip(&self.holds);
            let tallies = self.at(value);
            tallies[0].runs < self.question.most_runs / 8
                && goals.any(|(goal, holds)| {
                    let is_inland = holds[place.saturating_sub(1)..holds.len().min(place + 2)]
                        .iter()
                        .all(|&other| other == holds[place]);
                    is_inland && goal.holds(tallies[goal.column].mean()) != holds[place]
                })
        };
        self.scanned.iter().enumerate().filter(is_overruled).map(|(_, &value)| value)
    }

    /// Whether every goal clearly holds at a scanned value.
    pub fn clearly_holds_at(&self, value: f64) -> bool {
        self.question.goals.iter().all(|goal| self.is_clear(goal, &self.at(value)[goal.column], true, RISK / 2.0))
    }

    /// The number of a goal's stretch that a span lies in.
    fn stretch_of(&self, goal: usize, [from, _]: &Span) -> usize {
        let start = from.as_ref().map_or(self.question.low, |edge| edge.estimate.value);
        let own = self.edges.iter().filter(|edge| edge.goal == goal);
        let passed =
            own.filter(|edge| edge.estimate.value < start || edge.opens && edge.estimate.value == start).count();
        from.as_ref().filter(|edge| edge.goal == goal).map_or(passed, |edge| edge.rank + 1)
    }

    /// The most telling value of a stretch, unless its runs already show that the goal holds there, or fails.
    fn doubted_in(&self, goal: usize, stretch: usize) -> Option<f64> {
        let marked: Vec<_> = self.scanned.iter().copied().zip(self.holds[goal].iter().copied()).collect();
        let (values, goal) = (marked.chunk_by(|a, b| a.1 == b.1).nth(stretch)?, &self.question.goals[goal]);
        let (holds, span) = (values[0].1, values[0].0..=values[values.len() - 1].0);
        let pool = |tallies: &mut dyn Iterator<Item = &Tally>| {
            tallies.fold(Tally::default(), |mut pooled, tally| {
                pooled.merge(tally);
                pooled
            })
        };
        let within = || self.points.iter().filter(|point| span.contains(&point.0)).map(|point| &point.1[goal.column]);
        let pooled = [pool(&mut within()), pool(&mut values.iter().map(|(value, _)| &self.at(*value)[goal.column]))];
        let shows = |tally: &Tally| {
            self.is_clear(goal, tally, holds, RISK * tally.runs as f64 / self.question.most_runs as f64)
        };
        let promise = |value: f64| self.promise(goal, value, holds);
        let best = values.iter().map(|&(value, _)| value).max_by(|&a, &b| promise(a).total_cmp(&promise(b)));
        best.filter(|_| !pooled.iter().chain(within()).any(shows))
    }

    fn is_clear(&self, goal: &Goal, tally: &Tally, holds: bool, risk: f64) -> bool {
        // A few runs that happen to agree have no spread to judge by.
        let fewest = (self.question.most_runs / 34).clamp(6, 24);
        let is_plain = tally.squares == 0.0 && !self.is_share(goal) && goal.holds(tally.mean()) == holds;
        tally.runs == 0 && !holds
            || tally.runs >= fewest
                && (is_plain || tally.p_value(goal.level, holds == goal.is_floor, self.is_share(goal)) < risk)
    }

    /// How far past the level a value's mean may lie, toward where the goal holds or fails, in its runs' spread.
    pub fn promise(&self, goal: &Goal, value: f64, holds: bool) -> f64 {
        let tally = &self.at(value)[goal.column];
        let spread = if self.is_share(goal) {
            (goal.level * (1.0 - goal.level)).sqrt()
        } else {
            tally.sd().max(f64::MIN_POSITIVE)
        };
        let past = (tally.mean() - goal.level) / spread * if holds == goal.is_floor { 1.0 } else { -1.0 };
        past + 1.0 / (tally.runs as f64).sqrt()
    }
}
