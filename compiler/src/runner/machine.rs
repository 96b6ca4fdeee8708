//! Where a target's code runs, and the tools that get it there.

use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::process::{Output, Stdio};
use std::thread;

use super::BuildOptions;
use super::board::{self, Board};
use super::cache::Workspace;
use super::toolchain::{self, Toolchain};
use crate::{Error, ErrorKind, Result, Target};

const LINUX_EMULATOR: &str = "qemu-aarch64";

#[derive(Clone, Copy, Debug)]
pub(super) enum Machine {
    Host,
    /// An AArch64 process under QEMU. It has threads and the real C library, but cannot be counted.
    Linux {
        cpu: &'static str,
    },
    /// Only an AArch64 board has a choice of processor.
    Board {
        board: &'static Board,
        cpu: Option<&'static str>,
    },
}

impl Target {
    /// Whether this machine runs the target's code under QEMU, where it is counted and not timed.
    pub fn is_emulated(self) -> bool {
        !self.runs_here() && Machine::counting(self).is_ok()
    }
}

impl Machine {
    pub fn running(target: Target) -> Result<Self> {
        if target.runs_here() {
            return Ok(Self::Host);
        }
        match Self::counting(target) {
            Ok(Self::Board { cpu: Some(cpu), .. }) => Ok(Self::Linux { cpu }),
            Ok(board) => Ok(board),
            Err(_) => Err(Error::new(ErrorKind::System, format!("this processor cannot run {target} code"))),
        }
    }

    /// Each processor has as little as it can beyond the target, so that a stray instruction is a fault.
    pub fn counting(target: Target) -> Result<Self> {
        let (board, cpu) = match target {
            Target::Aarch64Neon => (&board::VIRT, Some("cortex-a53")),
            Target::Aarch64Dotprod => (&board::VIRT, Some("neoverse-n1")),
            Target::Aarch64I8mm => (&board::VIRT, Some("max,sve=off")),
            Target::CortexM4 => (&board::MPS2_AN386, None),
            Target::CortexM55 => (&board::MPS3_AN547, None),
            Target::Portable
            | Target::X86Avx2
            | Target::X86AvxVnni
            | Target::X86Avx512Vnni
            | Target::X86Amx => {
                let message = format!("instructions are counted only for Arm targets, and not for {target}");
                return Err(Error::new(ErrorKind::Options, message));
            }
        };
        Ok(Self::Board { board, cpu })
    }

    pub fn board(self) -> Option<&'static Board> {
        match self {
            Self::Board { board, .. } => Some(board),
            Self::Host | Self::Linux { .. } => None,
        }
    }

    /// Its C compiler. If that and the emulator are both missing, the error names both.
    pub fn toolchain(self, options: &BuildOptions) -> Result<Toolchain> {
        let (aarch64, cortex_m) = (options.aarch64_cc.as_deref(), options.cortex_m_cc.as_deref());
        let (found, emulator) = match self {
            Self::Host => return Toolchain::for_host(options.cc.as_deref()),
            Self::Linux { .. } => {
                (toolchain::AARCH64.find(aarch64, ["-static"]), find_emulator(LINUX_EMULATOR, "qemu-user"))
            }
            Self::Board { board, cpu } => {
                let (cross, cc) = if cpu.is_some() {
                    (&toolchain::AARCH64, aarch64)
                } else {
                    (&toolchain::CORTEX_M, cortex_m)
                };
                (cross.find(cc, board.flags()), find_emulator(board.emulator, "qemu-system-arm"))
            }
        };
        match (found, emulator) {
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
            Self::Board { board, cpu } => {
                return board.exchange(cpu, scratch, &program, |file: File| send(file, request));
            }
            Self::Host => scratch.command(&program),
            Self::Linux { cpu } => {
                let mut command = scratch.command(LINUX_EMULATOR);
                // QEMU leaves a core file where it runs.
                command.args(["-cpu", cpu]).arg(&program).current_dir(scratch.path());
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

fn find_emulator(program: &str, package: &str) -> Result<()> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    if env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file()) {
        return Ok(());
    }
    let message =
        format!("no emulator: `{program}` is not installed; Debian has it in the package {package}");
    Err(Error::new(ErrorKind::NoEmulator, message))
}
