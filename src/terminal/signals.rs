//! The program's signals. Ctrl-C, SIGTERM and a hang-up ask it to stop between two ticks, and Ctrl-Z suspends it.

use std::sync::{
    Arc, LazyLock, Once,
    atomic::{AtomicBool, Ordering},
};

/// The exit status of an interrupted program.
pub(crate) const STATUS: u8 = 130;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on a signal only makes [`is_interrupted`] true. A second one ends the program, in case a tick never does.
pub(crate) fn listen() {
    static LISTENING: Once = Once::new();
    // Without handlers, a signal ends the program as it would any other.
    LISTENING.call_once(|| drop(handle()));
}

/// For Ctrl-C on a full screen, where it is a key and not a signal.
pub(super) fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

#[inline]
pub(crate) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// For Ctrl-Z likewise. As a terminal would, it stops the whole job.
pub(super) fn suspend() {
    #[cfg(unix)]
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}

#[cfg(unix)]
fn handle() -> std::io::Result<()> {
    use super::screen;
    use signal_hook::{consts::*, iterator::Signals, low_level::emulate_default_handler};
    let ignored = ignored_signals();
    let mut signals =
        Signals::new([SIGINT, SIGTERM, SIGHUP, SIGTSTP].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0))?;
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            if signal == SIGTSTP {
                screen::hand_back_while(|| drop(emulate_default_handler(SIGTSTP)));
            } else if INTERRUPTED.swap(true, Ordering::Relaxed) && signal != SIGHUP {
                screen::restore();
                std::process::exit(STATUS.into());
            }
        }
    })?;
    Ok(())
}

/// A bit for each signal, from 1, that the program was started to ignore, as `nohup` does a hang-up. Asking with
/// `sigaction` would need `unsafe`.
#[cfg(unix)]
fn ignored_signals() -> u64 {
    #[cfg(target_os = "linux")]
    let mask = std::fs::read_to_string("/proc/self/status")
        .ok()
        .and_then(|status| Some(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.to_string()));
    #[cfg(not(target_os = "linux"))]
    let mask = std::process::Command::new("ps")
        .args(["-o", "sigignore=", "-p", &std::process::id().to_string()])
        .output()
        .ok()
        .and_then(|ps| String::from_utf8(ps.stdout).ok());
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}

#[cfg(not(unix))]
fn handle() -> std::io::Result<()> {
    use signal_hook::{consts::SIGINT, flag};
    flag::register_conditional_shutdown(SIGINT, STATUS.into(), INTERRUPTED.clone())?;
    flag::register(SIGINT, INTERRUPTED.clone()).map(drop)
}
