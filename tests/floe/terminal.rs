//! The program on a real pseudo-terminal, which it must give back however it ends.
#![cfg(unix)]

use crate::support::{FLOE, Pty, floe};
use floe::prelude::*;
use portable_pty::CommandBuilder;

fn watch(arguments: &str) -> Pty {
    let mut pty = Pty::floe(".".as_ref(), &format!("watch sea --seed 1 {arguments}"));
    pty.shows("seed 1");
    pty
}

#[test]
fn quitting_gives_the_terminal_back_with_the_summary_of_the_headless_run() {
    let mut pty = watch("--ticks 300 --tps max");
    assert!(pty.shows("tick_limit").has_colour());
    pty.press("q");
    let (status, screen) = pty.ends();
    assert_eq!((status, screen.trim()), (0, floe("run sea --seed 1 --ticks 300").ok().trim()));
}

#[test]
fn ctrl_c_sigterm_and_a_hang_up_give_the_terminal_back() {
    for signal in [None, Some("TERM"), Some("HUP")] {
        let mut pty = watch("");
        match signal {
            Some(name) => pty.signal(name),
            None => drop(pty.press("\x03")),
        }
        let (status, screen) = pty.ends();
        assert!(status == 130 && screen.contains("sea: interrupted after"), "{status}\n{screen}");
    }
}

#[test]
fn no_color_is_honoured() {
    let mut command = CommandBuilder::new(FLOE);
    command.args(["watch", "sea"]);
    command.env("NO_COLOR", "1");
    let mut pty = Pty::start(command);
    assert!(!pty.shows("quit").has_colour());
    pty.press("q");
    pty.ends();
}

#[test]
fn a_long_run_shows_its_progress_and_reports_how_far_it_got() {
    let mut pty = Pty::floe(".".as_ref(), "run sea --keep-going --ticks 1000000000");
    pty.shows("of 1,000,000,000 ticks").press("\x03");
    let (status, screen) = pty.ends();
    assert!(status == 130 && screen.contains("sea: interrupted after"), "{status}\n{screen}");
}

params! {
    /// A model with a fault in it.
    struct Faulty {}
}

impl Model for Faulty {
    const NAME: &str = "faulty";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.systems(|grid: Res<Grid>| assert!(grid.tick() < 2, "the model has a fault"));
    }

    fn shape(&self) -> Shape {
        Shape::new(3, 3)
    }
}

#[test]
fn a_panic_gives_the_terminal_back_and_its_message_stays() {
    // The test runs itself on a pseudo-terminal, to be the faulty model's program there.
    if std::env::var_os("BE_THE_FAULTY_PROGRAM").is_some() {
        let _ = floe::cli::main_with::<Faulty>(["faulty", "watch"]);
        return;
    }
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["a_panic_gives_the_terminal_back", "--nocapture"]);
    command.env("BE_THE_FAULTY_PROGRAM", "1");
    command.env("RUST_BACKTRACE", "0");
    let mut pty = Pty::start(command);
    pty.shows("seed");
    let (status, screen) = pty.ends();
    assert!(status == 101 && screen.contains("the model has a fault"), "{status}\n{screen}");
}
