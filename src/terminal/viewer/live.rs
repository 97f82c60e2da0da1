//! A run as the viewer steers it: rewound, changed, restarted and inspected.

use super::{
    history::History,
    inspector,
    source::{Request, Scene, Source},
};
use crate::{
    ActorId, AnySimulation, Cell, Change, Error, Event, Frame, Limits, Outcome, Result,
    outputs::{Outputs, save_aside, unused_name},
    scenario::{Start, Stepped},
    text,
    trace::Trace,
};
use std::{fs::File, io::Write, sync::Arc, time::Duration};

pub(crate) struct Live {
    start: Start,
    /// The start with what the user has set since, for a restart.
    next_start: Start,
    simulation: AnySimulation,
    limits: Limits,
    outputs: Outputs,
    /// The steps of a script that is being shown.
    script: Vec<Stepped>,
    first_tick: u64,
    furthest: u64,
    /// Positions up to this one are passed on the way there, and not recorded again.
    skipping_to: u64,
    /// What the user has set, in order of tick.
    changes: Vec<Event>,
    /// The same among those of the scenario.
    events: Arc<[Event]>,
    is_watched: bool,
    history: History,
    trace: Trace,
    picked: Option<(Cell, Option<ActorId>)>,
}

impl Live {
    pub fn new(start: Start, simulation: AnySimulation, outputs: Outputs, script: Vec<Stepped>) -> Result<Self> {
        let (mut limits, first_tick) = (start.limits(), simulation.tick());
        limits.until = script.last().map_or(limits.until, |step| step.last_tick);
        let (next_start, (furthest, skipping_to, changes, history, trace, picked)) =
            (start.clone(), Default::default());
        let mut live = Self {
            events: start.all_events().into(),
            is_watched: false,
            start,
            next_start,
            simulation,
            limits,
            outputs,
            script,
            first_tick,
            furthest,
            skipping_to,
            changes,
            history,
            trace,
            picked,
        };
        live.note().map(|()| live)
    }

    pub fn finish(self, shown: Result<()>) -> Result<(AnySimulation, Outcome)> {
        let outcome = self.limits.reached(&self.simulation).unwrap_or(Outcome::Interrupted);
        self.outputs.finish(&self.simulation, shown.map(|()| outcome)).map(|outcome| (self.simulation, outcome))
    }

    #[inline]
    fn note(&mut self) -> Result<()> {
        let position = self.position();
        self.furthest = self.furthest.max(position);
        self.trace.note(position, self.simulation.tick(), self.simulation.metrics());
        if position >= self.skipping_to { self.outputs.note(&self.simulation) } else { Ok(()) }
    }

    /// Makes again what the user set at this tick.
    #[inline]
    fn make_changes(&mut self) -> Result<()> {
        let tick = self.simulation.tick();
        let mut due = self.changes[self.changes.partition_point(|event| event.tick < tick)..]
            .iter()
            .take_while(|event| event.tick == tick);
        due.try_for_each(|event| self.simulation.make(&event.change))
    }

    /// A change to the past makes another future, so the old one is forgotten.
    fn set(&mut self, name: &'static str, value: &serde_json::Value) -> Result<String> {
        let mut next_start = self.next_start.clone();
        next_start.give(name, value)?;
        let (value, tick) = (next_start.settings.get(name)?.clone(), self.simulation.tick());
        let mut notice = format!("{name} = {} after a restart: press r", text::bare(&value));
        if next_start.settings.spec(name)?.live {
            notice = format!("{name} = {} from tick {tick}", text::bare(&value));
            let change = Change::Set(name.into(), value);
            self.simulation.make(&change)?;
            self.changes.retain(|event| {
                event.tick < tick || event.tick == tick && !matches!(&event.change, Change::Set(set, _) if set == name)
            });
            self.changes.push(Event { tick, change });
            let mut events = [self.start.all_events(), self.changes.clone()].concat();
            events.sort_by_key(|event| event.tick);
            self.events = events.into();
            self.history.forget_after(tick);
            self.furthest = self.position();
            self.trace.cut_after(self.furthest);
        } else {
            next_start.expect_effect(name)?;
        }
        self.next_start = next_start;
        Ok(notice)
    }

    fn restart(&mut self, seed: Option<u64>) -> Result<String> {
        let start = Start { seed: seed.or(self.start.seed), ..self.next_start.clone() };
        let (start, simulation) = start.settled_simulation(false)?;
        *self = Self::new(start, simulation, std::mem::take(&mut self.outputs), Vec::new())?;
        Ok(format!("restarted with seed {}", self.simulation.grid().seed()))
    }

    /// A scenario of the run up to now, changes included.
    fn write_scenario(&self) -> Result<String> {
        let mut start = Start { ticks: Some(self.position()), ..self.start.clone() };
        Arc::make_mut(&mut start.events)
            .extend(self.changes.iter().filter(|event| event.tick <= self.simulation.tick()).cloned());
        if let Some((path, snapshot)) = &mut start.save {
            // The save that the run began with may be replaced, so the scenario gets a copy.
            *path = unused_name(&self.simulation, "start.save");
            snapshot.save(path)?;
        }
        let (path, scenario) = (unused_name(&self.simulation, "toml"), start.to_toml()?);
        let scenario = format!("# `run` gives the digest {}.\n{scenario}", self.simulation.digest());
        File::create_new(&path)
            .and_then(|mut file| file.write_all(scenario.as_bytes()))
            .map_err(Error::writing(&path))?;
        Ok(format!("written as {}", path.display()))
    }

    fn pick(&mut self, cell: Cell) {
        let followed = self.picked.and_then(|(_, followed)| followed);
        self.picked = Some((cell, inspector::pick(&self.simulation, cell, followed)));
    }
}

impl Source for Live {
    fn position(&self) -> u64 {
        self.simulation.tick() - self.first_tick
    }

    fn frame(&self) -> Frame {
        self.simulation.frame()
    }

    fn ending(&self) -> Option<&str> {
        let is_scripted = |outcome| outcome == Outcome::TickLimit && !self.script.is_empty();
        self.limits
            .reached(&self.simulation)
            .map(|outcome| if is_scripted(outcome) { "end of the script" } else { outcome.name() })
    }

    fn advance(&mut self) -> Result<()> {
        let step = self.script.iter().find(|step| step.last_tick > self.simulation.tick());
        step.iter().flat_map(|step| &step.input).for_each(|input| self.simulation.give(input));
        let is_shown = self.is_watched || self.simulation.tick() + 1 == self.limits.until;
        self.simulation
            .keep_journal(is_shown && self.simulation.can_flash() || self.outputs.needs_journal(&self.simulation));
        self.simulation.try_step()?;
        self.make_changes()?;
        self.note()
    }

    fn approach(&mut self, position: u64) -> Result<()> {
        let (tick, now) = (self.first_tick.saturating_add(position), self.simulation.tick());
        self.skipping_to = position.min(self.furthest + 1);
        // The last tick is run again, to show its births and deaths.
        match self.history.latest_until(tick.saturating_sub(1)) {
            Some(snapshot) if tick < now || snapshot.tick() > now => self.simulation.restore(snapshot)?,
            None if tick < now => drop(self.start.begin(&mut self.simulation, self.start.seed)?),
            _ => return Ok(()),
        }
        self.make_changes()
    }

    fn scene(&self) -> Scene {
        let furthest = (self.furthest, self.first_tick + self.furthest);
        let mut scene = Scene::of(self, self.simulation.model().name(), &self.trace, furthest);
        (scene.events, scene.summary) = (self.events.clone(), self.simulation.model_summary().unwrap_or_default());
        scene.settings = Some([self.simulation.settings().clone(), self.next_start.settings.clone()]);
        self.picked
            .into_iter()
            .for_each(|(cell, followed)| inspector::inspect(&self.simulation, cell, followed, &mut scene));
        scene
    }

    fn caption(&self) -> Option<String> {
        let steps = self.script.iter().filter(|step| step.last_tick == self.simulation.tick());
        steps.map(|step| step.verdict.clone()).reduce(|earlier, later| format!("{earlier}\n{later}"))
    }

    fn watched(&mut self, is_watched: bool) {
        self.is_watched = is_watched;
    }

    fn spent(&mut self, time: Duration) {
        self.history.note(&self.simulation, time);
    }

    fn grant(&mut self, request: Request) -> Result<Option<String>> {
        match request {
            Request::Pick(cell) => {
                match cell {
                    Some(cell) => self.pick(cell),
                    None => self.picked = None,
                }
                return Ok(None);
            }
            Request::Save => save_aside(&self.simulation),
            _ if !self.script.is_empty() => Err(Error::invalid("a script is shown as it is written: change its file")),
            Request::Set(name, value) => self.set(name, &value),
            Request::Restart(seed) => self.restart(seed),
            Request::WriteScenario => self.write_scenario(),
        }
        .map(Some)
    }
}
