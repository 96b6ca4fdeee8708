//! Where a target's code runs, and the tools that get it there.

use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::process::{Output, Stdio};
use std::thread;

use super::BuildOptions;
use super::cache::Workspace;
use super::rustc::Rustc;
use super::toolchain::Toolchain;
use crate::backend::{Board, Emulation, Emulator, Process};
use crate::{Error, ErrorKind, Language, Result, Target};

#[derive(Clone, Copy, Debug)]
pub(super) enum Machine {
    Host,
    /// Under QEMU or Node, where it cannot be counted.
    Process(&'static Emulation, &'static Process),
    Board(&'static Emulation, &'static Board),
}

impl Target {
    /// Whether this machine runs the target's code under QEMU, where it is counted and not timed.
    pub fn is_emulated(self) -> bool {
        !self.runs_here() && Machine::counting(self).is_ok()
    }
}

impl Machine {
    pub fn running(target: Target) -> Result<Self> {
        match &target.description().emulation {
            _ if target.runs_here() => Ok(Self::Host),
            Some(emulation @ Emulation { process: Some(process), .. }) => {
                Ok(Self::Process(emulation, process))
            }
            Some(_) => Self::counting(target),
            None => Err(Error::new(ErrorKind::System, format!("this processor cannot run {target} code"))),
        }
    }

    pub fn counting(target: Target) -> Result<Self> {
        let board = |emulation: &'static Emulation| Some(Self::Board(emulation, emulation.board?));
        target.description().emulation.as_ref().and_then(board).ok_or_else(|| {
            let message =
                format!("instructions are counted only for Arm and RISC-V targets, and not for {target}");
            Error::new(ErrorKind::Options, message)
        })
    }

    pub fn board(self) -> Option<&'static Board> {
        match self {
            Self::Board(_, board) => Some(board),
            Self::Host | Self::Process(..) => None,
        }
    }

    fn emulation(self) -> Option<&'static Emulation> {
        match self {
            Self::Host => None,
            Self::Process(emulation, _) | Self::Board(emulation, _) => Some(emulation),
        }
    }

    /// Whether its clock tells how long the code takes.
    pub fn keeps_time(self) -> bool {
        self.emulation().is_none_or(|emulation| emulation.board.is_none())
    }

    /// Where there are none, the tasks of a split kernel run in turn.
    pub fn has_threads(self) -> bool {
        matches!(self, Self::Host | Self::Process(_, Process { support: None, .. }))
    }

    /// Its compilers for `language`. If several tools are missing, the error names them all.
    pub fn toolchain(self, options: &BuildOptions, language: Language) -> Result<Toolchain> {
        let cross = |Emulation { compiler, .. }: &Emulation, flags, emulator| {
            (Toolchain::for_cross(compiler, options.cross_cc(compiler), flags), find_emulator(emulator))
        };
        let (toolchain, emulator) = match self {
            Self::Host => (Toolchain::for_host(options.cc.as_deref()), Ok(())),
            Self::Process(emulation, process) => cross(emulation, process.compiler_flags, &process.emulator),
            Self::Board(emulation, board) => cross(emulation, board.compiler_flags, &board.emulator),
        };
        let rust_target = self.emulation().map(|emulation| emulation.rust_target);
        let rustc = (language == Language::Rust).then(|| Rustc::find(options.rustc.as_deref(), rust_target));
        let rustc = rustc.transpose();
        let errors = [toolchain.as_ref().err(), rustc.as_ref().err(), emulator.as_ref().err()];
        if let errors @ [first, ..] = &Vec::from_iter(errors.into_iter().flatten())[..] {
            let diagnostics = errors.iter().flat_map(|error| error.diagnostics()).cloned();
            return Err(Error::of(first.kind(), diagnostics.collect()));
        }
        let mut toolchain = toolchain?;
        toolchain.rustc = rustc?;
        Ok(toolchain)
    }

    /// The C that the driver stands on.
    pub fn support(self) -> String {
        match self {
            Self::Board(_, board) => board.support(),
            Self::Process(_, Process { support: Some(support), .. }) => support.to_string(),
            Self::Host | Self::Process(..) => include_str!("c/posix.c").into(),
        }
    }

    /// Runs the workspace's program with the parts of `request` as its input.
    pub fn exchange(self, workspace: &Workspace, request: &[&[u8]]) -> io::Result<Output> {
        let (scratch, program) = (&workspace.scratch, workspace.program());
        let mut command = match self {
            Self::Board(&Emulation { cpu, .. }, board) => {
                return board.exchange(cpu, scratch, &program, |file: File| send(file, request));
            }
            Self::Host => scratch.command(&program),
            Self::Process(emulation, process) => {
                let mut command = scratch.command(process.emulator.program);
                command.args(process.emulator_flags);
                command.args(emulation.cpu.into_iter().flat_map(|cpu| ["-cpu", cpu]));
                // QEMU leaves a core file where it runs.
                command.arg(&program).current_dir(scratch.path());
                command
            }
        };
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdin = child.stdin.take();
        thread::scope(|scope| {
            // A child that stops reading says why in its reply or its status.
            thread::Builder::new().spawn_scoped(scope, || stdin.map(|stdin| send(stdin, request)))?;
            child.wait_with_output()
        })
    }
}

fn send(to: impl Write, request: &[&[u8]]) -> io::Result<()> {
    let mut to = BufWriter::new(to);
    request.iter().try_for_each(|bytes| to.write_all(bytes))?;
    to.flush()
}

fn find_emulator(Emulator { program, package }: &Emulator) -> Result<()> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    if env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file()) {
        return Ok(());
    }
    let message =
        format!("no emulator: `{program}` is not installed; Debian has it in the package {package}");
    Err(Error::new(ErrorKind::NoEmulator, message))
}
