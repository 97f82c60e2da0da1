//! What can go wrong.

use floe_components::{GraphError, PlaceError, memory::OutOfMemory};
use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    path::{Path, PathBuf},
};

/// A result whose error is Floe's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why Floe refused or failed. Its text names the cause and the place.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter, species or the like that the model does not have.
    #[error("there is no {kind} `{name}`{hint}")]
    Unknown {
        /// What was looked for, such as "parameter".
        kind: &'static str,
        /// The name given.
        name: String,
        /// The nearest name, or all that there are.
        hint: String,
    },
    /// A value of the wrong type, or out of range.
    #[error("`{name}` cannot be {value}: it must be {expected}")]
    BadValue {
        /// The parameter or field.
        name: String,
        /// The value given.
        value: String,
        /// What it can be.
        expected: String,
    },
    /// An actor that cannot be put where it was asked for.
    #[error(transparent)]
    Place(#[from] PlaceError),
    /// Any other request that makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A fault in how a model is declared.
    #[error("the model `{model}` {fault}")]
    Model {
        /// The model's name.
        model: &'static str,
        /// What is wrong, and what to do.
        fault: String,
    },
    /// Work that was asked for rightly, and could not be done.
    #[error("{0}")]
    Failed(String),
    /// Work that would not fit the memory.
    #[error(transparent)]
    Memory(#[from] floe_components::memory::OutOfMemory),
    /// A rule that is not written in Rust failed, and unwound with this error. The run cannot go on.
    #[error("{0}")]
    Rule(Box<dyn std::error::Error + Send + Sync>),
    /// Work that was [cancelled](crate::Progress::is_cancelled).
    #[error("interrupted")]
    Interrupted,
    /// An error in a file's content.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    InFile {
        /// The file.
        path: PathBuf,
        /// The line, from 1, where there is one.
        line: Option<usize>,
        /// What is wrong there.
        cause: Box<Error>,
    },
    /// A read or write that failed.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// "read" or "write".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// An [`Error::Invalid`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub(crate) fn in_file(self, path: &Path, line: Option<usize>) -> Self {
        Self::InFile { path: path.into(), line, cause: Box::new(self) }
    }

    pub(crate) fn in_file_unless_placed(self, path: &Path) -> Self {
        if matches!(self, Self::InFile { .. } | Self::Io { .. } | Self::Rule(_)) {
            self
        } else {
            self.in_file(path, None)
        }
    }

    pub(crate) fn reading(path: impl AsRef<Path>) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action: "read", path: path.as_ref().into(), cause }
    }

    pub(crate) fn writing(path: impl AsRef<Path>) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action: "write", path: path.as_ref().into(), cause }
    }
}

impl From<GraphError> for Error {
    fn from(error: GraphError) -> Self {
        match error {
            GraphError::Impossible(why) => Self::Invalid(why),
            GraphError::Memory(error) => Self::Memory(error),
        }
    }
}

/// Runs rules, which unwind with an error if the world outgrows the memory, or if they are foreign and fail.
#[inline]
pub(crate) fn run_rules<R>(rules: impl FnOnce() -> R) -> Result<R> {
    catch_unwind(AssertUnwindSafe(rules)).map_err(|panic| match panic.downcast::<OutOfMemory>() {
        Ok(error) => Error::Memory(*error),
        Err(panic) => *panic.downcast().unwrap_or_else(|panic| resume_unwind(panic)),
    })
}
