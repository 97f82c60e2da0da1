//! The extension module `floe._native`. It only converts: the engine, the verbs and the files are the `floe` crate's.

mod boundary;
mod convert;
mod declaration;
mod experiments;
mod interpreter;
mod maths;
mod simulation;
mod start;
mod tables;
mod verbs;
mod waiting;
mod words;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        boundary::boundary,
        convert::FloeError,
        declaration::Model,
        experiments::{Sweep, calibrate, compare, sensitivity, tune},
        interpreter::{Handle, Slot, Verb},
        maths::Function,
        simulation::Simulation,
        start::{Start, command_line},
        words::cause_word,
    };

    #[pymodule_init]
    fn init(module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        use pyo3::types::PyModuleMethods;
        // Every panic is caught, and becomes an exception with its message.
        std::panic::set_hook(Box::new(|_| {}));
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
