//! `floe run`, `floe params` and plain `floe watch`, as scripts see them.

use crate::support::{command, floe, floe_in};
use serde_json::json;
use std::{fs, io::Read};

#[test]
fn json_holds_the_result_and_a_drawn_seed_repeats_it() {
    let result = floe("run sea --ticks 20 --set Fish-Spawn-Rate=16 --set turn_order=SHUFFLED --json").json();
    let keys: Vec<_> = result.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        [
            "model",
            "seed",
            "ticks",
            "outcome",
            "params",
            "events",
            "tick_limit",
            "burn_in",
            "keep_going",
            "final",
            "mean",
            "digest"
        ]
    );
    assert_eq!(
        [&result["ticks"], &result["outcome"], &result["params"]["turn_order"]],
        [&json!(20), &json!("tick_limit"), &json!("shuffled")]
    );
    let again = format!(
        "run sea --ticks 20 --set fish_spawn_rate=16.0 --set turn_order=shuffled --json --seed {}",
        result["seed"]
    );
    assert_eq!(floe(&again).json(), result);
}

#[test]
fn a_sea_with_no_penguins_ends_at_once_unless_told_to_keep_going() {
    let result = floe("run sea --set penguins=0 --json").json();
    assert_eq!(
        [&result["ticks"], &result["outcome"], &result["mean"]["fish"]],
        [&json!(0), &json!("extinct"), &json!(35)]
    );
    let result = floe("run sea --set penguins=0 --ticks 50 --keep-going --burn-in 40 --json").json();
    assert_eq!(
        [&result["ticks"], &result["outcome"], &result["mean"]["fish"]],
        [&json!(50), &json!("extinct"), &json!(200)]
    );
}

#[test]
fn the_summary_names_the_outcome_the_seed_and_the_best_whales() {
    let summary = floe("run sea --seed 8 --ticks 5 --set scale=4").ok();
    assert!(summary.starts_with("sea: tick_limit after 5 ticks, seed 8,"), "{summary}");
    assert!(summary.contains("the top 20 of 32 whales") && summary.matches("whale ").count() == 20, "{summary}");
}

#[test]
fn tables_agree_with_the_result() {
    let folder = tempfile::tempdir().unwrap();
    let result = floe_in(folder.path(), "run sea --seed 2 --ticks 25 --series s.csv --actors a.csv --json").json();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (series, actors) = (read("s.csv"), read("a.csv"));
    assert!(series.starts_with("tick,penguins,fish,kills,fish_eaten,survived,crowded,starved\n0,20,35,0,0,1,0,0\n"));
    let penguins: Vec<f64> =
        series.lines().skip(2).map(|row| row.split(',').nth(1).unwrap().parse().unwrap()).collect();
    assert_eq!(result["mean"]["penguins"].as_f64(), Some(penguins.iter().sum::<f64>() / 25.0));
    assert!(actors.starts_with("tick,id,species,row,col,health,kills\n25,"));
    assert_eq!(result["final"]["penguins"], actors.matches(",penguin,").count());

    floe_in(folder.path(), "run sea --seed 2 --ticks 25 --series s.csv --every 10").ok();
    assert_eq!(
        read("s.csv").lines().map(|row| row.split(',').next().unwrap()).collect::<Vec<_>>(),
        ["tick", "0", "10", "20", "25"]
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (arguments, cause) in [
        ("see", "did you mean `sea`?"),
        ("sea --set fish_spawnrate=3", "did you mean `fish_spawn_rate`?"),
        ("sea --set rows=0", "`rows` cannot be `0`: it must be a whole number from 1 to 16384"),
        ("sea --set rows=2.5", "whole number"),
        ("sea --set sight=NaN", "`sight` cannot be `NaN`"),
        ("sea --set fish_spawn_rate=-1", "from 0 to"),
        ("sea --set fish_spawn_rate=1e18", "from 0 to"),
        ("sea --set fish_spawn_rate=14,5", "no comma"),
        ("sea --set whale_speed=4000000000", "from 0 to 16384"),
        ("sea --set turn_order=random", "fixed or shuffled"),
        ("sea --set penguins=51", "more than its maximum of 50"),
        ("sea --set rows=3", "57 actors on 51 cells"),
        ("sea --set scale=1000", "17000 × 17000"),
        ("sea --set rows", "NAME=VALUE"),
        ("sea --set \u{1b}[2J=1", "`\\u{1b}[2J`"),
        ("sea --ticks -1", "--ticks"),
        ("sea --every 0", "--every"),
    ] {
        floe(&format!("run {arguments}")).refused(cause);
    }
    floe("watch sea --tps 0").refused("0.001");
}

#[test]
fn nothing_is_written_until_every_output_is_known_to_be_good() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept.csv");
    fs::write(&kept, "precious").unwrap();
    fs::hard_link(&kept, folder.path().join("link.csv")).unwrap();
    floe_in(folder.path(), "run sea --series kept.csv --set rows=0").refused("rows");
    floe_in(folder.path(), "run sea --series kept.csv --actors link.csv").refused("the same file as --series");
    floe_in(folder.path(), "run sea --series new.csv --actors ./new.csv").refused("the same file as --series");
    let failed = floe_in(folder.path(), "run sea --series kept.csv --actors missing/a.csv");
    assert!(failed.status == 1 && failed.err.contains("cannot write missing/a.csv"), "{failed:?}");
    assert_eq!(fs::read_to_string(kept).unwrap(), "precious");
    assert!(!folder.path().join("new.csv").exists());
}

#[test]
fn params_lists_defaults_ranges_species_and_metrics() {
    let listing = floe("params sea").ok();
    let row = |name: &str| {
        listing.lines().find(|line| line.starts_with(name)).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(row("fish_spawn_rate"), "fish_spawn_rate 14.5 0..10000000 yes New fish a tick.");
    assert_eq!((row("whale "), row("kills")), ("whale K".into(), "kills Penguins eaten so far.".into()));
}

#[test]
fn piped_watching_prints_a_frame_a_tick() {
    let frames =
        floe("watch sea --ticks 1 --seed 1 --set rows=1 --set cols=2 --set fish=0 --set whales=0 --set penguins=2")
            .ok();
    let metrics = "penguins 2  fish 0  kills 0  fish_eaten 0  survived 1  crowded 0  starved 0";
    assert!(
        frames.starts_with(&format!("tick 0  {metrics}\nP P\n\ntick 1  {metrics}\nP P\n\nsea: tick_limit")),
        "{frames}"
    );
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let mut child = command(".".as_ref(), "watch sea --keep-going --ticks 100000000").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &*ended.stderr), (Some(0), &b""[..]));
}
