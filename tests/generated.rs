//! The suites that list their tests at run time, from files, seeds and the tools that are installed.
//!
//! To add one, declare its module and put its `trials` function in `SUITES`.

mod cases;
#[cfg(feature = "cli")]
mod deploy;
#[cfg(feature = "cli")]
mod emulation;
mod kernels;
mod onnx;
mod schedules;
mod sweep;
mod tflite;
mod threads;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// A name, which is shown in brackets before the name of each test, and the function that lists the tests.
type Suite = (&'static str, fn() -> Vec<Trial>);

const SUITES: &[Suite] = &[
    ("cases", cases::trials),
    #[cfg(feature = "cli")]
    ("deploy", deploy::trials),
    #[cfg(feature = "cli")]
    ("emulation", emulation::trials),
    ("kernels", kernels::trials),
    ("onnx", onnx::trials),
    ("schedules", schedules::trials),
    ("sweep", sweep::trials),
    ("tflite", tflite::trials),
    ("threads", threads::trials),
];

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    // Listing a suite may probe compilers and emulators, so a filter such as `[cases] ops/` lists only its own.
    let chosen =
        arguments.filter.as_deref().and_then(|filter| Some(filter.strip_prefix('[')?.split_once(']')?.0));
    let suites = SUITES.iter().filter(|(name, _)| chosen.is_none_or(|chosen| chosen == *name));
    let trials = suites.flat_map(|&(name, list)| list().into_iter().map(move |trial| trial.with_kind(name)));
    let trials = trials.map(|trial| if arguments.filter.is_none() { sampled(trial) } else { trial });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}

/// Keeps a whole run short. Tests with snapshots always run, so that one run writes them all anew.
fn sampled(trial: Trial) -> Trial {
    let has_snapshot = ["kernels", "schedules"].contains(&trial.kind())
        || ["::optimized", "::diagnostics"].iter().any(|end| trial.name().ends_with(end));
    let has_turn =
        support::cross::has_turn(&format!("{} {}", trial.kind(), trial.name()), 0, fixtures::thinning());
    if has_snapshot || has_turn { trial } else { trial.with_ignored_flag(true) }
}
