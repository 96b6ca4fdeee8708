//! Runs a program on a board that QEMU emulates, with no operating system, and counts its instructions.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Output, Stdio};

use crate::backend::Board;
use crate::{Compiled, Error, ErrorKind, Result, ScratchFolder, SourceFile};

/// An instruction takes 2 to this power of the emulator's nanoseconds: over three ticks of the slowest clock.
const ICOUNT_SHIFT: u32 = 7;
const STACK_BYTES: usize = 512 << 10;
const LINKER_SCRIPT: &str = "run-model.ld";
const REQUEST: &str = "request";
const REPLY: &str = "reply";

impl Board {
    pub(super) fn support(&self) -> String {
        let numbers = self.macros.iter().chain(&[("ICOUNT_SHIFT", ICOUNT_SHIFT)]);
        let numbers: String = numbers.map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let files = format!("#define REQUEST {REQUEST:?}\n#define REPLY {REPLY:?}");
        [&numbers, &files, include_str!("c/bare_metal.c"), self.startup].join("\n")
    }

    pub(super) fn linker_script(&self) -> SourceFile {
        let ram = format!("RAM (rwx) : ORIGIN = {:#x}, LENGTH = {}", self.ram_address, self.ram_bytes);
        let stack = format!("STACK : ORIGIN = {:#x}, LENGTH = {STACK_BYTES}", self.stack_address);
        let script = format!("MEMORY {{\n  {ram}\n  {stack}\n}}\n{}", include_str!("c/board.ld"));
        SourceFile::new(LINKER_SCRIPT.into(), script)
    }

    /// Refuses, before a long build, a model whose data alone is too large.
    pub(super) fn check_fits(&self, compiled: &Compiled) -> Result<()> {
        let needed = compiled.weight_bytes + compiled.arena_bytes + compiled.outside_bytes;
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
    pub(super) fn exchange(
        &self,
        cpu: Option<&str>,
        scratch: &ScratchFolder,
        program: &Path,
        send: impl FnOnce(fs::File) -> io::Result<()>,
    ) -> io::Result<Output> {
        // Several threads may run one program at once.
        let folder = tempfile::tempdir_in(scratch.path())?;
        send(fs::File::create(folder.path().join(REQUEST))?)?;
        let mut command = scratch.command(self.emulator.program);
        command.args(["-machine", self.name]).args(cpu.into_iter().flat_map(|cpu| ["-cpu", cpu]));
        command.args(self.emulator_flags);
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
