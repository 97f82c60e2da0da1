//! The answers drawn from runs: means, curves, verdicts and intervals, and input that would do nothing.

use crate::{
    forest_fire::ForestFire,
    support::{Folder, assert_refused, case, floe, start_of},
    wolf_sheep::WolfSheep,
};
use floe::{AnyModel, Start, experiment::Sweep, prelude::*, sea::Sea};
use serde_json::json;

#[test]
fn a_run_that_ends_early_holds_its_final_values_in_its_means() {
    let folder = Folder::new();
    let result =
        folder.floe("run sea --seed 1 --set fish_spawn_rate=0 --ticks 1000 --burn-in 5 --series s.csv --json").json();
    let series = folder.read("s.csv");
    let column = |place| {
        Vec::from_iter(series.lines().skip(7).map(|row| row.split(',').nth(place).unwrap().parse::<f64>().unwrap()))
    };
    let (penguins, kills) = (column(1), column(3));
    assert!(result["outcome"] == "extinct" && penguins.len() < 100);
    assert_eq!(result["mean"]["penguins"], penguins.iter().sum::<f64>() / 995.0);
    assert_eq!(
        result["mean"]["kills"],
        (kills.iter().sum::<f64>() + (995 - kills.len()) as f64 * kills.last().unwrap()) / 995.0
    );

    let mut sea = Simulation::new(Sea { fish_spawn_rate: 0.0, ..Sea::default() }, 1).unwrap();
    sea.burn_in(5);
    sea.run(1000);
    assert_eq!(result["mean"]["penguins"], sea.mean("penguins").unwrap());
}

#[test]
fn a_run_that_is_meant_to_end_holds_them_only_under_a_limit() {
    let mean = |flags: &str| {
        let result = floe(&format!("run valley --seed 1 --set player=idle --json {flags}")).json();
        [&result["ticks"], &result["mean"]["penguins"], &result["final"]["penguins"]]
            .map(|number| number.as_f64().unwrap())
    };
    let ([ticks, over_the_game, last], [_, held, _]) = (mean(""), mean("--ticks 10000"));
    assert!((held - (ticks * over_the_game + (10_000.0 - ticks) * last) / 10_000.0).abs() < 1e-9);

    let fire = || Simulation::new(ForestFire { size: 9, density: 1.0 }, 1).unwrap();
    let (mut free, mut limited) = (fire(), fire());
    assert_eq!(free.run_to_end(), limited.run(72));
    assert_eq!([free.mean("burning").unwrap(), limited.mean("burning").unwrap()], [8.0, 1.0]);
}

#[test]
fn tune_finds_the_edge_of_a_mean_among_seas_that_die() {
    let answer =
        floe("tune sea --vary fish_spawn_rate=0..25 --goal mean_penguins>=15 --ticks 1000 --runs 500 --json").json();
    assert!(
        answer["verdict"] == "one_range" && (answer["lowest"]["value"].as_f64().unwrap() - 11.75).abs() < 0.3,
        "{answer}"
    );
}

#[test]
fn curves_over_time_fall_as_the_runs_die() {
    for series in ["", "--series --every 7"] {
        let folder = Folder::new();
        folder.floe(&format!("sweep sea --set fish_spawn_rate=0 --ticks 500 --out a {series}")).ok();
        let line = |name: &str| {
            let svg = folder.read(&format!("a/figures/{name}.svg"));
            let points = svg
                .lines()
                .filter(|line| line.contains("<polyline"))
                .max_by_key(|line| line.len())
                .unwrap()
                .split("points=\"")
                .nth(1);
            let points = points
                .unwrap()
                .split('"')
                .next()
                .unwrap()
                .split_whitespace()
                .map(|point| point.split_once(',').unwrap());
            Vec::from_iter(points.map(|(x, y)| [x, y].map(|number| number.parse::<f64>().unwrap())))
        };
        let survived = line("survived-over-time");
        let ([left, top], [right, bottom]) = (survived[0], survived[survived.len() - 1]);
        assert!(bottom - top > 150.0 && survived.iter().any(|[_, y]| top < *y && *y < bottom), "{survived:?}");
        assert!(survived[survived.len() - 2][0] - left < 0.3 * (right - left), "it must reach the limit: {survived:?}");
    }
}

#[test]
fn tune_says_no_only_on_clear_evidence() {
    let tune = |flags: &str| floe(&format!("tune valley --set player=classic --vary notice_chance=0..1 {flags}"));
    for seed in [6001, 12_001, 18_001] {
        let ran = tune(&format!("--goal won>=0.06 --seed {seed} --json"));
        let answer: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
        assert!(
            answer["verdict"] == "one_range" || answer["verdict"] == "unclear" && answer["runs"].as_u64() > Some(1989),
            "{answer}"
        );
    }
    let unclear = tune("--goal won>=0.08 --runs 200");
    assert!(unclear.status == 1 && unclear.out.starts_with("It is unclear which notice_chance"), "{unclear:?}");
    assert!(tune("--goal won>=0.5").out.starts_with("No notice_chance from 0 to 1"));
    assert!(!tune("--goal won>=0.01").ok().contains("In the middle"));
}

#[test]
fn a_flag_that_is_known_to_do_nothing_is_refused() {
    let folder = Folder::new();
    let (map, event) = (case("map.toml"), case("event_at_0.toml"));
    for (command, cause) in [
        (format!("sweep {map} --vary penguins=0,40"), "`penguins` has no effect, because the map decides"),
        (format!("run {map} --set protrusion_density=0.3"), "`protrusion_density` has no effect"),
        (format!("tune {map} --vary penguins=0..40 --goal won>=0.5"), "`penguins` has no effect"),
        (format!("sweep {event} --vary fish_spawn_rate=0,20"), "an event at tick 0 sets it to 15"),
        (format!("sweep {event} --vary fish_spawn_rate=15,20"), "an event at tick 0 sets it to 15"),
        (format!("tune {event}"), "an event at tick 0 sets it to 15"),
        (format!("run {event} --set fish_spawn_rate=14.5"), "an event at tick 0 sets it to 15"),
        ("run sea --set whales=1 --set Whales=3".into(), "gives `whales` two values"),
        ("play --keep-going".into(), "does nothing here"),
    ] {
        folder.floe(&command).refused(cause);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    folder.floe(&format!("run {event} --set fish_spawn_rate=15")).ok();
    folder.floe(&format!("run {map} --set penguin_health=1")).ok();

    let drawn = Sweep::new(start_of::<ForestFire>(case("drawn_forest.toml")).unwrap()).vary("density=0.1,0.9").unwrap();
    assert_refused(drawn.run(&()), "`density` has no effect, because the scenario gives the layer `forest`");
    // The grass is sown by `regrowth`, so that has an effect before the event.
    let mut meadow = start_of::<WolfSheep>(folder.write("m.toml", "[[events]]\ntick = 0\nset.regrowth = 5")).unwrap();
    meadow.set("regrowth", 9).and_then(|()| meadow.simulation()).unwrap();
}

#[test]
fn a_scenario_with_such_input_opens_with_a_warning() {
    let folder = Folder::new();
    folder.write("s.toml", "model = 'valley'\nmap = 'G.@'\n[params]\npenguins = 7");
    for (world, warning) in [
        (
            case("late_event.toml"),
            "late_event.toml:4: the run stops at tick 200, so the event at tick 500 will never happen",
        ),
        ("s.toml".into(), "s.toml:4: `penguins` has no effect"),
    ] {
        let ran = folder.floe(&format!("run {world}"));
        assert!(ran.status == 0 && ran.err.starts_with("warning: ") && ran.err.contains(warning), "{ran:?}");
    }
    folder.floe(&format!("run {} --save s", case("late_event.toml"))).ok();
}

#[test]
fn an_experiment_says_first_that_a_parameter_changed_no_run() {
    let folder = Folder::new();
    let sweep = "sweep sea --ticks 30 --set whales=0 --vary whale_speed=1,2,3 --vary sight=2,8 --runs 3 --out a";
    assert!(folder.floe(sweep).ok().starts_with("`whale_speed` changed no run"));
    assert!(folder.read("a/report.html").contains("<p class=\"warning\">`whale_speed` changed no run"));
    let json = folder.floe("report a --json");
    assert!(
        json.out.starts_with("{\"no_effect\":[\"whale_speed\"],") && json.err.contains("changed no run"),
        "{json:?}"
    );
    let tune = folder.floe("tune sea --ticks 30 --set whales=0 --vary whale_speed=1..9 --goal penguins>=1");
    assert!(tune.ok().starts_with("`whale_speed` changed no run"));
}

#[test]
fn a_save_with_a_models_name_is_not_passed_over() {
    let folder = Folder::new();
    folder.floe("run sea --ticks 3 --save sea").ok();
    folder.floe("run sea").refused("write ./sea for the file");
    assert_eq!(folder.floe("run ./sea --ticks 1 --json").json()["ticks"], 4);
    folder.write("valley", "notes on the valley");
    folder.floe("run valley --ticks 1").ok();
}

#[test]
fn a_result_says_how_to_repeat_it() {
    let folder = Folder::new();
    let result = folder.floe(&format!("run {} --burn-in 9 --json", case("changed_rate.toml"))).json();
    assert_eq!(result["params"]["fish_spawn_rate"], 14.0);
    assert_eq!(result["events"], json!([{ "tick": 100, "set": { "fish_spawn_rate": 20 } }]));
    let keys = ["model", "seed", "params", "events", "burn_in", "keep_going"].map(|key| (key, &result[key]));
    let scenario: serde_json::Value =
        keys.into_iter().chain([("ticks", &result["tick_limit"])]).map(|(key, value)| (key, value.clone())).collect();
    folder.write("again.toml", toml::to_string(&scenario).unwrap());
    assert_eq!(folder.floe("run again.toml --json").json(), result);
}

#[test]
fn a_large_sea_keeps_the_exact_order_unless_asked() {
    let digest = |flags: &str| {
        floe(&format!("run sea --seed 1 --ticks 1 --set scale=31 --json {flags}")).json()["digest"].clone()
    };
    assert!(digest("") == digest("--set exact_order=true") && digest("") != digest("--set exact_order=false"));
}

params! {
    /// Metrics of each kind, which vary widely from seed to seed.
    struct Noisy {
        /// Anything.
        level: f64 = 0.0;
    }
}

impl Model for Noisy {
    const NAME: &str = "noisy";
    type Components = ();

    fn declare(model: &mut Blueprint<Self>) {
        model.metric("count", "", |world| if world.seed() == 1 { 9u32 } else { 0 });
        model.metric("share", "", |world| Share(if world.seed() == 1 { 0.1 } else { 0.99 }));
        model.metric("signed", "", |world| if world.seed() == 1 { 9.0 } else { -0.5 });
        model.metric("untyped", "", |world| if world.seed() == 1 { 0.1 } else { 0.99 });
        model.metric("blinks", "", |world| world.seed() > 1 || world.tick() == 1);
        model.metric("undefined", "", |_| f64::NAN);
        model.ticks(4);
    }

    fn shape(&self) -> Shape {
        Shape::new(1, 1)
    }
}

fn noisy(runs: u64) -> Sweep {
    Sweep { runs, ..Sweep::new(Start::of(&AnyModel::of::<Noisy>().unwrap())) }
}

#[test]
fn an_interval_stays_within_what_its_column_can_be() {
    let [few, more] = [2, 6].map(|runs| noisy(runs).run(&()).unwrap().summary);
    let ends = |summary: &floe::experiment::Summary, column| {
        summary.statistics(0, column).map(|it| (it.low, it.high)).unwrap()
    };
    assert_eq!([ends(&few, "share"), ends(&few, "mean_share"), ends(&few, "mean_blinks")], [(0.0, 1.0); 3]);
    assert_eq!((ends(&few, "count").0, ends(&more, "untyped").1), (0.0, 1.0));
    assert!(ends(&more, "signed").0 < -1.0 && ends(&few, "count").1 > 9.0);
}

#[test]
fn a_range_never_passes_its_end() {
    let sweep = noisy(1).vary("level=0..0.5:0.16666667").unwrap();
    assert_eq!(sweep.vary[0].values(), [0.0, 0.16666667, 0.33333334, 0.5]);
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Reading {
    value: f64,
    floor: f64,
    note: Option<u8>,
}

params! {
    /// One actor whose numbers are not finite.
    struct Undefined {}
}

impl Model for Undefined {
    const NAME: &str = "undefined";
    type Components = (Reading,);

    fn declare(model: &mut Blueprint<Self>) {
        model.species(Species::new(0), "gauge", 'G').starts(|_| 1u32);
        model.metric("nothing", "", |_| f64::NAN);
        model.ticks(0);
    }

    fn shape(&self) -> Shape {
        Shape::new(1, 1)
    }

    fn newborn(&self, _: Species, _: &mut Dice) -> (Reading,) {
        (Reading { value: f64::NAN, floor: f64::NEG_INFINITY, note: None },)
    }
}

#[test]
fn nan_is_spelt_one_way_in_every_table() {
    let folder = Folder::new();
    let [series, actors, out] = ["s.csv", "a.csv", "out"].map(|name| folder.path().join(name));
    let start = Start::of(&AnyModel::of::<Undefined>().unwrap());
    start
        .clone()
        .run(&floe::OutputFiles { series: Some(series), actors: Some(actors), ..Default::default() }, &())
        .unwrap();
    Sweep { runs: 1, ..Sweep::new(start) }.run_into(&out, &()).and_then(|_| floe::experiment::report(&out)).unwrap();
    let last = |name| folder.read(name).lines().last().unwrap().to_string();
    assert_eq!(
        ["s.csv", "a.csv", "out/runs.csv", "out/course.csv", "out/summary.csv"].map(last),
        ["0,NaN", "0,1,gauge,1,1,NaN,-inf,", "1,0,tick_limit,NaN,NaN", "1,0,NaN", "mean_nothing,0,NaN,NaN,NaN,NaN"]
    );
}

#[test]
fn a_table_that_was_saved_again_is_read_and_a_damaged_one_refused() {
    let (folder, sweep) =
        (Folder::new(), "sweep sea --ticks 9 --vary newborns_breed=true,false --vary sight=2.5,3 --out a --runs");
    folder.floe(&format!("{sweep} 2")).ok();
    let (runs, summary) = (folder.read("a/runs.csv"), folder.read("a/summary.csv"));
    let resaved = format!(
        "\u{feff}{}\r\n",
        runs.replace('\n', "\r\n")
            .replace("true", "TRUE")
            .replace(",3,", ",3.0,")
            .replace("tick_limit", "\"tick_limit\"")
    );
    folder.write("a/runs.csv", &resaved);
    folder.write("a/course.csv", folder.read("a/course.csv").replace('\n', "\r\n"));
    folder.floe("report a").ok();
    assert_eq!(folder.read("a/summary.csv"), summary);
    assert_eq!(folder.floe(&format!("{sweep} 3")).status, 0);
    for (damage, cause) in [(",abc,", "runs.csv:2: `ticks` is `abc`"), (",,", "runs.csv:2: `ticks` is empty")] {
        folder.write("a/runs.csv", resaved.replacen(",9,", damage, 1));
        folder.floe("report a").refused(cause);
    }
    folder.write("a/runs.csv", runs.replacen("tick_limit,", "tick_limit,x", 1));
    folder.floe(&format!("{sweep} 3")).refused("runs.csv:2: `penguins` is `x");
    folder.write("a/runs.csv", runs.replace(',', ";"));
    folder.floe("report a").refused("with commas between");
}
