//! `floe run`

use super::{Verdict, args::RunArgs, outputs::Outputs, print, progress::Progress};
use crate::{
    AnyModel, AnySimulation, Error, Outcome, Result, interrupt, results,
    tables::{Census, Series, Witness},
};
use std::{num::NonZeroU64, path::Path};

/// An output file, and which ticks it takes besides the last.
struct Output<'a> {
    witness: Box<dyn Witness>,
    path: &'a Path,
    every: Option<NonZeroU64>,
}

impl Output<'_> {
    #[inline]
    fn note(&mut self, simulation: &AnySimulation, is_last: bool) -> Result<()> {
        if is_last || self.every.is_some_and(|every| simulation.tick() % every == 0) {
            self.witness.note(simulation).map_err(Error::writing(self.path))?;
        }
        if is_last {
            self.witness.finish().map_err(Error::writing(self.path))?;
        }
        Ok(())
    }
}

pub(super) fn run(args: &RunArgs, models: &[AnyModel]) -> Result<Verdict> {
    let (mut simulation, limits) = args.world.start(models)?;
    let (mut files, mut outputs) = (Outputs::apart_from([]), Vec::new());
    let (series, actors) = (files.open("--series", &args.series)?, files.open("--actors", &args.actors)?);
    files.keep()?;
    if let Some((file, path)) = series {
        let series = Series::new(file, &simulation).map_err(Error::writing(path))?;
        outputs.push(Output { witness: Box::new(series), path, every: args.every.or(Some(NonZeroU64::MIN)) });
    }
    if let Some((file, path)) = actors {
        let census = Census::new(file, &simulation).map_err(Error::writing(path))?;
        outputs.push(Output { witness: Box::new(census), path, every: args.every });
    }
    interrupt::listen();
    let mut progress = Progress::new(limits.until, "ticks");
    let outcome = loop {
        let outcome = limits.reached(&simulation).or(interrupt::requested().then_some(Outcome::Interrupted));
        outputs.iter_mut().try_for_each(|output| output.note(&simulation, outcome.is_some()))?;
        if let Some(outcome) = outcome {
            break outcome;
        }
        simulation.step();
        progress.reach(simulation.tick());
    };
    drop(progress);
    print(&if args.json {
        format!("{}\n", results::json(&simulation, outcome))
    } else {
        results::summary(&simulation, outcome)
    })?;
    Ok(Verdict::Done)
}
