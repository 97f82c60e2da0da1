//! The viewer's panels of words: the inspector, the parameters and the help.

use super::{
    controls::{Viewer, listed_params},
    source::Scene,
};
use crate::{
    Cell, Settings,
    engine::expected,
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

pub(super) fn inspector(scene: &Scene, cursor: Cell, palette: Palette) -> Vec<Line<'static>> {
    let mark = scene.frame.mark(scene.frame.shape.index(cursor));
    let mut lines = Vec::from_iter(scene.frame.has_cells().then(|| Line::from(format!("{cursor}: {}", mark.name))));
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
    let (specs, palette) = (listed_params(now), viewer.palette);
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
        ("Tab", "chart other metrics"),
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
