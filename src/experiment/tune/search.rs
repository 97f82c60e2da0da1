//! The search: a coarse scan finds where each goal changes, and the remaining runs go first to whatever leaves the verdict
//! in doubt and then to the edges, the vaguest first.

use super::{Goal, Question, fit::Crossing};
use crate::{
    Result,
    experiment::statistics::{Estimate, Tally},
};

const SCANNED: u32 = 17;
const FIRST_RUNS: u64 = 6;
/// The most runs that the scan gives one value.
const MOST_SCANS: u64 = 96;

/// The fewest runs around an edge whose interval is to be trusted.
const SETTLING_RUNS: u64 = 60;

/// Where the runs around an edge go.
struct Spacing {
    /// How many times as wide as the edge's interval the window is.
    spread: f64,
    /// From 0 at the window's low end to 1 at its high end.
    places: &'static [f64],
}

/// This fixes the slope of a line without meeting much of a bend.
const EVEN: Spacing = Spacing { spread: 4.0, places: &[0.0, 0.25, 0.5, 0.75, 1.0] };
/// One run tells little of a share. So a few far off fix the slope, and the rest go where they tell most, to the edge.
const FOCUSED: Spacing = Spacing { spread: 8.0, places: &[0.0, 0.45, 0.475, 0.5, 0.5, 0.5, 0.525, 0.55, 0.55, 0.6] };

/// Makes a run at each value, and returns each run's numbers.
pub(super) type Sampler<'a> = &'a mut dyn FnMut(&[f64]) -> Result<Vec<Vec<f64>>>;

/// Where one goal starts or stops holding.
#[derive(Clone)]
pub(super) struct Edge {
    pub goal: usize,
    /// How many of that goal's edges lie below it.
    pub rank: usize,
    /// Whether the goal holds above it.
    pub opens: bool,
    pub estimate: Estimate,
    window: (f64, f64),
    /// It stays between the middles of the stretches beside it, so that a goal's edges keep their order.
    bounds: (f64, f64),
    runs: u64,
}

impl Edge {
    pub fn is_refined(&self) -> bool {
        self.runs > 0
    }
}

/// Values that meet every goal. An end with no edge is the end of the search.
pub(super) type Span = [Option<Edge>; 2];

pub(super) struct Search<'a> {
    pub question: &'a Question,
    /// In order of value, with a tally for each of a run's numbers.
    pub points: Vec<(f64, Vec<Tally>)>,
    pub runs: u64,
    /// The values of the scan.
    pub scanned: Vec<f64>,
    /// Whether each goal is taken to hold at each of those.
    pub holds: Vec<Vec<bool>>,
    /// By goal and then by value.
    pub edges: Vec<Edge>,
}

impl<'a> Search<'a> {
    pub fn run(question: &'a Question, sampler: Sampler) -> Result<Self> {
        let mut scanned: Vec<_> =
            (0..SCANNED).map(|nth| question.along(f64::from(nth) / f64::from(SCANNED - 1))).collect();
        scanned.dedup();
        let mut search = Self { question, points: Vec::new(), runs: 0, scanned, holds: Vec::new(), edges: Vec::new() };
        search.scan(sampler)?;
        while search.runs + 10 <= question.most_runs {
            let vagueness = |&edge: &usize| search.edges[edge].estimate.high - search.edges[edge].estimate.low;
            let vaguest = |is_open: &dyn Fn(&Edge) -> bool| {
                (0..search.edges.len())
                    .filter(|&edge| is_open(&search.edges[edge]))
                    .max_by(|a, b| vagueness(a).total_cmp(&vagueness(b)))
            };
            let mut doubted = search.doubted_values();
            if doubted.is_empty() && search.runs < question.most_runs * 3 / 4 {
                doubted.extend(search.overruled());
            }
            match vaguest(&|edge| search.may_cross(edge))
                .or_else(|| vaguest(&|edge| doubted.is_empty() && !search.is_settled(edge)))
            {
                Some(edge) => search.refine(edge, sampler)?,
                None if doubted.is_empty() => break,
                None => {
                    let more = doubted
                        .into_iter()
                        .flat_map(|value| vec![value; (search.at(value)[0].runs / 4).max(FIRST_RUNS) as usize]);
                    search.sample(&Vec::from_iter(more.take((question.most_runs - search.runs) as usize)), sampler)?;
                    search.find_edges();
                }
            }
        }
        (0..search.edges.len()).for_each(|edge| search.widen(edge));
        Ok(search)
    }

    /// The tallies of a value that has been tried.
    pub fn at(&self, value: f64) -> &[Tally] {
        &self.points[self.points.partition_point(|point| point.0 < value)].1
    }

    fn sample(&mut self, values: &[f64], sampler: Sampler) -> Result<()> {
        for (&value, numbers) in values.iter().zip(sampler(values)?) {
            let place = self.points.partition_point(|point| point.0 < value);
            if self.points.get(place).is_none_or(|point| point.0 != value) {
                self.points.insert(place, (value, vec![Tally::default(); numbers.len()]));
            }
            self.points[place].1.iter_mut().zip(numbers).for_each(|(tally, number)| tally.add(number));
        }
        self.runs += values.len() as u64;
        Ok(())
    }

    pub fn is_share(&self, goal: &Goal) -> bool {
        0.0 < goal.level && goal.level < 1.0 && self.points.iter().all(|(_, tallies)| !tallies[goal.column].is_graded)
    }

    /// How many standard errors a mean is from a goal's level.
    fn clarity(&self, goal: &Goal, tally: &Tally) -> f64 {
        let sd = if self.is_share(goal) { (goal.level * (1.0 - goal.level)).sqrt() } else { tally.sd() };
        // A share's normal approximation overrates a single miss.
        let slack = if self.is_share(goal) { 0.5 / tally.runs as f64 } else { 0.0 };
        if sd == 0.0 {
            f64::INFINITY
        } else {
            (((tally.mean() - goal.level).abs() - slack) * (tally.runs as f64).sqrt() / sd).max(0.0)
        }
    }

    fn scan(&mut self, sampler: Sampler) -> Result<()> {
        let (values, most_runs) = (self.scanned.clone(), self.question.most_runs);
        let mut wanted = values.repeat(FIRST_RUNS as usize);
        while !wanted.is_empty() && (self.runs == 0 || self.runs + wanted.len() as u64 <= most_runs / 2) {
            self.sample(&wanted, sampler)?;
            let is_doubted = |&place: &usize| {
                self.is_open_end(place) || self.question.goals.iter().any(|goal| self.is_doubted(goal, place))
            };
            let doubted = (0..values.len()).filter(is_doubted);
            wanted = doubted.flat_map(|place| vec![values[place]; self.points[place].1[0].runs as usize]).collect();
        }
        self.find_edges();
        Ok(())
    }

    /// Puts an edge wherever a goal changes between scanned values. What is known of a goal's edges stays, while it
    /// changes as often as before.
    fn find_edges(&mut self) {
        self.holds = self.question.goals.iter().map(|goal| self.verdicts(goal)).collect();
        let (known, values) = (std::mem::take(&mut self.edges), &self.scanned);
        for (goal, holds) in self.holds.iter().enumerate() {
            let changes: Vec<usize> = (1..values.len()).filter(|&place| holds[place - 1] != holds[place]).collect();
            let known: Vec<&Edge> = known.iter().filter(|edge| edge.goal == goal).collect();
            let middle = |stretch: usize| {
                Some((values[*changes.get(stretch.checked_sub(1)?)?] + values[changes.get(stretch)? - 1]) / 2.0)
            };
            for (rank, &place) in changes.iter().enumerate() {
                let (low, high, opens) = (values[place - 1], values[place], holds[place]);
                let (estimate, half) = (Estimate { value: (low + high) / 2.0, low, high }, (high - low) / 2.0);
                let bounds = (middle(rank).unwrap_or(f64::MIN), middle(rank + 1).unwrap_or(f64::MAX));
                let fresh = Edge { goal, rank, opens, estimate, window: (low - half, high + half), bounds, runs: 0 };
                let same =
                    known.get(rank).filter(|edge| known.len() == changes.len() && edge.opens == opens && edge.runs > 0);
                self.edges.push(same.map_or(fresh, |&edge| edge.clone()));
            }
        }
    }

    /// Whether the goals seem to hold at an end of the scan, on too few runs to say so.
    fn is_open_end(&self, place: usize) -> bool {
        let (value, tallies) = &self.points[place];
        (place == 0 || place == self.points.len() - 1)
            && tallies[0].runs < MOST_SCANS
            && self.question.goals.iter().all(|goal| goal.holds(tallies[goal.column].mean()))
            && !self.clearly_holds_at(*value)
    }

    /// Whether a scanned value is unclear, and the shape of the answer hangs on it.
    fn is_doubted(&self, goal: &Goal, place: usize) -> bool {
        let tally = |place: usize| &self.points[place].1[goal.column];
        let (holds, last) = (|place| goal.holds(tally(place).mean()), self.points.len() - 1);
        let changes = (0..last).filter(|&place| holds(place) != holds(place + 1)).count();
        let is_at_a_change =
            holds(place.saturating_sub(1)) != holds(place) || holds(place) != holds(last.min(place + 1));
        let matters = place == 0 || place == last || changes > 1 && is_at_a_change || changes == 0 && !holds(place);
        // A stretch of the other kind may hide behind a mean that is within a standard error of the level.
        let may_hide = !is_at_a_change && self.promise(goal, self.points[place].0, !holds(place)) > 0.0;
        self.points[place].1[0].runs < MOST_SCANS && (may_hide || matters && self.clarity(goal, tally(place)) < 3.0)
    }

    /// Whether a goal holds at each scanned value. A stretch between two others that chance could explain joins them.
    fn verdicts(&self, goal: &Goal) -> Vec<bool> {
        let tally = |place: usize| &self.at(self.scanned[place])[goal.column];
        let mut verdicts: Vec<bool> = (0..self.scanned.len()).map(|place| goal.holds(tally(place).mean())).collect();
        loop {
            let places: Vec<usize> = (0..verdicts.len()).collect();
            let stretches: Vec<_> = places.chunk_by(|&a, &b| verdicts[a] == verdicts[b]).collect();
            let clarity = |stretch: &[usize]| {
                let mut pooled = Tally::default();
                let tallies = stretch.iter().map(|&place| tally(place)).inspect(|tally| pooled.merge(tally));
                let clearest = tallies.map(|tally| self.clarity(goal, tally)).fold(0.0, f64::max);
                clearest.max(self.clarity(goal, &pooled))
            };
            let inner = stretches.iter().take(stretches.len() - 1).skip(1).map(|stretch| (clarity(stretch), *stretch));
            let Some((_, stretch)) = inner.filter(|(clarity, _)| *clarity < 2.0).min_by(|a, b| a.0.total_cmp(&b.0))
            else {
                return verdicts;
            };
            stretch.iter().for_each(|&place| verdicts[place] = !verdicts[place]);
        }
    }

    fn is_settled(&self, edge: &Edge) -> bool {
        let (Estimate { low, high, .. }, shown) = (edge.estimate, self.shown(edge));
        let is_beyond = low > self.question.high || high < self.question.low;
        edge.runs >= SETTLING_RUNS
            && (is_beyond
                || if self.question.is_whole {
                    shown.low == shown.high
                } else {
                    high - low <= 2.0 * self.question.within
                })
    }

    fn refine(&mut self, number: usize, sampler: Sampler) -> Result<()> {
        let (question, mut edge) = (self.question, self.edges[number].clone());
        let (goal, (from, to)) =
            (&question.goals[edge.goal], (question.rounded(edge.window.0), question.rounded(edge.window.1)));
        let runs = (edge.runs / 3).clamp(20, 200).min(question.most_runs - self.runs);
        let spacing = if self.is_share(goal) && !question.is_whole && edge.runs > 0 { &FOCUSED } else { &EVEN };
        // A share says most on the side where it is nearer to a half.
        let is_mirrored = (goal.level > 0.5) != (edge.opens == goal.is_floor);
        let places = spacing.places.iter().map(|&place| if is_mirrored { 1.0 - place } else { place }).cycle();
        let values: Vec<f64> =
            places.take(runs as usize).map(|place| question.rounded(from + (to - from) * place)).collect();
        self.sample(&values, sampler)?;
        let (fitted, width) = (self.fit(&edge, from, to), to - from);
        let (Ok(estimate) | Err(estimate)) = fitted;
        let half = (spacing.spread * (estimate.high - estimate.low) / 2.0)
            .clamp(width / 4.0, width * 0.75)
            .max(question.within);
        let centre = estimate.value.clamp(from, to);
        edge.window = match question.is_whole {
            _ if fitted.is_err() && question.rounded(estimate.low) < question.rounded(estimate.high) => {
                (estimate.low, estimate.high)
            }
            // Between two neighbours a curve has no shape to get wrong.
            true if half <= 1.0 => {
                let below = estimate.value.floor().clamp(question.low, question.high - 1.0);
                (below, below + 1.0)
            }
            true => ((centre - half).floor(), (centre + half).ceil()),
            false => (centre - half, centre + half),
        };
        (edge.estimate, edge.runs) = (estimate, edge.runs + runs);
        self.edges[number] = edge;
        Ok(())
    }

    /// From the runs in a window.
    fn fit(&self, edge: &Edge, from: f64, to: f64) -> Result<Estimate, Estimate> {
        let goal = &self.question.goals[edge.goal];
        let near = self.points.iter().filter(|point| (from..=to).contains(&point.0) && point.1[goal.column].runs > 0);
        let points: Vec<_> = near.map(|(value, tallies)| (*value, tallies[goal.column])).collect();
        let crossing = Crossing { points: &points, goal, opens: edge.opens, is_share: self.is_share(goal) };
        let within_bounds = |Estimate { value, low, high }| {
            let [value, low, high] = [value, low, high].map(|end: f64| end.clamp(edge.bounds.0, edge.bounds.1));
            Estimate { value, low, high }
        };
        crossing.estimate(2.0 * from - to, 2.0 * to - from).map(within_bounds).map_err(within_bounds)
    }

    /// Gives an edge that got few runs of its own an interval from as wide a window as it takes to hold one.
    fn widen(&mut self, number: usize) {
        let (question, edge) = (self.question, &self.edges[number]);
        let (least, most) = (edge.bounds.0.max(question.low), edge.bounds.1.min(question.high));
        let (mut from, mut to) = (edge.window.0.max(least), edge.window.1.min(most));
        while edge.runs < SETTLING_RUNS && from < to {
            let (Ok(estimate) | Err(estimate), width) = (self.fit(edge, from, to), to - from);
            if (estimate.low >= from || from <= least) && (estimate.high <= to || to >= most) {
                return self.edges[number].estimate = estimate;
            }
            (from, to) = ((from - width / 2.0).max(least), (to + width / 2.0).min(most));
        }
    }

    /// An edge as it is reported: rounded, its interval outward, and a whole one to the side where the goal holds.
    pub fn shown(&self, edge: &Edge) -> Estimate {
        let (question, Estimate { value, low, high }) = (self.question, edge.estimate);
        let scale = 10f64.powi(question.decimals() as i32);
        let inward = |value: f64| if edge.opens { (value - 1e-6).ceil() } else { (value + 1e-6).floor() };
        let [value, low, high] = match question.is_whole {
            true => [value, low, high].map(inward),
            false => [(value * scale).round(), (low * scale).floor(), (high * scale).ceil()].map(|steps| steps / scale),
        }
        .map(|value| value.clamp(question.low, question.high) + 0.0);
        Estimate { value, low, high }
    }

    pub fn spans(&self) -> Vec<Span> {
        let (mut edges, mut holds, mut spans) =
            (self.edges.clone(), Vec::from_iter(self.holds.iter().map(|holds| holds[0])), Vec::new());
        edges.sort_by(|a, b| a.estimate.value.total_cmp(&b.estimate.value));
        let mut opened = holds.iter().all(|&holds| holds).then_some(None);
        for edge in edges.into_iter().filter(|edge| edge.estimate.value <= self.question.high) {
            holds[edge.goal] = edge.opens;
            let edge = Some(edge).filter(|edge| edge.estimate.value >= self.question.low);
            if holds.iter().all(|&holds| holds) {
                opened = opened.or(Some(edge));
            } else if let Some(from) = opened.take().filter(|_| edge.is_some()) {
                spans.push([from, edge]);
            }
        }
        spans.extend(opened.map(|from| [from, None]));
        spans.retain(|span| !matches!(span, [Some(from), Some(to)] if self.shown(from).value > self.shown(to).value));
        spans
    }
}
