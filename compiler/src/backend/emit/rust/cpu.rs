//! How a module refuses a machine that it is not for: at compile time its architecture, and at run time its CPU.

use super::{module, put};
use crate::backend::Target;
use crate::backend::target::{RustCpuTest, RustSupport};

pub fn guards(out: &mut String, target: Target, largest_buffer: usize) {
    let RustSupport { wrong_machine, complaint, .. } = support(target);
    put!(out, "\n#[cfg({wrong_machine})]\ncompile_error!(\"this model {complaint}\");");
    if i32::try_from(largest_buffer).is_err() {
        put!(out, "#[cfg(not(target_pointer_width = \"64\"))]");
        put!(out, "compile_error!(\"this model's buffers are too large for this machine\");");
    }
}

/// Prints `check_cpu`, after the imports of the target's intrinsics.
pub fn check(out: &mut String, target: Target) {
    let RustSupport { imports, cpu_test, .. } = support(target);
    put!(out, "{imports}\npub fn check_cpu() -> Result<(), Error> {{");
    let Some(RustCpuTest { body, modules }) = cpu_test(target.isa()) else {
        return put!(out, "    Ok(())\n}}\n");
    };
    put!(
        out,
        "    if suits_cpu() {{ Ok(()) }} else {{ Err(Error::UnsupportedCpu) }}\n}}\n\nfn suits_cpu() -> bool {{"
    );
    body.iter().for_each(|line| put!(out, "    {line}"));
    put!(out, "}}\n");
    modules.iter().for_each(|(name, source)| module(out, &format!("mod {name}"), source));
    out.push('\n');
}

pub fn support(target: Target) -> &'static RustSupport {
    target.architecture().rust.as_ref().expect("the options were checked for Rust")
}
