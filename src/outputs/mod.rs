//! The files that a run writes as it goes, whether it is headless, watched or played.

mod lives;
mod tables;
mod targets;

pub use lives::{Life, Lives};
pub(crate) use tables::{actor_columns, write_actors};
pub(crate) use targets::{Output, Targets};

use crate::{
    AnySimulation, Error, Frame, Outcome, Result, Start,
    files::{Lock, Recorder, Recording},
    table::Writer,
};
use lives::LivesFile;
use std::{
    io,
    num::NonZeroU64,
    path::{Path, PathBuf},
};
use tables::{LayerFile, Table, TableFile};

/// The files to write of a run, as the flags of `floe run` name them. After a save, a table or a recording that leads
/// up to it is continued.
#[derive(Clone, Debug, Default)]
pub struct OutputFiles {
    /// The state at the end, also when the run is cancelled.
    pub save: Option<PathBuf>,
    /// Saves every Nth tick as well.
    pub save_every: Option<NonZeroU64>,
    /// Every frame.
    pub record: Option<PathBuf>,
    /// The metrics of each tick, as CSV.
    pub series: Option<PathBuf>,
    /// The living actors at the end, or as often as `every` says, as CSV.
    pub actors: Option<PathBuf>,
    /// The links, likewise.
    pub links: Option<PathBuf>,
    /// A row for each [life](Life), as CSV.
    pub lives: Option<PathBuf>,
    /// Layers by name as they are at the end, as CSV that a scenario reads back.
    pub layers: Vec<(String, PathBuf)>,
    /// Writes only every Nth tick to the tables, and the last.
    pub every: Option<NonZeroU64>,
    /// A chart of the metrics, as SVG.
    #[cfg(feature = "experiments")]
    pub plot: Option<PathBuf>,
}

/// Something that is told of a run's ticks as they pass.
pub(crate) trait Observer: Send {
    /// Notes the state after a tick, or the starting state.
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()>;

    /// Writes what it has noted, where that can be done before the end.
    fn flush(&mut self) -> io::Result<()>;

    /// Writes whatever is still held back.
    fn finish(&mut self, _: &AnySimulation, _: Outcome) -> io::Result<()> {
        self.flush()
    }
}

#[derive(Default)]
pub(crate) struct Outputs {
    streams: Vec<Stream>,
    locks: Vec<(Lock, Output)>,
    save_every: Option<NonZeroU64>,
    has_lives: bool,
    has_frames: bool,
}

struct Stream {
    observer: Box<dyn Observer>,
    path: PathBuf,
    /// Which ticks it takes besides the last.
    every: Option<NonZeroU64>,
    noted: Option<u64>,
    /// Whether the file has the starting state already.
    skips_first: bool,
}

impl Stream {
    fn new(observer: impl Observer + 'static, path: &Path, every: Option<NonZeroU64>) -> Self {
        Self { observer: Box::new(observer), path: path.into(), every, noted: None, skips_first: false }
    }

    fn note(&mut self, simulation: &AnySimulation) -> Result<()> {
        self.noted = Some(simulation.tick());
        if std::mem::take(&mut self.skips_first) {
            Ok(())
        } else {
            self.observer.note(simulation).map_err(Error::writing(&self.path))
        }
    }
}

impl Outputs {
    /// Checks every output, and only then changes any.
    pub fn open(files: &OutputFiles, start: &Start, simulation: &AnySimulation) -> Result<Self> {
        if files.every.is_some() && files.series.is_none() && files.actors.is_none() && files.links.is_none() {
            return Err(Error::invalid("--every thins a table: give --series or --actors too"));
        } else if files.links.is_some() && start.model().0.links.is_empty() {
            return Err(Error::Invalid(format!(
                "--links has nothing to write: `{}` has no links",
                start.model().name()
            )));
        }
        let (mut targets, always) = (Targets::apart_from(start.inputs()), Some(NonZeroU64::MIN));
        files.save.iter().try_for_each(|path| targets.reserve_save(path))?;
        // After `--save`, which alone may replace the save that the run goes on from.
        start.save.iter().for_each(|(path, _)| targets.protect(path));
        let mut open = |output, path: &Option<PathBuf>| {
            path.clone().map(|path| targets.open(output, &path).map(|file| (file, path))).transpose()
        };
        let (series, actors) = (open(Output::Series, &files.series)?, open(Output::Actors, &files.actors)?);
        let (links, mut layers) = (open(Output::Links, &files.links)?, Vec::new());
        let lives = open(Output::Lives, &files.lives)?;
        for (name, path) in &files.layers {
            let name = start.model().0.layers[crate::text::find("layer", name, start.model().layers())?].name();
            layers.extend(open(Output::Layer, &Some(path.clone()))?.map(|opened| (name, opened)));
        }
        #[cfg(feature = "experiments")]
        let plot = open(Output::Plot, &files.plot)?;
        let record = open(Output::Recording, &files.record)?;
        targets.check_kinds()?;

        let saved = || {
            let mut saved = AnySimulation::blank(start.model())?;
            start.save.iter().try_for_each(|(_, snapshot)| saved.restore(snapshot)).map(|()| saved)
        };
        let (tick, mut streams) = (start.first_tick(), Vec::new());
        let may_go_on = |path: &Path| tick > 0 && path.is_file();
        let tables = [
            (series, Table::Series, Output::Series, files.every.or(always)),
            (actors, Table::Actors, Output::Actors, files.every),
            (links, Table::Links, Output::Links, files.every),
        ];
        let mut begun = Vec::new();
        for (opened, table, output, every) in tables {
            let Some((file, path)) = opened else { continue };
            let kept = every
                .filter(|_| may_go_on(&path))
                .map_or(Ok(0), |every| table.before_save(&path, tick, every, saved))?;
            targets.keep(output, kept);
            begun.push((TableFile(table, Writer::new(file)), path, every, kept > 0));
        }
        let earlier = record
            .as_ref()
            .filter(|(_, path)| may_go_on(path))
            .map_or(Ok(None), |(_, path)| frames_before(path, tick, saved))?;
        targets.keep(Output::Recording, earlier.as_ref().map_or(0, |(_, bytes, _)| *bytes));
        let mut lives = lives.map(|(file, path)| (LivesFile(Lives::new(simulation), Writer::new(file)), path, 0));
        if let Some((file, path, kept)) = lives.as_mut().filter(|(_, path, _)| may_go_on(path)) {
            *kept = file.0.recall(path, tick)?;
            targets.keep(Output::Lives, *kept);
        }
        let locks = targets.commit()?;

        if let Some((mut file, path, kept)) = lives {
            if kept == 0 {
                file.1.header(Lives::COLUMNS).map_err(Error::writing(&path))?;
            }
            streams.push(Stream::new(file, &path, always));
        }
        for (mut file, path, every, has_header) in begun {
            if !has_header {
                file.0.write_header(&mut file.1, simulation).map_err(Error::writing(&path))?;
            }
            streams.push(Stream::new(file, &path, every));
        }
        streams.extend(
            layers.into_iter().map(|(name, (file, path))| Stream::new(LayerFile(name, Writer::new(file)), &path, None)),
        );
        #[cfg(feature = "experiments")]
        streams.extend(plot.map(|(file, path)| {
            Stream::new(crate::pictures::PlotFile(crate::Plot::new(simulation), file), &path, always)
        }));
        if let Some((file, path)) = record {
            let skips_first = earlier.is_some();
            let recorder = match earlier {
                Some((frames, _, last)) => Recorder::continuing(file, frames, last),
                None => Recorder::new(file, simulation, start.all_events()).map_err(Error::writing(&path))?,
            };
            streams.push(Stream { skips_first, ..Stream::new(recorder, &path, always) });
        }
        let (has_lives, has_frames) = (files.lives.is_some(), files.record.is_some());
        Ok(Self { streams, locks, save_every: files.save_every, has_lives, has_frames })
    }

    /// Whether it writes births and deaths.
    #[inline]
    pub fn needs_journal(&self, simulation: &AnySimulation) -> bool {
        self.has_lives || self.has_frames && simulation.can_flash()
    }

    /// Notes the starting state, or the state after a tick.
    #[inline]
    pub fn note(&mut self, simulation: &AnySimulation) -> Result<()> {
        let is_due = |every: Option<NonZeroU64>| every.is_some_and(|every| simulation.tick() % every == 0);
        self.streams.iter_mut().filter(|stream| is_due(stream.every)).try_for_each(|stream| stream.note(simulation))?;
        if !is_due(self.save_every) {
            return Ok(());
        }
        // The tables come first, so that after a kill they reach at least as far as the save.
        self.streams.iter_mut().try_for_each(|stream| stream.observer.flush().map_err(Error::writing(&stream.path)))?;
        self.save(simulation)
    }

    fn save(&self, simulation: &AnySimulation) -> Result<()> {
        self.locks
            .iter()
            .filter(|(_, output)| *output == Output::Save)
            .try_for_each(|(lock, _)| simulation.snapshot()?.write(lock))
    }

    /// Writes the last of everything, whatever became of the run and of the other files, and passes on the first error.
    pub fn finish(mut self, simulation: &AnySimulation, ran: Result<Outcome>) -> Result<Outcome> {
        if matches!(ran, Err(Error::Memory(_) | Error::Rule(_))) {
            // The world may be in mid-tick, so the files keep what came before it.
            return ran;
        }
        let (outcome, mut written) = (*ran.as_ref().unwrap_or(&Outcome::Interrupted), Ok(()));
        for stream in &mut self.streams {
            let noted = if stream.noted == Some(simulation.tick()) { Ok(()) } else { stream.note(simulation) };
            written = written.and(
                noted.and_then(|()| stream.observer.finish(simulation, outcome).map_err(Error::writing(&stream.path))),
            );
        }
        self.save(simulation).and(written).and(ran)
    }
}

/// The frames and the bytes of a recording up to a save, with the last frame, if it begins before that.
fn frames_before(
    path: &Path,
    tick: u64,
    saved: impl FnOnce() -> Result<AnySimulation>,
) -> Result<Option<(u64, u64, Frame)>> {
    let recording = path.metadata().is_ok_and(|file| file.len() > 0).then(|| Recording::open(path)).transpose()?;
    let Some(mut recording) = recording.filter(|recording| recording.frame.tick < tick) else { return Ok(None) };
    let frame = saved()?.frame();
    let found = if recording.frame.legend == frame.legend { recording.find(&frame)? } else { None };
    found.map(|(frames, bytes)| Some((frames, bytes, frame))).ok_or_else(|| not_of_this_run(path, tick))
}

fn not_of_this_run(path: &Path, tick: u64) -> Error {
    let why = format!(
        "it holds earlier ticks that do not lead up to the save at tick {tick}: choose another name, or remove it"
    );
    Error::Invalid(why).in_file(path, None)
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
