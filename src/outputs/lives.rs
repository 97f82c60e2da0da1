//! A row for each life: its birth, its parent, its death and who or what caused that.

use super::{Observer, not_of_this_run};
use crate::{
    AnySimulation, Group, Outcome, Result, Species,
    table::{self, Reader, Writer},
};
use floe_components::host::{self, Vital};
use std::{
    collections::HashMap,
    io::{self, Write},
    path::Path,
};

/// One actor, from its birth to its death.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Life {
    /// The number of its id.
    pub id: u64,
    /// The last that it had.
    pub species: Species,
    /// Whom it is a copy of, or else in whose turn it was born.
    pub parent: Option<u64>,
    /// The tick, which is not known if that was before a save.
    pub born: Option<u64>,
    /// The tick, or `None` while it lives.
    pub died: Option<u64>,
    /// `eaten`, `killed` in another's turn, `died`, `event`, or the model's own.
    pub cause: Option<&'static str>,
    /// Who ate or killed it.
    pub by: Option<u64>,
}

/// The parent and the tick.
type Birth = (Option<u64>, Option<u64>);

/// Follows the lives of a run whose [`Start`](crate::Start) keeps them. It remembers only the living.
pub struct Lives(HashMap<u64, Birth>);

impl Lives {
    /// The names of a life's columns.
    pub const COLUMNS: [&str; 7] = ["id", "species", "parent", "born", "died", "cause", "by"];

    /// For a run that is about to begin.
    pub fn new(simulation: &AnySimulation) -> Self {
        let (grid, born) = (simulation.grid(), (simulation.tick() == 0).then_some(0));
        Self(grid.actors(Group::ALL).map(|actor| (grid.id(actor).number(), (None, born))).collect())
    }

    /// Takes note of a tick, which must be done once for each, and returns the lives that ended in it, by id.
    pub fn ended(&mut self, simulation: &AnySimulation) -> Vec<Life> {
        let (tick, mut ended) = (Some(simulation.tick()), Vec::new());
        for Vital { id, cause, by, .. } in host::journal(simulation.grid()) {
            let (species, id, by) = (id.species(), id.number(), by.map(|by| by.number()));
            if cause.is_none() {
                self.0.insert(id, (by, tick));
            } else {
                let (parent, born) = self.0.remove(&id).unwrap_or_default();
                ended.push(Life { id, species, parent, born, died: tick, cause, by });
            }
        }
        ended.sort_unstable_by_key(|life| life.id);
        ended
    }

    /// Those that go on, by id.
    pub fn living(&self, simulation: &AnySimulation) -> Vec<Life> {
        let grid = simulation.grid();
        let mut living = Vec::from_iter(grid.actors(Group::ALL).map(|actor| {
            let (id, species) = (grid.id(actor).number(), grid.species(actor));
            let (parent, born) = self.0.get(&id).copied().unwrap_or_default();
            Life { id, species, parent, born, died: None, cause: None, by: None }
        }));
        living.sort_unstable_by_key(|life| life.id);
        living
    }

    /// Learns the births of the living from a table that leads up to the save at a tick, and returns the bytes of the
    /// lives that had ended by then.
    pub(super) fn recall(&mut self, path: &Path, tick: u64) -> Result<u64> {
        let (mut reader, mut kept) = (Reader::open(path)?, None);
        reader.advance()?;
        while let Some(row) = reader.row() {
            let [id, parent, born, died] = [0, 2, 3, 4].map(|column| row.get(column).and_then(table::parse::<u64>));
            let has_ended = died.is_some_and(|died| died <= tick);
            match (id.and_then(|id| self.0.get_mut(&id)), has_ended) {
                (Some(birth), false) => *birth = (parent, born),
                (None, true) if kept.is_none() => {}
                (None, false) if born.is_some_and(|born| born > tick) => {}
                _ => return Err(not_of_this_run(path, tick)),
            }
            kept = kept.or((!has_ended).then_some(reader.bytes));
            reader.advance()?;
        }
        Ok(kept.unwrap_or(reader.bytes))
    }
}

pub(super) struct LivesFile<W: Write>(pub Lives, pub Writer<W>);

fn write(table: &mut Writer<impl Write>, simulation: &AnySimulation, lives: Vec<Life>) -> io::Result<()> {
    for Life { id, species, parent, born, died, cause, by } in lives {
        table.whole(id)?;
        table.text(simulation.model().species_name(species))?;
        [parent, born, died].into_iter().try_for_each(|number| table.whole_if_any(number))?;
        table.text(cause.unwrap_or_default())?;
        table.whole_if_any(by)?;
        table.end_row()?;
    }
    Ok(())
}

impl<W: Write + Send> Observer for LivesFile<W> {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        write(&mut self.1, simulation, self.0.ended(simulation))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }

    fn finish(&mut self, simulation: &AnySimulation, _: Outcome) -> io::Result<()> {
        write(&mut self.1, simulation, self.0.living(simulation)).and_then(|()| self.flush())
    }
}
