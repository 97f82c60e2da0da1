//! The mean of each column over each combination's runs.

use super::{
    Row, Statistics,
    manifest::Manifest,
    statistics::{Scale, Tally},
    tables::Keys,
};
use crate::{Error, Fields, Result, table::Writer, text};
use serde_json::{Value, json};
use std::{
    fmt,
    io::{self, Write},
    ops::Range,
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The most combinations that a table for people shows.
pub(super) const LISTED: usize = 200;

/// A sweep's means with their intervals. It prints as `floe report` does.
pub struct Summary {
    pub(super) manifest: Manifest,
    /// All of them, but for the report of a vast sweep.
    combinations: Range<u64>,
    /// By combination and then by column.
    tallies: Vec<Tally>,
    /// By column, over the whole sweep.
    overall: Vec<Tally>,
    /// By axis and value, a sum of hashes of its runs' results and all else that they were run with.
    fingerprints: Vec<Vec<u64>>,
}

impl Summary {
    pub(super) fn new(manifest: &Manifest, combinations: Range<u64>) -> Self {
        let overall = vec![Tally::default(); manifest.design.quantities().len()];
        let fingerprints = manifest.design.vary.iter().map(|axis| vec![0; axis.values.len()]).collect();
        Self {
            manifest: manifest.clone(),
            tallies: overall.repeat(combinations.clone().count()),
            combinations,
            overall,
            fingerprints,
        }
    }

    pub(super) fn add(&mut self, row: &Row) {
        let add =
            |tallies: &mut [Tally]| tallies.iter_mut().zip(&row.numbers).for_each(|(tally, &number)| tally.add(number));
        add(&mut self.overall);
        if self.combinations.contains(&row.combination) {
            add(&mut self.tallies[(row.combination - self.combinations.start) as usize * row.numbers.len()..]);
        }
        let mix = |hash, word: u64| xxh3_64_with_seed(&word.to_le_bytes(), hash);
        let result = || {
            row.numbers
                .iter()
                .map(|number| number.to_bits())
                .fold(xxh3_64_with_seed(row.outcome.as_bytes(), row.seed), mix)
        };
        let result = if self.fingerprints.is_empty() { 0 } else { result() };
        for (sums, (place, stride)) in self.fingerprints.iter_mut().zip(self.manifest.design.places(row.combination)) {
            sums[place] = sums[place].wrapping_add(mix(result, row.combination - place as u64 * stride));
        }
    }

    /// The names of a run's numbers: `ticks`, each metric, and `mean_` each metric.
    pub fn columns(&self) -> Vec<String> {
        self.manifest.design.quantities()
    }

    /// How many combinations the sweep has.
    pub fn combinations(&self) -> u64 {
        self.manifest.design.combinations()
    }

    /// The combination and the seed of the run with this number.
    pub fn run(&self, number: u64) -> (u64, u64) {
        self.manifest.design.run(number)
    }

    /// The varied parameters of a combination, counted from 0.
    pub fn params(&self, combination: u64) -> Fields {
        self.manifest.design.values(combination).map(|(name, value)| (name.into(), value.into_owned())).collect()
    }

    /// A column's mean over a combination's runs.
    pub fn statistics(&self, combination: u64, column: &str) -> Result<Statistics> {
        let Range { start, end } = self.combinations;
        self.combinations
            .contains(&combination)
            .ok_or_else(|| Error::Invalid(format!("the summary has the combinations {start} to {}", end - 1)))?;
        Ok(self.of(combination, text::find("column", column, self.columns())?))
    }

    /// The varied parameters that changed no number of any run.
    pub fn without_effect(&self) -> Vec<&str> {
        let design = &self.manifest.design;
        let axes = design.vary.iter().zip(&self.fingerprints).skip(design.first_parameter());
        axes.filter(|(axis, sums)| {
            axis.values.iter().any(|value| *value != axis.values[0])
                && self.overall[0].runs > 0
                && sums.iter().all(|sum| *sum == sums[0])
        })
        .map(|(axis, _)| &*axis.name)
        .collect()
    }

    /// What to know before reading any figure, a line each.
    pub fn warnings(&self) -> Vec<String> {
        let idle = self
            .without_effect()
            .into_iter()
            .map(|name| format!("`{name}` changed no run: each seed gave the same results at all its values."));
        let old = (self.manifest.format == 1).then(|| "Floe 0.1 made these runs, so the mean_ columns of one that ended early cover only the ticks that it ran.".into());
        idle.chain(old).collect()
    }

    pub(super) fn tally(&self, combination: u64, column: usize) -> &Tally {
        &self.tallies[(combination - self.combinations.start) as usize * self.overall.len() + column]
    }

    pub(super) fn overall(&self, column: usize) -> &Tally {
        &self.overall[column]
    }

    pub(super) fn of(&self, combination: u64, column: usize) -> Statistics {
        self.tally(combination, column).statistics(self.scale(column))
    }

    pub(super) fn scale(&self, column: usize) -> Scale {
        self.manifest.scale(column, &self.overall[column])
    }

    /// Those that are not the same in every run, from the most interesting on.
    pub(super) fn varying_columns(&self) -> Vec<usize> {
        self.manifest.columns_by_interest().into_iter().filter(|&column| self.overall[column].squares > 0.0).collect()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.combinations.end == self.combinations()
    }

    /// Its rows of `summary.csv`.
    pub(super) fn write_rows(&self, table: &mut Writer<impl Write>, keys: &Keys) -> io::Result<()> {
        let names = self.columns();
        for combination in self.combinations.clone() {
            for (column, name) in names.iter().enumerate() {
                let Statistics { runs, mean, sd, low, high } = self.of(combination, column);
                keys.write_params(table, combination)?;
                table.text(name)?;
                table.end_with([runs as f64, mean, sd, low, high])?;
            }
        }
        Ok(())
    }

    /// A row for each of the first combinations, with a header, of these columns.
    pub(super) fn cells(&self, columns: &[usize]) -> Vec<Vec<String>> {
        let (design, names) = (&self.manifest.design, self.columns());
        let header =
            design.vary.iter().map(|axis| axis.name.clone()).chain(columns.iter().map(|&column| names[column].clone()));
        let rows = self.combinations.clone().take(LISTED).map(|combination| {
            let figures = columns.iter().map(|&column| self.of(combination, column).to_string());
            design.values(combination).map(|(_, value)| text::bare(&value)).chain(figures).collect()
        });
        [header.collect()].into_iter().chain(rows).collect()
    }

    pub(super) fn heading(&self) -> String {
        let (design, runs) = (&self.manifest.design, text::counted(self.manifest.runs, "run"));
        let each = if design.vary.is_empty() {
            String::new()
        } else {
            format!(" of each of {}", text::counted(design.combinations(), "combination"))
        };
        let listed = if design.combinations() > LISTED as u64 {
            format!("; the first {LISTED} are listed")
        } else {
            String::new()
        };
        format!("{runs}{each}, as means with [95% intervals]{listed}")
    }

    /// What `floe sweep --json` prints, but for the folder.
    pub fn json(&self) -> Value {
        let names = self.columns();
        let combinations = self.combinations.clone().map(|combination| {
            let metrics =
                names.iter().enumerate().map(|(column, name)| (name.clone(), self.of(combination, column).json()));
            json!({ "params": self.params(combination), "metrics": metrics.collect::<Fields>() })
        });
        json!({
            "no_effect": self.without_effect(),
            "model": self.manifest.design.model(),
            "runs": self.manifest.total(),
            "summary": self.is_whole().then(|| combinations.collect::<Value>()),
        })
    }
}

/// As many columns to a table as fit a terminal.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.warnings().iter().try_for_each(|warning| writeln!(f, "{warning}\n"))?;
        writeln!(f, "{}\n", self.finding(&self.effects()).0)?;
        writeln!(f, "{}: {}", self.manifest.design.model(), self.heading())?;
        let mut first = 0;
        while first < self.overall.len() {
            let table = |end: usize| text::table(&self.cells(&Vec::from_iter(first..end)), &[]);
            let fits = |&end: &usize| table(end).lines().all(|line| line.chars().count() <= 100);
            let end = (first + 2..=self.overall.len()).take_while(fits).last().unwrap_or(first + 1);
            write!(f, "\n{}", table(end))?;
            first = end;
        }
        Ok(())
    }
}
