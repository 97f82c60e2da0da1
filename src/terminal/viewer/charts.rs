//! The metrics over time, and one against another.

use super::source::Scene;
use crate::{
    Colour,
    engine::MetricKind,
    terminal::{palette::Palette, widgets::flowed},
    text,
    trace::Sample,
};
use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    style::{Style, Stylize},
    symbols::Marker,
    text::{Line, Span},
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
        0.001.. => text::tidied(number, (2.0 - number.abs().log10().floor()).min(3.0) as usize).to_string(),
        1e-99.. => format!("{number:.0e}"),
        _ => "0".into(),
    }
}

fn line<'a>(points: &'a [(f64, f64)], style: Style) -> Dataset<'a> {
    Dataset::default().marker(Marker::Braille).graph_type(GraphType::Line).style(style).data(points)
}

/// The least and the most lines of one chart, with its title.
pub(super) const LEAST_HEIGHT: u16 = 4;
const MOST_HEIGHT: u16 = 12;
const SCALE_WIDTH: u16 = 7;
/// A rate is taken over at least so many samples.
const RATE_SAMPLES: usize = 10;

/// A chart for each metric that fits, from the `first` of the most telling, over one axis of ticks. The rest are listed.
pub(super) fn draw_metrics(buffer: &mut Buffer, area: Rect, scene: &Scene, first: usize, palette: Palette) {
    let legend = &scene.frame.legend;
    let mut metrics = Vec::from_iter(0..legend.metrics.len());
    metrics.sort_by_key(|&metric| legend.kind_of_metric(metric));
    metrics.rotate_left(first.checked_rem(legend.metrics.len()).unwrap_or(0));
    let wanted = if first == 0 { graded_count(scene).max(1) } else { usize::MAX };
    let last_event = scene.events_until(scene.frame.tick).last().map(|(_, event)| format!("▲ {event}"));
    let room = area.height.saturating_sub(2 + u16::from(last_event.is_some()));
    let (charted, listed) = metrics.split_at(metrics.len().min(wanted).min((room / LEAST_HEIGHT).into()));
    let height = room.checked_div(charted.len() as u16).unwrap_or(0).min(MOST_HEIGHT);
    // A run that has only begun does not yet fill the axis.
    let last_tick = scene.frame.tick.max(scene.ticks[0].saturating_add(20));
    for (place, &metric) in (0..).zip(charted) {
        draw_metric(buffer, Rect { y: area.y + place * height, height, ..area }, scene, (metric, last_tick), palette);
    }
    let [_, axis, rest] =
        Layout::vertical([Length(height * charted.len() as u16), Length(height.min(1)), Fill(1)]).areas(area);
    draw_ticks(buffer, axis, scene, last_tick, palette);
    let listed =
        flowed(listed.iter().map(|&metric| [title(scene, metric, palette), vec![" ".into()]].concat()), area.width);
    let last_event = last_event.map(|event| Line::styled(event, palette.ink(Colour::Red)));
    Paragraph::new(Vec::from_iter(last_event.into_iter().chain(listed))).render(rest, buffer);
}

/// The metrics that are more than yes or no.
pub(super) fn graded_count(scene: &Scene) -> usize {
    let legend = &scene.frame.legend;
    (0..legend.metrics.len()).filter(|&metric| legend.kind_of_metric(metric) != MetricKind::YesOrNo).count()
}

fn title(scene: &Scene, metric: usize, palette: Palette) -> Vec<Span<'_>> {
    let (legend, value) = (&scene.frame.legend, text::rounded(scene.frame.metrics[metric]));
    vec![
        Span::styled(&*legend.metrics[metric], palette.ink(legend.colour_of_metric(metric))),
        format!(" {value}").bold(),
    ]
}

/// Each point is a mean over as many samples as share a dot, or the course would be a solid band.
fn course(samples: &[Sample], metric: usize, is_total: bool, dots: usize) -> Vec<(f64, f64)> {
    let each = samples.len().div_ceil(dots.max(1)).max(1);
    let points = samples.chunks(each).enumerate().map(|(place, run)| {
        let (from, to) =
            (&samples[(place * each + run.len() - 1).saturating_sub(each.max(RATE_SAMPLES))], &run[run.len() - 1]);
        let value = match is_total {
            true => (to.metrics[metric] - from.metrics[metric]) / (to.tick as f64 - from.tick as f64),
            false => run.iter().map(|sample| sample.metrics[metric]).sum::<f64>() / run.len() as f64,
        };
        (to.tick as f64, value)
    });
    points.filter(|point| point.1.is_finite()).collect()
}

fn draw_metric(buffer: &mut Buffer, area: Rect, scene: &Scene, (metric, last_tick): (usize, u64), palette: Palette) {
    let (legend, samples) = (&scene.frame.legend, scene.trace.until(scene.position));
    let [top, body] = Layout::vertical([Length(1), Fill(1)]).areas(area);
    let [scale, plot] = Layout::horizontal([Length(SCALE_WIDTH), Fill(1)]).areas(body);
    let is_total = legend.kind_of_metric(metric) == MetricKind::RunningTotal;
    let points = course(samples, metric, is_total, 2 * usize::from(plot.width));
    let mut words = title(scene, metric, palette);
    if let Some(&(_, rate)) = points.last().filter(|_| is_total) {
        words.extend([" in all, ".into(), brief(rate).bold(), " a tick".into()]);
    }
    Line::from(words).render(top, buffer);
    let [low, high] = rounded_out(bounds(points.iter().map(|point| point.1).chain(is_total.then_some(0.0))));
    for (line, row) in (0..).zip(scale.rows()) {
        let is_labelled = line == 0 || line + 1 == scale.height || scale.height > 4 && 2 * line + 1 == scale.height;
        let down = f64::from(line) / f64::from(scale.height.max(2) - 1);
        let value = high * (1.0 - down) + low * down;
        let label = if is_labelled { brief(value) + "┤" } else { "│".into() };
        Line::styled(label, palette.faint()).right_aligned().render(row, buffer);
    }
    for at in event_columns(scene, last_tick, plot).into_iter().flat_map(|column| column.positions()) {
        buffer[at].set_char('┊').set_style(palette.ink(Colour::Red));
    }
    Chart::new(vec![line(&points, palette.ink(legend.colour_of_metric(metric)))])
        .x_axis(Axis::default().bounds([scene.ticks[0] as f64, last_tick as f64]))
        .y_axis(Axis::default().bounds([low, high]))
        .render(plot, buffer);
}

/// Round numbers, which begin at 0 unless that would flatten the course.
fn rounded_out([low, high]: [f64; 2]) -> [f64; 2] {
    let low = if (0.0..0.7 * high).contains(&low) { 0.0 } else { low };
    let step = 10f64.powf((high - low).log10().floor()) / 2.0;
    [(low / step).floor() * step, (high / step).ceil() * step]
}

/// The columns of an area that events fall on, if it runs from the first tick to this one.
pub(super) fn event_columns(scene: &Scene, last_tick: u64, area: Rect) -> Vec<Rect> {
    let width = f64::from(area.width.saturating_sub(1));
    let columns =
        scene.events_until(last_tick).map(|(share, _)| Rect { x: area.x + (share * width) as u16, width: 1, ..area });
    let mut columns = Vec::from_iter(columns.map(|column| column.intersection(area)));
    columns.dedup();
    columns
}

fn draw_ticks(buffer: &mut Buffer, area: Rect, scene: &Scene, last_tick: u64, palette: Palette) {
    let [scale, plot] = Layout::horizontal([Length(SCALE_WIDTH), Fill(1)]).areas(area);
    Line::styled("tick └", palette.faint()).right_aligned().render(scale, buffer);
    let (first, last) = (format!("{} ", scene.ticks[0]), format!(" {last_tick}"));
    let rule = "─".repeat(usize::from(plot.width).saturating_sub(first.len() + last.len()));
    Line::styled(first + &rule + &last, palette.faint()).render(plot, buffer);
    for at in event_columns(scene, last_tick, plot).into_iter().flat_map(|column| column.positions()) {
        if buffer[at].symbol() == "─" {
            buffer[at].set_char('▲').set_style(palette.ink(Colour::Red));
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
