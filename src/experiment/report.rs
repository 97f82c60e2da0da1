//! From a finished sweep's tables to its summary and its page.

use super::{
    Row, Shard, Summary,
    course::{self, Course},
    folder::Folder,
    manifest::Manifest,
    page::Page,
    tables::{Finished, Keys, Rows},
};
use crate::{
    Colour, Error, Result,
    files::Lock,
    pictures::{Chart, HeatMap, Line},
    table::Writer,
    text,
};
use std::path::Path;

/// The most lines in one chart, and the most cells in a heat map.
const LINES: u64 = 8;
const CELLS: u64 = 10_000;
/// The combinations that are summed up in one pass over the runs, to keep memory flat.
const AT_ONCE: u64 = 20_000;

/// Merges the shards in a sweep's folder, and writes `summary.csv`, `report.html` and the figures there.
///
/// The summary that it returns has the first 20,000 combinations.
pub fn report(folder: impl AsRef<Path>) -> Result<Summary> {
    let folder = &Folder(folder.as_ref().into());
    let (manifest, _lock) = folder.locked_manifest()?;
    let (design, keys) = (&manifest.design, &Keys::new(&manifest.design));
    if design.shards > 1 {
        merge(folder, &manifest, keys)?;
    }
    let (summary, courses) = read(folder, &manifest, keys, 0)?;
    let path = folder.0.join("summary.csv");
    Lock::take(&path)?.replace(|file| {
        let (mut table, failed) = (Writer::new(file), Error::writing(&path));
        table.header(design.header(["metric", "runs", "mean", "sd", "low", "high"])).map_err(&failed)?;
        summary.write_rows(&mut table, keys).map_err(&failed)?;
        for from in (AT_ONCE..design.combinations()).step_by(AT_ONCE as usize) {
            read(folder, &manifest, keys, from)?.0.write_rows(&mut table, keys).map_err(&failed)?;
        }
        table.flush().map_err(&failed)
    })?;
    write_page(folder, &summary, &courses).map(|()| summary)
}

/// The runs of a sweep whose [`report`] has been made.
pub fn read_rows(folder: impl AsRef<Path>) -> Result<Vec<Row>> {
    let folder = &Folder(folder.as_ref().into());
    let (manifest, _lock) = folder.locked_manifest()?;
    let keys = Keys::new(&manifest.design);
    let mut finished = Finished::open(folder, &manifest, &keys, Shard::WHOLE)?;
    let row = |run| {
        finished.next_run(run)?.cloned().ok_or_else(|| unfinished(folder, &[lacking(Shard::WHOLE, run, &manifest)]))
    };
    (0..manifest.total()).map(row).collect()
}

/// Sums up the combinations from one on. From the first, it also follows those that are drawn over time.
fn read(folder: &Folder, manifest: &Manifest, keys: &Keys, from: u64) -> Result<(Summary, Vec<(String, Course)>)> {
    let (design, mut finished) = (&manifest.design, Finished::open(folder, manifest, keys, Shard::WHOLE)?);
    let mut summary = Summary::new(manifest, from..design.combinations().min(from + AT_ONCE));
    let drawn: Vec<u64> =
        (0..design.combinations()).filter(|&combination| from == 0 && course::is_drawn(design, combination)).collect();
    let label = |&combination| if design.vary.is_empty() { design.model().into() } else { design.label(combination) };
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
    Error::Failed(format!("the sweep in {} is not finished: {}", folder.0.display(), lacking.join(", ")))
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
    let ([runs_path, series_path], failed) = (folder.tables(design, Shard::WHOLE), Error::writing(&folder.0));
    let mut shards = Shard::all(design.shards)
        .map(|shard| Finished::open(folder, manifest, keys, shard))
        .collect::<Result<Vec<_>>>()?;
    Lock::take(&runs_path)?.replace(|runs| {
        Lock::take(&series_path)?.replace(|series| {
            let (mut runs, mut series) = (Writer::new(runs), Writer::new(series));
            runs.header(design.runs_header()).and_then(|()| series.header(design.series_header())).map_err(&failed)?;
            for run in 0..manifest.total() {
                let shard = &mut shards[Shard::owner(run, design.shards) as usize];
                shard.next_run(run)?.iter().try_for_each(|row| keys.write_run(&mut runs, row)).map_err(&failed)?;
                let copy =
                    |numbers: &[f64]| keys.write_tick(&mut series, run, numbers.iter().copied()).map_err(&failed);
                shard.next_series(run, course::has_series(design, run), copy)?;
            }
            runs.flush().and_then(|()| series.flush()).map_err(&failed)
        })
    })
}

fn write_page(folder: &Folder, summary: &Summary, courses: &[(String, Course)]) -> Result<()> {
    let (manifest, design) = (&summary.manifest, &summary.manifest.design);
    let varied = design.vary.iter().map(|axis| &*axis.name).collect::<Vec<_>>().join(" and ");
    let title = if varied.is_empty() { design.model().into() } else { format!("{} by {varied}", design.model()) };
    let lead = [summary.warnings(), vec![format!("{}.", summary.heading())]].concat().join("\n");
    let (mut page, columns) = (Page::new(folder, &title, &lead), || design.quantities().into_iter().enumerate());
    page.table(&summary.cells(0..columns().count()));
    if summary.is_whole() && !design.vary.is_empty() && (!design.is_table || design.vary.len() == 1) {
        let some = if design.combinations() / design.vary[0].values.len() as u64 > LINES {
            " Only some of the combinations are drawn."
        } else {
            ""
        };
        page.section(
            "Curves",
            &format!("Each point is a mean over runs, and each band or bar its 95% interval.{some}"),
        );
        page.figures(columns().map(|(column, name)| (name, curves(summary, column).svg())))?;
    }
    if design.vary.len() >= 2 && !design.is_table && design.combinations() <= CELLS {
        page.section("Heat maps", "The mean over runs, and over any further parameters, for each pair of values.");
        page.figures(columns().map(|(column, name)| (format!("{name}-map"), heat_map(summary, column).svg())))?;
    }
    if !courses.is_empty() {
        let runs = if design.series.is_some() {
            "the runs".into()
        } else {
            format!("the first {} runs or fewer", course::SAMPLED_RUNS)
        };
        let about = format!(
            "The mean over {runs} of a combination, with its 95% interval. A run that has ended holds its final values."
        );
        page.section("Over time", &about);
        page.figures(course::figures(manifest, courses))?;
    }
    page.finish(manifest)
}

/// A column against the first varied parameter, with a line for each combination of the others.
fn curves(summary: &Summary, column: usize) -> Chart {
    let (manifest, design) = (&summary.manifest, &summary.manifest.design);
    let ((title, colour), axis, up) =
        (manifest.describe(column), &design.vary[0], design.quantities().swap_remove(column));
    let others = design.combinations() / axis.values.len() as u64;
    let lines = (0..others.min(LINES)).map(|place| {
        let other = place * (others - 1) / (others.min(LINES) - 1).max(1);
        let points = (0..)
            .zip(&axis.values)
            .map(|(nth, value)| summary.of(nth * others + other, column).point(value.as_f64().unwrap_or(nth as f64)));
        let mut points: Vec<_> = points.collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let name = design
            .values(other)
            .skip(1)
            .map(|(name, value)| format!("{name}={}", text::bare(value)))
            .collect::<Vec<_>>()
            .join(" ");
        if others == 1 {
            Line { name: up.clone(), colour, points }
        } else {
            Line { name, colour: Colour::nth(place as usize), points }
        }
    });
    let categories = axis.values.iter().filter(|value| !value.is_number()).map(text::bare).collect();
    Chart { title, across: axis.name.clone(), lines: lines.collect(), up, categories, goal: None }
}

fn heat_map(summary: &Summary, column: usize) -> HeatMap {
    let design = &summary.manifest.design;
    let axes = [0, 1].map(|place| {
        (design.vary[place].name.clone(), design.vary[place].values.iter().map(text::bare).collect::<Vec<_>>())
    });
    let cells = (axes[0].1.len() * axes[1].1.len()) as u64;
    let further = design.combinations() / cells;
    let mean =
        |cell| (0..further).map(|other| summary.of(cell * further + other, column).mean).sum::<f64>() / further as f64;
    HeatMap { title: summary.manifest.describe(column).0, axes, values: (0..cells).map(mean).collect() }
}
