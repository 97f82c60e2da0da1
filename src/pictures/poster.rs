//! One frame as pixels, with a caption and a legend.

use super::paint::{self, DOTS, GROUND};
use crate::{Colour, Frame, Vector, engine::Meaning};
use embedded_graphics::{
    mono_font::{MonoTextStyle, iso_8859_1 as fonts},
    pixelcolor::Gray8,
    prelude::*,
    primitives::{Circle, Line, PrimitiveStyle, Rectangle, RoundedRectangle, StyledDrawable, Triangle},
    text::{Baseline, Text},
};
use std::{collections::HashMap, convert::Infallible};

const MARGIN: i32 = 10;
const LINE: i32 = 18;
const LETTER: i32 = 7;
/// The room for the distributions of a world with nothing to map.
const CHARTS: Size = Size::new(480, 300);
const WORDS: u8 = 252;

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
    fn new(size: Size, colour: u8) -> Self {
        Self { size, pixels: vec![colour; (size.width * size.height) as usize] }
    }

    /// Unless it would reach past the edge.
    fn paste(&mut self, part: &Self, corner: Point) {
        let (width, whole) = (part.size.width as usize, self.bounding_box());
        if whole.contains(corner) && whole.contains(corner + part.size - Size::new_equal(1)) {
            let rows = self.pixels.chunks_mut(self.size.width as usize).skip(corner.y as usize);
            rows.zip(part.pixels.chunks(width))
                .for_each(|(row, own)| row[corner.x as usize..][..width].copy_from_slice(own));
        }
    }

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
            Meaning::Actor(_) | Meaning::Look(_) => {
                self.fill(Circle::with_center(square.center(), side - side / 8), colour)
            }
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

impl Canvas {
    /// A birth or a death colours the ground of its cell.
    fn cells(&mut self, frame: &Frame, origin: Point) {
        let (pixels, cells) = scale(frame.shape);
        let (rows, cols) = (frame.shape.rows().div_ceil(cells), frame.shape.cols().div_ceil(cells));
        let flashes = frame.flashes_on_cells().iter().filter(|_| pixels >= 6);
        let flashes = HashMap::<_, _>::from_iter(flashes.map(|&flash| (flash.cell as usize, frame.colour_of(flash))));
        // By mark and ground.
        let mut drawn = Vec::<([u8; 2], Self)>::new();
        for (row, col) in (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))) {
            let (corner, index) =
                (origin + Size::new(col, row) * pixels, ((row * frame.shape.cols() + col) * cells) as usize);
            let meaning = frame.mark(index).meaning;
            let is_bare = frame.shape.is_continuous() && (meaning == Meaning::Empty || meaning.species().is_some());
            if pixels == 1 && !is_bare {
                let Ok(()) =
                    Pixel(corner, Gray8::new(paint::patch(frame, row * cells, col * cells, cells).colour)).draw(self);
                continue;
            }
            let look = [
                frame.marks[index] * u8::from(!is_bare),
                flashes.get(&index).copied().unwrap_or(paint::ground(frame, index)),
            ];
            let place = drawn.iter().position(|(own, _)| *own == look).unwrap_or_else(|| {
                let (_, cell) = drawn.push_mut((look, Self::new(Size::new_equal(pixels), look[1])));
                if look[0] > 0 || !is_bare {
                    cell.mark(frame, look[0], Point::zero(), pixels);
                }
                drawn.len() - 1
            });
            self.paste(&drawn[place].1, corner);
        }
    }

    /// Links as lines. Actors with points are darts along their headings, or else discs.
    fn figure(&mut self, frame: &Frame, area: Rectangle) {
        let (figure, scale) = (&frame.figure, f64::from(area.size.width) / f64::from(frame.shape.cols()));
        let at = |point: Vector| area.top_left + Point::new((point.x * scale) as i32, (point.y * scale) as i32);
        let (mut within, ink) = (self.clipped(&area), |colour| PrimitiveStyle::with_fill(Gray8::new(colour)));
        for [from, to] in figure.lines(3000) {
            let Ok(()) =
                Line::new(at(from), at(to)).draw_styled(&PrimitiveStyle::with_stroke(Gray8::new(DOTS), 1), &mut within);
        }
        let room = (f64::from(area.size.width * area.size.height) / figure.dots.len() as f64).sqrt();
        let size = (room / 2.5).clamp(1.0, 11.0);
        for (dot, &mark) in figure.dots.iter().zip(&figure.marks).filter(|_| frame.shape.is_continuous()) {
            let ink = ink(frame.legend.marks[usize::from(mark)].colour.ansi());
            let Ok(()) = match dot.heading().filter(|_| size >= 4.0).map(|heading| heading * (0.55 * size / scale)) {
                Some(way) => {
                    let [tip, left, right] = [0.0, 150.0, -150.0].map(|angle| at(dot.point() + way.turned(angle)));
                    Triangle::new(tip, left, right).draw_styled(&ink, &mut within)
                }
                None => Circle::with_center(at(dot.point()), size.ceil() as u32).draw_styled(&ink, &mut within),
            };
        }
    }

    /// Up to three histograms, or else how many have each glyph.
    fn distributions(&mut self, frame: &Frame, area: Rectangle) {
        let histograms = frame.figure.histograms.iter().take(3).map(|histogram| {
            let bars = histogram.counts.iter().map(|&count| (count, Colour::Sky));
            (format!("actors by {}", histogram.name), histogram.ends(), Vec::from_iter(bars))
        });
        let kinds = frame.legend.marks.iter().zip(&frame.counts).skip(1).map(|(mark, &count)| (count, mark.colour));
        let kinds = frame.figure.histograms.is_empty().then(|| ("actors".into(), Default::default(), kinds.collect()));
        let charts = Vec::from_iter(histograms.chain(kinds));
        let height = area.size.height as i32 / charts.len() as i32;
        for (place, (title, [low, high], bars)) in (0..).zip(charts) {
            let (corner, most) =
                (area.top_left + Point::new(MARGIN, place * height), bars.iter().map(|bar| bar.0).max().unwrap_or(0));
            let (each, floor) = ((area.size.width as i32 - 2 * MARGIN) / bars.len().max(12) as i32, height - LINE);
            self.write(&format!("{title}, up to {most}"), corner + Point::new(0, 4), WORDS);
            self.write(&low, corner + Point::new(0, floor + 2), WORDS);
            let end = (each * bars.len() as i32 - LETTER * high.len() as i32).max(LETTER * (low.len() as i32 + 1));
            self.write(&high, corner + Point::new(end, floor + 2), WORDS);
            for (bar, (count, colour)) in (0..).zip(bars) {
                let tall = (u64::from(count) * (floor - LINE - 4) as u64).div_ceil(most.max(1).into()) as i32;
                let size = Size::new((each - 2).max(1) as u32, tall as u32);
                self.fill(Rectangle::new(corner + Point::new(bar * each, floor - tall), size), colour.ansi());
            }
        }
    }
}

/// The pixels of a cell's side, and the cells of a pixel's. One of the two is 1.
fn scale(shape: crate::Shape) -> (u32, u32) {
    let side = shape.rows().max(shape.cols());
    ((600 / side).clamp(1, if shape.is_continuous() { 600 } else { 20 }), side.div_ceil(1024))
}

fn world_size(shape: crate::Shape) -> Size {
    let (pixels, cells) = scale(shape);
    if shape.is_spaceless() {
        CHARTS
    } else {
        Size::new(shape.cols().div_ceil(cells), shape.rows().div_ceil(cells)) * pixels
    }
}

/// What all the pictures of an animation share.
pub(super) struct Poster {
    title: String,
    /// The height that the first frame's world takes.
    world_height: u32,
    pub size: Size,
}

impl Poster {
    pub fn new(title: &str, first: &Frame) -> Self {
        let Size { width, height: world_height } = world_size(first.shape).component_max(Size::new(280, 0));
        let lines = legend(first, width as i32).last().map_or(0, |(at, ..)| at.y + LINE);
        let size = Size::new(width + 2 * MARGIN as u32, world_height + (3 * MARGIN + LINE + lines) as u32);
        Self { title: title.into(), world_height, size }
    }

    /// The colour of each pixel, in reading order.
    pub fn draw(&self, frame: &Frame) -> Vec<u8> {
        let mut canvas = Canvas::new(self.size, GROUND - 2);
        canvas.write(&format!("{}  tick {}", self.title, frame.tick), Point::new(MARGIN, MARGIN - 2), WORDS);
        let (width, size) = (self.size.width as i32 - 2 * MARGIN, world_size(frame.shape));
        let area = Rectangle::new(Point::new(MARGIN + (width - size.width as i32) / 2, MARGIN + LINE), size);
        if frame.shape.is_spaceless() {
            canvas.fill(area, GROUND);
            canvas.distributions(frame, area);
        } else {
            canvas.cells(frame, area.top_left);
            canvas.figure(frame, area);
        }
        for (at, entry, name) in legend(frame, width) {
            let at = at + Point::new(MARGIN, 2 * MARGIN + LINE + self.world_height as i32);
            match frame.legend.tints.get(entry.wrapping_sub(frame.counts.len())) {
                Some(tint) => canvas.fill(Rectangle::new(at, Size::new_equal(14)), paint::tint(tint.colour, u8::MAX)),
                None => canvas.mark(frame, entry as u8, at - Point::new(0, 1), 16),
            }
            let count = frame.counts.get(entry).map(|count| format!(" {count}")).unwrap_or_default();
            canvas.write(&format!("{name}{count}"), at + Point::new(20, 1), WORDS);
        }
        canvas.pixels
    }
}

/// Where each mark and then each tint is explained, with room for its count to grow.
fn legend(frame: &Frame, width: i32) -> Vec<(Point, usize, &str)> {
    let names =
        frame.legend.marks.iter().map(|mark| &*mark.name).chain(frame.legend.tints.iter().map(|tint| &*tint.name));
    let (mut at, digits) = (Point::zero(), frame.count_digits());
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
