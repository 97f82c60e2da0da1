//! The game as questions and answers.

use super::{RULES, Session};
use crate::{
    Result,
    terminal::screen::Screen,
    text,
    valley::{Fish, Move, Orders, Play, Throw},
};
use std::{
    io::{self, BufRead, IsTerminal, Read},
    sync::mpsc::{self, Receiver},
};

type Print = fn(&str) -> Result<()>;

const OPENING: &str = "\
You are @, and * is rock. A penguin (G, M or K) that reaches you kills you.
Throw its fish to lure it into rock or the cliff, until none is left.
Type ? for help, or q to quit.
";

const ANSWERS: &str = "
n e s w, x   a move: north, east, south or west, or x to stand
gn, kw, ...  a throw: a fish and its direction
g, m or k    before a throw, shows what that fish would do
h            the expert's hint, which an empty line then takes
u            takes back a move or a turn; the dice go back too
empty line   lets the computer choose
q            quits
";

pub(crate) fn play_classic(session: &mut Session, print: Print) -> Result<()> {
    let lines = typed_lines();
    print(OPENING)?;
    loop {
        let news: String = session.news.iter().map(|sentence| format!("{sentence}\n")).collect();
        print(&format!("\n{}{news}", session.game))?;
        if session.outcome().is_some() {
            return Ok(());
        }
        print(&format!("{}.\n", session.penguins_left()))?;
        match ask_for_a_turn(session, &lines, print)? {
            Answer::Play(orders) => session.play(orders)?,
            Answer::Undo => session.undo()?,
            Answer::Quit => return Ok(()),
        }
    }
}

enum Answer {
    Play(Orders),
    Undo,
    Quit,
}

fn ask_for_a_turn(session: &Session, lines: &Receiver<String>, print: Print) -> Result<Answer> {
    let (mut step, mut advice) = (None::<Move>, None::<Play>);
    loop {
        if step.is_some_and(|step| session.is_fatal(step)) {
            return Ok(Answer::Play(Orders { step, ..Orders::default() }));
        }
        print(
            step.map_or("Move (n, e, s, w, or x to stand): ", |_| "Throw (g, m or k and a direction, such as gn): "),
        )?;
        let line = Screen::next(lines);
        if line.is_none() || !io::stdin().is_terminal() {
            print("\n")?;
        }
        let Some(line) = line else { return Ok(Answer::Quit) };
        let typed = line.trim_start_matches('\u{feff}').trim();
        let refusal = |rule| print(&format!("`{}` will not do: {rule}.\n", text::shortened(typed)));
        match (&*typed.to_lowercase(), step) {
            ("q" | "quit", _) => return Ok(Answer::Quit),
            ("?" | "help", _) => print(&format!("{}\n{ANSWERS}\n", RULES.join("\n")))?,
            ("h" | "hint", _) => {
                print(&format!("{}\n", session.hint_in_words(*advice.insert(session.hint(step, None)?))))?
            }
            ("u" | "undo", None) => return Ok(Answer::Undo),
            ("u" | "undo", Some(_)) => (step, advice) = (None, None),
            ("", _) => {
                let play = *advice.insert(advice.map_or_else(|| session.computers_play(step, None), Ok)?);
                if step.replace(play.step).is_some() {
                    return Ok(Answer::Play(play.into()));
                }
                print(&format!("The computer chose: {}.\n", play.step.name()))?;
            }
            (_, None) => match typed.parse() {
                Ok(chosen) => (step, advice) = (Some(chosen), advice.filter(|play| play.step == chosen)),
                Err(rule) => refusal(rule)?,
            },
            (letter, Some(step)) if let Some(fish) = letter.parse().ok().and_then(Fish::of_letter) => {
                print(&format!("{}\n", session.outlook(step, fish).join("\n")))?
            }
            (_, Some(step)) => match typed.parse::<Throw>() {
                Ok(throw) => return Ok(Answer::Play(Play { step, throw }.into())),
                Err(rule) => refusal(rule)?,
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
