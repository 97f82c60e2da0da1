//! The mean of each column over each combination's runs.

use super::{
    Folder, Shard,
    plan::{Manifest, end_row, lead, push_whole},
    rows::{Leads, Rows},
    statistics::Tally,
};
use crate::{Fields, Result, text};
use serde_json::{Value, json};
use std::ops::Range;

/// The combinations that are summed up in one pass over the runs, to keep memory flat.
const AT_ONCE: u64 = 20_000;
/// The most combinations that a table for people shows.
const LISTED: usize = 200;

pub(crate) struct Summary {
    pub(super) manifest: Manifest,
    combinations: Range<u64>,
    /// By combination and then by column.
    tallies: Vec<Tally>,
    /// By column, over the whole sweep.
    pub(super) overall: Vec<Tally>,
}

impl Summary {
    /// Writes `summary.csv`, and returns the summary of the first combinations, which are all in any but a vast sweep.
    pub(super) fn write(folder: &Folder, manifest: &Manifest) -> Result<Self> {
        let (design, first) = (&manifest.design, Self::read(folder, manifest, 0)?);
        folder.write("summary.csv", |file| {
            let mut written = file.write_all(design.header(["metric", "runs", "mean", "sd", "low", "high"]).as_bytes());
            written = written.and_then(|()| file.write_all(&first.rows()));
            for from in (AT_ONCE..design.combinations()).step_by(AT_ONCE as usize) {
                let rows = Self::read(folder, manifest, from)?.rows();
                written = written.and_then(|()| file.write_all(&rows));
            }
            Ok(written)
        })?;
        Ok(first)
    }

    fn read(folder: &Folder, manifest: &Manifest, from: u64) -> Result<Self> {
        let (design, columns) = (&manifest.design, manifest.design.quantities().len());
        let combinations = from..design.combinations().min(from + AT_ONCE);
        let mut tallies = vec![Tally::default(); combinations.clone().count() * columns];
        let mut rows = Rows::open(&folder.tables(design, Shard::WHOLE)[0], &design.runs_header())?;
        let (mut leads, mut numbers) = (Leads::new(design), vec![0.0; columns + 1]);
        for run in 0..manifest.total() {
            let (combination, _) = design.run(run);
            if !combinations.contains(&combination) {
                rows.take(b"")?;
            } else if rows.take_numbers(leads.of(run), &mut numbers)? {
                // The outcome, a word, comes second.
                numbers[1] = numbers[0];
                let own = &mut tallies[(combination - from) as usize * columns..][..columns];
                own.iter_mut().zip(&numbers[1..]).for_each(|(tally, &number)| tally.add(number));
            } else {
                return Err(rows.altered());
            }
        }
        let mut overall = vec![Tally::default(); columns];
        tallies.iter().enumerate().for_each(|(place, tally)| overall[place % columns].merge(tally));
        Ok(Self { manifest: manifest.clone(), combinations, tallies, overall })
    }

    pub(super) fn is_whole(&self) -> bool {
        self.combinations.end == self.manifest.design.combinations()
    }

    pub(super) fn tally(&self, combination: u64, column: usize) -> &Tally {
        &self.tallies[(combination - self.combinations.start) as usize * self.overall.len() + column]
    }

    /// The mean, the standard deviation, and the ends of the 95% interval.
    pub(super) fn figures(&self, combination: u64, column: usize) -> [f64; 4] {
        let tally = self.tally(combination, column);
        let (low, high) = tally.interval(self.manifest.is_share(column, &self.overall[column]));
        [tally.mean(), tally.sd(), low, high]
    }

    fn rows(&self) -> Vec<u8> {
        let (design, names, mut rows) = (&self.manifest.design, self.manifest.design.quantities(), Vec::new());
        for combination in self.combinations.clone() {
            let lead = lead(design.values(combination).map(|(_, value)| value));
            for (column, name) in names.iter().enumerate() {
                rows.extend([&lead[..], name.as_bytes(), b","].concat());
                push_whole(&mut rows, self.tally(combination, column).runs);
                end_row(&mut rows, self.figures(combination, column).into_iter());
            }
        }
        rows
    }

    /// A row for each of the first combinations, with a header, of these columns.
    pub(super) fn cells(&self, columns: Range<usize>) -> Vec<Vec<String>> {
        let (design, names) = (&self.manifest.design, self.manifest.design.quantities());
        let header = design.vary.iter().map(|axis| axis.name.clone()).chain(names[columns.clone()].iter().cloned());
        let rows = self.combinations.clone().take(LISTED).map(|combination| {
            let figures = columns.clone().map(|column| with_interval(self.figures(combination, column)));
            design.values(combination).map(|(_, value)| text::bare(value)).chain(figures).collect()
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

    /// For a terminal: as many columns to a table as fit it.
    pub fn text(&self) -> String {
        let (mut tables, mut first) = (format!("{}: {}\n", self.manifest.design.model(), self.heading()), 0);
        while first < self.overall.len() {
            let table = |end: usize| text::table(&self.cells(first..end), &[]);
            let fits = |&end: &usize| table(end).lines().all(|line| line.chars().count() <= 100);
            let end = (first + 2..=self.overall.len()).take_while(fits).last().unwrap_or(first + 1);
            tables += &format!("\n{}", table(end));
            first = end;
        }
        tables
    }

    pub fn json(&self, folder: &Folder) -> Value {
        let (design, names) = (&self.manifest.design, self.manifest.design.quantities());
        let combinations = self.combinations.clone().map(|combination| {
            let metrics = names.iter().enumerate().map(|(column, name)| {
                let [mean, sd, low, high] = self.figures(combination, column).map(text::json_number);
                (name.clone(), json!({ "runs": self.tally(combination, column).runs, "mean": mean, "sd": sd, "low": low, "high": high }))
            });
            let params: Fields = design.values(combination).map(|(name, value)| (name.into(), value.clone())).collect();
            json!({ "params": params, "metrics": metrics.collect::<Fields>() })
        });
        json!({
            "model": design.model(),
            "out": folder.0.to_string_lossy(),
            "runs": self.manifest.total(),
            "summary": self.is_whole().then(|| combinations.collect::<Value>()),
        })
    }
}

/// To the decimal places that the interval calls for.
pub(super) fn with_interval([mean, _, low, high]: [f64; 4]) -> String {
    if (high - low).is_nan() || high == low {
        return text::rounded(mean);
    }
    let decimals = (1 - (high - low).log10().floor() as i32).clamp(0, 9) as usize;
    format!("{mean:.decimals$} [{low:.decimals$}, {high:.decimals$}]")
}
