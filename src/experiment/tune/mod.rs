//! Finding the values of one parameter that meet goals.

mod answer;
mod fit;
mod goal;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use answer::Answer;
pub(crate) use goal::Goal;
pub(crate) use search::Question;

use super::{
    Axis, Folder, OnProgress, Plan, axis,
    course::{self, Course},
    folder::TUNE,
    plan::{lead, push_run, push_whole, run_one},
    pool,
    statistics::Tally,
};
use crate::{Error, Result, scenario::Start, text};
use search::Search;

/// The runs that describe life inside the range.
const PORTRAIT: u64 = 20;

impl Question {
    /// What is left out is the model's own question.
    pub fn new(
        start: &Start,
        vary: Option<&str>,
        goals: &[String],
        within: Option<f64>,
        most_runs: u64,
    ) -> Result<Self> {
        let (model, own) = (start.model(), start.model().0.question.as_ref());
        let unasked = |flag| Error::Invalid(format!("`{}` has no question of its own: give {flag}", model.name()));
        let typed = vary
            .or(own.map(|own| own.vary))
            .ok_or_else(|| unasked("--vary NAME=A..B and --goal \"METRIC>=NUMBER\""))?;
        let (parameter, range) = axis::split(typed, start)?;
        if range.contains(':') {
            return Err(axis::refusal(typed, "a search chooses its own values, so give no step"));
        }
        let (low, high) = axis::ends(typed, range, parameter, start)?;
        if low == high {
            return Err(axis::refusal(typed, "a search needs two different ends"));
        }
        let goals: Vec<&str> = match goals {
            [] => own.ok_or_else(|| unasked("--goal \"METRIC>=NUMBER\""))?.goals.clone(),
            goals => goals.iter().map(String::as_str).collect(),
        };
        let goals = goals.into_iter().map(|goal| Goal::parse(goal, model)).collect::<Result<_>>()?;
        let (is_whole, within) =
            (!start.settings.spec(parameter)?.default.is_f64(), within.unwrap_or((high - low) / 400.0));
        if !(within.is_finite() && within > 0.0) {
            return Err(Error::invalid("--within must be a number above 0"));
        }
        Ok(Self { parameter, low, high, is_whole, goals, within, most_runs: most_runs - PORTRAIT })
    }

    pub fn axis(&self) -> Axis {
        Axis { name: self.parameter.into(), values: [self.low, self.high].map(text::json_number).into() }
    }
}

/// What runs leave behind.
#[derive(Default)]
struct Results {
    rows: Vec<u8>,
    numbers: Vec<Vec<f64>>,
    /// Of followed runs: the metrics at sampled ticks, and a tally of each over all ticks.
    samples: Vec<(u64, Vec<f64>)>,
    swings: Vec<Vec<Tally>>,
}

struct Runs<'a> {
    plan: &'a Plan,
    question: &'a Question,
    threads: usize,
    progress: OnProgress<'a>,
    done: u64,
    rows: Vec<u8>,
}

impl Runs<'_> {
    /// Every run has the next seed, so that no two share their luck.
    fn make(&mut self, values: &[f64], follows: bool) -> Result<Results> {
        let (plan, name, first_seed) = (self.plan, self.question.parameter, self.plan.manifest.design.seed + self.done);
        let new_worker = || {
            let mut simulation = plan.start.blank()?;
            Ok(move |nth: u64, results: &mut Results| {
                let (value, seed) = (text::json_number(values[nth as usize]), first_seed + nth);
                let (start, mut swing) =
                    (plan.start_with([(name, &value)])?, vec![Tally::default(); plan.manifest.described.len()]);
                let outcome = run_one(
                    &start,
                    &mut simulation,
                    seed,
                    || format!("{name}={value}"),
                    |simulation, _| {
                        if follows {
                            swing.iter_mut().zip(simulation.metrics()).for_each(|(tally, value)| tally.add(value));
                            let is_sampled = course::is_sampled(simulation.tick() - start.first_tick());
                            results
                                .samples
                                .extend(is_sampled.then(|| (simulation.tick(), simulation.metrics().collect())));
                        }
                        Ok(())
                    },
                )?;
                results.rows.extend(lead([&value]));
                push_whole(&mut results.rows, seed);
                push_run(&mut results.rows, outcome, &simulation);
                results.numbers.push(simulation.quantities().collect());
                results.swings.push(swing);
                Ok(())
            })
        };
        let mut all = Results::default();
        pool::in_order(0..values.len() as u64, self.threads, new_worker, Results::default, |batch, _| {
            self.done += batch.numbers.len() as u64;
            (self.progress)(self.done, self.question.most_runs + PORTRAIT);
            self.rows.extend(batch.rows);
            all.numbers.extend(batch.numbers);
            all.samples.extend(batch.samples);
            all.swings.extend(batch.swings);
            Ok(())
        })?;
        Ok(all)
    }
}

/// The runs that are finished are kept in the folder, whatever becomes of the search.
pub(crate) fn tune(
    plan: &Plan,
    question: &Question,
    folder: Option<&Folder>,
    threads: usize,
    progress: OnProgress,
) -> Result<Answer> {
    plan.check_combinations()?;
    let _lock = folder.map(|folder| folder.claim(TUNE)).transpose()?;
    let mut runs = Runs { plan, question, threads, progress, done: 0, rows: plan.manifest.design.runs_header().into() };
    let mut answer = || {
        let search = Search::run(question, &mut |values| Ok(runs.make(values, false)?.numbers))?;
        let mut answer = Answer::new(&search, &plan.manifest);
        if let Some(middle) = answer.middle() {
            let (results, mut course) = (runs.make(&[middle; PORTRAIT as usize], true)?, Course::default());
            results.samples.iter().for_each(|(tick, metrics)| course.note(*tick, metrics));
            answer.portray(middle, &results.swings, course, &plan.start.model().0.legend);
        }
        Ok(answer)
    };
    let answer = answer();
    if let Some(folder) = folder {
        folder.write_derived(TUNE, &format!("{:#}\n", answer.as_ref().map(Answer::json).unwrap_or_default()))?;
        folder.write("runs.csv", |file| Ok(file.write_all(&runs.rows)))?;
        folder.clear_report()?;
        answer.iter().try_for_each(|answer| answer.write_page(folder))?;
    }
    answer
}
