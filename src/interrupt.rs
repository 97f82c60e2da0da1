//! Ctrl-C, SIGTERM and a hang-up, turned into a request to stop between two ticks.

use std::sync::atomic::{AtomicBool, Ordering};

/// The exit status of an interrupted program.
pub(crate) const STATUS: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on a signal only sets [`requested`]. A second one ends the program, in case a tick never does.
pub(crate) fn listen() {
    // This fails only if a handler is already set, which is as good.
    let _ = ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            crate::terminal::restore();
            std::process::exit(STATUS.into());
        }
    });
}

/// For Ctrl-C on a full screen, where it is a key and not a signal.
pub(crate) fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

#[inline]
pub(crate) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
