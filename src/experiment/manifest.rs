//! What an experiment is, as its folder keeps it. A report needs no more, not even the model.

use super::{
    Axis, Shard,
    axis::MOST_COMBINATIONS,
    compare::Treatment,
    sensitivity::Sample,
    statistics::{Scale, Tally},
};
use crate::{Colour, Fields, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::borrow::Cow;

const MOST_RUNS: u64 = 1 << 40;

/// In format 1 a mean covers only the ticks run, and NaN is an empty field.
pub(super) const FORMAT: u32 = 2;

/// All that decides an experiment's rows, and nothing else. Two commands with one design may share a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Design {
    /// As the keys of a scenario file, with a hash in place of a save's path or of a large layer.
    pub world: Fields,
    pub seed: u64,
    pub vary: Vec<Axis>,
    /// Whether combination n has the nth value of each axis.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_table: bool,
    /// With `--series`, the ticks between two of its rows.
    pub series: Option<u64>,
    /// With `--actors`, their columns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actors: Vec<String>,
    /// In a comparison, the worlds that the first axis names. The first of them is `world`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub treatments: Vec<Treatment>,
    /// In a study of sensitivity, where the values come from. Each run is then a combination of its own, and the axes
    /// have only their ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<Sample>,
    pub shards: u64,
    pub metrics: Vec<String>,
}

/// What a report says of a metric.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Described {
    pub about: String,
    pub is_yes_or_no: bool,
    #[serde(default)]
    pub bounds: [Option<f64>; 2],
    pub colour: Colour,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format: u32,
    pub design: Design,
    /// For each combination.
    pub runs: u64,
    /// The tick that a run starts at, and its limit.
    pub ticks: Option<[u64; 2]>,
    /// The tick up to which a run that ends sooner holds its final values.
    pub held_until: Option<u64>,
    pub described: Vec<Described>,
    /// The columns to report on, where that is not all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chosen: Vec<String>,
    pub command: String,
    pub version: String,
}

impl Design {
    pub fn model(&self) -> &str {
        self.world.get("model").and_then(Value::as_str).unwrap_or_default()
    }

    pub fn kind(&self) -> &'static str {
        match self.sample {
            Some(_) => "sensitivity",
            None if self.treatments.is_empty() => "sweep",
            None => "comparison",
        }
    }

    /// Of a sample, those of one block.
    pub fn combinations(&self) -> u64 {
        if let Some(sample) = &self.sample {
            return sample.block();
        }
        self.vary
            .iter()
            .take(if self.is_table { 1 } else { usize::MAX })
            .fold(1, |count, axis| count.saturating_mul(axis.values.len() as u64))
    }

    /// For each axis, the place of a combination's value and how many combinations lie between two of its values. The
    /// last parameter changes fastest.
    pub fn places(&self, combination: u64) -> impl Iterator<Item = (usize, u64)> {
        let mut stride = self.combinations();
        self.vary.iter().map(move |axis| {
            stride = if self.is_table { 1 } else { stride / axis.values.len() as u64 };
            ((combination / stride) as usize % axis.values.len(), stride)
        })
    }

    pub fn values(&self, combination: u64) -> impl Iterator<Item = (&str, Cow<'_, Value>)> {
        let sampled = self.sample.iter().flat_map(move |sample| sample.values(combination, self.seed).map(Cow::Owned));
        let places = self.sample.is_none().then(|| self.places(combination)).into_iter().flatten();
        let listed = self.vary.iter().zip(places).map(|(axis, (place, _))| Cow::Borrowed(&axis.values[place]));
        self.vary.iter().map(|axis| axis.name.as_str()).zip(sampled.chain(listed))
    }

    /// The place of a combination's treatment, or 0.
    pub fn treatment(&self, combination: u64) -> usize {
        self.treatments.first().and_then(|_| self.places(combination).next()).map_or(0, |(place, _)| place)
    }

    /// How many axes come before those that are parameters.
    pub fn first_parameter(&self) -> usize {
        usize::from(!self.treatments.is_empty())
    }

    pub fn label(&self, combination: u64) -> String {
        self.values(combination)
            .map(|(name, value)| format!("{name}={}", text::bare(&value)))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The combination and the seed of a run. Runs are numbered by seed and then by combination.
    pub fn run(&self, number: u64) -> (u64, u64) {
        match &self.sample {
            Some(sample) => (number, self.seed + sample.seeds_before(number)),
            None => (number % self.combinations(), self.seed + number / self.combinations()),
        }
    }

    /// The numeric columns of a run's row.
    pub fn quantities(&self) -> Vec<String> {
        crate::engine::quantities(&self.metrics)
    }

    /// A table's columns: the varied parameters, and then these.
    pub fn header(&self, columns: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
        let prefix = |place: usize| if place < self.first_parameter() { "" } else { "param_" };
        let names = self.vary.iter().enumerate().map(|(place, axis)| format!("{}{}", prefix(place), axis.name));
        names.chain(columns.into_iter().map(Into::into)).collect()
    }

    pub fn runs_header(&self) -> Vec<String> {
        self.header(["seed", "ticks", "outcome"].map(String::from).into_iter().chain(self.quantities().split_off(1)))
    }

    pub fn actors_header(&self) -> Vec<String> {
        self.header(["seed"].into_iter().chain(self.actors.iter().map(String::as_str)))
    }

    pub fn series_header(&self) -> Vec<String> {
        self.header(["seed", "tick"].into_iter().chain(self.metrics.iter().map(String::as_str)))
    }
}

impl Manifest {
    pub fn total(&self) -> u64 {
        self.runs.saturating_mul(self.design.combinations())
    }

    pub fn check(&self) -> Result<(), String> {
        let (design, names) = (&self.design, self.design.vary.iter().map(|axis| &axis.name));
        let twice =
            names.clone().enumerate().find(|&(place, name)| names.clone().take(place).any(|other| other == name));
        Err(match (design.combinations(), twice) {
            (_, Some((_, name))) => format!("`{name}` is varied twice"),
            (count, _) if count > MOST_COMBINATIONS => {
                format!("{count} combinations are more than the limit of {MOST_COMBINATIONS}")
            }
            _ if self.total() > MOST_RUNS => format!("{} runs are more than the limit of {MOST_RUNS}", self.total()),
            _ if design.seed.checked_add(2 * self.runs).is_none() => {
                "the seeds would pass 2^64: start from a lower --seed".into()
            }
            _ if self.total() == 0
                || design.is_table
                    && design.vary.iter().any(|axis| axis.values.len() as u64 != design.combinations())
                || design
                    .sample
                    .as_ref()
                    .is_some_and(|sample| design.is_table || !sample.is_sound(design.vary.len()))
                || !design.treatments.is_empty()
                    && (design.is_table
                        || design.vary.first().is_none_or(|axis| axis.values.len() != design.treatments.len()))
                || design.series == Some(0)
                || !(1..=Shard::MOST).contains(&design.shards)
                || self.described.len() != design.metrics.len() =>
            {
                "it describes no possible experiment".into()
            }
            _ => return Ok(()),
        })
    }

    /// What a numeric column can be, by its metric's type and by all its values.
    pub fn scale(&self, quantity: usize, all: &Tally) -> Scale {
        let Some(place) = quantity.checked_sub(1) else {
            return Scale::new(
                false,
                self.ticks.map_or([Some(0.0), None], |ticks| ticks.map(|tick| Some(tick as f64))),
                all,
            );
        };
        let (metric, is_final) = (&self.described[place % self.described.len()], place < self.described.len());
        let is_share = is_final && (metric.is_yes_or_no || !all.is_graded && all.squares > 0.0);
        Scale::new(is_share, if metric.is_yes_or_no { [Some(0.0), Some(1.0)] } else { metric.bounds }, all)
    }

    /// The place of the metric that a numeric column is of, and whether it is its mean over the ticks.
    pub fn metric_of(&self, column: usize) -> Option<(usize, bool)> {
        let metrics = self.described.len();
        column.checked_sub(1).map(|place| (place % metrics, place >= metrics))
    }

    /// A numeric column as an axis names it.
    pub fn axis_name(&self, column: usize) -> String {
        match self.metric_of(column) {
            Some((metric, true)) => format!("mean {}", self.design.metrics[metric]),
            Some((metric, false)) => format!("final {}", self.design.metrics[metric]),
            None => "ticks run".into(),
        }
    }

    /// The same in a sentence.
    pub fn subject(&self, column: usize) -> String {
        match self.metric_of(column) {
            Some((metric, true)) => format!("the mean of “{}” over a run", self.design.metrics[metric]),
            Some((metric, false)) => format!("the final value of “{}”", self.design.metrics[metric]),
            None => "the length of a run".into(),
        }
    }

    pub fn colour(&self, column: usize) -> Colour {
        self.metric_of(column).map_or(Colour::Grey, |(metric, _)| self.described[metric].colour)
    }

    /// The numeric columns, from the likeliest to be what a study is about: by metric, and last the ticks.
    pub fn columns_by_interest(&self) -> Vec<usize> {
        let (metrics, has_means_first) = (self.described.len(), self.held_until.is_some());
        let pair = |last: usize| if has_means_first { [last + metrics, last] } else { [last, last + metrics] };
        (1..=metrics).flat_map(pair).chain([0]).collect()
    }
}
