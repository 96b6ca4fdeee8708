//! Building Rust programs that call emitted modules.

use std::process::Command;
use std::sync::LazyLock;

use tosaka::{BuildOptions, Target};

/// The Rust compiler with every warning as an error, and clippy's lints too if it is installed.
pub fn strict_rustc() -> [&'static str; 2] {
    static HAS_CLIPPY: LazyLock<bool> = LazyLock::new(|| {
        Command::new("clippy-driver").arg("--version").output().is_ok_and(|output| output.status.success())
    });
    [if *HAS_CLIPPY { "clippy-driver" } else { "rustc" }, "-Dwarnings"]
}

/// Builds with overflow checks, as in a user's debug build.
pub fn debug_build(mut build: BuildOptions) -> BuildOptions {
    build.rustc = Some(strict_rustc().join(" ") + " -Copt-level=1 -Cdebug-assertions");
    build
}

pub fn runnable_targets() -> Vec<Target> {
    let has_rust = |target: &Target| *target == Target::Portable || target.name().starts_with("x86");
    Target::ALL.iter().copied().filter(has_rust).filter(|target| target.runs_here()).collect()
}
