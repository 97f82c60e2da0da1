//! The arguments and results of verbs, as the 64-bit words that compiled code passes.

use crate::boundary::{Context, fail, lend_list};
use floe::{
    Actor, Cell, Found, Group, LinkKind, Neighbourhood, Offset, Species, Vector,
    dynamic::{FieldValue, host},
};
use pyo3::exceptions::{PyIndexError, PyRuntimeError, PyTypeError, PyValueError};
use std::sync::{PoisonError, RwLock};

/// Stands for `None`, as an actor and as a cell's row.
pub const NONE: u64 = u64::MAX;

/// What an argument or a result is, which tells the compiler and the interpreter how to convert it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Nothing,
    Int,
    Float,
    Bool,
    Actor,
    Cell,
    Vector,
    Group,
    Species,
    Links,
    Layer,
    /// What a layer holds, as a float.
    Value,
    Reach,
    Field,
    Filter,
    Cause,
    OptionalActor,
    OptionalCell,
    OptionalFloat,
    Actors,
    Turns,
    Cells,
    Ways,
}

pub trait Input: Sized {
    const KIND: Kind;

    fn take(context: &Context, words: &mut impl FnMut() -> u64) -> Self;
}

pub trait Output {
    const KIND: Kind;

    fn into_word(self, context: &mut Context) -> u64;
}

/// One who may have died, or changed its species since the handle was taken.
pub struct Anyone(pub Actor);
/// A cell of the grid, or one beyond a wrapping edge brought round it.
pub struct OnGrid(pub Cell);
/// The place of a layer.
#[derive(Clone, Copy)]
pub struct LayerPlace(pub usize);
pub struct Value(pub f64);
/// Those who have a value in a field, or else everyone.
#[derive(Clone, Copy)]
pub struct Filter(Option<(usize, u64)>);
/// The word of a field that holds a number, and whether that is a float.
pub struct NumberField(pub usize, pub bool);
/// That of a death.
pub struct Cause(pub &'static str);
/// A list that has been lent, of each kind.
pub struct Listed<const KIND: u8>(pub u64);
pub type ActorList = Listed<0>;
pub type TurnList = Listed<1>;
pub type CellList = Listed<2>;

impl Filter {
    #[inline]
    pub fn field(self) -> Option<(usize, u64)> {
        self.0
    }
}

impl<const KIND: u8> Listed<KIND> {
    #[inline]
    pub fn of_actors(actors: impl IntoIterator<Item = Actor>) -> Self {
        Self(lend_list(1, |words| words.extend(actors.into_iter().map(|actor| host::handle(actor).1))))
    }

    #[inline]
    pub fn of_cells(cells: impl Iterator<Item = Cell>) -> Self {
        Self(lend_list(2, |words| cells.for_each(|cell| words.extend([cell.row() as u64, cell.col() as u64]))))
    }
}

static CAUSES: RwLock<Vec<&'static str>> = RwLock::new(Vec::new());

/// The word that stands for a cause of death.
#[pyo3::pyfunction]
pub fn cause_word(cause: &str) -> usize {
    let mut causes = CAUSES.write().unwrap_or_else(PoisonError::into_inner);
    causes.iter().position(|known| *known == cause).unwrap_or_else(|| {
        causes.push(floe::dynamic::name(cause));
        causes.len() - 1
    })
}

#[cold]
pub fn current(context: &Context, actor: Actor) -> Actor {
    context.grid().current(actor).unwrap_or_else(|| {
        let (name, id) =
            (&context.rules().species_names[context.grid().species(actor).number()], context.grid().id(actor));
        fail(PyRuntimeError::new_err(format!(
            "{name} {} is dead: ask `is_alive` first, and return after `die()`",
            id.number()
        )))
    })
}

#[inline]
fn narrow(word: u64) -> i32 {
    (word as i64).clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

macro_rules! inputs {
    ($($type:ty: $kind:ident, |$context:pat_param, $next:ident| $value:expr;)*) => {$(
        impl Input for $type {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn take($context: &Context, $next: &mut impl FnMut() -> u64) -> Self {
                $value
            }
        }
    )*};
}

inputs! {
    i64: Int, |_, next| next() as i64;
    u32: Int, |_, next| {
        let whole = next() as i64;
        whole.try_into().unwrap_or_else(|_| fail(PyValueError::new_err(format!("this must be from 0 to {}, not {whole}", u32::MAX))))
    };
    f64: Float, |_, next| f64::from_bits(next());
    bool: Bool, |_, next| next() != 0;
    Anyone: Actor, |_, next| Self(host::from_handle(next()));
    Actor: Actor, |context, next| {
        let actor = host::from_handle(next());
        if host::is_standing(context.grid(), actor) { actor } else { current(context, actor) }
    };
    Cell: Cell, |_, next| Self::new(narrow(next()), narrow(next()));
    OnGrid: Cell, |context, next| {
        let (cell, shape) = (Cell::take(context, next), context.grid().shape());
        let off = || fail(PyIndexError::new_err(floe::PlaceError::OffGrid { cell, shape }.to_string()));
        Self(shape.neighbour(cell, Offset::default()).unwrap_or_else(off))
    };
    Offset: Cell, |_, next| Self::new(narrow(next()), narrow(next()));
    Vector: Vector, |_, next| Self::read(&[next(), next()]);
    Group: Group, |_, next| host::group_of(next() as u32);
    Species: Species, |_, next| match (next() >> 32) as usize {
        0 => fail(PyTypeError::new_err("this needs one species: a class that others inherit from is one only if the model lists it in `species`")),
        number => Self::new(number - 1),
    };
    Cause: Cause, |_, next| Self(CAUSES.read().unwrap_or_else(PoisonError::into_inner)[next() as usize]);
    LinkKind: Links, |_, next| Self::new(next() as usize);
    LayerPlace: Layer, |_, next| Self(next() as usize);
    Value: Value, |_, next| Self(f64::from_bits(next()));
    Neighbourhood: Reach, |context, next| {
        let radius = u32::take(context, next);
        match next() {
            0 => Self::Eight(radius),
            1 => Self::Four(radius),
            2 => Self::Round(radius),
            _ => Self::Axes(radius),
        }
    };
    NumberField: Field, |_, next| { let word = next(); Self(word as usize / 2, word % 2 == 1) };
    Filter: Filter, |_, next| Self(Some((next(), next())).filter(|&(word, _)| word != NONE).map(|(word, value)| (word as usize, value)));
}

macro_rules! outputs {
    ($($type:ty: $kind:ident, |$value:pat_param, $context:pat_param| $word:expr;)*) => {$(
        impl Output for $type {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn into_word(self, $context: &mut Context) -> u64 {
                let $value = self;
                $word
            }
        }
    )*};
}

outputs! {
    (): Nothing, |(), _| 0;
    u64: Int, |whole, _| whole;
    u32: Int, |whole, _| whole.into();
    i64: Int, |whole, _| whole as u64;
    f64: Float, |real, _| real.to_bits();
    Value: Value, |Value(real), _| real.to_bits();
    bool: Bool, |truth, _| truth.into();
    Actor: Actor, |actor, _| host::handle(actor).1;
    Cell: Cell, |cell, context| (context.second = cell.col() as u64, cell.row() as u64).1;
    Vector: Vector, |Vector { x, y }, context| (context.second = y.to_bits(), x.to_bits()).1;
    Option<Actor>: OptionalActor, |actor, context| actor.map_or(NONE, |actor| actor.into_word(context));
    Option<Cell>: OptionalCell, |cell, context| cell.map_or(NONE, |cell| cell.into_word(context));
    Option<f64>: OptionalFloat, |real, _| real.map_or(NONE, f64::to_bits);
    ActorList: Actors, |Listed(address), _| address;
    TurnList: Turns, |Listed(address), _| address;
    CellList: Cells, |Listed(address), _| address;
    Found<Actor>: Actors, |found, _| ActorList::of_actors(found.iter().copied()).0;
    Found<(Actor, Vector)>: Ways, |found, _| lend_list(3, |words| {
        words.extend(found.iter().flat_map(|&(actor, way)| [host::handle(actor).1, way.x.to_bits(), way.y.to_bits()]));
    });
}
