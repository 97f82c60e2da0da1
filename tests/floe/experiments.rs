//! Sweeps, reports and searches, through the program.

use crate::support::{Folder, command, floe, wait_until};
use floe::prelude::*;

const SWEEP: &str = "sweep sea --ticks 40 --vary fish_spawn_rate=13..13.3:0.1 --vary turn_order=fixed,shuffled";

fn tables(folder: &Folder, out: &str) -> [String; 3] {
    ["runs", "series", "summary"].map(|table| folder.read(&format!("{out}/{table}.csv")))
}

#[test]
fn a_sweeps_rows_are_ordered_and_each_is_a_run() {
    let folder = Folder::new();
    let result = folder.floe(&format!("{SWEEP} --runs 3 --seed 5 --series --every 15 --out a --json")).json();
    let [runs, series, summary] = tables(&folder, "a");
    assert!(runs.starts_with("param_fish_spawn_rate,param_turn_order,seed,ticks,outcome,penguins,fish,kills,fish_eaten,survived,crowded,starved,mean_penguins,"));
    let rows: Vec<Vec<&str>> = runs.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(
        (rows.len(), &rows[3][..3], &rows[8][..3]),
        (24, &["13.1", "shuffled", "5"][..], &["13", "fixed", "6"][..])
    );
    let again = floe("run sea --ticks 40 --set fish_spawn_rate=13.1 --set turn_order=shuffled --seed 6 --json").json();
    let numbers = ["final", "mean"]
        .into_iter()
        .flat_map(|part| again[part].as_object().unwrap().values().map(ToString::to_string));
    assert_eq!(rows[11][5..], numbers.collect::<Vec<_>>());
    assert_eq!(
        series.lines().take(6).map(|row| row.split(',').nth(3).unwrap()).collect::<Vec<_>>(),
        ["tick", "0", "15", "30", "40", "0"]
    );
    assert!(summary.starts_with(
        "param_fish_spawn_rate,param_turn_order,metric,runs,mean,sd,low,high\n13,fixed,ticks,3,40,0,40,40\n"
    ));
    assert!(
        summary.contains("\n13,fixed,survived,3,1,0,0.4385")
            && result["summary"][0]["metrics"]["survived"]["high"] == 1
    );
    let page = folder.read("a/report.html");
    assert!(
        ["class=\"lead\"", "To repeat it", "floe sweep sea --ticks 40"].iter().all(|part| page.contains(part))
            && !page.contains("--out")
    );
    assert!(folder.read("a/figures/mean_fish-map.svg").starts_with("<svg"));
}

#[test]
fn threads_shards_and_resuming_change_no_byte() {
    let folder = Folder::new();
    let sweep = |flags: &str| folder.floe(&format!("{SWEEP} --series {flags}"));
    sweep("--runs 6 --out one --threads 1").ok();
    sweep("--runs 2 --out more --threads 5").ok();
    assert!(sweep("--runs 6 --out more").err.contains("16 runs already"));
    sweep("--runs 6 --out shards --shard 2/3").ok();
    let early = folder.floe("report shards");
    assert!(early.status == 1 && early.err.contains("shard 1/3 is missing, shard 3/3 is missing"), "{early:?}");
    ["1/3", "3/3"].into_iter().for_each(|shard| drop(sweep(&format!("--runs 6 --out shards --shard {shard}")).ok()));
    folder.floe("report shards").ok();
    let whole = tables(&folder, "one");
    assert!(tables(&folder, "more") == whole && tables(&folder, "shards") == whole);

    // A kill can leave the runs cut anywhere, and the series anywhere beyond.
    for cut in [0, 10, whole[0].len() / 3, whole[0].len() / 2] {
        folder.write("more/runs.csv", &whole[0][..cut]);
        folder.write("more/series.csv", &whole[1][..whole[1].len() * 3 / 4]);
        assert_eq!((sweep("--runs 6 --out more").status, tables(&folder, "more") == whole), (0, true));
    }
}

#[cfg(unix)]
#[test]
fn a_second_process_is_kept_out_and_a_killed_one_is_resumed() {
    let (folder, sweep) = (Folder::new(), "sweep valley --set player=idle --runs 30000 --out");
    let mut first = command(folder.path(), &format!("{sweep} killed --threads 1")).spawn().unwrap();
    wait_until(|| folder.bytes("killed/runs.csv").len() > 1000, || "no row was written".into());
    crate::support::signal("STOP", first.id());
    assert!(folder.floe(&format!("{sweep} killed")).err.contains("another process is writing"));
    // On Windows and SMB a lock on the table itself would keep out its owner's reading.
    std::fs::File::open(folder.path().join("killed/runs.csv")).unwrap().try_lock().unwrap();
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_eq!((folder.floe(&format!("{sweep} killed")).status, folder.floe(&format!("{sweep} whole")).status), (0, 0));
    assert!(tables(&folder, "killed") == tables(&folder, "whole"));
}

#[test]
fn another_experiment_or_build_is_not_mixed_in() {
    let folder = Folder::new();
    folder.floe(&format!("{SWEEP} --runs 2 --out a")).ok();
    let runs = folder.read("a/runs.csv");
    folder.floe(&format!("{SWEEP} --runs 2 --out a --set whales=3")).refused("`whales` is 2, and here it is 3");
    folder.floe("tune sea --out a").refused("not this command's");
    folder.write("a/runs.csv", runs.replacen("tick_limit", "extinct", 1));
    folder.floe(&format!("{SWEEP} --runs 3 --out a")).refused("this build gives another result for seed 1");
    assert_eq!(folder.floe("report a").status, 0);
    folder.write("runs.csv", "mine");
    folder.floe("sweep sea --out .").refused("it holds `runs.csv`");
}

#[test]
fn a_bad_sweep_is_refused_before_anything_is_written() {
    let folder = Folder::new();
    for (flags, cause) in [
        ("--vary penguins=40..60:10", "with penguins=60: the run would start with 60"),
        ("--vary sight=3..1", "from its lower end"),
        ("--vary sight=1..3:0", "the step must be"),
        ("--vary rows=10..12:0.5", "whole number"),
        ("--vary sight=0..9:0.0000001", "more than the limit"),
        ("--vary sight=1,1.0", "`1` twice"),
        ("--vary sight=1,2 --vary Sight=3", "varied twice"),
        ("--vary sight=1,2 --set sight=3", "is varied, so"),
        ("--vary turn_order=fixed..shuffled", "only a number has a range"),
        ("--shard 0/2", "I from 1 to N"),
    ] {
        folder.floe(&format!("sweep sea {flags}")).refused(cause);
    }
    folder.floe("tune valley").refused("no question of its own");
    folder.floe("tune sea --goal survived>=1").refused("ask for 0.01 or 0.99");
    folder.floe("tune sea --goal survive>=0.5").refused("did you mean `survived`?");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn tuning_finds_the_edges_or_says_that_there_are_none() {
    let (folder, tune) =
        (Folder::new(), "tune sea --ticks 10 --keep-going --set penguins=0 --set fish=0 --vary fish_spawn_rate=0..20");
    let answer = folder.floe(&format!("{tune} --goal mean_fish>=22 --goal fish<=150 --out a --json")).json();
    let is_near = |edge: &str, value: f64| (answer[edge]["value"].as_f64().unwrap() - value).abs() < 0.15;
    assert!(
        is_near("lowest", 4.05)
            && is_near("highest", 15.05)
            && answer["runs"] == folder.read("a/runs.csv").lines().count() - 1,
        "{answer}"
    );
    assert!(folder.read("a/report.html").contains("mean_fish&gt;=22"));
    let none = folder.floe(&format!("{tune} --goal fish>=300"));
    assert!(none.status == 1 && none.out.starts_with("No fish_spawn_rate from 0 to 20 meets fish>=300."), "{none:?}");
}

params! {
    /// A model with a fault in it, and a parameter of text.
    struct Fragile {
        /// Any text.
        label: String = String::new();
    }
}

impl Model for Fragile {
    const NAME: &str = "fragile";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.systems(|grid: Res<Grid>| assert!(grid.seed() != 4, "the model has a fault"));
        model.metric("zero", "<b>Nothing</b>", |_| 0);
        model.ticks(1);
    }

    fn shape(&self) -> Shape {
        Shape::new(1, 1)
    }
}

#[test]
fn a_panic_names_its_run_and_users_text_stays_text() {
    // The test runs itself, to be the model's program.
    if let Ok(runs) = std::env::var("BE_THE_FRAGILE_PROGRAM") {
        let _ = floe::cli::main_with::<Fragile>([
            "fragile",
            "sweep",
            "--vary",
            "label==1+1,<script>\"",
            "--out",
            ".",
            "--runs",
            &runs,
        ]);
        return;
    }
    let folder = Folder::new();
    let sweep = |runs| {
        let mut program = std::process::Command::new(std::env::current_exe().unwrap());
        program
            .args(["a_panic_names_its_run", "--nocapture"])
            .env("BE_THE_FRAGILE_PROGRAM", runs)
            .current_dir(folder.path());
        String::from_utf8(program.output().unwrap().stderr).unwrap()
    };
    sweep("2");
    let page = folder.read("report.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<b>Nothing"));
    assert!(sweep("9").contains("the run with --seed 4 --set label==1+1 panicked: the model has a fault"));
    let runs = folder.read("runs.csv");
    assert!(
        runs.ends_with("\n'=1+1,3,1,tick_limit,0,0\n\"<script>\"\"\",3,1,tick_limit,0,0\n")
            && runs.lines().count() == 7,
        "{runs}"
    );
}
