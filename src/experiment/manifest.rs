//! What an experiment is, as its folder keeps it. A report needs no more, not even the model.

use super::{
    Axis, Shard,
    axis::MOST_COMBINATIONS,
    statistics::{Scale, Tally},
};
use crate::{Colour, Fields, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    pub command: String,
    pub version: String,
}

impl Design {
    pub fn model(&self) -> &str {
        self.world.get("model").and_then(Value::as_str).unwrap_or_default()
    }

    pub fn combinations(&self) -> u64 {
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

    pub fn values(&self, combination: u64) -> impl Iterator<Item = (&str, &Value)> {
        self.vary
            .iter()
            .zip(self.places(combination))
            .map(|(axis, (place, _))| (axis.name.as_str(), &axis.values[place]))
    }

    pub fn label(&self, combination: u64) -> String {
        self.values(combination)
            .map(|(name, value)| format!("{name}={}", text::bare(value)))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The combination and the seed of a run. Runs are numbered by seed and then by combination.
    pub fn run(&self, number: u64) -> (u64, u64) {
        (number % self.combinations(), self.seed + number / self.combinations())
    }

    /// The numeric columns of a run's row.
    pub fn quantities(&self) -> Vec<String> {
        crate::engine::quantities(&self.metrics)
    }

    /// A table's columns: the varied parameters, and then these.
    pub fn header(&self, columns: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
        self.vary.iter().map(|axis| format!("param_{}", axis.name)).chain(columns.into_iter().map(Into::into)).collect()
    }

    pub fn runs_header(&self) -> Vec<String> {
        self.header(["seed", "ticks", "outcome"].map(String::from).into_iter().chain(self.quantities().split_off(1)))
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
            _ if design.seed.checked_add(self.runs).is_none() => {
                "the seeds would pass 2^64: start from a lower --seed".into()
            }
            _ if self.total() == 0
                || design.is_table
                    && design.vary.iter().any(|axis| axis.values.len() as u64 != design.combinations())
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

    /// What a numeric column means, and its colour.
    pub fn describe(&self, quantity: usize) -> (String, Colour) {
        let metrics = self.described.len();
        let Some(place) = quantity.checked_sub(1) else { return ("The length of a run".into(), Colour::Grey) };
        let Described { about, colour, .. } = &self.described[place % metrics];
        (
            format!(
                "{}, {}",
                about.trim_end_matches('.'),
                if place < metrics { "at the end" } else { "mean over ticks" }
            ),
            *colour,
        )
    }
}
