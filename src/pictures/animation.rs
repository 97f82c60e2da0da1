//! Frames drawn as a GIF, with a caption and a legend.

use super::paint::{self, DOTS, GROUND};
use crate::{
    Error, Frame, Progress, Recording,
    engine::Meaning,
    outputs::{Output, Targets},
};
use embedded_graphics::{
    mono_font::{MonoTextStyle, iso_8859_1 as fonts},
    pixelcolor::Gray8,
    prelude::*,
    primitives::{Circle, PrimitiveStyle, Rectangle, RoundedRectangle},
    text::{Baseline, Text},
};
use std::{
    convert::Infallible,
    io::{self, Write},
    num::NonZeroU64,
    path::Path,
};

const MARGIN: i32 = 10;
const LINE: i32 = 18;
const LETTER: i32 = 7;
const WORDS: u8 = 252;
/// No picture uses the colours below 16, so this one can mean "as before".
const UNCHANGED: u8 = 0;

/// Pixels as numbers among the 256 colours, which `Gray8` merely carries.
struct Canvas {
    size: Size,
    pixels: Vec<u8>,
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Canvas {
    type Color = Gray8;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Gray8>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(at, colour) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.pixels[at.y as usize * self.size.width as usize + at.x as usize] = colour.luma();
        }
        Ok(())
    }
}

impl Canvas {
    fn fill<S: Primitive>(&mut self, shape: S, colour: u8)
    where
        embedded_graphics::primitives::Styled<S, PrimitiveStyle<Gray8>>: Drawable<Color = Gray8>,
    {
        let Ok(_) = shape.into_styled(PrimitiveStyle::with_fill(Gray8::new(colour))).draw(self);
    }

    fn write(&mut self, text: &str, at: Point, colour: u8) {
        let Ok(_) = Text::with_baseline(
            text,
            at,
            MonoTextStyle::new(&fonts::FONT_7X13_BOLD, Gray8::new(colour)),
            Baseline::Top,
        )
        .draw(self);
    }

    /// An actor is a disc and a layer's value a tile, with its glyph where there is room.
    fn mark(&mut self, frame: &Frame, mark: u8, corner: Point, side: u32) {
        let mark = &frame.legend.marks[usize::from(mark)];
        let (square, colour) = (Rectangle::new(corner, Size::new_equal(side)), mark.colour.ansi());
        match mark.meaning {
            Meaning::Empty if side >= 10 => {
                return self.fill(Rectangle::with_center(square.center(), Size::new_equal(2)), DOTS);
            }
            Meaning::Empty => return,
            _ if side < 6 => self.fill(square, colour),
            Meaning::Actor(_) => self.fill(Circle::with_center(square.center(), side - side / 8), colour),
            _ => self.fill(
                RoundedRectangle::with_equal_corners(square.offset(-((side / 16) as i32)), Size::new_equal(side / 8)),
                colour,
            ),
        }
        if side >= 16 {
            self.write(&mark.glyph.to_string(), square.center() - Point::new(2, 6), GROUND);
        }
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
        for number in (0..last).step_by(every.get() as usize).chain([last]).take_while(|_| !progress.is_cancelled()) {
            self.seek(number)?;
            animation.add(&self.frame, number == last).map_err(&failed)?;
            progress.report(number, last);
        }
        animation.finish().map_err(&failed)
    }
}

struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    title: String,
    /// The pixels of a cell's side, and the cells of a pixel's. One of the two is 1.
    scale: (u32, u32),
    size: Size,
    shown: Vec<u8>,
    /// In hundredths of a second.
    delay: u16,
}

impl<W: Write> Animation<W> {
    pub fn new(output: W, title: &str, first: &Frame, frames_a_second: f64) -> io::Result<Self> {
        let (rows, cols) = (first.shape.rows(), first.shape.cols());
        let (pixels, cells) = ((600 / rows.max(cols)).clamp(1, 24), rows.max(cols).div_ceil(1024));
        let width = (cols.div_ceil(cells) * pixels).max(280);
        let lines = legend(first, width as i32).last().map_or(0, |(at, ..)| at.y + LINE);
        let size =
            Size::new(width + 2 * MARGIN as u32, rows.div_ceil(cells) * pixels + (3 * MARGIN + LINE + lines) as u32);
        let palette: Vec<u8> = (0..=255).flat_map(paint::rgb).collect();
        let mut encoder =
            gif::Encoder::new(output, size.width as u16, size.height as u16, &palette).map_err(io_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io_error)?;
        // Browsers slow down any delay below 2.
        let delay = ((100.0 / frames_a_second).round() as u16).max(2);
        Ok(Self { encoder, title: title.into(), scale: (pixels, cells), size, shown: Vec::new(), delay })
    }

    pub fn add(&mut self, frame: &Frame, is_last: bool) -> io::Result<()> {
        let pixels = self.draw(frame).pixels;
        let mut changes = pixels.clone();
        changes.iter_mut().zip(&self.shown).filter(|(new, old)| *new == *old).for_each(|(new, _)| *new = UNCHANGED);
        self.shown = pixels;
        let mut picture =
            gif::Frame::from_indexed_pixels(self.size.width as u16, self.size.height as u16, changes, Some(UNCHANGED));
        picture.delay = if is_last { self.delay.max(150) } else { self.delay };
        self.encoder.write_frame(&picture).map_err(io_error)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(io_error)?.flush()
    }

    fn draw(&self, frame: &Frame) -> Canvas {
        let mut canvas =
            Canvas { size: self.size, pixels: vec![GROUND - 2; (self.size.width * self.size.height) as usize] };
        canvas.write(&format!("{}  tick {}", self.title, frame.tick), Point::new(MARGIN, MARGIN - 2), WORDS);
        let ((pixels, cells), width) = (self.scale, self.size.width as i32 - 2 * MARGIN);
        let (rows, cols) = (frame.shape.rows().div_ceil(cells), frame.shape.cols().div_ceil(cells));
        let origin = Point::new(MARGIN + (width - (cols * pixels) as i32) / 2, MARGIN + LINE);
        for (row, col) in (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))) {
            let corner = origin + Size::new(col, row) * pixels;
            if pixels == 1 {
                let Ok(()) = Pixel(corner, Gray8::new(paint::patch(frame, row * cells, col * cells, cells).colour))
                    .draw(&mut canvas);
            } else {
                let index = (row * cols + col) as usize;
                canvas.fill(Rectangle::new(corner, Size::new_equal(pixels)), paint::ground(frame, index));
                canvas.mark(frame, frame.marks[index], corner, pixels);
            }
        }
        for (at, entry, name) in legend(frame, width) {
            let at = at + Point::new(MARGIN, origin.y + (rows * pixels) as i32 + MARGIN);
            match frame.legend.tints.get(entry.wrapping_sub(frame.counts.len())) {
                Some(tint) => canvas.fill(Rectangle::new(at, Size::new_equal(14)), paint::tint(tint.colour, u8::MAX)),
                None => canvas.mark(frame, entry as u8, at - Point::new(0, 1), 16),
            }
            let count = frame.counts.get(entry).map(|count| format!(" {count}")).unwrap_or_default();
            canvas.write(&format!("{name}{count}"), at + Point::new(20, 1), WORDS);
        }
        canvas
    }
}

/// Where each mark and then each tint is explained, with room for its count to grow.
fn legend(frame: &Frame, width: i32) -> Vec<(Point, usize, &str)> {
    let names =
        frame.legend.marks.iter().map(|mark| &*mark.name).chain(frame.legend.tints.iter().map(|tint| &*tint.name));
    let (mut at, digits) = (Point::zero(), frame.shape.area().to_string().len());
    let entries = names.enumerate().skip(1).take(24).map(|(entry, name)| {
        let length = 28 + LETTER * (name.chars().count().min(100) + 1 + digits) as i32;
        if at.x > 0 && at.x + length > width + 8 {
            at = Point::new(0, at.y + LINE);
        }
        at.x += length;
        (Point::new(at.x - length, at.y), entry, name)
    });
    entries.collect()
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
