//! Which targets suit the machine that Cargo builds for.

use std::env;

use crate::Target;

/// What Cargo tells a build script of that machine.
pub(super) struct Build {
    triple: String,
    architecture: String,
    features: String,
    flags: String,
}

impl Target {
    /// In a build script, the fastest target that runs on every machine of Cargo's `TARGET`: a bundle, or a core's
    /// own. Elsewhere it is `portable`.
    pub fn for_cargo() -> Self {
        Build::from_env().best()
    }
}

impl Build {
    pub fn from_env() -> Self {
        let [triple, architecture, features, flags] =
            ["TARGET", "CARGO_CFG_TARGET_ARCH", "CARGO_CFG_TARGET_FEATURE", "CARGO_ENCODED_RUSTFLAGS"]
                .map(|name| env::var(name).unwrap_or_default());
        Self { triple, architecture, features, flags }
    }

    pub fn best(&self) -> Target {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| self.triple.starts_with(prefix));
        let has = |feature| self.features.split(',').any(|listed| listed == feature);
        match &self.architecture[..] {
            // Some builds have no vector registers, such as those of an operating system's kernel.
            "x86_64" if has("sse2") => Target::X86_64,
            "aarch64" if has("neon") && !starts(&["aarch64_be"]) => Target::Aarch64,
            "arm" if starts(&["thumbv7em"]) || starts(&["thumbv8m.main"]) && self.asks_for_dsp() => {
                Target::CortexM4
            }
            "arm" if starts(&["thumbv6m", "thumbv7m", "thumbv8m"]) => Target::CortexM0,
            "riscv32" if has("m") && !self.triple.contains("linux") => Target::Rv32imc,
            // The first version of WebAssembly, which that triple promises, has no SIMD.
            "wasm32" if !starts(&["wasm32v1"]) || has("simd128") => Target::WasmSimd128,
            _ => Target::Portable,
        }
    }

    /// Whether code for `target` can be built, and so is left as the user chose it.
    pub fn suits(&self, target: Target) -> bool {
        let best = self.best();
        target == Target::Portable
            || target == best
            || best.members().contains(&target)
            || (best, target) == (Target::CortexM4, Target::CortexM0)
    }

    /// The extension is optional there, and stable Rust does not list Arm's features.
    fn asks_for_dsp(&self) -> bool {
        ["+dsp", "=cortex-m33", "=cortex-m35p", "=cortex-m55", "=cortex-m85"]
            .iter()
            .any(|flag| self.flags.contains(flag))
    }
}

#[test]
fn each_triple_gets_what_runs_on_all_its_machines() {
    for (triple, architecture, features, flags, best) in [
        ("x86_64-pc-windows-msvc", "x86_64", "fxsr,sse,sse2", "", Target::X86_64),
        ("x86_64-unknown-none", "x86_64", "fxsr", "", Target::Portable),
        ("aarch64-apple-darwin", "aarch64", "dotprod,neon", "", Target::Aarch64),
        ("aarch64-unknown-none-softfloat", "aarch64", "", "", Target::Portable),
        ("aarch64_be-unknown-linux-gnu", "aarch64", "neon", "", Target::Portable),
        ("thumbv6m-none-eabi", "arm", "", "", Target::CortexM0),
        ("thumbv7m-none-eabi", "arm", "", "", Target::CortexM0),
        ("thumbv7em-none-eabihf", "arm", "", "", Target::CortexM4),
        ("thumbv8m.main-none-eabihf", "arm", "", "", Target::CortexM0),
        ("thumbv8m.main-none-eabihf", "arm", "", "-Ctarget-cpu=cortex-m33", Target::CortexM4),
        ("armv7-unknown-linux-gnueabihf", "arm", "", "", Target::Portable),
        ("riscv32imc-esp-espidf", "riscv32", "c,m", "", Target::Rv32imc),
        ("riscv32i-unknown-none-elf", "riscv32", "", "", Target::Portable),
        ("wasm32-unknown-unknown", "wasm32", "", "", Target::WasmSimd128),
        ("wasm32v1-none", "wasm32", "", "", Target::Portable),
    ] {
        let [triple, architecture, features, flags] =
            [triple, architecture, features, flags].map(String::from);
        let build = Build { triple, architecture, features, flags };
        assert_eq!(build.best(), best, "{}", build.triple);
        assert_eq!(build.suits(Target::X86Avx2), best == Target::X86_64, "{}", build.triple);
    }
}
