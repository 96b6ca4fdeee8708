//! Where a target's code runs, and the tools that get it there.

use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::process::{Output, Stdio};
use std::thread;

use super::BuildOptions;
use super::cache::Workspace;
use super::toolchain::Toolchain;
use crate::backend::{Board, Emulation, Emulator};
use crate::{Error, ErrorKind, Result, Target};

#[derive(Clone, Copy, Debug)]
pub(super) enum Machine {
    Host,
    /// A process under QEMU. It has threads and the real C library, but cannot be counted.
    Linux(&'static Emulation, &'static Emulator),
    Board(&'static Emulation),
}

impl Target {
    /// Whether this machine runs the target's code under QEMU, where it is counted and not timed.
    pub fn is_emulated(self) -> bool {
        !self.runs_here() && self.description().emulation.is_some()
    }
}

impl Machine {
    pub fn running(target: Target) -> Result<Self> {
        if target.runs_here() {
            return Ok(Self::Host);
        }
        let Some(emulation) = &target.description().emulation else {
            return Err(Error::new(ErrorKind::System, format!("this processor cannot run {target} code")));
        };
        Ok(emulation.linux.map_or(Self::Board(emulation), |emulator| Self::Linux(emulation, emulator)))
    }

    pub fn counting(target: Target) -> Result<Self> {
        target.description().emulation.as_ref().map(Self::Board).ok_or_else(|| {
            let message = format!("instructions are counted only for Arm targets, and not for {target}");
            Error::new(ErrorKind::Options, message)
        })
    }

    pub fn board(self) -> Option<&'static Board> {
        match self {
            Self::Board(emulation) => Some(emulation.board),
            Self::Host | Self::Linux(..) => None,
        }
    }

    /// Its C compiler. If that and the emulator are both missing, the error names both.
    pub fn toolchain(self, options: &BuildOptions) -> Result<Toolchain> {
        let (compiler, flags, emulator) = match self {
            Self::Host => return Toolchain::for_host(options.cc.as_deref()),
            Self::Linux(Emulation { compiler, .. }, emulator) => (compiler, &["-static"][..], emulator),
            Self::Board(Emulation { compiler, board, .. }) => {
                (compiler, board.compiler_flags, &board.emulator)
            }
        };
        match (Toolchain::for_cross(compiler, options.cross_cc(compiler), flags), find_emulator(emulator)) {
            (Err(first), Err(second)) => {
                Err(Error::of(first.kind(), [first.diagnostics(), second.diagnostics()].concat()))
            }
            (found, emulator) => emulator.and(found),
        }
    }

    /// The C that the driver stands on.
    pub fn support(self) -> String {
        self.board().map_or(include_str!("c/posix.c").into(), Board::support)
    }

    /// Runs the workspace's program with the parts of `request` as its input.
    pub fn exchange(self, workspace: &Workspace, request: &[&[u8]]) -> io::Result<Output> {
        let (scratch, program) = (&workspace.scratch, workspace.program());
        let mut command = match self {
            Self::Board(&Emulation { board, cpu, .. }) => {
                return board.exchange(cpu, scratch, &program, |file: File| send(file, request));
            }
            Self::Host => scratch.command(&program),
            Self::Linux(emulation, emulator) => {
                let mut command = scratch.command(emulator.program);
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
