//! The search: a coarse scan finds where each goal changes, and the remaining runs go to those edges, the vaguest first.

use super::{
    Goal,
    fit::{Crossing, Estimate},
};
use crate::{Result, experiment::statistics::Tally, text};

const SCANNED: u32 = 17;
const FIRST_RUNS: u64 = 6;
/// The most runs that the scan gives one value.
const MOST_SCANS: u64 = 96;

/// Where the runs around an edge go.
struct Layout {
    /// How many times as wide as the edge's interval the window is.
    spread: f64,
    /// From 0 at the window's low end to 1 at its high end.
    places: &'static [f64],
}

/// This fixes the slope of a line without meeting much of a bend.
const EVEN: Layout = Layout { spread: 4.0, places: &[0.0, 0.25, 0.5, 0.75, 1.0] };
/// One run tells little of a share. So a few far off fix the slope, and the rest go where they tell most, to the edge.
const FOCUSED: Layout = Layout { spread: 8.0, places: &[0.0, 0.45, 0.475, 0.5, 0.5, 0.5, 0.525, 0.55, 0.55, 0.6] };

#[derive(Clone)]
pub(crate) struct Question {
    pub parameter: &'static str,
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
    pub goals: Vec<Goal>,
    /// An edge is known well enough when its interval reaches this far either side.
    pub within: f64,
    pub most_runs: u64,
}

/// Makes a run at each value, and returns each run's numbers.
pub(super) type Laboratory<'a> = &'a mut dyn FnMut(&[f64]) -> Result<Vec<Vec<f64>>>;

/// Where one goal starts or stops holding.
#[derive(Clone)]
pub(super) struct Edge {
    pub goal: usize,
    /// Whether the goal holds above it.
    pub opens: bool,
    pub estimate: Estimate,
    window: (f64, f64),
    runs: u64,
}

/// Values that meet every goal. An end with no edge is the end of the search.
pub(super) type Span = [Option<Edge>; 2];

pub(super) struct Search<'a> {
    pub question: &'a Question,
    /// In order of value, with a tally for each of a run's numbers.
    pub points: Vec<(f64, Vec<Tally>)>,
    pub runs: u64,
    /// Whether each goal holds at the low end.
    starts: Vec<bool>,
    edges: Vec<Edge>,
}

impl Question {
    /// The decimal places that an answer is given to.
    pub fn decimals(&self) -> usize {
        if self.is_whole { 0 } else { (0.5 - self.within.log10()).ceil().clamp(0.0, 15.0) as usize }
    }

    /// A value that is short to type, and in range.
    pub fn rounded(&self, value: f64) -> f64 {
        text::tidied(value, self.decimals() + usize::from(!self.is_whole)).clamp(self.low, self.high)
    }
}

impl<'a> Search<'a> {
    pub fn run(question: &'a Question, laboratory: Laboratory) -> Result<Self> {
        let mut search = Self { question, points: Vec::new(), runs: 0, starts: Vec::new(), edges: Vec::new() };
        search.scan(laboratory)?;
        while search.runs + 10 <= question.most_runs {
            let vagueness = |edge: &Edge| edge.estimate.high - edge.estimate.low;
            let open = (0..search.edges.len()).filter(|&edge| !search.is_settled(&search.edges[edge]));
            let Some(edge) = open.max_by(|&a, &b| vagueness(&search.edges[a]).total_cmp(&vagueness(&search.edges[b])))
            else {
                break;
            };
            search.refine(edge, laboratory)?;
        }
        Ok(search)
    }

    fn sample(&mut self, values: &[f64], laboratory: Laboratory) -> Result<()> {
        for (&value, numbers) in values.iter().zip(laboratory(values)?) {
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

    fn scan(&mut self, laboratory: Laboratory) -> Result<()> {
        let Question { low, high, most_runs, .. } = *self.question;
        let mut values: Vec<_> = (0..SCANNED)
            .map(|nth| self.question.rounded(low + (high - low) * f64::from(nth) / f64::from(SCANNED - 1)))
            .collect();
        values.dedup();
        let mut wanted = values.repeat(FIRST_RUNS as usize);
        while !wanted.is_empty() && (self.runs == 0 || self.runs + wanted.len() as u64 <= most_runs / 2) {
            self.sample(&wanted, laboratory)?;
            let is_doubted = |place: &usize| self.question.goals.iter().any(|goal| self.is_doubted(goal, *place));
            let doubted = (0..values.len()).filter(is_doubted);
            wanted = doubted.flat_map(|place| vec![values[place]; self.points[place].1[0].runs as usize]).collect();
        }
        for (number, goal) in self.question.goals.iter().enumerate() {
            let verdicts = self.verdicts(goal);
            self.starts.push(verdicts[0]);
            for place in (1..values.len()).filter(|&place| verdicts[place - 1] != verdicts[place]) {
                let (low, high) = (values[place - 1], values[place]);
                let (estimate, half) = (Estimate { value: (low + high) / 2.0, low, high }, (high - low) / 2.0);
                self.edges.push(Edge {
                    goal: number,
                    opens: verdicts[place],
                    estimate,
                    window: (low - half, high + half),
                    runs: 0,
                });
            }
        }
        Ok(())
    }

    /// Whether a scanned value is unclear, and the shape of the answer hangs on it.
    fn is_doubted(&self, goal: &Goal, place: usize) -> bool {
        let tally = |place: usize| &self.points[place].1[goal.column];
        let (holds, last) = (|place| goal.holds(tally(place).mean()), self.points.len() - 1);
        let changes = (0..last).filter(|&place| holds(place) != holds(place + 1)).count();
        let is_at_a_change =
            holds(place.saturating_sub(1)) != holds(place) || holds(place) != holds(last.min(place + 1));
        let matters = place == 0 || place == last || changes > 1 && is_at_a_change || changes == 0 && !holds(place);
        matters && self.points[place].1[0].runs < MOST_SCANS && self.clarity(goal, tally(place)) < 3.0
    }

    /// Whether a goal holds at each scanned value. A stretch between two others that chance could explain joins them.
    fn verdicts(&self, goal: &Goal) -> Vec<bool> {
        let mut verdicts: Vec<bool> =
            self.points.iter().map(|(_, tallies)| goal.holds(tallies[goal.column].mean())).collect();
        loop {
            let places: Vec<usize> = (0..verdicts.len()).collect();
            let stretches: Vec<_> = places.chunk_by(|&a, &b| verdicts[a] == verdicts[b]).collect();
            let clarity = |stretch: &[usize]| {
                let mut pooled = Tally::default();
                let tallies = stretch
                    .iter()
                    .map(|&place| &self.points[place].1[goal.column])
                    .inspect(|tally| pooled.merge(tally));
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
        edge.runs >= 60
            && (is_beyond
                || if self.question.is_whole {
                    shown.low == shown.high
                } else {
                    high - low <= 2.0 * self.question.within
                })
    }

    fn refine(&mut self, number: usize, laboratory: Laboratory) -> Result<()> {
        let (question, mut edge) = (self.question, self.edges[number].clone());
        let (goal, (from, to)) =
            (&question.goals[edge.goal], (question.rounded(edge.window.0), question.rounded(edge.window.1)));
        let runs = (edge.runs / 3).clamp(20, 200).min(question.most_runs - self.runs);
        let layout = if self.is_share(goal) && !question.is_whole && edge.runs > 0 { &FOCUSED } else { &EVEN };
        // A share says most on the side where it is nearer to a half.
        let is_mirrored = (goal.level > 0.5) != (edge.opens == goal.is_floor);
        let places = layout.places.iter().map(|&place| if is_mirrored { 1.0 - place } else { place }).cycle();
        let values: Vec<f64> =
            places.take(runs as usize).map(|place| question.rounded(from + (to - from) * place)).collect();
        self.sample(&values, laboratory)?;
        let near = self.points.iter().filter(|point| (from..=to).contains(&point.0) && point.1[goal.column].runs > 0);
        let points: Vec<_> = near.map(|(value, tallies)| (*value, tallies[goal.column])).collect();
        let (crossing, width) =
            (Crossing { points: &points, goal, opens: edge.opens, is_share: self.is_share(goal) }, to - from);
        let fitted = crossing.estimate(from - width, to + width);
        let (Ok(estimate) | Err(estimate)) = fitted;
        let half = (layout.spread * (estimate.high - estimate.low) / 2.0)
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
        let (mut edges, mut holds, mut spans) = (self.edges.clone(), self.starts.clone(), Vec::new());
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
