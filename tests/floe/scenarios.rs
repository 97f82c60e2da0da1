//! Scenario files: those that state the rules, and how any is read.

use crate::{
    forest_fire::ForestFire,
    support::{Folder, assert_grid_matches_components, floe, mutated},
    wolf_sheep::WolfSheep,
};
use floe::{prelude::*, sea::Sea, valley::Valley};

#[test]
fn every_rule_of_the_sea_holds() {
    assert!(floe::assert_scenarios::<Sea>("scenarios/sea") > 30);
}

#[test]
fn every_rule_of_the_valley_holds() {
    assert!(floe::assert_scenarios::<Valley>("scenarios/valley") > 15);
}

#[test]
fn the_scenarios_for_fun_hold_too() {
    assert!(floe("test scenarios/fun").ok().ends_with("3 passed, 0 failed\n"));
}

const CLEAN: &str = r#"model = "sea"
seed = 4
ticks = 30
keep_going = true
map = """
F . P
. K .
"""
[params]
fish_spawn_rate = 2.0
turn_order = "shuffled"
[[actors]]
species = "penguin"
at = [1, 3]
health = 50
[[events]]
tick = 3
set = { whale_speed = 1 }
add = { species = "penguin", count = 2 }
"#;

#[test]
fn a_file_as_people_type_it_gives_the_clean_ones_result() {
    let folder = Folder::new();
    let result = |text: &str| {
        folder.write("s.toml", text);
        folder.floe("run s.toml --json").json()
    };
    let clean = result(CLEAN);
    assert_eq!(
        (&clean["ticks"], &clean["params"]["rows"], &clean["params"]["whale_speed"]),
        (&30.into(), &2.into(), &3.into())
    );
    for (from, to) in [
        ("model = \"sea\"", "\u{feff}Model = \"Sea\""),
        ("\n", " \t\r\n"),
        (" = ", "\t=\t"),
        ("F . P\n. K .", "\n    F.P\n\t.  K .\n\n"),
        ("fish_spawn_rate = 2.0", "Fish-Spawn-Rate = 2"),
        ("true", "True"),
        ("\n", "\r"),
        (" = ", " =\u{a0}"),
        ("model = \"sea\"", "```toml\nmodel = “ｓｅａ”"),
        ("ticks = 30", "ticks = '30'"),
        ("shuffled", "SHUFFLED"),
        ("species = \"penguin\"", "SPECIES = \"Penguin\""),
        ("health = 50", "Health = 50.0"),
        ("[params]", "[Params]\nrows = 2"),
    ] {
        assert_eq!(result(&CLEAN.replace(from, to)), clean, "{to}");
    }
}

#[test]
fn a_faulty_file_is_refused_with_its_line_and_the_cause() {
    let folder = Folder::new();
    for (from, to, cause) in [
        ("seed = 4", "sede = 4", "s.toml:2: there is no key `sede`; did you mean `seed`?"),
        ("seed = 4", "seed = 4\nSeed = 5", "s.toml:3: `Seed` is given twice"),
        ("seed = 4", "seed = -4", "s.toml:2: `seed` cannot be `-4`"),
        (". K .", ". K", "s.toml:7: the map is ragged"),
        (". K .", ". k .", "s.toml:7: the map has the unknown glyph `k`"),
        ("[1, 3]", "[3, 3]", "s.toml:12: (3, 3) is off the grid"),
        ("[1, 3]", "[1, 1]", "s.toml:12: (1, 1) is taken"),
        ("2.0", "2,5", "s.toml:10: there is a decimal comma"),
        ("2.0", "nan", "s.toml:10: `fish_spawn_rate` cannot be `nan`"),
        ("50", "500", "s.toml:12: `health` cannot be 500"),
        ("[params]", "[params]\ncols = 4", "s.toml:6: the map is 2 × 3 cells, and `cols` must agree"),
        ("[params]", "[params]\npenguins = 9", "`penguins` must agree"),
        ("[params]", "[params]\nscale = 2", "`scale` must agree"),
        ("whale_speed = 1", "whales = 1", "s.toml:18: `whales` cannot change once a run has begun"),
        ("[[events]]", "[events]", "`events` cannot be"),
        ("count = 2 }", "count = 2 }\n[[steps]]\ninput = { move = 'n' }", "s.toml:21: `sea` takes no input"),
        ("seed = 4", &format!("seed = {}", "[".repeat(100_000)), "s.toml:2: "),
    ] {
        folder.write("s.toml", CLEAN.replace(from, to));
        folder.floe("run s.toml").refused(cause);
    }
    folder.write("s.toml", b"model = 'sea'\n# caf\xe9");
    folder.floe("run s.toml").refused("s.toml:2: this is not UTF-8");
    folder.floe("run missing.toml").refused("missing.toml: there is no such file");
}

#[test]
fn a_mutated_scenario_is_refused_or_makes_a_sound_world() {
    let (folder, mut dice) = (Folder::new(), Dice::new(1));
    let opened = (0..1500)
        .filter_map(|_| Simulation::<Sea>::open(folder.write("s.toml", mutated(CLEAN.as_bytes(), &mut dice))).ok());
    let sound = opened.map(|mut sea| (sea.run(5), assert_grid_matches_components(&sea))).count();
    assert!((50..1000).contains(&sound), "{sound}");
}

#[cfg(unix)]
#[test]
fn a_failure_says_where_and_what_and_how_to_see_it() {
    let folder = Folder::new();
    let steps = "[[steps]]\ninput = { move = 'e', throw = 'ge', noticed = true }\nexpect = { penguins = 0 }\nexpect_map = 'G@.'";
    folder.write("a b.toml", format!("model = 'valley'\nseed = 7\nmap = 'G@.'\n{steps}"));
    let ran = folder.floe("test .");
    let report = "FAILED ./a b.toml:6: step 1, tick 1, seed 7\n  penguins: expected 0, found 1\n\
        FAILED ./a b.toml:7: step 1, tick 1, seed 7\n  expected     found\n  [G][@][.]    [.][G][@]\n  see it: ";
    assert!(ran.status == 1 && ran.out.starts_with(report), "{}", ran.out);
    assert!(ran.out.ends_with(" test './a b.toml' --watch --seed 7\n0 passed, 1 failed\n"), "{}", ran.out);
}

#[test]
fn nothing_to_check_is_no_pass() {
    let folder = Folder::new();
    folder.floe("test .").refused("there is no scenario");
    folder.write("s.toml", "model = 'sea'\n[[steps]]\nticks = 3");
    folder.floe("test s.toml").refused("it expects nothing");
    folder.write("s.toml", "model = 'sea'\nmap = 'F.'\n[[steps]]\nexpect.penguins = 0");
    assert!(folder.floe("test s.toml").out.contains("could run no tick, because the run had ended: extinct"));
}

#[test]
fn the_starting_file_runs_at_the_defaults_and_the_schema_knows_its_keys() {
    let folder = Folder::new();
    for model in ["sea", "valley"] {
        folder.write("s.toml", floe(&format!("params {model} --toml")).ok());
        let result = floe(&format!("run {model} --seed 1 --ticks 2 --json")).json();
        assert_eq!(folder.floe("run s.toml --seed 1 --ticks 2 --json").json(), result);
        let schema = floe(&format!("params {model} --schema")).json();
        assert!(
            schema["definitions"]["Params"]["properties"]
                .as_object()
                .unwrap()
                .keys()
                .eq(result["params"].as_object().unwrap().keys())
        );
    }
}

#[test]
fn layers_are_drawn_typed_or_read_from_a_spreadsheet() {
    let folder = Folder::new();
    let fire = "map = '*T.T'\n[[steps]]\nexpect_map = '#*.T'\nexpect_layers.forest = [[3, 2, 0, 1]]";
    floe::assert_scenarios::<ForestFire>(folder.write("fire.toml", fire));
    let grass = folder.write(
        "grass.toml",
        "map = '''\n..\n..'''\nlayers.grass = 'g.csv'\n[[steps]]\nexpect_layers.grass = [[0, 1], [2, 0]]",
    );
    for csv in ["1,2\n3,0", "1;2\n3;0", "a,b\n1,2\n3,0", "\u{feff}\"1\", 2.0,,\r\n\r\n3,0,,\r\n,,,\r\n"] {
        folder.write("g.csv", csv);
        floe::assert_scenarios::<WolfSheep>(&grass);
    }
    for (csv, cause) in [
        ("1,2\n3", "g.csv:2: this row has 1 number"),
        ("1,2\r\n\r\n3,0.5\r\n", "g.csv:3: the cell (2, 2), in row 2 and column 2: the layer `grass` cannot hold 0.5"),
        ("1,2", "grass.toml:4: the layer has 1 row"),
    ] {
        folder.write("g.csv", csv);
        let error = Simulation::<WolfSheep>::open(&grass).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_field_may_be_a_number_in_quotes() {
    let folder = crate::support::Folder::new();
    let digests = ["7", "'7'"].map(|health| {
        folder
            .write("s.toml", format!("model = 'sea'\n[[actors]]\nspecies = 'fish'\nat = [1, 1]\nhealth = {health}\n"));
        folder.floe("run s.toml --seed 1 --ticks 0 --json").json()["digest"].clone()
    });
    assert_eq!(digests[0], digests[1]);
}
