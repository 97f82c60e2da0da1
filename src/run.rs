//! One run from its start to its result.

use crate::{
    AnySimulation, Event, Fields, Limits, Outcome, OutputFiles, Progress, Result, Settings, Start, outputs::Outputs,
    text,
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
        self.run_observed(files, progress, |_| {})
    }

    /// The same, and `observe` sees the world at the start and after each tick.
    pub fn run_observed(
        self,
        files: &OutputFiles,
        progress: &dyn Progress,
        mut observe: impl FnMut(&AnySimulation),
    ) -> Result<Run> {
        let (start, mut simulation) = self.settled_simulation(files.save.is_some())?;
        let mut outputs = Outputs::open(files, &start, &simulation)?;
        simulation.keep_journal(start.keeps_lives || outputs.needs_journal(&simulation));
        let (limits, tick_limit) = (start.limits(), start.held_until());
        let (settings, mut events) = (start.settings.clone(), start.all_events());
        // A save or a landscape may take as much memory as the world.
        drop(start);
        let ran =
            simulation.run_to_watched(limits, progress, |simulation| (observe(simulation), outputs.note(simulation)).1);
        let outcome = outputs.finish(&simulation, ran)?;
        simulation.keep_journal(false);
        events.retain(|event| event.tick <= simulation.tick());
        Ok(Run { simulation, outcome, settings, events, tick_limit })
    }
}

impl AnySimulation {
    /// As [`AnySimulation::run`], or with no number of ticks as [`AnySimulation::run_to_end`], with progress and errors.
    pub fn run_watched(&mut self, ticks: Option<u64>, progress: &dyn Progress) -> Result<Outcome> {
        let until = self.tick().saturating_add(ticks.unwrap_or(self.model().tick_limit()));
        self.held_until = if ticks.is_none() && self.model().0.is_meant_to_end { 0 } else { until };
        self.run_to_watched(Limits { until, keep_going: self.keeps_going }, progress, |_| Ok(()))
    }

    #[inline]
    fn run_to_watched(
        &mut self,
        limits: Limits,
        progress: &dyn Progress,
        mut note: impl FnMut(&Self) -> Result<()>,
    ) -> Result<Outcome> {
        // Looking at the clock costs more than a small tick can spare.
        let (first, mut stride, mut next, mut looked) = (self.tick(), 1, self.tick(), Instant::now());
        loop {
            note(self)?;
            if let Some(outcome) =
                limits.reached(self).or_else(|| progress.is_cancelled().then_some(Outcome::Interrupted))
            {
                return Ok(outcome);
            }
            if self.tick() >= next {
                progress.report(self.tick() - first, limits.until - first);
                stride =
                    if looked.elapsed() < Duration::from_millis(10) { 2 * stride } else { u64::div_ceil(stride, 2) };
                (next, looked) = (self.tick() + stride, Instant::now());
            }
            self.try_step()?;
        }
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
