//! Scenarios side by side on the same seeds, and each one's differences from the first.

use super::{
    Axis, Plan, Statistics, Summary, Sweep,
    course::Courses,
    folder::Folder,
    page::{Figure, Page},
    report::{AT_ONCE, for_each_row},
    statistics::Tally,
    summary::LISTED,
    tables::Keys,
};
use crate::{
    Error, Fields, Result, Start,
    pictures::{Intervals, Line},
    text,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{fmt, path::Path};

/// The most differences in one figure.
const DRAWN: usize = 24;

/// Several worlds of one model, each run on the same seeds. The first is the control.
#[derive(Clone, Debug)]
pub struct Compare {
    /// The control's start, with the seeds, the runs and the parameters that are varied in all.
    pub sweep: Sweep,
    /// What the control is called.
    pub control: String,
    /// The other worlds, each with its name.
    pub treatments: Vec<(String, Start)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Treatment {
    pub name: String,
    pub world: Fields,
}

impl Compare {
    /// Of worlds that are each named by the stem of a path, or by all of it where two stems are the same.
    pub fn new(worlds: Vec<(&Path, Start)>) -> Result<Self> {
        let stems = Vec::from_iter(worlds.iter().map(|(path, _)| path.file_stem()));
        let mut named = worlds.into_iter().map(|(path, start)| {
            let is_unique = stems.iter().filter(|&&stem| stem == path.file_stem()).count() == 1;
            (path.file_stem().filter(|_| is_unique).unwrap_or(path.as_os_str()).to_string_lossy().into_owned(), start)
        });
        let (control, start) = named.next().ok_or_else(too_few)?;
        Ok(Self { sweep: Sweep::new(start), control, treatments: named.collect() })
    }

    /// Its runs, for a folder.
    pub fn plan(&self) -> Result<Plan> {
        (!self.treatments.is_empty()).ok_or_else(too_few)?;
        (!self.sweep.is_table).ok_or_else(|| Error::invalid("a comparison takes --vary, and no table"))?;
        let mut plan = self.sweep.plan()?;
        let (manifest, control) = (&mut plan.manifest, self.control.clone());
        manifest.design.treatments.push(Treatment { name: control, world: manifest.design.world.clone() });
        for (name, start) in &self.treatments {
            let (ours, theirs) = (self.sweep.start.model().name(), start.model().name());
            if ours != theirs {
                return Err(Error::Invalid(format!(
                    "`{name}` is of `{theirs}` and the control of `{ours}`: compare worlds of one model"
                )));
            } else if manifest.design.treatments.iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Invalid(format!("`{name}` is named twice")));
            }
            let own = Sweep { start: start.clone(), ..self.sweep.clone() }.plan()?;
            if own.manifest.ticks != manifest.ticks || own.start.burn_in != plan.start.burn_in {
                return Err(Error::Invalid(format!(
                    "`{name}` and the control differ in their first tick, their limit or their burn-in, so their results \
                     would differ for that alone: start both at one tick, and give --ticks and --burn-in"
                )));
            }
            manifest.design.treatments.push(Treatment { name: name.clone(), world: own.manifest.design.world });
            plan.treated.push(own.start);
        }
        let names = manifest.design.treatments.iter().map(|treatment| treatment.name.as_str().into());
        manifest.design.vary.insert(0, Axis { name: "treatment".into(), values: names.collect() });
        manifest.check().map_err(Error::Invalid)?;
        (manifest.design.combinations() <= AT_ONCE).ok_or_else(|| {
            Error::Invalid(format!("a comparison has at most {AT_ONCE} combinations with its treatments"))
        })?;
        Ok(plan)
    }
}

fn too_few() -> Error {
    Error::invalid("a comparison needs two worlds or more")
}

/// Each treatment less the control, paired by seed. It prints as `floe compare` does.
pub struct Comparison {
    /// The means of each world by itself. The treatment is its first axis.
    pub summary: Summary,
    /// The combinations of one world.
    each: u64,
    /// By combination, from the first that is not the control's, and then by column.
    differences: Vec<Vec<Tally>>,
}

impl Comparison {
    pub(super) fn report(folder: &Folder, summary: Summary, courses: &Courses) -> Result<Self> {
        let (manifest, design) = (&summary.manifest, &summary.manifest.design);
        summary.is_whole().ok_or_else(|| folder.refusal("it describes no possible comparison"))?;
        let each = design.combinations() / design.treatments.len() as u64;
        let mut differences =
            vec![vec![Tally::default(); summary.columns().len()]; (design.combinations() - each) as usize];
        let mut controls = vec![Vec::new(); each as usize];
        for_each_row(folder, manifest, |row| {
            match (row.combination.checked_sub(each), &mut controls[(row.combination % each) as usize]) {
                (None, control) => control.clone_from(&row.numbers),
                (Some(place), control) => {
                    let pairs = differences[place as usize].iter_mut().zip(row.numbers.iter().zip(control));
                    pairs.for_each(|(tally, (treated, control))| tally.add(treated - *control));
                }
            }
        })?;
        let this = Self { summary, each, differences };
        this.write_table(folder).and_then(|()| this.write_page(folder, courses)).map(|()| this)
    }

    fn treated(&self) -> std::ops::Range<u64> {
        self.each..self.summary.combinations()
    }

    fn tally(&self, combination: u64, column: usize) -> &Tally {
        &self.differences[(combination - self.each) as usize][column]
    }

    fn of(&self, combination: u64, column: usize) -> Statistics {
        let manifest = &self.summary.manifest;
        let is_yes_or_no = |(metric, is_mean): (usize, bool)| !is_mean && manifest.described[metric].is_yes_or_no;
        self.tally(combination, column).paired(manifest.metric_of(column).is_some_and(is_yes_or_no))
    }

    /// A column's difference from the control, for one of the summary's combinations that is not the control's.
    pub fn difference(&self, combination: u64, column: &str) -> Result<Statistics> {
        self.treated().contains(&combination).ok_or_else(|| Error::invalid("that is no combination of a treatment"))?;
        Ok(self.of(combination, text::find("column", column, self.summary.columns())?))
    }

    fn label(&self, combination: u64) -> String {
        self.summary.manifest.design.label(combination).replacen("treatment=", "", 1)
    }

    /// The treatments that changed no number of any run.
    fn without_effect(&self) -> Vec<&str> {
        let is_nothing = |tally: &Tally| tally.runs == 0 || tally.squares == 0.0 && tally.mean() == 0.0;
        let treatments =
            self.summary.manifest.design.treatments[1..].iter().zip(self.differences.chunks(self.each as usize));
        treatments
            .filter(|(_, all)| all.iter().flatten().all(is_nothing))
            .map(|(treatment, _)| &*treatment.name)
            .collect()
    }

    /// What to know before reading any figure, a line each.
    pub fn warnings(&self) -> Vec<String> {
        let idle = self.without_effect().into_iter();
        let idle = idle.map(|name| {
            format!(
                "`{name}` changed no run: each seed gave the same results as in the control. A --set applies to both."
            )
        });
        idle.chain(self.summary.warnings()).collect()
    }

    /// A sentence on the most interesting column that clearly differs, and that column.
    fn finding(&self) -> (String, Option<usize>) {
        let (manifest, columns) = (&self.summary.manifest, self.summary.varying_columns());
        let (tests, control) = ((columns.len() * self.differences.len()) as f64, &manifest.design.treatments[0].name);
        let largest = |&column: &usize| {
            let is_clear = |&combination: &u64| {
                let (tally, Statistics { mean, low, high, .. }) =
                    (self.tally(combination, column), self.of(combination, column));
                low * high > 0.0 && 2.0 * tally.p_value(0.0, mean > 0.0, false) * tests < 0.05
            };
            let size = |&combination: &u64| self.tally(combination, column).mean().abs();
            Some((column, self.treated().filter(is_clear).max_by(|a, b| size(a).total_cmp(&size(b)))?))
        };
        let Some((column, combination)) = columns.iter().find_map(largest) else {
            let runs = text::counted(manifest.runs, "run");
            if manifest.runs == 1 {
                return ("One run of each cannot tell a difference from chance.".into(), columns.first().copied());
            }
            return (
                format!("In {runs} of each, nothing differs from {control} by more than chance could explain."),
                columns.first().copied(),
            );
        };
        let [treated, untreated] =
            [combination, combination % self.each].map(|it| text::rounded(self.summary.of(it, column).mean));
        let (label, subject, difference) =
            (self.label(combination), manifest.subject(column), self.of(combination, column).in_words());
        (
            format!(
                "With {label}, {subject} is {treated}, against {untreated} with {control}: a difference of {difference}."
            ),
            Some(column),
        )
    }

    /// A row for each of the first combinations, with a header.
    fn cells(&self, columns: &[usize]) -> Vec<Vec<String>> {
        let (names, control) = (self.summary.columns(), &self.summary.manifest.design.treatments[0].name);
        let header = [format!("less {control}")].into_iter().chain(columns.iter().map(|&column| names[column].clone()));
        let row = |it| {
            [self.label(it)].into_iter().chain(columns.iter().map(|&column| self.of(it, column).to_string())).collect()
        };
        [header.collect()].into_iter().chain(self.treated().take(LISTED).map(row)).collect()
    }

    fn write_table(&self, folder: &Folder) -> Result<()> {
        let (design, names) = (&self.summary.manifest.design, self.summary.columns());
        let keys = Keys::new(design);
        folder.write_table("differences.csv", design.header(["metric", "runs", "mean", "sd", "low", "high"]), |table| {
            let rows = self.treated().flat_map(|combination| (0..names.len()).map(move |column| (combination, column)));
            let written = rows.into_iter().try_for_each(|(combination, column)| {
                let Statistics { runs, mean, sd, low, high } = self.of(combination, column);
                keys.write_params(table, combination)?;
                table.text(&names[column]).and_then(|()| table.end_with([runs as f64, mean, sd, low, high]))
            });
            written.map_err(Error::writing(&folder.0))
        })
    }

    fn figure(&self, column: usize) -> Figure {
        let (manifest, drawn) =
            (&self.summary.manifest, self.treated().step_by(self.differences.len().div_ceil(DRAWN)));
        let (control, pairs) = (&manifest.design.treatments[0].name, text::counted(manifest.runs, "pair"));
        let points = drawn.clone().enumerate().map(|(row, combination)| self.of(combination, column).point(row as f64));
        let intervals = Intervals {
            across: format!("{}, less that of {control}", manifest.axis_name(column)),
            rows: drawn.clone().map(|combination| self.label(combination)).collect(),
            series: vec![Line { name: String::new(), colour: manifest.colour(column), points: points.collect() }],
        };
        let caption = format!(
            "The difference from {control} in {}: the mean of {pairs} of runs on one seed, with its 95% interval.",
            manifest.subject(column)
        );
        Figure { name: format!("{}-difference", self.summary.columns()[column]), caption, svg: intervals.svg() }
    }

    fn write_page(&self, folder: &Folder, courses: &Courses) -> Result<()> {
        let (manifest, (finding, headline)) = (&self.summary.manifest, self.finding());
        let names = Vec::from_iter(manifest.design.treatments.iter().map(|treatment| &treatment.name));
        let title = format!("{} against {}", text::listed(names[1..].iter().copied()), names[0]);
        let mut page = Page::new(folder, &title, &self.warnings(), &finding);
        let over_time = |column| courses.figure(Some(manifest.metric_of(column)?.0)).filter(|_| self.each == 1);
        page.figures(headline.map(|column| over_time(column).unwrap_or_else(|| self.figure(column))))?;
        page.paragraph(&format!(
            "{} of each on the same seeds, with [95% intervals].",
            text::counted(manifest.runs, "run")
        ));
        self.summary.fold_metrics(&mut page, courses, |page, columns| {
            page.figures(columns.iter().map(|&column| self.figure(column)))?;
            page.table(&self.cells(columns));
            Ok(())
        })?;
        page.finish(manifest)
    }

    /// What `floe compare --json` prints, but for the folder.
    pub fn json(&self) -> Value {
        let (mut json, names) = (self.summary.json(), self.summary.columns());
        let differences = self.treated().map(|combination| {
            let metrics =
                names.iter().enumerate().map(|(column, name)| (name.clone(), self.of(combination, column).json()));
            json!({ "params": self.summary.params(combination), "metrics": Fields::from_iter(metrics) })
        });
        json["differences"] = differences.collect();
        json["control"] = self.summary.manifest.design.treatments[0].name.as_str().into();
        json["no_effect"] = [self.without_effect(), self.summary.without_effect()].concat().into();
        json
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (manifest, names, columns) =
            (&self.summary.manifest, self.summary.columns(), self.summary.varying_columns());
        self.warnings().iter().try_for_each(|warning| writeln!(f, "{warning}\n"))?;
        let runs = text::counted(manifest.runs, "run");
        writeln!(
            f,
            "{}\n\n{}: {runs} of each on the same seeds, with [95% intervals]",
            self.finding().0,
            manifest.design.model()
        )?;
        for combination in self.treated().take(DRAWN).filter(|_| !columns.is_empty()) {
            let header = vec![
                String::new(),
                manifest.design.treatments[0].name.clone(),
                self.label(combination),
                "difference".into(),
            ];
            let rows = columns.iter().map(|&column| {
                let [control, treated] =
                    [combination % self.each, combination].map(|it| text::rounded(self.summary.of(it, column).mean));
                vec![names[column].clone(), control, treated, self.of(combination, column).to_string()]
            });
            write!(f, "\n{}", text::table(&Vec::from_iter([header].into_iter().chain(rows)), &[1, 2]))?;
        }
        self.differences
            .len()
            .checked_sub(DRAWN + 1)
            .map_or(Ok(()), |more| writeln!(f, "\n{} more are in differences.csv.", more + 1))
    }
}
