//! The viewer's screen: a status line, the world, a column of charts and panels, the timeline and the keys.

use super::{
    camera::Zoom,
    charts,
    controls::{Panel, Viewer},
    histograms, panels,
    source::Scene,
    world,
};
use crate::{
    Colour,
    terminal::widgets::{flowed, key_line, popup},
    text,
};
use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    style::Stylize,
    text::{Line, Span},
    widgets::{Block, Borders, Clear, Paragraph, Widget, Wrap},
};

/// The least width of the column, and of the world beside it.
const COLUMN: u16 = 36;
const WORLD: u16 = 24;

impl Viewer {
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let screen = buffer.area;
        let [status, middle, timeline, keys] =
            Layout::vertical([Length(1), Fill(1), Length(1), Length(1)]).areas(screen);
        let has_column = screen.width >= COLUMN + WORLD;
        let room = Rect {
            width: if has_column { screen.width - COLUMN.max(screen.width / 3) - 2 } else { screen.width },
            ..middle
        };
        self.shot = self.camera.shoot(self.scene.frame.shape, room);
        let cursor = (self.panel == Panel::Inspector).then_some(self.cursor);
        if self.scene.frame.shape.is_spaceless() {
            self.shot.area = room;
            histograms::draw_all(buffer, room, &self.scene.frame, self.palette);
        } else {
            world::draw(buffer, &self.scene.frame, self.shot, cursor, self.palette);
        }
        if has_column {
            let x = self.shot.area.width + 2;
            let [_, under] =
                Layout::vertical([Length(self.shot.area.height), Fill(1)]).areas(Rect { width: x - 1, ..middle });
            let legend = self.legend(under.width);
            let is_under =
                legend.len() <= under.height.into() && legend.iter().all(|line| line.width() <= under.width.into());
            if is_under {
                Paragraph::new(legend).render(under, buffer);
            }
            self.draw_column(buffer, Rect { x, width: screen.width - x, ..middle }, !is_under);
        } else if self.panel != Panel::Chart || self.scene.caption.is_some() {
            let [_, lower] = Layout::vertical([Fill(1), Fill(1)]).areas(middle);
            Clear.render(lower, buffer);
            self.draw_panel(buffer, lower, 0);
        }
        self.status().render(status, buffer);
        self.draw_timeline(buffer, timeline);
        self.notice.clone().map_or_else(|| self.keys(), |notice| notice.bold().into()).render(keys, buffer);
        if self.shows_help {
            popup(buffer, screen, "Keys", panels::help(), self.palette);
        }
    }

    fn status(&self) -> Line<'_> {
        let (scene, palette) = (&self.scene, self.palette);
        let asked = format!("{} ticks/s", self.pace);
        let state = match (&scene.ending, scene.rate) {
            (Some(ending), _) => Span::styled(format!(" {ending} "), palette.ink(Colour::Orange).reversed()),
            _ if self.is_paused => format!("{asked}, paused").into(),
            (_, Some(rate)) => format!("{asked}, achieved {}", text::rounded(rate)).into(),
            _ => asked.into(),
        };
        let scale = match self.shot.zoom {
            Zoom::Far(side @ 2..) if !super::dots::can_draw(&scene.frame, self.shot) => {
                format!("  1 dot = {side}×{side}")
            }
            _ => String::new(),
        };
        let facts = format!("  tick {}  seed {}  ", scene.frame.tick, scene.frame.seed);
        vec![scene.title.as_str().bold(), facts.into(), state, Span::styled(scale, palette.faint())].into()
    }

    fn draw_column(&self, buffer: &mut Buffer, area: Rect, has_legend: bool) {
        let mut words = if has_legend { self.legend(area.width) } else { Vec::new() };
        words.truncate((area.height / 3).into());
        let summary = self.scene.summary.lines().map(|line| vec![format!("{line} ").into()]);
        words.extend(flowed(summary, area.width).into_iter().take((area.height / 8).into()));
        let top = words.len() as u16 + u16::from(area.height > 24);
        // The metrics have the first claim on a small screen, and `c` then brings the other charts.
        let needed = top + 10 + charts::LEAST_HEIGHT * charts::graded_count(&self.scene).min(4) as u16;
        let hidden = usize::from(area.height < needed);
        let chart =
            (self.chart % (self.chart_count() + hidden).max(1)).checked_sub(hidden).filter(|_| self.chart_count() > 0);
        let lower = match (self.panel, &self.scene.caption) {
            (Panel::Chart, None) => chart.map_or(0, |_| (area.height / 4).max(8)),
            (_, caption) => (area.height * 2 / 5)
                .max(10)
                .max(caption.as_ref().map_or(0, |it| it.lines().count().min(99) as u16 + 1)),
        };
        let [top, metrics, panel] =
            Layout::vertical([Length(top), Fill(1), Length(lower.min(area.height))]).areas(area);
        Paragraph::new(words).render(top, buffer);
        charts::draw_metrics(buffer, metrics, &self.scene, self.first_metric, self.palette);
        self.draw_panel(buffer, panel, chart.unwrap_or(0));
    }

    /// Those that are not shown in place of a world.
    fn side_histograms(&self) -> &[crate::engine::Histogram] {
        if self.scene.frame.shape.is_spaceless() { &[] } else { &self.scene.frame.figure.histograms }
    }

    /// The histograms and the phase plot.
    fn chart_count(&self) -> usize {
        self.side_histograms().len() + usize::from(charts::phase(&self.scene).is_some())
    }

    fn draw_panel(&self, buffer: &mut Buffer, area: Rect, chart: usize) {
        let (scene, block) = (&self.scene, Block::new().borders(Borders::TOP).border_style(self.palette.faint()));
        let inner = block.inner(area);
        let (title, lines) = match (self.panel, &scene.settings, &scene.caption) {
            (Panel::Inspector, ..) => ("inspector".into(), panels::inspector(scene, self.cursor, self.palette)),
            (Panel::Parameters, Some(settings), _) => {
                ("parameters".into(), panels::parameters(self, settings, inner.height, inner.width))
            }
            (.., Some(caption)) => ("script".into(), caption.lines().map(Line::from).collect()),
            _ if let Some(histogram) = self.side_histograms().get(chart) => {
                histograms::draw(buffer, inner, histogram, self.palette);
                (format!("actors by {}", histogram.name), Vec::new())
            }
            _ => {
                let Some((title, metrics)) = charts::phase(scene) else { return };
                charts::draw_phase(buffer, inner, scene, metrics, self.palette);
                (title, Vec::new())
            }
        };
        block.title(Span::from(format!("{title} ")).reset()).render(area, buffer);
        Paragraph::new(lines).wrap(Wrap { trim: false }).render(inner, buffer);
    }

    fn draw_timeline(&mut self, buffer: &mut Buffer, area: Rect) {
        let (&Scene { position, furthest, ticks: [first, last], .. }, tick) = (&self.scene, self.scene.frame.tick);
        let (start, label) =
            (if first > 0 { format!("{first} ") } else { String::new() }, format!(" {tick} of {last}"));
        let [before, bar, words] =
            Layout::horizontal([Length(start.len() as u16), Fill(1), Length(2 * last.max(1).ilog10() as u16 + 7)])
                .areas(area);
        Line::styled(start, self.palette.faint()).render(before, buffer);
        let length = usize::from(bar.width.saturating_sub(1));
        let passed = (length as f64 * (position as f64 / furthest as f64).min(1.0)) as usize;
        let passed = Span::styled("━".repeat(passed) + "●", self.palette.ink(Colour::Sky));
        let ahead = Span::styled("─".repeat((length + 1).saturating_sub(passed.width())), self.palette.faint());
        Line::from(vec![passed, ahead]).render(bar, buffer);
        for at in charts::event_columns(&self.scene, last, bar).into_iter().flat_map(|column| column.positions()) {
            if buffer[at].symbol() != "●" {
                buffer[at].set_char('▲').set_style(self.palette.ink(Colour::Red));
            }
        }
        Line::styled(label, self.palette.faint()).right_aligned().render(words, buffer);
        self.timeline = bar;
    }

    fn keys(&self) -> Line<'static> {
        let pause = match (&self.scene.ending, &self.scene.settings) {
            (Some(_), Some(_)) if self.panel != Panel::Parameters => ("r", "restart"),
            (Some(_), _) => ("Home", "rewind"),
            _ => ("space", if self.is_paused { "go" } else { "pause" }),
        };
        let keys: &[_] = match self.panel {
            Panel::Parameters if self.typed.is_some() => &[("Enter", "set"), ("Esc", "cancel")],
            Panel::Parameters => {
                &[("↑↓", "choose"), ("←→", "nudge"), ("Enter", "type"), ("r", "restart"), pause, ("Esc", "close")]
            }
            Panel::Inspector => {
                &[("arrows", "aim"), ("Enter", "pick and follow"), pause, (". ,", "step"), ("Esc", "close")]
            }
            Panel::Chart if self.scene.settings.is_none() => &[
                pause,
                (". ,", "step"),
                ("] [", "scrub"),
                ("+ -", "speed"),
                ("z x", "zoom"),
                ("?", "help"),
                ("q", "quit"),
            ],
            Panel::Chart => &[
                pause,
                (". ,", "step"),
                ("+ -", "speed"),
                ("z x", "zoom"),
                ("i", "inspect"),
                ("p", "params"),
                ("?", "help"),
                ("q", "quit"),
            ],
        };
        key_line(keys, self.palette)
    }
}
