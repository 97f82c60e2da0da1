//! The count of ticks.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

/// A grid's clock. The simulation keeps a handle on it, since in a small world it is dear to ask Bevy for the grid.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Clock(Arc<AtomicU64>);

impl Clock {
    #[inline]
    pub fn now(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn advance(&mut self) {
        self.set(self.now() + 1);
    }

    #[inline]
    pub(super) fn set(&mut self, tick: u64) {
        self.0.store(tick, Relaxed);
    }
}
