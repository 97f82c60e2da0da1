//! The files that a run writes as it goes, whether it is headless, watched or played.

use crate::{AnySimulation, Error, Outcome, Result, tables::Witness};
use std::{
    num::NonZeroU64,
    path::{Path, PathBuf},
};

#[derive(Default)]
pub(crate) struct Outputs {
    streams: Vec<Stream>,
    pub save: Option<PathBuf>,
    pub save_every: Option<NonZeroU64>,
}

struct Stream {
    witness: Box<dyn Witness>,
    path: PathBuf,
    /// Which ticks it takes besides the last.
    every: Option<NonZeroU64>,
    noted: Option<u64>,
}

impl Stream {
    fn note(&mut self, simulation: &AnySimulation) -> Result<()> {
        self.noted = Some(simulation.tick());
        self.witness.note(simulation).map_err(Error::writing(&self.path))
    }
}

impl Outputs {
    pub fn add(&mut self, witness: impl Witness + 'static, path: &Path, every: Option<NonZeroU64>) {
        self.streams.push(Stream { witness: Box::new(witness), path: path.into(), every, noted: None });
    }

    /// Notes the starting state, or the state after a tick.
    #[inline]
    pub fn note(&mut self, simulation: &AnySimulation) -> Result<()> {
        let is_due = |every: Option<NonZeroU64>| every.is_some_and(|every| simulation.tick() % every == 0);
        self.streams.iter_mut().filter(|stream| is_due(stream.every)).try_for_each(|stream| stream.note(simulation))?;
        self.save.iter().filter(|_| is_due(self.save_every)).try_for_each(|path| simulation.save(path))
    }

    /// Writes the last of everything, whatever became of the run and of the other files, and passes on the first error.
    pub fn finish(mut self, simulation: &AnySimulation, ran: Result<Outcome>) -> Result<Outcome> {
        let outcome = *ran.as_ref().unwrap_or(&Outcome::Interrupted);
        let mut written = self.save.iter().try_for_each(|path| simulation.save(path));
        for stream in &mut self.streams {
            let noted = if stream.noted == Some(simulation.tick()) { Ok(()) } else { stream.note(simulation) };
            let finished = noted.and_then(|()| stream.witness.finish(outcome).map_err(Error::writing(&stream.path)));
            written = written.and(finished);
        }
        written.and(ran)
    }
}

/// Saves under a name that no file has, so that nothing later in the run can replace it, and says where.
pub(crate) fn save_aside(simulation: &AnySimulation) -> Result<String> {
    let path = unused_name(simulation, "save");
    simulation.save(&path).map(|()| format!("saved as {}", path.display()))
}

pub(crate) fn unused_name(simulation: &AnySimulation, extension: &str) -> PathBuf {
    let stem = format!("{}-{}-{}", simulation.model().name(), simulation.grid().seed(), simulation.tick());
    let names = [stem.clone()].into_iter().chain((2u64..).map(|copy| format!("{stem}-{copy}")));
    names
        .map(|name| Path::new(&name).with_extension(extension))
        .find(|path| path.symlink_metadata().is_err())
        .unwrap_or_default()
}
