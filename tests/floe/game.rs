//! Whole games, through a pipe and on a pseudo-terminal.

use crate::support::{Folder, Pty, floe, floe_typing};

fn classic(arguments: &str, typed: &str) -> String {
    floe_typing(".".as_ref(), &format!("play {arguments}"), typed.as_bytes()).ok()
}

/// That of the game as it was left.
fn digest(folder: &Folder, save: &str) -> serde_json::Value {
    folder.floe(&format!("run {save} --ticks 0 --json")).json()["digest"].take()
}

fn played(arguments: &str, typed: &str) -> (String, serde_json::Value) {
    let folder = Folder::new();
    (floe_typing(folder.path(), &format!("play {arguments} --save end"), typed.as_bytes()).ok(), digest(&folder, "end"))
}

#[test]
fn empty_lines_play_the_computers_whole_game() {
    let (said, digest) = played("--mini --seed 3", &"\n".repeat(400));
    let run = floe("run valley --seed 3 --set rows=3 --set cols=5 --set penguins=2 --json").json();
    let turns = &run["ticks"];
    assert!(said.contains("hit the rocks") && said.contains("died.") && digest == run["digest"], "{said}");
    assert!(
        said.ends_with(&format!(
            "You won in {turns} turns on seed 3.\nOn the same deal the expert wins in {turns} turns.\n"
        )),
        "{said}"
    );
}

#[test]
fn the_classic_game_has_help_hints_and_undo_in_80_columns() {
    let said = classic("--mini --seed 3", &format!("?\nh\n\ng\n\nu\n{}", "x\ngn\n".repeat(60)));
    assert!(said.lines().all(|line| line.chars().count() <= 80), "{said}");
    insta::assert_snapshot!("classic", said);
}

#[test]
fn case_spaces_and_bad_lines_change_nothing() {
    let clean = played("--seed 1 --set penguins=5", "x\ngn\nx\nkw\nq\n");
    let (messy, digest) =
        played("--seed 1 --set penguins=5", "\u{feff} X \r\nnorthish\ngx\n\x1b[2J\nGN\r\nup\nx\n K w");
    assert!(clean.0.ends_with("You stopped after 2 turns on seed 1: 5 penguins left.\n") && digest == clean.1);
    assert!(messy.contains("`up` will not do: a move is n, e, s or w") && !messy.contains('\x1b'), "{messy}");
}

#[test]
fn a_saved_game_goes_on_as_the_straight_one() {
    let folder = Folder::new();
    let play = |arguments, lines: usize| floe_typing(folder.path(), arguments, "\n".repeat(lines).as_bytes()).ok();
    play("play --mini --seed 3 --save game", 4);
    play("play game --save game", 6);
    assert_eq!(digest(&folder, "game"), played("--mini --seed 3", &"\n".repeat(10)).1);
    folder.floe("play sea").refused("only the valley");
}

#[cfg(unix)]
#[test]
fn a_hint_follows_the_choices_and_a_throw_is_shown_before_it_is_made() {
    let mut pty = Pty::floe(".".as_ref(), "play --seed 5");
    let screen = pty.shows("1. Move").press("hek").shows("Hint: east, then K fish").settled();
    insta::assert_snapshot!("before_a_throw", screen);
    insta::assert_snapshot!("before_a_throw_200x60", pty.resize(60, 200).shows("(o>").settled());
    let way = screen.split_once("K fish").unwrap().1.split_once("Hint:").unwrap().1;
    let way = ["north", "south", "west"].into_iter().find(|name| way.contains(name)).unwrap_or("east");
    pty.press("\r").shows(&format!("The K fish flew {way}")).press("q");
    pty.ends();
}

#[cfg(unix)]
#[test]
fn there_is_a_way_back_from_a_new_deal() {
    let mut pty = Pty::floe(".".as_ref(), "play --seed 1 --set penguins=5");
    pty.shows("1. Move").press("xgnxkw").shows("turn 2  seed 1").press("d").shows("A new deal. Press u");
    assert!(!pty.press("u").shows("turn 2  seed 1").settled().contains("undo used"));
    pty.press("q");
    pty.ends();
}

#[cfg(unix)]
#[test]
fn a_whole_game_is_played_on_the_full_screen() {
    let folder = Folder::new();
    let mut pty = Pty::floe(folder.path(), "play --seed 5");
    insta::assert_snapshot!("with_hint_and_odds", pty.shows("1. Move").press("ho").shows("Hint:").settled());
    pty.press("?").shows("How to play").press(" z").shows("First move").press("x").shows("which fish?");
    pty.press("\x7f")
        .shows("1. Move")
        .press("Xg")
        .shows("Throw the G fish")
        .press("\x13")
        .shows("saved as valley-5-0.save");
    for (rows, cols) in [(3, 5), (0, 0), (1, 1), (12, 40), (5, 60), (24, 80)] {
        pty.resize(rows, cols).press("? ");
        std::thread::sleep(std::time::Duration::from_millis(30));
    }
    pty.press("\x1b[A").shows("turn 1 ").press("r").shows("turn 0 ").press(&"xgn".repeat(50)).shows("YOU LOST");
    pty.resize(10, 30).shows("You lost after").resize(24, 80);
    pty.press("d").shows("1. Move").press("q");
    assert_eq!(pty.ends().0, 0);

    let mut pty = Pty::floe(folder.path(), "play --mini --seed 3");
    insta::assert_snapshot!("won", pty.shows("1. Move").press(&"\r".repeat(100)).shows("YOU WON").settled());
    pty.press("q");
    assert!(pty.ends().1.contains("On the same deal the expert wins"));
}

#[cfg(unix)]
#[test]
fn hints_and_undo_never_change_the_dice() {
    let end = |keys: &str| {
        let folder = Folder::new();
        let mut pty = Pty::floe(folder.path(), "play --seed 1 --set penguins=5 --save end");
        pty.shows("1. Move").press(keys);
        (pty.ends().1, digest(&folder, "end"))
    };
    let (straight, helped) = (end("xgn\x04xkwq"), end("hoxmsuhxgnxgeuxhkwq"));
    assert_eq!(straight.1, helped.1);
    assert!(helped.0.contains("with undo") && !straight.0.contains("undo"));
}
