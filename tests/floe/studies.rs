//! Designs, comparisons, sensitivity and calibration: their figures, how often their intervals hold, and their files.

use crate::support::{Folder, floe};
use floe::{
    AnyModel, Start,
    experiment::{Calibrate, Compare, Findings, Method, Observed, Plan, Sensitivity, Shard, report},
    prelude::*,
};
use serde_json::Value;
use std::f64::consts::PI;

params! {
    /// Known functions of three numbers, with noise.
    struct Known {
        /// The first.
        a: f64 = 0.0;
        /// The second.
        b: f64 = 0.0;
        /// The third.
        c: f64 = 0.0;
        /// The standard deviation of the noise.
        noise: f64 = 0.0;
    }
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Errors([f64; 2]);

impl Model for Known {
    const NAME: &str = "known";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.resource::<Errors>();
        model.phases(|mut grid: ResMut<Grid>, known: Res<Known>, mut errors: ResMut<Errors>| {
            errors.0.fill_with(|| known.noise * grid.dice().normal(0.0, 1.0));
        });
        let mut metric = |name, formula: fn(f64, f64, f64, f64, [f64; 2]) -> f64| {
            model.metric(name, "A function.", move |world| {
                let &Known { a, b, c, .. } = world.params();
                formula(a, b, c, world.tick() as f64, world.resource::<Errors>().0)
            });
        };
        metric("ishigami", |a, b, c, _, [error, _]| a.sin() * (1.0 + 0.1 * c.powi(4)) + 7.0 * b.sin().powi(2) + error);
        metric("sum", |a, b, _, _, [error, _]| a + b + error);
        metric("ratio", |a, b, _, _, [_, error]| 10.0 * a / (1.0 + b.abs()) + error);
        metric("growth", |a, b, _, tick, [error, _]| a * (1.0 - (-b * tick / 50.0).exp()) + error);
        model.ticks(1);
    }

    fn shape(&self) -> Shape {
        Shape::new(1, 1)
    }
}

fn known(seed: u64, values: &[(&str, f64)]) -> Start {
    let mut start = Start::of(&AnyModel::of::<Known>().unwrap());
    values.iter().for_each(|&(name, value)| start.set(name, value).unwrap());
    (start.seed, start.threads) = (Some(seed), Some(1));
    start
}

fn found(plan: floe::Result<Plan>) -> Findings {
    let folder = Folder::new();
    plan.unwrap().run_into(folder.path(), Shard::WHOLE, &()).unwrap();
    report(folder.path()).unwrap()
}

fn covers(estimate: &Value, truth: f64) -> bool {
    let [low, high] = [0, 1].map(|end| estimate["interval"][end].as_f64().unwrap());
    (low..=high).contains(&truth)
}

fn ishigami(seed: u64, noise: f64, runs: u64, method: Method) -> Value {
    let vary = ["a", "b", "c"].map(|name| format!("{name}={}..{PI}", -PI)).into();
    let study = Sensitivity {
        metrics: vec!["ishigami".into()],
        runs: Some(runs),
        method,
        ..Sensitivity::new(known(seed, &[("noise", noise)]), vary)
    };
    found(study.plan()).json()["metrics"]["ishigami"].take()
}

const VARIANCE: f64 = 13.8446;
const INDICES: [(&str, &str, f64); 6] = [
    ("a", "first", 0.3139),
    ("b", "first", 0.4424),
    ("c", "first", 0.0),
    ("a", "total", 0.5576),
    ("b", "total", 0.4424),
    ("c", "total", 0.2437),
];

#[test]
fn ishigamis_indices_are_found_and_noise_gets_its_own_share() {
    for noise in [0.0, 2.0] {
        let (found, share) = (ishigami(1, noise, 30_000, Method::Sobol), VARIANCE / (VARIANCE + noise * noise));
        assert!((found["noise"].as_f64().unwrap() - (1.0 - share)).abs() < 0.015, "{found}");
        for (name, index, truth) in INDICES {
            let error = found["parameters"][name][index]["value"].as_f64().unwrap() - truth * share;
            assert!(error.abs() < 0.008 + 0.01 * noise, "{name} {index}: {found}");
        }
    }
}

#[test]
fn sensitivitys_intervals_cover() {
    let (trials, share) = (
        Vec::from_iter((0..100).map(|trial| ishigami(1000 * trial, 1.0, 1536, Method::Sobol))),
        VARIANCE / (VARIANCE + 1.0),
    );
    for (name, index, truth) in INDICES {
        let covered = trials.iter().filter(|found| covers(&found["parameters"][name][index], truth * share)).count();
        println!("{name} {index}: {covered}");
        assert!(covered >= 90, "{name} {index}: {covered}");
    }
}

#[test]
fn screening_ranks_effects_and_credits_none_to_chance() {
    let vary = ["a=0..10", "b=0..1", "c=0..10"].map(String::from).into();
    let study =
        Sensitivity { method: Method::Morris, runs: Some(2000), ..Sensitivity::new(known(1, &[("noise", 1.0)]), vary) };
    let found = found(study.plan()).json()["metrics"]["sum"]["parameters"].take();
    let index = |name: &str, index: &str| found[name][index]["value"].as_f64().unwrap();
    assert!((index("a", "mu") - 10.0).abs() < 1e-3 && (index("b", "mu") - 1.0).abs() < 1e-3, "{found}");
    assert!(index("a", "mu_star") >= index("a", "mu") && index("c", "mu_star") == 0.0, "{found}");
}

#[test]
fn a_comparisons_intervals_cover() {
    let is_covered = |trial: &u64| {
        let worlds = [("calm", 1.0, 1.0), ("wild", 3.0, 4.0)];
        let worlds = worlds.map(|(name, a, noise)| (name.as_ref(), known(100 * trial, &[("a", a), ("noise", noise)])));
        let Findings::Comparison(found) = found(Compare::new(worlds.into()).unwrap().plan()) else {
            panic!("no comparison")
        };
        let difference = found.difference(1, "sum").unwrap();
        (difference.low..=difference.high).contains(&2.0)
    };
    let covered = (0..100).filter(is_covered).count();
    println!("{covered}");
    assert!(covered >= 90, "{covered}");
}

/// How often the intervals cover the values that made the data, and their mean widths.
fn recovered(noise: f64, add_data: impl Fn(&mut Calibrate, Start)) -> [(usize, f64); 2] {
    let (mut dice, mut tallies) = (floe::Dice::new(7), [(0, 0.0); 2]);
    for trial in 0..100 {
        let truth = [dice.uniform(1.0..9.0), dice.uniform(1.0..9.0)];
        let ranges = vec!["a=0..10".into(), "b=0..10".into()];
        let mut search = Calibrate { runs: 1500, ..Calibrate::new(known(10_000 * trial, &[("noise", noise)]), ranges) };
        add_data(&mut search, known(u64::MAX / 2 + trial, &[("a", truth[0]), ("b", truth[1]), ("noise", noise)]));
        let found = search.run(Folder::new().path(), &()).unwrap();
        assert!(found.fits(), "{truth:?}: {found}");
        for (((_, estimate), truth), (covered, width)) in found.parameters.iter().zip(truth).zip(&mut tallies) {
            *covered += usize::from((estimate.low..=estimate.high).contains(&truth));
            *width += (estimate.high - estimate.low) / 100.0;
        }
    }
    println!("{tallies:?}");
    tallies
}

#[test]
fn calibration_recovers_parameters_from_targets() {
    let found = recovered(0.3, |search, truth| {
        let run = truth.run(&Default::default(), &()).unwrap().simulation;
        search.targets = ["sum", "ratio"].map(|name| format!("{name}={}", run.metric(name).unwrap())).into();
    });
    assert!(found.iter().all(|&(covered, width)| covered >= 90 && width < 1.0), "{found:?}");
}

#[test]
fn calibration_recovers_parameters_from_a_series() {
    let found = recovered(0.1, |search, mut truth| {
        let mut points = Vec::new();
        truth.ticks = Some(30);
        truth
            .run_observed(&Default::default(), &(), |run| points.push((run.tick(), run.metric("growth").unwrap())))
            .unwrap();
        search.observed = vec![Observed { metric: "growth".into(), points }];
    });
    assert!(found.iter().all(|&(covered, width)| covered >= 90 && width < 3.0), "{found:?}");
}

#[test]
fn calibration_says_when_nothing_fits_or_the_data_cannot_tell() {
    let said = |target: &str| {
        let ranges = ["a=0..10", "b=0..10", "c=0..10"].map(String::from).into();
        let search = Calibrate { targets: vec![target.into()], ..Calibrate::new(known(1, &[("noise", 0.1)]), ranges) };
        search.run(Folder::new().path(), &()).unwrap().json()
    };
    assert_eq!(said("sum=25")["verdict"], "no_fit");
    let open = said("sum=6");
    assert_eq!((&open["undetermined"][0], &open["trade_offs"][0]["parameters"]), (&"c".into(), &["a", "b"].into()));
}

#[test]
fn the_seas_own_series_fits_and_an_impossible_one_does_not() {
    let folder = Folder::new();
    let status = |name: &str| {
        folder.floe(&format!("calibrate sea --vary fish_spawn_rate=5..30 --observed {name} --runs 500")).status
    };
    for seed in [77, 104, 105] {
        folder.floe(&format!("run sea --set fish_spawn_rate=14 --seed {seed} --ticks 60 --series {seed}.csv")).ok();
        assert_eq!(status(&format!("{seed}.csv")), 0, "{seed}");
    }
    folder.write("wild.csv", "tick,penguins\n10,2500\n20,3000\n30,310\n40,3300\n");
    assert_eq!(status("wild.csv"), 1);
}

#[test]
fn a_study_that_could_only_mislead_is_refused() {
    let folder = Folder::new();
    folder.floe("run sea --ticks 5 --save later").ok();
    for (study, cause) in [
        ("compare sea later --ticks 5", "differ in their first tick"),
        ("compare sea valley", "compare worlds of one model"),
        ("calibrate sea --vary turn_order=fixed,shuffled --target fish=9", "`turn_order` needs a range"),
        ("calibrate sea --vary sight=1..9 --target fish=9 --target fish=20", "`fish` has two targets"),
        ("sensitivity sea --vary sight=1..9 --runs 20", "at least 64"),
    ] {
        folder.floe(study).refused(cause);
    }
    assert_eq!(folder.names(), ["later"]);
}

#[test]
fn threads_shards_and_resuming_change_no_byte_of_a_study() {
    let folder = Folder::new();
    folder.write("few.toml", "model = 'sea'\nparams.whales = 1");
    for (name, study, table, can_shard) in [
        ("c", "compare sea few.toml --vary sight=3,8 --runs 7 --actors", "differences", true),
        ("s", "sensitivity sea --vary whales=0..4 --vary turn_order=fixed,shuffled --runs 100", "indices", true),
        ("w", "sweep sea --vary whales=0..4 --vary sight=1..8 --sample 9 --runs 3 --actors", "actors", true),
        ("f", "calibrate sea --vary fish_spawn_rate=5..30 --target fish=25 --runs 500", "posterior", false),
    ] {
        let run = |out: &str, flags: &str| {
            assert_eq!(folder.floe(&format!("{study} --ticks 20 --out {name}{out} {flags}")).status, 0)
        };
        let tables = |out: &str| ["runs", table].map(|table| folder.read(&format!("{name}{out}/{table}.csv")));
        run("1", "--threads 1");
        run("2", "--threads 3");
        let whole = tables("1");
        assert!(whole[1].lines().count() > 5 && tables("2") == whole, "{study}");
        folder.write(&format!("{name}2/runs.csv"), &whole[0][..whole[0].len() / 2]);
        run("2", "");
        assert!(tables("2") == whole, "{study}");
        if can_shard {
            ["--shard 2/2", "--shard 1/2"].into_iter().for_each(|shard| run("3", shard));
            folder.floe(&format!("report {name}3"));
            assert!(tables("3") == whole, "{study}");
        }
    }
    assert!(
        folder.read("c1/differences.csv").starts_with("treatment,param_sight,metric,runs,mean,sd,low,high\nfew,3,")
    );
    assert!(
        folder
            .read("w1/actors.csv")
            .starts_with("param_whales,param_sight,seed,tick,id,species,row,col,health,kills\n")
    );
}

#[test]
fn rows_are_read_as_people_save_them() {
    let folder = Folder::new();
    let swept = |rows: &str| {
        folder.write("rows.csv", rows);
        let _ = std::fs::remove_dir_all(folder.path().join("out"));
        folder.floe("sweep sea --rows rows.csv --ticks 9 --runs 2 --out out")
    };
    swept("whales,sight\n1,2.5\n3,8\n").ok();
    let clean = folder.read("out/runs.csv");
    assert!(clean.starts_with("param_whales,param_sight,seed") && clean.lines().count() == 5);
    for rows in [
        "\u{feff}Whales;Sight\r\n1;2,5\r\n\r\n3;8\r\n",
        "My design\n\nparam_whales\tparam_sight\n1.0\t2.5\n3\t8\n",
        "whales,sight,Notes\n1,2.5,\"few, blind\"\n3,8,\n",
        ",whales,sight\n0,1,2.5\n1,3,8\n",
    ] {
        swept(rows).ok();
        assert_eq!(folder.read("out/runs.csv"), clean, "{rows}");
    }
    swept(&clean).ok();
    assert!(folder.read("out/runs.csv").starts_with("param_whales,param_sight,seed"));
    swept("whales,sight\n1,2.5\n3,far\n").refused("rows.csv:3");
    swept("whales,sihgt\n1,2.5\n").refused("did you mean `sight`?");
}

#[test]
fn a_sample_fills_each_range_evenly() {
    let folder = Folder::new();
    folder.floe("sweep sea --vary whales=0..3 --vary sight=0..8 --sample 8 --runs 1 --ticks 5 --out a");
    let column = |place| {
        let numbers = folder
            .read("a/runs.csv")
            .lines()
            .skip(1)
            .map(|row| row.split(',').nth(place).unwrap().parse().unwrap())
            .collect::<Vec<f64>>();
        Vec::from_iter(
            std::collections::BinaryHeap::from_iter(numbers.into_iter().map(|number| number as u8)).into_sorted_vec(),
        )
    };
    assert_eq!([column(0), column(1)], [[0, 0, 1, 1, 2, 2, 3, 3], [0, 1, 2, 3, 4, 5, 6, 7]]);
}

/// Each command of the page is run, and must say what the page quotes after it.
#[cfg(unix)]
#[test]
fn the_manuals_study_goes_as_it_says() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios"), folder.path().join("scenarios"))
        .unwrap();
    let (blocks, mut said) = (include_str!("../../docs/study.md").split("```").skip(1).step_by(2), String::new());
    for (language, block) in blocks.filter_map(|block| block.split_once('\n')) {
        match language {
            "sh" => said = folder.sh(&format!("set -e\n{block}")).ok().split_whitespace().collect::<Vec<_>>().join(" "),
            _ => assert!(said.contains(&block.split_whitespace().collect::<Vec<_>>().join(" ")), "{block}\n{said}"),
        }
    }
    assert!(folder.read("fit/report.html").contains("The data fit at"));
    assert!(floe("test scenarios/study").ok().ends_with("1 passed, 0 failed\n"));
}
