//! What an experiment runs, in what order, and how one run becomes a row.

use super::{Axis, axis::MOST_COMBINATIONS, pool::stop_if_interrupted};
use crate::{AnySimulation, Colour, Error, Fields, Outcome, Result, scenario::Start, tables::Table, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
};

const MOST_RUNS: u64 = 1 << 40;

/// All that decides an experiment's rows, and nothing else. Two commands with one design may share a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Design {
    /// As the keys of a scenario file, with a save's digest in place of its path.
    pub world: Fields,
    pub seed: u64,
    pub vary: Vec<Axis>,
    /// With `--series`, the ticks between two of its rows.
    pub series: Option<u64>,
    pub shards: u64,
    pub metrics: Vec<String>,
}

/// What a report says of a metric.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Described {
    pub about: String,
    pub is_yes_or_no: bool,
    pub colour: Colour,
}

/// An experiment as its folder describes it. A report needs no more, not even the model.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u32,
    pub design: Design,
    /// For each combination.
    pub runs: u64,
    pub described: Vec<Described>,
    pub command: String,
    pub version: String,
}

pub(crate) struct Plan {
    pub start: Start,
    pub manifest: Manifest,
}

impl Design {
    pub fn model(&self) -> &str {
        self.world.get("model").and_then(Value::as_str).unwrap_or_default()
    }

    pub fn combinations(&self) -> u64 {
        self.vary.iter().fold(1, |count, axis| count.saturating_mul(axis.values.len() as u64))
    }

    /// The last parameter changes fastest.
    pub fn values(&self, combination: u64) -> impl Iterator<Item = (&str, &Value)> {
        let mut below = self.combinations();
        self.vary.iter().map(move |Axis { name, values }| {
            below /= values.len() as u64;
            (name.as_str(), &values[(combination / below) as usize % values.len()])
        })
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

    /// A table's first line: the varied parameters, and then these.
    pub fn header(&self, columns: impl IntoIterator<Item = impl Into<String>>) -> String {
        let params = self.vary.iter().map(|axis| format!("param_{}", axis.name));
        params.chain(columns.into_iter().map(Into::into)).collect::<Vec<_>>().join(",") + "\n"
    }

    pub fn runs_header(&self) -> String {
        self.header(["seed", "ticks", "outcome"].map(String::from).into_iter().chain(self.quantities().split_off(1)))
    }

    pub fn series_header(&self) -> String {
        self.header(["seed", "tick"].into_iter().chain(self.metrics.iter().map(String::as_str)))
    }
}

/// The fields that begin a row, each with its comma. Only these can need quoting.
pub(super) fn lead<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<u8> {
    let write = || -> io::Result<Vec<u8>> {
        let mut table = Table::new(Vec::new());
        values.into_iter().try_for_each(|value| table.value(value))?;
        table.whole(0)?;
        table.into_inner()
    };
    let mut lead = write().unwrap_or_default();
    lead.pop();
    lead
}

pub(super) fn push_whole(row: &mut Vec<u8>, number: u64) {
    row.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    row.push(b',');
}

/// Ends a row with these numbers. What is not a number is an empty field.
pub(super) fn end_row(row: &mut Vec<u8>, numbers: impl Iterator<Item = f64>) {
    numbers.for_each(|number| {
        if !number.is_nan() {
            text::with_digits(number, |digits| row.extend_from_slice(digits.as_bytes()));
        }
        row.push(b',');
    });
    row.pop();
    row.push(b'\n');
}

/// A finished run's row, after its seed.
pub(super) fn push_run(row: &mut Vec<u8>, outcome: Outcome, simulation: &AnySimulation) {
    push_whole(row, simulation.tick());
    row.extend_from_slice(outcome.name().as_bytes());
    row.push(b',');
    end_row(row, simulation.quantities().skip(1));
}

impl Plan {
    pub fn new(mut start: Start, vary: Vec<Axis>, runs: u64, command: String) -> Result<Self> {
        let seed = start.seed.take().unwrap_or(1);
        start.ticks.get_or_insert(start.model().tick_limit());
        let (mut world, model) = (start.written(), start.model());
        if start.save.is_some() {
            world.insert("save".into(), start.simulation()?.digest().to_string().into());
        }
        let described = model.0.metrics.iter().enumerate().map(|(place, metric)| Described {
            about: metric.about.into(),
            is_yes_or_no: metric.is_yes_or_no,
            colour: model.0.legend.colour_of_metric(place),
        });
        let design = Design { world, seed, vary, series: None, shards: 1, metrics: model.0.legend.metrics.clone() };
        let manifest = Manifest {
            format: 1,
            design,
            runs,
            described: described.collect(),
            command,
            version: env!("CARGO_PKG_VERSION").into(),
        };
        manifest.check().map_err(Error::Invalid)?;
        Ok(Self { start, manifest })
    }

    /// The start of a run with these values.
    pub fn start_with<'a>(&self, values: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Result<Start> {
        let mut start = self.start.clone();
        values.into_iter().try_for_each(|(name, value)| start.set(name, value))?;
        start.settle().map(|()| start)
    }

    /// Refuses a combination from which no run could start.
    pub fn check_combinations(&self) -> Result<()> {
        let (design, mut simulation) = (&self.manifest.design, AnySimulation::blank(self.start.model())?);
        (0..design.combinations()).try_for_each(|combination| {
            let checked = self.start_with(design.values(combination)).and_then(|start| start.check(&mut simulation));
            checked.map_err(|error| {
                if design.vary.is_empty() {
                    error
                } else {
                    Error::Invalid(format!("with {}: {error}", design.label(combination)))
                }
            })
        })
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
                || design.series == Some(0)
                || !(1..=super::Shard::MOST).contains(&design.shards)
                || self.described.len() != design.metrics.len() =>
            {
                "it describes no possible experiment".into()
            }
            _ => return Ok(()),
        })
    }

    /// Whether a column's mean is a share of runs, by its metric's type or by holding both 0 and 1 and nothing else.
    pub fn is_share(&self, quantity: usize, all: &super::statistics::Tally) -> bool {
        let metric = quantity.checked_sub(1).and_then(|metric| self.described.get(metric));
        metric.is_some_and(|metric| metric.is_yes_or_no || !all.is_graded && all.squares > 0.0)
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

/// Makes one whole run, and shows `observe` its start and each tick. A panic in the model becomes an error.
#[inline]
pub(super) fn run_one(
    start: &Start,
    simulation: &mut AnySimulation,
    seed: u64,
    label: impl Fn() -> String,
    mut observe: impl FnMut(&AnySimulation, bool) -> Result<()>,
) -> Result<Outcome> {
    let run = AssertUnwindSafe(|| {
        let limits = start.limits();
        start.begin(simulation, Some(seed))?;
        loop {
            let outcome = limits.reached(simulation);
            observe(simulation, outcome.is_some())?;
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
            stop_if_interrupted()?;
            simulation.step();
        }
    });
    catch_unwind(run).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let sets: String = label().split_terminator(' ').map(|set| format!(" --set {set}")).collect();
        Err(Error::Failed(format!(
            "the run with --seed {seed}{sets} panicked: {}",
            message.unwrap_or("it gave no reason")
        )))
    })
}
