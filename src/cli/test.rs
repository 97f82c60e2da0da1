//! `floe test`

use super::{Status, args::TestArgs, note, print, warn, world::set_all};
use crate::{
    AnyModel, Error, Result,
    outputs::Outputs,
    scenario::{Checked, Scenario, find_scenarios},
    terminal::viewer::Live,
    text,
};
use std::path::Path;

pub(super) fn test(args: &TestArgs, models: &[AnyModel], program: &str) -> Result<Status> {
    let paths = args.paths.iter().map(|path| find_scenarios(path)).collect::<Result<Vec<_>>>()?.concat();
    if !args.watch && (args.show.plain || args.show.tps.is_some()) {
        return Err(Error::invalid("--tps and --plain say how to show a scenario: give --watch too"));
    } else if args.watch && paths.len() > 1 {
        return Err(Error::Invalid(format!(
            "--watch shows one scenario, and there are {}: name one file",
            paths.len()
        )));
    }
    let (mut failed, mut broken) = (0, 0);
    for path in &paths {
        match check(path, args, models) {
            Ok(Checked { failure: None, .. }) => print(&format!("ok     {}\n", path.display()))?,
            Ok(Checked { failure: Some(failure), seed, .. }) => {
                failed += 1;
                let mut words = vec![program.into(), "test".into(), path.display().to_string(), "--watch".into()];
                words.extend(seed.into_iter().flat_map(|seed| ["--seed".into(), seed.to_string()]));
                words.extend(args.set.iter().map(|(name, value)| format!("--set={name}={value}")));
                print(&format!("{failure}  see it: {}\n", text::command_line(words.iter().map(String::as_str))))?;
            }
            Err(error) if paths.len() == 1 => return Err(error),
            Err(error) => {
                broken += 1;
                note(&format!("error: {error}"));
            }
        }
    }
    print(&format!("{} passed, {failed} failed\n", paths.len() - failed - broken))?;
    match (broken, failed) {
        (0, 0) => Ok(Status::Done),
        (0, _) => Ok(Status::Failed),
        _ => Err(Error::Invalid(format!("{} could not be run", text::counted(broken, "scenario")))),
    }
}

fn check(path: &Path, args: &TestArgs, models: &[AnyModel]) -> Result<Checked> {
    let mut scenario = Scenario::read(path, models)?;
    set_all(&mut scenario.start, &args.set)?;
    let checked = scenario.check(args.seed)?;
    warn(&scenario.start.warnings(Some(scenario.start.limits().until)));
    if args.watch {
        let mut start = scenario.start;
        start.seed = checked.seed;
        let simulation = start.simulation()?;
        args.show.show(&mut Live::new(start, simulation, Outputs::default(), checked.steps.clone())?)?;
    }
    Ok(checked)
}
