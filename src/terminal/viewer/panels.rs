//! The viewer's words: the legend, the inspector, the parameters and the help.

use super::{controls::Viewer, source::Scene, world::SHADE};
use crate::{
    Cell, Settings,
    engine::{Meaning, expected},
    pictures::paint,
    terminal::{
        palette::Palette,
        widgets::{key_table, scrolled},
    },
    text,
};
use ratatui::{
    style::Stylize,
    text::{Line, Span},
};

/// Each glyph with its name and count, in as few lines of this width as hold them.
pub(super) fn legend(scene: &Scene, width: u16, palette: Palette) -> Vec<Line<'static>> {
    let (legend, mut lines) = (&scene.frame.legend, Vec::<Line>::new());
    let marks = legend.marks.iter().zip(&scene.frame.counts).skip(1);
    let marks = marks.filter(|(mark, count)| **count > 0 || !matches!(mark.meaning, Meaning::Remains(_))).map(
        |(mark, count)| {
            // Room for the count to grow keeps the lines from jumping.
            let digits = scene.frame.count_digits();
            [
                Span::styled(format!("{} ", mark.glyph), palette.on(16, mark.colour.ansi()).bold()),
                format!(" {} {count:<digits$} ", mark.name).into(),
            ]
        },
    );
    let swatch = if palette.has_colour { "  ".into() } else { format!("{SHADE} ") };
    let tints = legend.tints.iter().map(|tint| {
        [
            Span::styled(swatch.clone(), palette.on(16, paint::tint(tint.colour, u8::MAX))),
            format!(" {} ", tint.name).into(),
        ]
    });
    for entry in marks.chain(tints) {
        match lines
            .last_mut()
            .filter(|line| line.width() + entry.iter().map(Span::width).sum::<usize>() <= usize::from(width) + 1)
        {
            Some(line) => line.extend(entry),
            None => lines.push(Line::from_iter(entry)),
        }
    }
    lines
}

pub(super) fn inspector(scene: &Scene, cursor: Cell, palette: Palette) -> Vec<Line<'static>> {
    let mark = scene.frame.mark(scene.frame.shape.index(cursor));
    let mut lines =
        Vec::from_iter((!scene.frame.shape.is_spaceless()).then(|| Line::from(format!("{cursor}: {}", mark.name))));
    let rows = scene
        .inspected
        .iter()
        .map(|(name, value)| vec![Span::from(format!("{name:13} ")).bold(), value.clone().into()].into());
    lines.extend(rows);
    if scene.inspected.is_empty() && scene.settings.is_some() {
        lines.push(Line::styled("Enter or a click picks an actor here", palette.faint()));
    }
    lines
}

/// The parameters around the chosen one, and under them what it means.
pub(super) fn parameters(viewer: &Viewer, [now, next]: &[Settings; 2], height: u16, width: u16) -> Vec<Line<'static>> {
    let (specs, palette) = (&now.model().0.params, viewer.palette);
    let Some(chosen) = specs.get(viewer.parameter) else { return vec!["This model has no parameters.".into()] };
    let about = format!("{} ({})", chosen.about.trim_end_matches('.'), expected(chosen));
    let room = u32::from(height.saturating_sub((about.len() as u16 + 12).div_ceil(width.max(1)))).max(1);
    let first = scrolled(viewer.parameter as u32, room, specs.len() as u32) as usize;
    let rows = specs.iter().skip(first).take(room as usize).map(|spec| {
        let value = |settings: &Settings| settings.get(spec.name).map(text::bare).unwrap_or_default();
        let (shown, when) = match &viewer.typed {
            Some(typed) if spec == chosen => (format!("{typed}_"), ""),
            _ if spec.live => (value(now), ""),
            _ => (value(next), if value(now) == value(next) { "at start" } else { "press r" }),
        };
        let row = Span::from(format!("{:18} {shown:>9} ", spec.name));
        Line::from(vec![
            if spec == chosen { row.reversed() } else { row },
            Span::styled(format!(" {when}"), palette.faint()),
        ])
    });
    rows.chain([Line::styled(about, palette.faint())]).collect()
}

pub(super) fn help() -> Vec<Line<'static>> {
    key_table(&[
        ("space", "pause, or go on"),
        (". ,", "one tick forward, or back"),
        ("+ -", "faster, slower"),
        ("] [", "scrub forward, or back; or click the timeline"),
        ("End Home", "the furthest tick so far, or the first"),
        ("arrows", "pan; or h j k l, or drag"),
        ("z x", "zoom in, or out; or turn the wheel"),
        ("f", "fit the whole world"),
        ("Tab", "bring other metrics to the top"),
        ("c", "the next chart: a histogram or the phase plot"),
        ("i", "inspect: arrows aim, Enter or a click follows an actor"),
        ("p", "parameters: ↑ ↓ choose, ← → nudge, or Enter to type"),
        ("r n", "restart with the same seed, or a new one"),
        ("s", "save the world as it is now"),
        ("w", "write the run so far as a scenario, changes included"),
        ("Esc", "close a panel"),
        ("q", "quit"),
    ])
}
