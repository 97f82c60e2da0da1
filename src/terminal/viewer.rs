//! The live view of a run.

use super::{Pace, Pacer, palette::Palette, screen::Screen};
use crate::{AnySimulation, Frame, Limits, Outcome, Result, interrupt, text};
use crossterm::event::{Event, KeyCode};
use ratatui::{buffer::Buffer, style::Style};
use std::{sync::mpsc, time::Duration};

/// Shows a run until the user leaves.
pub(crate) fn watch(simulation: &mut AnySimulation, limits: Limits, mut pace: Pace) -> Result<Outcome> {
    let (sender, keys) = mpsc::channel::<Event>();
    let mut screen = Screen::open(sender, false)?;
    let (mut pacer, mut is_paused, palette) = (Pacer::new(pace), false, Palette::from_environment());
    while !interrupt::requested() {
        let outcome = limits.reached(simulation);
        let state = outcome.map_or(if is_paused { "paused" } else { "running" }, Outcome::name);
        let status = format!("tick {}  seed {}  {pace} ticks/s  {state}", simulation.tick(), simulation.grid().seed());
        screen.draw(|buffer| draw(buffer, &simulation.frame(), &status, palette))?;
        let (started, idle) = (std::time::Instant::now(), Duration::from_millis(100));
        let mut wait = is_paused.then_some(idle);
        while wait.is_none() && started.elapsed() < Duration::from_millis(20) {
            wait = limits.reached(simulation).map(|_| idle).or_else(|| pacer.wait());
            if wait.is_none() {
                simulation.step();
            }
        }
        let Ok(Event::Key(key)) = keys.recv_timeout(wait.unwrap_or_default().min(idle)) else { continue };
        match key.code {
            KeyCode::Char('q') | KeyCode::Esc => break,
            KeyCode::Char(' ') => is_paused = !is_paused,
            KeyCode::Char('.') if outcome.is_none() => {
                is_paused = {
                    simulation.step();
                    true
                }
            }
            KeyCode::Char('+' | '=') => pace = pace.faster(),
            KeyCode::Char('-') => pace = pace.slower(),
            _ => continue,
        }
        pacer = Pacer::new(pace);
    }
    Ok(limits.reached(simulation).unwrap_or(Outcome::Interrupted))
}

fn draw(buffer: &mut Buffer, frame: &Frame, status: &str, palette: Palette) {
    let (area, cols) = (buffer.area, frame.shape.cols() as usize);
    if area.height < 4 {
        return;
    }
    let metrics = frame
        .legend
        .metrics
        .iter()
        .zip(&frame.metrics)
        .map(|(name, &value)| format!("{name} {}  ", text::rounded(value)));
    buffer.set_string(0, 0, status, Style::new());
    buffer.set_string(0, 1, metrics.collect::<String>(), Style::new());
    buffer.set_string(0, area.height - 1, "space pause  . step  + faster  - slower  q quit", palette.faint());
    for row in 0..(frame.shape.rows() as u16).min(area.height - 3) {
        for col in 0..(cols as u16).min(area.width / 2) {
            let mark = frame.mark(usize::from(row) * cols + usize::from(col));
            buffer[(2 * col, row + 2)].set_char(mark.glyph).set_style(palette.ink(mark.colour));
        }
    }
}
