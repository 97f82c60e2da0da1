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
use csv::ByteRecord;
use std::{
    borrow::Cow,
    io::{self, Write},
};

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

    pub fn of(&self, combination: u64) -> impl Iterator<Item = Cow<'_, str>> {
        let is_sampled = self.design.sample.is_some();
        let sampled = is_sampled.then(|| self.design.values(combination)).into_iter().flatten();
        let places = (!is_sampled).then(|| self.design.places(combination)).into_iter().flatten();
        let listed = self.fields.iter().zip(places).map(|(fields, (place, _))| Cow::from(&fields[place]));
        sampled.map(|(_, value)| table::field_of(&value).into()).chain(listed)
    }

    pub fn write_params(&self, table: &mut Writer<impl Write>, combination: u64) -> io::Result<()> {
        self.of(combination).try_for_each(|field| table.field(&field))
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

    fn is_at(&self, reader: &Reader, (combination, seed): (u64, u64)) -> bool {
        is_at(reader, self.of(combination), seed)
    }
}

/// Whether a reader is at a row that begins with these values and this seed, however another program has spelt them.
pub(super) fn is_at(reader: &Reader, values: impl Iterator<Item = impl AsRef<str>>, seed: u64) -> bool {
    let is_same = |wanted: &str, found: &[u8]| {
        wanted.as_bytes().eq_ignore_ascii_case(found)
            || wanted.parse().ok().zip(table::parse(found)).is_some_and(is_close)
    };
    let mut fields = reader.row().into_iter().flatten();
    values.into_iter().all(|wanted| fields.next().is_some_and(|found| is_same(wanted.as_ref(), found)))
        && fields.next().and_then(table::parse) == Some(seed)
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

    pub fn altered(&self) -> crate::Error {
        self.reader.fault("this is not the row that the sweep wrote here: the file has been changed")
    }

    /// Reads a run's outcome and numbers, which follow its seed, and goes on to the next row.
    pub fn read_run(&mut self, seed_column: usize, empty: Option<f64>, row: &mut Row) -> Result<()> {
        let columns = [seed_column + 1].into_iter().chain(seed_column + 3..self.header.len());
        self.read_numbers(columns, empty, &mut row.numbers)?;
        let outcome = self.reader.row().map_or(&[][..], |fields| &fields[seed_column + 2]);
        String::from_utf8_lossy(outcome).as_ref().clone_into(row.outcome.to_mut());
        self.reader.advance()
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

/// A shard's tables.
pub(super) struct Finished<'a> {
    keys: &'a Keys<'a>,
    pub runs: Rows,
    pub series: Rows,
    pub actors: Option<Rows>,
    /// What an empty field stands for.
    empty: Option<f64>,
    row: Row,
    tick: Vec<f64>,
}

impl<'a> Finished<'a> {
    pub fn open(folder: &Folder, manifest: &Manifest, keys: &'a Keys<'a>, shard: Shard) -> Result<Self> {
        let ([runs, series, actors], design) = (folder.tables(keys.design, shard), keys.design);
        let (runs, series) = (Rows::open(&runs, design.runs_header())?, Rows::open(&series, design.series_header())?);
        Ok(Self {
            keys,
            runs,
            series,
            actors: (!design.actors.is_empty()).then(|| Rows::open(&actors, design.actors_header())).transpose()?,
            empty: (manifest.format == 1).then_some(f64::NAN),
            row: Row::default(),
            tick: Vec::new(),
        })
    }

    /// The next run's row, or `None` if there is none.
    pub fn next_run(&mut self, run: u64) -> Result<Option<&Row>> {
        let (key, seed_column) = (self.keys.design.run(run), self.keys.fields.len());
        if self.runs.is_spent() {
            return Ok(None);
        }
        self.keys.is_at(&self.runs.reader, key).ok_or_else(|| self.runs.altered())?;
        (self.row.combination, self.row.seed) = key;
        self.runs.read_run(seed_column, self.empty, &mut self.row).map(|()| Some(&self.row))
    }

    /// Shows `take` each of a run's rows in the table of actors, if there is one.
    pub fn next_actors(&mut self, run: u64, mut take: impl FnMut(&ByteRecord) -> Result<()>) -> Result<()> {
        let Some(Rows { reader, .. }) = &mut self.actors else { return Ok(()) };
        let (key, first) = (self.keys.design.run(run), reader.row().cloned());
        while let Some(row) = reader.row().filter(|_| self.keys.is_at(reader, key)) {
            take(row)?;
            reader.advance()?;
            // A table of combinations may have one twice.
            if reader.row() == first.as_ref() {
                break;
            }
        }
        Ok(())
    }

    /// Shows `take` the tick and the metrics of each of a run's rows in the series. Where there must be some, there are.
    pub fn next_series(&mut self, run: u64, is_needed: bool, mut take: impl FnMut(&[f64]) -> Result<()>) -> Result<()> {
        let key = self.keys.design.run(run);
        if !is_needed {
            return Ok(());
        } else if !self.keys.is_at(&self.series.reader, key) {
            return Err(self.series.altered());
        }
        let first = self.series.reader.row().cloned();
        while self.keys.is_at(&self.series.reader, key) {
            self.series.read_numbers(
                self.keys.fields.len() + 1..self.series.header.len(),
                self.empty,
                &mut self.tick,
            )?;
            take(&self.tick)?;
            self.series.reader.advance()?;
            if self.series.reader.row() == first.as_ref() {
                break;
            }
        }
        Ok(())
    }
}
