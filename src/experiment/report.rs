//! From the tables of a finished experiment to its findings and its page.

use super::{
    Comparison, Indices, Row, Shard, Summary,
    course::{self, Course, Courses},
    folder::Folder,
    manifest::Manifest,
    tables::{Finished, Keys, Rows},
};
use crate::{Error, Result, table::Writer};
use serde_json::Value;
use std::{fmt, path::Path};

/// The combinations that are summed up in one pass over the runs, to keep memory flat.
pub(super) const AT_ONCE: u64 = 20_000;

/// What an experiment in a folder found. It prints as `floe report` does.
pub enum Findings {
    /// That of a [`Sweep`](super::Sweep), with its first 20,000 combinations.
    Sweep(Summary),
    /// That of a [`Compare`](super::Compare).
    Comparison(Comparison),
    /// That of a [`Sensitivity`](super::Sensitivity).
    Sensitivity(Indices),
}

impl Findings {
    /// What `floe report --json` prints, but for the folder.
    pub fn json(&self) -> Value {
        match self {
            Self::Sweep(summary) => summary.json(),
            Self::Comparison(comparison) => comparison.json(),
            Self::Sensitivity(indices) => indices.json(),
        }
    }

    /// What to know before reading any figure, a line each.
    pub fn warnings(&self) -> Vec<String> {
        match self {
            Self::Sweep(summary) => summary.warnings(),
            Self::Comparison(comparison) => comparison.warnings(),
            Self::Sensitivity(indices) => indices.warnings(),
        }
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sweep(summary) => summary.fmt(f),
            Self::Comparison(comparison) => comparison.fmt(f),
            Self::Sensitivity(indices) => indices.fmt(f),
        }
    }
}

/// Merges the shards in an experiment's folder, and writes its tables of results, `report.html` and the figures there.
pub fn report(folder: impl AsRef<Path>) -> Result<Findings> {
    let folder = &Folder(folder.as_ref().into());
    let (manifest, _lock) = folder.locked_manifest()?;
    let (design, keys) = (&manifest.design, &Keys::new(&manifest.design));
    if design.shards > 1 {
        merge(folder, &manifest, keys)?;
    }
    if design.sample.is_some() {
        return Indices::report(folder, &manifest).map(Findings::Sensitivity);
    }
    let ((summary, courses), failed) = (read(folder, &manifest, keys, 0)?, Error::writing(&folder.0));
    folder.write_table("summary.csv", design.header(["metric", "runs", "mean", "sd", "low", "high"]), |table| {
        summary.write_rows(table, keys).map_err(&failed)?;
        let mut later = (AT_ONCE..design.combinations()).step_by(AT_ONCE as usize);
        later.try_for_each(|from| read(folder, &manifest, keys, from)?.0.write_rows(table, keys).map_err(&failed))
    })?;
    let courses = Courses(&manifest, courses);
    match design.treatments[..] {
        [] => summary.write_page(folder, &courses).map(|()| Findings::Sweep(summary)),
        _ => Comparison::report(folder, summary, &courses).map(Findings::Comparison),
    }
}

/// Shows `take` each run of a finished folder, in order.
pub(super) fn for_each_row(folder: &Folder, manifest: &Manifest, mut take: impl FnMut(&Row)) -> Result<()> {
    let keys = Keys::new(&manifest.design);
    let mut finished = Finished::open(folder, manifest, &keys, Shard::WHOLE)?;
    (0..manifest.total()).try_for_each(|run| {
        finished
            .next_run(run)?
            .map(&mut take)
            .ok_or_else(|| unfinished(folder, &[lacking(Shard::WHOLE, run, manifest)]))
    })
}

/// The runs of a sweep whose [`report`] has been made.
pub fn read_rows(folder: impl AsRef<Path>) -> Result<Vec<Row>> {
    let folder = &Folder(folder.as_ref().into());
    let ((manifest, _lock), mut rows) = (folder.locked_manifest()?, Vec::new());
    for_each_row(folder, &manifest, |row| rows.push(row.clone())).map(|()| rows)
}

/// Sums up the combinations from one on. From the first, it also follows those that are drawn over time.
fn read(folder: &Folder, manifest: &Manifest, keys: &Keys, from: u64) -> Result<(Summary, Vec<(String, Course)>)> {
    let (design, mut finished) = (&manifest.design, Finished::open(folder, manifest, keys, Shard::WHOLE)?);
    let mut summary = Summary::new(manifest, from..design.combinations().min(from + AT_ONCE));
    let drawn: Vec<u64> =
        (0..design.combinations()).filter(|&combination| from == 0 && course::is_drawn(design, combination)).collect();
    let label = |&combination| match design.label(combination) {
        label if design.treatments.is_empty() => label,
        label => label.replacen("treatment=", "", 1),
    };
    let mut courses: Vec<_> = drawn.iter().map(|combination| (label(combination), Course::default())).collect();
    // A large series may have been deleted, and the summary does not need it.
    let follows = from == 0 && !finished.series.is_spent();
    for run in 0..manifest.total() {
        let row = finished.next_run(run)?.ok_or_else(|| unfinished(folder, &[lacking(Shard::WHOLE, run, manifest)]))?;
        summary.add(row);
        if follows && course::has_series(design, run) {
            let mut course = drawn.binary_search(&row.combination).ok().map(|place| &mut courses[place].1);
            course.iter_mut().for_each(|course| course.note_end(&row.numbers[..=design.metrics.len()]));
            let (last_tick, mut steps) = (row.numbers[0], 0..);
            finished.next_series(run, true, |numbers| {
                let is_drawn =
                    numbers[0] < last_tick && (design.series.is_none() || steps.next().is_some_and(course::is_sampled));
                course.iter_mut().filter(|_| is_drawn).for_each(|course| course.note_going(numbers));
                Ok(())
            })?;
        }
    }
    Ok((summary, if follows { courses } else { Vec::new() }))
}

fn lacking(shard: Shard, done: u64, manifest: &Manifest) -> String {
    match done {
        0 => format!("shard {shard} is missing"),
        _ => format!("shard {shard} has {done} of its {} runs", shard.share(manifest.total())),
    }
}

fn unfinished(folder: &Folder, lacking: &[String]) -> Error {
    Error::Failed(format!("the experiment in {} is not finished: {}", folder.0.display(), lacking.join(", ")))
}

fn merge(folder: &Folder, manifest: &Manifest, keys: &Keys) -> Result<()> {
    let (design, mut missing) = (&manifest.design, Vec::new());
    for shard in Shard::all(design.shards) {
        let (mut rows, mut done) = (Rows::open(&folder.tables(design, shard)[0], design.runs_header())?, 0);
        while !rows.is_spent() {
            rows.reader.advance()?;
            done += 1;
        }
        missing.extend((done < shard.share(manifest.total())).then(|| lacking(shard, done, manifest)));
    }
    missing.is_empty().ok_or_else(|| unfinished(folder, &missing))?;
    let ([runs_path, series_path, actors_path], failed) =
        (folder.tables(design, Shard::WHOLE), Error::writing(&folder.0));
    type Copy<'c> = &'c dyn Fn(&mut Finished, u64, &mut Writer<&mut dyn std::io::Write>) -> Result<()>;
    let merge_table = |path: &Path, header: Vec<String>, copy: Copy| {
        let shards = Shard::all(design.shards).map(|shard| Finished::open(folder, manifest, keys, shard));
        let mut shards = shards.collect::<Result<Vec<_>>>()?;
        folder.write_table(&path.file_name().unwrap_or_default().to_string_lossy(), header, |table| {
            (0..manifest.total())
                .try_for_each(|run| copy(&mut shards[Shard::owner(run, design.shards) as usize], run, table))
        })
    };
    if design.sample.is_none() {
        merge_table(&series_path, design.series_header(), &|shard, run, table| {
            let copy = |numbers: &[f64]| keys.write_tick(table, run, numbers.iter().copied()).map_err(&failed);
            shard.next_series(run, course::has_series(design, run), copy)
        })?;
    }
    if !design.actors.is_empty() {
        merge_table(&actors_path, design.actors_header(), &|shard, run, table| {
            shard.next_actors(run, |row| table.copy(row).map_err(&failed))
        })?;
    }
    merge_table(&runs_path, design.runs_header(), &|shard, run, table| {
        shard.next_run(run)?.iter().try_for_each(|row| keys.write_run(table, row)).map_err(&failed)
    })
}
