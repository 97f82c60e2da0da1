//! Numbered jobs on rayon's threads, whose results come out in order and never pile up.

use crate::Result;
use rayon::{ThreadPool, prelude::*};
use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Condvar, Mutex, PoisonError},
    time::{Duration, Instant},
};

/// Short jobs are taken so many at a time that a batch lasts about this long.
const BATCH: Duration = Duration::from_millis(5);
/// The finished batches that may wait behind a slow one.
const MOST_WAITING: usize = 256;

struct Queue<Batch, Take> {
    unclaimed: Range<u64>,
    batch_size: u64,
    untaken: u64,
    /// By first job: the batch, the job after its last, and the error that cut it short.
    waiting: BTreeMap<u64, (Batch, u64, Result<()>)>,
    take: Take,
    result: Result<()>,
}

/// Each thread has a `Worker` of its own, and does one job at a time into a batch. `take` gets each batch, and the job
/// after its last. After an error, all the jobs before the first unfinished one have been taken.
pub(super) fn in_order<Worker: Default, Batch: Send>(
    threads: &ThreadPool,
    jobs: Range<u64>,
    new_batch: impl Fn() -> Batch + Sync,
    work: impl Fn(&mut Worker, u64, &mut Batch) -> Result<()> + Sync,
    take: impl FnMut(Batch, u64) -> Result<()> + Send,
) -> Result<()> {
    let queue = Mutex::new(Queue {
        untaken: jobs.start,
        unclaimed: jobs,
        batch_size: 1,
        waiting: BTreeMap::new(),
        take,
        result: Ok(()),
    });
    let (has_room, lock) = (Condvar::new(), || queue.lock().unwrap_or_else(PoisonError::into_inner));
    let batches = std::iter::from_fn(|| {
        let queue = has_room.wait_while(lock(), |queue| queue.waiting.len() >= MOST_WAITING && queue.result.is_ok());
        queue.unwrap_or_else(PoisonError::into_inner).claim(threads.current_num_threads())
    });
    let run = |worker: &mut Worker, jobs: Range<u64>| {
        let (started, mut batch, mut end) = (Instant::now(), new_batch(), jobs.start);
        let done = jobs.clone().try_for_each(|job| work(worker, job, &mut batch).map(|()| end += 1));
        let (size, mut queue) = (jobs.end - jobs.start, lock());
        queue.batch_size = if started.elapsed() < BATCH { (2 * size).min(4096) } else { size.div_ceil(2) };
        queue.hand_in(jobs.start, (batch, end, done));
        has_room.notify_all();
    };
    threads.install(|| batches.par_bridge().for_each_init(Worker::default, run));
    std::mem::replace(&mut lock().result, Ok(()))
}

impl<Batch, Take: FnMut(Batch, u64) -> Result<()>> Queue<Batch, Take> {
    /// The last batches are smaller, so that the threads end together.
    fn claim(&mut self, threads: usize) -> Option<Range<u64>> {
        let Range { start, end } = self.unclaimed;
        self.unclaimed.start += self.batch_size.min((end - start).div_ceil(2 * threads as u64));
        (start < end && self.result.is_ok()).then_some(start..self.unclaimed.start)
    }

    fn hand_in(&mut self, first: u64, finished: (Batch, u64, Result<()>)) {
        if finished.2.is_err() {
            // Whatever comes after a failure would be thrown away.
            self.unclaimed.start = self.unclaimed.end;
        }
        self.waiting.insert(first, finished);
        while let Some((batch, end, done)) = self.result.is_ok().then(|| self.waiting.remove(&self.untaken)).flatten() {
            (self.untaken, self.result) = (end, (self.take)(batch, end).and(done));
        }
    }
}
