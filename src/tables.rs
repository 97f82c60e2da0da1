//! CSV tables, written as a run goes.

use crate::{AnySimulation, Group, Outcome, text};
use serde_json::Value;
use std::io::{self, Write};

/// Something that is told of a run's ticks as they pass.
pub(crate) trait Witness: Send {
    /// Notes the state after a tick, or the starting state.
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()>;

    /// Writes whatever is still held back.
    fn finish(&mut self, outcome: Outcome) -> io::Result<()>;
}

/// Writes CSV rows a field at a time.
pub(crate) struct Table<W: Write>(csv::Writer<W>);

impl<W: Write> Table<W> {
    pub fn new(output: W) -> Self {
        Self(csv::WriterBuilder::new().flexible(true).buffer_capacity(1 << 16).from_writer(output))
    }

    pub fn header<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>) -> io::Result<()> {
        names.into_iter().try_for_each(|name| self.text(name.as_ref()))?;
        self.end_row()
    }

    /// Text that a spreadsheet would take for a formula gets an apostrophe before it.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        match text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            true => self.field(&format!("'{text}")),
            false => self.field(text),
        }
    }

    pub fn whole(&mut self, number: impl itoa::Integer) -> io::Result<()> {
        self.field(itoa::Buffer::new().format(number))
    }

    pub fn number(&mut self, number: f64) -> io::Result<()> {
        text::with_digits(number, |digits| self.field(digits))
    }

    pub fn value(&mut self, value: &Value) -> io::Result<()> {
        match value {
            Value::String(text) => self.text(text),
            other => self.field(&text::bare(other)),
        }
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        self.0.write_record(None::<&[u8]>).map_err(io_error)
    }

    pub fn into_inner(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }

    fn field(&mut self, text: &str) -> io::Result<()> {
        self.0.write_field(text).map_err(io_error)
    }
}

/// The `csv` crate's own conversion hides the kind, and a closed pipe must stay one.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// The metrics, a row for each tick.
pub(crate) struct Series<W: Write>(Table<W>);

impl<W: Write> Series<W> {
    pub fn new(output: W, simulation: &AnySimulation) -> io::Result<Self> {
        let mut table = Table::new(output);
        table.header(["tick"].into_iter().chain(simulation.model().metrics()))?;
        Ok(Self(table))
    }
}

impl<W: Write + Send> Witness for Series<W> {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        self.0.whole(simulation.tick())?;
        simulation.metrics().try_for_each(|value| self.0.number(value))?;
        self.0.end_row()
    }

    fn finish(&mut self, _: Outcome) -> io::Result<()> {
        self.0.flush()
    }
}

/// The living, a row for each.
pub(crate) struct Census<W: Write>(Table<W>);

impl<W: Write> Census<W> {
    pub fn new(output: W, simulation: &AnySimulation) -> io::Result<Self> {
        let mut table = Table::new(output);
        table.header(["tick", "id", "species", "row", "col"].into_iter().chain(simulation.model().0.fields.iter()))?;
        Ok(Self(table))
    }
}

impl<W: Write + Send> Witness for Census<W> {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        let (table, grid) = (&mut self.0, simulation.grid());
        grid.actors(Group::ALL).try_for_each(|actor| {
            table.whole(grid.tick())?;
            table.whole(grid.id(actor).number())?;
            table.text(simulation.model().species_name(grid.species(actor)))?;
            table.whole(grid.cell(actor).row())?;
            table.whole(grid.cell(actor).col())?;
            simulation.fields(actor).values().try_for_each(|value| table.value(value))?;
            table.end_row()
        })
    }

    fn finish(&mut self, _: Outcome) -> io::Result<()> {
        self.0.flush()
    }
}
