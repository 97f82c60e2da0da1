//! Verbs and fields for rules that run in the interpreter.

use crate::{
    boundary::{Context, WORDS, take_last_list, with_interpreted},
    verbs::{Definition, VERBS},
    words::{self, Input, Kind, NONE},
};
use floe::{Actor, dynamic::host};
use pyo3::{
    IntoPyObjectExt,
    exceptions::{PyAttributeError, PyLookupError, PyTypeError},
    prelude::*,
    types::{PyList, PyTuple},
};

/// What an actor is to the interpreter.
#[pyclass(subclass, frozen, module = "floe._native")]
pub struct Handle(u64);

#[pymethods]
impl Handle {
    #[new]
    fn new(word: u64) -> Self {
        Self(word)
    }

    #[getter]
    fn _handle(&self) -> u64 {
        self.0
    }

    /// A change of species keeps the upper half.
    fn __eq__(&self, other: &Bound<PyAny>) -> bool {
        other.cast::<Self>().is_ok_and(|other| other.get().0 >> 32 == self.0 >> 32)
    }

    fn __hash__(&self) -> u64 {
        self.0 >> 32
    }
}

/// One of the engine's verbs.
#[pyclass(frozen, module = "floe._native")]
pub struct Verb(&'static Definition);

#[pymethods]
impl Verb {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        VERBS.iter().find(|verb| verb.name == name).map(Self).ok_or_else(|| PyLookupError::new_err(name.to_string()))
    }

    #[getter]
    fn inputs(&self) -> Vec<String> {
        self.0.inputs.iter().map(|kind| format!("{kind:?}")).collect()
    }

    #[getter]
    fn output(&self) -> String {
        format!("{:?}", self.0.output)
    }

    #[getter]
    fn address(&self) -> usize {
        self.0.function as usize
    }

    /// A reach is two arguments. A group, a layer and their like have their word as `_word`.
    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, mut words, mut count, mut arguments) = (arguments.py(), [0; WORDS], 0, arguments.iter());
        let mut push = |word| (words[count], count) = (word, count + 1);
        for &kind in self.0.inputs {
            for _ in 0..1 + usize::from(kind == Kind::Reach) {
                encode(kind, &arguments.next().ok_or_else(|| PyTypeError::new_err("too few arguments"))?, &mut push)?;
            }
        }
        with_interpreted(|context| {
            let [a, b, c, d, e, f, g] = words;
            let word = (self.0.function)(context, a, b, c, d, e, f, g);
            context.take_failure()?;
            decode(py, context, self.0.output, [word, context.second])
        })
    }
}

fn encode(kind: Kind, value: &Bound<PyAny>, push: &mut impl FnMut(u64)) -> PyResult<()> {
    let word_of = |value: &Bound<PyAny>| {
        let word = value.getattr(pyo3::intern!(value.py(), "_word"));
        word.map_err(|_| PyTypeError::new_err(format!("{value} is not one of this model's species, layers or links")))?
            .extract::<u64>()
    };
    match kind {
        Kind::Int | Kind::Reach | Kind::Field => push(value.extract::<i64>()? as u64),
        Kind::Float | Kind::Value => push(value.extract::<f64>()?.to_bits()),
        Kind::Cause => push(words::cause_word(&value.extract::<String>()?) as u64),
        Kind::Bool => push(value.extract::<bool>()?.into()),
        Kind::Actor => {
            push(value.cast::<Handle>().map_err(|_| PyTypeError::new_err(format!("{value} is not an actor")))?.get().0)
        }
        Kind::Cell | Kind::Filter => {
            <[i64; 2]>::from(value.extract::<(i64, i64)>()?).into_iter().for_each(|whole| push(whole as u64))
        }
        Kind::Vector => {
            <[f64; 2]>::from(value.extract::<(f64, f64)>()?).into_iter().for_each(|real| push(real.to_bits()))
        }
        Kind::Group if let Ok(all) = value.cast::<PyTuple>() => {
            push(all.iter().try_fold(0, |bits, one| word_of(&one).map(|word| bits | word))?)
        }
        _ => push(word_of(value)?),
    }
    Ok(())
}

fn decode<'py>(
    py: Python<'py>,
    context: &Context,
    kind: Kind,
    [word, second]: [u64; 2],
) -> PyResult<Bound<'py, PyAny>> {
    let classes = &context.rules().classes;
    let list = |width: usize, item: &dyn Fn(&[u64]) -> PyResult<Bound<'py, PyAny>>| {
        PyList::new(py, take_last_list().chunks(width).map(item).collect::<PyResult<Vec<_>>>()?).map(Bound::into_any)
    };
    let one = |kind, words: &[u64]| decode(py, context, kind, [words[0], words[words.len() - 1]]);
    match kind {
        Kind::OptionalActor | Kind::OptionalCell | Kind::OptionalFloat if word == NONE => {
            py.None().into_bound_py_any(py)
        }
        Kind::Int => (word as i64).into_bound_py_any(py),
        Kind::Float | Kind::Value | Kind::OptionalFloat => f64::from_bits(word).into_bound_py_any(py),
        Kind::Bool => (word != 0).into_bound_py_any(py),
        Kind::Actor | Kind::OptionalActor => {
            classes.species[context.grid().species(host::from_handle(word)).number()].bind(py).call1((word,))
        }
        Kind::Cell | Kind::OptionalCell => classes.cell.bind(py).call1(((word as i64, second as i64),)),
        Kind::Vector => classes.vector.bind(py).call1(((f64::from_bits(word), f64::from_bits(second)),)),
        Kind::Actors | Kind::Turns => list(1, &|words| one(Kind::Actor, words)),
        Kind::Cells => list(2, &|words| one(Kind::Cell, words)),
        Kind::Ways => {
            list(3, &|words| (one(Kind::Actor, &words[..1])?, one(Kind::Vector, &words[1..])?).into_bound_py_any(py))
        }
        _ => py.None().into_bound_py_any(py),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Row,
    Globals,
    Params,
}

/// A descriptor for a field, a global or a parameter.
#[pyclass(frozen, module = "floe._native")]
pub struct Slot {
    name: String,
    home: Home,
    word: usize,
    kind: Kind,
    /// Those of an enum.
    members: Option<Py<PyTuple>>,
}

impl Slot {
    fn width(&self) -> usize {
        1 + usize::from(matches!(self.kind, Kind::Cell | Kind::Vector | Kind::OptionalActor))
    }

    fn owner(&self, context: &Context, owner: &Bound<PyAny>) -> PyResult<Option<Actor>> {
        let handle = (self.home == Home::Row).then(|| owner.cast::<Handle>()).transpose()?;
        Ok(handle.map(|handle| Actor::take(context, &mut || handle.get().0)))
    }
}

#[pymethods]
impl Slot {
    #[new]
    fn new(name: String, home: &str, word: usize, kind: &str, members: Option<Py<PyTuple>>) -> Self {
        let home = if home == "row" {
            Home::Row
        } else if home == "globals" {
            Home::Globals
        } else {
            Home::Params
        };
        let kinds = [Kind::Float, Kind::Bool, Kind::Cell, Kind::Vector, Kind::OptionalActor];
        Self {
            name,
            home,
            word,
            kind: kinds.into_iter().find(|own| format!("{own:?}") == kind).unwrap_or(Kind::Int),
            members,
        }
    }

    fn __get__<'py>(
        this: &Bound<'py, Self>,
        owner: Option<&Bound<'py, PyAny>>,
        _class: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (Some(owner), slot, py) = (owner, this.get(), this.py()) else { return Ok(this.clone().into_any()) };
        with_interpreted(|context| {
            let all = match slot.owner(context, owner)? {
                Some(actor) => context.values().row(actor).unwrap_or_default(),
                None if slot.home == Home::Globals => context.values().words().1,
                None => context.params(),
            };
            let words = [all[slot.word], all[slot.word + slot.width() - 1]];
            match (&slot.members, slot.kind) {
                (Some(members), _) => members.bind(py).get_item(words[0] as usize),
                (_, Kind::OptionalActor) => {
                    let actor = context.grid().find(host::id_of_words(words));
                    decode(py, context, slot.kind, [actor.map_or(words::NONE, |actor| host::handle(actor).1), 0])
                }
                _ => decode(py, context, slot.kind, words),
            }
        })
    }

    fn __set__(&self, owner: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<()> {
        let (py, mut words, mut count) = (value.py(), [0; 2], 0);
        let mut push = |word| (words[count], count) = (word, count + 1);
        let encoded = match (&self.members, self.kind) {
            _ if self.home == Home::Params => {
                return Err(PyAttributeError::new_err(format!("a rule cannot change the parameter `{}`", self.name)));
            }
            (Some(members), _) => members
                .bind(py)
                .iter()
                .position(|member| member.is(value))
                .map(|place| push(place as u64))
                .ok_or_else(|| PyTypeError::new_err("")),
            (_, Kind::OptionalActor) if value.is_none() => Ok(()),
            (_, Kind::OptionalActor) => encode(Kind::Actor, value, &mut push),
            _ => encode(self.kind, value, &mut push),
        };
        encoded.map_err(|error| {
            PyErr::from_type(error.get_type(py), format!("the field `{}` cannot hold {value}", self.name))
        })?;
        with_interpreted(|context| {
            if self.kind == Kind::OptionalActor && !value.is_none() {
                words = host::id_words(context.grid().id(Actor::take(context, &mut || words[0])));
            }
            let actor = self.owner(context, owner)?;
            context.change(|values, _| {
                let all = match actor {
                    Some(actor) => values.row_mut(actor),
                    None => values.words_mut().1,
                };
                all[self.word..][..self.width()].copy_from_slice(&words[..self.width()]);
            });
            Ok(())
        })
    }
}
