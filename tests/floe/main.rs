//! Floe's behaviour, through its library and its program. One test binary, because each takes a while to link.

mod command_line;
mod determinism;
mod sea;
mod support;
mod terminal;
mod verbs;
