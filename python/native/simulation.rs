//! A run that Python steps through and looks into.

use crate::{
    convert::{FloeError, Setting, detached, object},
    tables,
    waiting::in_place,
};
use floe::AnySimulation;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::{prelude::*, types::PyDict};
use serde_json::Value;
use std::path::PathBuf;

#[pyclass(module = "floe._native")]
pub struct Simulation {
    run: AnySimulation,
    /// Whether a rule has failed in mid-tick.
    is_broken: bool,
}

impl Simulation {
    pub fn new(run: AnySimulation) -> Self {
        Self { run, is_broken: false }
    }

    fn expect_whole(&self) -> PyResult<()> {
        (!self.is_broken)
            .ok_or_else(|| FloeError::new_err("a rule failed in mid-tick, so this run is over: start another"))
    }

    pub fn look<R: Send>(
        &self,
        py: Python,
        look: impl FnOnce(&AnySimulation) -> floe::Result<R> + Send,
    ) -> PyResult<R> {
        self.expect_whole().and_then(|()| detached(py, || look(&self.run)))
    }
}

#[pymethods]
impl Simulation {
    /// Returns the outcome. With `is_forced` it goes past an ending.
    fn run(&mut self, ticks: Option<u64>, is_forced: bool, watch: Bound<PyAny>) -> PyResult<&'static str> {
        self.expect_whole()?;
        let outcome = in_place(watch, |progress| match is_forced {
            true => self.run.try_step().map(|()| floe::Outcome::TickLimit),
            false => self.run.run_watched(ticks, progress),
        });
        self.is_broken = outcome.is_err();
        outcome.map(floe::Outcome::name)
    }

    fn set(&mut self, py: Python, name: &str, value: Setting) -> PyResult<()> {
        self.expect_whole().and_then(|()| detached(py, || self.run.set(name, value)))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.look(py, |run| run.save(path))
    }

    fn name(&self) -> &'static str {
        self.run.model().name()
    }

    fn tick(&self) -> u64 {
        self.run.tick()
    }

    fn seed(&self) -> u64 {
        self.run.grid().seed()
    }

    fn params<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        object(py, &Value::Object(self.run.settings().fields()))
    }

    fn ending(&self, py: Python) -> PyResult<Option<&'static str>> {
        self.look(py, |run| Ok(run.ending()))
    }

    fn digest(&self, py: Python) -> PyResult<String> {
        self.look(py, |run| Ok(run.digest().to_string()))
    }

    /// Each with its value now and its mean.
    fn metrics(&self, py: Python) -> PyResult<Vec<(&'static str, (f64, f64))>> {
        self.look(py, |run| Ok(run.model().metrics().zip(run.metrics().zip(run.means())).collect()))
    }

    fn text(&self, py: Python) -> PyResult<String> {
        self.look(py, |run| Ok(run.to_string()))
    }

    fn gif(&self, py: Python) -> PyResult<Vec<u8>> {
        self.look(py, |run| Ok(run.frame().gif(run.model().name())))
    }

    fn layer_names(&self) -> Vec<&'static str> {
        self.run.model().layers().collect()
    }

    /// Its numbers, and whether it can hold only whole ones.
    fn layer<'py>(&self, py: Python<'py>, name: &str) -> PyResult<(Bound<'py, PyArray2<f64>>, bool)> {
        let (numbers, is_whole) =
            self.look(py, |run| Ok((run.layer(name)?.collect(), run.model().is_layer_whole(name)?)))?;
        let shape = self.run.grid().shape();
        Ok((PyArray1::from_vec(py, numbers).reshape([shape.rows() as usize, shape.cols() as usize])?, is_whole))
    }

    /// Each with whether it is directed.
    fn link_kinds(&self) -> Vec<(&'static str, bool)> {
        let model = self.run.model();
        model.link_kinds().map(|kind| (model.link_name(kind), model.is_directed(kind))).collect()
    }

    fn actors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        tables::columns(py, self.look(py, |run| Ok(tables::actors(run)))?)
    }

    fn links<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        tables::columns(py, self.look(py, |run| Ok(tables::links(run)))?)
    }
}
