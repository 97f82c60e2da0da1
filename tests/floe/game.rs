//! Whole games, through a pipe and on a pseudo-terminal.

use crate::support::{Folder, Pty, floe, floe_typing};

fn classic(arguments: &str, typed: &str) -> String {
    floe_typing(".".as_ref(), &format!("play {arguments}"), typed.as_bytes()).ok()
}

fn summary(output: &str) -> &str {
    output.lines().find(|line| line.starts_with("valley: ")).unwrap()
}

#[test]
fn empty_lines_play_the_computers_whole_game() {
    let played = classic("--mini --seed 3", &"\n".repeat(400));
    assert!(played.contains("hit the rocks") && played.contains("died.") && played.contains("You won."), "{played}");
    assert_eq!(summary(&played), summary(&floe("run valley --seed 3 --set rows=3 --set cols=5 --set penguins=2").ok()));
}

#[test]
fn case_spaces_and_bad_lines_change_nothing() {
    let clean = classic("--seed 1 --set penguins=5", "x\ngn\nx\nkw\nq\n");
    let messy = classic("--seed 1 --set penguins=5", "\u{feff} X \r\nnorthish\ngx\n\x1b[2J\nGN\r\nup\nx\n K w");
    assert_eq!(summary(&clean), summary(&messy));
    assert!(summary(&clean).contains("after 2 ticks"));
    assert!(messy.contains("`up` will not do: a move is n, e, s or w") && !messy.contains('\x1b'), "{messy}");
}

#[test]
fn a_saved_game_goes_on_as_the_straight_one() {
    let folder = Folder::new();
    let play = |arguments, lines: usize| floe_typing(folder.path(), arguments, "\n".repeat(lines).as_bytes()).ok();
    play("play --mini --seed 3 --save game", 4);
    assert_eq!(summary(&play("play game", 6)), summary(&play("play --mini --seed 3", 10)));
    folder.floe("play sea").refused("only the valley");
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
    pty.press("d").shows("1. Move").press("q");
    assert_eq!(pty.ends().0, 0);

    let mut pty = Pty::floe(folder.path(), "play --mini --seed 3");
    insta::assert_snapshot!("won", pty.shows("1. Move").press(&"\r".repeat(100)).shows("YOU WON").settled());
    pty.press("q");
    assert!(pty.ends().1.contains("valley: won"));
}

#[cfg(unix)]
#[test]
fn hints_and_undo_never_change_the_dice() {
    let end = |keys: &str| {
        let mut pty = Pty::floe(".".as_ref(), "play --seed 1 --set penguins=5");
        pty.shows("1. Move").press(keys);
        pty.ends().1
    };
    let (straight, helped) = (end("xgn\x04xkwq"), end("hoxmsuhxgnxgeuxhkwq"));
    assert_eq!(summary(&straight), summary(&helped));
    assert!(helped.contains("Undo was used") && !straight.contains("Undo"));
}
