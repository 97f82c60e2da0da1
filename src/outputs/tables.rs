//! The tables of one run: its metrics over time, its actors, its links and its layers.

use super::Observer;
use crate::{
    AnySimulation, Error, Group, Result,
    scenario::WRITTEN_LAYER,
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
    /// A row for each link.
    Links,
}

const ACTOR_COLUMNS: [&str; 3] = ["tick", "id", "species"];
const LINK_COLUMNS: [&str; 5] = ["tick", "kind", "from", "to", "weight"];

impl Table {
    /// The kind of a table that begins with these bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        let header = csv::ReaderBuilder::new().from_reader(start).byte_headers().ok()?.clone();
        let begins_with =
            |columns: &[&str]| header.iter().take(columns.len()).eq(columns.iter().map(|name| name.as_bytes()));
        let kinds = [(&ACTOR_COLUMNS[..], Self::Actors), (&LINK_COLUMNS, Self::Links), (&["tick"], Self::Series)];
        kinds.into_iter().find(|(columns, _)| begins_with(columns)).map(|(_, kind)| kind)
    }

    pub fn write_header(self, table: &mut Writer<impl Write>, simulation: &AnySimulation) -> io::Result<()> {
        match self {
            Self::Series => table.header(["tick"].into_iter().chain(simulation.model().metrics())),
            Self::Actors => table.header(actor_columns(simulation)),
            Self::Links => table.header(LINK_COLUMNS),
        }
    }

    fn write_rows(self, table: &mut Writer<impl Write>, simulation: &AnySimulation) -> io::Result<()> {
        let (grid, model) = (simulation.grid(), simulation.model());
        match self {
            Self::Series => table.whole(grid.tick()).and_then(|()| table.end_with(simulation.metrics())),
            Self::Actors => write_actors(table, simulation, &[]),
            Self::Links => model.link_kinds().try_for_each(|kind| {
                grid.links(kind).try_for_each(|(from, to, weight)| {
                    table.whole(grid.tick())?;
                    table.text(model.link_name(kind))?;
                    [from, to].into_iter().try_for_each(|end| table.whole(grid.id(end).number()))?;
                    table.end_with([weight])
                })
            }),
        }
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

pub(crate) fn actor_columns(simulation: &AnySimulation) -> impl Iterator<Item = &str> {
    let cell = ["row", "col"].into_iter().filter(|_| !simulation.grid().shape().is_spaceless());
    let own = ACTOR_COLUMNS.into_iter().chain(cell).chain(simulation.pose_names());
    own.map(|name| name as &str).chain(simulation.model().fields())
}

/// A row for each of the living, after these fields.
pub(crate) fn write_actors(
    table: &mut Writer<impl Write>,
    simulation: &AnySimulation,
    first: &[String],
) -> io::Result<()> {
    let (grid, model, mut fields) = (simulation.grid(), simulation.model(), Vec::new());
    for actor in grid.actors(Group::ALL) {
        first.iter().try_for_each(|field| table.field(field))?;
        table.whole(grid.tick())?;
        table.whole(grid.id(actor).number())?;
        table.text(model.species_name(grid.species(actor)))?;
        if !grid.shape().is_spaceless() {
            table.whole(grid.cell(actor).row() as u64)?;
            table.whole(grid.cell(actor).col() as u64)?;
        }
        if grid.shape().is_continuous() {
            simulation.pose(actor).try_for_each(|(_, number)| table.number(number))?;
        }
        simulation.shown_fields(actor, &mut fields);
        fields.iter().try_for_each(|value| table.value(value))?;
        table.end_row()?;
    }
    Ok(())
}

pub(super) struct TableFile<W: Write>(pub Table, pub Writer<W>);

impl<W: Write + Send> Observer for TableFile<W> {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        self.0.write_rows(&mut self.1, simulation)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

/// One layer as it is at the end, a row of numbers for each row of cells.
pub(super) struct LayerFile<W: Write>(pub &'static str, pub Writer<W>);

impl<W: Write + Send> Observer for LayerFile<W> {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        let (Self(name, table), shape) = (self, simulation.grid().shape());
        table.header([format!("{WRITTEN_LAYER} {name} at tick {}", simulation.tick())])?;
        let mut numbers = simulation.layer(name).map_err(io::Error::other)?;
        (0..shape.rows()).try_for_each(|_| table.end_with(numbers.by_ref().take(shape.cols() as usize)))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
