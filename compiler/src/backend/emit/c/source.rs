//! The C file: its kernels, data and entry points.

use std::collections::BTreeSet;

use tosaka_ir::{Program, Scalar};

use super::entry::Entries;
use super::expr::{Helper, Printer};
use super::prelude::Prelude;
use super::{Placed, banner, cpu, put, scalar_name, target_names};
use crate::backend::code::{Built, Function};
use crate::backend::emit::{largest_buffer, needed_target};
use crate::backend::link::Linked;
use crate::backend::view::Argument;
use crate::backend::{Options, Target};

/// The model's source, and the timed entry point that can be appended to it.
pub fn source(program: &Program, linked: &Linked, weights: &Placed, options: &Options) -> (String, String) {
    let (name, mut out) = (&options.name, banner(options.target));
    let functions: Vec<_> = linked.functions.iter().map(|(function, kind)| (function, *kind)).collect();
    put!(out, "#include \"{name}.h\"\n");
    let largest = largest_buffer(program, linked);
    put!(
        out,
        "#if {largest} > PTRDIFF_MAX\n#error \"The model's buffers are too large for this machine.\"\n#endif\n"
    );
    let (names, prelude) = kernels(&mut out, name, options.target, &functions);
    let unsupported = cpu::unsupported(&mut out, name, prelude.target);
    let entries = Entries {
        program,
        linked,
        options,
        functions: names,
        constants: weights.define(&mut out, prelude.target != Target::Portable),
        unsupported,
    };
    entries.public(&mut out);
    prelude.close(&mut out);
    (out, entries.timed())
}

/// A file whose function `name` calls one of `choices`, which use scratch memory alone.
pub fn selector(name: &str, target: Target, choices: &[Built]) -> String {
    let functions: Vec<_> = choices.iter().map(|built| (&built.function, "choice")).collect();
    let mut out = banner(target);
    put!(out, "#include <stdint.h>\n");
    let (names, prelude) = kernels(&mut out, name, target, &functions);
    // A model that uses no matrix unit has not asked for permission to use it, so this file must.
    let unsupported = cpu::unsupported(&mut out, name, prelude.target);
    put!(out, "void {name}(int which, void *memory) {{");
    unsupported.iter().for_each(|unsupported| put!(out, "  if ({unsupported}) return;"));
    for (index, (built, function)) in choices.iter().zip(names).enumerate() {
        let address = |argument: &Argument| match argument {
            Argument::Scratch { offset } => format!("(void *)((char *)memory + {offset})"),
            Argument::Data { .. } => unreachable!("only a model has data"),
        };
        let arguments: Vec<String> = built.arguments.iter().map(address).collect();
        put!(out, "  if (which == {index}) {function}({});", arguments.join(", "));
    }
    put!(out, "}}");
    prelude.close(&mut out);
    out
}

/// Prints a prelude, and then `functions`, each named after its kind, with all that they need. Gives their names.
fn kernels<'a>(
    out: &mut String,
    name: &'a str,
    target: Target,
    functions: &[(&Function, &str)],
) -> (Vec<String>, Prelude<'a>) {
    let has_floats = functions.iter().any(|(function, _)| function.has_floats());
    let target = needed_target(target, functions.iter().map(|(function, _)| *function));

    let (mut printer, mut text) = (Printer { prefix: name, helpers: BTreeSet::new() }, String::new());
    let mut names = Vec::new();
    for (index, (function, kind)) in functions.iter().enumerate() {
        // With the kind first, `a` and `a_depthwise` could both have an `a_depthwise_conv2d_0`.
        names.push(format!("{name}_{index}_{kind}"));
        printer.function(&mut text, &names[index], function);
    }
    let prelude = Prelude { name, target, has_floats };
    prelude.open(out);
    for helper in &printer.helpers {
        put!(out, "{} {}\n", printer.macro_name("HELPER"), define(&printer, helper, target));
    }
    out.push_str(&text);
    (names, prelude)
}

fn define(printer: &Printer, helper: &Helper, target: Target) -> String {
    let name = printer.helper_name(helper);
    // Where the CPU has no unaligned accesses, GCC would call `memcpy` for each word.
    let unaligned = |scalar: Scalar, alignment: usize| {
        format!("typedef {} __attribute__((aligned({alignment}), may_alias)) word;", scalar_name(scalar))
    };
    match *helper {
        Helper::Read(scalar, alignment) => format!(
            "{} {name}(const void *from) {{\n  {}\n  return *(const word *)from;\n}}",
            scalar_name(scalar),
            unaligned(scalar, alignment)
        ),
        Helper::Write(scalar, alignment) => format!(
            "void {name}(void *to, {} value) {{\n  {}\n  *(word *)to = value;\n}}",
            scalar_name(scalar),
            unaligned(scalar, alignment)
        ),
        Helper::Reinterpret(scalar) => {
            let (to, from) = (scalar_name(scalar), if scalar.is_float() { "int32_t" } else { "float" });
            let copy = format!("{}(&value, &bits, sizeof value);", printer.libc("memcpy"));
            format!("{to} {name}({from} bits) {{\n  {to} value;\n  {copy}\n  return value;\n}}")
        }
        Helper::Target(ref wanted) => {
            let known = target.isa().requirements().helpers.iter().find(|(name, _)| name == wanted);
            target_names(known.expect("the target defines its helpers").1, printer.prefix)
        }
    }
}
