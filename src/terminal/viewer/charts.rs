//! The metrics over time, and one against another.

use super::source::Scene;
use crate::{Colour, terminal::palette::Palette, text, trace::Sample};
use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    style::{Style, Stylize},
    symbols::Marker,
    text::Line,
    widgets::{Axis, Chart, Dataset, GraphType, Paragraph, Widget},
};

fn bounds(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let [low, high] = values
        .filter(|value| value.is_finite())
        .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
    if low < high {
        [low, high]
    } else if low == high && low != 0.0 {
        [low.min(0.0), low.max(0.0)]
    } else {
        [0.0, 1.0]
    }
}

/// A number in at most six characters.
fn brief(number: f64) -> String {
    match number.abs() {
        1e12.. => format!("{number:.0e}"),
        1e9.. => format!("{:.1}G", number / 1e9),
        1e6.. => format!("{:.1}M", number / 1e6),
        1e4.. => format!("{:.0}k", number / 1e3),
        100.0.. => format!("{number:.0}"),
        _ => text::rounded(number).chars().take(5).collect(),
    }
}

fn line<'a>(points: &'a [(f64, f64)], style: Style) -> Dataset<'a> {
    Dataset::default().marker(Marker::Braille).graph_type(GraphType::Line).style(style).data(points)
}

/// A strip for each metric that fits, from the `first`: its name, its value, its course and its range.
pub(super) fn draw_strips(buffer: &mut Buffer, area: Rect, scene: &Scene, first: usize, palette: Palette) {
    let (legend, samples) = (&scene.frame.legend, scene.trace.until(scene.position));
    let shown = legend.metrics.len().min((area.height / 2).into()) as u16;
    for place in 0..shown {
        let (metric, height) = ((first + usize::from(place)) % legend.metrics.len(), (area.height / shown).min(12));
        let strip = Rect { y: area.y + place * height, height: height - u16::from(height > 3), ..area };
        let [words, course, range] = Layout::horizontal([Length(11), Fill(1), Length(7)]).areas(strip);
        let style = palette.ink(legend.colour_of_metric(metric));
        let value = text::rounded(scene.frame.metrics[metric]);
        Paragraph::new(vec![Line::styled(&*legend.metrics[metric], style), Line::from(value).bold()])
            .render(words, buffer);
        // Means of as many samples as share a dot, or the course would be a solid band.
        let mean = |run: &[Sample]| {
            (run[0].position as f64, run.iter().map(|sample| sample.metrics[metric]).sum::<f64>() / run.len() as f64)
        };
        let runs = samples.chunks(samples.len().div_ceil(2 * usize::from(course.width).max(1)).max(1));
        let points: Vec<_> = runs.map(mean).filter(|point| point.1.is_finite()).collect();
        let [low, high] = bounds(samples.iter().map(|sample| sample.metrics[metric]));
        let across = Axis::default().bounds([0.0, points.last().map_or(0.0, |point| point.0).max(20.0)]);
        Chart::new(vec![line(&points, style)])
            .x_axis(across)
            .y_axis(Axis::default().bounds([low, high]))
            .render(course, buffer);
        let [top, _, bottom] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(range);
        for (end, row) in [(high, top), (low, bottom)] {
            Line::styled(brief(end), palette.faint()).right_aligned().render(row, buffer);
        }
    }
}

/// The title of the phase plot and its two metrics, if the model has two.
pub(super) fn phase(scene: &Scene) -> Option<(String, [usize; 2])> {
    let legend = &scene.frame.legend;
    let [across, up] = legend.phase?;
    Some((format!("{} ↑ against {} →", legend.metrics.get(up)?, legend.metrics.get(across)?), [across, up]))
}

pub(super) fn draw_phase(buffer: &mut Buffer, area: Rect, scene: &Scene, [across, up]: [usize; 2], palette: Palette) {
    let point = |metrics: &[f64]| (metrics[across], metrics[up]);
    let now = [point(&scene.frame.metrics)];
    let points = scene.trace.until(scene.position).iter().map(|sample| point(&sample.metrics)).chain(now);
    let points: Vec<_> = points.filter(|(x, y)| (x + y).is_finite()).collect();
    let axis = |ends: [f64; 2]| Axis::default().bounds(ends).labels(ends.map(brief)).style(palette.faint());
    let recent = &points[points.len().saturating_sub(if scene.trace.spacing() == 1 { 30 } else { 0 })..];
    let datasets = vec![
        line(&points, palette.faint()).graph_type(GraphType::Scatter),
        line(recent, palette.ink(scene.frame.legend.colour_of_metric(up))),
        line(&points[points.len().saturating_sub(1)..], palette.ink(Colour::Red).bold())
            .marker(Marker::Dot)
            .graph_type(GraphType::Scatter),
    ];
    let (across, up) = (bounds(points.iter().map(|point| point.0)), bounds(points.iter().map(|point| point.1)));
    Chart::new(datasets).x_axis(axis(across)).y_axis(axis(up)).render(area, buffer);
}
