//! How a run begins, one whole run, and the command line.

use crate::{
    convert::{Setting, caught, detached, object},
    declaration::{Model, built_in},
    simulation::Simulation,
    tables::{self, Series},
    waiting::in_place,
};
use floe::{Layer, Lives, OutputFiles, Plot, Shape};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::{prelude::*, types::PyDict};
use std::{ffi::OsString, num::NonZeroU64, path::PathBuf};

#[pyclass(module = "floe._native")]
pub struct Start(pub floe::Start);

type Ran<'py> = (Bound<'py, PyAny>, String, Chart, Option<Series>, Option<Bound<'py, PyDict>>, Simulation);

fn models(own: Option<Model>) -> floe::Result<Vec<floe::AnyModel>> {
    own.map_or_else(built_in, |Model(model)| Ok(vec![model]))
}

#[pymethods]
impl Start {
    /// A name or a path, of one model or else of the built-in ones; or that model itself.
    #[new]
    fn new(py: Python, world: Option<PathBuf>, model: Option<Model>) -> PyResult<Self> {
        detached(py, || {
            let models = models(model)?;
            world.map_or_else(|| Ok(floe::Start::of(&models[0])), |world| floe::Start::open(world, &models)).map(Self)
        })
    }

    /// What is not given stays as the world has it.
    fn limit(
        &mut self,
        seed: Option<u64>,
        ticks: Option<u64>,
        burn_in: Option<u64>,
        keep_going: Option<bool>,
        threads: Option<usize>,
    ) {
        let start = &mut self.0;
        (start.seed, start.ticks, start.burn_in) =
            (seed.or(start.seed), ticks.or(start.ticks), burn_in.or(start.burn_in));
        (start.keep_going, start.threads) = (keep_going.unwrap_or(start.keep_going), threads);
    }

    /// For a single run, unless it has dice already.
    fn fall_back_on(&mut self, seed: u64) {
        self.0.seed = self.0.seed.or((!self.0.is_from_a_save()).then_some(seed));
    }

    fn set(&mut self, name: &str, value: Setting) -> PyResult<()> {
        caught(|| self.0.set(name, value))
    }

    fn set_layer(&mut self, name: &str, numbers: PyReadonlyArray2<f64>) -> PyResult<()> {
        let [rows, cols] = [0, 1].map(|axis| numbers.shape()[axis].try_into().unwrap_or(u32::MAX));
        let (shape, numbers) = (Shape::new(rows, cols), numbers.as_array());
        caught(|| {
            shape.check().map_err(floe::Error::Invalid)?;
            self.0.set_layer(
                name,
                &Layer::from_fn(shape, |cell| numbers[[cell.row() as usize - 1, cell.col() as usize - 1]]),
            )
        })
    }

    fn set_network(
        &mut self,
        kind: &str,
        species: Option<String>,
        nodes: Vec<String>,
        links: Vec<([usize; 2], Option<f64>)>,
    ) -> PyResult<()> {
        let first = self.0.model().species_name(floe::Species::new(0));
        caught(|| self.0.set_network(kind, (species.as_deref().unwrap_or(first), &nodes), links))
    }

    fn is_directed(&self, kind: &str) -> PyResult<bool> {
        caught(|| self.0.model().link_kind(kind).map(|kind| self.0.model().is_directed(kind)))
    }

    fn names(&self) -> Vec<(&str, u64)> {
        self.0.names().collect()
    }

    fn warnings(&self, py: Python, is_saved: bool) -> PyResult<Vec<String>> {
        detached(py, || Ok(self.0.warnings((!is_saved).then_some(self.0.limits().until))))
    }

    fn simulation(&self, py: Python) -> PyResult<Simulation> {
        detached(py, || self.0.simulation().map(Simulation::new))
    }

    /// What `run --json` prints, the summary, the chart, the series at every Nth tick if that is wanted, the lives likewise, and the world.
    fn run<'py>(
        &self,
        every: Option<NonZeroU64>,
        keeps_lives: bool,
        save: Option<PathBuf>,
        record: Option<PathBuf>,
        watch: Bound<'py, PyAny>,
    ) -> PyResult<Ran<'py>> {
        let (py, files, mut series) =
            (watch.py(), OutputFiles { save, record, ..OutputFiles::default() }, every.map(Series::new));
        let (mut start, mut lives) = (self.0.clone(), Vec::new());
        start.keeps_lives = keeps_lives;
        let (json, summary, chart, simulation) = in_place(watch, |progress| {
            let (mut plot, mut followed) = (None, None);
            let run = start.run_observed(&files, progress, |simulation| {
                plot.get_or_insert_with(|| Plot::new(simulation)).note(simulation);
                series.iter_mut().for_each(|series| series.note(simulation));
                if keeps_lives {
                    lives.extend(followed.get_or_insert_with(|| Lives::new(simulation)).ended(simulation));
                }
            })?;
            series.iter_mut().for_each(|series| series.finish(&run.simulation));
            lives.extend(followed.iter().flat_map(|followed| followed.living(&run.simulation)));
            Ok((run.json(), run.to_string(), Chart(plot, run.outcome), run.simulation))
        })?;
        let lives = keeps_lives.then(|| tables::columns(py, tables::lives(&simulation, &lives))).transpose()?;
        Ok((object(py, &json)?, summary, chart, series, lives, Simulation::new(simulation)))
    }

    /// Makes the run again, and draws it. The two files are its own.
    fn animate(
        &self,
        recording: PathBuf,
        gif: PathBuf,
        frames: NonZeroU64,
        frames_a_second: f64,
        watch: Bound<PyAny>,
    ) -> PyResult<()> {
        in_place(watch, |progress| {
            self.0.clone().run(&OutputFiles { record: Some(recording.clone()), ..OutputFiles::default() }, progress)?;
            let mut recording = floe::Recording::open(recording)?;
            let every = recording.frame_count().div_ceil(frames.get()).try_into().unwrap_or(NonZeroU64::MIN);
            recording.draw_gif(&gif, every, frames_a_second, progress)
        })
    }
}

/// A run's metrics, to be drawn if they are asked for.
#[pyclass(module = "floe._native")]
pub struct Chart(Option<Plot>, floe::Outcome);

#[pymethods]
impl Chart {
    fn svg(&self, py: Python, simulation: &Simulation) -> PyResult<Option<String>> {
        simulation.look(py, |simulation| Ok(self.0.as_ref().map(|plot| plot.svg(simulation, self.1))))
    }
}

/// Runs a command, and returns its exit status.
#[pyfunction]
pub fn command_line(py: Python, model: Option<Model>, arguments: Vec<OsString>) -> PyResult<u8> {
    detached(py, || Ok(floe::cli::status_of(models(model), arguments)))
}
