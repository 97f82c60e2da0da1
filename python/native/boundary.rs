//! Where compiled rules meet the engine: the memory that they read in place, and the calls each way. All the `unsafe` of
//! the Python package is here.
//!
//! Compiled code gets handles only from verbs, checks each against its row before it touches a field, and checks each
//! cell before it touches a layer. It loads the pointers of the [`Context`] anew after every verb.
#![allow(unsafe_code)]

use crate::{
    convert::{error_of, exception},
    declaration::{Rules, STEP, Storage},
    words::Output,
};
use floe::{
    Actor, Actors, Error, Grid, Layer, LayerValue, Result,
    dynamic::{Dynamic, LayerId, Layers, Values, host},
};
use pyo3::{
    exceptions::PyRuntimeError,
    prelude::*,
    types::{PyBytes, PyDict},
};
use std::{
    cell::{Cell, RefCell, UnsafeCell},
    mem::offset_of,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    ptr::{self, NonNull},
};

/// The most words that a verb takes.
pub const WORDS: usize = 7;

pub type VerbFunction = extern "C" fn(&mut Context, u64, u64, u64, u64, u64, u64, u64) -> u64;
/// numba's calling convention, for a function of the model, the number of a rule and an actor. Both of those begin
/// with the context.
type Entry = unsafe extern "C" fn(&mut f64, &mut *const Raised, *mut Context, u64, *mut Context, u64) -> i32;

/// The head of numba's record of an exception: a pickle of its class and its arguments.
#[repr(C)]
struct Raised {
    pickle: *const u8,
    length: i32,
}

/// A world that is lent to one rule.
pub enum World<'w, 'a> {
    ToChange(&'w mut Actors<'a>, &'w mut Values, &'w mut Layers),
    ToLookAt(&'w Grid, &'w Values, &'w Layers),
}

/// Compiled code reads the fields up to `layer_values`.
#[repr(C)]
pub struct Context {
    has_failed: u64,
    /// The second word of a verb's result.
    pub second: u64,
    can_change: u64,
    is_large: u64,
    grid_rows: u64,
    grid_cols: u64,
    rows: *mut u64,
    globals: *mut u64,
    params: *const u64,
    layer_values: [*mut u8; 32],
    /// Null where the world can only be looked at.
    actors: *mut Actors<'static>,
    grid: *const Grid,
    values: *mut Values,
    layers: *mut Layers,
    rules: NonNull<Rules>,
    failure: Option<PyErr>,
}

/// A list that a verb has made for a rule. numba counts its references in the first word, and the pool keeps one of its
/// own, so that the list is free again at 1 and numba never frees it.
#[repr(C)]
struct List {
    references: usize,
    first: *const u64,
    length: usize,
    words: Vec<u64>,
}

#[derive(Default)]
struct Pool {
    /// Boxed, since compiled code holds their addresses.
    #[allow(clippy::vec_box)]
    lists: Vec<Box<UnsafeCell<List>>>,
    last: usize,
}

thread_local! {
    static POOL: RefCell<Pool> = RefCell::default();
    /// What compiled code has said on its way out with an exception.
    static NOTES: RefCell<Vec<(u64, u64)>> = const { RefCell::new(Vec::new()) };
    /// The context of the interpreted rule that is running, while no verb is.
    static INTERPRETED: Cell<*mut Context> = const { Cell::new(ptr::null_mut()) };
}

/// Leaves a verb with an exception.
#[cold]
pub fn fail(exception: PyErr) -> ! {
    resume_unwind(Box::new(Error::Rule(Box::new(exception))))
}

// SAFETY, for all of these: `run` made the pointers from a `World` that it holds for as long as the context lives, and a
// context lends out its parts only under the usual rules for `&self` and `&mut self`.
impl Context {
    #[inline]
    pub fn grid(&self) -> &Grid {
        unsafe { self.actors.as_ref().map_or_else(|| &*self.grid, |actors| &**actors) }
    }

    #[inline]
    pub fn values(&self) -> &Values {
        unsafe { &*self.values }
    }

    #[inline]
    pub fn params(&self) -> &[u64] {
        unsafe { std::slice::from_raw_parts(self.params, self.rules().params) }
    }

    #[inline]
    pub fn rules(&self) -> &Rules {
        unsafe { self.rules.as_ref() }
    }

    #[inline]
    pub fn layer<T: LayerValue>(&self, place: usize) -> &Layer<T> {
        unsafe { &(&*self.layers)[LayerId::nth(place)] }
    }

    /// Nobody may replace a layer's values, or put other actors in the place of these.
    #[inline]
    pub fn parts(&mut self) -> (&mut Actors<'static>, &mut Layers) {
        if self.actors.is_null() {
            fail(PyRuntimeError::new_err(READ_ONLY));
        }
        unsafe { (&mut *self.actors, &mut *self.layers) }
    }

    #[inline]
    pub fn actors(&mut self) -> &mut Actors<'static> {
        self.parts().0
    }

    /// Changes the fields, whose table may move.
    #[inline]
    pub fn change<R>(&mut self, change: impl FnOnce(&mut Values, &Rules) -> R) -> R {
        self.parts();
        let values = unsafe { &mut *self.values };
        let result = change(values, self.rules());
        self.rows = values.words_mut().0.as_mut_ptr();
        result
    }

    /// Runs a verb's body, whatever becomes of it.
    #[inline(always)]
    pub fn guard<R: Output>(&mut self, body: impl FnOnce(&mut Self) -> R) -> u64 {
        catch_unwind(AssertUnwindSafe(|| body(self).into_word(self))).unwrap_or_else(|panic| self.note_failure(panic))
    }

    #[cold]
    fn note_failure(&mut self, panic: Box<dyn std::any::Any + Send>) -> u64 {
        (self.has_failed, self.failure) = (1, Some(exception(error_of(panic))));
        0
    }

    pub fn take_failure(&mut self) -> PyResult<()> {
        self.has_failed = 0;
        self.failure.take().map_or(Ok(()), Err)
    }
}

const READ_ONLY: &str = "a metric, an ending or a look cannot change the world or draw from the dice";

/// The address of a list of these words, with so many to an item.
#[inline]
pub fn lend_list(width: usize, fill: impl FnOnce(&mut Vec<u64>)) -> u64 {
    POOL.with_borrow_mut(|Pool { lists, last }| {
        // SAFETY: compiled code on this thread waits for this verb, and no other thread has these lists.
        let is_free = |place: &usize| lists.get(*place).is_some_and(|list| unsafe { (*list.get()).references } == 1);
        // A rule that keeps thousands of lists must not have them all searched each time.
        *last = (*last..*last + 8).chain(0..8).find(is_free).unwrap_or(lists.len());
        if *last == lists.len() {
            lists.push(Box::new(List { references: 1, first: ptr::null(), length: 0, words: Vec::new() }.into()));
        }
        let list = lists[*last].get_mut();
        list.words.clear();
        fill(&mut list.words);
        (list.references, list.first, list.length) = (2, list.words.as_ptr(), list.words.len() / width);
        lists[*last].get() as u64
    })
}

/// The words of a list that has just been lent, which is then free again.
pub fn take_last_list() -> Vec<u64> {
    POOL.with_borrow_mut(|pool| {
        let list = pool.lists[pool.last].get_mut();
        list.references = 1;
        list.words.clone()
    })
}

extern "C" fn note(what: u64, word: u64) {
    NOTES.with_borrow_mut(|notes| notes.push((what, word)));
}

/// Asks memory for what the turns from this one on will need.
unsafe extern "C" fn look_ahead(context: &Context, next: *const u64, left: usize) {
    // SAFETY: compiled code passes the rest of a list that it holds.
    let (turns, actors) = unsafe { (std::slice::from_raw_parts(next, left), context.actors.as_ref()) };
    if let Some((turns, actors)) = turns.first_chunk::<12>().zip(actors) {
        let turns = turns.map(host::from_handle);
        host::prefetch_turns(actors, &turns);
        context.values().prefetch(turns[11]);
    }
}

/// Gives an interpreted rule's verb the context.
pub fn with_interpreted<R>(verb: impl FnOnce(&mut Context) -> PyResult<R>) -> PyResult<R> {
    // SAFETY: `run` has set it for the length of a rule on this thread, and it is taken while it is in use.
    let Some(context) = (unsafe { INTERPRETED.replace(ptr::null_mut()).as_mut() }) else {
        return Err(PyRuntimeError::new_err("actors, fields and verbs can be used only in a running model's rules"));
    };
    let result = catch_unwind(AssertUnwindSafe(|| verb(context)));
    INTERPRETED.set(context);
    result.unwrap_or_else(|panic| Err(exception(error_of(panic))))
}

/// Runs one of a model's rules, for an actor if it is about one, and returns its number.
#[inline]
pub fn run(rule: u64, actor: Option<Actor>, params: &Dynamic, mut world: World) -> Result<f64> {
    let rules: &Rules = params.attached();
    let (mut context, handle) =
        (Context::new(&mut world, params, rules), actor.map_or(0, |actor| host::handle(actor).1));
    // A step is in the tick that has yet to end.
    let tick = context.grid().tick() + u64::from(rule == STEP);
    let Some(address) = rules.entry else { return interpret(&mut context, rule, actor, tick) };
    let (mut number, mut raised, model) = (0.0, ptr::null(), &raw mut context);
    // SAFETY: the package's compiler gave this address for such a function, and keeps its code for good.
    match unsafe { std::mem::transmute::<usize, Entry>(address)(&mut number, &mut raised, model, rule, model, handle) }
    {
        0 => Ok(number),
        _ => Err(explain(&mut context, raised, tick)),
    }
}

impl Context {
    #[inline]
    fn new(world: &mut World, params: &Dynamic, rules: &Rules) -> Self {
        let (actors, grid, values, layers): (*mut Actors, *const Grid, *mut Values, *mut Layers) = match world {
            World::ToChange(actors, values, layers) => (*actors, ptr::null(), *values, *layers),
            World::ToLookAt(grid, values, layers) => {
                (ptr::null_mut(), *grid, ptr::from_ref(*values).cast_mut(), ptr::from_ref(*layers).cast_mut())
            }
        };
        let mut this = Self {
            has_failed: 0,
            second: 0,
            can_change: (!actors.is_null()).into(),
            is_large: 0,
            grid_rows: 0,
            grid_cols: 0,
            rows: ptr::null_mut(),
            globals: ptr::null_mut(),
            params: params.words().as_ptr(),
            layer_values: [ptr::null_mut(); 32],
            actors: actors.cast(),
            grid,
            values,
            layers,
            rules: rules.into(),
            failure: None,
        };
        let (shape, is_large) = (this.grid().shape(), host::is_large(this.grid()));
        (this.grid_rows, this.grid_cols, this.is_large) = (shape.rows().into(), shape.cols().into(), is_large.into());
        (this.rows, this.globals) = match this.can_change {
            0 => (this.values().words().0.as_ptr().cast_mut(), this.values().words().1.as_ptr().cast_mut()),
            _ => this.change(|values, _| (values.words_mut().0.as_mut_ptr(), values.words_mut().1.as_mut_ptr())),
        };
        for (place, storage) in rules.layers.iter().enumerate() {
            this.layer_values[place] = match storage {
                Storage::Byte => this.first_value::<u8>(place),
                Storage::Whole => this.first_value::<i32>(place).cast(),
                Storage::Real => this.first_value::<f64>(place).cast(),
            };
        }
        this
    }

    #[inline]
    fn first_value<T: LayerValue>(&mut self, place: usize) -> *mut T {
        match self.can_change {
            0 => self.layer::<T>(place).values().as_ptr().cast_mut(),
            _ => self.parts().1[LayerId::<T>::nth(place)].values_mut().as_mut_ptr(),
        }
    }
}

#[inline(never)]
fn interpret(context: &mut Context, rule: u64, actor: Option<Actor>, tick: u64) -> Result<f64> {
    // SAFETY: the rules outlive the context.
    let (rules, outer) = (unsafe { context.rules.as_ref() }, INTERPRETED.replace(context));
    let handle = actor.map(|actor| host::handle(actor).1);
    let number = Python::attach(|py| rules.python.call_method1(py, "interpret", (rule, handle, tick))?.extract(py));
    INTERPRETED.set(outer);
    number.map_err(|exception: PyErr| Error::Rule(Box::new(exception)))
}

#[cold]
fn explain(context: &mut Context, raised: *const Raised, tick: u64) -> Error {
    // The way out has left references to lists.
    POOL.take();
    let (failure, notes) = (context.take_failure().err(), NOTES.take());
    // SAFETY: numba has pointed it at a record that lasts as long as the code.
    let pickle =
        unsafe { raised.as_ref().map(|raised| std::slice::from_raw_parts(raised.pickle, raised.length as usize)) };
    Error::Rule(Box::new(Python::attach(|py| {
        let arguments = (failure, PyBytes::new(py, pickle.unwrap_or_default()), notes, tick);
        context.rules().python.bind(py).call_method1("explain", arguments).map_or_else(|other| other, PyErr::from_value)
    })))
}

/// The offsets, addresses and words that the compiler builds into its code.
#[pyfunction]
pub fn boundary(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let all = PyDict::new(py);
    macro_rules! offsets {
        ($($type:ty: $($field:ident)*;)*) => { $($(all.set_item(stringify!($field), offset_of!($type, $field))?;)*)* };
    }
    offsets! {
        Context: has_failed second can_change is_large grid_rows grid_cols rows globals params layer_values;
        List: first length;
    }
    all.set_item("words", WORDS)?;
    all.set_item("note", note as *const () as usize)?;
    all.set_item("look_ahead", look_ahead as *const () as usize).map(|()| all)
}
