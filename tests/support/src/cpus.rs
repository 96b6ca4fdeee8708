//! The processors on which a program for this machine can be tried.

use std::path::Path;
use std::process::Command;

use tosaka::Target;

const EMULATOR: &str = "qemu-x86_64";

#[derive(Debug)]
pub enum Cpu {
    Real,
    /// One of QEMU's models, and the vector targets that it has. It emulates nothing past AVX2.
    Emulated(&'static str, &'static [Target]),
}

pub fn host_cpus() -> Vec<Cpu> {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return vec![Cpu::Real];
    }
    if Command::new(EMULATOR).arg("--version").output().is_err() {
        eprintln!("skipped other processors, for want of {EMULATOR}");
        return vec![Cpu::Real];
    }
    vec![Cpu::Real, Cpu::Emulated("Nehalem", &[]), Cpu::Emulated("Haswell", &[Target::X86Avx2])]
}

impl Cpu {
    pub fn runs(&self, target: Target) -> bool {
        match self {
            Self::Real => target.runs_here(),
            Self::Emulated(_, targets) => {
                matches!(target, Target::Portable | Target::X86_64) || targets.contains(&target)
            }
        }
    }

    pub fn command(&self, program: &Path) -> Command {
        let Self::Emulated(model, _) = self else { return Command::new(program) };
        let mut command = Command::new(EMULATOR);
        command.args(["-cpu", model]).arg(program);
        command
    }
}
