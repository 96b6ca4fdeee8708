//! Gives a module the interface of the emitted C, so that one runner serves both languages.

use super::entry::{Entries, pointer_type};
use super::{module, put};
use crate::backend::emit::{Edge, Laps};

/// What `core` asks of a program. The C around it has no unwinding.
const RUNTIME: &str = "\
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    extern \"C\" {
        fn tosakaPanic() -> !;
    }
    unsafe { tosakaPanic() }
}

#[no_mangle]
extern \"C\" fn rust_eh_personality() {}
";

const AS_STATUS: &str = ".map_or_else(|error| error as i32, |()| 0)";

const PARALLEL_TYPES: &str = "\
type Task = unsafe extern \"C\" fn(*mut u8, i32);
type ParallelFor = unsafe extern \"C\" fn(*mut u8, Task, *mut u8, i32);

unsafe extern \"C\" fn run_task(work: *mut u8, index: i32) {
    (*work.cast::<&(dyn Fn(usize) + Sync)>())(index as usize)
}
";

pub fn crate_root(model: &Entries) -> String {
    let name = &model.options.name;
    let mut out = format!("#![no_std]\n\ninclude!(\"{name}.rs\");\n\n{RUNTIME}\n");
    if model.stateful {
        let (weights, field) = weights_parameter(model);
        let ports = model.edges.iter().map(|edge| format!(", {}: core::ptr::null_mut()", edge.name));
        let call =
            format!("kernels::reset(&kernels::Buffers {{ arena{field}{} }})", ports.collect::<String>());
        put!(
            out,
            "#[no_mangle]\nunsafe extern \"C\" fn {name}_reset(arena: *mut u8{weights}){}",
            match model.weights {
                Some(_) => format!(" -> i32 {{\n    {call}{AS_STATUS}\n}}\n"),
                None => format!(" {{\n    _ = {call};\n}}\n"),
            }
        );
    }
    if model.options.threads.is_some() {
        out += PARALLEL_TYPES;
    }
    export(&mut out, model, model.options.threads.map_or("run", |_| "run_parallel"), "kernels");
    out
}

/// In a bundle, the kernels of `model` are in the module `variant`.
pub fn timed_entry(model: &Entries, variant: Option<String>) -> String {
    let variant = variant.map_or(String::new(), |module| format!(", kernels::{module}::*"));
    let mut body = format!("use super::{{interface::Error, kernels::*{variant}}};\n\n");
    put!(body, "extern \"C\" {{\n    fn {}_lap(kernel: i32);\n}}\n", model.options.name);
    model.run(&mut body, Laps::With);
    let mut out = String::new();
    module(&mut out, "mod timed", &body);
    export(&mut out, model, "run_timed", "timed");
    out
}

/// Prints `NAME_SUFFIX`, which calls the `run` of `module`.
fn export(out: &mut String, model: &Entries, suffix: &str, module: &str) {
    let list = |item: &dyn Fn(&Edge) -> String| model.edges.iter().map(item).collect::<String>();
    let parameters = list(&|edge| format!(", {}: {}", edge.name, pointer_type(edge)));
    let fields = list(&|edge| format!(", {}", edge.name));
    let (weights, field) = weights_parameter(model);
    let (more_parameters, more_arguments) = match model.options.threads {
        Some(_) => (
            ", parallel_for: ParallelFor, context: *mut u8",
            ", &mut |count, mut task| parallel_for(context, run_task, (&raw mut task).cast(), count as i32)",
        ),
        None => ("", ""),
    };
    put!(
        out,
        "#[no_mangle]
unsafe extern \"C\" fn {}_{suffix}(arena: *mut u8{weights}{parameters}{more_parameters}) -> i32 {{
    {module}::run(&kernels::Buffers {{ arena{field}{fields} }}{more_arguments}){AS_STATUS}
}}",
        model.options.name
    );
}

/// Its declaration and its field of `Buffers`, if the weights are in a file.
fn weights_parameter(model: &Entries) -> (&'static str, &'static str) {
    model.weights.map_or(("", ""), |_| (", weights: *const u8", ", weights"))
}
