//! Charts as SVG, fit for a paper.

use super::paint;
use crate::{Colour, text};
use plotters::{coord::Shift, prelude::*};
use std::ops::Range;

const WIDTH: u32 = 760;
const FONT: &str = "sans-serif";

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// The ends of a band around it.
    pub band: Option<(f64, f64)>,
}

pub(crate) struct Line {
    pub name: String,
    pub colour: Colour,
    pub points: Vec<Point>,
}

#[derive(Default)]
pub(crate) struct Chart {
    pub title: String,
    pub across: String,
    pub up: String,
    pub lines: Vec<Line>,
    /// The names of the places 0, 1, 2… across, where those are no numbers.
    pub categories: Vec<String>,
    /// A level to reach, with its label.
    pub goal: Option<(f64, String)>,
}

/// A value for each pair of two parameters' values.
pub(crate) struct HeatMap {
    pub title: String,
    /// Each parameter's name and values, across and then up.
    pub axes: [(String, Vec<String>); 2],
    /// With the second parameter changing fastest.
    pub values: Vec<f64>,
}

fn svg(height: u32, draw: impl FnOnce(&Canvas) -> Drawn) -> String {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    area.fill(&WHITE)
        .and_then(|()| draw(&area))
        .and_then(|()| area.present())
        .expect("a string takes whatever is drawn");
    drop(area);
    svg
}

/// The least and the most of the finite numbers, apart even if they are one.
fn extent(numbers: impl Iterator<Item = f64>, padding: f64) -> Range<f64> {
    let numbers = numbers.filter(|number| number.abs() < 1e300);
    let (low, high) = numbers
        .fold(None, |ends, n| Some(ends.map_or((n, n), |(low, high): (f64, f64)| (low.min(n), high.max(n)))))
        .unwrap_or_default();
    let padding = if high - low > 1e-9 * high.abs() { padding * (high - low) } else { high.abs().max(1.0) / 10.0 };
    low - padding..high + padding
}

/// An axis's number, without the dust that its steps gather.
fn label(number: &f64) -> String {
    (format!("{number:.9e}").parse().unwrap_or(*number) * f64::from(number.abs() > 1e-12) + 0.0).to_string()
}

fn named(names: &[String], place: f64) -> String {
    names
        .get(place as usize)
        .filter(|_| place.fract() == 0.0 && place >= 0.0)
        .map(|name| text::harmless(name))
        .unwrap_or_default()
}

impl Chart {
    pub fn svg(&self) -> String {
        svg(400 + 10 * self.lines.len() as u32, |area| self.draw(area))
    }

    /// Several charts, one under another.
    pub fn stacked(title: &str, charts: &[Self]) -> String {
        svg(50 + 240 * charts.len() as u32, |area| {
            let parts = area.margin(10, 0, 0, 0).titled(title, (FONT, 24))?.split_evenly((charts.len().max(1), 1));
            charts.iter().zip(&parts).try_for_each(|(chart, part)| chart.draw(part))
        })
    }

    /// The legend's entries, flowing from line to line under the chart.
    fn keys(&self) -> Vec<((i32, i32), String)> {
        let (mut x, mut y) = (88, 8);
        let names = self.lines.iter().map(|line| &line.name).chain(self.goal.iter().map(|goal| &goal.1));
        let keys = names.map(|name| text::shortened(&text::harmless(name))).map(|name| {
            let width = 36 + 7 * name.chars().count() as i32;
            (x, y) = if x > 88 && x + width > WIDTH as i32 { (88 + width, y + 19) } else { (x + width, y) };
            ((x - width, y), name)
        });
        keys.collect()
    }

    fn draw(&self, area: &Canvas) -> Drawn {
        let points = || self.lines.iter().flat_map(|line| &line.points);
        let heights = points().flat_map(|point| point.band.into_iter().flat_map(<[f64; 2]>::from).chain([point.y]));
        let across = extent(points().map(|point| point.x), if self.categories.is_empty() { 0.0 } else { 0.2 });
        let up = extent(heights.chain(self.goal.iter().map(|goal| goal.0)), 0.05);
        let keys = self.keys();
        let (area, legend) =
            area.split_vertically(area.dim_in_pixel().1 as i32 - keys.last().map_or(0, |((_, y), _)| y + 14));
        let mut frame = ChartBuilder::on(&area);
        frame
            .caption(text::harmless(&self.title), (FONT, 19))
            .margin(8)
            .margin_right(30)
            .x_label_area_size(42)
            .y_label_area_size(80);
        let mut chart = frame.build_cartesian_2d(across.clone(), up)?;
        let across_label = |x: &f64| if self.categories.is_empty() { label(x) } else { named(&self.categories, *x) };
        (chart.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.08)).y_labels(6))
            .label_style((FONT, 15))
            .x_label_formatter(&across_label)
            .y_label_formatter(&label)
            .x_desc(&self.across)
            .y_desc(&self.up)
            .draw()?;
        let mut keys = keys.into_iter();
        let mut key = |style: ShapeStyle| {
            let ((x, y), name) = keys.next().unwrap_or_default();
            legend.draw(&PathElement::new([(x, y), (x + 16, y)], style))?;
            legend.draw(&Text::new(name, (x + 21, y - 6), (FONT, 15)))
        };
        for line in &self.lines {
            let [red, green, blue] = paint::rgb(line.colour.ansi());
            let (colour, points) =
                (RGBColor(red, green, blue), line.points.iter().filter(|point| point.y.abs() < 1e300));
            let bands = points
                .clone()
                .filter_map(|point| Some((point.x, point.band.filter(|(low, high)| (high - low).is_finite())?)));
            if self.categories.is_empty() && line.points.len() > 1 {
                let outline =
                    bands.clone().map(|(x, band)| (x, band.0)).chain(bands.rev().map(|(x, band)| (x, band.1)));
                chart.draw_series([Polygon::new(outline.collect::<Vec<_>>(), colour.mix(0.2))])?;
                let width = if line.points.len() > 300 { 1 } else { 2 };
                chart.draw_series(LineSeries::new(
                    points.clone().map(|point| (point.x, point.y)),
                    colour.stroke_width(width),
                ))?;
            } else {
                chart.draw_series(
                    bands.map(|(x, (low, high))| PathElement::new([(x, low), (x, high)], colour.stroke_width(2))),
                )?;
            }
            if line.points.len() <= 50 {
                chart.draw_series(points.map(|point| Circle::new((point.x, point.y), 3, colour.filled())))?;
            }
            key(colour.stroke_width(3))?;
        }
        if let Some((level, _)) = &self.goal {
            chart.draw_series(DashedLineSeries::new(
                [(across.start, *level), (across.end, *level)],
                6,
                4,
                BLACK.into(),
            ))?;
            key(BLACK.into())?;
        }
        Ok(())
    }
}

impl HeatMap {
    pub fn svg(&self) -> String {
        svg(460, |area| self.draw(area))
    }

    fn draw(&self, area: &Canvas) -> Drawn {
        let ([(across, columns), (up, rows)], scale) = (&self.axes, extent(self.values.iter().copied(), 0.0));
        // From pale to deep blue, which also reads in grey.
        let colour = |share: f64| {
            RGBColor((240.0 - 232.0 * share) as u8, (246.0 - 188.0 * share) as u8, (252.0 - 122.0 * share) as u8)
        };
        let span = |names: &[String]| -0.5..names.len() as f64 - 0.5;
        let mut frame = ChartBuilder::on(area);
        frame.caption(&self.title, (FONT, 19)).margin(8).margin_right(150).x_label_area_size(42).y_label_area_size(80);
        let mut chart = frame.build_cartesian_2d(span(columns), span(rows))?;
        (chart.configure_mesh().disable_mesh().x_labels(columns.len().min(12) + 1).y_labels(rows.len().min(12) + 1))
            .label_style((FONT, 15))
            .x_label_formatter(&|x| named(columns, *x))
            .y_label_formatter(&|y| named(rows, *y))
            .x_desc(across)
            .y_desc(up)
            .draw()?;
        chart.draw_series(self.values.iter().enumerate().filter(|(_, value)| value.is_finite()).map(
            |(place, value)| {
                let (x, y) = ((place / rows.len()) as f64, (place % rows.len()) as f64);
                Rectangle::new(
                    [(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)],
                    colour((value - scale.start) / (scale.end - scale.start)).filled(),
                )
            },
        ))?;
        let x = WIDTH as i32 - 132;
        for step in 0..=40 {
            let (share, y) = (f64::from(step) / 40.0, 380 - 8 * step);
            area.draw(&Rectangle::new([(x, y), (x + 20, y + 9)], colour(share).filled()))?;
            if step % 10 == 0 {
                area.draw(&Text::new(
                    text::rounded(scale.start + share * (scale.end - scale.start)),
                    (x + 26, y - 2),
                    (FONT, 15),
                ))?;
            }
        }
        Ok(())
    }
}
