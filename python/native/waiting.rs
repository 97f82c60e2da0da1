//! Long work, with progress and Ctrl-C.

use crate::convert::{caught, detached};
use floe::Progress;
use pyo3::prelude::*;
use std::{
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc,
    },
    time::{Duration, Instant},
};

const EVERY: Duration = Duration::from_millis(50);

/// Tells a Python function how far the work is. That returns true to cancel it, and Python handles its signals on the way.
pub struct Watcher {
    watch: Py<PyAny>,
    /// Whether the work is on the thread that called it, so that a report is the only chance to ask.
    is_in_place: bool,
    asked: Mutex<Instant>,
    counts: [AtomicU64; 2],
    is_cancelled: AtomicBool,
}

impl Watcher {
    fn new(watch: Py<PyAny>, is_in_place: bool) -> Self {
        Self {
            watch,
            is_in_place,
            asked: Instant::now().into(),
            counts: Default::default(),
            is_cancelled: false.into(),
        }
    }

    fn ask(&self) {
        let [done, total] = self.counts.each_ref().map(|count| count.load(Relaxed));
        let answer =
            Python::attach(|py| py.check_signals().and_then(|()| self.watch.call1(py, (done, total))?.is_truthy(py)));
        self.is_cancelled.fetch_or(answer.unwrap_or(true), Relaxed);
    }
}

impl Progress for Watcher {
    fn report(&self, done: u64, total: u64) {
        self.counts.iter().zip([done, total]).for_each(|(count, number)| count.store(number, Relaxed));
        let mut asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_in_place && asked.elapsed() >= EVERY {
            self.ask();
            *asked = Instant::now();
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// Works on this thread, where a debugger expects a rule to run.
pub fn in_place<R: Send>(watch: Bound<PyAny>, work: impl FnOnce(&Watcher) -> floe::Result<R> + Send) -> PyResult<R> {
    let (py, watcher) = (watch.py(), Watcher::new(watch.unbind(), true));
    detached(py, || work(&watcher))
}

/// Waits for work that has threads of its own.
pub fn beside<R: Send>(watch: Bound<PyAny>, work: impl FnOnce(&Watcher) -> floe::Result<R> + Send) -> PyResult<R> {
    let (py, watcher) = (watch.py(), &Watcher::new(watch.unbind(), false));
    py.detach(|| {
        let (done, result) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || done.send(caught(|| work(watcher))));
            loop {
                match result.recv_timeout(EVERY) {
                    Ok(result) => return result,
                    Err(_) => watcher.ask(),
                }
            }
        })
    })
}
