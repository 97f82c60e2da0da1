//! Taking over the terminal, and giving it back whatever happens.

use super::signals;
use crate::{Error, Result};
use crossterm::{
    cursor,
    event::{self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyEventKind, KeyModifiers},
    execute,
    terminal::{self, EnterAlternateScreen, LeaveAlternateScreen},
};
use ratatui::{Terminal, backend::CrosstermBackend, buffer::Buffer};
use std::{
    io::{self, BufWriter, Stdout, Write},
    sync::{
        Mutex, Once,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::Duration,
};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// Whether what was drawn is gone, since the terminal has been handed back meanwhile.
static IS_BLANK: AtomicBool = AtomicBool::new(false);
/// Takes the terminal again for the screen that is open, and asks for a picture.
static RESUME: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

/// The full screen, in raw mode, until this is dropped or any thread panics.
pub(crate) struct Screen(Terminal<CrosstermBackend<BufWriter<WhileTaken>>>);

/// Standard output that swallows what is drawn after a panic has given the terminal back.
struct WhileTaken(Stdout);

impl Write for WhileTaken {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = self.0.lock();
        if IS_TAKEN.load(Ordering::SeqCst) {
            output.write_all(bytes)?;
            output.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Screen {
    /// Takes the terminal, and sends what the user does to `inbox`.
    pub fn open<Message: From<Event> + Send + 'static>(inbox: Sender<Message>, with_mouse: bool) -> Result<Self> {
        static PANIC_HOOK: Once = Once::new();
        PANIC_HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
        });
        signals::listen();
        let output = BufWriter::with_capacity(1 << 16, WhileTaken(io::stdout()));
        let screen = Self(Terminal::new(CrosstermBackend::new(output)).map_err(failed)?);
        take(with_mouse).map_err(failed)?;
        let waker = inbox.clone();
        let resume = move || {
            IS_BLANK.store(true, Ordering::SeqCst);
            let _ = take(with_mouse).map(|()| waker.send(Event::FocusGained.into()));
        };
        RESUME.lock().into_iter().zip([resume]).for_each(|(mut place, resume)| *place = Some(Box::new(resume)));
        std::thread::spawn(move || while event::read().is_ok_and(|event| pass_on(event, &inbox)) {});
        Ok(screen)
    }

    /// Draws a picture of the terminal's size. Only the cells that differ from the last picture are written.
    pub fn draw(&mut self, picture: impl FnOnce(&mut Buffer)) -> Result<()> {
        if IS_BLANK.swap(false, Ordering::SeqCst) {
            let size = self.0.size().map_err(failed)?;
            self.0.resize(size.into()).map_err(failed)?;
        }
        self.0.draw(|frame| picture(frame.buffer_mut())).map(drop).map_err(failed)
    }

    /// Waits for a message, or gives `None` once the program is interrupted or nobody is left to send one.
    pub fn next<Message>(inbox: &Receiver<Message>) -> Option<Message> {
        while !signals::is_interrupted() {
            match inbox.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Timeout) => {}
                message => return message.ok().filter(|_| !signals::is_interrupted()),
            }
        }
        None
    }
}

/// Returns whether anyone still listens.
fn pass_on<Message: From<Event>>(event: Event, inbox: &Sender<Message>) -> bool {
    match event {
        // Windows reports each key twice.
        Event::Key(key) if key.kind == KeyEventKind::Release => true,
        Event::Key(key) if key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c') => {
            signals::interrupt();
            inbox.send(Event::FocusLost.into()).is_ok()
        }
        // Ctrl-D must not be taken for `d`. Some terminals send Backspace and Enter this way.
        Event::Key(key) if key.modifiers == KeyModifiers::CONTROL && key.code != KeyCode::Char('s') => match key.code {
            KeyCode::Char('h') => inbox.send(Event::Key(KeyCode::Backspace.into()).into()).is_ok(),
            KeyCode::Char('j') => inbox.send(Event::Key(KeyCode::Enter.into()).into()).is_ok(),
            KeyCode::Char('z') => {
                signals::suspend();
                true
            }
            _ => true,
        },
        event => inbox.send(event.into()).is_ok(),
    }
}

fn failed(cause: io::Error) -> Error {
    Error::writing("the terminal")(cause)
}

impl Drop for Screen {
    fn drop(&mut self) {
        RESUME.lock().into_iter().for_each(|mut resume| *resume = None);
        restore();
    }
}

fn take(with_mouse: bool) -> io::Result<()> {
    let mut output = io::stdout().lock();
    IS_TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(output, EnterAlternateScreen, cursor::Hide)?;
    if with_mouse { execute!(output, EnableMouseCapture) } else { Ok(()) }
}

/// Gives the terminal back for as long as the program is suspended.
#[cfg(unix)]
pub(super) fn hand_back_while(suspend: impl FnOnce()) {
    let resume = RESUME.lock();
    restore();
    suspend();
    resume.iter().flat_map(|resume| resume.iter()).for_each(|resume| resume());
}

/// Gives the terminal back, if it is taken.
pub(super) fn restore() {
    let mut output = io::stdout().lock();
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // Nothing more can be done for a terminal that has gone. The mouse is apart because Windows refuses to free one
        // that was never captured.
        let _ = execute!(output, DisableMouseCapture);
        let _ = execute!(output, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
