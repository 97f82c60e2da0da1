//! What the viewer and the game both draw. Ratatui drops control codes from any text, so text from a file is safe here.

use super::palette::Palette;
use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Rect},
    style::Stylize,
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Padding, Paragraph, Widget},
};

/// A row of keys and what they do.
pub(super) fn key_line(keys: &[(&str, &str)], palette: Palette) -> Line<'static> {
    let spans = keys.iter().flat_map(|(key, does)| {
        [Span::from(key.to_string()).bold(), Span::styled(format!(" {does}  "), palette.faint())]
    });
    spans.collect()
}

/// A box in the middle of an area, over whatever is there.
pub(super) fn popup(buffer: &mut Buffer, area: Rect, title: &str, lines: Vec<Line>, palette: Palette) {
    let width = lines.iter().map(Line::width).max().unwrap_or(0).max(title.len()) + 4;
    let area = area.centered(Constraint::Length(width as u16), Constraint::Length(lines.len() as u16 + 2));
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(palette.faint())
        .padding(Padding::horizontal(1));
    Clear.render(area, buffer);
    Paragraph::new(lines).block(block.title(Span::from(format!(" {title} ")).reset().bold())).render(area, buffer);
}

/// Lines of help: a key in bold, and what it does.
pub(super) fn key_table<'a>(keys: &[(&'a str, &'a str)]) -> Vec<Line<'a>> {
    let width = keys.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0) + 2;
    keys.iter()
        .map(|(key, does)| Line::from(vec![Span::from(format!("{key:width$}")).bold(), Span::from(*does)]))
        .collect()
}

/// The first of `length` places to show in a window of `room`, so that `centre` is in its middle if it can be.
pub(super) fn scrolled(centre: u32, room: u32, length: u32) -> u32 {
    centre.saturating_sub(room / 2).min(length.saturating_sub(room))
}

/// Entries side by side with a space between, in as few lines of this width as hold them.
pub(super) fn flowed<'a>(entries: impl Iterator<Item = Vec<Span<'a>>>, width: u16) -> Vec<Line<'a>> {
    let mut lines = Vec::<Line>::new();
    for entry in entries.map(Line::from) {
        match lines.last_mut().filter(|line| line.width() + entry.width() < usize::from(width)) {
            Some(line) => line.extend([Span::from(" ")].into_iter().chain(entry)),
            None => lines.push(entry),
        }
    }
    lines
}
