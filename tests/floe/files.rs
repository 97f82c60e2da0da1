//! Saves and recordings.

use crate::{
    forest_fire::ForestFire,
    schelling::Schelling,
    support::{Folder, assert_grid_matches_components, command, floe, mutated, seeded, wait_until},
    wolf_sheep::WolfSheep,
};
use floe::{
    prelude::*,
    sea::Sea,
    valley::{Player, Valley},
};
use proptest::prelude::*;

fn assert_goes_on<M: Model>(params: M, seed: u64, before: u64, after: u64) {
    let (folder, mut straight) = (Folder::new(), Simulation::new(params, seed).unwrap());
    (0..before).for_each(|_| straight.step());
    straight.save(folder.path().join("s")).unwrap();
    let mut loaded = Simulation::<M>::open(folder.path().join("s")).unwrap();
    (0..after).for_each(|_| [&mut straight, &mut loaded].into_iter().for_each(|run| run.step()));
    assert_eq!(straight.digest(), loaded.digest());
    assert!(straight.means().eq(loaded.means()));
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_loaded_run_goes_on_as_the_straight_one(seed: u64, before in 0..30u64, after in 0..30u64) {
        assert_goes_on(Sea::default(), seed, before, after);
        assert_goes_on(Valley { player: Player::Classic, ..Valley::default() }, seed, before, after);
        assert_goes_on(WolfSheep::default(), seed, before, after);
        assert_goes_on(Schelling::default(), seed, before, after);
        assert_goes_on(ForestFire { size: 30, density: 0.7 }, seed, before, after);
    }
}

#[test]
fn files_of_the_first_format_open_whole() {
    let kept = |name: &str| std::fs::read_to_string(format!("tests/fixtures/{name}")).unwrap();
    // The sea has gained a metric since, and the others keep their means.
    let shown = floe("watch tests/fixtures/sea-v1.save --ticks 0").ok();
    let without_it = shown.replace("  starved 0\n", "\n").replace("starved         0       0\n", "");
    assert_eq!(without_it, kept("sea-v1.txt"));
    let means = floe("run tests/fixtures/sea-v1.save --ticks 1 --json").json();
    let last = |metric: &str| means["final"][metric].as_f64().unwrap();
    assert_eq!(means["mean"]["starved"].as_f64(), Some(last("starved")));
    assert!((means["mean"]["fish"].as_f64().unwrap() - (18.0 * 20.0 + last("fish")) / 21.0).abs() < 1e-9, "{means}");
    assert_eq!(floe("replay tests/fixtures/valley-v1.rec").ok(), kept("valley-v1.txt"));
    let folder = Folder::new();
    ["sweep.json", "runs.csv", "course.csv"]
        .into_iter()
        .for_each(|name| drop(folder.write(name, kept(&format!("sweep-v1/{name}")))));
    assert!(folder.floe("report .").ok().starts_with("Floe 0.1 made these runs"));
    assert_eq!(folder.read("summary.csv"), kept("sweep-v1/summary.csv"));
    let more = "sweep valley --set player=idle --ticks 3 --vary penguins=5,10 --runs 3 --out .";
    folder.floe(more).refused("Floe 0.1.0 made this sweep, and its runs cannot be mixed with new ones");
    assert_eq!(folder.read("runs.csv"), kept("sweep-v1/runs.csv"));
}

#[test]
fn a_save_keeps_its_events_and_takes_what_can_change() {
    let folder = Folder::new();
    folder.write("s.toml", "model = 'sea'\nseed = 1\n[[events]]\ntick = 15\nremove = 'whale'");
    folder.floe("run s.toml --ticks 10 --save s").ok();
    assert_eq!(
        folder.floe("run s --ticks 10 --save s --json").json(),
        folder.floe("run s.toml --ticks 20 --json").json()
    );
    assert_eq!(folder.floe("run s --ticks 1 --set sight=3 --seed 9 --json").json()["seed"], 9);
    folder.floe("run s --set rows=3").refused("`rows` cannot change");
}

#[test]
fn no_file_of_another_kind_is_overwritten() {
    let folder = Folder::new();
    folder.write("s.toml", "model = 'sea'\nticks = 2");
    folder.floe("run s.toml --save save --record film").ok();
    let all = || ["s.toml", "save", "film", "new"].map(|name| folder.bytes(name));
    let before = all();
    for (flags, cause) in [
        ("s.toml --save s.toml", "it is not a save"),
        ("s.toml --record s.toml", "it is not a recording"),
        ("s.toml --series s.toml", "the same file as an input"),
        ("sea --save film", "it is not a save"),
        ("sea --record save", "it is not a recording"),
        ("save --series save", "the same file as an input"),
        ("sea --actors film", "would overwrite a recording"),
        ("sea --save new --record new", "the same file as --save"),
        ("film", "it is a recording, not a save"),
    ] {
        folder.floe(&format!("run {flags}")).refused(cause);
    }
    assert!(all() == before && !folder.path().join("new").exists());
}

#[test]
fn a_damaged_save_is_refused_by_name() {
    let folder = Folder::new();
    folder.floe("run sea --ticks 5 --seed 1 --save good").ok();
    let (good, mut dice) = (folder.bytes("good"), Dice::new(1));
    let with = |place: usize, byte: u8| [&good[..place], &[byte], &good[place + 1..]].concat();
    for (bytes, cause) in [
        (good[..100].to_vec(), "bad: it is cut short"),
        (with(300, !good[300]), "bad: it has been altered"),
        (with(8, 3), "newer format"),
    ] {
        folder.write("bad", bytes);
        folder.floe("run bad").refused(cause);
    }
    assert!(
        Simulation::<Valley>::open(folder.path().join("good"))
            .err()
            .unwrap()
            .to_string()
            .contains("of the model `sea`, not `valley`")
    );
    for _ in 0..2000 {
        let mut bytes = mutated(&good, &mut dice);
        assert!(Simulation::<Sea>::open(folder.write("bad", &bytes)).is_err());
        // The same with the checksum made good, so that the damage reaches the world.
        if let Some((body, sum)) = bytes.get_mut(20..).and_then(|record| record.split_last_chunk_mut()) {
            *sum = xxhash_rust::xxh3::xxh3_64(body).to_le_bytes();
        }
        if let Ok(mut sea) = Simulation::<Sea>::open(folder.write("bad", &bytes)) {
            sea.step();
            assert_grid_matches_components(&sea);
        }
    }
}

#[test]
fn a_recording_plays_what_happened_up_to_its_last_whole_frame() {
    let folder = Folder::new();
    let watched = folder.floe("watch sea --seed 1 --ticks 70 --record good").ok();
    let frames = |output: &str| output.rsplit_once("sea: ").unwrap().0.to_string();
    assert_eq!(frames(&folder.floe("replay good").ok()), frames(&watched));
    let (good, mut dice) = (folder.bytes("good"), Dice::new(1));
    folder.write("bad", &good[..good.len() - 60]);
    assert!(folder.floe("replay bad").ok().ends_with("the recording is cut short after 70 frames\n"));
    for _ in 0..100 {
        folder.write("bad", mutated(&good, &mut dice));
        let ran = folder.floe("replay bad");
        assert!(
            if ran.status == 0 {
                watched.starts_with(&frames(&ran.out))
            } else {
                ran.status == 2 && ran.err.contains("bad: it")
            },
            "{ran:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn however_a_run_is_stopped_a_good_save_is_left() {
    for signal in ["INT", "TERM", "HUP", "KILL", "a closed pipe"] {
        let folder = Folder::new();
        let guard = if signal == "KILL" { "--save-every 1" } else { "" };
        let series = if signal.contains(' ') { "/dev/stdout" } else { "series" };
        let mut run = command(
            folder.path(),
            &format!("run sea --seed 1 --keep-going --ticks 1000000000 --save s --series {series} {guard}"),
        )
        .spawn()
        .unwrap();
        if signal.contains(' ') {
            std::io::Read::read_exact(&mut run.stdout.take().unwrap(), &mut [0; 10]).unwrap();
        } else {
            wait_until(
                || folder.bytes(if signal == "KILL" { "s" } else { "series" }).len() > 1000,
                || "nothing was written".into(),
            );
            crate::support::signal(signal, run.id());
        }
        run.wait().unwrap();
        let saved = folder.floe("run s --ticks 0 --json").json();
        assert_eq!(
            saved["digest"],
            floe(&format!("run sea --seed 1 --keep-going --json --ticks {}", saved["ticks"])).json()["digest"]
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_earlier_save() {
    let folder = Folder::new();
    folder.floe("run sea --ticks 1 --save s").ok();
    let (before, script) =
        (folder.bytes("s"), "trap '' XFSZ; ulimit -f 8; exec \"$0\" run sea --set scale=9 --ticks 1 --save s");
    let ran = std::process::Command::new("sh")
        .args(["-c", script, crate::support::FLOE])
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(ran.status.code() == Some(1) && String::from_utf8_lossy(&ran.stderr).contains("cannot write s"));
    assert_eq!((folder.bytes("s"), folder.path().read_dir().unwrap().count()), (before, 1));
}
