//! Building Rust programs that call emitted modules.

use std::process::Command;
use std::sync::LazyLock;

/// The Rust compiler with every warning as an error, and clippy's lints too if it is installed.
pub fn strict_rustc() -> [&'static str; 2] {
    static HAS_CLIPPY: LazyLock<bool> = LazyLock::new(|| {
        Command::new("clippy-driver").arg("--version").output().is_ok_and(|output| output.status.success())
    });
    [if *HAS_CLIPPY { "clippy-driver" } else { "rustc" }, "-Dwarnings"]
}
