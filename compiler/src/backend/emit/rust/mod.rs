//! Prints a linked model as a Rust module.
//!
//! The file has no inner attributes and names only `core`, so `mod` and `include!` both take it, in any crate.
//! Its safe interface stands on a private module of kernels that work on raw pointers.

mod bridge;
mod cpu;
mod data;
mod entry;
mod expr;
mod function;
mod interface;
#[cfg(test)]
mod runtime;
mod weights;

use entry::Entries;
use expr::Printer;
use tosaka_ir::Scalar;

use super::{File, Harness, Printed, banner, c, edges, largest_buffer, put, tag};
use crate::backend::code::machine_type;
use crate::backend::variants::{Lowered, Variant};
use crate::backend::{Options, Status, Weights};

/// Those that every module has.
const ERRORS: [Status; 3] = [Status::IndexOutOfRange, Status::DivisionByZero, Status::UnsupportedCpu];

/// The kernels are unsafe throughout, take all their data as parameters, and are written out for each shape by
/// rules that know nothing of idiom.
const KERNEL_LINTS: &str = "\
#[allow(unsafe_code, unsafe_op_in_unsafe_fn, dead_code, unreachable_code, unreachable_pub)]
#[allow(unused_assignments, unused_imports, unused_mut, unused_variables)]
#[allow(clippy::too_many_arguments, clippy::approx_constant, clippy::pointers_in_nomem_asm_block)]
#[allow(clippy::manual_range_contains)]";

pub fn print(model: &Lowered) -> Printed {
    let (Lowered { variants, externals, options }, first) = (model, model.first());
    let (edges, weights) = (&edges(first.program, &first.linked), c::Placed::new(model));
    let all = Vec::from_iter(variants.iter().map(|Variant { program, linked, .. }| Entries {
        linked,
        externals,
        options,
        edges,
        weights: weights.file.as_ref(),
        stateful: !program.variables.is_empty(),
    }));

    let mut out = banner(options.target);
    let needed = variants.last().unwrap_or(first).needed_target();
    cpu::guards(&mut out, needed, largest_buffer(first));
    put!(out, "\n#[allow(unused_imports)]\npub use self::interface::*;\n");
    out += "#[allow(unsafe_code, dead_code, clippy::approx_constant, clippy::too_many_arguments)]\n";
    module(&mut out, "mod interface", &interface::interface(&all[0], weights.bytes()));

    let mut body = String::from("use super::interface::Error;\n");
    all[0].shared(&mut body);
    if let [only] = &variants[..] {
        body += &kernels(only, &all[0]);
    } else {
        all[0].dispatch(&mut body, &Vec::from_iter(variants.iter().map(tag)));
        for (variant, entries) in variants.iter().zip(&all) {
            let text = format!("use super::*;\n{}", kernels(variant, entries));
            module(&mut body, &format!("pub mod {}", tag(variant)), &text);
        }
    }
    match (&options.weights, &options.family) {
        (Weights::InFile, _) => module(&mut body, "pub mod sha256", include_str!("runtime/sha256.rs")),
        (_, Some(_)) => body += "\nuse super::super::data::*;\n",
        (_, None) => data::define_all(&mut body, &first.linked, options),
    }
    put!(out, "\n{KERNEL_LINTS}");
    module(&mut out, "mod kernels", &body);

    let running = (variants.len() > 1).then(|| tag(&variants[model.running()]));
    let timed_entry = bridge::timed_entry(&all[model.running()], running);
    let mut files = c::companions(model, &weights);
    // No model's name has a hyphen.
    files.push(("as-c.rs".into(), bridge::crate_root(&all[0]).into()));
    let (source, weight_bytes) = ((format!("{}.rs", options.name), out.into()), weights.bytes());
    let harness = Harness { files, timed_entry };
    Printed { files: [source].into_iter().chain(weights.own_file()).collect(), weight_bytes, harness }
}

/// `check_cpu`, the unsafe entry points, and all that they call.
fn kernels(variant: &Variant, entries: &Entries) -> String {
    let (mut out, mut printer) = (String::new(), Printer::new(variant.needed_target()));
    cpu::check(&mut out, printer.target);
    entries.raw(&mut out);
    printer.kernels(&mut out, &variant.linked);
    printer.helpers(&mut out);
    out
}

/// One file with a module for each member, whose own file is among `files`, and one for their constants.
pub fn family(members: &[Lowered], files: &[File], options: &Options) -> File {
    let mut out = banner(options.target);
    for (member, (_, text)) in members.iter().zip(files) {
        let text = String::from_utf8_lossy(text);
        put!(
            out,
            "\n/// One of the model's shapes.\npub mod {} {{\n{}}}",
            member.options.name,
            &text[banner(options.target).len()..]
        );
    }
    if options.weights != Weights::InFile {
        let mut constants = String::new();
        data::define_all(&mut constants, &members[0].first().linked, options);
        put!(out, "\n{KERNEL_LINTS}");
        module(&mut out, "mod data", &constants);
    }
    (format!("{}.rs", options.name), out.into())
}

/// `rustfmt` is kept out, so that a checked-in file stays as it was generated.
fn module(out: &mut String, declaration: &str, body: &str) {
    put!(out, "#[rustfmt::skip]\n{declaration} {{");
    for line in body.trim_end().lines() {
        out.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
    }
    put!(out, "}}");
}

/// The type of an element in memory.
fn element_name(scalar: Scalar) -> &'static str {
    match machine_type(scalar) {
        Scalar::I8 => "i8",
        Scalar::I16 => "i16",
        Scalar::I32 => "i32",
        Scalar::U8 => "u8",
        Scalar::U16 => "u16",
        Scalar::F32 => "f32",
        Scalar::F64 => "f64",
        _ => "i64",
    }
}
