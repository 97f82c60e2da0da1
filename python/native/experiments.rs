//! The experiments.

use crate::{
    convert::{Setting, caught, detached, object},
    start::Start,
    waiting::beside,
};
use floe::experiment::{self, Axis, Calibrate, Compare, Observed, Plan, Row, Sensitivity, Shard, Summary, Tune};
use numpy::{IntoPyArray, PyArray1};
use pyo3::{
    prelude::*,
    types::{PyDict, PyString},
};
use std::{num::NonZeroU64, path::PathBuf};

/// Runs in order: their outcomes, and their numbers end to end. Their seeds and combinations follow from their places.
type Rows = (Vec<String>, Vec<f64>);

#[derive(FromPyObject)]
enum Values {
    Typed(String),
    Listed(Vec<Setting>),
}

/// The runs of a sweep or a comparison.
#[derive(FromPyObject)]
pub struct Design {
    /// A file, or the columns of a table.
    rows_file: Option<PathBuf>,
    rows: Vec<(String, Vec<Setting>)>,
    /// Each as `--vary` is written, where a sample is to fill them.
    ranges: Vec<String>,
    sample: Option<NonZeroU64>,
    vary: Vec<(String, Values)>,
    runs: Option<NonZeroU64>,
    every: Option<NonZeroU64>,
    actors: bool,
    command: String,
}

impl Design {
    fn applied(self, mut sweep: experiment::Sweep) -> floe::Result<experiment::Sweep> {
        let start = &sweep.start.clone();
        sweep.is_table = !self.rows.is_empty();
        sweep.vary = self
            .rows
            .into_iter()
            .map(|(name, values)| Axis::column(&name, values, start))
            .collect::<floe::Result<_>>()?;
        sweep = match (self.rows_file, self.sample) {
            (Some(path), _) => sweep.rows(path)?,
            (_, Some(combinations)) => sweep.sample(&self.ranges, combinations.get())?,
            _ => sweep,
        };
        for (name, values) in self.vary {
            sweep = sweep.with_axis(match values {
                Values::Typed(typed) => Axis::parse(&format!("{name}={typed}"), start)?,
                Values::Listed(values) => Axis::new(&name, values, start)?,
            })?;
        }
        let runs = self.runs.map_or(sweep.runs, u64::from);
        Ok(experiment::Sweep { runs, series: self.every, has_actors: self.actors, command: self.command, ..sweep })
    }
}

#[pyclass(module = "floe._native")]
pub struct Sweep {
    sweep: experiment::Sweep,
    /// Those that are finished, from the first on.
    rows: Vec<Row>,
}

#[pymethods]
impl Sweep {
    #[new]
    fn new(py: Python, start: &Start, design: Design) -> PyResult<Self> {
        Ok(Self { sweep: detached(py, || design.applied(experiment::Sweep::new(start.0.clone())))?, rows: Vec::new() })
    }

    fn total(&self, py: Python) -> PyResult<u64> {
        detached(py, || self.sweep.total())
    }

    /// Keeps these runs after those that it has. If it is cancelled, it keeps the ones that are finished.
    fn run(&mut self, first: u64, end: u64, watch: Bound<PyAny>) -> PyResult<()> {
        beside(watch, |progress| self.sweep.run_each(first..end, progress, |row| self.rows.push(row)))
    }

    fn run_into(&mut self, folder: PathBuf, shard: &str, watch: Bound<PyAny>) -> PyResult<()> {
        let shard = caught(|| shard.parse().map_err(floe::Error::invalid))?;
        beside(watch, |progress| self.sweep.plan()?.run_into(folder, shard, progress).map(drop))
    }

    /// Writes a finished folder's report, and takes its rows.
    fn report(&mut self, py: Python, folder: PathBuf) -> PyResult<()> {
        self.rows = detached(py, || experiment::report(&folder).and_then(|_| experiment::read_rows(&folder)))?;
        Ok(())
    }

    /// For another process to [add](Sweep::add).
    fn rows(&self) -> Rows {
        (
            self.rows.iter().map(|row| row.outcome.to_string()).collect(),
            self.rows.iter().flat_map(|row| row.numbers.clone()).collect(),
        )
    }

    fn add(&mut self, py: Python, rows: Rows) -> PyResult<()> {
        let (summary, (outcomes, numbers)) = (self.summarise(py)?, rows);
        for (outcome, numbers) in outcomes.into_iter().zip(numbers.chunks(summary.columns().len())) {
            let (combination, seed) = summary.run(self.rows.len() as u64);
            self.rows.push(Row { seed, outcome: outcome.into(), numbers: numbers.into(), combination });
        }
        Ok(())
    }

    /// All that the tables are made of.
    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (summary, all) = (self.summarise(py)?, PyDict::new(py));
        let (columns, combinations) = (summary.columns(), 0..summary.combinations());
        let mut statistics = Vec::new();
        for (combination, column) in
            combinations.clone().flat_map(|combination| columns.iter().map(move |column| (combination, column)))
        {
            let it = caught(|| summary.statistics(combination, column))?;
            statistics.extend([it.runs as f64, it.mean, it.sd, it.low, it.high]);
        }
        all.set_item("params", object(py, &combinations.map(|combination| summary.params(combination)).collect())?)?;
        all.set_item("statistics", statistics.into_pyarray(py))?;
        all.set_item("combinations", PyArray1::from_iter(py, self.rows.iter().map(|row| row.combination)))?;
        all.set_item("seeds", PyArray1::from_iter(py, self.rows.iter().map(|row| row.seed)))?;
        all.set_item("outcomes", Vec::from_iter(self.rows.iter().map(|row| PyString::intern(py, &row.outcome))))?;
        all.set_item("numbers", PyArray1::from_iter(py, self.rows.iter().flat_map(|row| row.numbers.iter().copied())))?;
        all.set_item("text", summary.to_string())?;
        all.set_item("warnings", summary.warnings())?;
        all.set_item("columns", columns).map(|()| all)
    }
}

impl Sweep {
    fn summarise(&self, py: Python) -> PyResult<Summary> {
        detached(py, || self.sweep.summarise(&self.rows))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Question {
    vary: Option<String>,
    goals: Vec<String>,
    runs: u64,
    within: Option<f64>,
    out: Option<PathBuf>,
    command: String,
}

/// What the command's `--json` prints, the same in words, and what to know before reading it.
type Answer<'py> = (Bound<'py, PyAny>, String, Vec<String>);

#[pyfunction]
pub fn tune<'py>(start: &Start, question: Question, watch: Bound<'py, PyAny>) -> PyResult<Answer<'py>> {
    let (py, Question { vary, goals, runs, within, out, command }) = (watch.py(), question);
    let answer = beside(watch, |progress| {
        Tune { start: start.0.clone(), vary, goals, runs, within, command }.run(out.as_deref(), progress)
    })?;
    Ok((object(py, &answer.json())?, answer.to_string(), answer.warnings()))
}

fn report_on<'py>(
    plan: impl FnOnce() -> floe::Result<Plan> + Send,
    folder: PathBuf,
    watch: Bound<'py, PyAny>,
) -> PyResult<Answer<'py>> {
    let py = watch.py();
    let findings = beside(watch, |progress| {
        plan()?.run_into(&folder, Shard::WHOLE, progress).and_then(|_| experiment::report(&folder))
    })?;
    Ok((object(py, &findings.json())?, findings.to_string(), findings.warnings()))
}

/// Each world has a name, or else a path to be named by.
#[pyfunction]
pub fn compare<'py>(
    worlds: Vec<(PathBuf, PyRef<Start>)>,
    are_named: bool,
    design: Design,
    folder: PathBuf,
    watch: Bound<'py, PyAny>,
) -> PyResult<Answer<'py>> {
    let worlds = Vec::from_iter(worlds.iter().map(|(path, start)| (path.as_path(), start.0.clone())));
    let plan = || {
        let mut compare = Compare::new(worlds.clone())?;
        let names = [&mut compare.control].into_iter().chain(compare.treatments.iter_mut().map(|(name, _)| name));
        names.zip(&worlds).filter(|_| are_named).for_each(|(name, (given, _))| *name = given.to_string_lossy().into());
        Compare { sweep: design.applied(compare.sweep)?, ..compare }.plan()
    };
    report_on(plan, folder, watch)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Study {
    vary: Vec<String>,
    metrics: Vec<String>,
    method: String,
    runs: Option<u64>,
    command: String,
}

#[pyfunction]
pub fn sensitivity<'py>(
    start: &Start,
    study: Study,
    folder: PathBuf,
    watch: Bound<'py, PyAny>,
) -> PyResult<Answer<'py>> {
    let (start, Study { vary, metrics, method, runs, command }) = (start.0.clone(), study);
    report_on(|| Sensitivity { start, vary, metrics, method: method.parse()?, runs, command }.plan(), folder, watch)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Data {
    vary: Vec<String>,
    targets: Vec<String>,
    observed_file: Option<PathBuf>,
    observed: Vec<(String, Vec<(u64, f64)>)>,
    runs: u64,
    command: String,
}

/// The facts also have the posterior, a row for each point with its weight last.
#[pyfunction]
pub fn calibrate<'py>(start: &Start, data: Data, folder: PathBuf, watch: Bound<'py, PyAny>) -> PyResult<Answer<'py>> {
    let (py, start, Data { vary, targets, observed_file, observed, runs, command }) =
        (watch.py(), start.0.clone(), data);
    let found = beside(watch, |progress| {
        let given = observed.into_iter().map(|(metric, points)| Observed { metric, points }).collect();
        let observed = observed_file.map_or(Ok(given), |path| Observed::read(&path, start.model()))?;
        Calibrate { start, vary, targets, observed, runs, command }.run(folder, progress)
    })?;
    let mut facts = found.json();
    facts["posterior"] = found.sample().map(|(values, weight)| [values, vec![weight]].concat()).collect();
    Ok((object(py, &facts)?, found.to_string(), Vec::new()))
}
