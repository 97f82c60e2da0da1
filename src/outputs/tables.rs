//! The tables of one run: its metrics over time, and its actors.

use super::Observer;
use crate::{
    AnySimulation, Error, Group, Outcome, Result,
    table::{self, Reader, Writer},
};
use std::{
    io::{self, Write},
    num::NonZeroU64,
    path::Path,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Table {
    /// A row for each tick.
    Series,
    /// A row for each living actor.
    Actors,
}

const ACTOR_COLUMNS: [&str; 5] = ["tick", "id", "species", "row", "col"];

impl Table {
    /// The kind of a table that begins with these bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        let header = csv::ReaderBuilder::new().from_reader(start).byte_headers().ok()?.clone();
        let is_of_actors = header.iter().take(ACTOR_COLUMNS.len()).eq(ACTOR_COLUMNS.map(str::as_bytes));
        (header.get(0)? == b"tick").then_some(if is_of_actors { Self::Actors } else { Self::Series })
    }

    pub fn write_header(self, table: &mut Writer<impl Write>, simulation: &AnySimulation) -> io::Result<()> {
        match self {
            Self::Series => table.header(["tick"].into_iter().chain(simulation.model().metrics())),
            Self::Actors => {
                table.header(ACTOR_COLUMNS.into_iter().chain(simulation.model().0.fields.iter().map(String::as_str)))
            }
        }
    }

    fn write_rows(self, table: &mut Writer<impl Write>, simulation: &AnySimulation) -> io::Result<()> {
        if self == Self::Series {
            return table.whole(simulation.tick()).and_then(|()| table.end_with(simulation.metrics()));
        }
        let grid = simulation.grid();
        grid.actors(Group::ALL).try_for_each(|actor| {
            table.whole(grid.tick())?;
            table.whole(grid.id(actor).number())?;
            table.text(simulation.model().species_name(grid.species(actor)))?;
            table.whole(grid.cell(actor).row() as u64)?;
            table.whole(grid.cell(actor).col() as u64)?;
            simulation.fields(actor).values().try_for_each(|value| table.value(value))?;
            table.end_row()
        })
    }

    /// The bytes of a table that hold the ticks before a save, or 0 if it has none. It is refused unless it leads up to
    /// the state that `saved` gives.
    pub fn before_save(
        self,
        path: &Path,
        tick: u64,
        every: NonZeroU64,
        saved: impl FnOnce() -> Result<AnySimulation>,
    ) -> Result<u64> {
        let (mut reader, mut last) = (Reader::open(path)?, None);
        let header = reader.row().cloned();
        let tick_of = |reader: &Reader| reader.row().and_then(|row| table::parse::<u64>(&row[0]));
        reader.advance()?;
        while let Some(earlier) = tick_of(&reader).filter(|&earlier| earlier < tick) {
            last = Some(earlier);
            reader.advance()?;
        }
        let (Some(last), bytes) = (last, reader.bytes) else { return Ok(0) };
        let (saved, mut fresh) = (saved()?, Writer::new(Vec::new()));
        let written = self.write_header(&mut fresh, &saved).and_then(|()| self.write_rows(&mut fresh, &saved));
        let fresh = written.and_then(|()| fresh.into_inner()).map_err(Error::writing(path))?;
        let mut expected =
            csv::ReaderBuilder::new().has_headers(false).from_reader(&*fresh).into_byte_records().flatten().peekable();
        let mut leads_up = expected.next() == header;
        if tick_of(&reader) == Some(tick) {
            for row in expected {
                leads_up &= reader.row() == Some(&row);
                reader.advance()?;
            }
        } else if expected.peek().is_some() {
            leads_up &= tick % every != 0 && last == tick - tick % every;
        }
        leads_up.ok_or_else(|| super::not_of_this_run(path, tick))?;
        Ok(bytes)
    }
}

pub(super) struct TableFile<W: Write>(pub Table, pub Writer<W>);

impl<W: Write + Send> Observer for TableFile<W> {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        self.0.write_rows(&mut self.1, simulation)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }

    fn finish(&mut self, _: &AnySimulation, _: Outcome) -> io::Result<()> {
        self.flush()
    }
}
