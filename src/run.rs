//! One run from its start to its result.

use crate::{
    AnySimulation, Event, Fields, Outcome, OutputFiles, Progress, Result, Settings, Start, outputs::Outputs, text,
};
use serde_json::{Value, json};
use std::{
    fmt,
    time::{Duration, Instant},
};

/// A finished run. It prints as the summary of `floe run`.
pub struct Run {
    /// The world at the end.
    pub simulation: AnySimulation,
    /// Why it stopped.
    pub outcome: Outcome,
    /// The parameters as they were at the start.
    pub settings: Settings,
    /// The changes made since.
    pub events: Vec<Event>,
    tick_limit: Option<u64>,
}

impl Start {
    /// Makes the run at full speed. One that is cancelled has the outcome [`Outcome::Interrupted`], and whole files.
    pub fn run(self, files: &OutputFiles, progress: &dyn Progress) -> Result<Run> {
        let (start, mut simulation) = self.settled_simulation(files.save.is_some())?;
        let mut outputs = Outputs::open(files, &start, &simulation)?;
        let (limits, first, tick_limit) = (start.limits(), simulation.tick(), start.held_until());
        let (settings, mut events) = (start.settings.clone(), start.all_events());
        // A save or a landscape may take as much memory as the world.
        drop(start);
        // Looking at the clock costs more than a small tick can spare.
        let (mut stride, mut next, mut looked) = (1, first, Instant::now());
        let mut run = || loop {
            outputs.note(&simulation)?;
            if let Some(outcome) =
                limits.reached(&simulation).or_else(|| progress.is_cancelled().then_some(Outcome::Interrupted))
            {
                return Ok(outcome);
            }
            if simulation.tick() >= next {
                progress.report(simulation.tick() - first, limits.until - first);
                stride =
                    if looked.elapsed() < Duration::from_millis(10) { 2 * stride } else { u64::div_ceil(stride, 2) };
                (next, looked) = (simulation.tick() + stride, Instant::now());
            }
            simulation.try_step()?;
        };
        let ran = run();
        let outcome = outputs.finish(&simulation, ran)?;
        events.retain(|event| event.tick <= simulation.tick());
        Ok(Run { simulation, outcome, settings, events, tick_limit })
    }
}

impl Run {
    /// What `floe run --json` prints.
    pub fn json(&self) -> Value {
        let simulation = &self.simulation;
        let names = || simulation.model().metrics().map(String::from);
        json!({
            "model": simulation.model().name(),
            "seed": simulation.grid().seed(),
            "ticks": simulation.tick(),
            "outcome": self.outcome.name(),
            "params": self.settings.fields(),
            "events": self.events.iter().map(Event::written).collect::<Value>(),
            "tick_limit": self.tick_limit,
            "burn_in": simulation.means_after(),
            "keep_going": simulation.keeps_going,
            "final": names().zip(simulation.metrics().map(text::json_number)).collect::<Fields>(),
            "mean": names().zip(simulation.means().map(text::json_number)).collect::<Fields>(),
            "digest": simulation.digest().to_string(),
        })
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&summary(&self.simulation, self.outcome))
    }
}

/// The closing summary, for people.
pub(crate) fn summary(simulation: &AnySimulation, outcome: Outcome) -> String {
    let (model, ticks) = (simulation.model(), simulation.tick());
    let mut rows = vec![vec![String::new(), "final".into(), "mean".into()]];
    let values = model.metrics().zip(simulation.metrics().zip(simulation.means()));
    rows.extend(values.map(|(name, (last, mean))| vec![name.into(), text::rounded(last), text::rounded(mean)]));
    let held = match simulation.held_until() {
        until if until > ticks && rows.len() > 1 => format!("The means hold the final values up to tick {until}.\n"),
        _ => String::new(),
    };
    format!(
        "{}: {outcome} after {}, seed {}, digest {}\n{}{held}{}",
        model.name(),
        text::counted(ticks, "tick"),
        simulation.grid().seed(),
        simulation.digest(),
        if rows.len() > 1 { text::table(&rows, &[1, 2]) } else { String::new() },
        simulation.model_summary().unwrap_or_default(),
    )
}
