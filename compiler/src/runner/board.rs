//! The boards that QEMU emulates, on which a program runs with no operating system and is counted.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Output, Stdio};

use crate::{Compiled, Error, ErrorKind, Result, ScratchFolder, SourceFile};

/// An instruction takes 2 to this power of the emulator's nanoseconds: over three ticks of the slowest clock.
const ICOUNT_SHIFT: u32 = 7;
const STACK_BYTES: usize = 512 << 10;
const LINKER_SCRIPT: &str = "run-model.ld";
const REQUEST: &str = "request";
const REPLY: &str = "reply";

#[derive(Debug)]
pub(super) struct Board {
    name: &'static str,
    pub emulator: &'static str,
    /// C for its start-up and its clock, and the macros that that needs.
    support: &'static str,
    macros: &'static [(&'static str, u32)],
    flags: &'static [&'static str],
    stack_address: u32,
    /// Of its largest memory, which holds code, weights and tensors alike.
    ram_address: u32,
    ram_bytes: usize,
}

pub(super) const MPS2_AN386: Board = Board {
    name: "mps2-an386",
    emulator: "qemu-system-arm",
    support: include_str!("c/cortex_m.c"),
    macros: &[("CLOCK_HERTZ", 25_000_000), ("FPGA_REGISTERS", 0x4002_8000)],
    flags: &["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-nostartfiles"],
    stack_address: 0x2000_0000,
    ram_address: 0x2100_0000,
    ram_bytes: 16 << 20,
};

pub(super) const MPS3_AN547: Board = Board {
    name: "mps3-an547",
    macros: &[("CLOCK_HERTZ", 32_000_000), ("FPGA_REGISTERS", 0x4930_2000)],
    flags: &["-mcpu=cortex-m55", "-mthumb", "-mfloat-abi=hard", "-nostartfiles"],
    ram_address: 0x6000_0000,
    ram_bytes: 1 << 30,
    ..MPS2_AN386
};

/// QEMU puts a device tree at the start of its gigabyte, which the stack may overwrite but no section overlap.
pub(super) const VIRT: Board = Board {
    name: "virt",
    emulator: "qemu-system-aarch64",
    support: include_str!("c/aarch64.c"),
    macros: &[],
    flags: &["-static", "-nostdlib", "-U_FORTIFY_SOURCE", "-Wl,--build-id=none"],
    stack_address: 0x4000_0000,
    ram_address: 0x4020_0000,
    ram_bytes: 1022 << 20,
};

impl Board {
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        self.flags.iter().copied()
    }

    pub fn support(&self) -> String {
        let numbers = self.macros.iter().chain(&[("ICOUNT_SHIFT", ICOUNT_SHIFT)]);
        let numbers: String = numbers.map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let files = format!("#define REQUEST {REQUEST:?}\n#define REPLY {REPLY:?}");
        [&numbers, &files, include_str!("c/bare_metal.c"), self.support].join("\n")
    }

    pub fn linker_script(&self) -> SourceFile {
        let ram = format!("RAM (rwx) : ORIGIN = {:#x}, LENGTH = {}", self.ram_address, self.ram_bytes);
        let stack = format!("STACK : ORIGIN = {:#x}, LENGTH = {STACK_BYTES}", self.stack_address);
        let script = format!("MEMORY {{\n  {ram}\n  {stack}\n}}\n{}", include_str!("c/board.ld"));
        SourceFile::new(LINKER_SCRIPT.into(), script)
    }

    /// Refuses, before a long build, a model whose data alone is too large.
    pub fn check_fits(&self, compiled: &Compiled) -> Result<()> {
        let ports = compiled.signature.inputs.iter().chain(&compiled.signature.outputs);
        let needed = compiled.weight_bytes + compiled.arena_bytes + ports.map(|ty| ty.bytes()).sum::<usize>();
        if needed <= self.ram_bytes {
            return Ok(());
        }
        let message = format!(
            "the model does not fit in the emulated board's memory: its weights, arena, inputs and outputs take \
             {needed} bytes, and {} has {}",
            self.name, self.ram_bytes
        );
        Err(Error::new(ErrorKind::System, message))
    }

    /// Runs `program` on what `send` writes. Its reply is given as its standard output.
    pub fn exchange(
        &self,
        cpu: Option<&str>,
        scratch: &ScratchFolder,
        program: &Path,
        send: impl FnOnce(fs::File) -> io::Result<()>,
    ) -> io::Result<Output> {
        // Several threads may run one program at once.
        let folder = tempfile::tempdir_in(scratch.path())?;
        send(fs::File::create(folder.path().join(REQUEST))?)?;
        let mut command = scratch.command(self.emulator);
        command.args(["-machine", self.name]).args(cpu.into_iter().flat_map(|cpu| ["-cpu", cpu, "-m", "1G"]));
        command.args(["-nodefaults", "-no-user-config", "-no-reboot"]);
        command.args(
            ["-nic", "-monitor", "-serial", "-display"].into_iter().flat_map(|device| [device, "none"]),
        );
        command.args(["-semihosting-config", "enable=on,target=native"]);
        command.args(["-icount", &format!("shift={ICOUNT_SHIFT},sleep=off"), "-kernel"]).arg(program);
        let mut output = command.current_dir(&folder).stdin(Stdio::null()).output()?;
        if output.status.success() {
            output.stdout = fs::read(folder.path().join(REPLY))?;
        }
        // A board's own network chip is meant to be connected to nothing.
        let said = String::from_utf8_lossy(&output.stderr);
        let lines = said.split_inclusive('\n').filter(|line| !line.trim_end().ends_with("has no peer"));
        output.stderr = lines.collect::<String>().into_bytes();
        Ok(output)
    }
}
