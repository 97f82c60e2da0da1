//! Sweeps and searches.

use crate::{
    convert::{Setting, caught, detached, object},
    start::Start,
    waiting::beside,
};
use floe::experiment::{self, Axis, Row, Summary, Tune};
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

#[pyclass(module = "floe._native")]
pub struct Sweep {
    sweep: experiment::Sweep,
    /// Those that are finished, from the first on.
    rows: Vec<Row>,
}

#[pymethods]
impl Sweep {
    /// With `is_table`, combination n has the nth value of each parameter.
    #[new]
    fn new(
        py: Python,
        start: &Start,
        vary: Vec<(String, Values)>,
        is_table: bool,
        runs: Option<NonZeroU64>,
        every: Option<NonZeroU64>,
        command: String,
    ) -> PyResult<Self> {
        let start = &start.0;
        let axis = |(name, values): (String, Values)| match values {
            Values::Typed(typed) => Axis::parse(&format!("{name}={typed}"), start),
            Values::Listed(values) if is_table => Axis::column(&name, values, start),
            Values::Listed(values) => Axis::new(&name, values, start),
        };
        let (vary, sweep) =
            (detached(py, || vary.into_iter().map(axis).collect())?, experiment::Sweep::new(start.clone()));
        let runs = runs.map_or(sweep.runs, u64::from);
        Ok(Self {
            sweep: experiment::Sweep { vary, is_table, runs, series: every, command, ..sweep },
            rows: Vec::new(),
        })
    }

    fn total(&self, py: Python) -> PyResult<u64> {
        detached(py, || self.sweep.total())
    }

    /// Keeps these runs after those that it has. If it is cancelled, it keeps the ones that are finished.
    fn run(&mut self, first: u64, end: u64, watch: Bound<PyAny>) -> PyResult<()> {
        beside(watch, |progress| self.sweep.run_each(first..end, progress, |row| self.rows.push(row)))
    }

    fn run_into(&mut self, folder: PathBuf, shard: &str, watch: Bound<PyAny>) -> PyResult<()> {
        self.sweep.shard = caught(|| shard.parse().map_err(floe::Error::invalid))?;
        beside(watch, |progress| self.sweep.run_into(folder, progress).map(drop))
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

/// What `tune --json` prints, the answer in words, and what to know before reading it.
#[pyfunction]
pub fn tune<'py>(
    start: &Start,
    question: Question,
    watch: Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyAny>, String, Vec<String>)> {
    let (py, Question { vary, goals, runs, within, out, command }) = (watch.py(), question);
    let answer = beside(watch, |progress| {
        Tune { start: start.0.clone(), vary, goals, runs, within, command }.run(out.as_deref(), progress)
    })?;
    Ok((object(py, &answer.json())?, answer.to_string(), answer.warnings()))
}
