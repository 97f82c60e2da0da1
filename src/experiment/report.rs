//! From a finished sweep's tables to its summary and its page.

use super::{
    Folder, Shard,
    course::{self, Course},
    page::Page,
    plan::Manifest,
    rows::{Leads, Rows},
    summary::Summary,
    sweep::Finished,
};
use crate::{
    Colour, Error, Result,
    pictures::{Chart, HeatMap, Line, Point},
    text,
};

/// The most lines in one chart, and the most cells in a heat map.
const LINES: u64 = 8;
const CELLS: u64 = 10_000;

/// Merges the shards, if there are several, and writes `summary.csv`, `report.html` and the figures.
pub(crate) fn report(folder: &Folder) -> Result<Summary> {
    let manifest = folder.manifest()?;
    check_finished(folder, &manifest)?;
    if manifest.design.shards > 1 {
        merge(folder, &manifest)?;
    }
    let summary = Summary::write(folder, &manifest)?;
    let design = &manifest.design;
    let varied = design.vary.iter().map(|axis| &*axis.name).collect::<Vec<_>>().join(" and ");
    let title = if varied.is_empty() { design.model().into() } else { format!("{} by {varied}", design.model()) };
    let mut page = Page::new(folder, &title, &format!("{}.", summary.heading()));
    page.table(&summary.cells(0..summary.overall.len()));
    let columns = || design.quantities().into_iter().enumerate();
    if summary.is_whole() && !design.vary.is_empty() {
        let some = if design.combinations() / design.vary[0].values.len() as u64 > LINES {
            " Only some of the combinations are drawn."
        } else {
            ""
        };
        page.section(
            "Curves",
            &format!("Each point is a mean over runs, and each band or bar its 95% interval.{some}"),
        );
        page.figures(columns().map(|(column, name)| (name, curves(&summary, column).svg())))?;
    }
    if design.vary.len() >= 2 && design.combinations() <= CELLS {
        page.section("Heat maps", "The mean over runs, and over any further parameters, for each pair of values.");
        page.figures(columns().map(|(column, name)| (format!("{name}-map"), heat_map(&summary, column).svg())))?;
    }
    let runs = if design.series.is_some() {
        "the runs".into()
    } else {
        format!("the first {} runs or fewer", course::SAMPLED_RUNS)
    };
    page.section(
        "Over time",
        &format!("Of {runs} of a combination, the mean over those still going, with its 95% interval."),
    );
    page.figures(course::figures(&manifest, &courses(folder, &manifest)?))?;
    page.finish(&manifest).map(|()| summary)
}

fn check_finished(folder: &Folder, manifest: &Manifest) -> Result<()> {
    let (design, mut lacking) = (&manifest.design, Vec::new());
    for shard in Shard::all(design.shards) {
        let (mut rows, mut done, wanted) =
            (Rows::open(&folder.tables(design, shard)[0], &design.runs_header())?, 0, shard.share(manifest.total()));
        while rows.take(b"")?.is_some() {
            done += 1;
        }
        match done {
            _ if done >= wanted => {}
            0 => lacking.push(format!("shard {shard} is missing")),
            _ => lacking.push(format!("shard {shard} has {done} of its {wanted} runs")),
        }
    }
    match lacking.is_empty() {
        true => Ok(()),
        false => {
            Err(Error::Failed(format!("the sweep in {} is not finished: {}", folder.0.display(), lacking.join(", "))))
        }
    }
}

fn merge(folder: &Folder, manifest: &Manifest) -> Result<()> {
    let design = &manifest.design;
    let names = folder
        .tables(design, Shard::WHOLE)
        .map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    folder.write(&names[0], |runs| {
        let (mut written, mut leads) = (runs.write_all(design.runs_header().as_bytes()), Leads::new(design));
        folder.write(&names[1], |series| {
            let mut shards = Shard::all(design.shards)
                .map(|shard| Finished::open(folder, design, shard))
                .collect::<Result<Vec<_>>>()?;
            let mut copy = |row: &[u8]| series.write_all(row).map_err(Error::writing(&folder.0));
            copy(design.series_header().as_bytes())?;
            for run in 0..manifest.total() {
                let row = shards[Shard::owner(run, design.shards) as usize].next(run, leads.of(run), &mut copy)?;
                written =
                    std::mem::replace(&mut written, Ok(())).and_then(|()| runs.write_all(row.unwrap_or_default()));
            }
            Ok(Ok(()))
        })?;
        Ok(written)
    })
}

/// A column against the first varied parameter, with a line for each combination of the others.
fn curves(summary: &Summary, column: usize) -> Chart {
    let (manifest, design) = (&summary.manifest, &summary.manifest.design);
    let ((title, colour), axis, up) =
        (manifest.describe(column), &design.vary[0], design.quantities().swap_remove(column));
    let others = design.combinations() / axis.values.len() as u64;
    let lines = (0..others.min(LINES)).map(|place| {
        let other = place * (others - 1) / (others.min(LINES) - 1).max(1);
        let points = (0..).zip(&axis.values).map(|(nth, value)| {
            let [y, _, low, high] = summary.figures(nth * others + other, column);
            Point { x: value.as_f64().unwrap_or(nth as f64), y, band: Some((low, high)) }
        });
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
    let mean = |cell| {
        (0..further).map(|other| summary.tally(cell * further + other, column).mean()).sum::<f64>() / further as f64
    };
    HeatMap { title: summary.manifest.describe(column).0, axes, values: (0..cells).map(mean).collect() }
}

fn courses(folder: &Folder, manifest: &Manifest) -> Result<Vec<(String, Course)>> {
    let design = &manifest.design;
    let drawn: Vec<u64> =
        (0..design.combinations()).filter(|&combination| course::is_drawn(design, combination)).collect();
    let label = |&combination| if design.vary.is_empty() { design.model().into() } else { design.label(combination) };
    let mut courses: Vec<_> = drawn.iter().map(|combination| (label(combination), Course::default())).collect();
    let mut rows = Rows::open(&folder.tables(design, Shard::WHOLE)[1], &design.series_header())?;
    let (mut leads, mut numbers, every) =
        (Leads::new(design), vec![0.0; design.metrics.len() + 1], design.series.unwrap_or(1));
    for run in 0..manifest.total() {
        let (mut course, mut step) =
            (drawn.binary_search(&design.run(run).0).ok().map(|place| &mut courses[place].1), 0);
        if rows.is_spent() {
            break;
        } else if course.is_none() && design.series.is_none() {
            continue;
        }
        let lead = leads.of(run);
        while rows.begins_with(lead) {
            match course.as_mut().filter(|_| design.series.is_none() || course::is_sampled(step)) {
                // A run's last row may lie between the ticks that the others have.
                Some(course) if rows.take_numbers(lead, &mut numbers)? && (numbers[0] as u64).is_multiple_of(every) => {
                    course.note(numbers[0] as u64, &numbers[1..])
                }
                Some(_) => {}
                None => drop(rows.take(lead)?),
            }
            step += 1;
        }
    }
    Ok(courses)
}
