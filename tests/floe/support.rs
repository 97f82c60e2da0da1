//! What the tests share: the program, a pseudo-terminal, and the invariants of any world.

use floe::{AnySimulation, prelude::*};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use proptest::test_runner::{Config, RngSeed};
use std::{
    collections::BTreeMap,
    io::{Read, Write},
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub const FLOE: &str = env!("CARGO_BIN_EXE_floe");

/// Property tests draw the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.status, &*self.err), (0, ""), "{}", self.out);
        self.out
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn refused(self, cause: &str) {
        assert!(self.status == 2 && self.out.is_empty() && self.err.contains(cause), "expected `{cause}`: {self:?}");
    }
}

/// Runs the program on arguments that are split at spaces.
pub fn floe(arguments: &str) -> Ran {
    floe_in(Path::new(env!("CARGO_MANIFEST_DIR")), arguments)
}

pub fn floe_in(folder: &Path, arguments: &str) -> Ran {
    floe_typing(folder, arguments, b"")
}

pub fn floe_typing(folder: &Path, arguments: &str, typed: &[u8]) -> Ran {
    let mut child = command(folder, arguments).spawn().unwrap();
    // The program may end before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(typed);
    ran(child.wait_with_output().unwrap())
}

fn ran(output: std::process::Output) -> Ran {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

/// A child inherits an ignored signal, as when the tests run in the background, and not one that is handled.
fn heed_signals() {
    #[cfg(unix)]
    {
        use signal_hook::{consts::*, flag::register_conditional_default};
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            [SIGINT, SIGHUP, SIGTERM]
                .into_iter()
                .for_each(|signal| drop(register_conditional_default(signal, Arc::new(true.into()))))
        });
    }
}

pub fn command(folder: &Path, arguments: &str) -> Command {
    heed_signals();
    let mut command = Command::new(FLOE);
    command.current_dir(folder).args(arguments.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[cfg(unix)]
pub fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool, describe: impl Fn() -> String) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting: {}", describe());
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A program on a real pseudo-terminal, and the screen that a user would see.
pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    screen: Arc<Mutex<vt100::Parser>>,
    reader: std::thread::JoinHandle<()>,
}

fn side(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}

impl Pty {
    pub fn floe(folder: &Path, arguments: &str) -> Self {
        let mut command = CommandBuilder::new(FLOE);
        command.args(arguments.split_whitespace());
        command.cwd(folder);
        command.env_remove("NO_COLOR");
        Self::start(command)
    }

    pub fn start(command: CommandBuilder) -> Self {
        heed_signals();
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let screen = Arc::new(Mutex::new(vt100::Parser::new(side(24), side(80), 0)));
        let (mut output, shared) = (pair.master.try_clone_reader().unwrap(), screen.clone());
        let reader = std::thread::spawn(move || {
            let (mut bytes, mut unread) = ([0; 4096], Vec::new());
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                // The parser can lose a character when one before it is split between two reads.
                unread.extend(&bytes[..length]);
                let whole = std::str::from_utf8(&unread).map_or_else(|error| error.valid_up_to(), str::len);
                shared.lock().unwrap().process(unread.drain(..whole).as_slice());
            }
        });
        Self { keys: pair.master.take_writer().unwrap(), master: pair.master, child, screen, reader }
    }

    pub fn text(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    /// The screen once it has stopped changing.
    pub fn settled(&self) -> String {
        let mut seen = (String::new(), Instant::now());
        let is_still = || {
            if self.text() != seen.0 {
                seen = (self.text(), Instant::now());
            }
            seen.1.elapsed() > Duration::from_millis(500)
        };
        wait_until(is_still, || self.text());
        self.screen.lock().unwrap().screen().rows(0, u16::MAX).map(|row| format!("{}\n", row.trim_end())).collect()
    }

    pub fn has_colour(&self) -> bool {
        let screen = self.screen.lock().unwrap().screen().clone();
        let mut cells =
            (0..24).flat_map(|row| (0..80).map(move |col| (row, col))).filter_map(|(row, col)| screen.cell(row, col));
        cells.any(|cell| cell.fgcolor() != vt100::Color::Default || cell.bgcolor() != vt100::Color::Default)
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).and_then(|()| self.keys.flush()).unwrap();
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        wait_until(|| self.text().contains(text), || format!("no `{text}` on\n{}", self.text()));
        self
    }

    pub fn resize(&mut self, rows: u16, cols: u16) -> &mut Self {
        // The stand-in for the user's terminal needs a few cells, though the program must not.
        self.screen.lock().unwrap().screen_mut().set_size(side(rows.max(24)), side(cols.max(80)));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        signal(name, self.child.process_id().unwrap());
    }

    /// Waits for the end, checks that the terminal is as it was found, and gives the exit status and the screen.
    #[track_caller]
    pub fn ends(mut self) -> (u32, String) {
        let shared = self.screen.clone();
        let screen = || shared.lock().unwrap().screen().clone();
        wait_until(|| self.child.try_wait().unwrap().is_some(), || screen().contents());
        #[cfg(unix)]
        {
            let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
            assert!(modes.contains("ICANON") && modes.contains("ECHO"), "still in raw mode: {modes}");
        }
        let status = self.child.wait().unwrap().exit_code();
        drop((self.master, self.keys));
        self.reader.join().unwrap();
        let screen = screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor(), "the screen was not given back");
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        (status, screen.contents())
    }
}

/// Checks that the grid is a true index of the entities' components.
#[track_caller]
pub fn assert_grid_matches_components(simulation: &AnySimulation) {
    let (world, grid) = (simulation.world(), simulation.grid());
    let mut on_cells = BTreeMap::<Cell, Vec<ActorId>>::new();
    let mut query = world.try_query::<(Entity, &Position, &Species, &Alive)>().unwrap();
    for (entity, position, &species, alive) in query.iter(world) {
        let actor = grid.actor(entity).unwrap();
        assert_eq!((grid.cell(actor), grid.species(actor), grid.is_alive(actor)), (**position, species, alive.get()));
        if alive.get() {
            assert_eq!(grid.find(grid.id(actor)), Some(actor));
            on_cells.entry(**position).or_default().push(grid.id(actor));
        } else if !grid.remains(species).any(|fallen| fallen == actor) {
            assert_eq!((position.row(), position.col()), (-1, -1));
        }
    }
    assert_eq!(on_cells.values().map(Vec::len).sum::<usize>(), grid.count(Group::ALL) as usize);
    for cell in grid.shape().cells() {
        let mut expected = on_cells.remove(&cell).unwrap_or_default();
        let mut found: Vec<_> = grid.on(cell, Group::ALL).map(|actor| grid.id(actor)).collect();
        expected.sort();
        found.sort();
        assert_eq!((&found, grid.count_on(cell, Group::ALL) as usize), (&expected, expected.len()), "at {cell}");
        assert!(grid.shape().is_shared() || found.len() <= 1, "two actors at {cell}");
    }
    assert!(on_cells.is_empty(), "off the grid: {on_cells:?}");
}

/// Checks that each of `kinds` results came about equally often.
#[track_caller]
pub fn assert_even<T: Ord + std::fmt::Debug>(kinds: usize, mut draw: impl FnMut() -> T) {
    let mut seen = BTreeMap::new();
    (0..1000 * kinds).for_each(|_| *seen.entry(draw()).or_insert(0) += 1);
    assert!(seen.len() == kinds && seen.values().all(|times| (860..=1140).contains(times)), "{seen:?}");
}

/// A folder of a test's own.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> std::path::PathBuf {
        std::fs::write(self.path().join(name), contents).unwrap();
        self.path().join(name)
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap_or_default()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn floe(&self, arguments: &str) -> Ran {
        floe_in(self.path(), arguments)
    }
}

/// The bytes with one run of them dropped, doubled or overwritten.
pub fn mutated(bytes: &[u8], dice: &mut Dice) -> Vec<u8> {
    let start = dice.below(bytes.len() as u32) as usize;
    let (end, mut bytes) = (bytes.len().min(start + 1 + dice.below(4) as usize), bytes.to_vec());
    match dice.below(4) {
        0 => drop(bytes.drain(start..end)),
        1 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
        2 => bytes[start] = bytes[start].wrapping_add(1 + dice.below(255) as u8),
        _ => bytes[start] ^= 1 << dice.below(5),
    }
    bytes
}

/// The path of one of the small inputs in `tests/fixtures/cases`.
pub fn case(name: &str) -> String {
    format!("{}/tests/fixtures/cases/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The start that a file gives a model.
pub fn start_of<M: Model>(path: impl AsRef<Path>) -> floe::Result<floe::Start> {
    floe::Start::open(path, &[floe::AnyModel::of::<M>()?])
}

#[track_caller]
pub fn assert_refused<T>(result: floe::Result<T>, cause: &str) {
    let error = result.err().unwrap_or_else(|| panic!("accepted, instead of `{cause}`")).to_string();
    assert!(error.contains(cause), "expected `{cause}`: {error}");
}

#[cfg(unix)]
impl Folder {
    /// Runs a shell script here, in which `floe` is the program.
    pub fn sh(&self, script: &str) -> Ran {
        let path = format!("{}:{}", Path::new(FLOE).parent().unwrap().display(), std::env::var("PATH").unwrap());
        ran(Command::new("sh").args(["-c", script]).env("PATH", path).current_dir(self.path()).output().unwrap())
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
