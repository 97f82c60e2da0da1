//! Distributions on the screen.

use crate::{Colour, Frame, engine::Histogram, terminal::palette::Palette};
use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    style::Stylize,
    text::Line,
    widgets::{Bar, BarChart, Widget},
};

/// A world with nothing to map: how many have each glyph, if there are several, and then each histogram that fits.
pub(super) fn draw_all(buffer: &mut Buffer, area: Rect, frame: &Frame, palette: Palette) {
    let kinds = Vec::from_iter(
        frame.legend.marks.iter().zip(&frame.counts).filter(|(mark, _)| mark.meaning.species().is_some()),
    );
    let lines = if kinds.len() > 1 || frame.figure.histograms.is_empty() { kinds.len() as u16 + 1 } else { 0 };
    let [top, rest] = Layout::vertical([Length(lines), Fill(1)]).areas(area);
    let bars = kinds.iter().map(|&(mark, &count)| {
        Bar::with_label(&*mark.name, count.into())
            .style(palette.ink(mark.colour))
            .value_style(palette.ink(mark.colour).reversed())
    });
    let all = kinds.iter().map(|(_, count)| u64::from(**count)).sum::<u64>();
    BarChart::horizontal(Vec::from_iter(bars)).bar_gap(0).max(all.max(1)).render(top, buffer);
    let shown = frame.figure.histograms.len().min((rest.height / 5).max(1).into());
    for (histogram, &area) in frame.figure.histograms.iter().zip(&*Layout::vertical(vec![Fill(1); shown]).split(rest)) {
        let [title, chart] = Layout::vertical([Length(1), Fill(1)]).areas(area);
        Line::from(format!("actors by {}", histogram.name)).bold().render(title, buffer);
        draw(buffer, chart, histogram, palette);
    }
}

pub(super) fn draw(buffer: &mut Buffer, area: Rect, histogram: &Histogram, palette: Palette) {
    let most = histogram.counts.iter().copied().max().unwrap_or(0);
    let [scale, chart] = Layout::horizontal([Length(most.max(1).ilog10() as u16 + 2), Fill(1)]).areas(area);
    let bins = histogram.counts.len() as u16;
    let each = (chart.width / bins.max(12)).max(1);
    let (gap, chart) = (u16::from(each > 2), Rect { width: chart.width.min(each * bins), ..chart });
    let [bars, axis] = Layout::vertical([Fill(1), Length(1)]).areas(chart);
    // A bin that holds anyone shows.
    let least = u64::from(most).div_ceil(8 * u64::from(bars.height.max(1)));
    let heights = histogram
        .counts
        .iter()
        .map(|&count| Bar::new(if count > 0 { least.max(count.into()) } else { 0 }).text_value(""));
    BarChart::new(Vec::from_iter(heights))
        .bar_width(each - gap)
        .bar_gap(gap)
        .bar_style(palette.ink(Colour::Sky))
        .render(bars, buffer);
    let [low, high] = histogram.ends();
    Line::styled(most.to_string(), palette.faint()).render(scale, buffer);
    Line::styled(low, palette.faint()).render(axis, buffer);
    if bins > 1 {
        Line::styled(high, palette.faint())
            .right_aligned()
            .render(Rect { width: axis.width.saturating_sub(gap), ..axis }, buffer);
    }
}
