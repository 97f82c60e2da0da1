//! A sweep's tables of runs and of series: writing their rows, and reading them back a run at a time.

use super::{
    Row, Shard,
    folder::Folder,
    manifest::{Design, Manifest},
};
use crate::{
    Result,
    table::{self, Reader, Writer},
    text,
};
use std::io::{self, Write};

/// What each row begins with: the varied parameters and the seed.
pub(super) struct Keys<'a> {
    pub design: &'a Design,
    /// By axis and value.
    fields: Vec<Vec<String>>,
}

impl<'a> Keys<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self {
            design,
            fields: design.vary.iter().map(|axis| axis.values.iter().map(table::field_of).collect()).collect(),
        }
    }

    fn of(&self, combination: u64) -> impl Iterator<Item = &str> {
        self.fields.iter().zip(self.design.places(combination)).map(|(fields, (place, _))| &*fields[place])
    }

    pub fn write_params(&self, table: &mut Writer<impl Write>, combination: u64) -> io::Result<()> {
        self.of(combination).try_for_each(|field| table.field(field))
    }

    pub fn write_run(&self, table: &mut Writer<impl Write>, row: &Row) -> io::Result<()> {
        self.write_params(table, row.combination).and_then(|()| write_result(table, row))
    }

    /// `numbers` are the tick and the metrics.
    pub fn write_tick(
        &self,
        table: &mut Writer<impl Write>,
        run: u64,
        numbers: impl IntoIterator<Item = f64>,
    ) -> io::Result<()> {
        let (combination, seed) = self.design.run(run);
        self.write_params(table, combination)?;
        table.whole(seed).and_then(|()| table.end_with(numbers))
    }

    /// Whether the reader is at a row of this run, however another program has spelt its values.
    fn is_at(&self, reader: &Reader, (combination, seed): (u64, u64)) -> bool {
        let is_same = |(wanted, found): (&str, &[u8])| {
            wanted.as_bytes().eq_ignore_ascii_case(found)
                || wanted.parse().ok().zip(table::parse(found)).is_some_and(is_close)
        };
        reader.row().is_some_and(|row| {
            row.get(self.fields.len()).and_then(table::parse) == Some(seed)
                && self.of(combination).zip(row).all(is_same)
        })
    }
}

/// A run's row from its seed on.
pub(super) fn write_result(table: &mut Writer<impl Write>, row: &Row) -> io::Result<()> {
    table.whole(row.seed)?;
    table.number(row.numbers[0])?;
    table.text(&row.outcome)?;
    table.end_with(row.numbers[1..].iter().copied())
}

/// A spreadsheet keeps 15 digits.
pub(super) fn is_close((a, b): (f64, f64)) -> bool {
    a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= 1e-14 * a.abs()
}

/// One table, past its header.
pub(super) struct Rows {
    pub reader: Reader,
    header: Vec<String>,
}

impl Rows {
    pub fn open(path: &std::path::Path, header: Vec<String>) -> Result<Self> {
        let mut reader = Reader::open(path)?;
        if reader.row().is_some_and(|row| !row.iter().map(<[u8]>::trim_ascii).eq(header.iter().map(String::as_bytes))) {
            let columns = text::shortened(&header.join(","));
            return Err(reader.fault(format!(
                "the file has been changed: the sweep wrote the columns {columns}, with commas between"
            )));
        }
        reader.advance().map(|()| Self { reader, header })
    }

    pub fn is_spent(&self) -> bool {
        self.reader.row().is_none()
    }

    fn altered(&self) -> crate::Error {
        self.reader.fault("this is not the row that the sweep wrote here: the file has been changed")
    }

    /// The row's fields in these columns.
    fn read_numbers(
        &self,
        columns: impl Iterator<Item = usize>,
        empty: Option<f64>,
        numbers: &mut Vec<f64>,
    ) -> Result<()> {
        let row = self.reader.row().filter(|row| row.len() == self.header.len()).ok_or_else(|| self.altered())?;
        numbers.clear();
        for column in columns {
            let field = &row[column];
            numbers.push(
                table::parse(field).or(empty.filter(|_| field.is_empty() && !numbers.is_empty())).ok_or_else(|| {
                    let found = if field.is_empty() {
                        "empty".into()
                    } else {
                        format!("`{}`", text::shortened(&String::from_utf8_lossy(field)))
                    };
                    self.reader.fault(format!(
                        "`{}` is {found}, where the sweep wrote a number: the file has been changed",
                        self.header[column]
                    ))
                })?,
            );
        }
        Ok(())
    }
}

/// A shard's two tables.
pub(super) struct Finished<'a> {
    keys: &'a Keys<'a>,
    pub runs: Rows,
    pub series: Rows,
    /// What an empty field stands for.
    empty: Option<f64>,
    row: Row,
    tick: Vec<f64>,
}

impl<'a> Finished<'a> {
    pub fn open(folder: &Folder, manifest: &Manifest, keys: &'a Keys<'a>, shard: Shard) -> Result<Self> {
        let ([runs, series], design) = (folder.tables(keys.design, shard), keys.design);
        let (runs, series) = (Rows::open(&runs, design.runs_header())?, Rows::open(&series, design.series_header())?);
        Ok(Self {
            keys,
            runs,
            series,
            empty: (manifest.format == 1).then_some(f64::NAN),
            row: Row::default(),
            tick: Vec::new(),
        })
    }

    /// The next run's row, or `None` if there is none.
    pub fn next_run(&mut self, run: u64) -> Result<Option<&Row>> {
        let (key, seed_column) = (self.keys.design.run(run), self.keys.fields.len());
        let Some(fields) = self.runs.reader.row() else { return Ok(None) };
        self.keys.is_at(&self.runs.reader, key).ok_or_else(|| self.runs.altered())?;
        let columns = [seed_column + 1].into_iter().chain(seed_column + 3..self.runs.header.len());
        self.runs.read_numbers(columns, self.empty, &mut self.row.numbers)?;
        (self.row.combination, self.row.seed) = key;
        String::from_utf8_lossy(&fields[seed_column + 2]).as_ref().clone_into(self.row.outcome.to_mut());
        self.runs.reader.advance().map(|()| Some(&self.row))
    }

    /// Shows `take` the tick and the metrics of each of a run's rows in the series. Where there must be some, there are.
    pub fn next_series(&mut self, run: u64, is_needed: bool, mut take: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        let key = self.keys.design.run(run);
        if is_needed && !self.keys.is_at(&self.series.reader, key) {
            return Err(self.series.altered());
        }
        while self.keys.is_at(&self.series.reader, key) {
            self.series.read_numbers(
                self.keys.fields.len() + 1..self.series.header.len(),
                self.empty,
                &mut self.tick,
            )?;
            take(&self.tick)?;
            self.series.reader.advance()?;
        }
        Ok(())
    }
}
