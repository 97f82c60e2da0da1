//! The engine's verbs as Python's rules call them, compiled or not. Each also has a declaration in the package.

use crate::{
    boundary::{Context, VerbFunction, fail, lend_list},
    convert::exception,
    declaration::Storage,
    words::*,
};
use floe::{
    Distribution, Layer, Measure,
    dynamic::{LayerId, host},
    prelude::*,
};
use pyo3::exceptions::{PyIndexError, PyOverflowError, PyTypeError, PyValueError};

pub struct Definition {
    pub name: &'static str,
    pub inputs: &'static [Kind],
    pub output: Kind,
    pub function: VerbFunction,
}

macro_rules! verbs {
    ($cx:ident; $($name:ident($($input:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {
        pub static VERBS: &[Definition] = &[$(Definition {
            name: stringify!($name),
            inputs: &[$(<$type as Input>::KIND),*],
            output: <$output as Output>::KIND,
            function: {
                #[allow(unused_mut, unused_variables)]
                extern "C" fn $name(context: &mut Context, a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64) -> u64 {
                    context.guard(#[inline(always)] |$cx| -> $output {
                        let mut words = [a, b, c, d, e, f, g].into_iter();
                        $(let $input = <$type as Input>::take($cx, &mut || words.next().unwrap_or(0));)*
                        $body
                    })
                }
                $name
            },
        }),*];
    };
}

/// Evaluates an expression with `T` as the type that a layer holds.
macro_rules! typed {
    ($cx:ident, $layer:ident, $body:expr) => {
        match $cx.rules().layers[$layer.0] {
            Storage::Byte => {
                type T = u8;
                $body
            }
            Storage::Whole => {
                type T = i32;
                $body
            }
            Storage::Real => {
                type T = f64;
                $body
            }
        }
    };
}

verbs! {
    cx;
    id(actor: Anyone) -> u64 = cx.grid().id(actor.0).number();
    is_alive(actor: Anyone) -> bool = cx.grid().current(actor.0).is_some();
    cell(actor: Actor) -> Cell = cx.grid().cell(actor);
    point(actor: Actor) -> Vector = cx.grid().point(actor);
    heading(actor: Actor) -> Vector = cx.grid().heading(actor);

    shift(actor: Actor, offset: Offset) -> Cell = cx.actors().shift(actor, offset);
    walk(actor: Actor, steps: u32) -> u32 = cx.actors().walk(actor, Walk::new(Aim::Random).steps(steps)).steps;
    walk_toward(actor: Actor, cell: Cell, steps: u32) -> u32 = cx.actors().walk(actor, Walk::new(Aim::Toward(cell)).steps(steps)).steps;
    walk_away(actor: Actor, cell: Cell, steps: u32) -> u32 = cx.actors().walk(actor, Walk::new(Aim::Away(cell)).steps(steps)).steps;
    move_to(actor: Actor, cell: Cell) -> bool = if_room(cx.actors().move_to(actor, cell)).is_some();
    jump(actor: Actor) -> bool = cx.actors().jump(actor).is_some();
    uphill(actor: Actor, layer: LayerPlace) -> bool = typed!(cx, layer, climb::<T>(cx, actor, layer));
    nearest(actor: Actor, species: Species, sight: f64) -> Option<Cell> = cx.actors().nearest(actor, species, Sight::closer_than(sight));
    around(actor: Actor, group: Group, reach: Neighbourhood) -> ActorList = Listed::of_actors(cx.grid().around(cx.grid().cell(actor), reach, group));
    count_around(actor: Actor, group: Group, reach: Neighbourhood) -> u32 = cx.grid().count_around(cx.grid().cell(actor), reach, group);
    random_other(actor: Actor, group: Group) -> Option<Actor> = cx.actors().random_other(actor, group);

    near(actor: Actor, group: Group, radius: f64) -> floe::Found<(Actor, Vector)> = cx.grid().near(actor, radius, group);
    closest(actor: Actor, group: Group, radius: f64) -> Option<Actor> = cx.grid().closest(actor, radius, group).map(|(other, _)| other);
    k_closest(actor: Actor, group: Group, k: u32, radius: f64) -> floe::Found<(Actor, Vector)> = cx.grid().k_closest(actor, k, radius, group);
    way_to(actor: Actor, point: Vector) -> Vector = cx.grid().shape().way(cx.grid().point(actor), cx.grid().shape().confine(point));
    advance(actor: Actor, offset: Vector) -> bool = cx.actors().advance(actor, offset);
    forward(actor: Actor, distance: f64) -> bool = cx.actors().forward(actor, distance);
    turn(actor: Actor, degrees: f64) -> () = cx.actors().turn(actor, degrees);
    face(actor: Actor, way: Vector) -> () = cx.actors().face(actor, way);
    move_to_point(actor: Actor, point: Vector) -> () = must(cx.actors().move_to_point(actor, point));

    link(actor: Actor, other: Actor, kind: LinkKind, weight: f64) -> bool = cx.actors().link_weighted(actor, other, kind, weight);
    unlink(actor: Actor, other: Actor, kind: LinkKind) -> bool = cx.actors().unlink(actor, other, kind);
    is_linked(actor: Actor, other: Actor, kind: LinkKind) -> bool = cx.grid().is_linked(actor, other, kind);
    weight(actor: Actor, other: Actor, kind: LinkKind) -> Option<f64> = cx.grid().weight(actor, other, kind);
    linked(actor: Actor, kind: LinkKind) -> floe::Found<Actor> = cx.grid().linked(actor, kind);
    linked_to(actor: Actor, kind: LinkKind) -> floe::Found<Actor> = cx.grid().linked_to(actor, kind);
    degree(actor: Actor, kind: LinkKind) -> u32 = cx.grid().degree(actor, kind);
    random_linked(actor: Actor, kind: LinkKind) -> Option<Actor> = cx.actors().random_linked(actor, kind);
    count_links(kind: LinkKind) -> u64 = cx.grid().count_links(kind);
    connect_random(kind: LinkKind, group: Group, links: u32) -> () = must(cx.actors().connect(group, kind, Graph::Random { links: links.into() }));
    connect_small_world(kind: LinkKind, group: Group, neighbours: u32, rewire: f64) -> () = must(cx.actors().connect(group, kind, Graph::SmallWorld { neighbours, rewire }));
    connect_preferential(kind: LinkKind, group: Group, links_each: u32) -> () = must(cx.actors().connect(group, kind, Graph::Preferential { links_each }));
    connect_lattice(kind: LinkKind, group: Group, cols: u32, wraps: bool) -> () = must(cx.actors().connect(group, kind, Graph::Lattice { cols, wraps }));

    die(actor: Actor) -> () = { cx.actors().remove(actor); cx.change(|values, _| values.forget(actor)) };
    die_of(actor: Actor, cause: Cause) -> () = { cx.actors().remove_for(actor, cause.0); cx.change(|values, _| values.forget(actor)) };
    kill(actor: Actor, other: Actor) -> () = { cx.actors().remove_for(other, "killed"); cx.actors().attribute(other, actor); cx.change(|values, _| values.forget(other)) };
    eat(actor: Actor, species: Species) -> bool = eat_beside(cx, actor, species);
    spawn_copy(actor: Actor) -> Option<Actor> = cx.actors().spawn_copy(actor).inspect(|&child| cx.change(|values, _| values.copy(actor, child)));
    change_species(actor: Actor, species: Species) -> Actor = change_with_fields(cx, actor, species);
    spawn_anywhere(species: Species) -> Option<Actor> = cx.actors().spawn_anywhere(species, |_| ()).map(|actor| with_defaults(cx, actor));
    spawn_on(species: Species, cell: Cell) -> Option<Actor> = if_room(cx.actors().spawn(species, cell, ())).map(|actor| with_defaults(cx, actor));
    spawn_at(species: Species, point: Vector) -> Actor = { let actor = must(cx.actors().spawn_at(species, point, ())); with_defaults(cx, actor) };

    tick() -> u64 = cx.grid().tick();
    count(group: Group, filter: Filter) -> u32 = filter.field().map_or_else(|| cx.grid().count(group), |(word, value)| cx.values().having(cx.grid(), group, word, value).map(|(_, bits)| bits.count_ones()).sum());
    each(group: Group, is_shuffled: bool, filter: Filter) -> TurnList = list_turns(cx, group, is_shuffled, filter);
    actors(group: Group, filter: Filter) -> ActorList = Listed(lend_list(1, |words| list(cx, group, filter, words)));
    on(cell: Cell, group: Group) -> ActorList = Listed::of_actors(cx.grid().on(cell, group));
    count_on(cell: Cell, group: Group) -> u32 = cx.grid().count_on(cell, group);
    is_empty(cell: Cell) -> bool = cx.grid().is_empty(cell);
    cells() -> CellList = Listed::of_cells(cx.grid().shape().cells());
    neighbours(cell: Cell, reach: Neighbourhood) -> CellList = Listed::of_cells(cx.grid().shape().neighbours(cell, reach));
    distance(from: Cell, to: Cell) -> f64 = cx.grid().shape().distance(from, to);
    cell_under(point: Vector) -> Cell = cx.grid().shape().cell_under(point);
    near_point(point: Vector, group: Group, radius: f64) -> floe::Found<(Actor, Vector)> = cx.grid().near_point(point, radius, group);
    random_cell() -> Cell = cx.actors().random_cell();
    random_empty_cell() -> Option<Cell> = cx.actors().random_empty_cell();
    random_empty_near(cell: Cell, reach: Neighbourhood) -> Option<Cell> = cx.actors().random_empty_near(cell, reach);
    random_point() -> Vector = cx.actors().random_point();
    random_actor(group: Group) -> Actor = cx.actors().random_actor(group).unwrap_or_else(|| fail(PyIndexError::new_err("there is nobody to pick: ask `count` first")));
    random_actors(group: Group, count: u32) -> ActorList = Listed::of_actors(cx.actors().random_actors(group, count));
    total(group: Group, field: NumberField) -> f64 = numbers(cx, group, field).sum();
    mean(group: Group, field: NumberField) -> f64 = numbers(cx, group, field).mean();
    sd(group: Group, field: NumberField) -> f64 = numbers(cx, group, field).sd();
    gini(group: Group, field: NumberField) -> f64 = numbers(cx, group, field).gini();
    quantile(group: Group, field: NumberField, share: f64) -> f64 = numbers(cx, group, field).quantile(share);

    below(end: u32) -> u32 = cx.actors().dice().below(end);
    fraction() -> f64 = cx.actors().dice().fraction();
    uniform(low: f64, high: f64) -> f64 = cx.actors().dice().uniform(low..high);
    chance(probability: f64) -> bool = cx.actors().dice().chance(probability);
    normal(mean: f64, sd: f64) -> f64 = cx.actors().dice().normal(mean, sd);
    exponential(mean: f64) -> f64 = cx.actors().dice().exponential(mean);
    poisson(mean: f64) -> u32 = cx.actors().dice().poisson(mean);
    binomial(trials: u32, probability: f64) -> u32 = cx.actors().dice().binomial(trials, probability);
    direction() -> Vector = cx.actors().dice().direction();

    value_at(layer: LayerPlace, cell: OnGrid) -> Value = Value(typed!(cx, layer, cx.layer::<T>(layer.0)[cell.0].real()));
    set_value(layer: LayerPlace, cell: OnGrid, value: Value) -> () = typed!(cx, layer, changing::<T>(cx, layer)[cell.0] = held(value.0));
    fill(layer: LayerPlace, value: Value) -> () = typed!(cx, layer, changing::<T>(cx, layer).values_mut().fill(held(value.0)));
    count_value(layer: LayerPlace, value: Value) -> u32 = typed!(cx, layer, cx.layer::<T>(layer.0).count(is(value)));
    count_value_around(layer: LayerPlace, cell: Cell, value: Value, reach: Neighbourhood) -> u32 = typed!(cx, layer, count_near(cx.layer::<T>(layer.0), cell, reach, is(value)));
    cells_with(layer: LayerPlace, value: Value) -> CellList = typed!(cx, layer, Listed::of_cells(cx.layer::<T>(layer.0).cells_where(is(value))));
    total_value(layer: LayerPlace) -> f64 = typed!(cx, layer, cx.layer::<T>(layer.0).values().iter().map(|value| value.real()).collect::<Distribution>().sum());
    add(layer: LayerPlace, amount: f64, least: f64, most: f64) -> () = add_to_all(cx, layer, amount, [least, most]);
    diffuse(layer: LayerPlace, share: f64) -> () = of_floats(cx, layer).diffuse(share);
    decay(layer: LayerPlace, share: f64) -> () = of_floats(cx, layer).decay(share);
    best_cell(layer: LayerPlace, centre: OnGrid, reach: Neighbourhood, is_empty: bool) -> Cell = typed!(cx, layer, best::<T>(cx, layer, centre.0, reach, is_empty));

    locate_cell(cell: OnGrid) -> Cell = cell.0;
    current_actor(actor: Actor) -> Actor = actor;
    next_turn(actor: Anyone, group: Group) -> Option<Actor> = cx.grid().current(actor.0).filter(|&actor| group.contains(cx.grid().species(actor)));
    find(number: i64, place: i64) -> Option<Actor> = cx.grid().find(host::id_of_words([number as u64, place as u64]));
    id_word(actor: Actor, word: u32) -> u64 = host::id_words(cx.grid().id(actor))[word as usize];
    expect_to_change() -> () = _ = cx.actors();
}

#[inline]
fn must<T>(result: Result<T, impl Into<floe::Error>>) -> T {
    result.unwrap_or_else(|error| fail(exception(error.into())))
}

/// A cell that is taken is no fault of a rule's, and one that is not there is.
#[inline]
fn if_room<T>(result: Result<T, floe::PlaceError>) -> Option<T> {
    match result {
        Err(floe::PlaceError::Taken(_)) => None,
        other => Some(other.unwrap_or_else(|error| fail(PyIndexError::new_err(error.to_string())))),
    }
}

fn climb<T: Held>(cx: &mut Context, actor: Actor, layer: LayerPlace) -> bool {
    let (actors, layers) = cx.parts();
    actors.uphill(actor, &layers[LayerId::<T>::nth(layer.0)])
}

#[inline]
fn is<T: Held>(Value(real): Value) -> impl Fn(T) -> bool {
    let wanted = held(real);
    move |own| own == wanted
}

fn count_near<T: Held>(layer: &Layer<T>, cell: Cell, reach: Neighbourhood, test: impl Fn(T) -> bool) -> u32 {
    layer.shape().neighbours(cell, reach).filter(|&cell| test(layer[cell])).count() as u32
}

#[inline]
fn with_defaults(cx: &mut Context, actor: Actor) -> Actor {
    let species = cx.grid().species(actor);
    cx.change(|values, rules| rules.give_defaults(values, actor, species));
    actor
}

#[inline(always)]
fn eat_beside(cx: &mut Context, eater: Actor, species: Species) -> bool {
    let (cell, actors) = (cx.grid().cell(eater), cx.actors());
    let prey = match actors.species(eater) == species {
        true => Some(Vec::from_iter(actors.on(cell, species).filter(|&other| other != eater)))
            .and_then(|others| others.get(actors.dice().below(others.len() as u32) as usize).copied())
            .inspect(|&prey| actors.eat(prey)),
        false => actors.eat_on(cell, species),
    };
    prey.inspect(|&prey| actors.attribute(prey, eater)).map(|prey| cx.change(|values, _| values.forget(prey))).is_some()
}

/// The fields that it did not have are the new species' defaults.
fn change_with_fields(cx: &mut Context, actor: Actor, species: Species) -> Actor {
    let (before, changed) = (cx.grid().species(actor), must(cx.actors().change_species(actor, species)));
    if changed != actor {
        cx.change(|values, rules| {
            let old = values.row_mut(actor).to_vec();
            values.forget(actor);
            rules.give_defaults(values, changed, species);
            let kept = rules.owners.iter().map(|owners| owners.contains(before) && owners.contains(species));
            values
                .row_mut(changed)
                .iter_mut()
                .zip(old)
                .zip(kept)
                .filter(|(_, is_kept)| *is_kept)
                .for_each(|((new, old), _)| *new = old);
        });
    }
    changed
}

#[inline]
fn list(cx: &Context, group: Group, filter: Filter, words: &mut Vec<u64>) {
    match filter.field() {
        Some((word, value)) => cx
            .values()
            .having(cx.grid(), group, word, value)
            .for_each(|(block, bits)| host::list_handles(cx.grid(), block, bits, words)),
        None => {
            host::blocks(cx.grid(), group).for_each(|(block, bits)| host::list_handles(cx.grid(), block, bits, words))
        }
    }
}

#[inline]
fn list_turns(cx: &mut Context, group: Group, is_shuffled: bool, filter: Filter) -> TurnList {
    host::begin_turns(cx.actors(), group);
    Listed(lend_list(1, |words| {
        list(cx, group, filter, words);
        if is_shuffled {
            cx.actors().dice().shuffle(words);
        }
    }))
}

fn numbers(cx: &Context, group: Group, NumberField(word, is_float): NumberField) -> Distribution {
    cx.values().numbers(cx.grid(), group, word, is_float)
}

#[inline]
fn changing<T: floe::LayerValue>(cx: &mut Context, layer: LayerPlace) -> &mut Layer<T> {
    &mut cx.parts().1[LayerId::nth(layer.0)]
}

fn of_floats(cx: &mut Context, layer: LayerPlace) -> &mut Layer<f64> {
    if cx.rules().layers[layer.0] != Storage::Real {
        fail(PyTypeError::new_err("only a layer of floats can do that"));
    }
    changing(cx, layer)
}

/// What a layer holds, from a float.
trait Held: floe::LayerValue + PartialOrd + floe::Measure {
    fn nearest(real: f64) -> Self;
}

macro_rules! held {
    ($($type:ty),*) => {$(
        impl Held for $type {
            #[inline]
            fn nearest(real: f64) -> Self {
                real as Self
            }
        }
    )*};
}

held!(u8, i32, f64);

#[inline]
fn held<T: Held>(real: f64) -> T {
    let value = T::nearest(real);
    if value.real() != real && !value.real().is_nan() {
        fail(PyOverflowError::new_err(format!("a layer of ints holds 32 bits, and so not {real}")));
    }
    value
}

fn add_to_all(cx: &mut Context, layer: LayerPlace, amount: f64, [least, most]: [f64; 2]) {
    if least > most || (least + amount).is_nan() && (most + amount).is_nan() {
        fail(PyValueError::new_err(format!("{amount} cannot be added within {least} to {most}")));
    }
    match cx.rules().layers[layer.0] {
        Storage::Real => changing(cx, layer).map(|own: f64| (own + amount).max(least).min(most)),
        Storage::Whole if amount.fract() == 0.0 => {
            let (amount, least, most) = (held::<i32>(amount), least.ceil() as i32, most.floor() as i32);
            // Clamped first, the sum is a plain one, which becomes vector code.
            let (low, high) = (least.saturating_sub(amount), most.saturating_sub(amount));
            changing(cx, layer).map(|own: i32| own.max(low).min(high).wrapping_add(amount));
        }
        _ => fail(PyTypeError::new_err("only a float can be added to a layer of floats, and an int to one of ints")),
    }
}

fn best<T: Held>(cx: &mut Context, layer: LayerPlace, centre: Cell, reach: Neighbourhood, is_empty: bool) -> Cell {
    let (actors, layers) = cx.parts();
    let values = &layers[LayerId::<T>::nth(layer.0)];
    let score = |grid: &Grid, cell| {
        let nearness = std::cmp::Reverse(grid.shape().offset(centre, cell).length_squared());
        (!is_empty || cell == centre || grid.is_empty(cell)).then(|| (values[cell], nearness))
    };
    actors.best_cell(centre, reach, score).unwrap_or(centre)
}
