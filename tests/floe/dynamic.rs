//! A model that is built at run time gets every tool.

use crate::support::{Folder, assert_refused};
use floe::{
    AnyModel, OutputFiles, Recording, Start,
    dynamic::*,
    experiment::{Sweep, Tune, Verdict, report},
    prelude::*,
    scenario::Scenario,
};

const ANT: Species = Species::new(0);

/// Each ant takes a bite of the food under it, and a step.
fn ants() -> AnyModel {
    let mut builder = ModelBuilder::new("ants", "Ants eat.");
    let size = builder.param(NewParam::new("size", 8).range(1, 100));
    let bite = builder.param(NewParam::new("bite", 0.5).about("What an ant takes.").range(0, 4).live());
    let load = builder.field::<f64>("load");
    let caste = builder.field_of::<i64>(ANT, "caste", Kind::Choice(vec!["worker".into(), "queen".into()]));
    let declare = move |model: &mut Blueprint<Dynamic>| {
        model.species(ANT, "ant", 'A').starts(|_| 5u32);
        let (food, _) = model.listed_layer("food", |_, _, _| 100.0);
        model.phases(
            move |mut nest: Stage, mut values: ResMut<Values>, mut layers: ResMut<Layers>, rules: Res<Dynamic>| {
                nest.each(ANT, Order::Shuffled, |nest, ant| {
                    if values.get(ant, caste) == 0 {
                        layers[food][nest.cell(ant)] -= rules.get(bite);
                        values.update(ant, load, |load| load + rules.get(bite));
                        nest.walk(ant, Aim::Random);
                    }
                });
            },
        );
        model.metric("load", "All that they carry.", move |nest| {
            nest.actors(ANT).map(|ant| nest.resource::<Values>().get(ant, load)).sum::<f64>()
        });
        model.ticks(10);
    };
    builder.build(move |rules| Shape::new(rules.get(size) as u32, rules.get(size) as u32), declare).unwrap()
}

#[test]
fn a_run_has_its_files_and_goes_on_from_its_save() {
    let (folder, model) = (Folder::new(), ants());
    let path = |name| Some(folder.path().join(name));
    let (save, record, actors, plot) = (path("a.floe"), path("a.rec"), path("actors.csv"), path("a.svg"));
    let files = OutputFiles { save, record, actors, plot, ..OutputFiles::default() };
    let mut run = Start::of(&model).run(&files, &()).unwrap().simulation;
    assert_eq!(Recording::open(files.record.unwrap()).unwrap().frame_count(), 11);
    let actors = folder.read("actors.csv");
    assert!(actors.contains(",load,caste\n") && actors.matches(",worker\n").count() == 5, "{actors}");
    assert!(folder.read("a.svg").contains("load"));
    let mut loaded = Start::open(files.save.unwrap(), &[model]).unwrap().simulation().unwrap();
    assert_eq!((loaded.run(5), loaded.digest(), loaded.metric("load").unwrap()), (run.run(5), run.digest(), 37.5));
}

#[test]
fn a_scenario_sets_and_checks_its_parameters_and_fields() {
    let text = |load| {
        format!(
            "model = 'ants'\nparams = {{ bite = 2 }}\nmap = '''\nA .\n. .\n'''\n\
             [[actors]]\nspecies = 'ant'\nat = [2, 2]\ncaste = 'queen'\nload = 1\n\
             [[steps]]\nticks = 3\nexpect = {{ load = {load} }}\n"
        )
    };
    let folder = Folder::new();
    let check = |load| Scenario::read(folder.write("a.toml", text(load)), &[ants()]).unwrap().check(None).unwrap();
    assert!(check(7).failure.is_none() && check(8).failure.is_some());
    assert_refused(Start::of(&ants()).set("bite", 5), "bite");
}

#[test]
fn it_can_be_swept_reported_on_and_tuned() {
    let folder = Folder::new();
    Sweep::new(Start::of(&ants())).vary("bite=1,2").unwrap().run_into(folder.path(), &()).unwrap();
    let floe::experiment::Findings::Sweep(summary) = report(folder.path()).unwrap() else { panic!("it is a sweep") };
    assert_eq!([0, 1].map(|combination| summary.statistics(combination, "load").unwrap().mean), [50.0, 100.0]);
    let (vary, goals) = (Some("bite=0..4".into()), vec!["load>=75".into()]);
    let answer = Tune { vary, goals, ..Tune::new(Start::of(&ants())) }.run(None, &()).unwrap();
    assert!(answer.verdict == Verdict::OneRange && (answer.ranges[0][0].as_ref().unwrap().at.value - 1.5).abs() < 0.05);
}

#[test]
fn it_has_the_command_line() {
    let folder = Folder::new();
    let series = folder.path().join("series.csv");
    let arguments = ["ants", "run", "--set", "bite=2", "--seed", "1", "--json", "--series", series.to_str().unwrap()];
    assert_eq!(floe::cli::main_of(Ok(vec![ants()]), arguments), ExitCode::SUCCESS);
    assert!(folder.read("series.csv").ends_with("10,100\n"), "{}", folder.read("series.csv"));
}
