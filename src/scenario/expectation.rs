//! What a script expects of a world, and how the world differs from it.

use super::{document::Node, drawing::at, keys::Range, landscape::Landscape, map::Map};
use crate::{
    Actor, ActorId, AnyModel, AnySimulation, Cell, Fields, Frame, Grid, Group, Limits, LinkKind, Outcome, Result,
    engine::Meaning, text,
};
use serde_json::Value;
use std::fmt;

/// The outcome of a run that has not ended.
const RUNNING: &str = "running";

/// Every outcome that a step can expect.
pub(super) fn outcomes(model: &AnyModel) -> Vec<&'static str> {
    model.0.endings.iter().map(|ending| ending.outcome).chain([Outcome::TickLimit.name(), RUNNING]).collect()
}

/// An exact value, or a range that includes its ends.
pub(super) enum Wanted {
    Exactly(Value),
    Between(f64, f64),
}

impl Wanted {
    pub fn read(node: Node) -> Result<Self> {
        let is_an_end = |entry: &Node| Range::KEYS.contains(&&*text::fold(entry.key));
        if node.is_table() && node.entries()?.iter().any(is_an_end) {
            Self::number(node)
        } else {
            node.json().map(Self::Exactly)
        }
    }

    pub fn number(node: Node) -> Result<Self> {
        if !node.is_table() {
            return node.number().map(text::json_number).map(Self::Exactly);
        }
        let Range { min, max } = Range::read(node)?;
        let (low, high) =
            (min.map_or(Ok(f64::NEG_INFINITY), Node::number)?, max.map_or(Ok(f64::INFINITY), Node::number)?);
        let is_a_range = min.or(max).is_some() && low <= high;
        is_a_range
            .then_some(Self::Between(low, high))
            .ok_or_else(|| node.place().fault("a range needs `min`, `max`, or both in order"))
    }

    pub fn admits(&self, value: &Value) -> bool {
        match (self, value.as_f64()) {
            (Self::Between(low, high), number) => number.is_some_and(|number| (*low..=*high).contains(&number)),
            (Self::Exactly(wanted), Some(number)) if value.is_f64() => {
                wanted.as_f64().is_some_and(|wanted| is_close(wanted, number))
            }
            (Self::Exactly(Value::String(wanted)), _) => {
                value.as_str().is_some_and(|found| text::fold(found) == text::fold(wanted))
            }
            (Self::Exactly(Value::Array(wanted)), _) => value.as_array().is_some_and(|found| {
                found.len() == wanted.len()
                    && wanted.iter().zip(found).all(|(wanted, found)| Self::Exactly(wanted.clone()).admits(found))
            }),
            (Self::Exactly(wanted), _) => wanted == value,
        }
    }

    /// What to say if a number is not admitted.
    pub fn miss(&self, name: &str, number: f64) -> Option<String> {
        (!self.admits(&number.into())).then(|| format!("{name}: expected {self}, found {number}"))
    }
}

/// Whole numbers are exact. Any other may be off by what an `f32` loses of a decimal, and 0 by what a right
/// angle does.
fn is_close(wanted: f64, found: f64) -> bool {
    wanted == found
        || found.fract() != 0.0
            && (wanted - found).abs() <= (1e-7 * wanted.abs()).max(if wanted == 0.0 { 1e-12 } else { 0.0 })
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Exactly(ref value) => f.write_str(&text::bare(value)),
            Self::Between(low, f64::INFINITY) => write!(f, "at least {low}"),
            Self::Between(f64::NEG_INFINITY, high) => write!(f, "at most {high}"),
            Self::Between(low, high) => write!(f, "{low} to {high}"),
        }
    }
}

/// The ticks run, a metric or a metric's mean.
pub(super) struct Quantity {
    pub name: String,
    place: usize,
}

impl Quantity {
    pub fn read(node: Node, model: &AnyModel) -> Result<Self> {
        let mut names = model.quantities();
        let place = node.blame(text::find("metric", node.key, &names))?;
        Ok(Self { name: names.swap_remove(place), place })
    }

    pub fn of(&self, simulation: &AnySimulation) -> f64 {
        simulation.quantities().nth(self.place).unwrap_or(f64::NAN)
    }
}

pub(super) enum Expectation {
    Outcome(&'static str),
    Quantity(Quantity, Wanted),
    /// A name comes with its place among those that the run began with.
    Actor {
        named: Option<(String, usize)>,
        count: Option<Wanted>,
        fields: Vec<(String, Wanted)>,
    },
    Link(WantedLink),
    Map(Map),
    Layer(Landscape),
}

impl Expectation {
    /// How the world differs, if it does. `cast` is the actors that the scenario drew or listed.
    pub fn miss(&self, simulation: &AnySimulation, limits: Limits, cast: &[ActorId]) -> Result<Option<String>> {
        Ok(match self {
            Self::Outcome(wanted) => {
                let found = limits.reached(simulation).map(Outcome::name).or(simulation.ending()).unwrap_or(RUNNING);
                (found != *wanted).then(|| format!("outcome: expected {wanted}, found {found}"))
            }
            Self::Quantity(quantity, wanted) => wanted.miss(&quantity.name, quantity.of(simulation)),
            Self::Actor { named, count, fields } => {
                actors_miss(simulation, cast, named.as_ref(), count.as_ref(), fields)
            }
            Self::Link(wanted) => wanted.miss(simulation, cast),
            Self::Map(map) => maps_side_by_side(map, &simulation.frame()),
            Self::Layer(numbers) => {
                let layer = &simulation.model().0.layers[numbers.layer];
                let cells = numbers.over(simulation.grid().shape())?;
                let pairs = cells.map(|(cell, wanted)| (cell, wanted, layer.number_at(simulation.world(), cell)));
                let misses = pairs.filter(|&(_, wanted, found)| !is_close(wanted, found));
                let lines = misses.map(|(cell, wanted, found)| {
                    format!("{} at {cell}: expected {wanted}, found {found}", layer.name())
                });
                Some(listed(lines)).filter(|lines| !lines.is_empty())
            }
        })
    }
}

pub(super) struct WantedLink {
    pub kind: LinkKind,
    /// Each a name, with its place among those that the run began with.
    pub ends: [Option<(String, usize)>; 2],
    pub weight: Option<Wanted>,
    pub count: Option<Wanted>,
}

impl WantedLink {
    /// The links that have the ends that it names, whatever their weight.
    fn between_ends<'a>(&self, grid: &'a Grid, cast: &[ActorId]) -> Box<dyn Iterator<Item = (Actor, Actor, f64)> + 'a> {
        let living = |(_, place): &(String, usize)| grid.find(cast[*place]).filter(|&actor| grid.is_alive(actor));
        if self.ends.iter().flatten().any(|end| living(end).is_none()) {
            return Box::new(std::iter::empty());
        }
        let kind = self.kind;
        let weighed = move |from, to| Some((from, to, grid.weight(from, to, kind)?));
        match self.ends.each_ref().map(|end| end.as_ref().and_then(living)) {
            [Some(from), Some(to)] => Box::new(weighed(from, to).into_iter()),
            [Some(from), None] => Box::new(grid.linked(from, kind).into_iter().filter_map(move |to| weighed(from, to))),
            [None, Some(to)] => {
                Box::new(grid.linked_to(to, kind).into_iter().filter_map(move |from| weighed(from, to)))
            }
            [None, None] => Box::new(grid.links(kind)),
        }
    }

    fn miss(&self, simulation: &AnySimulation, cast: &[ActorId]) -> Option<String> {
        let (grid, model) = (simulation.grid(), simulation.model());
        let between = || self.between_ends(grid, cast);
        let has_its_weight = |weight: f64| self.weight.as_ref().is_none_or(|wanted| wanted.admits(&weight.into()));
        let found = between().filter(|&(.., weight)| has_its_weight(weight)).count();
        if self.count.as_ref().map_or(found > 0, |count| count.admits(&found.into())) {
            return None;
        }
        let ends = ["from", "to"]
            .iter()
            .zip(&self.ends)
            .filter_map(|(key, end)| Some(format!(" {key} `{}`", end.as_ref()?.0)));
        let weight = self.weight.as_ref().map(|weight| format!(" with weight {weight}"));
        let count = self.count.as_ref().map_or("at least 1".into(), Wanted::to_string);
        let lines = between().map(|(from, to, weight)| {
            format!("\n   found: from id {} to id {}, weight {weight}", grid.id(from).number(), grid.id(to).number())
        });
        Some(format!(
            "{} links{}: expected {count}, found {found}{}",
            model.link_name(self.kind),
            ends.chain(weight).collect::<String>(),
            lines.take(8).collect::<String>()
        ))
    }
}

/// The first few lines, and how many more there are.
fn listed(mut lines: impl Iterator<Item = String>) -> String {
    let first: Vec<String> = lines.by_ref().take(8).collect();
    let more = Some(lines.count()).filter(|&more| more > 0).map(|more| format!("\nand {more} more"));
    first.join("\n") + &more.unwrap_or_default()
}

/// The one cell that an actor is expected on, so that no others need be searched.
fn wanted_cell(fields: &[(String, Wanted)]) -> Option<Cell> {
    let exactly = |key: &str| match fields.iter().find(|(own, _)| own == key)? {
        (_, Wanted::Exactly(value)) => Some(value.clone()),
        _ => None,
    };
    let at = exactly("at").or_else(|| Some([exactly("row")?, exactly("col")?].into()))?;
    serde_json::from_value::<(i16, i16)>(at).ok().map(|(row, col)| Cell::new(row.into(), col.into()))
}

fn actors_miss(
    simulation: &AnySimulation,
    cast: &[ActorId],
    named: Option<&(String, usize)>,
    count: Option<&Wanted>,
    fields: &[(String, Wanted)],
) -> Option<String> {
    let grid = simulation.grid();
    let wants_the_dead = fields.iter().any(|(key, wanted)| key == "alive" && wanted.admits(&false.into()));
    let gone = || cast.iter().copied().filter(|&id| wants_the_dead && grid.find(id).is_none());
    let candidates = || match named {
        Some((_, place)) => vec![cast[*place]],
        None => grid.everyone().map(|actor| grid.id(actor)).chain(gone()).collect(),
    };
    let describe = |&id: &ActorId| {
        let actor = grid.find(id);
        let cell = actor.map_or(Cell::NOWHERE, |actor| grid.cell(actor));
        let mut all = Fields::from_iter([
            (
                "species".into(),
                simulation.model().species_name(actor.map_or(id.species(), |actor| grid.species(actor))).into(),
            ),
            ("at".into(), at(cell)),
            ("alive".into(), actor.is_some_and(|actor| grid.is_alive(actor)).into()),
        ]);
        all.extend(
            floe_components::host::latest_life(grid, id).map(|actor| simulation.fields(actor)).unwrap_or_default(),
        );
        all.extend(
            actor
                .into_iter()
                .flat_map(|actor| simulation.pose(actor))
                .map(|(name, number)| (name.into(), number.into())),
        );
        all.extend([("row".into(), cell.row().into()), ("col".into(), cell.col().into())]);
        all
    };
    let fits = |all: &Fields, (key, wanted): &(String, Wanted)| all.get(key).is_some_and(|found| wanted.admits(found));
    let possible = match wanted_cell(fields).filter(|&cell| named.is_none() && grid.shape().contains(cell)) {
        Some(cell) => {
            let fallen = simulation.model().all_species().flat_map(|species| grid.remains(species));
            let here = grid.on(cell, Group::ALL).chain(fallen.filter(|&actor| grid.cell(actor) == cell));
            here.map(|actor| grid.id(actor)).collect()
        }
        None => candidates(),
    };
    let found = possible.iter().map(describe).filter(|all| fields.iter().all(|field| fits(all, field))).count();
    if count.map_or(found > 0, |count| count.admits(&found.into())) {
        return None;
    }
    let wanted: Vec<_> = fields.iter().map(|(key, wanted)| format!("{key} {wanted}")).collect();
    let kin = candidates()
        .into_iter()
        .map(|id| describe(&id))
        .filter(|all| named.is_some() || fields.iter().all(|field| field.0 != "species" || fits(all, field)));
    let lines = listed(kin.map(|all| {
        let values: Vec<_> =
            all.iter().take(all.len() - 2).map(|(key, value)| format!("{key} {}", text::bare(value))).collect();
        format!("   found: {}", values.join(", "))
    }));
    let who = match (named, count) {
        (Some((name, _)), _) => format!("`{name}`"),
        (None, Some(count)) => format!("{count} actors, not {found},"),
        (None, None) => "an actor".into(),
    };
    Some(format!(
        "expected: {who} with {}\n{}",
        wanted.join(", "),
        if lines.is_empty() { "   found: none" } else { &lines }
    ))
}

/// The two maps with their differing cells in brackets, around the first of those.
fn maps_side_by_side(map: &Map, frame: &Frame) -> Option<String> {
    let ((rows, cols), shape) = (map.size(), frame.shape);
    if (rows, cols) != (shape.rows(), shape.cols()) {
        return Some(format!("map: expected {rows} × {cols} cells, found {} × {}", shape.rows(), shape.cols()));
    }
    // A species' own glyph stands for any of its looks.
    let stands_for = |wanted: u8, found: Meaning| matches!(frame.legend.marks[usize::from(wanted)].meaning, Meaning::Actor(species) if found.species() == Some(species));
    let differs = |index: usize| {
        map.marks[index] != frame.marks[index] && !stands_for(map.marks[index], frame.mark(index).meaning)
    };
    let (first, cols) = ((0..map.marks.len()).find(|&index| differs(index))?, cols as usize);
    let around = |at: usize, side: usize| {
        let start = at.saturating_sub(10).min(side.saturating_sub(20));
        start..side.min(start + 20)
    };
    let (top, left) = (around(first / cols, rows as usize), around(first % cols, cols));
    let line = |row: usize, marks: &[u8]| -> String {
        let cells = left
            .clone()
            .map(|col| row * cols + col)
            .map(|index| (frame.legend.marks[usize::from(marks[index])].glyph, index));
        cells.map(|(glyph, index)| if differs(index) { format!("[{glyph}]") } else { format!(" {glyph} ") }).collect()
    };
    let mut table = vec![vec!["expected".into(), String::new(), "found".into()]];
    table.extend(top.clone().map(|row| vec![line(row, &map.marks), String::new(), line(row, &frame.marks)]));
    let part =
        (top.len() * left.len() < map.marks.len()).then(|| format!("from ({}, {}):\n", top.start + 1, left.start + 1));
    Some(part.unwrap_or_default() + text::table(&table, &[]).trim_end())
}
