//! Bevy's habits that would make a run differ after a load or in a sweep: finding them in a model's systems.

use super::runner::Runner;
use bevy_ecs::{
    component::ComponentId, query::FilteredAccess, resource::IS_RESOURCE, system::SystemAccess, world::World,
};
use floe_components::{Grid, Position};
use std::{
    any::Any,
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Once,
};

pub(super) const KEEP_IT_IN_A_RESOURCE: &str =
    "keep that in a resource that is registered with `model.resource::<T>()`";

/// What can be told of some systems from their type, which `.chain()` and its kin hide.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum OwnState {
    /// They keep nothing from tick to tick.
    None,
    Unknown,
    /// They take a parameter that does.
    Kept(&'static str),
}

impl OwnState {
    /// From the marker that Bevy infers for systems, which spells out their parameters.
    pub fn of<Marker, Systems>() -> Self {
        const STATELESS: [&str; 6] = ["::Res<", "::ResMut<", "::Query<", "::Single<", "::Stage<", "::Commands<"];
        let marker = std::any::type_name::<Marker>();
        if let Some(kept) = ["::Local<", "::RemovedComponents<"].into_iter().find(|kept| marker.contains(kept)) {
            return Self::Kept(kept.trim_matches([':', '<']));
        }
        let is_stateless = |param: &str| {
            param.is_empty()
                || STATELESS
                    .iter()
                    .any(|name| param.split_inclusive('<').next().is_some_and(|path| path.ends_with(name)))
        };
        let is_known = size_of::<Systems>() == 0 && marker.split("fn(").skip(1).flat_map(params).all(is_stateless);
        if is_known { Self::None } else { Self::Unknown }
    }

    pub fn check(self) -> Result<(), String> {
        let Self::Kept(param) = self else { return Ok(()) };
        Err(format!(
            "has a system with a `{param}`, whose state a save would lose and a sweep would carry from run to run: {KEEP_IT_IN_A_RESOURCE}"
        ))
    }
}

/// The types in a list that ends at its first unmatched bracket.
fn params(list: &str) -> impl Iterator<Item = &str> {
    let depth = |depth: &mut i32, (place, letter)| {
        *depth += i32::from("<([".contains(letter)) - i32::from(">)]".contains(letter));
        (*depth >= 0).then_some((place, *depth == 0 && letter == ','))
    };
    let marks: Vec<(usize, bool)> = list.char_indices().scan(0, depth).collect();
    let (end, mut commas) =
        (marks.last().map_or(0, |(place, _)| place + 1), marks.into_iter().filter(|mark| mark.1).map(|mark| mark.0));
    let mut start = Some(0);
    std::iter::from_fn(move || {
        let (from, to) = (start?, commas.next());
        start = to.map(|comma| comma + 1);
        list.get(from..to.unwrap_or(end)).map(str::trim)
    })
}

fn accesses(access: &SystemAccess) -> &[FilteredAccess] {
    if let SystemAccess::Shared(all) = access { all.filtered_accesses() } else { &[] }
}

/// Whether a system can list entities by itself, and so sees their number and their order.
fn has_a_query(access: &SystemAccess, position: Option<ComponentId>) -> bool {
    let is_a_stages = |access: &FilteredAccess| {
        position.is_some_and(|position| access.access().has_write(position) && !access.access().has_write_all())
    };
    access.is_exclusive()
        || accesses(access)
            .iter()
            .any(|access| !access.with_filters().any(|with| with == IS_RESOURCE) && !is_a_stages(access))
}

/// Refuses what cannot be made to repeat, and returns whether any system has a plain query.
pub(super) fn inspect(runner: &Runner, world: &World, tags: usize) -> Result<bool, String> {
    let (position, grid) = (world.component_id::<Position>(), world.component_id::<Grid>());
    let messages: Vec<_> = world
        .components()
        .iter_registered()
        .filter(|(_, info)| info.name().starts_with("bevy_ecs::") && info.name().contains("::Messages<"))
        .map(|(id, _)| id)
        .collect();
    for (name, access, _) in runner.all() {
        let takes = |id: ComponentId, writes: bool| {
            accesses(access)
                .iter()
                .map(FilteredAccess::access)
                .any(|it| !it.has_read_all() && if writes { it.has_write(id) } else { it.has_read(id) })
        };
        if messages.iter().any(|&id| takes(id, false)) {
            return Err(format!(
                "has a system with `Messages`, `{name}`, which nothing would clear and a save would lose: {KEEP_IT_IN_A_RESOURCE}"
            ));
        } else if tags > 2 && has_a_query(access, position) && grid.is_some_and(|grid| takes(grid, true)) {
            return Err(format!(
                "has more than two tags, with which a `Query` lists actors in an order that a load would change, and `{name}` \
                 has both a `Query` and the dice: give it a `Stage`, and turns with `each`"
            ));
        }
    }
    Ok(runner.all().any(|(_, access, _)| has_a_query(access, position)))
}

/// Catches a panic without the usual report of it, and gives its message.
pub(super) fn quietly<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !IS_QUIET.get() {
                report(panic);
            }
        }));
    });
    let was_quiet = IS_QUIET.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_QUIET.set(was_quiet);
    result.map_err(|panic| panic_message(&*panic).into())
}

pub(crate) fn panic_message(panic: &(dyn Any + Send)) -> &str {
    panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("it gave no reason")
}
