//! A recording as one page that plays it in a browser, with no network.

use super::paint::{self, GROUND};
use crate::{
    Error, Frame, Progress, Recording, Result,
    engine::{Legend, Meaning},
    outputs::{Output, Targets},
    text,
};
use base64::{engine::general_purpose::STANDARD, write::EncoderWriter};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use std::{
    io::{self, BufWriter, Write},
    num::NonZeroU64,
    path::Path,
};

const PAGE: &str = include_str!("player.html");
/// A larger world is drawn as its density.
const MOST_SIDE: u32 = 512;
/// A browser holds all the frames at once.
const MOST_BYTES: u64 = 400 << 20;

fn css(colour: u8) -> String {
    let [red, green, blue] = paint::rgb(colour);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The cells to a side of the squares that are drawn.
fn square(frame: &Frame) -> u32 {
    frame.shape.rows().max(frame.shape.cols()).div_ceil(MOST_SIDE)
}

fn header(model: &str, legend: &Legend, frames_a_second: f64, closing: &str) -> Value {
    let marks = legend.marks.iter().map(|mark| {
        let is_actor = mark.meaning.species().is_some();
        let is_shown = mark.meaning != Meaning::Empty;
        json!({ "name": mark.name, "glyph": mark.glyph, "colour": css(mark.colour.ansi()), "is_actor": is_actor, "is_shown": is_shown })
    });
    let tints = legend.tints.iter().flat_map(|tint| (1..=Legend::SHADES).map(|shade| paint::tint(tint.colour, shade)));
    let metrics =
        legend.metrics.iter().enumerate().map(|(place, name)| (name, css(legend.colour_of_metric(place).ansi())));
    json!({
        "model": model,
        "closing": closing.trim_end(),
        "rate": frames_a_second.min(1000.0),
        "marks": Vec::from_iter(marks),
        "shades": Vec::from_iter([GROUND].into_iter().chain(tints).map(css)),
        "tints": Vec::from_iter(legend.tints.iter().map(|tint| (&tint.name, css(paint::tint(tint.colour, u8::MAX))))),
        "metrics": Vec::from_iter(metrics),
    })
}

/// The parts of a frame. A picture has a letter for each square.
fn parts(frame: &Frame) -> Value {
    let (shape, side, figure) = (frame.shape, square(frame), &frame.figure);
    let along = |end: u32| (0..end).step_by(side as usize);
    let corners = || along(shape.rows()).flat_map(|top| along(shape.cols()).map(move |left| (top, left)));
    let letter = |byte: u8| char::from_u32(48 + u32::from(byte));
    let index = |top: u32, left: u32| (top * shape.cols() + left) as usize;
    let mark =
        |(top, left)| if side == 1 { frame.marks[index(top, left)] } else { paint::patch(frame, top, left, side).mark };
    let shades = corners().filter_map(|(top, left)| letter(*frame.shades.get(index(top, left))?));
    let flashes = frame.flashes_on_cells().iter().filter(|_| side == 1);
    // The page counts in 4,000ths of the longer side, which are finer than a screen.
    let scale = 4000.0 / f64::from(shape.rows().max(shape.cols()));
    let dots = figure.dots.iter().flat_map(|dot| {
        [dot.point().x * scale, dot.point().y * scale, dot.heading().map_or(-1.0, |way| way.angle())]
            .map(|it| it as i32)
    });
    let histograms =
        figure.histograms.iter().map(|it| json!({ "name": it.name, "ends": it.ends(), "counts": it.counts }));
    json!({
        "tick": frame.tick,
        "seed": frame.seed.to_string(),
        "size": [shape.rows().div_ceil(side), shape.cols().div_ceil(side)],
        "space": if shape.is_spaceless() { "none" } else if shape.is_continuous() { "points" } else { "cells" },
        "metrics": frame.metrics,
        "counts": frame.counts,
        "marks": String::from_iter(corners().map(mark).filter_map(letter)),
        "shades": String::from_iter(shades),
        "flashes": Vec::from_iter(flashes.map(|&flash| (flash.cell, css(frame.colour_of(flash))))),
        "dots": Vec::from_iter(dots),
        "dot_marks": String::from_iter(figure.marks.iter().copied().filter_map(letter)),
        "links": figure.links.as_flattened(),
        "histograms": Vec::from_iter(histograms),
    })
}

impl Recording {
    /// Writes a page that plays every Nth frame and the last. If it is cancelled, the page has the frames so far.
    pub fn write_html(
        &mut self,
        path: &Path,
        every: NonZeroU64,
        frames_a_second: f64,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (frame, last) = (&self.frame, self.frames - 1);
        let squares = u64::from(frame.shape.area()) / u64::from(square(frame)).pow(2);
        let needed = (self.frames * (2 * squares + 16 * frame.figure.dots.len() as u64 + 200)).div_ceil(MOST_BYTES);
        (needed <= every.get()).ok_or_else(|| {
            let frames = text::counted(self.frames, "frame");
            Error::Invalid(format!("{frames} of this world are too many for a browser: give --every {needed} or more"))
        })?;
        let (mut targets, failed) = (Targets::apart_from([self.path()]), Error::writing(path));
        let mut file = BufWriter::new(targets.open(Output::Player, path)?);
        let _locks = targets.commit()?;
        // Names from users reach the page only as data, which its script shows as text.
        let (before, after) = PAGE.split_once("FRAMES").expect("the page has a place for them");
        file.write_all(before.as_bytes()).map_err(&failed)?;
        let mut data = BufWriter::new(GzEncoder::new(EncoderWriter::new(file, &STANDARD), Compression::default()));
        let header = header(&self.model, &self.frame.legend, frames_a_second, &self.closing());
        writeln!(data, "{header}").map_err(&failed)?;
        let mut shown = Value::Null;
        for number in (0..last).step_by(every.get() as usize).chain([last]) {
            self.seek(number)?;
            let now = parts(&self.frame);
            let changed = now.as_object().into_iter().flatten().filter(|(name, part)| shown[*name] != **part);
            writeln!(data, "{}", Value::from_iter(changed.map(|(name, part)| (name.clone(), part.clone()))))
                .map_err(&failed)?;
            shown = now;
            progress.report(number, last);
            if progress.is_cancelled() {
                break;
            }
        }
        let finish = || -> io::Result<()> {
            let mut file = data.into_inner()?.finish()?.finish()?;
            file.write_all(after.as_bytes()).and_then(|()| file.flush())
        };
        finish().map_err(&failed)
    }
}
