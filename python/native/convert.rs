//! Errors and plain values, between Rust and Python.

use floe::Error;
use pyo3::{
    IntoPyObjectExt, create_exception,
    exceptions::{PyKeyboardInterrupt, PyMemoryError, PyValueError},
    prelude::*,
    types::{PyDict, PyList},
};
use serde_json::Value;
use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
};

create_exception!(floe, FloeError, PyValueError, "Floe refused or failed. The message names the cause and the place.");

pub fn exception(error: Error) -> PyErr {
    match error {
        Error::Rule(cause) => {
            cause.downcast::<PyErr>().map_or_else(|other| FloeError::new_err(other.to_string()), |own| *own)
        }
        Error::Memory(_) => PyMemoryError::new_err(error.to_string()),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        Error::Io { ref cause, .. } => std::io::Error::new(cause.kind(), error.to_string()).into(),
        other => FloeError::new_err(other.to_string()),
    }
}

/// What was unwound with, as an error.
pub fn error_of(panic: Box<dyn Any + Send>) -> Error {
    let text =
        panic.downcast_ref::<String>().cloned().or_else(|| panic.downcast_ref::<&str>().map(|&text| text.into()));
    let memory = panic.downcast_ref::<floe::OutOfMemory>().cloned().map(Error::Memory);
    memory.unwrap_or_else(|| panic.downcast().map_or_else(|_| Error::Failed(text.unwrap_or_default()), |error| *error))
}

/// Does the engine's work, in which a rule or a metric may unwind.
pub fn caught<R>(work: impl FnOnce() -> floe::Result<R>) -> PyResult<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(error_of(panic))).map_err(exception)
}

/// The same without the GIL.
pub fn detached<R: Send>(py: Python, work: impl FnOnce() -> floe::Result<R> + Send) -> PyResult<R> {
    py.detach(|| caught(work))
}

/// A parameter's value.
#[derive(FromPyObject)]
pub enum Setting {
    Truth(bool),
    Whole(i64),
    Real(f64),
    Text(String),
}

impl From<Setting> for Value {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::Truth(truth) => truth.into(),
            Setting::Whole(whole) => whole.into(),
            Setting::Real(real) => real.into(),
            Setting::Text(text) => text.into(),
        }
    }
}

pub fn object<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => py.None().into_bound_py_any(py),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Number(number) if let Some(whole) = number.as_i128() => whole.into_bound_py_any(py),
        Value::Number(number) => number.as_f64().into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            PyList::new(py, items.iter().map(|item| object(py, item)).collect::<PyResult<Vec<_>>>()?)
                .map(Bound::into_any)
        }
        Value::Object(fields) => {
            let all = PyDict::new(py);
            fields.iter().try_for_each(|(name, value)| all.set_item(name, object(py, value)?)).map(|()| all.into_any())
        }
    }
}
