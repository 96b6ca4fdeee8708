//! A line on the terminal that says what a slow command is doing, and is gone when it ends.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::console;

/// A command that is quicker than this shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(120);
const SPINNER: &str = "{spinner} {elapsed} {wide_msg}";
const BAR: &str = "{spinner} {elapsed} {msg} [{wide_bar}] {percent}%";

struct State {
    activity: &'static str,
    /// The steps of the activity that are done, and all of them, if it counts any.
    steps: Option<(usize, usize)>,
    since: Instant,
    /// Dropping it clears the line.
    shown: Option<ProgressBar>,
    has_ended: bool,
}

/// The line is drawn for as long as this lives.
pub struct Line;

pub fn start() -> Line {
    if console::obeys_escapes(io::stderr()) {
        // The command can do without it.
        _ = thread::Builder::new().spawn(|| {
            while state().draw() {
                thread::sleep(TICK);
            }
        });
    }
    Line
}

impl Drop for Line {
    fn drop(&mut self) {
        let mut state = state();
        (state.shown, state.has_ended) = (None, true);
    }
}

/// Shows `activity` as the name of what is going on while `work` runs.
pub fn during<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
    let outer = mem::replace(&mut state().activity, activity);
    let result = work();
    let mut state = state();
    (state.activity, state.steps) = (outer, None);
    result
}

/// Says how far the present activity has come.
pub fn advance(done: usize, total: usize) {
    state().steps = Some((done, total));
}

/// Takes the line away while `print` writes to the terminal.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    let mut state = state();
    state.shown = None;
    print()
}

/// Takes the line away and stops the clock while `wait` depends on a person or a program, who may need the terminal.
pub fn waiting<T>(wait: impl FnOnce() -> T) -> T {
    let mut state = state();
    state.shown = None;
    let start = Instant::now();
    let result = wait();
    state.since += start.elapsed();
    result
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
        Mutex::new(State {
            activity: "working",
            steps: None,
            since: Instant::now(),
            shown: None,
            has_ended: false,
        })
    });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    /// Returns whether to draw again.
    fn draw(&mut self) -> bool {
        let elapsed = self.since.elapsed();
        if self.has_ended || elapsed < PATIENCE {
            return !self.has_ended;
        }
        let line = self.shown.get_or_insert_with(|| {
            ProgressBar::new_spinner().with_elapsed(elapsed).with_finish(ProgressFinish::AndClear)
        });
        let style = ProgressStyle::with_template(if self.steps.is_some() { BAR } else { SPINNER });
        line.set_style(style.expect("the templates are fixed").tick_chars(r"-\|/ ").progress_chars("=> "));
        line.set_message(self.activity);
        let (done, total) = self.steps.unwrap_or_default();
        line.update(|line| {
            line.set_len(total as u64);
            line.set_pos(done as u64);
        });
        true
    }
}
