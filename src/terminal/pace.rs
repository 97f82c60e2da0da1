//! Ticks a second: how fast a user asks for them, and when each is due.

use std::{
    fmt,
    str::FromStr,
    time::{Duration, Instant},
};

/// How many ticks a second to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    Each(f64),
    Max,
}

const NOTCHES: [f64; 15] = [0.2, 0.5, 1., 2., 5., 10., 20., 50., 100., 200., 500., 1000., 2000., 5000., 10_000.];

impl Pace {
    pub const DEFAULT: Self = Self::Each(5.0);

    pub fn faster(self) -> Self {
        NOTCHES.into_iter().find(|&notch| notch > self.rate()).map_or(Self::Max, Self::Each)
    }

    pub fn slower(self) -> Self {
        NOTCHES.into_iter().rfind(|&notch| notch < self.rate()).map_or(self, Self::Each)
    }

    pub fn rate(self) -> f64 {
        match self {
            Self::Each(rate) => rate,
            Self::Max => f64::INFINITY,
        }
    }
}

impl FromStr for Pace {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().eq_ignore_ascii_case("max") {
            return Ok(Self::Max);
        }
        let rate = text.trim().parse().ok().filter(|rate| (0.001..=1e6).contains(rate));
        rate.map(Self::Each).ok_or("it must be a number from 0.001 to 1000000, or `max`")
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Each(rate) => rate.fmt(f),
            Self::Max => f.write_str("max"),
        }
    }
}

/// Keeps ticks to a timetable, so that the time spent on each does not add up to a slower rate.
pub(crate) struct Pacer {
    interval: Duration,
    due: Instant,
}

impl Pacer {
    /// A run that has fallen further behind than this does not race to catch up.
    const MOST_BEHIND: Duration = Duration::from_millis(250);

    pub fn new(pace: Pace) -> Self {
        let interval = Duration::from_secs_f64(1.0 / pace.rate());
        Self { interval, due: Instant::now() + interval }
    }

    /// Whether there is time to spare in a tick of a small world.
    pub fn is_slow(&self) -> bool {
        self.interval >= Duration::from_millis(1)
    }

    /// How long there is to wait, or `None` if a tick is due, in which case it is taken to be run now.
    #[inline]
    pub fn wait(&mut self) -> Option<Duration> {
        if self.interval.is_zero() {
            return None;
        }
        let now = Instant::now();
        if now < self.due {
            return Some(self.due - now);
        }
        self.due = if now - self.due > Self::MOST_BEHIND { now } else { self.due } + self.interval;
        None
    }
}
