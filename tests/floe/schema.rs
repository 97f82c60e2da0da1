//! The schema for editors, beside the reader.

use crate::support::{Folder, floe};

/// Whether the model's schema takes a scenario.
fn checker(model: &str) -> impl Fn(&str) -> bool {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:scenario", floe(&format!("params {model} --schema")).json()).unwrap();
    let schema = compiler.compile("urn:scenario", &mut schemas).unwrap();
    move |text| schemas.validate(&toml::from_str(text).unwrap(), schema).is_ok()
}

#[test]
fn it_takes_every_shipped_scenario() {
    let (sea, valley) = (checker("sea"), checker("valley"));
    for path in floe::scenario::find_scenarios("scenarios".as_ref()).unwrap() {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(sea(&text) != valley(&text), "{}", path.display());
    }
    assert!(sea(&floe("params sea --toml").ok()));
}

#[test]
fn it_refuses_what_the_reader_does() {
    let (folder, takes) = (Folder::new(), checker("valley"));
    let king = "[[actors]]\nspecies = 'king'\nat = [1, 1]";
    assert!(!takes("seed = 1") && takes(&format!("model = 'valley'\n{king}\nhealth = 100")));
    for lines in [
        "runs = 0",
        "runs = 2000000",
        "map = 'G?'",
        "map = ''",
        "save = 's'\nmap = 'G@'",
        "[[actors]]\nspecies = 'king'",
        "[[actors]]\nspecies = 'king'\nat = [0, 1]",
        &format!("{king}\ncount = 0"),
        &format!("{king}\ncount = 2\nname = 'pip'"),
        &format!("{king}\nhealth = 101"),
        &format!("{king}\nhealth = 'good'"),
        "[[events]]\ntick = 1",
        "[[events]]\nremove = 'king'\nadd.species = 'king'",
        "[[events]]\ntick = 1\nadd = { count = 1 }",
        "[[events]]\ntick = 1\nset.rows = 3",
        "[[steps]]\nticks = 0\ninput.move = 'n'",
        "[[steps]]\ninput.move = 'up'",
        "[[steps]]\nexpect.penguins = {}",
        "[[steps]]\nexpect_actors = [{}]",
        "[[steps]]\nexpect_actors = [{ health = { min = 'x' } }]",
    ] {
        let text = format!("model = 'valley'\n{lines}");
        folder.write("s.toml", &text);
        assert!(folder.floe("run s.toml --ticks 0").status == 2 && !takes(&text), "{lines}");
    }
}
