//! Running a shard of a sweep into its tables, from wherever it stopped before.

use super::{
    Folder, OnProgress, Plan, Shard, course,
    plan::{Design, end_row, push_run, push_whole, run_one},
    pool,
    rows::{Leads, Rows},
};
use crate::{AnySimulation, Error, Result, scenario::Start};
use std::{
    fs::{File, TryLockError},
    io::{self, Seek, Write},
    path::Path,
};
use tempfile::SpooledTempFile;

/// A run's series waits in memory up to this size, and on disk beyond it.
const SPOOL: usize = 1 << 18;

struct Batch {
    runs: Vec<u8>,
    series: SpooledTempFile,
    /// The bytes of series that belong to finished runs.
    finished: u64,
}

struct Runner<'a> {
    plan: &'a Plan,
    folder: &'a Folder,
    simulation: AnySimulation,
    leads: Leads<'a>,
    /// Those of the first combinations, once they have been needed.
    starts: Vec<Option<Start>>,
    rows: Vec<u8>,
}

/// Makes the runs that the shard still lacks, and returns how many it had already.
pub(crate) fn sweep(plan: &Plan, folder: &Folder, shard: Shard, threads: usize, progress: OnProgress) -> Result<u64> {
    plan.check_combinations()?;
    let design = &folder.join(&plan.manifest, false)?.design;
    let [runs_path, series_path] = folder.tables(design, shard);
    let (mut runs, mut series) = (open(&runs_path)?, open(&series_path)?);
    match runs.try_lock() {
        Err(TryLockError::WouldBlock) => {
            return Err(Error::Failed(format!("another process is writing {}", runs_path.display())));
        }
        locked => locked.map_err(|error| Error::writing(&runs_path)(error.into()))?,
    }
    let (done, [runs_bytes, series_bytes]) = resume(plan, folder, shard)?;
    let wanted = shard.share(folder.join(&plan.manifest, true)?.total());
    keep(&mut runs, runs_bytes, &design.runs_header()).map_err(Error::writing(&runs_path))?;
    keep(&mut series, series_bytes, &design.series_header()).map_err(Error::writing(&series_path))?;
    let new_worker =
        || Runner::new(plan, folder).map(|mut runner| move |nth, batch: &mut Batch| runner.run(shard.run(nth), batch));
    // The series goes first, so that a row of runs is proof of a whole series.
    pool::in_order(
        done.min(wanted)..wanted,
        threads,
        new_worker,
        || Batch::new(folder),
        |mut batch, end| {
            let copied = batch
                .series
                .rewind()
                .and_then(|()| io::copy(&mut io::Read::take(batch.series, batch.finished), &mut series));
            copied.map_err(Error::writing(&series_path))?;
            runs.write_all(&batch.runs).map_err(Error::writing(&runs_path))?;
            progress(end, wanted);
            Ok(())
        },
    )?;
    Ok(done)
}

fn open(path: &Path) -> Result<File> {
    let opened = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    opened
        .and_then(|()| File::options().write(true).create(true).truncate(false).open(path))
        .map_err(Error::writing(path))
}

fn keep(file: &mut File, bytes: u64, header: &str) -> io::Result<()> {
    file.set_len(bytes)?;
    file.seek(io::SeekFrom::End(0))?;
    if bytes == 0 { file.write_all(header.as_bytes()) } else { Ok(()) }
}

fn has_series(design: &Design, run: u64) -> bool {
    design.series.is_some()
        || run / design.combinations() < course::SAMPLED_RUNS && course::is_drawn(design, design.run(run).0)
}

/// A shard's two tables, read a run at a time.
pub(super) struct Finished<'a> {
    design: &'a Design,
    pub runs: Rows,
    pub series: Rows,
}

impl<'a> Finished<'a> {
    pub fn open(folder: &Folder, design: &'a Design, shard: Shard) -> Result<Self> {
        let [runs, series] = folder.tables(design, shard);
        Ok(Self {
            design,
            runs: Rows::open(&runs, &design.runs_header())?,
            series: Rows::open(&series, &design.series_header())?,
        })
    }

    /// Shows `take` the rows of the next run's series, and returns its own row. `None` if there is no next run.
    pub fn next(&mut self, run: u64, lead: &[u8], mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<Option<&[u8]>> {
        if self.runs.is_spent() {
            return Ok(None);
        }
        if !self.runs.begins_with(lead) {
            return Err(self.runs.altered());
        }
        let before = self.series.bytes;
        while let Some(row) = self.series.take(lead)? {
            take(row)?;
        }
        if self.series.bytes == before && has_series(self.design, run) {
            return Err(self.series.altered());
        }
        self.runs.take(lead)
    }
}

/// How many runs are finished, and the bytes that they take in each table. A few are run again, to see that this build
/// gives the same; a shard with none borrows one from another.
fn resume(plan: &Plan, folder: &Folder, shard: Shard) -> Result<(u64, [u64; 2])> {
    let (design, mut runner) = (&plan.manifest.design, Runner::new(plan, folder)?);
    let (mut finished, mut leads, mut done) = (Finished::open(folder, design, shard)?, Leads::new(design), 0u64);
    // The first, one in the later half, and the last.
    let mut samples = [(0, Vec::new()), (0, Vec::new()), (0, Vec::new())];
    while let Some(row) = finished.next(shard.run(done), leads.of(shard.run(done)), |_| Ok(()))? {
        let (run, sample) = &mut samples[if done == 0 { 0 } else { 2 - usize::from((done + 1).is_power_of_two()) }];
        *run = shard.run(done);
        row.clone_into(sample);
        done += 1;
    }
    for other in Shard::all(shard.count).filter(|_| done == 0) {
        let mut rows = Rows::open(&folder.tables(design, other)[0], &design.runs_header())?;
        if let Some(row) = rows.take(leads.of(other.run(0)))? {
            samples[0] = (other.run(0), row.into());
            break;
        }
    }
    for (run, row) in samples.into_iter().filter(|(_, row)| !row.is_empty()) {
        let mut batch = Batch::new(folder);
        runner.run(run, &mut batch)?;
        if batch.runs != row {
            let (combination, seed) = design.run(run);
            let which = format!("seed {seed} {}", design.label(combination));
            return Err(folder.refusal(format!(
                "this build gives another result for {} than the one there: choose another --out",
                which.trim_end()
            )));
        }
    }
    Ok((done, [finished.runs.bytes, finished.series.bytes]))
}

impl Batch {
    fn new(folder: &Folder) -> Self {
        Self { runs: Vec::new(), series: SpooledTempFile::new_in(SPOOL, &folder.0), finished: 0 }
    }
}

impl<'a> Runner<'a> {
    fn new(plan: &'a Plan, folder: &'a Folder) -> Result<Self> {
        let (design, simulation) = (&plan.manifest.design, plan.start.blank()?);
        let starts = vec![None; design.combinations().min(Leads::KEPT) as usize + 1];
        Ok(Self { plan, folder, simulation, leads: Leads::new(design), starts, rows: Vec::new() })
    }

    fn run(&mut self, run: u64, batch: &mut Batch) -> Result<()> {
        let design = &self.plan.manifest.design;
        let ((combination, seed), lead) = (design.run(run), self.leads.of(run));
        let start = match &mut self.starts[combination.min(Leads::KEPT) as usize] {
            Some(start) if combination < Leads::KEPT => start,
            place => place.insert(self.plan.start_with(design.values(combination))?),
        };
        let (rows, is_followed, first_tick, mut written) =
            (&mut self.rows, has_series(design, run), start.first_tick(), 0);
        let outcome = run_one(
            start,
            &mut self.simulation,
            seed,
            || design.label(combination),
            |simulation, is_last| {
                if !is_followed {
                    return Ok(());
                }
                let tick = simulation.tick();
                if design.series.map_or(course::is_sampled(tick - first_tick), |every| is_last || tick % every == 0) {
                    rows.extend_from_slice(lead);
                    push_whole(rows, tick);
                    end_row(rows, simulation.metrics());
                }
                if is_last || rows.len() > SPOOL {
                    batch.series.write_all(rows).map_err(Error::writing(&self.folder.0))?;
                    written += rows.drain(..).len() as u64;
                }
                Ok(())
            },
        )?;
        batch.finished += written;
        batch.runs.extend_from_slice(lead);
        push_run(&mut batch.runs, outcome, &self.simulation);
        Ok(())
    }
}
