//! The functions that give the same bits on every platform.

use pyo3::{exceptions::PyLookupError, prelude::*};

type Binary = extern "C" fn(f64, f64) -> f64;

macro_rules! functions {
    ($($one:ident)*; $($two:ident)*) => {
        const FUNCTIONS: &[(&str, Binary)] = &[
            $((stringify!($one), { extern "C" fn call(x: f64, _: f64) -> f64 { floe::math::$one(x) } call }),)*
            $((stringify!($two), { extern "C" fn call(x: f64, y: f64) -> f64 { floe::math::$two(x, y) } call }),)*
        ];
    };
}

functions!(
    acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 exp_m1 gamma ln ln_1p ln_gamma log2 log10 sin sinh tan tanh;
    atan2 hypot powf
);

/// One of them, of two floats. Most leave the second alone.
#[pyclass(frozen, module = "floe._native")]
pub struct Function(Binary);

#[pymethods]
impl Function {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        FUNCTIONS
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, call)| Self(*call))
            .ok_or_else(|| PyLookupError::new_err(name.to_string()))
    }

    #[getter]
    fn address(&self) -> usize {
        self.0 as usize
    }

    fn __call__(&self, x: f64, y: f64) -> f64 {
        self.0(x, y)
    }
}
