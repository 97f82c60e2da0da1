//! What must never cost a user a file or a run: other commands, kills, signals and a lack of memory.
#![cfg(unix)]

use crate::support::{FLOE, Folder, Pty, assert_refused, command, signal, wait_until};
use floe::prelude::*;
use std::os::unix::fs::{PermissionsExt, symlink};

const ENDLESS: &str = "run sea --seed 1 --keep-going --ticks 1000000000";

#[test]
fn a_second_search_leaves_the_first_ones_results() {
    let (folder, tune) = (Folder::new(), "tune sea --ticks 5 --vary fish_spawn_rate=0..20 --out a --goal");
    let answer = folder.floe(&format!("{tune} fish>=5")).ok();
    let all = || ["runs.csv", "tune.json", "report.html"].map(|name| folder.read(&format!("a/{name}")));
    let before = all();
    folder.floe(&format!("{tune} fish>=6")).refused("it holds another experiment");
    folder.floe(&format!("{tune} fish>=5 --seed 2")).refused("it holds another experiment");
    assert!(folder.floe(&format!("{tune} fish>=5")).ok() == answer && all() == before);
}

#[test]
fn an_output_overwrites_only_its_own_kind() {
    let folder = Folder::new();
    let all = "run sea --ticks 2 --series s.csv --actors a.csv --plot p.svg --record r";
    folder.write("other.toml", "model = 'sea'");
    folder.write("heights.csv", "1,2\n3,4\n");
    for _ in 0..2 {
        folder.floe(all).ok();
        folder.floe("replay r --gif g.gif").ok();
    }
    let contents = || Vec::from_iter(folder.names().iter().map(|name| folder.bytes(name)));
    let before = contents();
    for (command, cause) in [
        ("run sea --series other.toml", "--series other.toml would overwrite what is not a series"),
        ("run sea --series s.csv --actors heights.csv", "what is not a table of actors"),
        ("run sea --series a.csv", "would overwrite a table of actors"),
        ("run sea --plot s.csv", "would overwrite a series"),
        ("replay r --gif other.toml", "what is not an animation"),
    ] {
        folder.floe(command).refused(cause);
    }
    assert!(contents() == before);
}

#[test]
fn two_runs_cannot_write_one_file() {
    let folder = Folder::new();
    let mut first = command(folder.path(), &format!("{ENDLESS} --series s.csv --every 100 --save s --save-every 100"))
        .spawn()
        .unwrap();
    wait_until(|| !folder.bytes("s").is_empty(), || "nothing was saved".into());
    symlink("s.csv", folder.path().join("link.csv")).unwrap();
    for flags in ["--series s.csv", "--actors link.csv", "--save s"] {
        let second = folder.floe(&format!("run sea --ticks 1 {flags}"));
        assert!(second.status == 1 && second.err.contains("another process is writing"), "{second:?}");
    }
    signal("INT", first.id());
    first.wait().unwrap();
    assert_eq!(folder.names(), ["link.csv", "s", "s.csv"]);
}

#[test]
fn a_stopped_and_continued_run_leaves_the_files_of_a_straight_one() {
    for every in ["", "--every 7"] {
        let folder = Folder::new();
        let files = |name: &str| format!("--series {name}.csv --actors {name}-a.csv --record {name}.rec {every}");
        folder.floe(&format!("run sea --seed 1 --ticks 100 {}", files("straight"))).ok();
        folder.floe(&format!("run sea --seed 1 --ticks 30 --save s {}", files("parts"))).ok();
        for ticks in [0, 5, 65] {
            folder.floe(&format!("run s --ticks {ticks} --save s {}", files("parts"))).ok();
        }
        for ending in [".csv", "-a.csv", ".rec"] {
            assert!(
                folder.bytes(&format!("parts{ending}")) == folder.bytes(&format!("straight{ending}")),
                "{ending} {every}"
            );
        }
        folder.floe(&format!("run sea --seed 2 --ticks 200 {}", files("other"))).ok();
        let flag = if every.is_empty() { "--series other.csv" } else { "--record other.rec" };
        folder.floe(&format!("run s --ticks 5 {flag}")).refused("do not lead up to the save at tick 100");
    }
}

#[test]
fn after_kills_the_series_reaches_the_save_and_nothing_else_is_left() {
    let (folder, files) = (Folder::new(), "--series s.csv --save s --save-every 3");
    let mut world = ENDLESS;
    for _ in 0..8 {
        let length = folder.bytes("s.csv").len();
        let mut run = command(folder.path(), &format!("{world} {files}")).spawn().unwrap();
        wait_until(
            || folder.bytes("s.csv").len() > length + 300 && !folder.bytes("s").is_empty(),
            || "the series stood still".into(),
        );
        run.kill().and_then(|()| run.wait()).unwrap();
        world = "run s --ticks 1000000000";
    }
    let ticks = folder.floe(&format!("run s --ticks 4 --json {files}")).json()["ticks"].clone();
    assert_eq!(folder.names(), ["s", "s.csv"]);
    folder.floe(&format!("run sea --seed 1 --keep-going --ticks {ticks} --series straight.csv")).ok();
    assert!(folder.read("s.csv") == folder.read("straight.csv"));
}

#[test]
fn a_save_remembers_to_keep_going() {
    let folder = Folder::new();
    folder.floe("run sea --set penguins=0 --keep-going --ticks 5 --save s").ok();
    let ticks = |flags: &str| folder.floe(&format!("run s --ticks 5 --json {flags}")).json()["ticks"].clone();
    assert_eq!([ticks(""), ticks("--keep-going=false")], [10, 5]);
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    let script = format!("trap '' HUP INT; exec \"$0\" {ENDLESS} --series s.csv");
    let mut run = std::process::Command::new("sh");
    let mut run =
        run.args(["-c", &script, FLOE]).current_dir(folder.path()).stdout(std::process::Stdio::null()).spawn().unwrap();
    for name in ["HUP", "INT", "TERM"] {
        let length = || folder.path().join("s.csv").metadata().map_or(0, |file| file.len());
        let before = length();
        wait_until(|| length() > before + 200_000, || format!("it stopped before {name}"));
        signal(name, run.id());
    }
    assert_eq!(run.wait().unwrap().code(), Some(130));
}

#[test]
fn ctrl_z_hands_the_terminal_back_and_fg_draws_it_again() {
    for (arguments, shown) in [("watch sea --seed 1 --ticks 2", "tick_limit"), ("play --seed 1", "penguins left")] {
        let mut shell = portable_pty::CommandBuilder::new("sh");
        shell.args(["-mc", &format!("\"$0\" {arguments}; stty -a | grep -o ' icanon'; read line; fg"), FLOE]);
        let mut pty = Pty::start(shell);
        let before = pty.shows(shown).settled();
        assert!(!pty.press("\x1a").shows("icanon").text().contains(shown));
        assert_eq!(pty.press("\n").shows(shown).settled(), before);
        pty.press("q");
        assert_eq!(pty.ends().0, 0);
    }
}

#[test]
fn a_table_that_is_a_link_stays_one_with_its_permissions() {
    let (folder, sweep) = (Folder::new(), "sweep sea --ticks 3 --out a");
    let all = |runs: u32| {
        (1..=2)
            .for_each(|shard| assert_eq!(folder.floe(&format!("{sweep} --runs {runs} --shard {shard}/2")).status, 0));
        folder.floe("report a").ok();
    };
    all(2);
    for name in ["runs.csv", "summary.csv"] {
        let (link, kept) = (folder.path().join("a").join(name), folder.path().join(name));
        std::fs::rename(&link, &kept).and_then(|()| symlink(format!("../{name}"), &link)).unwrap();
        std::fs::set_permissions(&kept, PermissionsExt::from_mode(0o640)).unwrap();
    }
    all(3);
    for name in ["runs.csv", "summary.csv"] {
        let link = folder.path().join("a").join(name);
        assert!(link.is_symlink() && link.metadata().unwrap().permissions().mode() & 0o777 == 0o640, "{name}");
    }
    assert!(folder.read("runs.csv").lines().count() == 4 && folder.read("summary.csv").contains("\nticks,3,"));
}

#[test]
fn a_tilde_is_the_home_folder() {
    let folder = Folder::new();
    folder.sh("mkdir home; export HOME=$PWD/home; floe sweep sea --ticks 1 --out=~/res && floe run sea --ticks 1 --save=~/s").ok();
    assert!(
        folder.names() == ["home"]
            && !folder.read("home/res/runs.csv").is_empty()
            && !folder.bytes("home/s").is_empty()
    );
    folder.floe("sweep sea --out=~nobody/res").refused("in full");
}

#[cfg(target_os = "linux")]
#[test]
fn a_world_too_large_for_the_memory_is_refused_with_what_it_needs() {
    let folder = Folder::new();
    folder.write(
        "crowd.toml",
        "model = 'valley'\nmap = '.@'\n[[actors]]\nspecies = 'king'\nat = [1, 1]\ncount = 90000000",
    );
    for command in [
        "run sea --set scale=963",
        "watch valley --set rows=16384 --set cols=16384",
        "sweep sea --vary scale=1,963 --out a",
        "run crowd.toml --series s.csv",
    ] {
        folder.sh(&format!("ulimit -v 4000000; floe {command}")).refused("GiB of memory, and only");
    }
    assert_eq!(folder.names(), ["crowd.toml"]);
    let growing =
        "run sea --set rows=3000 --set cols=3000 --set max_fish=9000000 --set fish_spawn_rate=9000000 --threads 1";
    folder.sh(&format!("ulimit -v 600000; floe {growing}")).refused("growing past");
}

#[test]
fn a_sweep_does_not_write_out_a_large_count() {
    let folder = Folder::new();
    folder.write(
        "s.toml",
        "model = 'valley'\nticks = 0\nmap = '.@'\n[[actors]]\nspecies = 'king'\nat = [1, 1]\ncount = 20000",
    );
    folder.floe("sweep s.toml --runs 1 --out a").ok();
    assert!(folder.bytes("a/sweep.json").len() < 2000 && folder.read("a/runs.csv").contains(",20000,"));
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct Memo {
    answer: Option<Option<u8>>,
    inner: Option<Box<Memo>>,
}

params! {
    /// A model whose state CBOR may not keep.
    struct Forgetful {}
}

impl Model for Forgetful {
    const NAME: &str = "forgetful";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.resource::<Memo>();
    }

    fn shape(&self) -> Shape {
        Shape::new(1, 1)
    }
}

#[test]
fn a_state_that_would_not_load_as_it_is_does_not_replace_a_good_save() {
    let (folder, mut world) = (Folder::new(), Simulation::new(Forgetful {}, 1).unwrap());
    let nested =
        |depth| (0..depth).fold(Memo::default(), |inner, _| Memo { answer: Some(Some(1)), inner: Some(inner.into()) });
    let mut save = |memo: Memo| {
        world.world_mut().insert_resource(memo);
        world.save(folder.path().join("s"))
    };
    save(nested(100)).unwrap();
    let good = folder.bytes("s");
    assert_refused(
        save(Memo { answer: Some(None), inner: None }),
        "cannot save its `memo`, which would not load as it is now",
    );
    assert_refused(save(nested(300)), "nested more than 256 deep");
    assert!(folder.bytes("s") == good && Simulation::<Forgetful>::open(folder.path().join("s")).is_ok());
}
