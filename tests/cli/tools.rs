//! What is said when a tool for an Arm target is missing.

#![cfg(all(unix, not(target_arch = "aarch64")))]

use std::os::unix::fs::PermissionsExt;

use super::*;

/// Acts as GCC does without a C library: it reads only files that include nothing.
const WITHOUT_LIBRARY: &str = r#"#!/bin/sh
for last; do :; done
[ "$last" = --version ] || { [ -f "$last" ] && [ ! -s "$last" ]; }
"#;

/// The command, with only these tools on the path.
fn with_tools(desk: &Desk, tools: &[&str], arguments: &str) -> Command {
    for tool in tools {
        desk.write(tool, WITHOUT_LIBRARY);
        fs::set_permissions(desk.path(tool), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = desk.tosaka(arguments);
    command.env("PATH", desk.0.path()).env_remove("CC_AARCH64").env_remove("CC_CORTEX_M");
    command
}

#[test]
fn each_missing_tool_is_named_with_its_package() {
    let (aarch64, cortex_m) = (format!("{RUN} --target aarch64-neon"), format!("{RUN} --target cortex-m4"));
    let bench = "bench model.mlir --target aarch64-i8mm";
    let missing: [(&str, &[&str], &[&str]); 7] = [
        (&aarch64, &[], &["`aarch64-linux-gnu-gcc`", "gcc-aarch64-linux-gnu", "`qemu-aarch64`", "qemu-user"]),
        (&aarch64, &["aarch64-linux-gnu-gcc"], &["package qemu-user"]),
        (&aarch64, &["aarch64-linux-gnu-gcc", "qemu-aarch64"], &["package libc6-dev-arm64-cross"]),
        (bench, &["aarch64-linux-gnu-gcc"], &["`qemu-system-aarch64`", "package qemu-system-arm"]),
        (&cortex_m, &["qemu-system-arm"], &["`arm-none-eabi-gcc`", "package gcc-arm-none-eabi"]),
        (&cortex_m, &["arm-none-eabi-gcc"], &["package qemu-system-arm"]),
        (&cortex_m, &["arm-none-eabi-gcc", "qemu-system-arm"], &["package libnewlib-arm-none-eabi"]),
    ];
    for (arguments, tools, phrases) in missing {
        let desk = Desk::new();
        says(&mut with_tools(&desk, tools, arguments), 1, phrases);
        assert!(!desk.path("y.npy").exists());
    }
}

#[test]
fn each_cross_compiler_has_its_own_variable() {
    for (target, variable) in [("aarch64-neon", "CC_AARCH64"), ("cortex-m55", "CC_CORTEX_M")] {
        let desk = Desk::new();
        let mut command = with_tools(&desk, &[], &format!("{RUN} --target {target}"));
        says(command.env("CC", "for-the-host").env(variable, "my-cc -Os"), 1, &["cannot run `my-cc`"]);
    }
}
