//! The game as questions and answers.

use super::Session;
use crate::{
    Outcome, Result,
    terminal::screen::Screen,
    text,
    valley::{Move, Orders, Throw},
};
use std::{
    io::{self, BufRead, IsTerminal, Read},
    str::FromStr,
    sync::mpsc::{self, Receiver},
};

type Print = fn(&str) -> Result<()>;

pub(crate) fn play_classic(session: &mut Session, print: Print) -> Result<()> {
    let lines = typed_lines();
    print(
        "You are @, and * is rock. A penguin (G, M or K) that reaches you kills you. Throw its fish to lure it into\n\
           rock or the cliff until none is left. Type q to quit.\n",
    )?;
    loop {
        let news: String = session.news.iter().map(|sentence| format!("{sentence}\n")).collect();
        print(&format!("\n{}{news}{}.\n", session.game, session.penguins_left()))?;
        match session.outcome() {
            Some(Outcome::Ended(ending)) => return print(&format!("You {ending}.\n")),
            Some(_) => return Ok(()),
            None => {}
        }
        let Some(step) = ask::<Move>("Move (n, e, s, w, x to stand, or nothing for the computer's)", &lines, print)?
        else {
            return Ok(());
        };
        let advice = step.is_none().then(|| session.computers_play(None)).transpose()?;
        advice.iter().try_for_each(|play| print(&format!("The computer chose: {}.\n", play.step.name())))?;
        let step = step.or(advice.map(|play| play.step));
        let mut throw = None;
        if !step.is_some_and(|step| session.is_fatal(step)) {
            let question = "Throw (g, m or k and a direction, such as gn, or nothing for the computer's)";
            let Some(typed) = ask::<Throw>(question, &lines, print)? else { return Ok(()) };
            throw = Some(
                typed
                    .or(advice.map(|play| play.throw))
                    .map_or_else(|| session.computers_play(step).map(|play| play.throw), Ok)?,
            );
        }
        session.play(Orders { step, throw, noticed: None })?;
    }
}

/// Asks until the answer is good or empty. Gives `None` if the player quits instead.
fn ask<T: FromStr<Err = &'static str>>(
    question: &str,
    lines: &Receiver<String>,
    print: Print,
) -> Result<Option<Option<T>>> {
    loop {
        print(&format!("{question}: "))?;
        let line = Screen::next(lines);
        if line.is_none() || !io::stdin().is_terminal() {
            print("\n")?;
        }
        let Some(line) = line else { return Ok(None) };
        match line.trim_start_matches('\u{feff}').trim() {
            "" => return Ok(Some(None)),
            answer if answer.eq_ignore_ascii_case("q") || answer.eq_ignore_ascii_case("quit") => return Ok(None),
            answer => match answer.parse() {
                Ok(answer) => return Ok(Some(Some(answer))),
                Err(rule) => print(&format!("`{}` will not do: {rule}.\n", text::shortened(answer)))?,
            },
        }
    }
}

/// Read on a thread of their own, so that Ctrl-C can still save the game. Only the start of a long line is kept.
fn typed_lines() -> Receiver<String> {
    let (sender, lines) = mpsc::sync_channel(0);
    std::thread::spawn(move || {
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        while matches!(input.by_ref().take(4096).read_until(b'\n', &mut line), Ok(1..)) {
            let is_whole = line.ends_with(b"\n") || input.skip_until(b'\n').is_ok();
            if !is_whole || sender.send(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned()).is_err() {
                break;
            }
        }
    });
    lines
}
