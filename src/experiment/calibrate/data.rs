//! What a model is to fit, and the few numbers by which a run is held against it.

use crate::{AnyModel, Error, Result, sheet::Sheet, text};
use serde::Serialize;
use std::{ops::Range, path::Path};

/// The series are summed up in about so many stretches in all.
const STRETCHES: usize = 16;
const TICK_NAMES: [&str; 6] = ["tick", "ticks", "step", "steps", "time", "t"];
const GAPS: [&str; 7] = ["", "na", "nan", "n/a", "#n/a", "null", "_"];

/// A value for one of a run's columns.
#[derive(Clone, Serialize)]
pub(super) struct Target {
    pub name: String,
    #[serde(skip)]
    pub column: usize,
    pub value: f64,
    pub tolerance: f64,
}

/// A metric as it was seen at some ticks.
#[derive(Clone, Debug, Serialize)]
pub struct Observed {
    /// The metric's name.
    pub metric: String,
    /// Each a tick and a value.
    pub points: Vec<(u64, f64)>,
}

impl Target {
    /// From `NAME=VALUE`, or `NAME=VALUE+-TOLERANCE`.
    pub fn parse(typed: &str, model: &AnyModel) -> Result<Self> {
        let refusal = |why: &str| Error::Invalid(format!("--target {}: {why}", text::shortened(typed)));
        let misspelt = || refusal("write it as NAME=NUMBER or NAME=NUMBER+-TOLERANCE, with a point for a fraction");
        let (name, numbers) =
            typed.split_once('=').filter(|(name, _)| !name.ends_with(['<', '>'])).ok_or_else(misspelt)?;
        let (value, tolerance) =
            ["+-", "+/-", "±"].iter().find_map(|mark| numbers.split_once(mark)).unwrap_or((numbers, "0"));
        let number = |typed: &str| typed.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let (value, tolerance) = number(value).zip(number(tolerance).filter(|&it| it >= 0.0)).ok_or_else(misspelt)?;
        let mut names = model.quantities();
        let column = text::find("column", name, &names)?;
        let metric = column.checked_sub(1).and_then(|metric| model.0.metrics.get(metric));
        if metric.is_some_and(|metric| metric.is_yes_or_no) && value != 0.0 && value != 1.0 {
            return Err(refusal("a target is for one run, in which this is 0 or 1: `tune` finds a share of runs"));
        }
        Ok(Self { name: names.swap_remove(column), column, value, tolerance })
    }
}

impl Observed {
    /// From a table with a column of ticks and one for each metric that was seen. A field may be empty.
    pub fn read(path: &Path, model: &AnyModel) -> Result<Vec<Self>> {
        let metric = |name: &str| text::find("metric", &name.replace(' ', "_"), model.metrics());
        let is_tick = |name: &str| TICK_NAMES.contains(&&*text::fold(name)) && metric(name).is_err();
        let sheet = Sheet::read(path, |name| is_tick(name) || metric(name).is_ok())?;
        let (ticks, columns): (Vec<_>, Vec<_>) = sheet.columns()?.into_iter().partition(|(_, name)| is_tick(name));
        let (&[(ticks, _)], [_, ..]) = (&ticks[..], &columns[..]) else {
            return Err(
                sheet.fault(sheet.header_line, "the header must name one column `tick`, and the others as metrics")
            );
        };
        let series = |&(column, name): &(usize, &str)| {
            let place = metric(name).map_err(|error| sheet.fault(sheet.header_line, error))?;
            let seen = sheet.rows.iter().filter(|(_, fields)| !GAPS.contains(&&*text::fold(&fields[column])));
            let points = seen.map(|(line, fields)| {
                let fault =
                    |field: &str, kind| sheet.fault(*line, format!("`{}` is not {kind}", text::shortened(field)));
                let tick = sheet.number(&fields[ticks]).and_then(text::whole).and_then(|tick| tick.try_into().ok());
                let value = sheet.number(&fields[column]).ok_or_else(|| fault(&fields[column], "plainly a number"))?;
                Ok((tick.ok_or_else(|| fault(&fields[ticks], "a tick"))?, value))
            });
            Ok(Self { metric: model.0.metrics[place].name.into(), points: points.collect::<Result<_>>()? })
        };
        columns.iter().map(series).collect()
    }
}

/// One of the numbers that are compared.
#[derive(Clone)]
pub(super) struct Summary {
    pub name: String,
    pub value: f64,
    pub tolerance: f64,
    /// Its place among a run's numbers.
    pub column: usize,
    /// For a stretch of a series: the column of the error of one observation, and how many it has.
    pub error: Option<(usize, usize)>,
}

#[derive(Clone)]
pub(super) struct Series {
    pub metric: usize,
    pub observed: Observed,
    stretches: Vec<Range<usize>>,
}

pub(super) struct Data {
    pub targets: Vec<Target>,
    pub series: Vec<Series>,
    pub summaries: Vec<Summary>,
    /// The names of the numbers that a run has besides its usual ones.
    pub columns: Vec<String>,
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard deviation of the noise that would give a smooth series these second differences.
fn roughness(values: &[f64]) -> f64 {
    let bends = Vec::from_iter(values.array_windows().map(|[a, b, c]| (a - 2.0 * b + c).powi(2) / 6.0));
    if bends.is_empty() { 0.0 } else { mean(&bends).sqrt() }
}

impl Series {
    fn values(&self) -> Vec<f64> {
        self.observed.points.iter().map(|point| point.1).collect()
    }

    /// The mean of a run's values over each stretch, and then the error that the observations seem to have.
    pub fn numbers(&self, run: &[f64]) -> impl Iterator<Item = f64> {
        let seen = self.values();
        let error =
            roughness(&seen).min(roughness(&Vec::from_iter(seen.iter().zip(run).map(|(seen, own)| seen - own))));
        // Or wild enough data would excuse any miss.
        let error = error.min(run.iter().fold(0.0, |most, own| own.abs().max(most)) / 2.0);
        self.stretches.iter().map(|stretch| mean(&run[stretch.clone()])).chain([error])
    }
}

impl Data {
    pub fn new(targets: &[String], observed: &[Observed], model: &AnyModel) -> Result<Self> {
        let targets = targets.iter().map(|typed| Target::parse(typed, model)).collect::<Result<Vec<_>>>()?;
        let is_repeated = |&(place, own): &(usize, &Target)| targets[..place].iter().any(|it| it.column == own.column);
        if let Some((_, twice)) = targets.iter().enumerate().find(is_repeated) {
            return Err(Error::Invalid(format!("`{}` has two targets: give one, with +-TOLERANCE", twice.name)));
        }
        let summaries = targets.iter().cloned().map(|Target { name, column, value, tolerance }| Summary {
            name,
            value,
            tolerance,
            column,
            error: None,
        });
        let mut data = Self { summaries: summaries.collect(), targets, series: Vec::new(), columns: Vec::new() };
        for own in observed.iter().filter(|own| !own.points.is_empty()) {
            let (metric, mut own) = (text::find("metric", &own.metric, model.metrics())?, own.clone());
            own.points.sort_by_key(|point| point.0);
            let (length, count) = (own.points.len(), (STRETCHES / observed.len()).max(3).min(own.points.len()));
            let stretches = (0..count).map(|place| place * length / count..(place + 1) * length / count).collect();
            let (series, first) =
                (Series { metric, observed: own, stretches }, model.quantities().len() + data.columns.len());
            let (Observed { metric: name, points }, values) = (&series.observed, series.values());
            for (column, stretch) in (first..).zip(&series.stretches) {
                let (from, to, value) =
                    (points[stretch.start].0, points[stretch.end - 1].0, mean(&values[stretch.clone()]));
                let name = if from == to { format!("{name}_at_{from}") } else { format!("{name}_{from}_to_{to}") };
                data.columns.push(name.clone());
                data.summaries.push(Summary {
                    name,
                    value,
                    tolerance: 0.0,
                    column,
                    error: Some((first + count, stretch.len())),
                });
            }
            data.columns.push(format!("{name}_error"));
            data.series.push(series);
        }
        (!data.summaries.is_empty())
            .ok_or_else(|| Error::invalid("give --target NAME=VALUE, or --observed with a table"))?;
        Ok(data)
    }

    /// The first tick that was observed, and the last.
    pub fn ticks(&self) -> Option<(u64, u64)> {
        let ticks = || self.series.iter().flat_map(|series| &series.observed.points).map(|point| point.0);
        ticks().min().zip(ticks().max())
    }
}

impl Summary {
    /// The standard deviation of the error of observing it, as a run suggests.
    pub fn error(&self, numbers: &[f64]) -> f64 {
        self.error.map_or(0.0, |(column, count)| numbers[column] / (count as f64).sqrt())
    }
}
