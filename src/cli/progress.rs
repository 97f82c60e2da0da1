//! A progress bar on standard error for work that turns out to be long, which a signal cancels.

use crate::{Progress, terminal::signals};
use indicatif::{ProgressBar, ProgressStyle};
use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

pub(super) struct Bar {
    unit: &'static str,
    bar: OnceLock<ProgressBar>,
    started: Instant,
}

impl Bar {
    const QUIET: Duration = Duration::from_millis(500);

    pub fn new(unit: &'static str) -> Self {
        signals::listen();
        Self { unit, bar: OnceLock::new(), started: Instant::now() }
    }
}

impl Progress for Bar {
    fn report(&self, done: u64, total: u64) {
        if self.started.elapsed() >= Self::QUIET {
            let bar = self.bar.get_or_init(|| {
                let style = ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} {prefix}, {eta} left");
                let bar = ProgressBar::new(total).with_style(style.expect("the template is valid"));
                let bar = bar.with_prefix(self.unit).with_position(done);
                bar.reset_eta();
                bar
            });
            bar.set_position(done);
        }
    }

    fn is_cancelled(&self) -> bool {
        signals::is_interrupted()
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }
}
