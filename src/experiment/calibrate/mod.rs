//! Finding the values of several parameters that fit targets or an observed series.

mod data;
mod fit;
mod matrix;
mod population;

pub use data::Observed;
pub use fit::Calibration;

use super::{
    Plan, Row,
    folder::{self, CALIBRATION, Folder},
    plan::run_one,
    pool, runs,
    span::Span,
    tables::{self, Rows},
};
use crate::{AnySimulation, Error, Progress, Result, Start, files::Lock, table::Writer, text};
use data::Data;
use population::{Particle, Population};
use rayon::ThreadPool;
use serde_json::{Value, json};
use std::{
    fs::File,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

const MOST_PARAMETERS: usize = 16;
const GENERATIONS: u64 = 20;

/// A search for the values of some parameters at which a run is like the data, taken as one run's with some error.
#[derive(Clone, Debug)]
pub struct Calibrate {
    /// How each run starts, apart from the parameters. With no tick limit, a series sets it.
    pub start: Start,
    /// Each is `NAME=A..B`, within which every value is as likely beforehand.
    pub vary: Vec<String>,
    /// Each is `COLUMN=VALUE`, or `COLUMN=VALUE+-TOLERANCE`.
    pub targets: Vec<String>,
    /// Metrics over time.
    pub observed: Vec<Observed>,
    /// The most runs to make, within [`Calibrate::RUNS`].
    pub runs: u64,
    /// For a report: what repeats the search.
    pub command: String,
}

/// All that is settled before the first run.
struct Question {
    plan: Plan,
    spans: Vec<Span>,
    data: Data,
    /// What a folder must agree with.
    asked: Value,
}

impl Calibrate {
    /// The budgets of runs that it can have.
    pub const RUNS: RangeInclusive<u64> = 500..=10_000_000;

    /// In 4,000 runs, with no data yet.
    pub fn new(start: Start, vary: Vec<String>) -> Self {
        Self { start, vary, targets: Vec::new(), observed: Vec::new(), runs: 4000, command: String::new() }
    }

    fn question(&self) -> Result<Question> {
        let (mut start, spans) = (self.start.clone(), Span::parse_all(&self.vary, &self.start)?);
        if let Some(Span { name, .. }) = spans.iter().find(|span| !span.is_range()) {
            return Err(Error::Invalid(format!("`{name}` needs a range of numbers, A..B: `calibrate` takes no list")));
        } else if spans.len() > MOST_PARAMETERS {
            return Err(Error::Invalid(format!("give at most {MOST_PARAMETERS} parameters")));
        } else if !Self::RUNS.contains(&self.runs) {
            return Err(Error::Invalid(format!("--runs must be from {} to {}", Self::RUNS.start(), Self::RUNS.end())));
        }
        // The order of a table's columns changes nothing.
        let mut observed = self.observed.clone();
        observed.sort_by_key(|own| text::find("metric", &own.metric, start.model().metrics()).ok());
        let data = Data::new(&self.targets, &observed, start.model())?;
        if let Some((first, last)) = data.ticks() {
            start.ticks = start.ticks.or(Some(last.saturating_sub(start.first_tick())));
            let (from, until) = (start.first_tick(), start.limits().until);
            (from <= first && last <= until).ok_or_else(|| {
                Error::Invalid(format!(
                    "the observations are of ticks {first} to {last}, and a run of {from} to {until}"
                ))
            })?;
        }
        let plan = Plan::new(&start, (Span::corners(&spans), true), self.runs, &self.command)?;
        let observed = xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(&observed).unwrap_or_default());
        let asked = json!({ "design": plan.manifest.design, "targets": data.targets, "observed": format!("{observed:016x}"), "runs": self.runs });
        Ok(Question { plan, spans, data, asked })
    }

    /// A name that only this search has, so that the same command finds it again.
    pub fn default_folder(&self) -> Result<PathBuf> {
        Ok(folder::default_name(self.start.model().name(), "calibration", &self.question()?.asked))
    }

    /// Searches, from wherever the same search in a folder stopped, and writes its runs and its report there.
    pub fn run(&self, folder: impl AsRef<Path>, progress: &dyn Progress) -> Result<Calibration> {
        let (question, folder) = (self.question()?, Folder(folder.as_ref().into()));
        let threads = question.plan.prepare()?;
        let marker = folder.claim(CALIBRATION, Lock::take)?;
        let write =
            |json: &Value| marker.replace(|file| writeln!(file, "{json:#}").map_err(Error::writing(&marker.path)));
        match marker.path.exists() {
            true => folder.expect_same(&folder.read_json(CALIBRATION)?["asked"], &question.asked)?,
            false => write(&json!({ "asked": question.asked }))?,
        }
        let (path, mut header) = (folder.0.join("runs.csv"), question.plan.manifest.design.runs_header());
        header.extend(question.data.columns.iter().cloned());
        let earlier = Rows::open(&path, header.clone())?;
        let mut runs = Runs { question: &question, threads, progress, path, header, earlier, table: None, made: 0 };
        let calibration = search(&mut runs, self.runs)?;
        let mut json = calibration.json();
        json["asked"] = question.asked.clone();
        calibration.write(&folder).and_then(|()| write(&json)).map(|()| calibration)
    }
}

fn search(runs: &mut Runs, budget: u64) -> Result<Calibration> {
    let Question { plan, spans, data, .. } = runs.question;
    let (size, checks) = ((budget / 16).clamp(80, 1000), (budget / 40).clamp(40, 200));
    let mut population = Population::new(size as usize, spans.len(), data.summaries.len(), plan.manifest.design.seed);
    let (end, generation) = (budget - checks, (budget / GENERATIONS).max(size));
    let mut next_generation = 2 * generation;
    while runs.made < end {
        if runs.made >= next_generation && population.is_viable() {
            population.begin_generation();
            next_generation += generation;
        }
        // A small last batch would tell little of the scales.
        let count = if end - runs.made < size + size / 2 { end - runs.made } else { size };
        let points = Vec::from_iter((0..count).map(|_| population.draw()));
        let particles = runs.make(&points, false)?.into_iter().zip(points).map(|(Ran { row, .. }, point)| {
            let dice = &mut population.dice;
            let miss = |it: &data::Summary| {
                let error = it.tolerance * dice.uniform(-1.0..1.0) + it.error(&row.numbers) * dice.normal(0.0, 1.0);
                row.numbers[it.column] + error - it.value
            };
            Particle { point, misses: data.summaries.iter().map(miss).collect(), lot: population.dice.fraction() }
        });
        let particles = particles.collect();
        population.admit(particles);
    }
    population
        .is_viable()
        .ok_or_else(|| Error::Failed("hardly any run gave a finite number for all the data".into()))?;
    let posterior = population.posterior();
    let checked = runs.make(&posterior.resampled(checks as usize), true)?;
    Ok(Calibration::new(runs.question, posterior, &checked))
}

struct Ran {
    row: Row,
    /// For each series, the run's values at its ticks.
    courses: Vec<Vec<f64>>,
}

/// Every run has the next seed. The search is the same each time, so the rows that a folder has need not be run again.
struct Runs<'a> {
    question: &'a Question,
    threads: ThreadPool,
    progress: &'a dyn Progress,
    path: PathBuf,
    header: Vec<String>,
    earlier: Rows,
    /// Once the earlier rows are spent.
    table: Option<Writer<File>>,
    made: u64,
}

impl Runs<'_> {
    /// The first of each call is made even if it is there, to see that this build gives the same.
    fn make(&mut self, points: &[Vec<f64>], needs_courses: bool) -> Result<Vec<Ran>> {
        let Self { question, progress, ref path, ref mut earlier, ref mut table, made, .. } = *self;
        let first_seed = question.plan.manifest.design.seed + made;
        let values = |nth: usize| question.spans.iter().zip(&points[nth]).map(|(span, &part)| span.at(part));
        let mut kept = Vec::new();
        while kept.len() < points.len() && table.is_none() && !earlier.is_spent() {
            let mut row = Row { seed: first_seed + kept.len() as u64, ..Row::default() };
            tables::is_at(&earlier.reader, values(kept.len()).map(|value| text::bare(&value)), row.seed)
                .ok_or_else(|| earlier.altered())?;
            earlier.read_run(question.spans.len(), None, &mut row).map(|()| kept.push(row))?;
        }
        if kept.len() < points.len() && table.is_none() {
            *table = Some(Writer::new(runs::open(path, earlier.reader.bytes, self.header.clone())?));
        }
        let work = |simulation: &mut _, nth: u64, batch: &mut Vec<Ran>| {
            let ran = match kept.get(nth as usize).filter(|_| nth > 0 && !needs_courses) {
                Some(row) => Ran { row: row.clone(), courses: Vec::new() },
                None => question.run(simulation, &Vec::from_iter(values(nth as usize)), first_seed + nth, progress)?,
            };
            batch.push(if needs_courses { ran } else { Ran { courses: Vec::new(), ..ran } });
            Ok(())
        };
        let mut all = Vec::new();
        pool::in_order(&self.threads, 0..points.len() as u64, Vec::new, work, |batch, end| {
            for ran in batch {
                match (kept.get(all.len()), table.as_mut()) {
                    (Some(row), _)
                        if !row.numbers.iter().copied().zip(ran.row.numbers.iter().copied()).all(tables::is_close) =>
                    {
                        let why = "this build gives other runs than those there: choose another --out";
                        return Err(Error::invalid(why).in_file(path, None));
                    }
                    (None, Some(table)) => {
                        let written = values(all.len()).try_for_each(|value| table.value(&value));
                        written.and_then(|()| tables::write_result(table, &ran.row)).map_err(Error::writing(path))?;
                    }
                    _ => {}
                }
                all.push(ran);
            }
            progress.report(made + end, question.plan.manifest.runs);
            table.iter_mut().try_for_each(Writer::flush).map_err(Error::writing(path))
        })?;
        self.made += points.len() as u64;
        Ok(all)
    }
}

impl Question {
    fn run(
        &self,
        kept: &mut Option<AnySimulation>,
        values: &[Value],
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Ran> {
        let named = || self.spans.iter().map(|span| &*span.name).zip(values);
        let label = || Vec::from_iter(named().map(|(name, value)| format!("{name}={value}"))).join(" ");
        let mut courses = vec![Vec::new(); self.data.series.len()];
        let mut row = run_one(&self.plan.start.with(named())?, kept, seed, progress, label, |simulation, is_last| {
            for (series, course) in self.data.series.iter().zip(&mut courses) {
                // A run that has ended holds its final values.
                while series
                    .observed
                    .points
                    .get(course.len())
                    .is_some_and(|point| is_last || point.0 <= simulation.tick())
                {
                    course.extend(simulation.metrics().nth(series.metric));
                }
            }
            Ok(())
        })?;
        row.numbers.extend(self.data.series.iter().zip(&courses).flat_map(|(series, course)| series.numbers(course)));
        Ok(Ran { row, courses })
    }
}
