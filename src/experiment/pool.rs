//! Numbered jobs done on many threads, whose results come out in order and never pile up.

use crate::{Error, Result, interrupt};
use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

/// Short jobs are taken so many at a time that a batch lasts about this long.
const BATCH: Duration = Duration::from_millis(5);
/// The finished batches that may wait behind a slow one.
const MOST_WAITING: usize = 256;

struct Shared<Batch, Take> {
    unclaimed: u64,
    untaken: u64,
    /// By first job: the batch, the job after its last, and the error that cut it short.
    waiting: BTreeMap<u64, (Batch, u64, Result<()>)>,
    take: Take,
    result: Result<()>,
}

/// Each thread makes itself a worker, which does one job at a time into a batch. `take` gets each batch, and the job
/// after its last. After an error or an interruption, all the jobs before the first unfinished one have been taken.
pub(super) fn in_order<Batch: Send, Worker: FnMut(u64, &mut Batch) -> Result<()>>(
    jobs: Range<u64>,
    threads: usize,
    new_worker: impl Fn() -> Result<Worker> + Sync,
    new_batch: impl Fn() -> Batch + Sync,
    take: impl FnMut(Batch, u64) -> Result<()> + Send,
) -> Result<()> {
    let shared = Mutex::new(Shared {
        unclaimed: jobs.start,
        untaken: jobs.start,
        waiting: BTreeMap::new(),
        take,
        result: Ok(()),
    });
    let (progress, lock) =
        (Condvar::new(), || -> MutexGuard<_> { shared.lock().unwrap_or_else(PoisonError::into_inner) });
    let work = || {
        let (mut worker, mut size) = (new_worker()?, 1);
        loop {
            let is_full = |shared: &mut Shared<_, _>| shared.waiting.len() >= MOST_WAITING && shared.result.is_ok();
            let mut claim = progress.wait_while(lock(), is_full).unwrap_or_else(PoisonError::into_inner);
            let first = claim.unclaimed;
            if first == jobs.end || claim.result.is_err() {
                return Ok(());
            }
            let last = first + size.min((jobs.end - first).div_ceil(2 * threads as u64));
            claim.unclaimed = last;
            drop(claim);
            let (started, mut batch, mut end) = (Instant::now(), new_batch(), first);
            let done = (first..last).try_for_each(|job| worker(job, &mut batch).map(|()| end += 1));
            size = if started.elapsed() < BATCH { (2 * size).min(4096) } else { size.div_ceil(2) };
            let mut shared = lock();
            // Whatever comes after a failure would be thrown away.
            shared.unclaimed = if done.is_ok() { shared.unclaimed } else { jobs.end };
            shared.waiting.insert(first, (batch, end, done));
            shared.pass_on();
            progress.notify_all();
        }
    };
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min((jobs.end - jobs.start) as usize)).map(|_| scope.spawn(work)).collect();
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [work()].into_iter().chain(joined).collect::<Result<()>>()
    })?;
    std::mem::replace(&mut lock().result, Ok(()))
}

impl<Batch, Take: FnMut(Batch, u64) -> Result<()>> Shared<Batch, Take> {
    fn pass_on(&mut self) {
        while let Some((batch, end, done)) = self.result.is_ok().then(|| self.waiting.remove(&self.untaken)).flatten() {
            (self.untaken, self.result) = (end, (self.take)(batch, end).and(done));
        }
    }
}

pub(super) fn stop_if_interrupted() -> Result<()> {
    if interrupt::requested() { Err(Error::Failed("interrupted".into())) } else { Ok(()) }
}
