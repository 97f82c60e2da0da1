//! `floe watch`

use super::{Verdict, args::WatchArgs, print};
use crate::{
    AnyModel, AnySimulation, Limits, Outcome, Result, interrupt, results,
    terminal::{Pace, Pacer, viewer},
    text,
};
use std::{
    io::{self, IsTerminal},
    time::Duration,
};

pub(super) fn watch(args: &WatchArgs, models: &[AnyModel]) -> Result<Verdict> {
    let (mut simulation, limits) = args.world.start(models)?;
    let is_terminal = io::stdout().is_terminal();
    let pace = args.tps.unwrap_or(if is_terminal { Pace::DEFAULT } else { Pace::Max });
    let outcome = if is_terminal && !args.plain {
        viewer::watch(&mut simulation, limits, pace)?
    } else {
        print_frames(&mut simulation, limits, pace)?
    };
    print(&results::summary(&simulation, outcome))?;
    Ok(Verdict::Done)
}

fn print_frames(simulation: &mut AnySimulation, limits: Limits, pace: Pace) -> Result<Outcome> {
    interrupt::listen();
    let mut pacer = Pacer::new(pace);
    loop {
        let frame = simulation.frame();
        let metrics = frame.legend.metrics.iter().zip(&frame.metrics);
        let metrics: String = metrics.map(|(name, &value)| format!("  {name} {}", text::rounded(value))).collect();
        print(&format!("tick {}{metrics}\n{frame}\n", frame.tick))?;
        if let Some(outcome) = limits.reached(simulation) {
            return Ok(outcome);
        }
        while let Some(wait) = pacer.wait().filter(|_| !interrupt::requested()) {
            std::thread::sleep(wait.min(Duration::from_millis(50)));
        }
        if interrupt::requested() {
            return Ok(Outcome::Interrupted);
        }
        simulation.step();
    }
}
