//! The compilers and flags with which users build emitted code, none of which may change a result.

use std::process::{Command, Stdio};

use tosaka::{BuildOptions, Target};

use super::{can_run, strict_build};

pub struct UserBuild {
    pub target: Target,
    cc: String,
}

pub fn user_builds() -> Vec<UserBuild> {
    let on_host = ["clang -O2", "gcc -Ofast", "clang -O2 -ffast-math", "clang-19 -O2 -ffast-math"];
    let mut builds = Vec::from_iter(on_host.map(|cc| (Target::native(), cc.to_owned())));
    let mut add =
        |target, commands: &[&str]| builds.extend(commands.iter().map(|cc| (target, cc.to_string())));
    if Target::native() != Target::Portable {
        add(Target::Portable, &on_host[1..]);
    }
    if cfg!(target_arch = "x86_64") {
        add(Target::X86Avx2, &["gcc -O3 -mfma -ffp-contract=fast", "clang -O3 -mfma -ffp-contract=fast"]);
        add(Target::Portable, &["gcc -O2 -mfpmath=387", "gcc -O2 -mfpmath=387 -fexcess-precision=standard"]);
        add(Target::Aarch64Neon, &["aarch64-linux-gnu-gcc -Ofast"]);
        add(Target::Aarch64I8mm, &["clang-19 --target=aarch64-linux-gnu -O2 -ffast-math"]);
    }
    add(Target::CortexM4, &["arm-none-eabi-gcc -Os -ffreestanding -mno-unaligned-access"]);
    add(Target::CortexM55, &["arm-none-eabi-gcc -Ofast -fno-builtin"]);
    add(Target::CortexM0, &["arm-none-eabi-gcc -Os -ffreestanding"]);
    add(Target::Rv32imc, &["riscv64-unknown-elf-gcc -Os -ffreestanding"]);
    builds.into_iter().map(|(target, cc)| UserBuild { target, cc }).collect()
}

pub fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").stdout(Stdio::null()).status().is_ok_and(|status| status.success())
}

impl UserBuild {
    pub fn name(&self) -> String {
        format!("{}/{}", self.target, self.cc.replace(' ', ""))
    }

    pub fn is_available(&self) -> bool {
        can_run(self.target) && self.cc.split(' ').next().is_some_and(is_installed)
    }

    /// Whether it links start-up code that makes the processor take subnormals for zero.
    pub fn flushes(&self) -> bool {
        self.cc.contains("-Ofast") || self.cc.contains("-ffast-math")
    }

    pub fn options(&self) -> BuildOptions {
        let (mut build, cc) = (strict_build(), Some(format!("{} -Wall -Wextra -Werror", self.cc)));
        [build.cc, build.aarch64_cc, build.cortex_m_cc, build.riscv_cc] = [(); 4].map(|()| cc.clone());
        build
    }
}
