//! The thread that runs the world: on time, in short bursts, with a scene for the screen when it is ready for one.

use super::{
    Message,
    source::{Request, Source},
};
use crate::{
    Result,
    terminal::{Pace, Pacer},
};
use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

const BURST: Duration = Duration::from_millis(2);
const SCENE_EVERY: Duration = Duration::from_millis(33);
const RATE_EVERY: Duration = Duration::from_secs(1);

pub(super) enum Command {
    /// Runs at a pace, or pauses.
    Play(Option<Pace>),
    /// Goes so many positions forward or back.
    Skip(i64),
    GoTo(u64),
    Request(Request),
    /// The last scene has been drawn.
    Ready,
}

struct Worker<'a> {
    source: &'a mut dyn Source,
    messages: Sender<Message>,
    pacer: Option<Pacer>,
    /// A position that is being made for at full speed.
    goal: Option<u64>,
    has_news: bool,
    is_ready: bool,
    /// Whether the latest tick was run to be shown.
    is_watched: bool,
    next_scene: Instant,
    /// Since when the ticks are counted, and how many there were.
    counted: (Instant, u64),
    rate: Option<f64>,
    /// Ticks between two looks at the clock.
    stride: u64,
}

/// Works until the screen's thread hangs up.
pub(super) fn work(source: &mut dyn Source, commands: &Receiver<Command>, messages: Sender<Message>) -> Result<()> {
    let now = Instant::now();
    let (pacer, goal, rate) = Default::default();
    let mut worker = Worker {
        source,
        messages,
        pacer,
        goal,
        has_news: false,
        is_ready: true,
        is_watched: false,
        next_scene: now,
        counted: (now, 0),
        rate,
        stride: 1,
    };
    let mut wait = Duration::MAX;
    loop {
        match commands.recv_timeout(wait) {
            Ok(command) => {
                worker.obey(command)?;
                wait = Duration::ZERO;
            }
            Err(RecvTimeoutError::Timeout) => wait = worker.run()?.min(worker.show()),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

impl Worker<'_> {
    fn tell(&self, message: Message) {
        // Nobody need hear it once the screen has gone.
        let _ = self.messages.send(message);
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Ready => self.is_ready = true,
            Command::Play(pace) => {
                (self.pacer, self.counted, self.rate) = (pace.map(Pacer::new), (Instant::now(), 0), None)
            }
            Command::Skip(by) => self.go_to(self.goal.unwrap_or(self.source.position()).saturating_add_signed(by))?,
            Command::GoTo(position) => self.go_to(position)?,
            Command::Request(request) => {
                // What is asked is asked of where the user has gone to.
                while self.goal.is_some() {
                    self.run()?;
                }
                let notice = self.source.grant(request).unwrap_or_else(|error| Some(error.to_string()));
                notice.into_iter().for_each(|notice| self.tell(Message::Notice(notice)));
                self.has_news = true;
            }
        }
        Ok(())
    }

    fn go_to(&mut self, position: u64) -> Result<()> {
        (self.goal, self.has_news) = (Some(position), true);
        self.source.approach(position)
    }

    /// Runs the ticks that are due, for a burst at most, and says how long it is until the next.
    fn run(&mut self) -> Result<Duration> {
        let (started, mut ticks) = (Instant::now(), 0);
        // At speed, only the tick before a scene is watched.
        let is_slow = self.pacer.as_ref().is_some_and(Pacer::is_slow);
        let is_scene_due = self.is_ready && self.goal.is_none() && started >= self.next_scene;
        let wait = loop {
            if self.goal.is_some_and(|goal| self.source.position() >= goal || self.source.ending().is_some()) {
                (self.goal, self.has_news) = (None, true);
            }
            let wait = match &mut self.pacer {
                _ if self.goal.is_some() => None,
                Some(pacer) if self.source.ending().is_none() => pacer.wait(),
                _ => Some(Duration::MAX),
            };
            if let Some(wait) = wait {
                break wait.max(BURST);
            }
            self.source.watched(self.goal.map_or(is_slow || is_scene_due, |goal| self.source.position() + 1 == goal));
            self.source.advance()?;
            ticks += 1;
            if self.goal.is_none() && self.source.caption().is_some() {
                self.pacer = None;
                self.tell(Message::Paused);
            }
            if is_scene_due || ticks % self.stride == 0 && started.elapsed() >= BURST {
                break Duration::ZERO;
            }
        };
        if ticks > 0 {
            let (spent, counted) = (started.elapsed(), self.counted.0.elapsed());
            self.stride = if wait.is_zero() { (ticks / 8).clamp(1, 256) } else { 1 };
            self.is_watched = is_slow || is_scene_due;
            (self.has_news, self.counted.1) = (true, self.counted.1 + ticks);
            if counted >= RATE_EVERY {
                (self.rate, self.counted) = (Some(self.counted.1 as f64 / counted.as_secs_f64()), (Instant::now(), 0));
            }
            self.source.spent(spent);
        }
        Ok(wait)
    }

    /// Sends a scene if one is due, and says how long it is until the next may be.
    fn show(&mut self) -> Duration {
        let now = Instant::now();
        if !self.has_news || !self.is_ready || self.goal.is_some() && now < self.next_scene + 10 * SCENE_EVERY {
            return Duration::MAX;
        }
        let is_running = self.pacer.is_some() && self.source.ending().is_none();
        if is_running && now < self.next_scene {
            return self.next_scene - now;
        } else if is_running && self.goal.is_none() && !self.is_watched {
            return Duration::MAX;
        }
        let mut scene = self.source.scene();
        scene.rate = self.rate;
        // Copying a huge world takes time from running it, so that is kept to a tenth.
        (self.has_news, self.is_ready, self.next_scene) = (false, false, now + SCENE_EVERY.max(10 * now.elapsed()));
        self.tell(Message::Scene(Box::new(scene)));
        Duration::MAX
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.tell(Message::Gone);
    }
}
