//! What an experiment runs, and how one run becomes a row.

use super::{
    Axis,
    manifest::{Described, Design, FORMAT, Manifest},
};
use crate::{AnySimulation, Error, Progress, Result, Start};
use floe_components::memory::Memory;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::{
    borrow::Cow,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// A larger layer is named in the design by its hash.
const MOST_WRITTEN_CELLS: usize = 2_500;

/// What one run came to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// Its seed.
    pub seed: u64,
    /// Why it stopped.
    pub outcome: Cow<'static, str>,
    /// Its ticks, its final metrics and their means, as [`Summary::columns`](super::Summary::columns) names them.
    pub numbers: Vec<f64>,
    /// The number of its [combination](super::Summary::params).
    pub combination: u64,
}

/// An experiment whose runs are all known in advance, so that they can be made in any number of shards.
pub struct Plan {
    pub(super) start: Start,
    /// In a comparison, those after the control.
    pub(super) treated: Vec<Start>,
    pub(super) manifest: Manifest,
}

impl Plan {
    pub(super) fn new(start: &Start, (vary, is_table): (Vec<Axis>, bool), runs: u64, command: &str) -> Result<Self> {
        if let Some(axis) = vary.iter().find(|axis| start.overridden.contains(&&*axis.name)) {
            return Err(Error::Invalid(format!("`{}` is varied, so --set cannot give it a value too", axis.name)));
        }
        let mut start = start.clone();
        start.settle()?;
        let (seed, held_until) = (start.seed.take().unwrap_or(1), start.held_until());
        start.ticks = held_until.map(|until| until - start.first_tick());
        let (mut world, model) = (start.written(MOST_WRITTEN_CELLS), start.model());
        if start.save.is_some() {
            world.insert("save".into(), start.fingerprint()?.into());
        }
        world.extend(model.0.revision.clone().map(|revision| ("rules".into(), revision.into())));
        let described = model.0.metrics.iter().enumerate().map(|(place, metric)| Described {
            about: metric.about.into(),
            is_yes_or_no: metric.is_yes_or_no,
            bounds: metric.bounds,
            colour: model.0.legend.colour_of_metric(place),
        });
        let manifest = Manifest {
            format: FORMAT,
            design: Design {
                world,
                seed,
                vary,
                is_table,
                series: None,
                actors: Vec::new(),
                treatments: Vec::new(),
                sample: None,
                shards: 1,
                metrics: model.0.legend.metrics.clone(),
            },
            runs,
            ticks: Some([start.first_tick(), start.limits().until]),
            held_until,
            described: described.collect(),
            chosen: Vec::new(),
            command: command.into(),
            version: env!("CARGO_PKG_VERSION").into(),
        };
        manifest.check().map_err(Error::Invalid)?;
        Ok(Self { start, treated: Vec::new(), manifest })
    }

    /// How the runs of one of a design's combinations start.
    pub(super) fn start_of(&self, design: &Design, combination: u64) -> Result<Start> {
        let start = design.treatment(combination).checked_sub(1).map_or(&self.start, |place| &self.treated[place]);
        let values = Vec::from_iter(design.values(combination).skip(design.first_parameter()));
        start.with(values.iter().map(|(name, value)| (*name, &**value)))
    }

    /// Refuses a combination from which no run could start, or a parameter that can have no effect. Returns the threads
    /// to work on, which are no more than there is memory for.
    pub(super) fn prepare(&self) -> Result<ThreadPool> {
        // Of a sample only the corners can be tried.
        let own = &self.manifest.design;
        let corners = own.sample.as_ref().map(|_| Design { sample: None, is_table: true, ..own.clone() });
        let (design, mut scratch) = (corners.as_ref().unwrap_or(own), AnySimulation::blank(self.start.model())?);
        let mut largest = Memory::default();
        for combination in 0..design.combinations() {
            let mut check = || {
                let start = self.start_of(design, combination)?;
                if combination == 0 || combination + 1 == design.combinations() {
                    design.vary[design.first_parameter()..]
                        .iter()
                        .try_for_each(|axis| start.expect_effect(&axis.name))?;
                }
                let (memory, what) = start.memory(&scratch, false)?;
                if memory.used() > largest.used() {
                    largest = memory;
                    memory.check(|| what)?;
                }
                start.check(&mut scratch)
            };
            check().map_err(|error| match design.vary.is_empty() {
                _ if matches!(error, Error::Rule(_)) => error,
                true => error,
                false => Error::Invalid(format!("with {}: {error}", design.label(combination))),
            })?;
        }
        drop(scratch);
        let wanted = self.start.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let fits =
            |&threads: &usize| (largest * (threads as u64).min(self.manifest.total())).check(String::new).is_ok();
        let threads = (2..=wanted).rev().find(fits).unwrap_or(1);
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(|error| Error::Failed(format!("{threads} threads cannot be started: {error}")))
    }
}

/// Makes one whole run in a simulation that is kept for the next, and shows `observe` its start and each tick. A panic in the model becomes an error.
#[inline]
pub(super) fn run_one(
    start: &Start,
    kept: &mut Option<AnySimulation>,
    seed: u64,
    progress: &dyn Progress,
    label: impl Fn() -> String,
    mut observe: impl FnMut(&AnySimulation, bool) -> Result<()>,
) -> Result<Row> {
    let run = AssertUnwindSafe(|| {
        let limits = start.limits();
        let simulation = match kept {
            Some(simulation) => simulation,
            None => kept.insert(AnySimulation::blank(start.model())?),
        };
        start.begin(simulation, Some(seed)).map_err(|error| match (error, label()) {
            (Error::Invalid(why), values) if !values.is_empty() => Error::Invalid(format!("with {values}: {why}")),
            (error, _) => error,
        })?;
        loop {
            let outcome = limits.reached(simulation);
            observe(simulation, outcome.is_some())?;
            if let Some(outcome) = outcome {
                return Ok(Row {
                    seed,
                    outcome: outcome.name().into(),
                    numbers: simulation.quantities().collect(),
                    combination: 0,
                });
            } else if progress.is_cancelled() {
                return Err(Error::Interrupted);
            }
            simulation.try_step()?;
        }
    });
    catch_unwind(|| crate::error::run_rules(run)?).unwrap_or_else(|panic| {
        let sets: String = label().split_terminator(' ').map(|set| format!(" --set {set}")).collect();
        Err(Error::Failed(format!(
            "the run with --seed {seed}{sets} panicked: {}",
            crate::engine::panic_message(&*panic)
        )))
    })
}
