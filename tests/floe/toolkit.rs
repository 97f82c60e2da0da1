//! Distributions, the dice, layers and set-up.

use crate::{
    points::{BLUE, RED, plane},
    support::{Folder, assert_even, assert_refused, start_of},
};
use floe::{AnyModel, Distribution, OutputFiles, Start, prelude::*};

/// Checks whole draws against their chances by χ², over the values that should come at least 20 times.
#[track_caller]
fn assert_chances(ln_chance: impl Fn(f64) -> f64, mut draw: impl FnMut(&mut Dice) -> u32) {
    let (mut dice, mut seen) = (Dice::new(1), vec![0.0; 3000]);
    (0..200_000).for_each(|_| seen[draw(&mut dice) as usize] += 1.0);
    let pairs = (0..).zip(seen).map(|(value, seen)| (seen, 200_000.0 * ln_chance(value.into()).exp()));
    let misses =
        Vec::from_iter(pairs.filter(|pair| pair.1 > 20.0).map(|(seen, due): (f64, f64)| (seen - due).powi(2) / due));
    let (sum, freedom) = (misses.iter().sum::<f64>(), misses.len() as f64);
    assert!(freedom > 2.0 && sum < freedom + 4.0 * (2.0 * freedom).sqrt(), "χ² is {sum} on {freedom}");
}

#[test]
fn draws_have_their_distributions() {
    let ln_factorial = |count: f64| math::ln_gamma(count + 1.0);
    for mean in [0.3, 9.9, 10.0, 55.5, 1500.0f64] {
        assert_chances(|count| count * mean.ln() - mean - ln_factorial(count), |dice| dice.poisson(mean));
    }
    for (trials, chance) in [(5u32, 0.3f64), (20, 0.5), (100, 0.93), (2500, 0.4), (1_000_000, 1e-6)] {
        let (all, ways) = (f64::from(trials), |all: f64, count: f64| {
            ln_factorial(all) - ln_factorial(count) - ln_factorial(all - count)
        });
        let ln_chance = |count: f64| ways(all, count) + count * chance.ln() + (all - count) * (1.0 - chance).ln();
        assert_chances(ln_chance, |dice| dice.binomial(trials, chance));
    }
    let below = |x: f64| math::erf((x - 100.0) / 7.0 / 2f64.sqrt()) / 2.0;
    assert_chances(|x| (below(x + 1.0) - below(x)).ln(), |dice| dice.normal(100.0, 7.0) as u32);
    assert_chances(|x| -x / 8.0 + (1.0 - (-1f64 / 8.0).exp()).ln(), |dice| dice.exponential(8.0) as u32);
    assert_chances(
        |x| if x < 5.0 { (x / 10.0).ln() } else { f64::MIN },
        |dice| dice.weighted([0.0, 1.0, 2.0, 3.0, 4.0]).unwrap() as u32,
    );
    let mut dice = Dice::new(2);
    assert_even(8, || (dice.direction().angle() / 45.0) as u8);
    assert_even(24, || dice.sample(&[1, 2, 3, 4], 3));
    assert_eq!(
        (dice.weighted([0.0]), dice.poisson(0.0), dice.binomial(9, 1.0), dice.sample(&[1], 5)),
        (None, 0, 9, vec![1])
    );
}

#[test]
fn draws_and_functions_never_change() {
    let mut dice = Dice::new(1);
    let drawn =
        (dice.normal(0.0, 1.0), dice.exponential(1.0), dice.poisson(3.0), dice.poisson(99.0), dice.binomial(99, 0.4));
    let computed = (math::exp(0.7), math::ln(0.7), math::sin(1e3), math::powf(0.7, 2.3), dice.distinct_below(99, 2));
    assert_eq!(drawn, (0.7537964024750939, 4.175891314111797, 4, 86, 43));
    assert_eq!(
        computed,
        (2.0137527074704766, -0.35667494393873245, 0.8268795405320025, 0.44027648647741346, vec![52, 20])
    );
}

#[test]
fn a_random_actor_is_picked_from_the_list_of_them_whatever_slots_are_free() {
    plane(5, 5, false).act(|world| {
        world.scatter(RED, 300);
        world.scatter(BLUE, 3);
        for round in 0..3000 {
            let (all, mut dice) = (Vec::from_iter(world.actors(Group::ALL)), world.dice().clone());
            let actor = world.random_actor(Group::ALL).unwrap();
            assert_eq!(actor, dice.pick(&all));
            if (round / 250 % 2 == 0) == (round % 9 > 0) { world.remove(actor) } else { _ = world.scatter(RED, 2) }
        }
    });
    plane(5, 5, false).act(|world| {
        let alone = world.place(RED, Cell::new(1, 1)).unwrap();
        assert_eq!((world.random_other(alone, RED), world.random_actor(BLUE)), (None, None));
        world.scatter(RED, 3);
        assert_even(3, || {
            world.random_other(alone, RED).filter(|&other| other != alone).map(|other| world.id(other)).unwrap()
        });
    });
}

#[test]
fn statistics_are_those_of_the_textbooks() {
    let of = |numbers: &[f64]| Distribution::from_iter(numbers.iter().copied());
    let numbers = || of(&[4.0, 0.0, 1.0, 3.0]);
    assert_eq!((numbers().mean(), numbers().sd(), numbers().gini()), (2.0, 2.5f64.sqrt(), 0.4375));
    assert_eq!([0.0, 0.25, 0.5, 1.0].map(|share| numbers().quantile(share)), [0.0, 0.75, 2.0, 4.0]);
    assert_eq!((of(&[1000.0, 0.0, 250.0, 750.0]).gini(), of(&[0.0, 0.0]).gini()), (0.4375, 0.0));
    assert!(of(&[]).mean().is_nan() && of(&[]).quantile(0.5).is_nan() && of(&[]).gini().is_nan());
}

#[test]
fn diffusion_shares_a_value_among_eight_and_keeps_the_total() {
    let mut layer = Layer::from_fn(Shape::new(3, 4), |cell| if cell == Cell::new(1, 1) { 16.0 } else { 0.0f64 });
    layer.diffuse(0.5);
    assert_eq!(layer.values()[..6], [13.0, 1.0, 0.0, 0.0, 1.0, 1.0]);
    for shape in [Shape::new(3, 4), Shape::new(3, 4).wrapping(), Shape::new(2, 1).wrapping()] {
        let mut layer = Layer::from_fn(shape, |cell| f64::from(cell == Cell::new(1, 1)));
        (0..200).for_each(|_| layer.diffuse(0.9));
        layer.decay(0.25);
        assert!(layer.values().iter().all(|value| (value - 0.75 / f64::from(shape.area())).abs() < 1e-9), "{layer:?}");
    }
}

params! {
    /// Grazers on hills.
    struct Hills {
        /// Cells a side.
        size: u32 = 3, in 1..=100;
    }
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Belly(u8);

impl Model for Hills {
    const NAME: &str = "hills";
    type Components = (Belly,);

    fn declare(model: &mut Blueprint<Self>) {
        model.species(RED, "goat", 'G').look("full", 'F', Colour::Red, |belly: &Belly| belly.0 > 5);
        model.layer("grass", |_, _, _| 0u8).landscape("1,2,1\n9,3,9\n1,2,1\n");
        model.metric("eaten", "Grass eaten.", |hills| hills.distribution(RED, |belly: &Belly| belly.0).sum());
    }

    fn shape(&self) -> Shape {
        Shape::new(self.size, self.size)
    }

    fn placed(&self, hills: &mut Setup<Self>, goat: Actor) {
        let cell = hills.cell(goat);
        hills.get_mut::<Belly>(goat).0 = std::mem::take(&mut hills.layer_mut()[cell]);
    }
}

#[test]
fn the_best_cell_is_drawn_fairly_and_uphill_stops_at_a_top() {
    Simulation::new(Hills::default(), 1).unwrap().act(|hills| {
        let (grass, middle) = (hills.layer::<u8>().clone(), Cell::new(2, 2));
        assert_even(2, || {
            hills
                .best_cell(middle, Neighbourhood::Axes(1), |_, cell| Some(grass[cell]))
                .filter(|&cell| grass[cell] == 9)
                .unwrap()
        });
        assert_eq!(hills.best_cell(Cell::new(1, 2), Neighbourhood::Axes(2), |_, cell| Some(grass[cell])), Some(middle));
        assert_eq!(hills.best_cell(middle, Neighbourhood::Eight(1), |_, _| Some(f64::NAN)), None);
        let goat = hills.place(RED, Cell::new(1, 1)).unwrap();
        assert_eq!(
            (hills.uphill(goat, &grass), hills.uphill(goat, &grass), hills.cell(goat)),
            (true, false, Cell::new(2, 1))
        );
        assert_eq!([3, 9].map(|far| hills.count_around(Cell::new(1, 1), Neighbourhood::Axes(far), RED)), [1, 1]);
        assert_eq!(hills.count_around(Cell::new(1, 2), Neighbourhood::Axes(2), RED), 0);
    });
}

#[test]
fn a_newborn_takes_from_its_cell_and_shows_its_state() {
    let folder = Folder::new();
    let scenario = "map = '''\nG . .\nG . G\n. . .'''\n[[actors]]\nspecies = 'goat'\nat = [2, 3]\nbelly = 2\n\
                    [[steps]]\nexpect = { eaten = 12 }\nexpect_map = '''\nG . .\nG . G\n. . .'''";
    assert_eq!(floe::assert_scenarios::<Hills>(folder.write("a.toml", scenario)), 1);
    let hills = Simulation::<Hills>::open(folder.path().join("a.toml")).unwrap();
    assert_eq!((&*hills.to_string(), hills.view().layer::<u8>()[Cell::new(2, 1)]), ("G . .\nF . G\n. . .\n", 0));
    assert_refused(start_of::<Hills>(folder.write("b.toml", "map = 'F'")), "`F` only shows that a goat is full");
}

#[test]
fn a_landscape_is_stretched_and_a_written_layer_is_read_back_as_it_was() {
    let (folder, mut start) = (Folder::new(), Start::of(&AnyModel::of::<Hills>().unwrap()));
    start.set("size", 6).unwrap();
    assert!(start.simulation().unwrap().layer("grass").unwrap().skip(12).take(6).eq([9.0, 9.0, 3.0, 3.0, 9.0, 9.0]));
    // Its first row and its first column could be taken for labels.
    let slope = Layer::from_fn(Shape::new(6, 6), |cell| f64::from(cell.row() + cell.col() - 1));
    start.set_layer("grass", &slope).unwrap();
    let files =
        OutputFiles { layers: vec![("Grass".into(), folder.path().join("grass.csv"))], ..OutputFiles::default() };
    start.clone().run(&files, &()).and_then(|_| start.run(&files, &())).unwrap();
    let again = Simulation::<Hills>::open(folder.write("a.toml", "layers = { grass = 'grass.csv' }")).unwrap();
    assert!(again.layer("grass").unwrap().eq(slope.values().iter().copied()));
}
