//! Snapshots to rewind to, in bounded memory. Any tick between two is reached by running again.

use crate::{AnySimulation, Snapshot};
use std::time::{Duration, Instant};

const MOST_BYTES: usize = 256 << 20;
const MOST_SNAPSHOTS: usize = 256;

#[derive(Default)]
pub(super) struct History {
    /// In order of tick. The start is not among them, since it can be made again.
    snapshots: Vec<Snapshot>,
    /// The running time that must pass before the next is taken.
    owed: Duration,
}

impl History {
    /// Takes a snapshot now and then: seldom enough to cost a twentieth of the running time.
    pub fn note(&mut self, simulation: &AnySimulation, spent: Duration) {
        self.owed = self.owed.saturating_sub(spent);
        let (now, started) = (simulation.tick(), Instant::now());
        let Err(place) = self.snapshots.binary_search_by_key(&now, Snapshot::tick) else { return };
        if !self.owed.is_zero() {
            return;
        }
        // A world that cannot be kept is rewound from its start.
        let snapshot = simulation.snapshot().ok().filter(|snapshot| snapshot.bytes() <= MOST_BYTES);
        self.owed = snapshot.as_ref().map_or(Duration::MAX, |_| (20 * started.elapsed()).max(Duration::from_millis(5)));
        self.snapshots.splice(place..place, snapshot);
        while self.snapshots.len() > MOST_SNAPSHOTS
            || self.snapshots.iter().map(Snapshot::bytes).sum::<usize>() > MOST_BYTES
        {
            self.drop_the_least_missed(now);
        }
    }

    /// Gaps may grow with their distance from now, so that stepping back stays quick.
    fn drop_the_least_missed(&mut self, now: u64) {
        let tick = |place: usize| self.snapshots.get(place).map(Snapshot::tick);
        let missed = |&place: &usize| {
            let (before, here) = (place.checked_sub(1).and_then(tick).unwrap_or(0), tick(place).unwrap_or(0));
            let gap = tick(place + 1).unwrap_or(now.max(here).saturating_mul(2)) - before;
            (u128::from(gap) << 32) / (u128::from(here.abs_diff(now)) + 1)
        };
        self.snapshots.remove((0..self.snapshots.len()).min_by_key(missed).unwrap_or(0));
    }

    pub fn latest_until(&self, tick: u64) -> Option<&Snapshot> {
        self.snapshots.iter().rfind(|snapshot| snapshot.tick() <= tick)
    }

    pub fn forget_after(&mut self, tick: u64) {
        self.snapshots.retain(|snapshot| snapshot.tick() <= tick);
    }
}
