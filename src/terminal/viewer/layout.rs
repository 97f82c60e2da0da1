//! The viewer's screen: a status line, the world, a column of charts and panels, the timeline and the keys.

use super::{
    camera::Zoom,
    charts,
    controls::{Panel, Viewer},
    histograms, panels, world,
};
use crate::{
    Colour,
    terminal::widgets::{key_line, popup},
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
            self.draw_column(buffer, Rect { x, width: screen.width - x, ..middle });
        } else if self.panel != Panel::Phase || self.scene.caption.is_some() {
            let [_, lower] = Layout::vertical([Fill(1), Fill(1)]).areas(middle);
            Clear.render(lower, buffer);
            self.draw_panel(buffer, lower);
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

    fn draw_column(&self, buffer: &mut Buffer, area: Rect) {
        let legend = panels::legend(&self.scene, area.width, self.palette);
        let lines = (legend.len() as u16).min(area.height / 3);
        let has_panel = self.panel != Panel::Phase || self.scene.caption.is_some() || self.chart_count() > 0;
        let lower =
            if has_panel { (area.height * 2 / 5).max(if self.panel == Panel::Phase { 8 } else { 10 }) } else { 0 };
        let lower =
            self.scene.caption.as_ref().map_or(lower, |caption| lower.max(caption.lines().count().min(99) as u16 + 1));
        let [top, strips, panel] =
            Layout::vertical([Length(lines + u16::from(area.height > 24)), Fill(1), Length(lower.min(area.height))])
                .areas(area);
        Paragraph::new(legend).render(top, buffer);
        charts::draw_strips(buffer, strips, &self.scene, self.first_metric, self.palette);
        self.draw_panel(buffer, panel);
    }

    /// Those that are not shown in place of a world.
    fn side_histograms(&self) -> &[crate::engine::Histogram] {
        if self.scene.frame.shape.is_spaceless() { &[] } else { &self.scene.frame.figure.histograms }
    }

    /// The histograms and the phase plot.
    fn chart_count(&self) -> usize {
        self.side_histograms().len() + usize::from(charts::phase(&self.scene).is_some())
    }

    fn draw_panel(&self, buffer: &mut Buffer, area: Rect) {
        let (scene, block) = (&self.scene, Block::new().borders(Borders::TOP).border_style(self.palette.faint()));
        let inner = block.inner(area);
        let (title, lines) = match (self.panel, &scene.settings, &scene.caption) {
            (Panel::Inspector, ..) => ("inspector".into(), panels::inspector(scene, self.cursor, self.palette)),
            (Panel::Parameters, Some(settings), _) => {
                ("parameters".into(), panels::parameters(self, settings, inner.height, inner.width))
            }
            (.., Some(caption)) => ("script".into(), caption.lines().map(Line::from).collect()),
            _ if let Some(histogram) = self.side_histograms().get(self.chart % self.chart_count().max(1)) => {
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
        let (position, furthest) = (self.scene.position, self.scene.furthest);
        let label = format!(" {position} of {furthest}");
        let [bar, words] = Layout::horizontal([Fill(1), Length(2 * furthest.max(1).ilog10() as u16 + 7)]).areas(area);
        let length = usize::from(bar.width.saturating_sub(1));
        let passed = (length as f64 * (position as f64 / furthest as f64).min(1.0)) as usize;
        let passed = Span::styled("━".repeat(passed) + "●", self.palette.ink(Colour::Sky));
        let ahead = Span::styled("─".repeat((length + 1).saturating_sub(passed.width())), self.palette.faint());
        Line::from(vec![passed, ahead]).render(bar, buffer);
        Line::styled(label, self.palette.faint()).right_aligned().render(words, buffer);
        self.timeline = bar;
    }

    fn keys(&self) -> Line<'static> {
        let pause = ("space", if self.is_paused { "go" } else { "pause" });
        let keys: &[_] = match self.panel {
            Panel::Parameters if self.typed.is_some() => &[("Enter", "set"), ("Esc", "cancel")],
            Panel::Parameters => {
                &[("↑↓", "choose"), ("←→", "nudge"), ("Enter", "type"), ("r", "restart"), pause, ("Esc", "close")]
            }
            Panel::Inspector => {
                &[("arrows", "aim"), ("Enter", "pick and follow"), pause, (". ,", "step"), ("Esc", "close")]
            }
            Panel::Phase if self.scene.settings.is_none() => &[
                pause,
                (". ,", "step"),
                ("] [", "scrub"),
                ("+ -", "speed"),
                ("z x", "zoom"),
                ("?", "help"),
                ("q", "quit"),
            ],
            Panel::Phase => &[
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
