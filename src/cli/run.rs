//! `floe run`

use super::{Verdict, args::RunArgs, print, progress::Progress};
use crate::{AnyModel, Outcome, Result, interrupt, results};

pub(super) fn run(args: &RunArgs, models: &[AnyModel]) -> Result<Verdict> {
    let (start, mut simulation) = args.world.begin(models)?;
    let (limits, first) = (start.limits(), simulation.tick());
    let mut outputs = args.keep.open(&args.tables, &start, &simulation)?;
    drop(start);
    let mut progress = Progress::new(limits.until - first, "ticks");
    let ran = loop {
        if let Err(error) = outputs.note(&simulation) {
            break Err(error);
        }
        if let Some(outcome) = limits.reached(&simulation).or(interrupt::requested().then_some(Outcome::Interrupted)) {
            break Ok(outcome);
        }
        simulation.step();
        progress.reach(simulation.tick() - first);
    };
    drop(progress);
    let outcome = outputs.finish(&simulation, ran)?;
    print(&if args.json {
        format!("{}\n", results::json(&simulation, outcome))
    } else {
        results::summary(&simulation, outcome)
    })?;
    Ok(Verdict::Done)
}
