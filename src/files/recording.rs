//! What happened in a run, frame by frame. Playing it back needs no model.

use super::{Fault, Kind, changes, read_record, write_record};
use crate::{
    AnySimulation, Error, Event, Frame, Outcome, Result, Shape,
    engine::{Dot, Figure, Flash, Histogram, Legend},
    outputs::Observer,
    trace::Trace,
};
use floe_components::memory::Memory;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

/// A frame that stands on its own comes at least this often, so that a player can jump.
const KEY_EVERY: u64 = 64;

#[derive(Serialize, Deserialize)]
struct Header {
    model: String,
    params: crate::Fields,
    legend: Legend,
    #[serde(default)]
    events: Vec<Event>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    /// The next frame is of this seed and shape, and a change from an empty picture.
    Key(u64, Shape),
    /// The tick, the metrics, the counts, whether the picture is emptied first, and the changes to its marks and its shades.
    Frame(u64, Vec<f64>, Vec<u32>, bool, ByteBuf, ByteBuf),
    /// These four replace a part of the figure for the frames that follow, up to the next key.
    Dots(Vec<Dot>),
    DotMarks(ByteBuf),
    Links(Vec<[u32; 2]>),
    Histograms(Vec<Histogram>),
    /// Those of the next frame alone, in postcard's format.
    Flashes(ByteBuf),
    /// The outcome.
    End(String),
}

pub(crate) struct Recorder {
    output: BufWriter<File>,
    last: Option<Frame>,
    frames: u64,
    flushed: Instant,
}

impl Recorder {
    pub fn new(file: File, simulation: &AnySimulation, events: Vec<Event>) -> io::Result<Self> {
        let (mut output, model) = (BufWriter::with_capacity(1 << 16, file), simulation.model());
        let header = Header {
            model: model.name().into(),
            params: simulation.settings().fields(),
            legend: (*model.0.legend).clone(),
            events,
        };
        Kind::Recording.write_start(&mut output)?;
        write_record(&mut output, &header)?;
        Ok(Self { output, last: None, frames: 0, flushed: Instant::now() })
    }

    /// Goes on after this many frames, of which the last is given.
    pub fn continuing(file: File, frames: u64, last: Frame) -> Self {
        Self { output: BufWriter::with_capacity(1 << 16, file), last: Some(last), frames, flushed: Instant::now() }
    }
}

impl Observer for Recorder {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        let frame = simulation.frame();
        let goes_on = |last: &Frame| {
            (last.seed, last.shape) == (frame.seed, frame.shape) && !self.frames.is_multiple_of(KEY_EVERY)
        };
        let last = self.last.take().filter(goes_on);
        if last.is_none() {
            write_record(&mut self.output, &Record::Key(frame.seed, frame.shape))?;
        }
        let (blank, now) = (Figure::default(), &frame.figure);
        let before = last.as_ref().map_or(&blank, |last| &last.figure);
        let parts = [
            (now.dots != before.dots).then(|| Record::Dots(now.dots.clone())),
            (now.marks != before.marks).then(|| Record::DotMarks(now.marks.clone().into())),
            (now.links != before.links).then(|| Record::Links(now.links.clone())),
            (now.histograms != before.histograms).then(|| Record::Histograms(now.histograms.clone())),
            postcard::to_extend(&frame.flashes, Vec::new())
                .ok()
                .filter(|_| !frame.flashes.is_empty())
                .map(|bytes| Record::Flashes(bytes.into())),
        ];
        parts.iter().flatten().try_for_each(|part| write_record(&mut self.output, part))?;
        let afresh = [&frame.marks, &frame.shades].map(|cells| changes::between(std::iter::repeat(0), cells));
        let onward =
            last.map(|last| [changes::between(last.marks, &frame.marks), changes::between(last.shades, &frame.shades)]);
        let onward = onward.filter(|[marks, shades]| marks.len() + shades.len() < afresh[0].len() + afresh[1].len());
        let (is_afresh, [marks, shades]) = (onward.is_none(), onward.unwrap_or(afresh));
        write_record(
            &mut self.output,
            &Record::Frame(
                frame.tick,
                frame.metrics.clone(),
                frame.counts.clone(),
                is_afresh,
                marks.into(),
                shades.into(),
            ),
        )?;
        (self.last, self.frames) = (Some(frame), self.frames + 1);
        // So that a kill loses little of a slow run.
        if self.frames == 1 || self.flushed.elapsed() > Duration::from_millis(100) {
            self.flushed = Instant::now();
            self.output.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn finish(&mut self, _: &AnySimulation, outcome: Outcome) -> io::Result<()> {
        write_record(&mut self.output, &Record::End(outcome.name().into()))?;
        self.output.flush()
    }
}

/// A recording that has been checked from end to end, open at one of its frames.
pub struct Recording {
    path: PathBuf,
    input: BufReader<File>,
    /// The number of each frame that stands on its own, from 0, and where it begins.
    keys: Vec<(u64, u64)>,
    /// How many frames have been passed.
    passed: u64,
    /// Those of the frame that is being read.
    flashes: Vec<Flash>,
    pub(crate) model: String,
    pub(crate) events: Arc<[Event]>,
    /// That of the last frame.
    pub(crate) last_tick: u64,
    pub(crate) frame: Frame,
    pub(crate) frames: u64,
    /// The metrics by frame number.
    pub(crate) trace: Trace,
    /// None if it is cut short.
    pub(crate) outcome: Option<String>,
}

impl Recording {
    /// Opens a recording at its first frame.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !path.is_file() {
            let why = if path.exists() { "a recording must be a plain file" } else { "there is no such file" };
            return Err(Error::invalid(why).in_file(path, None));
        }
        Self::scan(path).map_err(Fault::at(path))
    }

    /// How many frames it has.
    pub fn frame_count(&self) -> u64 {
        self.frames
    }

    /// The frame that is open.
    pub fn current(&self) -> &Frame {
        &self.frame
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The frames and the bytes up to the end of the first frame that shows the same as this one.
    pub(crate) fn find(&mut self, wanted: &Frame) -> Result<Option<(u64, u64)>> {
        for number in 0..self.frames {
            self.seek(number)?;
            let Frame { seed, tick, counts, marks, shades, .. } = &self.frame;
            if (seed, tick, counts, marks, shades)
                == (&wanted.seed, &wanted.tick, &wanted.counts, &wanted.marks, &wanted.shades)
            {
                return Ok(Some((number + 1, self.input.stream_position().map_err(Error::reading(&self.path))?)));
            }
        }
        Ok(None)
    }

    fn scan(path: &Path) -> Result<Self, Fault> {
        let mut input = BufReader::with_capacity(1 << 16, File::open(path)?);
        Kind::Recording.read_start(&mut input)?;
        let Header { model, legend, events, .. } = read_record(&mut input)?;
        if !legend.is_sound() {
            return Err(impossible());
        }
        let (legend, shape) = (Arc::new(legend), Shape::new(0, 0));
        let (metrics, counts, marks, shades, figure, flashes) = Default::default();
        let frame = Frame { legend, shape, seed: 0, tick: 0, metrics, counts, marks, shades, figure, flashes };
        let ((keys, passed, flashes, last_tick, frames, trace, outcome), path, events) =
            (Default::default(), path.into(), events.into());
        let mut this =
            Self { path, input, keys, passed, flashes, model, events, last_tick, frame, frames, trace, outcome };
        while this.outcome.is_none() {
            let place = this.input.stream_position()?;
            match read_record(&mut this.input).and_then(|record| this.take(record)) {
                Ok(Taken::Key) => this.keys.push((this.frames, place)),
                Ok(Taken::Frame) => {
                    this.trace.note(this.frames, this.frame.tick, this.frame.metrics.iter().copied());
                    (this.frames, this.last_tick) = (this.frames + 1, this.frame.tick);
                }
                Ok(Taken::Part) => {}
                Ok(Taken::End(outcome)) => this.outcome = Some(outcome),
                Err(Fault::CutShort) => break,
                Err(fault) => return Err(fault),
            }
        }
        if this.frames == 0 {
            return Err(Fault::Other("it is cut short before its first frame".into()));
        }
        this.passed = u64::MAX;
        this.read_to(0)?;
        Ok(this)
    }

    /// The number of the frame that is open, from 0.
    pub fn position(&self) -> u64 {
        self.passed - 1
    }

    /// Opens the frame of this number, or the last.
    pub fn seek(&mut self, number: u64) -> Result<()> {
        self.read_to(number.min(self.frames - 1)).map_err(Fault::at(&self.path))
    }

    fn read_to(&mut self, number: u64) -> Result<(), Fault> {
        let (key, place) = self.keys[self.keys.partition_point(|&(key, _)| key <= number) - 1];
        if !(key..=number + 1).contains(&self.passed) {
            self.input.seek(SeekFrom::Start(place))?;
            self.passed = key;
        }
        while self.passed <= number {
            let record = read_record(&mut self.input)?;
            self.passed += u64::from(matches!(self.take(record)?, Taken::Frame));
        }
        Ok(())
    }

    fn take(&mut self, record: Record) -> Result<Taken, Fault> {
        let frame = &mut self.frame;
        let legend = &frame.legend;
        match record {
            Record::Key(seed, shape) => {
                shape.check().map_err(Fault::Other)?;
                if shape != frame.shape {
                    // The marks and the shades, here and on their way to a screen.
                    let checked = Memory::fixed(6 * u64::from(shape.area())).check(|| "showing it".into());
                    checked.map_err(|error| Fault::Other(error.to_string()))?;
                }
                (frame.seed, frame.shape, frame.marks) = (seed, shape, vec![0; shape.area() as usize]);
                frame.shades = vec![0; if legend.tints.is_empty() { 0 } else { frame.marks.len() }];
                (frame.figure, self.flashes) = Default::default();
                Ok(Taken::Key)
            }
            Record::Frame(_, metrics, counts, ..)
                if frame.marks.is_empty()
                    || self.flashes.iter().any(|flash| flash.cell >= frame.shape.area())
                    || !frame.figure.is_sound(frame.shape, legend.marks.len())
                    || (metrics.len(), counts.len()) != (legend.metrics.len(), legend.marks.len()) =>
            {
                Err(impossible())
            }
            Record::Frame(tick, metrics, counts, is_afresh, marks, shades) => {
                (frame.tick, frame.metrics, frame.counts) = (tick, metrics, counts);
                frame.flashes = std::mem::take(&mut self.flashes);
                if is_afresh {
                    frame.marks.fill(0);
                    frame.shades.fill(0);
                }
                changes::apply(&marks, &mut frame.marks, legend.marks.len() - 1)
                    .and(changes::apply(&shades, &mut frame.shades, legend.tints.len() * usize::from(Legend::SHADES)))
                    .map(|()| Taken::Frame)
                    .ok_or_else(impossible)
            }
            Record::Dots(dots) => Ok((frame.figure.dots = dots, Taken::Part).1),
            Record::DotMarks(marks) => Ok((frame.figure.marks = marks.into_vec(), Taken::Part).1),
            Record::Links(links) => Ok((frame.figure.links = links, Taken::Part).1),
            Record::Histograms(all) => Ok((frame.figure.histograms = all, Taken::Part).1),
            Record::Flashes(bytes) => {
                self.flashes = postcard::from_bytes(&bytes).map_err(|_| impossible())?;
                Ok(Taken::Part)
            }
            Record::End(outcome) => Ok(Taken::End(outcome)),
        }
    }

    /// What to tell whoever has watched it to the end.
    pub(crate) fn closing(&self) -> String {
        let frames = crate::text::counted(self.frames, "frame");
        match &self.outcome {
            Some(outcome) => format!("{}: {outcome} after {frames}\n", self.model),
            None => format!("{}: the recording is cut short after {frames}\n", self.model),
        }
    }
}

enum Taken {
    Key,
    Part,
    Frame,
    End(String),
}

fn impossible() -> Fault {
    Fault::Other("it holds an impossible frame".into())
}
