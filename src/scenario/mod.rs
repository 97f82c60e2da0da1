//! Scenario files: a way to start a run, and a script that checks it.

mod check;
pub(crate) mod document;
mod drawing;
mod edge_list;
mod effect;
mod expectation;
mod fit;
mod given;
mod keys;
mod landscape;
mod map;
mod names;
mod network;
mod schema;
mod start;
mod step;
mod writing;

pub(crate) use check::Stepped;
pub use check::{Checked, assert_scenarios, find_scenarios};
pub(crate) use landscape::WRITTEN_LAYER;
pub use schema::schema;
pub use start::Start;
pub use writing::template;

use crate::{
    AnyModel, Change, Error, Event, Model, Result, Simulation,
    files::{Kind, read_save},
    text,
};
use document::{Document, Node};
use drawing::Drawing;
use floe_components::memory::Memory;
use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
    sync::Arc,
};
use step::Step;

const MOST_BYTES: u64 = 256 << 20;
/// What the parser takes for a byte of TOML, at worst.
const MEMORY_A_BYTE: u64 = 64;

/// A scenario file: how a run starts, and the steps that test it.
pub struct Scenario {
    /// How its run starts.
    pub start: Start,
    steps: Vec<Step>,
}

impl<M: Model> Simulation<M> {
    /// The run that a scenario file starts, with seed 1 if it gives none, or the run that a save holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Scenario::read(path, &[AnyModel::of::<M>()?])?.start.simulation()?.try_into()
    }
}

impl Scenario {
    /// A scenario of one of these models, or a save as a scenario with no steps.
    pub fn read(path: impl AsRef<Path>, models: &[AnyModel]) -> Result<Self> {
        let path = path.as_ref();
        let mut input = BufReader::new(File::open(path).map_err(Error::reading(path))?);
        if Kind::of(input.fill_buf().map_err(Error::reading(path))?).is_some() {
            return Ok(Self { start: Start::from_save(path, read_save(path, input)?, models)?, steps: vec![] });
        }
        let bytes = read_all(path, input)?;
        Memory::fixed(MEMORY_A_BYTE * bytes.len() as u64).check(|| format!("reading {}", path.display()))?;
        let document = Document::new(path, &bytes)?;
        let root = document.parse()?;
        let file = keys::File::read(Node { document: &document, key: "", value: &root })?;
        let keys::File {
            model,
            save,
            seed,
            ticks,
            burn_in,
            keep_going,
            runs,
            params,
            map,
            actors,
            links,
            layers,
            events,
            steps,
        } = file;
        let model = match (model, models) {
            (Some(name), _) => name.blame(find_model(name.text()?, models))?,
            (None, [only]) => only,
            (None, _) => {
                return Err(Error::Invalid(format!("it needs a line such as model = \"{}\"", models[0].name()))
                    .in_file(path, None));
            }
        };
        let mut start = match (save, map.or(actors).or(links).or(layers)) {
            (Some(_), Some(drawn)) => {
                return Err(drawn.place().fault("a run that goes on from a save cannot be drawn too"));
            }
            (Some(name), None) => {
                let path = name.path()?;
                let snapshot = read_save(&path, name.blame(File::open(&path).map_err(Error::reading(&path)))?)?;
                Start::from_save(&path, snapshot, std::slice::from_ref(model))?
            }
            (None, _) => Start::of(model),
        };
        let whole = |node: Option<Node>| node.map(|node| node.whole(0..=u64::MAX)).transpose();
        (start.seed, start.ticks, start.burn_in) = (whole(seed)?, whole(ticks)?, whole(burn_in)?);
        (start.keep_going, start.path) = (keep_going.map_or(Ok(start.keep_going), Node::truth)?, Some(path.into()));
        start.runs = runs.map(|runs| runs.whole(1..=keys::MOST_RUNS)).transpose()?;
        for param in params.map_or(Ok(vec![]), Node::entries)? {
            if start.settings.spec(param.key).is_err() && keys::File::KEYS.contains(&&*text::fold(param.key)) {
                return Err(param.place().fault(format!("`{}` is no parameter: move it above `[params]`", param.key)));
            }
            let name = param.blame(start.give(param.key, &param.json()?))?;
            Arc::make_mut(&mut start.written_at).push((name, param.place()));
        }
        start.drawing = Arc::new(Drawing::read(&file, model, start.size(), start.usual_shape())?);
        for event in events.map(Node::items).transpose()?.into_iter().flatten() {
            read_event(event, &mut start)?;
        }
        let steps = steps.map(Node::items).transpose()?.into_iter().flatten().map(|step| Step::read(step, &start));
        Ok(Self { steps: steps.collect::<Result<_>>()?, start })
    }
}

/// The model of this name.
pub fn find_model<'a>(name: &str, models: &'a [AnyModel]) -> Result<&'a AnyModel> {
    Ok(&models[text::find("model", name, models.iter().map(AnyModel::name))?])
}

/// An event's changes are made in the order set, remove, add.
fn read_event(event: Node, start: &mut Start) -> Result<()> {
    let keys::Event { tick, set, remove, add } = keys::Event::read(event)?;
    let tick = tick.filter(|_| set.or(remove).or(add).is_some());
    let tick = tick
        .ok_or_else(|| event.place().fault("an event needs `tick`, and `set`, `remove` or `add`"))?
        .whole(0..=u64::MAX)?;
    if tick < start.first_tick() {
        return Err(event.place().fault(format!("tick {tick} is past: the save is at tick {}", start.first_tick())));
    }
    let one_or_more =
        |node: Option<_>| node.map(|node: Node<'_>| node.items().map_or_else(|_| vec![node], Iterator::collect));
    let named = |species: Node| {
        Ok::<_, Error>(start.model().species_name(species.blame(start.model().species(species.text()?))?).into())
    };
    let mut changes = Vec::new();
    for param in set.map_or(Ok(vec![]), Node::entries)? {
        let spec = param.blame(start.settings.spec(param.key))?;
        if !spec.live {
            return Err(param.place().fault(format!("`{}` cannot change once a run has begun", spec.name)));
        }
        changes.push((param, Change::Set(spec.name.into(), param.json()?)));
    }
    for species in one_or_more(remove).unwrap_or_default() {
        changes.push((species, Change::Remove(named(species)?)));
    }
    for group in one_or_more(add).unwrap_or_default() {
        let keys::Addition { species, count } = keys::Addition::read(group)?;
        let species = species.ok_or_else(|| group.place().fault("`add` needs `species`"))?;
        let count = count.map_or(Ok(1), |count| count.whole(0..=crate::Grid::MAX_ACTORS.into()))?;
        changes.push((group, Change::Add(named(species)?, count as u32)));
    }
    for (node, change) in changes {
        node.blame(change.rehearse(&mut start.settings.clone()))?;
        Arc::make_mut(&mut start.events).push(Event { tick, change });
    }
    Arc::make_mut(&mut start.event_places).push((tick, event.place()));
    Ok(())
}

pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>> {
    read_all(path, File::open(path).map_err(Error::reading(path))?)
}

fn read_all(path: &Path, input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(
            Error::Invalid(format!("it is larger than the limit of {} MiB", MOST_BYTES >> 20)).in_file(path, None)
        );
    }
    Ok(bytes)
}
