//! How long work reports itself, and learns that it is to stop.

use std::sync::atomic::{AtomicBool, Ordering};

/// What a caller passes to long work. `&()` hears nothing and never cancels, and an `AtomicBool` cancels once it is set.
pub trait Progress: Sync {
    /// Is told now and then how many ticks, runs or frames are done.
    fn report(&self, _done: u64, _total: u64) {}

    /// Is asked between ticks, from any thread. Work that is cancelled keeps all that it has finished.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

impl Progress for AtomicBool {
    fn is_cancelled(&self) -> bool {
        self.load(Ordering::Relaxed)
    }
}
