//! Every tool, in continuous space, on a network and with no space.

use crate::{
    ants::Colony,
    epidemic::Epidemic,
    flocking::Flock,
    points::{DEBT, FRIEND, Plane},
    support::{Folder, assert_refused, start_of},
    wealth::Wealth,
};
use floe::{AnyModel, OutputFiles, Recording, Start, prelude::*, scenario::Scenario};

fn assert_has_every_file<M: Model>(params: &[(&str, u32)], columns: &str) -> Folder {
    let (folder, mut start) = (Folder::new(), Start::of(&AnyModel::of::<M>().unwrap()));
    params.iter().for_each(|&(name, value)| start.set(name, value).unwrap());
    (start.ticks, start.keep_going) = (Some(70), true);
    let path = |name| Some(folder.path().join(name));
    let (save, record, actors, plot) = (path("a.save"), path("a.rec"), path("actors.csv"), path("a.svg"));
    let links = path("links.csv").filter(|_| start.model().link_kinds().count() > 0);
    let mut run = start
        .run(&OutputFiles { save, record, actors, links, plot, ..OutputFiles::default() }, &())
        .unwrap()
        .simulation;
    assert_eq!(folder.read("actors.csv").lines().next(), Some(columns));
    let mut recording = Recording::open(path("a.rec").unwrap()).unwrap();
    recording.seek(70).unwrap();
    assert!(*recording.current() == run.frame());
    recording.draw_gif(&path("a.gif").unwrap(), 35.try_into().unwrap(), 5.0, &()).unwrap();
    assert!(folder.bytes("a.gif").starts_with(b"GIF89a"));
    let mut loaded = Simulation::<M>::open(path("a.save").unwrap()).unwrap();
    assert!(loaded.frame() == run.frame());
    assert_eq!((loaded.run(10), loaded.digest()), (run.run(10), run.digest()));
    folder
}

#[test]
fn each_space_has_its_tables_its_save_and_its_recording() {
    assert_has_every_file::<Flock>(&[], "tick,id,species,row,col,x,y,heading,velocity,seen");
    assert_has_every_file::<Colony>(&[], "tick,id,species,row,col,x,y,heading,laden");
    assert!(
        assert_has_every_file::<Wealth>(&[], "tick,id,species,coins")
            .read("a.svg")
            .contains("Actors by coins, at tick 70")
    );
    let folder = assert_has_every_file::<Epidemic>(&[("people", 60)], "tick,id,species,state");
    assert!(folder.read("links.csv").starts_with("tick,kind,from,to,weight\n70,contact,1,"));
    let read_back = folder.write("a.toml", "[[links]]\nfile = 'links.csv'\nspecies = 'person'");
    let [again, saved] = [read_back, folder.path().join("a.save")]
        .map(|path| links(&Simulation::<Epidemic>::open(path).unwrap(), FRIEND));
    assert_eq!((again.len(), &again), (300, &saved));
}

#[test]
fn names_that_differ_only_in_case_get_a_warning() {
    let folder = Folder::new();
    folder.write("edges.csv", "from,to\nann,bob\nAnn,cy\n");
    let start =
        start_of::<Epidemic>(folder.write("a.toml", "[[links]]\nfile = 'edges.csv'\nspecies = 'person'")).unwrap();
    assert!(start.warnings(None)[0].ends_with("`ann` and `Ann` differ only in case, and are two actors"));
}

fn links(simulation: &floe::AnySimulation, kind: LinkKind) -> Vec<(u64, u64, f64)> {
    let grid = simulation.grid();
    grid.links(kind).map(|(from, to, weight)| (grid.id(from).number(), grid.id(to).number(), weight)).collect()
}

const THREE: &str = "[[actors]]\nname = 'Ann'\nspecies = 'red'\nx = 1.5\ny = 2.25\nheading = 90\naim = [0.5, 1]\n\
                     [[actors]]\nname = 'bob'\nspecies = 'blue'\nat = [1, 1]\n\
                     [[actors]]\nname = 'cy'\nspecies = 'blue'\nx = 9\ny = 0\n";

fn failure(script: &str) -> Option<String> {
    let (folder, models) = (Folder::new(), [AnyModel::of::<Plane>().unwrap()]);
    let links = "[[links]]\nkind = 'friend'\nfrom = 'bob'\nto = 'ann'\n[[links]]\nkind = 'debt'\nfrom = 'cy'\nto = 'ann'\nweight = 2.5\n";
    let mut scenario =
        Scenario::read(folder.write("a.toml", format!("{THREE}{links}[[steps]]\n{script}")), &models).unwrap();
    let again = start_of::<Plane>(folder.write("b.toml", scenario.start.to_toml().unwrap())).unwrap();
    assert_eq!(again.simulation().unwrap().digest(), scenario.start.simulation().unwrap().digest());
    scenario.check(None).unwrap().failure
}

#[test]
fn a_scenario_places_points_links_actors_and_expects_both() {
    let script = "expect_actors = [{ name = 'ann', x = 1.5, y = { min = 2 }, heading = 90, at = [3, 2], aim = [0.5, 1] }]\n\
                  expect_links = [{ kind = 'friend', from = 'ann', to = 'bob' }, { kind = 'debt', from = 'ann', count = 0 }]";
    assert_eq!(failure(script), None);
    let either_way = "expect_links = [{ kind = 'friend', from = 'bob', to = 'ann' }, { kind = 'friend', to = 'ann' }, \
                      { kind = 'friend', from = 'ann', to = 'ann', count = 0 }, { kind = 'debt', count = 1 }]";
    assert_eq!(failure(either_way), None);
    assert!(failure("expect_actors = [{ name = 'bob', x = 1 }]").unwrap().contains("x 0.5, y 0.5, heading 0"));
    let miss = failure("expect_links = [{ kind = 'debt', to = 'ann', weight = 2 }]").unwrap();
    assert!(
        miss.contains("debt links to `Ann` with weight 2: expected at least 1, found 0") && miss.contains("weight 2.5"),
        "{miss}"
    );
}

#[test]
fn a_bad_point_or_link_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.write("edges.txt", "ann bob\nbob dan\n");
    for (text, cause) in [
        ("[[actors]]\nspecies = 'red'\nx = nan\ny = 1", "a.toml:19: `x` cannot be `nan`"),
        ("[[actors]]\nspecies = 'red'\nx = 10\ny = 1", "a.toml:17: the point is not in the world"),
        ("[[actors]]\nspecies = 'red'\nx = 1", "either `x` and `y` or `at`"),
        ("[[links]]\nfrom = 'ann'\nto = 'bob'", "say which kind of link"),
        (
            "[[links]]\nkind = 'debt'\nfrom = 'ann'\nto = 'bobb'",
            "a.toml:20: there is no actor named `bobb`; did you mean `bob`?",
        ),
        ("[[links]]\nkind = 'debt'\nfrom = 'ann'\nto = 'ann'", "cannot be linked to itself"),
        ("[[links]]\nkind = 'debt'\nfile = 'edges.txt'", "edges.txt:2: no actor is named `dan`"),
    ] {
        assert_refused(
            start_of::<Plane>(folder.write("a.toml", format!("{THREE}{text}"))).and_then(|start| start.simulation()),
            cause,
        );
    }
}

fn edge_list(text: &str) -> floe::Result<Vec<(u64, u64, f64)>> {
    let folder = Folder::new();
    folder.write("edges", text);
    let plane =
        Simulation::<Plane>::open(folder.write("a.toml", "[[links]]\nkind = 'debt'\nfile = 'edges'\nspecies = 'red'"))?;
    Ok(links(&plane, DEBT))
}

#[test]
fn an_edge_list_is_read_as_any_tool_writes_it() {
    for text in [
        "0 1 {'weight': 0.5}\n2 0 {}\n",
        "0 1 {'colour': 'red, dark', 'weight': np.float64(0.5)}\n2 0 {'colour': 'blue'}\n",
        "# a comment\n0 1 0.5\n\n2 0 1\n",
        "ann bob 0.5\ncy ann\n",
        ",source,target,weight\n0,0.0,1.0,0.5\n1,2.0,0.0,1.0\n",
        "\"\",\"from\",\"to\",\"weight\"\n\"1\",\"Ann Lee\",\"Bob, Jr\",0.5\n\"2\",\"Cy\",\"Ann Lee\",1\n",
        "\u{feff}My survey;;\r\n;;\r\nWeight;Target;Source\r\n0,5;bob;ann\r\n1;ann;cy\r\n",
        "lender\tborrower\tsum\n7\t8\t0.5\n10\t7\t1\n",
    ] {
        assert_eq!(edge_list(text).unwrap(), [(1, 2, 0.5), (3, 1, 1.0)], "{text}");
    }
    assert_eq!(edge_list("lender,borrower\n1,2\n").unwrap(), [(1, 2, 1.0)]);
    assert_refused(edge_list("lender,borrower\nann,bob\n"), "edges:1: this row may be a header or a link");
    assert_refused(edge_list("1 2 0.5\n1 2 0.7\n"), "edges:2: this link has the weight 0.7, and was given 0.5 before");
    assert_refused(edge_list("1 2\n3\n"), "edges:2: a link needs two names");
    assert_refused(edge_list("1 2 3\n2 3 x\n"), "edges:2: the weight `x`");
    assert_refused(edge_list("0 1 0 0\n1 0 1 0\n"), "edges:1: this row has 4 fields");
}
