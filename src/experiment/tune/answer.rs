//! What a search found: in a sentence, in a chart, as JSON and as a page.

use super::{Goal, Question, fit::Estimate, search::Search};
use crate::{
    Result,
    engine::Legend,
    experiment::{
        Folder,
        course::{self, Course},
        page::Page,
        plan::Manifest,
        statistics::Tally,
        summary::with_interval,
    },
    pictures::{Chart, Line, Point},
    text,
};
use serde_json::{Value, json};

/// Values that lie closer than this part of the range are shown as one.
const BINS: f64 = 64.0;
const CHART_WIDTH: u32 = 48;

pub(crate) struct Answer {
    question: Question,
    manifest: Manifest,
    runs: u64,
    /// Each range that meets every goal, with the goal that ends it either side.
    ranges: Vec<[Option<(Estimate, Goal)>; 2]>,
    /// For each value tried, or group of close ones: the value, its runs, and each goal's mean and interval.
    seen: Vec<(f64, u64, Vec<Point>)>,
    portrait: Option<(String, String, Course)>,
}

impl Answer {
    pub(super) fn new(search: &Search, manifest: &Manifest) -> Self {
        let question = search.question;
        let bin = |value: f64| ((value - question.low) / (question.high - question.low) * BINS).round();
        let seen = search.points.chunk_by(|a, b| bin(a.0) == bin(b.0)).map(|points| {
            let runs: u64 = points.iter().map(|(_, tallies)| tallies[0].runs).sum();
            let x = points.iter().map(|(value, tallies)| value * tallies[0].runs as f64).sum::<f64>() / runs as f64;
            let means = question.goals.iter().map(|goal| {
                let mut pooled = Tally::default();
                points.iter().for_each(|(_, tallies)| pooled.merge(&tallies[goal.column]));
                Point { x, y: pooled.mean(), band: Some(pooled.interval(search.is_share(goal))) }
            });
            (x, runs, means.collect())
        });
        let ends = |span: super::search::Span| {
            span.map(|edge| edge.map(|edge| (search.shown(&edge), question.goals[edge.goal].clone())))
        };
        let ranges = search.spans().into_iter().map(ends).collect();
        Self {
            question: question.clone(),
            manifest: manifest.clone(),
            runs: search.runs,
            ranges,
            seen: seen.collect(),
            portrait: None,
        }
    }

    pub fn is_met(&self) -> bool {
        !self.ranges.is_empty()
    }

    fn bounds(&self, [from, to]: &[Option<(Estimate, Goal)>; 2]) -> (f64, f64) {
        (
            from.as_ref().map_or(self.question.low, |edge| edge.0.value),
            to.as_ref().map_or(self.question.high, |edge| edge.0.value),
        )
    }

    /// The middle of the range, if there is just one.
    pub(super) fn middle(&self) -> Option<f64> {
        let [range] = &self.ranges[..] else { return None };
        let (low, high) = self.bounds(range);
        Some(text::tidied((low + high) / 2.0, self.question.decimals()).clamp(low, high))
    }

    /// Adds the level and the swing of the phase plot's two metrics, from a tally of each metric for each run.
    pub(super) fn portray(&mut self, value: f64, runs: &[Vec<Tally>], course: Course, legend: &Legend) {
        let mut metrics = legend.phase.unwrap_or([0, 1]);
        metrics.sort_unstable();
        let levels = metrics.into_iter().filter(|&metric| metric < legend.metrics.len()).map(|metric| {
            let mean = |of: fn(&Tally) -> f64| runs.iter().map(|run| of(&run[metric])).sum::<f64>() / runs.len() as f64;
            format!(
                "{} {} ± {}",
                legend.metrics[metric],
                text::rounded(mean(Tally::mean)),
                text::rounded(mean(Tally::sd).max(0.0))
            )
        });
        let (label, levels) =
            (format!("{}={value}", self.question.parameter), levels.collect::<Vec<_>>().join(" and "));
        self.runs += runs.len() as u64;
        self.portrait = Some((
            format!("In the middle, at {value}, the level and swing (one standard deviation) are {levels}."),
            label,
            course,
        ));
    }

    fn sentences(&self) -> String {
        let Question { parameter, low, high, goals, .. } = &self.question;
        let (goals, decimals) =
            (goals.iter().map(Goal::to_string).collect::<Vec<_>>().join(" and "), self.question.decimals());
        let span = |range| self.bounds(range);
        let spans: Vec<_> = self
            .ranges
            .iter()
            .map(span)
            .map(|(from, to)| format!("from {from:.decimals$} to {to:.decimals$}"))
            .collect();
        let mut lines = vec![match &spans[..] {
            [] => format!("No {parameter} from {low} to {high} meets {goals}."),
            [span] => format!("{parameter} {span} meets {goals}."),
            _ => format!("What meets {goals} is not one range: it is {parameter} {}.", spans.join(", and ")),
        }];
        for (side, end) in self.ranges.iter().flat_map(|range| ["Below", "Above"].into_iter().zip(range)) {
            lines.push(match end {
                Some((Estimate { value, low, high }, goal)) => {
                    format!(
                        "{side} {value:.decimals$} (95% interval {low:.decimals$} to {high:.decimals$}), {goal} fails."
                    )
                }
                None => format!(
                    "The goals still hold at {}, where the search ends.",
                    if side == "Below" { low } else { high }
                ),
            });
        }
        lines.extend(self.portrait.iter().map(|portrait| portrait.0.clone()));
        lines.join("\n")
    }

    fn table(&self) -> Vec<Vec<String>> {
        let header = [self.question.parameter.into(), "runs".into()]
            .into_iter()
            .chain(self.question.goals.iter().map(Goal::to_string));
        let rows = self.seen.iter().map(|(value, runs, means)| {
            let means = means
                .iter()
                .map(|mean| mean.band.map(|(low, high)| with_interval([mean.y, 0.0, low, high])).unwrap_or_default());
            [text::tidied(*value, self.question.decimals()).to_string(), runs.to_string()]
                .into_iter()
                .chain(means)
                .collect()
        });
        [header.collect()].into_iter().chain(rows).collect()
    }

    /// The sentences and a small chart, and all that was seen if that is no single range.
    pub fn text(&self) -> String {
        let Question { parameter, low, high, .. } = self.question;
        let values =
            || (0..CHART_WIDTH).map(|column| low + (high - low) * f64::from(column) / f64::from(CHART_WIDTH - 1));
        let mut rows = Vec::new();
        for (number, goal) in self.question.goals.iter().enumerate() {
            let means = || self.seen.iter().map(|seen| seen.2[number]);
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
        rows.push(vec!["goals met".into(), values().map(|value| if is_met(value) { '━' } else { '·' }).collect()]);
        rows.push(vec![
            parameter.into(),
            format!("{low:<half$}{high:>half$}", half = CHART_WIDTH as usize / 2),
            text::counted(self.runs, "run"),
        ]);
        let seen =
            if self.ranges.len() == 1 { String::new() } else { format!("\n{}", text::table(&self.table(), &[0, 1])) };
        format!("{}\n\n{}{seen}", self.sentences(), text::table(&rows, &[]))
    }

    pub fn json(&self) -> Value {
        let edge = |edge: &Option<(Estimate, Goal)>| {
            edge.as_ref().map(|(Estimate { value, low, high }, goal)| {
                json!({ "value": text::json_number(*value), "interval": ([*low, *high].map(text::json_number)), "goal": goal.to_string() })
            })
        };
        json!({
            "model": self.manifest.design.model(),
            "parameter": self.question.parameter,
            "goals": self.question.goals.iter().map(Goal::to_string).collect::<Value>(),
            "runs": self.runs,
            "verdict": (["none", "one_range", "several_ranges"][self.ranges.len().min(2)]),
            "lowest": self.ranges.first().and_then(|range| edge(&range[0])),
            "highest": self.ranges.last().and_then(|range| edge(&range[1])),
            "ranges": self.ranges.iter().map(|[from, to]| json!({ "lowest": edge(from), "highest": edge(to) })).collect::<Value>(),
        })
    }

    pub(super) fn write_page(&self, folder: &Folder) -> Result<()> {
        let (parameter, manifest) = (self.question.parameter, &self.manifest);
        let mut page =
            Page::new(folder, &format!("{}: which {parameter}?", manifest.design.model()), &self.sentences());
        page.section(
            "Curves",
            &format!("Means over {} runs in all, with 95% intervals. Close values are pooled.", self.runs),
        );
        page.figures(self.question.goals.iter().enumerate().map(|(number, goal)| {
            let ((title, colour), points) =
                (manifest.describe(goal.column), self.seen.iter().map(|seen| seen.2[number]).collect());
            let (lines, level) =
                (vec![Line { name: goal.name.clone(), colour, points }], Some((goal.level, goal.to_string())));
            let chart = Chart {
                title,
                across: parameter.into(),
                up: goal.name.clone(),
                lines,
                goal: level,
                ..Chart::default()
            };
            (format!("goal-{}", number + 1), chart.svg())
        }))?;
        page.table(&self.table());
        if let Some((_, label, course)) = &self.portrait {
            page.section(
                "Over time",
                "In the middle of the range: the mean over the runs still going, with its 95% interval.",
            );
            page.figures(course::figures(manifest, &[(label.clone(), course.clone())]))?;
        }
        page.finish(manifest)
    }
}
