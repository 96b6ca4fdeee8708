//! Code for other machines: whether their tools are here, and which tests use them.

mod builds;
mod portable;

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

pub use builds::{UserBuild, is_installed, user_builds};
pub use portable::{check_big_endian, check_no_floats, has_big_endian_tools, has_floats};
use tosaka::{BuildOptions, CompileOptions, Compiled, ErrorKind, Language, Model, ProgramOptions, Target};

/// Whether the test called `name` runs variant number `turn` out of `turns`. A hash selects one variant,
/// unless `TOSAKA_CROSS=all` selects them all.
pub fn has_turn(name: &str, turn: usize, turns: usize) -> bool {
    let mut hasher = DefaultHasher::new();
    (name, &*TURN_SEED).hash(&mut hasher);
    env::var("TOSAKA_CROSS").is_ok_and(|which| which == "all")
        || hasher.finish() % turns as u64 == turn as u64
}

/// `$TOSAKA_TURN`, or else the commit, so that over time every test runs every variant.
static TURN_SEED: LazyLock<String> = LazyLock::new(|| {
    env::var("TOSAKA_TURN").unwrap_or_else(|_| {
        let head =
            Command::new("git").args(["rev-parse", "HEAD"]).current_dir(env!("CARGO_MANIFEST_DIR")).output();
        head.map(|head| String::from_utf8_lossy(&head.stdout).trim().into()).unwrap_or_default()
    })
});

/// Builds in which a warning is an error.
pub fn strict_build() -> BuildOptions {
    let mut build = BuildOptions::from_env();
    for (cc, default) in [
        (&mut build.cc, "cc"),
        (&mut build.aarch64_cc, "aarch64-linux-gnu-gcc"),
        (&mut build.cortex_m_cc, "arm-none-eabi-gcc"),
        (&mut build.riscv_cc, "riscv64-unknown-elf-gcc"),
        (&mut build.wasm_cc, "clang-19"),
    ] {
        *cc = Some(format!("{} -Wall -Wextra -Werror", cc.as_deref().unwrap_or(default)));
    }
    build.cache = Some(cache_folder());
    build
}

/// The folder that Cargo calls `CARGO_TARGET_TMPDIR`, but does not name to a library: `tmp` beside `debug/deps`.
fn cache_folder() -> PathBuf {
    let test_binary = env::current_exe().unwrap();
    test_binary.ancestors().nth(3).expect("Cargo built this test").join("tmp")
}

/// A model that copies one `i32`.
pub fn identity(target: Target) -> Compiled {
    identity_in(Language::C, target)
}

pub fn identity_in(language: Language, target: Target) -> Compiled {
    let text = "func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> { return %x : tensor<1xi32> }";
    let mut options = CompileOptions::default();
    (options.language, options.target) = (language, target);
    let program = Model::load("identity", text).unwrap().program(&ProgramOptions::default()).unwrap();
    program.compile(&options).unwrap()
}

/// Whether a build failed for want of a tool. Any other failure is for the tests to report.
pub fn lacks_tool<T>(result: tosaka::Result<T>) -> bool {
    result.is_err_and(|error| matches!(error.kind(), ErrorKind::NoCompiler | ErrorKind::NoEmulator))
}

/// Whether the target's code runs here, by itself or under an emulator.
pub fn can_run(target: Target) -> bool {
    static RUNNABLE: OnceLock<Vec<Target>> = OnceLock::new();
    let runs = |target: &Target| {
        let is_foreign = target.is_emulated() || *target == Target::WasmSimd128;
        target.runs_here() || is_foreign && !lacks_tool(identity(*target).build(&strict_build()))
    };
    RUNNABLE.get_or_init(|| Target::ALL.iter().copied().filter(runs).collect()).contains(&target)
}
