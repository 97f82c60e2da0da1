//! Charts as SVG. Each is as wide as a paper's column, and its words can still be read on a phone.

use super::paint;
use crate::{Colour, text};
use plotters::{coord::Shift, element::DashedPathElement, prelude::*};
use std::ops::Range;

pub(super) const WIDTH: u32 = 480;
pub(super) const FONT: (&str, u32) = ("sans-serif", 18);
/// About the width of a letter.
pub(super) const LETTER: i32 = 8;
/// With more lines than this, bands would run into one another.
const MOST_BANDS: usize = 3;

pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// The ends of a band around it.
    pub band: Option<(f64, f64)>,
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, band: None }
    }

    pub(super) fn finite_band(&self) -> Option<(f64, f64)> {
        self.band.filter(|(low, high)| (high - low).is_finite())
    }

    pub(super) fn heights(&self) -> impl Iterator<Item = f64> {
        self.band.into_iter().flat_map(<[f64; 2]>::from).chain([self.y])
    }
}

pub(crate) struct Line {
    pub name: String,
    pub colour: Colour,
    pub points: Vec<Point>,
}

#[derive(Default)]
pub(crate) struct Chart {
    /// A figure with a caption needs none.
    pub title: String,
    pub across: String,
    pub up: String,
    pub lines: Vec<Line>,
    /// Points that are not joined.
    pub dots: Vec<Line>,
    /// Filled shapes, such as the bars of a histogram.
    pub outlines: Vec<Line>,
    /// The names of the places 0, 1, 2… across, where those are no numbers.
    pub categories: Vec<String>,
    /// A level to reach, with its label.
    pub goal: Option<(f64, String)>,
    /// Places across, each with its label.
    pub marks: Vec<(f64, String)>,
    /// Shaded stretches across, and their label.
    pub spans: (Vec<(f64, f64)>, String),
}

pub(super) fn svg(height: u32, draw: impl FnOnce(&Canvas) -> Drawn) -> String {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    area.fill(&WHITE)
        .and_then(|()| draw(&area))
        .and_then(|()| area.present())
        .expect("a string takes whatever is drawn");
    drop(area);
    svg
}

pub(super) fn ink(colour: Colour) -> RGBColor {
    let [red, green, blue] = paint::rgb(colour.ansi()).map(|channel| (f32::from(channel) * 0.88) as u8);
    RGBColor(red, green, blue)
}

/// The least and the most of the finite numbers, apart even if they are one.
pub(super) fn extent(numbers: impl Iterator<Item = f64>, padding: f64) -> Range<f64> {
    let numbers = numbers.filter(|number| number.abs() < 1e300);
    let (low, high) = numbers
        .fold(None, |ends, n| Some(ends.map_or((n, n), |(low, high): (f64, f64)| (low.min(n), high.max(n)))))
        .unwrap_or_default();
    let padding = if high - low > 1e-9 * high.abs() { padding * (high - low) } else { high.abs().max(1.0) / 10.0 };
    low - padding..high + padding
}

/// An axis's number, without the dust that its steps gather.
pub(super) fn label(number: &f64) -> String {
    let number = format!("{number:.9e}").parse().unwrap_or(*number) * f64::from(number.abs() > 1e-12) + 0.0;
    Some(number.to_string()).filter(|plain| plain.len() <= 7).unwrap_or_else(|| {
        [number.to_string(), format!("{number:e}")].into_iter().min_by_key(String::len).unwrap_or_default()
    })
}

pub(super) fn named(names: &[String], place: f64) -> String {
    names
        .get(place as usize)
        .filter(|_| place.fract() == 0.0 && place >= 0.0)
        .map(|name| words(name))
        .unwrap_or_default()
}

pub(super) fn words(text: &str) -> String {
    text::shortened(&text::harmless(text))
}

/// What stands before a name in a legend.
#[derive(Clone, Copy)]
pub(super) enum Key {
    /// With the number of its kind of dashes.
    Line(RGBColor, usize),
    Dot(RGBColor),
    Mark,
    Span,
}

/// Keys that flow from line to line under a chart.
pub(super) struct Legend(Vec<((i32, i32), Key, String)>);

/// The lengths of a dash and of a gap, so that lines can be told apart in grey.
fn dashes(kind: usize) -> (u32, u32) {
    [(100_000, 0), (9, 4), (2, 3), (15, 5), (5, 5)][kind % 5]
}

const SHADE: RGBAColor = RGBAColor(0, 158, 115, 0.14);
const MARK: RGBColor = RGBColor(90, 90, 90);

impl Legend {
    pub fn new<'a>(keys: impl Iterator<Item = (Key, &'a String)>) -> Self {
        let (mut x, mut y) = (12, 8);
        let placed = keys.filter(|(_, name)| !name.is_empty()).map(|(key, name)| {
            let name = words(name);
            let width = 42 + LETTER * name.chars().count() as i32;
            (x, y) = if x > 12 && x + width > WIDTH as i32 { (12 + width, y + 20) } else { (x + width, y) };
            ((x - width, y), key, name)
        });
        Self(placed.collect())
    }

    pub fn height(&self) -> u32 {
        self.0.last().map_or(0, |((_, y), ..)| *y as u32 + 14)
    }

    /// Returns the room above it.
    pub fn draw<'a>(self, area: &Canvas<'a>) -> Result<Canvas<'a>, DrawingAreaErrorKind<std::io::Error>> {
        let (above, area) = area.split_vertically(area.dim_in_pixel().1 - self.height());
        for ((x, y), key, name) in self.0 {
            match key {
                Key::Line(colour, kind) => {
                    let (dash, gap) = dashes(kind);
                    area.draw(&DashedPathElement::new([(x, y), (x + 24, y)], dash, gap, colour.stroke_width(2)))
                }
                Key::Dot(colour) => area.draw(&Circle::new((x + 14, y), 4, colour.filled())),
                Key::Mark => area.draw(&PathElement::new([(x + 18, y - 8), (x + 18, y + 8)], MARK)),
                Key::Span => area.draw(&Rectangle::new([(x, y - 7), (x + 24, y + 7)], SHADE.filled())),
            }?;
            area.draw(&Text::new(name, (x + 29, y - 6), FONT))?;
        }
        Ok(above)
    }
}

impl Chart {
    pub fn svg(&self) -> String {
        svg(300 + self.legend().height(), |area| self.draw(area))
    }

    /// Several charts, one under another.
    pub fn stacked(title: &str, charts: &[Self]) -> String {
        svg(40 + 220 * charts.len() as u32, |area| {
            let parts = area.margin(10, 0, 0, 0).titled(title, (FONT.0, 22))?.split_evenly((charts.len().max(1), 1));
            charts.iter().zip(&parts).try_for_each(|(chart, part)| chart.draw(part))
        })
    }

    fn legend(&self) -> Legend {
        let lines = self.lines.iter().enumerate().map(|(kind, line)| (Key::Line(ink(line.colour), kind), &line.name));
        let dots = self.dots.iter().map(|dots| (Key::Dot(ink(dots.colour)), &dots.name));
        let series = lines.chain(dots).filter(|_| self.lines.len() + self.dots.len() > 1);
        let goal = self.goal.iter().map(|(_, name)| (Key::Line(BLACK, 4), name));
        let spans = self.spans.0.first().map(|_| (Key::Span, &self.spans.1));
        Legend::new(series.chain(goal).chain(spans).chain(self.marks.iter().map(|(_, name)| (Key::Mark, name))))
    }

    fn draw(&self, area: &Canvas) -> Drawn {
        let points = || self.lines.iter().chain(&self.dots).chain(&self.outlines).flat_map(|line| &line.points);
        let padding = if self.categories.is_empty() { 0.02 } else { 0.2 };
        let across = extent(points().map(|point| point.x).chain(self.marks.iter().map(|mark| mark.0)), padding);
        let up = extent(points().flat_map(Point::heights).chain(self.goal.iter().map(|goal| goal.0)), 0.05);
        let (area, digits) = (self.legend().draw(area)?, text::rounded(up.end - up.start).len().min(7) as i32);
        let mut frame = ChartBuilder::on(&area);
        if !self.title.is_empty() {
            frame.caption(words(&self.title), FONT);
        }
        frame.margin(8).margin_right(20).x_label_area_size(44).y_label_area_size(32 + LETTER * digits);
        let mut chart = frame.build_cartesian_2d(across.clone(), up.clone())?;
        let across_label = |x: &f64| if self.categories.is_empty() { label(x) } else { named(&self.categories, *x) };
        (chart.configure_mesh().disable_x_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.08)))
            .x_labels(if self.categories.is_empty() { 7 } else { self.categories.len().min(8) + 2 })
            .y_labels(6)
            .label_style(FONT)
            .x_label_formatter(&across_label)
            .y_label_formatter(&label)
            .x_desc(words(&self.across))
            .y_desc(words(&self.up))
            .draw()?;
        let spans = self.spans.0.iter();
        chart.draw_series(spans.map(|&(from, to)| Rectangle::new([(from, up.start), (to, up.end)], SHADE.filled())))?;
        chart.draw_series(self.marks.iter().map(|&(x, _)| PathElement::new([(x, up.start), (x, up.end)], MARK)))?;
        for Line { colour, points, .. } in &self.outlines {
            let corners = Vec::from_iter(points.iter().map(|point| (point.x, point.y)));
            chart.draw_series([Polygon::new(corners.clone(), ink(*colour).mix(0.25))])?;
            chart.draw_series([PathElement::new(corners, ink(*colour))])?;
        }
        let joined = self.lines.iter().map(|line| (line, self.categories.is_empty() && line.points.len() > 1));
        for (kind, (line, is_joined)) in joined.chain(self.dots.iter().map(|dots| (dots, false))).enumerate() {
            let (colour, points) = (ink(line.colour), line.points.iter().filter(|point| point.y.abs() < 1e300));
            let bands = points.clone().filter_map(|point| Some((point.x, point.finite_band()?)));
            let (is_sparse, is_crowd) = (line.points.len() <= 40, line.points.len() > 150);
            if is_joined && self.lines.len() <= MOST_BANDS {
                let outline =
                    bands.clone().map(|(x, band)| (x, band.0)).chain(bands.rev().map(|(x, band)| (x, band.1)));
                chart.draw_series([Polygon::new(outline.collect::<Vec<_>>(), colour.mix(0.16))])?;
            } else {
                // Each line has its bars at places of its own.
                let bars = bands
                    .skip(if is_sparse { 0 } else { kind * 3 })
                    .step_by(line.points.len().div_ceil(if is_sparse { 40 } else { 8 }).max(1));
                chart.draw_series(bars.map(|(x, (low, high))| PathElement::new([(x, low), (x, high)], colour)))?;
            }
            let (path, (dash, gap)) = (points.clone().map(|point| (point.x, point.y)), dashes(kind));
            let stroke = colour.stroke_width(if line.points.len() > 300 { 1 } else { 2 });
            match (is_joined, gap) {
                (true, 0) => chart.draw_series(LineSeries::new(path, stroke)).map(drop)?,
                (true, _) => chart.draw_series(DashedLineSeries::new(path, dash, gap, stroke)).map(drop)?,
                (false, _) => {}
            }
            if is_sparse || !is_joined {
                let (radius, fill) = if is_crowd { (2, colour.mix(0.5)) } else { (3, colour.mix(1.0)) };
                chart.draw_series(points.map(|point| Circle::new((point.x, point.y), radius, fill.filled())))?;
            }
        }
        if let Some((level, _)) = self.goal {
            chart.draw_series(DashedLineSeries::new(
                [(across.start, level), (across.end, level)],
                5,
                5,
                BLACK.into(),
            ))?;
        }
        Ok(())
    }
}
