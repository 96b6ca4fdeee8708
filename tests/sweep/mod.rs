//! Every op on every element type that it takes, at that type's extremes, on every target.
//!
//! A family of ops is one program with a result for each, so that one build checks hundreds of kernels.

mod extremes;
mod families;
mod program;

use std::sync::{Arc, OnceLock};

use libtest_mimic::{Failed, Trial};
use program::Sweep;
use support::{cross, rust};
use tosaka::{BuildOptions, CompileOptions, Language, Target};

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::from_iter(families::ALL.into_iter().flat_map(family_trials));
    trials.push(Trial::test("every_op_is_swept", families::check_coverage));
    trials
}

fn family_trials((family, make): families::Family) -> Vec<Trial> {
    let sweep = Arc::new(OnceLock::new());
    let trial =
        |name: &str, runs: bool, target: Target, language: Language, build: BuildOptions, flushes: bool| {
            let sweep = Arc::clone(&sweep);
            let check = move || -> Result<(), Failed> {
                let sweep = sweep.get_or_init(|| Sweep::new(make));
                let mut options = CompileOptions::default();
                (options.target, options.language) = (target, language);
                let run = sweep.program.compile(&options)?.build(&build)?.run(&sweep.inputs)?;
                sweep.check(&run.outputs, flushes)
            };
            Trial::test(format!("{family}::{name}"), check).with_ignored_flag(!runs)
        };
    let mut trials = Vec::new();
    for &target in Target::ALL {
        trials.push(trial(
            target.name(),
            cross::can_run(target),
            target,
            Language::C,
            cross::strict_build(),
            false,
        ));
    }
    let rust_targets = rust::runnable_targets();
    for (turn, &target) in rust_targets.iter().enumerate() {
        let runs = cross::has_turn(family, turn, rust_targets.len());
        let build = rust::debug_build(target);
        trials.push(trial(&format!("rust-{target}"), runs, target, Language::Rust, build, false));
    }
    for (turn, build) in cross::user_builds().iter().enumerate() {
        let runs = cross::has_turn(family, turn % 6, 6) && build.is_available();
        trials.push(trial(&build.name(), runs, build.target, Language::C, build.options(), build.flushes()));
    }
    trials
}
