//! How a module refuses a machine that it is not for: at compile time its architecture, and at run time its CPU.

use super::{module, put};
use crate::backend::Target;
use crate::backend::target::Family;

pub fn guards(out: &mut String, target: Target, largest_buffer: usize) {
    let (condition, complaint) = match target.family() {
        Family::X86 => ("not(target_arch = \"x86_64\")", "is for x86-64; compile it for the portable target"),
        _ => ("target_endian = \"big\"", "is for little-endian machines"),
    };
    put!(out, "\n#[cfg({condition})]\ncompile_error!(\"this model {complaint}\");");
    if i32::try_from(largest_buffer).is_err() {
        put!(out, "#[cfg(not(target_pointer_width = \"64\"))]");
        put!(out, "compile_error!(\"this model's buffers are too large for this machine\");");
    }
}

/// Prints `check_cpu`.
pub fn check(out: &mut String, target: Target) {
    let features = target.isa().requirements().features;
    if features.is_empty() {
        return put!(out, "\npub fn check_cpu() -> Result<(), Error> {{\n    Ok(())\n}}\n");
    }
    let wanted: Vec<String> = features.iter().map(|name| format!("cpu::{}", name.to_uppercase())).collect();
    put!(out, "use core::arch::x86_64::*;\n\npub fn check_cpu() -> Result<(), Error> {{");
    put!(out, "    static ANSWER: cpu::Answer = cpu::Answer::unknown();");
    let has_matrices = target.isa().matrix_unit().is_some();
    let permitted = if has_matrices { " && permission::may_use_matrices()" } else { "" };
    put!(
        out,
        "    if ANSWER.has(&[{}]){permitted} {{ Ok(()) }} else {{ Err(Error::UnsupportedCpu) }}\n}}\n",
        wanted.join(", ")
    );
    module(out, "cpu", include_str!("runtime/cpu.rs"));
    if has_matrices {
        module(out, "permission", include_str!("../../target/x86/permission.rs"));
    }
    out.push('\n');
}
