//! The table of every birth and death.

use crate::support::Folder;
use std::collections::BTreeMap;

#[test]
fn every_life_is_there_with_its_parent_and_its_killer() {
    let folder = Folder::new();
    let run = |flags: &str| folder.floe(&format!("run sea --seed 1 --ticks 300 --json {flags}")).json();
    let (result, table) = (run("--lives lives.csv"), folder.read("lives.csv"));
    assert_eq!(result, run(""));
    assert!(table.starts_with("id,species,parent,born,died,cause,by\n"));
    let rows = table.lines().skip(1).map(|row| <[&str; 7]>::try_from(Vec::from_iter(row.split(','))).unwrap());
    let lives = BTreeMap::from_iter(rows.map(|row| (row[0], row)));
    assert_eq!((lives.len(), lives.contains_key(&*lives.len().to_string())), (table.lines().count() - 1, true));
    let species = |id: &str| lives.get(id).map_or("", |life| life[1]);
    let mut kinds = BTreeMap::new();
    for &[_, own, parent, born, died, cause, by] in lives.values() {
        assert_eq!(species(parent), if own == "penguin" && born != "0" { "penguin" } else { "" });
        *kinds.entry((own, died.is_empty(), cause, species(by))).or_insert(0) += 1;
    }
    let last = |metric: &str| result["final"][metric].as_u64().unwrap();
    let expected = [
        (("fish", false, "eaten", "penguin"), last("fish_eaten")),
        (("fish", true, "", ""), last("fish")),
        (("penguin", false, "eaten", "whale"), last("kills")),
        (("penguin", true, "", ""), last("penguins")),
        (("whale", true, "", ""), 2),
    ];
    assert_eq!(kinds, expected.into());
    assert!(
        lives.values().any(|life| life[1] == "penguin" && life[3] == life[4]),
        "none died in the tick of its birth"
    );
}

#[test]
fn an_event_is_a_cause_and_a_save_splits_nothing() {
    let folder = Folder::new();
    folder.write("cull.toml", "model = 'sea'\nseed = 1\nevents = [{ tick = 30, remove = 'whale' }]");
    folder.floe("run cull.toml --ticks 40 --lives whole.csv").ok();
    assert_eq!(folder.read("whole.csv").matches(",whale,,0,30,event,\n").count(), 2);
    folder.floe("run cull.toml --ticks 20 --lives parts.csv --save half").ok();
    folder.floe("run half --ticks 20 --lives parts.csv").ok();
    assert_eq!(folder.read("parts.csv"), folder.read("whole.csv"));
}
