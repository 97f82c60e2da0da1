//! What the viewer's keys and mouse do.

use super::{
    Message,
    camera::{Camera, Shot, moved},
    source::{Request, Scene},
    worker::Command,
};
use crate::{
    Cell, Settings,
    engine::Fate,
    terminal::{Pace, fresh_seed, palette::Palette},
    text,
};
use crossterm::event::{Event, KeyCode, MouseButton, MouseEvent, MouseEventKind};
use floe_components::params::ParamSpec;
use ratatui::layout::{Position, Rect};
use serde_json::Value;
use std::{collections::BTreeSet, ops::ControlFlow};

/// What the lower part of the column shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Panel {
    Chart,
    Inspector,
    Parameters,
}

pub(super) struct Viewer {
    pub scene: Scene,
    /// For the worker, once the screen is drawn.
    pub commands: Vec<Command>,
    pub palette: Palette,
    pub pace: Pace,
    pub is_paused: bool,
    pub camera: Camera,
    /// Where the world and the timeline were last drawn.
    pub shot: Shot,
    pub timeline: Rect,
    pub panel: Panel,
    pub cursor: Cell,
    /// Each kind of birth and death that has been seen, with its species.
    pub fates: BTreeSet<(Fate, u8)>,
    pub first_metric: usize,
    /// How often the next chart has been asked for.
    pub chart: usize,
    pub parameter: usize,
    /// A value that is being typed.
    pub typed: Option<String>,
    /// The latest nudge, which the scene may not show yet.
    nudged: Option<Value>,
    pub notice: Option<String>,
    pub shows_help: bool,
    /// Where the button went down, the centre then, and whether the mouse has moved since.
    drag: Option<(Position, Cell, bool)>,
}

impl Viewer {
    pub fn new(scene: Scene, pace: Pace, palette: Palette) -> Self {
        let (camera, is_paused) = (Camera::default(), scene.caption.is_some());
        Self {
            shot: camera.shoot(scene.frame.shape, Rect::ZERO),
            scene,
            commands: vec![Command::Play((!is_paused).then_some(pace))],
            palette,
            pace,
            is_paused,
            camera,
            timeline: Rect::ZERO,
            panel: Panel::Chart,
            cursor: Cell::new(1, 1),
            fates: BTreeSet::new(),
            first_metric: 0,
            chart: 0,
            parameter: 0,
            typed: None,
            nudged: None,
            notice: None,
            shows_help: false,
            drag: None,
        }
    }

    pub fn take(&mut self, message: Message) -> ControlFlow<()> {
        match message {
            Message::User(Event::Key(key)) => return self.press(key.code),
            Message::User(Event::Mouse(mouse)) => self.point(mouse),
            Message::User(_) => {}
            Message::Scene(scene) => {
                self.scene = *scene;
                self.fates.extend(self.scene.frame.flashes.iter().map(|flash| (flash.fate, flash.species)));
                // A restart may have made the world smaller.
                self.cursor = moved(self.scene.frame.shape, self.scene.followed.unwrap_or(self.cursor), 0, 0);
                self.camera.centre = self.scene.followed.or(self.camera.centre);
                self.commands.push(Command::Ready);
            }
            Message::Notice(notice) => self.notice = Some(notice),
            Message::Paused => self.is_paused = true,
            Message::Gone => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    fn press(&mut self, code: KeyCode) -> ControlFlow<()> {
        self.notice = None;
        let nudged = self.nudged.take();
        if self.typed.is_some() {
            self.type_key(code);
            return ControlFlow::Continue(());
        }
        if std::mem::take(&mut self.shows_help) && code != KeyCode::Char('q') {
            return ControlFlow::Continue(());
        }
        let scrub = (self.scene.furthest / 20).clamp(1, i64::MAX as u64) as i64;
        match code {
            KeyCode::Char('q') => return ControlFlow::Break(()),
            KeyCode::Char('?') => self.shows_help = true,
            KeyCode::Char(' ') => self.play(!self.is_paused, self.pace),
            KeyCode::Char('+' | '=') => self.play(self.is_paused, self.pace.faster()),
            KeyCode::Char('-' | '_') => self.play(self.is_paused, self.pace.slower()),
            KeyCode::Char('.') => self.jump(Command::Skip(1)),
            KeyCode::Char(',') => self.jump(Command::Skip(-1)),
            KeyCode::Char(']') => self.jump(Command::Skip(scrub)),
            KeyCode::Char('[') => self.jump(Command::Skip(-scrub)),
            KeyCode::Home => self.jump(Command::GoTo(0)),
            KeyCode::End => self.jump(Command::GoTo(self.scene.furthest)),
            KeyCode::Char('z') => self.camera.zoom_in(self.shot),
            KeyCode::Char('x') => self.camera.zoom_out(self.shot),
            KeyCode::Char('f') => self.camera = Camera::default(),
            KeyCode::Tab => self.first_metric += 1,
            KeyCode::Char('c') => self.chart += 1,
            KeyCode::Char('i') => self.toggle(Panel::Inspector),
            KeyCode::Char('p') if self.scene.settings.is_none() => {
                self.notice = Some("a recording can only be watched".into())
            }
            KeyCode::Char('p') => self.toggle(Panel::Parameters),
            KeyCode::Esc => self.toggle(Panel::Chart),
            KeyCode::Char('r') => self.ask(Request::Restart(None)),
            KeyCode::Char('n') => self.ask(Request::Restart(fresh_seed().ok())),
            KeyCode::Char('s') => self.ask(Request::Save),
            KeyCode::Char('w') => self.ask(Request::WriteScenario),
            KeyCode::Up | KeyCode::Char('k') => self.arrow(-1, 0, nudged),
            KeyCode::Down | KeyCode::Char('j') => self.arrow(1, 0, nudged),
            KeyCode::Left | KeyCode::Char('h') => self.arrow(0, -1, nudged),
            KeyCode::Right | KeyCode::Char('l') => self.arrow(0, 1, nudged),
            KeyCode::Enter if self.panel == Panel::Inspector => self.ask(Request::Pick(Some(self.cursor))),
            KeyCode::Enter if self.panel == Panel::Parameters => self.typed = Some(String::new()),
            KeyCode::Char(digit @ '0'..='9') if self.panel == Panel::Parameters => self.typed = Some(digit.into()),
            _ => {}
        }
        // The next key may come before the next picture.
        self.shot = self.camera.shoot(self.scene.frame.shape, self.shot.room);
        ControlFlow::Continue(())
    }

    fn play(&mut self, is_paused: bool, pace: Pace) {
        (self.is_paused, self.pace, self.scene.rate) = (is_paused, pace, None);
        self.commands.push(Command::Play((!is_paused).then_some(pace)));
    }

    fn jump(&mut self, jump: Command) {
        self.play(true, self.pace);
        self.commands.push(jump);
    }

    fn ask(&mut self, request: Request) {
        self.commands.push(Command::Request(request));
    }

    fn toggle(&mut self, panel: Panel) {
        self.panel = if self.panel == panel { Panel::Chart } else { panel };
        self.cursor = moved(self.scene.frame.shape, self.shot.centre(), 0, 0);
        self.ask(Request::Pick(None));
    }

    fn arrow(&mut self, rows: i32, cols: i32, nudged: Option<Value>) {
        let shape = self.scene.frame.shape;
        match self.panel {
            Panel::Chart => self.camera.pan(
                self.shot,
                shape,
                rows * (self.shot.rows as i32 / 6 + 1),
                cols * (self.shot.cols as i32 / 6 + 1),
            ),
            Panel::Inspector => {
                let (_, stride) = self.shot.zoom.cells_in(1, 1);
                self.cursor = moved(shape, self.cursor, rows * stride.max(1) as i32, cols * stride.max(1) as i32);
                self.camera.centre = Some(self.cursor);
                self.ask(Request::Pick(None));
            }
            Panel::Parameters => {
                let Some([now, next]) = self.scene.settings.clone().filter(|[now, _]| !now.model().0.params.is_empty())
                else {
                    return;
                };
                let specs = listed_params(&now);
                self.parameter = (self.parameter + specs.len()).wrapping_add_signed(rows as isize) % specs.len();
                let spec = specs[self.parameter];
                let value = nudged.or(if spec.live { &now } else { &next }.get(spec.name).ok().cloned());
                self.nudged = value.filter(|_| cols != 0).and_then(|value| nudge(spec, &value, cols));
                self.nudged.clone().into_iter().for_each(|value| self.ask(Request::Set(spec.name, value)));
            }
        }
    }

    fn type_key(&mut self, code: KeyCode) {
        let Some(mut typed) = self.typed.take() else { return };
        let spec = self.scene.settings.as_ref().and_then(|[now, _]| listed_params(now).get(self.parameter).copied());
        match (code, spec) {
            (KeyCode::Enter, Some(spec)) if !typed.is_empty() => {
                return self.ask(Request::Set(spec.name, typed.into()));
            }
            (KeyCode::Enter | KeyCode::Esc, _) => return,
            (KeyCode::Backspace, _) => drop(typed.pop()),
            _ => typed.extend(code.as_char()),
        }
        self.typed = Some(typed);
    }

    fn point(&mut self, mouse: MouseEvent) {
        let (at, shape) = (Position::new(mouse.column, mouse.row), self.scene.frame.shape);
        match (mouse.kind, self.drag) {
            (MouseEventKind::ScrollUp, _) => {
                self.camera.centre = self.shot.cell_at(at).or(self.camera.centre);
                self.camera.zoom_in(self.shot);
            }
            (MouseEventKind::ScrollDown, _) => self.camera.zoom_out(self.shot),
            (MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left), None)
                if self.timeline.contains(at) =>
            {
                let share = f64::from(at.x - self.timeline.x) / f64::from(self.timeline.width.max(2) - 1);
                self.jump(Command::GoTo((share * self.scene.furthest as f64).round() as u64));
            }
            (MouseEventKind::Down(MouseButton::Left), _) => {
                self.drag = self.shot.cell_at(at).map(|_| (at, self.shot.centre(), false))
            }
            (MouseEventKind::Drag(_), Some((from, centre, _))) => {
                let (rows, cols) = self.shot.zoom.cells_in(from.y.abs_diff(at.y), from.x.abs_diff(at.x));
                let signed = |cells: u32, from: u16, to: u16| if from > to { cells as i32 } else { -(cells as i32) };
                self.camera.centre = Some(moved(shape, centre, signed(rows, from.y, at.y), signed(cols, from.x, at.x)));
                self.drag = Some((from, centre, true));
            }
            (MouseEventKind::Up(_), Some((from, _, has_moved))) => {
                self.drag = None;
                if let Some(cell) = self.shot.cell_at(from).filter(|_| !has_moved) {
                    (self.panel, self.cursor, self.typed) = (Panel::Inspector, moved(shape, cell, 0, 0), None);
                    self.ask(Request::Pick(Some(self.cursor)));
                }
            }
            _ => {}
        }
    }
}

/// Those that can change in mid-run come first.
pub(super) fn listed_params(settings: &Settings) -> Vec<&ParamSpec> {
    let mut specs = Vec::from_iter(&settings.model().0.params);
    specs.sort_by_key(|spec| !spec.live);
    specs
}

/// The next value up or down: a step of about a twentieth that keeps a number round.
fn nudge(spec: &ParamSpec, value: &Value, way: i32) -> Option<Value> {
    if let Some(place) = spec.choices.iter().position(|choice| choice == value) {
        return Some(
            spec.choices[(place + spec.choices.len()).wrapping_add_signed(way as isize) % spec.choices.len()].clone(),
        );
    }
    let Some(number) = value.as_f64() else { return value.as_bool().map(|truth| (!truth).into()) };
    let range = spec.range.clone().unwrap_or(f64::MIN..=f64::MAX);
    let size =
        [number.abs(), spec.default.as_f64()?.abs(), range.end().min(10.0)].into_iter().find(|size| *size > 0.0)?;
    let step =
        10f64.powf(size.max(spec.default.as_f64()?.abs()).log10().floor()) / if size < 1.0 { 10.0 } else { 20.0 };
    let step = if spec.default.is_f64() { step } else { step.max(1.0) };
    let nudged = format!("{:.9e}", number + f64::from(way) * step).parse::<f64>().ok()?;
    Some(text::json_number(nudged.clamp(*range.start(), *range.end())))
}
