//! The C file: its kernels, data and entry points.

use std::collections::BTreeSet;

use tosaka_ir::Scalar;

use super::cpu::{self, Role};
use super::entry::Entries;
use super::expr::{Helper, Printer};
use super::prelude::Prelude;
use super::{Placed, banner, dispatch, put, scalar_name, target_names};
use crate::backend::Target;
use crate::backend::code::{Built, Function};
use crate::backend::emit::{largest_buffer, tag};
use crate::backend::variants::{Lowered, Variant, needed_target};
use crate::backend::view::Argument;

/// The model's source, and the timed entry point that can be appended to it.
pub fn source(model: &Lowered, weights: &Placed) -> (String, String) {
    let (options, name) = (&model.options, &model.options.name);
    let mut out = banner(options.target);
    put!(out, "#include \"{name}.h\"\n");
    put!(
        out,
        "#if {} > PTRDIFF_MAX\n#error \"The model's buffers are too large for this machine.\"\n#endif\n",
        largest_buffer(model.first())
    );
    // The first header of intrinsics decides how all of them treat floats.
    let has_floats =
        model.variants.iter().flat_map(|variant| variant.linked.functions.keys()).any(Function::has_floats);
    let open = |out: &mut String, variant: &Variant, prefix: &str, role: Role| {
        let prelude = Prelude { name: prefix, target: variant.needed_target(), has_floats };
        let functions =
            Vec::from_iter(variant.linked.functions.iter().map(|(function, kind)| (function, *kind)));
        (kernels(out, name, prelude, &functions), cpu::tests(out, prefix, prelude.target, role))
    };
    let prelude = |target| Prelude { name, target, has_floats };

    if let [only @ Variant { program, linked, .. }] = &model.variants[..] {
        let (functions, cpu_tests) = open(&mut out, only, name, Role::LastResort);
        let constants = &weights.define(&mut out, only.needed_target() != Target::Portable);
        let entries =
            Entries { program, linked, options, prefix: name.clone(), functions, constants, cpu_tests };
        entries.public(&mut out);
        prelude(only.needed_target()).close(&mut out);
        return (out, entries.timed());
    }

    prelude(Target::Portable).open(&mut out);
    let (constants, mut all) = (&weights.define(&mut out, true), Vec::new());
    for variant @ Variant { target, program, linked } in &model.variants {
        let prefix = format!("{name}_on_{}", tag(variant));
        put!(out, "\n/* The kernels for {target}. */");
        let role = if all.is_empty() { Role::LastResort } else { Role::Preferred };
        let (functions, cpu_tests) = open(&mut out, variant, &prefix, role);
        let entries = Entries { program, linked, options, prefix, functions, constants, cpu_tests };
        entries.private(&mut out);
        Prelude { name: &entries.prefix, target: *target, has_floats }.close(&mut out);
        all.push(entries);
    }
    dispatch::public(&mut out, &all);
    prelude(Target::Portable).close(&mut out);
    (out, all[model.running()].timed())
}

/// A file whose function `name` calls one of `choices`, which use scratch memory alone.
pub fn selector(name: &str, target: Target, choices: &[Built]) -> String {
    let functions: Vec<_> = choices.iter().map(|built| (&built.function, "choice")).collect();
    let mut out = banner(target);
    put!(out, "#include <stdint.h>\n");
    let all = choices.iter().map(|built| &built.function);
    let prelude = Prelude {
        name,
        target: needed_target(target, all.clone()),
        has_floats: all.clone().any(Function::has_floats),
    };
    let names = kernels(&mut out, name, prelude, &functions);
    // A model that uses no matrix unit has not asked for permission to use it, so this file must.
    let unsupported = cpu::unsupported(&cpu::tests(&mut out, name, prelude.target, Role::LastResort));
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

/// Prints `prelude`, and then `functions`, each named after its kind, with all that they need. Gives their names.
fn kernels(out: &mut String, model: &str, prelude: Prelude, functions: &[(&Function, &str)]) -> Vec<String> {
    let Prelude { name, target, .. } = prelude;
    let (mut printer, mut text) = (Printer { model, prefix: name, helpers: BTreeSet::new() }, String::new());
    let mut names = Vec::new();
    for (index, (function, kind)) in functions.iter().enumerate() {
        // With the kind first, `a` and `a_depthwise` could both have an `a_depthwise_conv2d_0`.
        names.push(format!("{name}_{index}_{kind}"));
        printer.function(&mut text, &names[index], function);
    }
    prelude.open(out);
    for helper in &printer.helpers {
        put!(out, "{} {}\n", printer.macro_name("HELPER"), define(&printer, helper, target));
    }
    out.push_str(&text);
    names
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
