//! Running a scenario's script.

use super::{Scenario, document::Place};
use crate::{AnyModel, AnySimulation, Error, Model, Result, engine::Input, text};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Runs the scenario in a file, or all those in a folder, from a `#[test]`. Returns how many there were.
///
/// # Panics
/// If one fails or cannot be read, with all that `floe test` would say.
#[track_caller]
pub fn assert_scenarios<M: Model>(path: impl AsRef<Path>) -> usize {
    let run = || {
        let (models, mut failures) = ([AnyModel::of::<M>()?], String::new());
        let paths = find_scenarios(path.as_ref())?;
        for path in &paths {
            failures.extend(Scenario::read(path, &models)?.check(None)?.failure);
        }
        if failures.is_empty() { Ok(paths.len()) } else { Err(Error::Invalid(failures)) }
    };
    match run() {
        Ok(count) => count,
        Err(error) => panic!("{}", text::harmless(&error.to_string())),
    }
}

/// The file itself, or the `.toml` files under a folder in order of name.
pub fn find_scenarios(path: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut paths = Vec::new();
    if !path.exists() {
        return Err(Error::invalid("there is no such file or folder").in_file(path, None));
    }
    for entry in
        WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry))
    {
        let entry = entry.map_err(|error| Error::reading(path)(error.into()))?;
        let is_toml = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if !entry.file_type().is_dir() && (is_toml || entry.depth() == 0) {
            paths.push(entry.into_path());
        }
    }
    if paths.is_empty() {
        Err(Error::invalid("there is no scenario, no `.toml` file, in it").in_file(path, None))
    } else {
        Ok(paths)
    }
}

/// How a script went.
pub struct Checked {
    /// What differs, if anything does.
    pub failure: Option<String>,
    /// The seed of the run that failed, or else of the last.
    pub seed: Option<u64>,
    pub(crate) steps: Vec<Stepped>,
}

/// One step of one run, as the viewer shows it.
#[derive(Clone)]
pub(crate) struct Stepped {
    pub last_tick: u64,
    pub input: Option<Input>,
    pub verdict: String,
}

impl Scenario {
    /// Runs the script as often as the file says, or once with the given seed, and stops at the first step that fails.
    pub fn check(&mut self, only_seed: Option<u64>) -> Result<Checked> {
        let path =
            self.start.path.clone().or(self.start.save.as_ref().map(|(path, _)| path.clone())).unwrap_or_default();
        if self.steps.iter().all(|step| step.expectations.is_empty() && step.means.is_empty()) {
            return Err(Error::invalid("it expects nothing: a test needs [[steps]] with an `expect` of some kind")
                .in_file(&path, None));
        }
        self.start.settle()?;
        let (mut simulation, all_runs) = (AnySimulation::blank(self.start.model())?, self.start.runs.unwrap_or(1));
        let mut sums: Vec<Vec<f64>> = self.steps.iter().map(|step| vec![0.0; step.means.len()]).collect();
        let (first, runs) = (only_seed.or(self.start.seed), if only_seed.is_some() { 1 } else { all_runs });
        let mut checked = Checked { failure: None, seed: None, steps: Vec::new() };
        for run in 0..runs {
            let seed = first.or((runs > 1).then_some(1)).map(|seed| seed.wrapping_add(run));
            checked = self.run(&mut simulation, seed, &mut sums).map_err(|error| error.in_file_unless_placed(&path))?;
            if checked.failure.is_some() {
                return Ok(checked);
            }
        }
        for (number, (step, sums)) in self.steps.iter().zip(sums).enumerate().filter(|_| runs == all_runs) {
            let means = step.means.iter().zip(sums);
            let misses = means.filter_map(|((place, quantity, wanted), sum)| {
                Some((place, wanted.miss(&quantity.name, sum / runs as f64)?))
            });
            let seed = first.unwrap_or(1);
            let heading = format!("step {}, mean of {} from seed {seed}", number + 1, text::counted(runs, "run"));
            checked.failure = checked.failure.or(failure(&heading, misses));
        }
        Ok(checked)
    }

    fn run(&self, simulation: &mut AnySimulation, seed: Option<u64>, sums: &mut [Vec<f64>]) -> Result<Checked> {
        let (cast, limits) = (self.start.begin(simulation, seed)?, self.start.limits());
        let mut steps = Vec::new();
        for ((number, step), sums) in (1..).zip(&self.steps).zip(sums) {
            let (before, mut misses) = (simulation.tick(), Vec::new());
            while simulation.tick() - before < step.ticks && limits.reached(simulation).is_none() {
                step.input.iter().for_each(|input| simulation.give(input));
                simulation.try_step()?;
            }
            if let Some(outcome) = limits.reached(simulation).filter(|_| step.ticks > 0 && simulation.tick() == before)
            {
                misses.push((&step.place, format!("it could run no tick, because the run had ended: {outcome}")));
            }
            for (place, expectation) in &step.expectations {
                misses.extend(expectation.miss(simulation, limits, &cast)?.map(|miss| (place, miss)));
            }
            sums.iter_mut().zip(&step.means).for_each(|(sum, (_, quantity, _))| *sum += quantity.of(simulation));
            let verdict = misses
                .first()
                .map_or("passed".into(), |(place, miss)| format!("FAILED at line {}\n{miss}", place.line));
            let (tick, dice) = (simulation.tick(), simulation.grid().seed());
            steps.push(Stepped {
                last_tick: tick,
                input: step.input.clone(),
                verdict: format!("step {number} of {} {verdict}", self.steps.len()),
            });
            if !misses.is_empty() {
                return Ok(Checked {
                    failure: failure(&format!("step {number}, tick {tick}, seed {dice}"), misses),
                    seed,
                    steps,
                });
            }
        }
        Ok(Checked { failure: None, seed, steps })
    }
}

fn failure<'a>(heading: &str, misses: impl IntoIterator<Item = (&'a Place, String)>) -> Option<String> {
    let reports = misses.into_iter().map(|(Place { path, line }, miss)| {
        format!("FAILED {}:{line}: {heading}\n  {}\n", path.display(), miss.replace('\n', "\n  "))
    });
    reports.reduce(|earlier, later| earlier + &later)
}
