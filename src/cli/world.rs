//! From a command's WORLD and flags to the start of a run, and to the files that it writes.

use super::{
    args::{KeepArgs, TableArgs, WorldArgs},
    claims::Claims,
};
use crate::{
    AnyModel, AnySimulation, Error, Result,
    files::{Kind, Recorder},
    outputs::Outputs,
    pictures::Plot,
    scenario::{Scenario, Start, find_model},
    tables::{Census, Series},
};
use std::num::NonZeroU64;

impl WorldArgs {
    /// Flags override a file, and a file overrides the defaults.
    pub fn start(&self, models: &[AnyModel]) -> Result<Start> {
        let mut start = match (&self.world, models) {
            (None, [only]) => Start::of(only),
            (None, _) => return Err(Error::invalid("name a world: `sea`, `valley`, a scenario file or a save")),
            (Some(path), _) => match find_model(&path.to_string_lossy(), models) {
                Ok(model) => Start::of(model),
                Err(_) if path.is_dir() => {
                    return Err(Error::invalid("it is a folder: name one scenario").in_file(path, None));
                }
                Err(_) if path.exists() => Scenario::read(path, models)?.start,
                Err(unknown) if path.extension().is_none() && path.components().count() == 1 => return Err(unknown),
                Err(_) => return Err(Error::invalid("there is no such file").in_file(path, None)),
            },
        };
        start.set_typed(&self.set)?;
        start.settle()?;
        (start.seed, start.ticks, start.burn_in) =
            (self.seed.or(start.seed), self.ticks.or(start.ticks), self.burn_in.or(start.burn_in));
        (start.keep_going, start.threads) = (start.keep_going || self.keep_going, self.threads.map(usize::from));
        let ticks = start.limits().until - start.first_tick();
        match start.burn_in.filter(|&burn_in| burn_in > 0 && burn_in >= ticks) {
            Some(burn_in) => {
                Err(Error::Invalid(format!("a burn-in of {burn_in} ticks leaves none of the {ticks} for the means")))
            }
            None => Ok(start),
        }
    }

    pub fn threads(&self) -> usize {
        self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    /// For a single run, which draws a seed if it has none and no dice of its own.
    pub fn begin(&self, models: &[AnyModel]) -> Result<(Start, AnySimulation)> {
        let mut start = self.start(models)?;
        if start.seed.is_none() && start.save.is_none() {
            start.seed = Some(crate::terminal::fresh_seed()?);
        }
        start.simulation().map(|simulation| (start, simulation))
    }
}

impl KeepArgs {
    /// Checks every output, and only then empties any.
    pub fn open(&self, tables: &TableArgs, start: &Start, simulation: &AnySimulation) -> Result<Outputs> {
        if tables.every.is_some() && tables.series.is_none() && tables.actors.is_none() {
            return Err(Error::invalid("--every thins a table: give --series or --actors too"));
        }
        let mut claims = Claims::apart_from(start.inputs());
        self.save.iter().try_for_each(|path| claims.reserve("--save", path))?;
        // After `--save`, which alone may replace the save that the run goes on from.
        start.save.iter().for_each(|(path, _)| claims.protect(path));
        self.record.iter().try_for_each(|path| Kind::Recording.check_target(path))?;
        let (series, actors) = (claims.open("--series", &tables.series)?, claims.open("--actors", &tables.actors)?);
        let (plot, record) = (claims.open("--plot", &tables.plot)?, claims.open("--record", &self.record)?);
        claims.keep()?;
        let (mut outputs, always) = (Outputs::default(), Some(NonZeroU64::MIN));
        (outputs.save, outputs.save_every) = (self.save.clone(), self.save_every);
        if let Some((file, path)) = series {
            outputs.add(Series::new(file, simulation).map_err(Error::writing(path))?, path, tables.every.or(always));
        }
        if let Some((file, path)) = actors {
            outputs.add(Census::new(file, simulation).map_err(Error::writing(path))?, path, tables.every);
        }
        if let Some((file, path)) = plot {
            outputs.add(Plot::new(file, simulation), path, always);
        }
        if let Some((file, path)) = record {
            outputs.add(Recorder::new(file, simulation).map_err(Error::writing(path))?, path, always);
        }
        crate::interrupt::listen();
        Ok(outputs)
    }
}
