//! The viewer. A worker thread runs the world and sends copied scenes, so that a slow tick never holds up a key.

mod camera;
mod charts;
mod controls;
mod dots;
mod histograms;
mod history;
mod inspector;
mod layout;
mod legend;
mod live;
mod panels;
mod source;
mod worker;
mod world;

pub(crate) use live::Live;
pub(crate) use source::Source;

use super::{Pace, palette::Palette, screen::Screen};
use crate::Result;
use controls::Viewer;
use crossterm::event::Event;
use source::Scene;
use std::sync::mpsc::{self, Receiver, Sender};
use worker::Command;

/// What reaches the screen's thread.
enum Message {
    User(Event),
    Scene(Box<Scene>),
    Notice(String),
    /// A script has come to the end of a step.
    Paused,
    /// The worker has ended, through an error or a panic.
    Gone,
}

impl From<Event> for Message {
    fn from(event: Event) -> Self {
        Self::User(event)
    }
}

/// Shows a run or a recording until the user leaves.
pub(crate) fn show(source: &mut dyn Source, pace: Pace) -> Result<()> {
    let ((messages, inbox), (commands, orders)) = (mpsc::channel(), mpsc::channel());
    let viewer = Viewer::new(source.scene(), pace, Palette::from_environment());
    let screen = Screen::open(messages.clone(), true)?;
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || worker::work(source, &orders, messages));
        let shown = attend(screen, viewer, &inbox, commands);
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(shown)
    })
}

/// Returning drops the screen and the commands, which gives the terminal back at once and ends the worker.
fn attend(mut screen: Screen, mut viewer: Viewer, inbox: &Receiver<Message>, commands: Sender<Command>) -> Result<()> {
    loop {
        screen.draw(|buffer| viewer.draw(buffer))?;
        // A worker that has gone says so itself.
        viewer.commands.drain(..).for_each(|command| drop(commands.send(command)));
        let Some(first) = Screen::next(inbox) else { return Ok(()) };
        for message in [first].into_iter().chain(inbox.try_iter()) {
            if viewer.take(message).is_break() {
                viewer.commands.drain(..).for_each(|command| drop(commands.send(command)));
                return Ok(());
            }
        }
    }
}
