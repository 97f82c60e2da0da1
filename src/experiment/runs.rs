//! Making a plan's runs into a folder, from wherever it stopped.

use super::{
    Plan, Row, Shard, course,
    folder::{self, Folder},
    plan::run_one,
    pool,
    tables::{Finished, Keys, is_close},
};
use crate::{
    AnySimulation, Error, Progress, Result, Start,
    files::Lock,
    outputs::write_actors,
    table::{self, Writer},
};
use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};
use tempfile::SpooledTempFile;

/// A batch's series and actors wait in memory up to this size, and on disk beyond it.
const SPOOL: usize = 1 << 18;
/// A thread keeps the starts of so many combinations.
const KEPT_STARTS: usize = 4096;

impl Plan {
    /// A name that only this experiment has, so that the same command finds it again.
    pub fn default_folder(&mut self, shard: Shard) -> PathBuf {
        let design = &mut self.manifest.design;
        design.shards = shard.count;
        folder::default_name(design.model(), design.kind(), design)
    }

    /// Makes the runs of a shard that a folder still lacks, and returns how many it had. [`report`](super::report) sums
    /// them up.
    pub fn run_into(mut self, folder: impl AsRef<Path>, shard: Shard, progress: &dyn Progress) -> Result<u64> {
        self.manifest.design.shards = shard.count;
        let (plan, folder, design) = (&self, Folder(folder.as_ref().into()), &self.manifest.design);
        let (threads, keys) = (plan.prepare()?, Keys::new(design));
        folder.join(&plan.manifest, false)?;
        let [runs_path, series_path, actors_path] = folder.tables(design, shard);
        std::fs::create_dir_all(runs_path.parent().unwrap_or(&folder.0)).map_err(Error::writing(&runs_path))?;
        let _lock = Lock::take(&runs_path)?.required()?;
        let (done, bytes) = threads.install(|| resume(plan, &folder, &keys, shard, progress))?;
        let wanted = shard.share(folder.join(&plan.manifest, true)?.total());
        let mut runs = Writer::new(open(&runs_path, bytes[0], design.runs_header())?);
        let mut series =
            design.sample.is_none().then(|| open(&series_path, bytes[1], design.series_header())).transpose()?;
        let mut actors =
            (!design.actors.is_empty()).then(|| open(&actors_path, bytes[2], design.actors_header())).transpose()?;
        let spool = || Spool { file: SpooledTempFile::new_in(SPOOL, &folder.0), finished: 0 };
        let new_batch = || Batch { rows: Vec::new(), series: spool(), actors: spool() };
        let work = |worker: &mut Worker, nth, batch: &mut Batch| {
            batch.add(worker, plan, &keys, shard.run(nth), progress, &folder.0)
        };
        // The runs go last, so that a row of theirs is proof of all the rest.
        pool::in_order(&threads, done.min(wanted)..wanted, new_batch, work, |batch, end| {
            batch.series.empty_into(series.as_mut()).map_err(Error::writing(&series_path))?;
            batch.actors.empty_into(actors.as_mut()).map_err(Error::writing(&actors_path))?;
            let written = batch.rows.iter().try_for_each(|row| keys.write_run(&mut runs, row));
            written.and_then(|()| runs.flush()).map_err(Error::writing(&runs_path))?;
            progress.report(end, wanted);
            Ok(())
        })?;
        Ok(done)
    }
}

/// A table with its first bytes kept, or else with its header.
pub(super) fn open(path: &Path, bytes: u64, header: Vec<String>) -> Result<File> {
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
pub(super) struct Worker {
    simulation: Option<AnySimulation>,
    /// By combination, as far as they are kept, and then one for any other.
    starts: Vec<Option<Start>>,
}

impl Worker {
    pub fn run(
        &mut self,
        plan: &Plan,
        run: u64,
        progress: &dyn Progress,
        observe: impl FnMut(&AnySimulation, bool) -> Result<()>,
    ) -> Result<Row> {
        let design = &plan.manifest.design;
        let (combination, seed) = design.run(run);
        let place = if design.sample.is_some() { KEPT_STARTS } else { KEPT_STARTS.min(combination as usize) };
        self.starts.resize(self.starts.len().max(place + 1), None);
        let start = match &mut self.starts[place] {
            Some(start) if place < KEPT_STARTS => start,
            other => other.insert(plan.start_of(design, combination)?),
        };
        let row = run_one(start, &mut self.simulation, seed, progress, || design.label(combination), observe)?;
        Ok(Row { combination, ..row })
    }
}

struct Spool {
    file: SpooledTempFile,
    /// The bytes that belong to finished runs.
    finished: u64,
}

impl Spool {
    fn empty_into(mut self, table: Option<&mut File>) -> io::Result<()> {
        self.file.rewind()?;
        table.map_or(Ok(0), |table| io::copy(&mut self.file.take(self.finished), table)).map(drop)
    }
}

struct Batch {
    rows: Vec<Row>,
    series: Spool,
    actors: Spool,
}

impl Batch {
    fn add(
        &mut self,
        worker: &mut Worker,
        plan: &Plan,
        keys: &Keys,
        run: u64,
        progress: &dyn Progress,
        folder: &Path,
    ) -> Result<()> {
        let (design, has_series) = (keys.design, course::has_series(keys.design, run));
        if !has_series && design.actors.is_empty() {
            return worker.run(plan, run, progress, |_, _| Ok(())).map(|row| self.rows.push(row));
        }
        let [mut series, mut actors] =
            [&mut self.series, &mut self.actors].map(|spool| Writer::new(&mut spool.file as &mut dyn Write));
        let (mut first_tick, failed) = (None, Error::writing(folder));
        let row = worker.run(plan, run, progress, |simulation, is_last| {
            let tick = simulation.tick();
            let step = tick - *first_tick.get_or_insert(tick);
            if has_series && design.series.map_or(course::is_sampled(step), |every| is_last || tick % every == 0) {
                keys.write_tick(&mut series, run, [tick as f64].into_iter().chain(simulation.metrics()))
                    .map_err(&failed)?;
            }
            if is_last && !design.actors.is_empty() {
                let (combination, seed) = design.run(run);
                let first = Vec::from_iter(keys.of(combination).map(String::from).chain([seed.to_string()]));
                write_actors(&mut actors, simulation, &first).map_err(&failed)?;
            }
            Ok(())
        })?;
        series.into_inner().and(actors.into_inner()).map_err(&failed)?;
        for spool in [&mut self.series, &mut self.actors] {
            spool.finished = spool.file.stream_position().map_err(&failed)?;
        }
        self.rows.push(row);
        Ok(())
    }
}

/// How many runs are finished, and the bytes that they take in each table. A few are run again, to see that this build
/// gives the same; a shard with none borrows one from another.
fn resume(plan: &Plan, folder: &Folder, keys: &Keys, shard: Shard, progress: &dyn Progress) -> Result<(u64, [u64; 3])> {
    let (design, mut finished, mut done) = (keys.design, Finished::open(folder, &plan.manifest, keys, shard)?, 0u64);
    // The first, one in the later half, and the last.
    let mut samples: [Option<(u64, Row)>; 3] = Default::default();
    while let Some(row) = finished.next_run(shard.run(done))? {
        let run = shard.run(done);
        samples[if done == 0 { 0 } else { 2 - usize::from((done + 1).is_power_of_two()) }] = Some((run, row.clone()));
        finished.next_series(run, course::has_series(design, run), |_| Ok(()))?;
        finished.next_actors(run, |_| Ok(()))?;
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
    Ok((
        done,
        [
            finished.runs.reader.bytes,
            finished.series.reader.bytes,
            finished.actors.map_or(0, |actors| actors.reader.bytes),
        ],
    ))
}
