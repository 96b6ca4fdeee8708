//! The C file: its prelude, kernels and data.

use std::collections::BTreeSet;

use tosaka_ir::{Program, Scalar};

use super::entry::Entries;
use super::expr::{Helper, Printer};
use super::{Placed, banner, cpu, put, scalar_name, target_names};
use crate::backend::code::{Built, Expr, Function, Type};
use crate::backend::emit::needed_target;
use crate::backend::link::Linked;
use crate::backend::memory::Argument;
use crate::backend::target::Requirements;
use crate::backend::{Options, Target};

/// The model's source, and the timed entry point that can be appended to it.
pub fn source(program: &Program, linked: &Linked, weights: &Placed, options: &Options) -> (String, String) {
    let (name, mut out) = (&options.name, banner(options.target));
    let functions: Vec<_> = linked.functions.iter().map(|(function, kind)| (function, *kind)).collect();
    let Kernels { names, needed } =
        kernels(&mut out, name, &format!("\"{name}.h\""), options.target, &functions);
    let unsupported = cpu::unsupported(&mut out, name, needed);
    let entries = Entries {
        program,
        linked,
        options,
        functions: names,
        constants: weights.define(&mut out, needed != Target::Portable),
        unsupported,
    };
    entries.public(&mut out);
    (out, entries.timed())
}

/// A file whose function `name` calls one of `choices`, which use scratch memory alone.
pub fn selector(name: &str, target: Target, choices: &[Built]) -> String {
    let functions: Vec<_> = choices.iter().map(|built| (&built.function, "choice")).collect();
    let mut out = banner(target);
    let Kernels { names, needed } = kernels(&mut out, name, "<stdint.h>", target, &functions);
    // A model that needs no matrix unit has not asked for it.
    let unsupported = cpu::unsupported(&mut out, name, needed);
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
    out
}

struct Kernels {
    names: Vec<String>,
    /// The target whose instructions they use, which may be less than was asked for.
    needed: Target,
}

/// Prints the start of a file: `header`, then `functions`, each named after its kind, and all that they need.
fn kernels(
    out: &mut String,
    name: &str,
    header: &str,
    target: Target,
    functions: &[(&Function, &str)],
) -> Kernels {
    let is_float = |expr: &Expr| {
        matches!(expr.ty(), Type::Scalar(_) | Type::Vector(_) | Type::Pointer { .. })
            && expr.element().is_float()
    };
    let has_floats = functions.iter().any(|(function, _)| function.contains(is_float));
    let target = needed_target(target, functions.iter().map(|(function, _)| *function));

    let (mut printer, mut text) = (Printer { prefix: name, helpers: BTreeSet::new() }, String::new());
    let mut names = Vec::new();
    for (index, (function, kind)) in functions.iter().enumerate() {
        // With the kind first, `a` and `a_depthwise` could both have an `a_depthwise_conv2d_0`.
        names.push(format!("{name}_{index}_{kind}"));
        printer.function(&mut text, &names[index], function);
    }
    prelude(out, name, header, target, has_floats);
    helpers(out, &printer, target.isa().requirements());
    out.push_str(&text);
    Kernels { names, needed: target }
}

fn prelude(out: &mut String, name: &str, header: &str, target: Target, has_floats: bool) {
    let (upper, requirements) = (name.to_uppercase(), target.isa().requirements());
    if has_floats {
        put!(
            out,
            "/* A product and a sum are rounded one by one. GCC takes that from each kernel's attribute. */"
        );
        put!(out, "#if !defined(__GNUC__) || defined(__clang__)\n#pragma STDC FP_CONTRACT OFF\n#endif");
    }
    put!(out, "#include {header}\n");
    for header in
        requirements.header.into_iter().chain(has_floats.then_some("math.h")).chain(["stddef.h", "string.h"])
    {
        put!(out, "#include <{header}>");
    }
    let target = cpu::enable(out, name, target);
    put!(out, "\n#ifdef __GNUC__\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"");
    put!(out, "#ifdef __clang__\n#define {upper}_KERNEL static __attribute__((noinline{target}))\n#else");
    put!(out, "/* GCC 12 gives wrong sums for some loops with several totals when it vectorises them. */");
    let options = [&["no-tree-loop-vectorize", "fp-contract=off"], requirements.gcc_options].concat();
    let options = format!("optimize(\"{}\")", options.join("\", \""));
    put!(out, "#define {upper}_KERNEL static __attribute__((noinline, {options}{target}))\n#endif");
    put!(out, "#define {upper}_HELPER static inline __attribute__((always_inline{target}))");
    put!(out, "#else\n#define {upper}_KERNEL static\n#define {upper}_HELPER static inline\n#endif\n");
}

fn helpers(out: &mut String, printer: &Printer, requirements: Requirements) {
    for helper in &printer.helpers {
        let name = printer.helper_name(helper);
        let returning = |result: Scalar, parameter: &str, from: &str| {
            let ty = scalar_name(result);
            format!(
                "{ty} {name}({parameter}) {{\n  {ty} value;\n  memcpy(&value, {from}, sizeof value);\n  return value;\n}}"
            )
        };
        let definition = match helper {
            Helper::Read(scalar) => returning(*scalar, "const void *from", "from"),
            Helper::Reinterpret(scalar) => {
                returning(*scalar, if scalar.is_float() { "int32_t bits" } else { "float bits" }, "&bits")
            }
            Helper::Write(scalar) => {
                format!(
                    "void {name}(void *to, {} value) {{\n  memcpy(to, &value, sizeof value);\n}}",
                    scalar_name(*scalar)
                )
            }
            Helper::Target(wanted) => {
                let known = requirements.helpers.iter().find(|(name, _)| name == wanted);
                target_names(known.expect("the target defines its helpers").1, printer.prefix)
            }
        };
        put!(out, "{}_HELPER {definition}\n", printer.prefix.to_uppercase());
    }
}
