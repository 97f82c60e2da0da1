//! What a search found: in a sentence, in a chart, as JSON and as a page.

use super::{Estimate, Goal, Question, Verdict, search::Search};
use crate::{
    Result,
    experiment::{
        Statistics,
        folder::Folder,
        manifest::Manifest,
        page::{Figure, Page},
        statistics::Tally,
    },
    pictures::{Chart, Line},
    text,
};
use serde_json::{Value, json};

/// Values that lie closer than this part of the range are shown as one.
const BINS: f64 = 64.0;
const CHART_WIDTH: u32 = 48;

/// What a search found. It prints as `floe tune` does.
pub struct Answer {
    /// How many ranges meet the goals.
    pub verdict: Verdict,
    /// The lower and the upper edge of each, or `None` where it reaches the end of the search. Under an unclear verdict
    /// there are none.
    pub ranges: Vec<[Option<Edge>; 2]>,
    /// How many runs were made.
    pub runs: u64,
    /// False if pairs of runs on one seed came out alike at every value tried.
    pub has_effect: bool,
    question: Question,
    manifest: Manifest,
    /// Whether the goals clearly hold at the low end, and at the high.
    clear_ends: [bool; 2],
    /// Under an unclear verdict, the ranges that the means alone would give.
    guesses: Vec<[Option<Edge>; 2]>,
    /// For each value tried, or group of close ones: the value, its runs, and each goal's mean and interval.
    seen: Vec<(f64, u64, Vec<Statistics>)>,
}

/// Where a goal starts or stops holding.
#[derive(Clone, Debug)]
pub struct Edge {
    /// The parameter's value there.
    pub at: Estimate,
    /// The goal that fails beyond it.
    pub goal: String,
}

fn pooled(points: &[(f64, Vec<Tally>)], goal: &Goal) -> Tally {
    let mut pooled = Tally::default();
    points.iter().for_each(|(_, tallies)| pooled.merge(&tallies[goal.column]));
    pooled
}

impl Answer {
    pub(super) fn new(search: &Search, manifest: &Manifest, runs: u64, has_effect: bool) -> Self {
        let (question, verdict) = (search.question, search.verdict());
        let scale =
            |goal: &Goal| manifest.scale(goal.column, &pooled(&search.points, goal)).share_if(search.is_share(goal));
        let scales: Vec<_> = question.goals.iter().map(scale).collect();
        let bin = |value: f64| ((value - question.low) / (question.high - question.low) * BINS).round();
        let seen = search.points.chunk_by(|a, b| bin(a.0) == bin(b.0)).map(|points| {
            let runs: u64 = points.iter().map(|(_, tallies)| tallies[0].runs).sum();
            let x = points.iter().map(|(value, tallies)| value * tallies[0].runs as f64).sum::<f64>() / runs as f64;
            (
                x,
                runs,
                question
                    .goals
                    .iter()
                    .zip(&scales)
                    .map(|(goal, &scale)| pooled(points, goal).statistics(scale))
                    .collect(),
            )
        });
        let shown = |edge| Edge { at: search.shown(&edge), goal: question.goals[edge.goal].to_string() };
        let found = search.spans().into_iter().map(|span| span.map(|edge| edge.map(shown))).collect();
        let (ranges, guesses) = if verdict == Verdict::Unclear { (Vec::new(), found) } else { (found, Vec::new()) };
        let clear_ends = [question.low, question.high].map(|end| search.clearly_holds_at(question.rounded(end)));
        Self {
            verdict,
            ranges,
            runs,
            has_effect,
            question: question.clone(),
            manifest: manifest.clone(),
            clear_ends,
            guesses,
            seen: seen.collect(),
        }
    }

    /// Whether some values are known to meet the goals.
    pub fn is_met(&self) -> bool {
        !self.ranges.is_empty()
    }

    /// What to know before reading the answer.
    pub fn warnings(&self) -> Vec<String> {
        let warning = || {
            format!(
                "`{}` changed no run: each seed tried at two of its values gave the same results.",
                self.question.parameter
            )
        };
        Vec::from_iter((!self.has_effect).then(warning))
    }

    fn bounds(&self, [from, to]: &[Option<Edge>; 2]) -> (f64, f64) {
        (
            from.as_ref().map_or(self.question.low, |edge| edge.at.value),
            to.as_ref().map_or(self.question.high, |edge| edge.at.value),
        )
    }

    fn sentences(&self) -> String {
        let Question { parameter, low, high, goals, .. } = &self.question;
        let (goals, decimals) =
            (goals.iter().map(Goal::to_string).collect::<Vec<_>>().join(" and "), self.question.decimals());
        let spans = self.ranges.iter().chain(&self.guesses).map(|range| self.bounds(range));
        let spans = spans
            .map(|(from, to)| format!("from {from:.decimals$} to {to:.decimals$}"))
            .collect::<Vec<_>>()
            .join(", and ");
        let mut lines = self.warnings();
        lines.push(match self.verdict {
            Verdict::None => format!("No {parameter} from {low} to {high} meets {goals}."),
            Verdict::OneRange => format!("{parameter} {spans} meets {goals}."),
            Verdict::SeveralRanges => format!("What meets {goals} is not one range: it is {parameter} {spans}."),
            Verdict::Unclear => format!(
                "It is unclear which {parameter} from {low} to {high} meets {goals}, if any.\nAfter {} {}, and chance could explain that. Give more --runs, or a narrower range.",
                text::counted(self.runs, "run"),
                if spans.is_empty() { "none seems to".into() } else { format!("it seems to be {spans}") }
            ),
        });
        for (side, end) in self.ranges.iter().flat_map(|range| range.iter().enumerate()) {
            let last = [low, high][side];
            lines.push(match end {
                Some(Edge { at: Estimate { value, low, high }, goal }) => {
                    format!("{} {value:.decimals$} (95% interval {low:.decimals$} to {high:.decimals$}), {goal} fails.", ["Below", "Above"][side])
                }
                None if self.clear_ends[side] => format!("The goals still hold at {last}, where the search ends."),
                None => format!("No goal was found to fail as far as {last}, where the search ends, but the runs there leave it open."),
            });
        }
        lines.join("\n")
    }

    fn table(&self) -> Vec<Vec<String>> {
        let header = [self.question.parameter.into(), "runs".into()]
            .into_iter()
            .chain(self.question.goals.iter().map(Goal::to_string));
        let rows = self.seen.iter().map(|(value, runs, means)| {
            let means = means.iter().map(Statistics::to_string);
            [text::tidied(*value, self.question.decimals()).to_string(), runs.to_string()]
                .into_iter()
                .chain(means)
                .collect()
        });
        [header.collect()].into_iter().chain(rows).collect()
    }

    /// The sentences and a small chart, and all that was seen if that is no single range.
    fn text(&self) -> String {
        let Question { parameter, low, high, .. } = self.question;
        let values =
            || (0..CHART_WIDTH).map(|column| low + (high - low) * f64::from(column) / f64::from(CHART_WIDTH - 1));
        let mut rows = Vec::new();
        for (number, goal) in self.question.goals.iter().enumerate() {
            let means = || self.seen.iter().map(|seen| seen.2[number].point(seen.0));
            let (least, most) =
                means().fold((f64::MAX, f64::MIN), |(least, most), mean| (least.min(mean.y), most.max(mean.y)));
            let nearest = |value: f64| {
                means().min_by(|a, b| (a.x - value).abs().total_cmp(&(b.x - value).abs())).map_or(0.0, |mean| mean.y)
            };
            let bars = values().map(|value| {
                ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                    [(7.0 * (nearest(value) - least) / (most - least)).round() as usize % 8]
            });
            rows.push(vec![
                goal.name.clone(),
                bars.collect(),
                format!("{} to {}", text::rounded(least), text::rounded(most)),
            ]);
        }
        let slack = (high - low) / f64::from(2 * CHART_WIDTH - 2);
        let is_met = |value: f64| {
            self.ranges
                .iter()
                .map(|range| self.bounds(range))
                .any(|(from, to)| (from - slack..=to + slack).contains(&value))
        };
        if self.verdict != Verdict::Unclear {
            rows.push(vec!["goals met".into(), values().map(|value| if is_met(value) { '━' } else { '·' }).collect()]);
        }
        rows.push(vec![
            parameter.into(),
            format!("{low:<half$}{high:>half$}", half = CHART_WIDTH as usize / 2),
            text::counted(self.runs, "run"),
        ]);
        let seen =
            if self.ranges.len() == 1 { String::new() } else { format!("\n{}", text::table(&self.table(), &[0, 1])) };
        format!("{}\n\n{}{seen}", self.sentences(), text::table(&rows, &[]))
    }

    /// What `floe tune --json` prints.
    pub fn json(&self) -> Value {
        let edge = |edge: &Option<Edge>| {
            edge.as_ref().map(|Edge { at: Estimate { value, low, high }, goal }| {
                json!({ "value": text::json_number(*value), "interval": ([*low, *high].map(text::json_number)), "goal": goal })
            })
        };
        json!({
            "no_effect": Vec::from_iter((!self.has_effect).then_some(self.question.parameter)),
            "model": self.manifest.design.model(),
            "parameter": self.question.parameter,
            "goals": self.question.goals.iter().map(Goal::to_string).collect::<Value>(),
            "runs": self.runs,
            "verdict": self.verdict.name(),
            "lowest": self.ranges.first().and_then(|range| edge(&range[0])),
            "highest": self.ranges.last().and_then(|range| edge(&range[1])),
            "ranges": self.ranges.iter().map(|[from, to]| json!({ "lowest": edge(from), "highest": edge(to) })).collect::<Value>(),
            "searched": self.question.axis().values,
            "seed": self.manifest.design.seed,
            "world": self.manifest.design.world,
        })
    }

    pub(super) fn write_page(&self, folder: &Folder) -> Result<()> {
        let (parameter, manifest, sentences) = (self.question.parameter, &self.manifest, self.sentences());
        let mut lines = sentences.lines().skip(self.warnings().len());
        let title = format!("{}: which {parameter}?", manifest.design.model());
        let mut page = Page::new(folder, &title, &self.warnings(), lines.next().unwrap_or_default());
        page.figures(self.question.goals.iter().enumerate().map(|(number, goal)| {
            let points = self.seen.iter().map(|seen| seen.2[number].point(seen.0)).collect();
            let edges = self.ranges.iter().flatten().flatten().filter(|edge| edge.goal == goal.to_string());
            let chart = Chart {
                across: parameter.into(),
                up: manifest.axis_name(goal.column),
                lines: vec![Line { name: goal.name.clone(), colour: manifest.colour(goal.column), points }],
                goal: Some((goal.level, goal.to_string())),
                marks: edges.map(|edge| (edge.at.value, format!("edge at {}", edge.at))).collect(),
                spans: (self.ranges.iter().map(|range| self.bounds(range)).collect(), "all goals hold".into()),
                ..Chart::default()
            };
            let subject = text::capitalised(&manifest.subject(goal.column));
            let caption = format!("{subject} against {parameter}: means with 95% intervals, with close values pooled.");
            Figure { name: format!("goal-{}", number + 1), caption, svg: chart.svg() }
        }))?;
        lines.for_each(|line| page.paragraph(line));
        page.fold("The values tried", &format!("{} in all.", text::counted(self.runs, "run")), |page| {
            page.table(&self.table());
            Ok(())
        })?;
        page.finish(manifest)
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text())
    }
}
