//! What the viewer can show: a live run or a recording.

use crate::{Cell, Error, Event, Frame, Result, Settings, files::Recording, trace::Trace};
use serde_json::Value;
use std::sync::Arc;

/// Positions count ticks or frames from the first that can be shown.
pub(crate) trait Source: Send {
    fn position(&self) -> u64;
    fn frame(&self) -> Frame;
    /// Why it cannot advance, if it cannot.
    fn ending(&self) -> Option<&str>;
    fn advance(&mut self) -> Result<()>;
    /// Jumps to a position, or to one before it from which to advance.
    fn approach(&mut self, position: u64) -> Result<()>;
    fn scene(&self) -> Scene;

    /// What a script says of this position.
    fn caption(&self) -> Option<String> {
        None
    }

    /// Is told whether the next advance may be shown, so that it is worth noting its births and deaths.
    fn watched(&mut self, _: bool) {}

    /// Is told how long the latest advances took.
    fn spent(&mut self, _: std::time::Duration) {}

    /// Does what the user asks, and says what to tell them.
    fn grant(&mut self, request: Request) -> Result<Option<String>> {
        match request {
            Request::Pick(_) => Ok(None),
            _ => Err(Error::invalid("a recording can only be watched")),
        }
    }
}

pub(crate) enum Request {
    /// Inspects a cell and follows an actor on it, the next one if it is asked again. `None` lets go.
    Pick(Option<Cell>),
    Set(&'static str, Value),
    /// With this seed, or the same.
    Restart(Option<u64>),
    Save,
    WriteScenario,
}

/// All that the screen needs, copied.
pub(crate) struct Scene {
    pub title: String,
    pub frame: Frame,
    pub position: u64,
    /// The furthest position so far.
    pub furthest: u64,
    /// The ticks at the first position and at the furthest.
    pub ticks: [u64; 2],
    pub trace: Trace,
    /// In order of tick, with the user's changes.
    pub events: Arc<[Event]>,
    /// What the model adds to a summary.
    pub summary: String,
    pub ending: Option<String>,
    pub caption: Option<String>,
    /// The ticks a second that are achieved.
    pub rate: Option<f64>,
    /// The parameters now, and those of a restart.
    pub settings: Option<[Settings; 2]>,
    /// The cell of the actor that is followed.
    pub followed: Option<Cell>,
    /// Names and values for the inspector.
    pub inspected: Vec<(String, String)>,
}

impl Scene {
    pub(super) fn of(source: &dyn Source, title: &str, trace: &Trace, (furthest, last_tick): (u64, u64)) -> Self {
        Self {
            ticks: [trace.samples.first().map_or(0, |sample| sample.tick), last_tick],
            events: Arc::default(),
            summary: String::new(),
            title: title.into(),
            frame: source.frame(),
            position: source.position(),
            furthest,
            trace: trace.clone(),
            ending: source.ending().map(Into::into),
            caption: source.caption(),
            rate: None,
            settings: None,
            followed: None,
            inspected: Vec::new(),
        }
    }

    /// The events from the first tick up to another, each with how far along that stretch it is, from 0 to 1.
    pub(super) fn events_until(&self, last_tick: u64) -> impl Iterator<Item = (f64, &Event)> {
        let (first, length) = (self.ticks[0], last_tick.saturating_sub(self.ticks[0]).max(1));
        let within = self.events.iter().filter(move |event| (first..=last_tick).contains(&event.tick));
        within.map(move |event| ((event.tick - first) as f64 / length as f64, event))
    }
}

impl Source for Recording {
    fn position(&self) -> u64 {
        self.position()
    }

    fn frame(&self) -> Frame {
        self.frame.clone()
    }

    fn ending(&self) -> Option<&str> {
        (self.position() + 1 == self.frames).then(|| self.outcome.as_deref().unwrap_or("cut short"))
    }

    fn advance(&mut self) -> Result<()> {
        self.seek(self.position() + 1)
    }

    fn approach(&mut self, position: u64) -> Result<()> {
        self.seek(position)
    }

    fn scene(&self) -> Scene {
        let scene =
            Scene::of(self, &format!("{} (recording)", self.model), &self.trace, (self.frames - 1, self.last_tick));
        Scene { events: self.events.clone(), ..scene }
    }
}
