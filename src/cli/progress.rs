//! A progress bar on standard error, for work that turns out to be long.

use indicatif::{ProgressBar, ProgressStyle};
use std::time::{Duration, Instant};

pub(super) struct Progress {
    unit: &'static str,
    total: u64,
    bar: Option<ProgressBar>,
    started: Instant,
    looked: Instant,
    /// Calls between two looks at the clock, which costs more than a small tick can spare.
    stride: u32,
    calls: u32,
}

impl Progress {
    const QUIET: Duration = Duration::from_millis(500);

    pub fn new(total: u64, unit: &'static str) -> Self {
        let now = Instant::now();
        Self { unit, total, bar: None, started: now, looked: now, stride: 1, calls: 0 }
    }

    #[inline]
    pub fn reach(&mut self, done: u64) {
        self.calls += 1;
        if self.calls >= self.stride {
            self.show(done);
        }
    }

    pub fn show(&mut self, done: u64) {
        let now = Instant::now();
        let is_soon = now - self.looked < Duration::from_millis(10);
        self.stride = if is_soon { (self.stride * 2).min(1024) } else { self.stride.div_ceil(2) };
        (self.looked, self.calls) = (now, 0);
        if now - self.started >= Self::QUIET {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} {prefix}, {eta} left");
                let bar = ProgressBar::new(self.total).with_style(style.expect("the template is valid"));
                let bar = bar.with_prefix(self.unit).with_position(done);
                bar.reset_eta();
                bar
            });
            bar.set_position(done);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
