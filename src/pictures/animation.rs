//! Frames as a GIF.

use super::{paint, poster::Poster};
use crate::{
    Error, Frame, Progress, Recording,
    outputs::{Output, Targets},
};
use rayon::prelude::*;
use std::{
    io::{self, Write},
    num::NonZeroU64,
    path::Path,
};

/// No picture uses the colours below 16, so this one can mean "as before".
const UNCHANGED: u8 = 0;
/// The frames that are drawn at once, on all cores, and the most cells that they may come to.
const BATCH: usize = 32;
const BATCH_CELLS: usize = 1 << 24;

impl Frame {
    /// The bytes of a still GIF of it, under a title.
    pub fn gif(&self, title: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        let drawn = Animation::new(&mut bytes, title, self, 1.0)
            .and_then(|mut still| still.add(std::slice::from_ref(self), true).and_then(|()| still.finish()));
        drawn.map(|()| bytes).expect("memory can always be written to")
    }
}

impl Recording {
    /// Draws every Nth frame and the last as a GIF. If it is cancelled, the file has the frames so far.
    pub fn draw_gif(
        &mut self,
        path: &Path,
        every: NonZeroU64,
        frames_a_second: f64,
        progress: &dyn Progress,
    ) -> crate::Result<()> {
        let (mut targets, failed, last) = (Targets::apart_from([self.path()]), Error::writing(path), self.frames - 1);
        let file = targets.open(Output::Animation, path)?;
        let _locks = targets.commit()?;
        let mut animation =
            Animation::new(io::BufWriter::new(file), &self.model, &self.frame, frames_a_second).map_err(&failed)?;
        let mut batch = Vec::new();
        for number in (0..last).step_by(every.get() as usize).chain([last]).take_while(|_| !progress.is_cancelled()) {
            self.seek(number)?;
            batch.push(self.frame.clone());
            let size = self.frame.marks.len() + self.frame.figure.dots.len();
            if number == last || batch.len() >= BATCH.min(BATCH_CELLS / size) {
                animation.add(&std::mem::take(&mut batch), number == last).map_err(&failed)?;
                progress.report(number, last);
            }
        }
        animation.add(&batch, true).map_err(&failed)?;
        animation.finish().map_err(&failed)
    }
}

struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    poster: Poster,
    shown: Vec<u8>,
    /// In hundredths of a second.
    delay: u16,
}

impl<W: Write> Animation<W> {
    fn new(output: W, title: &str, first: &Frame, frames_a_second: f64) -> io::Result<Self> {
        let (poster, palette) = (Poster::new(title, first), Vec::from_iter((0..=255).flat_map(paint::rgb)));
        let mut encoder = gif::Encoder::new(output, poster.size.width as u16, poster.size.height as u16, &palette)
            .map_err(io_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io_error)?;
        // Browsers slow down any delay below 2.
        let delay = ((100.0 / frames_a_second).round() as u16).max(2);
        Ok(Self { encoder, poster, shown: Vec::new(), delay })
    }

    fn add(&mut self, frames: &[Frame], are_last: bool) -> io::Result<()> {
        let (poster, mut drawn) = (&self.poster, vec![std::mem::take(&mut self.shown)]);
        drawn.par_extend(frames.par_iter().map(|frame| poster.draw(frame)));
        let pictures = drawn.par_windows(2).map(|pair| {
            let mut changes = pair[1].clone();
            changes.iter_mut().zip(&pair[0]).for_each(|(new, old)| *new = if new == old { UNCHANGED } else { *new });
            let (width, height) = (poster.size.width as u16, poster.size.height as u16);
            let mut picture = gif::Frame::from_indexed_pixels(width, height, changes, Some(UNCHANGED));
            picture.make_lzw_pre_encoded();
            picture
        });
        let (mut pictures, delay) = (pictures.collect::<Vec<_>>(), self.delay);
        pictures.iter_mut().for_each(|picture| picture.delay = delay);
        pictures.last_mut().filter(|_| are_last).into_iter().for_each(|last| last.delay = delay.max(150));
        self.shown = drawn.pop().unwrap_or_default();
        pictures.iter().try_for_each(|picture| self.encoder.write_lzw_pre_encoded_frame(picture)).map_err(io_error)
    }

    fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(io_error)?.flush()
    }
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
