//! What happened in a run, frame by frame. Playing it back needs no model.

use super::{Fault, Kind, changes, read_record, write_record};
use crate::{AnySimulation, Frame, Outcome, Result, Shape, engine::Legend, tables::Witness, trace::Trace};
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
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    /// The next frame is of this seed and shape, and a change from an empty picture.
    Key(u64, Shape),
    /// The tick, the metrics, the counts, whether the picture is emptied first, and the changes to its marks and its shades.
    Frame(u64, Vec<f64>, Vec<u32>, bool, ByteBuf, ByteBuf),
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
    pub fn new(file: File, simulation: &AnySimulation) -> io::Result<Self> {
        let (mut output, model) = (BufWriter::with_capacity(1 << 16, file), simulation.model());
        let header = Header {
            model: model.name().into(),
            params: simulation.settings().fields(),
            legend: (*model.0.legend).clone(),
        };
        Kind::Recording.write_start(&mut output)?;
        write_record(&mut output, &header)?;
        Ok(Self { output, last: None, frames: 0, flushed: Instant::now() })
    }
}

impl Witness for Recorder {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        let frame = simulation.frame();
        let goes_on = |last: &Frame| {
            (last.seed, last.shape) == (frame.seed, frame.shape) && !self.frames.is_multiple_of(KEY_EVERY)
        };
        let last = self.last.take().filter(goes_on);
        if last.is_none() {
            write_record(&mut self.output, &Record::Key(frame.seed, frame.shape))?;
        }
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

    fn finish(&mut self, outcome: Outcome) -> io::Result<()> {
        write_record(&mut self.output, &Record::End(outcome.name().into()))?;
        self.output.flush()
    }
}

/// A recording that has been checked from end to end, open at one of its frames.
pub(crate) struct Recording {
    path: PathBuf,
    input: BufReader<File>,
    /// The number of each frame that stands on its own, from 0, and where it begins.
    keys: Vec<(u64, u64)>,
    /// How many frames have been passed.
    passed: u64,
    pub model: String,
    pub frame: Frame,
    pub frames: u64,
    /// The metrics by frame number.
    pub trace: Trace,
    /// None if it is cut short.
    pub outcome: Option<String>,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        Self::scan(path).map_err(Fault::at(path))
    }

    fn scan(path: &Path) -> Result<Self, Fault> {
        let mut input = BufReader::with_capacity(1 << 16, File::open(path)?);
        Kind::Recording.read_start(&mut input)?;
        let Header { model, legend, .. } = read_record(&mut input)?;
        if !legend.is_sound() {
            return Err(impossible());
        }
        let (legend, shape) = (Arc::new(legend), Shape::new(0, 0));
        let frame =
            Frame { legend, shape, seed: 0, tick: 0, metrics: vec![], counts: vec![], marks: vec![], shades: vec![] };
        let (path, keys, trace) = (path.into(), vec![], Trace::default());
        let mut this = Self { path, input, keys, passed: 0, model, frame, frames: 0, trace, outcome: None };
        while this.outcome.is_none() {
            let place = this.input.stream_position()?;
            match read_record(&mut this.input).and_then(|record| this.take(record)) {
                Ok(Taken::Key) => this.keys.push((this.frames, place)),
                Ok(Taken::Frame) => {
                    this.trace.note(this.frames, this.frame.tick, this.frame.metrics.iter().copied());
                    this.frames += 1;
                }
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
                (frame.seed, frame.shape, frame.marks) = (seed, shape, vec![0; shape.area() as usize]);
                frame.shades = vec![0; if legend.tints.is_empty() { 0 } else { frame.marks.len() }];
                Ok(Taken::Key)
            }
            Record::Frame(_, metrics, counts, ..)
                if frame.marks.is_empty()
                    || (metrics.len(), counts.len()) != (legend.metrics.len(), legend.marks.len()) =>
            {
                Err(impossible())
            }
            Record::Frame(tick, metrics, counts, is_afresh, marks, shades) => {
                (frame.tick, frame.metrics, frame.counts) = (tick, metrics, counts);
                if is_afresh {
                    frame.marks.fill(0);
                    frame.shades.fill(0);
                }
                changes::apply(&marks, &mut frame.marks, legend.marks.len() - 1)
                    .and(changes::apply(&shades, &mut frame.shades, legend.tints.len() * usize::from(Legend::SHADES)))
                    .map(|()| Taken::Frame)
                    .ok_or_else(impossible)
            }
            Record::End(outcome) => Ok(Taken::End(outcome)),
        }
    }

    /// What to tell whoever has watched it to the end.
    pub fn closing(&self) -> String {
        let frames = crate::text::counted(self.frames, "frame");
        match &self.outcome {
            Some(outcome) => format!("{}: {outcome} after {frames}\n", self.model),
            None => format!("{}: the recording is cut short after {frames}\n", self.model),
        }
    }
}

enum Taken {
    Key,
    Frame,
    End(String),
}

fn impossible() -> Fault {
    Fault::Other("it holds an impossible frame".into())
}
