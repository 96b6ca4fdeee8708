//! Builds compiled models with a C compiler, and runs them: in this process, in a child, or under an emulator.

mod bench;
mod board;
mod cache;
mod count;
mod driver;
mod engine;
mod instance;
mod library;
mod machine;
mod profile;
mod rustc;
mod toolchain;

use std::path::PathBuf;
use std::{env, io};

pub use bench::{BenchOptions, Timing};
use cache::Workspace;
pub use count::Count;
use driver::{Mode, Repetition};
pub use engine::Engine;
pub use instance::Instance;
use machine::Machine;
pub use profile::{Layer, Profile};

use crate::backend::{CrossCompiler, Peaks};
use crate::program::signature::Signature;
use crate::{Compiled, Error, ErrorKind, Result, Run, SourceFile, Tensor};

/// How to build. The default looks for `cc`, `clang` or `gcc`, and keeps no cache.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The C compiler for this machine and any flags, quoted as for a shell. `-O2` is added unless a level is given.
    pub cc: Option<String>,
    /// The like for emulated AArch64 targets. The default is `aarch64-linux-gnu-gcc`.
    pub aarch64_cc: Option<String>,
    /// The like for Cortex-M targets. The default is `arm-none-eabi-gcc`.
    pub cortex_m_cc: Option<String>,
    /// The like for RISC-V. The default is `riscv64-unknown-elf-gcc`.
    pub riscv_cc: Option<String>,
    /// The like for WebAssembly. The default is `clang-19`.
    pub wasm_cc: Option<String>,
    /// The like for emitted Rust, which `cc` then links. The default is `rustc`, at its highest level.
    pub rustc: Option<String>,
    /// A folder to keep builds in. It is passed over if it cannot be made private to this user.
    pub cache: Option<PathBuf>,
}

impl BuildOptions {
    /// The command line's choices: `$CC`, `$CC_AARCH64`, `$CC_CORTEX_M`, `$CC_RISCV`, `$CC_WASM`, `$RUSTC`, and
    /// `tosaka` under `$XDG_CACHE_HOME` or `~/.cache`.
    pub fn from_env() -> Self {
        let folder = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let caches = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
        let command = |variable| {
            env::var_os(variable)
                .map(|cc| cc.to_string_lossy().into_owned())
                .filter(|cc| !cc.trim().is_empty())
        };
        Self {
            cc: command("CC"),
            aarch64_cc: command("CC_AARCH64"),
            cortex_m_cc: command("CC_CORTEX_M"),
            riscv_cc: command("CC_RISCV"),
            wasm_cc: command("CC_WASM"),
            rustc: command("RUSTC"),
            cache: caches.map(|caches| caches.join("tosaka")),
        }
    }

    /// The command that the user has given in place of `compiler`.
    fn cross_cc(&self, compiler: &CrossCompiler) -> Option<&str> {
        match compiler.variable {
            "CC_AARCH64" => self.aarch64_cc.as_deref(),
            "CC_CORTEX_M" => self.cortex_m_cc.as_deref(),
            "CC_RISCV" => self.riscv_cc.as_deref(),
            "CC_WASM" => self.wasm_cc.as_deref(),
            _ => None,
        }
    }
}

/// A model built for this machine or for an emulator. Dropping it removes its files, but not the cache's copy.
#[derive(Debug)]
pub struct Executable {
    workspace: Workspace,
    signature: Signature,
    machine: Machine,
    mode: Mode,
}

impl Compiled {
    /// Builds the files into a program, unless the cache has it already.
    ///
    /// For a target that [is emulated](crate::Target::is_emulated), that takes a cross compiler and QEMU, and for
    /// WebAssembly Clang and Node.
    pub fn build(&self, options: &BuildOptions) -> Result<Executable> {
        self.build_for(Machine::running(self.running_target())?, options, Mode::Plain, None)
    }

    fn build_for(
        &self,
        machine: Machine,
        options: &BuildOptions,
        mode: Mode,
        peaks: Option<&Peaks>,
    ) -> Result<Executable> {
        let workspace = self.build_in_workspace(machine, options, mode, peaks)?;
        Ok(Executable { workspace, signature: self.signature.clone(), machine, mode })
    }

    fn build_in_workspace(
        &self,
        machine: Machine,
        options: &BuildOptions,
        mode: Mode,
        peaks: Option<&Peaks>,
    ) -> Result<Workspace> {
        if let Some(symbol) = self.externals.first() {
            let message =
                format!("the model calls {symbol}, which you supply, so only your own build can run it");
            return Err(Error::new(ErrorKind::Options, message));
        }
        let mut toolchain = machine.toolchain(options, self.options.language)?;
        let mut files = self.files[..self.files.len() - usize::from(self.weights_file().is_some())].to_vec();
        match mode {
            Mode::Plain => {}
            Mode::Profiled { .. } => files[0].contents.extend(self.harness.timed_entry.bytes()),
            Mode::Library => {
                toolchain.flags.extend(["-shared", "-fPIC", "-fvisibility=hidden"].map(String::from))
            }
        }
        files
            .extend(self.harness.files.iter().cloned().map(|(name, contents)| SourceFile { name, contents }));
        files.push(driver::source(self, machine, mode, peaks));
        files.extend(peaks.map(|peaks| SourceFile::new("dot-products.c".into(), peaks.source.clone())));
        if let Some(board) = machine.board() {
            board.check_fits(self)?;
            files.push(board.linker_script());
        }
        if machine.has_threads() {
            toolchain.flags.extend(self.options.threads.map(|_| "-pthread".into()));
        } else {
            files.retain(|file| file.name != format!("{}_pool.c", self.options.name));
        }
        let workspace =
            Workspace::new(options.cache.as_deref()).map_err(failed("make a folder to build in"))?;
        let key = toolchain.fingerprint(&files);
        if !workspace.restore(&key) {
            toolchain.build(&files, &workspace.scratch, &workspace.program())?;
            workspace.save(&key);
        }
        Ok(workspace)
    }

    fn weights_file(&self) -> Option<&[u8]> {
        self.files
            .last()
            .filter(|_| self.options.weights == crate::Weights::InFile)
            .map(|file| &file.contents[..])
    }

    /// Of the inputs, the outputs and the arena.
    fn buffer_sizes(&self) -> Vec<usize> {
        let ports = self.signature.inputs.iter().chain(&self.signature.outputs);
        ports.map(|ty| ty.bytes()).chain([self.arena_bytes]).collect()
    }
}

impl Executable {
    /// Runs the model as [`Program::interpret`](crate::Program::interpret) does, in a new process.
    pub fn run(&self, inputs: &[Tensor]) -> Result<Run> {
        let reply = self.execute(&self.signature.calls(inputs)?, Repetition::ONCE)?;
        let mut run =
            self.signature.stack(reply.outputs, reply.samples.iter().map(|sample| sample.time).collect())?;
        run.counts = reply.samples.iter().filter_map(|sample| sample.count).collect();
        Ok(run)
    }
}

fn failed(action: &str) -> impl FnOnce(io::Error) -> Error + '_ {
    move |cause| Error::new(ErrorKind::System, format!("cannot {action}: {cause}"))
}

/// The failure of a child process, with the start of what it said.
fn child_failed(what: &str, output: &std::process::Output) -> Error {
    const MOST_LINES: usize = 20;
    let said = String::from_utf8_lossy(&output.stderr);
    let lines: String = said.lines().take(MOST_LINES).flat_map(|line| ["\n", line]).collect();
    Error::new(ErrorKind::System, format!("{what} failed ({}){lines}", output.status))
}
