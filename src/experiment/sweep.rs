//! Running every combination of some parameters many times: into values, or into a folder from wherever it stopped.

use super::{
    Axis, Row, Shard, Summary, course,
    folder::Folder,
    plan::{Plan, run_one},
    pool,
    tables::{Finished, Keys, is_close},
};
use crate::{
    AnySimulation, Error, Progress, Result, Start,
    files::Lock,
    table::{self, Writer},
};
use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    num::NonZeroU64,
    ops::Range,
    path::{Path, PathBuf},
};
use tempfile::SpooledTempFile;

/// A batch's series waits in memory up to this size, and on disk beyond it.
const SPOOL: usize = 1 << 18;
/// A thread keeps the starts of so many combinations.
const KEPT_STARTS: usize = 4096;

/// Every combination of some parameters, each run many times. Run i has the start's seed + i.
///
/// ```
/// use floe::{AnyModel, Start, experiment::Sweep, sea::Sea};
///
/// let mut start = Start::of(&AnyModel::of::<Sea>()?);
/// start.ticks = Some(100);
/// let swept = Sweep::new(start).vary("whales=0,4")?.run(&())?;
/// let kills = |combination| swept.summary.statistics(combination, "kills").map(|kills| kills.mean);
/// assert!(swept.rows.len() == 20 && kills(0)? == 0.0 && kills(1)? > 0.0);
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    /// How each run starts, apart from what is varied.
    pub start: Start,
    /// The last changes fastest.
    pub vary: Vec<Axis>,
    /// Whether the axes are the columns of a table, so that combination n has the nth value of each.
    pub is_table: bool,
    /// The runs of each combination.
    pub runs: u64,
    /// For a folder: keeps every run's metrics at every Nth tick.
    pub series: Option<NonZeroU64>,
    /// For a folder: the part to make.
    pub shard: Shard,
    /// For a report: what repeats the sweep.
    pub command: String,
}

/// What a sweep came to.
pub struct Swept {
    /// By seed and then by combination.
    pub rows: Vec<Row>,
    /// The means over each combination's runs.
    pub summary: Summary,
}

impl Sweep {
    /// With nothing varied, and the start's own number of runs or 10.
    pub fn new(start: Start) -> Self {
        Self {
            runs: start.runs.unwrap_or(10),
            start,
            vary: Vec::new(),
            is_table: false,
            series: None,
            shard: Shard::WHOLE,
            command: String::new(),
        }
    }

    /// Varies one more parameter, written as `--vary` is.
    pub fn vary(mut self, typed: &str) -> Result<Self> {
        self.vary.push(Axis::parse(typed, &self.start)?);
        Ok(self)
    }

    fn plan(&self) -> Result<Plan> {
        let mut plan = Plan::new(&self.start, (self.vary.clone(), self.is_table), self.runs, &self.command)?;
        (plan.manifest.design.series, plan.manifest.design.shards) = (self.series.map(u64::from), self.shard.count);
        Ok(plan)
    }

    /// How many runs it has in all. They are numbered from 0, by seed and then by combination.
    pub fn total(&self) -> Result<u64> {
        Ok(self.plan()?.manifest.total())
    }

    /// Makes all the runs, and writes no file.
    pub fn run(&self, progress: &dyn Progress) -> Result<Swept> {
        let mut rows = Vec::new();
        self.run_each(0..u64::MAX, progress, |row| rows.push(row))?;
        Ok(Swept { summary: self.summarise(&rows)?, rows })
    }

    /// Makes the runs of these numbers that it has, and hands each to `take` in order.
    pub fn run_each(&self, runs: Range<u64>, progress: &dyn Progress, mut take: impl FnMut(Row) + Send) -> Result<()> {
        let plan = self.plan()?;
        let (threads, end) = (plan.prepare()?, runs.end.min(plan.manifest.total()));
        let work = |worker: &mut Worker, run, rows: &mut Vec<Row>| {
            worker.run(&plan, run, progress, |_, _| Ok(())).map(|row| rows.push(row))
        };
        pool::in_order(&threads, runs.start.min(end)..end, Vec::new, work, |batch, done| {
            batch.into_iter().for_each(&mut take);
            progress.report(done, end);
            Ok(())
        })
    }

    /// The means over some of its rows.
    pub fn summarise(&self, rows: &[Row]) -> Result<Summary> {
        let manifest = self.plan()?.manifest;
        let mut summary = Summary::new(&manifest, 0..manifest.design.combinations());
        rows.iter().for_each(|row| summary.add(row));
        Ok(summary)
    }

    /// A name that only this experiment has, so that the same command finds it again.
    pub fn default_folder(&self) -> Result<PathBuf> {
        let design = self.plan()?.manifest.design;
        let hash = xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(&design).unwrap_or_default());
        Ok(format!("{}-sweep-{:08x}", design.model(), hash >> 32).into())
    }

    /// Makes the runs that a folder still lacks, and returns how many it had. [`report`](super::report) sums them up.
    pub fn run_into(&self, folder: impl AsRef<Path>, progress: &dyn Progress) -> Result<u64> {
        let (plan, folder, shard) = (self.plan()?, Folder(folder.as_ref().into()), self.shard);
        let (threads, keys) = (plan.prepare()?, Keys::new(&plan.manifest.design));
        folder.join(&plan.manifest, false)?;
        let [runs_path, series_path] = folder.tables(keys.design, shard);
        std::fs::create_dir_all(runs_path.parent().unwrap_or(&folder.0)).map_err(Error::writing(&runs_path))?;
        let _lock = Lock::take(&runs_path)?.required()?;
        let (done, [runs_bytes, series_bytes]) = threads.install(|| resume(&plan, &folder, &keys, shard, progress))?;
        let wanted = shard.share(folder.join(&plan.manifest, true)?.total());
        let mut runs = Writer::new(open(&runs_path, runs_bytes, keys.design.runs_header())?);
        let mut series = open(&series_path, series_bytes, keys.design.series_header())?;
        let new_batch = || Batch { rows: Vec::new(), series: SpooledTempFile::new_in(SPOOL, &folder.0), finished: 0 };
        let work = |worker: &mut Worker, nth, batch: &mut Batch| {
            batch.add(worker, &plan, &keys, shard.run(nth), progress, &series_path)
        };
        // The series goes first, so that a row of runs is proof of a whole series.
        pool::in_order(&threads, done.min(wanted)..wanted, new_batch, work, |mut batch, end| {
            let copied =
                batch.series.rewind().and_then(|()| io::copy(&mut batch.series.take(batch.finished), &mut series));
            copied.map_err(Error::writing(&series_path))?;
            let written = batch.rows.iter().try_for_each(|row| keys.write_run(&mut runs, row));
            written.and_then(|()| runs.flush()).map_err(Error::writing(&runs_path))?;
            progress.report(end, wanted);
            Ok(())
        })?;
        Ok(done)
    }
}

/// A table with its first bytes kept, or else with its header.
fn open(path: &Path, bytes: u64, header: Vec<String>) -> Result<File> {
    let open = || {
        let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
        table::cut_after(&mut file, path, bytes)?;
        let mut table = Writer::new(file);
        if bytes == 0 {
            table.header(header)?;
        }
        table.into_inner()
    };
    open().map_err(Error::writing(path))
}

/// What a thread keeps from run to run.
#[derive(Default)]
struct Worker {
    simulation: Option<AnySimulation>,
    /// By combination, as far as they are kept, and then one for any other.
    starts: Vec<Option<Start>>,
}

impl Worker {
    fn run(
        &mut self,
        plan: &Plan,
        run: u64,
        progress: &dyn Progress,
        observe: impl FnMut(&AnySimulation, bool) -> Result<()>,
    ) -> Result<Row> {
        let design = &plan.manifest.design;
        let (combination, seed) = design.run(run);
        let place = KEPT_STARTS.min(combination as usize);
        self.starts.resize(self.starts.len().max(place + 1), None);
        let start = match &mut self.starts[place] {
            Some(start) if place < KEPT_STARTS => start,
            other => other.insert(plan.start.with(design.values(combination))?),
        };
        let row = run_one(start, &mut self.simulation, seed, progress, || design.label(combination), observe)?;
        Ok(Row { combination, ..row })
    }
}

struct Batch {
    rows: Vec<Row>,
    series: SpooledTempFile,
    /// The bytes of series that belong to finished runs.
    finished: u64,
}

impl Batch {
    fn add(
        &mut self,
        worker: &mut Worker,
        plan: &Plan,
        keys: &Keys,
        run: u64,
        progress: &dyn Progress,
        path: &Path,
    ) -> Result<()> {
        if !course::has_series(keys.design, run) {
            return worker.run(plan, run, progress, |_, _| Ok(())).map(|row| self.rows.push(row));
        }
        let (mut series, first_tick, failed) =
            (Writer::new(&mut self.series as &mut dyn Write), plan.start.first_tick(), Error::writing(path));
        let row = worker.run(plan, run, progress, |simulation, is_last| {
            let tick = simulation.tick();
            if keys.design.series.map_or(course::is_sampled(tick - first_tick), |every| is_last || tick % every == 0) {
                keys.write_tick(&mut series, run, [tick as f64].into_iter().chain(simulation.metrics()))
                    .map_err(&failed)?;
            }
            Ok(())
        })?;
        series.into_inner().map_err(&failed)?;
        self.finished = self.series.stream_position().map_err(&failed)?;
        self.rows.push(row);
        Ok(())
    }
}

/// How many runs are finished, and the bytes that they take in each table. A few are run again, to see that this build
/// gives the same; a shard with none borrows one from another.
fn resume(plan: &Plan, folder: &Folder, keys: &Keys, shard: Shard, progress: &dyn Progress) -> Result<(u64, [u64; 2])> {
    let (design, mut finished, mut done) = (keys.design, Finished::open(folder, &plan.manifest, keys, shard)?, 0u64);
    // The first, one in the later half, and the last.
    let mut samples: [Option<(u64, Row)>; 3] = Default::default();
    while let Some(row) = finished.next_run(shard.run(done))? {
        let run = shard.run(done);
        samples[if done == 0 { 0 } else { 2 - usize::from((done + 1).is_power_of_two()) }] = Some((run, row.clone()));
        finished.next_series(run, course::has_series(design, run), |_| Ok(()))?;
        done += 1;
    }
    for other in Shard::all(shard.count).filter(|_| done == 0) {
        if let Some(row) = Finished::open(folder, &plan.manifest, keys, other)?.next_run(other.run(0))? {
            samples[0] = Some((other.run(0), row.clone()));
            break;
        }
    }
    let mut worker = Worker::default();
    for (run, kept) in samples.into_iter().flatten() {
        let row = worker.run(plan, run, progress, |_, _| Ok(()))?;
        if row.outcome != kept.outcome || !row.numbers.into_iter().zip(kept.numbers).all(is_close) {
            let which = format!("seed {} {}", row.seed, design.label(row.combination));
            let why = format!(
                "this build gives another result for {} than the one there: choose another --out",
                which.trim_end()
            );
            return Err(folder.refusal(why));
        }
    }
    Ok((done, [finished.runs.reader.bytes, finished.series.reader.bytes]))
}
