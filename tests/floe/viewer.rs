//! The viewer on a real pseudo-terminal.
#![cfg(unix)]

use crate::support::{Folder, Pty, floe};

const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";
const HOME: &str = "\x1b[H";
const END: &str = "\x1b[F";

/// A mouse event at a column and a line, from 1.
fn mouse(button: u8, x: u16, y: u16, is_down: bool) -> String {
    format!("\x1b[<{button};{x};{y}{}", if is_down { 'M' } else { 'm' })
}

fn digest(summary: &str) -> &str {
    &summary.split_once("digest ").unwrap().1[..16]
}

#[test]
fn the_screens_look_like_this() {
    let mut pty = Pty::floe(".".as_ref(), "watch sea --seed 1 --ticks 200 --tps max");
    insta::assert_snapshot!("sea_80x24", pty.shows("tick_limit").settled());
    insta::assert_snapshot!("sea_parameters", pty.press("p").shows("parameters").settled());
    insta::assert_snapshot!("sea_inspector", pty.press("i\r").shows(" at (").settled());
    insta::assert_snapshot!("sea_200x60", pty.press("i").resize(60, 200).shows("actors by health").settled());
    pty.press("q");
    pty.ends();
}

#[test]
fn a_famine_shows_its_starved_and_its_events_after_a_save() {
    let folder = Folder::new();
    folder.write(
        "famine.toml",
        "model = 'sea'\nseed = 1\nparams.whales = 1\nevents = [{ tick = 130, set.fish_spawn_rate = 2 }]",
    );
    folder.floe("run famine.toml --ticks 100 --save early").ok();
    let mut pty = Pty::floe(folder.path(), "watch early --ticks 60 --tps 500");
    // The legend lists the births once it has shown one.
    pty.shows("tick_limit").press(HOME).shows("100 of 160");
    (101..=110).for_each(|tick| _ = pty.press(".").shows(&format!("{tick} of 160")));
    insta::assert_snapshot!("famine", pty.press(END).shows("tick_limit").settled());
    pty.press(HOME).shows("100 of 160").shows("space go").press("q");
    pty.ends();
}

#[test]
fn fields_that_mean_nothing_for_a_species_are_blank() {
    let folder = Folder::new();
    folder.write(
        "three.toml",
        "model = 'sea'\nmap = 'F K P'\nactors = [{ species = 'penguin', at = [1, 3], health = 9 }]",
    );
    folder.floe("run three.toml --seed 1 --ticks 0 --actors actors.csv").ok();
    assert!(folder.read("actors.csv").ends_with("penguin,1,3,9,\n0,2,whale,1,2,,0\n"), "{}", folder.read("actors.csv"));
    let mut pty = Pty::floe(folder.path(), "watch three.toml --ticks 0");
    let whale = pty.shows("tick_limit").press("i\r").shows("whale 2").settled();
    assert!(whale.contains("kills         0") && !whale.contains("health "), "{whale}");
    pty.press("q");
    pty.ends();
}

#[test]
fn every_space_has_its_screen() {
    use crate::{epidemic::Epidemic, flocking::Flock, wealth::Wealth};
    fn screen<M: floe::Model>(params: &[(&str, u32)]) -> String {
        let (folder, mut start) = (Folder::new(), floe::Start::of(&floe::AnyModel::of::<M>().unwrap()));
        params.iter().for_each(|&(name, value)| start.set(name, value).unwrap());
        start.ticks = Some(12);
        start
            .run(&floe::OutputFiles { record: Some(folder.path().join("run.rec")), ..Default::default() }, &())
            .unwrap();
        let mut pty = Pty::floe(folder.path(), "replay run.rec --tps max");
        let screen = pty.shows("12 of 12").settled();
        pty.press("q");
        pty.ends();
        screen
    }
    insta::assert_snapshot!("points", screen::<Flock>(&[]));
    insta::assert_snapshot!("network", screen::<Epidemic>(&[("people", 40)]));
    insta::assert_snapshot!("no_space", screen::<Wealth>(&[]));
}

#[test]
fn every_key_works() {
    let folder = Folder::new();
    let mut pty = Pty::floe(folder.path(), "watch sea --seed 1 --ticks 2000 --tps max --set scale=3");
    pty.shows("tick_limit").press(",").shows("tick 1999 ").press("[").shows("tick 1899 ").press(HOME).shows("tick 0 ");
    pty.press(".").shows("tick 1 ").press("]").shows("tick 101 ").press("s").shows("saved as sea-1-101.save");
    pty.press("-").shows("10000 ticks/s").press("+").shows("max ticks/s").press("?").shows("scrub forward").press(" ");
    pty.press(&mouse(0, 1, 23, true)).shows("tick 0 ").press(END).shows("tick 2000 ");
    let mut screens = std::collections::BTreeSet::from([pty.settled()]);
    let drag = [mouse(0, 10, 10, true), mouse(32, 16, 13, true), mouse(0, 16, 13, false)].concat();
    for keys in ["zz", UP, RIGHT, "jj", "hh", &drag, &mouse(64, 5, 5, true), "\t", &mouse(65, 5, 5, true)] {
        assert!(screens.insert(pty.press(keys).settled()), "{keys:?} did nothing");
    }
    pty.press("xf")
        .shows("1 dot = 2×2")
        .press("zz")
        .press(&(mouse(0, 9, 9, true) + &mouse(0, 9, 9, false)))
        .shows(" at (");
    pty.press(HOME)
        .shows("is dead")
        .press(DOWN)
        .press(LEFT)
        .shows("picks an actor")
        .press("cc")
        .press("\x1b")
        .shows("against");
    for (rows, cols) in [(0, 0), (1, 1), (2, 200), (5, 61), (60, 3), (9, 59), (24, 80)] {
        pty.resize(rows, cols);
        for keys in ["p", "i", "?", " z", "ix"] {
            pty.press(keys);
            std::thread::sleep(std::time::Duration::from_millis(15));
        }
    }
    pty.press(" ").shows("tick_limit").press("q");
    let (status, resumed) = (pty.ends().0, folder.floe("run sea-1-101.save --ticks 1899").ok());
    assert_eq!((status, digest(&resumed)), (0, digest(&floe("run sea --seed 1 --ticks 2000 --set scale=3").ok())));
}

#[test]
fn a_run_that_was_rewound_ends_as_the_straight_one() {
    let mut pty = Pty::floe(".".as_ref(), "watch sea --seed 1 --tps max --keep-going");
    pty.shows("tick 10000 ").press("[[[,").shows("tick 8499 ").press(" ").shows("tick 10000 ").press("q");
    assert_eq!(digest(&pty.ends().1), digest(&floe("run sea --seed 1 --keep-going").ok()));
}

#[test]
fn changes_are_written_out_as_a_scenario_that_repeats_the_run() {
    let folder = Folder::new();
    let mut pty = Pty::floe(folder.path(), "watch sea --seed 1 --ticks 200 --tps max");
    pty.shows("tick_limit").press("[[p").shows("tick 180 ").press(RIGHT).shows("= 15 from tick 180");
    pty.press("..\rabc\r")
        .shows("cannot be `abc`")
        .press("22\r")
        .shows("= 22 from tick 182")
        .press(HOME)
        .shows("tick 0 ");
    pty.press(" ").shows("tick_limit").press("w").shows("written as sea-1-200.toml").press("s").shows("saved as");
    let (written, saved) =
        (folder.floe("run sea-1-200.toml --json").json(), folder.floe("run sea-1-200.save --ticks 0 --json").json());
    assert_eq!((&written["digest"], &written["events"][1]["set"]["fish_spawn_rate"]), (&saved["digest"], &22.into()));
    pty.press(&DOWN.repeat(13))
        .press(RIGHT)
        .shows("after a restart")
        .press("r")
        .shows("restarted with seed 1")
        .shows("whale 3");
    pty.press("n").shows("restarted with seed").press("q");
    assert_eq!(pty.ends().0, 0);
}

#[test]
fn a_recording_and_a_script_show_in_the_same_viewer() {
    let folder = Folder::new();
    folder.floe("run sea --seed 1 --ticks 150 --record sea.rec").ok();
    let mut pty = Pty::floe(folder.path(), "replay sea.rec --tps max");
    pty.shows("tick_limit").press("[,").shows("tick 142 ").press("s").shows("can only be watched").press("q");
    assert!(pty.ends().1.contains("sea: tick_limit after 151 frames"));

    // The name would leave the full screen, if it reached the terminal.
    let script = r#"
        model = "sea"
        map = "P"
        actors = [{ name = "\u001b[?1049l", species = "penguin", at = [1, 1] }]
        steps = [{ expect.survived = 1 }, { expect_actors = [{ name = "\u001b[?1049l", alive = false }] }]"#;
    folder.write("script.toml", script);
    let mut pty = Pty::floe(folder.path(), "test script.toml --watch --tps max");
    pty.shows("step 1 of 2 passed").shows("paused").press(" ").shows("step 2 of 2 FAILED").shows("[?1049l").press("q");
    assert_eq!(pty.ends().0, 1);
}

#[test]
fn pictures_are_drawn() {
    let folder = Folder::new();
    folder.floe("run sea --seed 1 --ticks 20 --record sea.rec --plot sea.svg").ok();
    folder.floe("replay sea.rec --gif sea.gif --every 8").ok();
    let mut gif = gif::DecodeOptions::new().read_info(std::io::Cursor::new(folder.bytes("sea.gif"))).unwrap();
    assert_eq!(
        std::iter::from_fn(|| gif.read_next_frame().unwrap().map(|frame| frame.delay)).collect::<Vec<_>>(),
        [20, 20, 20, 150]
    );
    assert!(
        ["<svg", "sea, seed 1", "Penguins alive", "fish_eaten", "\ntick\n"]
            .iter()
            .all(|part| folder.read("sea.svg").contains(part))
    );
    folder.floe("replay sea.rec --gif sea.rec").refused("the same file");
}
