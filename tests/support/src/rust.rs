//! Building Rust programs that call emitted modules.

use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use tosaka::{BuildOptions, Language, Target};

use crate::cross::{can_run, identity_in, lacks_tool, strict_build};

/// The Rust compiler with every warning as an error, and clippy's lints too if it is installed.
pub fn strict_rustc() -> [&'static str; 2] {
    static HAS_CLIPPY: LazyLock<bool> = LazyLock::new(|| {
        Command::new("clippy-driver").arg("--version").output().is_ok_and(|output| output.status.success())
    });
    [if *HAS_CLIPPY { "clippy-driver" } else { "rustc" }, "-Dwarnings"]
}

/// The like for other machines: beside the `rustc` that `$TOSAKA_CROSS_RUSTC` names, if that is set.
pub fn strict_cross_rustc() -> [String; 2] {
    let [program, flag] = strict_rustc().map(String::from);
    let beside = |rustc: String| Path::new(&rustc).with_file_name("clippy-driver").display().to_string();
    [env::var("TOSAKA_CROSS_RUSTC").map_or(program, beside), flag]
}

/// Builds with overflow checks, as in a user's debug build.
pub fn debug_build(target: Target) -> BuildOptions {
    let rustc = if target.runs_here() { strict_rustc().join(" ") } else { strict_cross_rustc().join(" ") };
    let mut build = strict_build();
    build.rustc = Some(rustc + " -Copt-level=1 -Cdebug-assertions");
    build
}

/// Those whose Rust runs on this CPU.
pub fn host_targets() -> Vec<Target> {
    Target::ALL.iter().copied().filter(|target| target.runs_here()).collect()
}

/// Those whose Rust runs here, by itself or under an emulator.
pub fn runnable_targets() -> &'static [Target] {
    static RUNNABLE: LazyLock<Vec<Target>> = LazyLock::new(|| {
        let builds = |target| !lacks_tool(identity_in(Language::Rust, target).build(&debug_build(target)));
        let runs = |&target: &Target| {
            target.runs_here() || target != Target::CortexM55 && can_run(target) && builds(target)
        };
        Target::ALL.iter().copied().filter(runs).collect()
    });
    &RUNNABLE
}
