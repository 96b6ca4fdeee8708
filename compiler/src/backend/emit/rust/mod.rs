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

use entry::Entries;
use expr::Printer;
use tosaka_ir::{Program, Scalar};

use super::{File, Harness, Member, Printed, banner, c, edges, largest_buffer, needed_target, put};
use crate::backend::code::machine_type;
use crate::backend::external::External;
use crate::backend::link::Linked;
use crate::backend::{Options, Status};

/// A module has no weights to be passed.
const ERRORS: [Status; 3] = [Status::IndexOutOfRange, Status::DivisionByZero, Status::UnsupportedCpu];

/// The kernels are unsafe throughout, take all their data as parameters, and are written out for each shape by
/// rules that know nothing of idiom.
const KERNEL_LINTS: &str = "\
#[allow(unsafe_code, unsafe_op_in_unsafe_fn, dead_code, unreachable_code, unreachable_pub)]
#[allow(unused_assignments, unused_imports, unused_mut, unused_variables)]
#[allow(clippy::too_many_arguments, clippy::approx_constant, clippy::pointers_in_nomem_asm_block)]
#[allow(clippy::manual_range_contains)]";

pub fn print(program: &Program, linked: &Linked, externals: &[External], options: &Options) -> Printed {
    let edges = edges(program, linked);
    let target = needed_target(options.target, linked.functions.keys());
    let mut printer = Printer::new(target);
    let (kernels, functions) = printer.kernels(linked);
    let entries = Entries {
        linked,
        externals,
        options,
        edges: &edges,
        functions,
        stateful: !program.variables.is_empty(),
    };
    let weights = c::Placed::new(linked, options);

    let mut out = banner(options.target);
    cpu::guards(&mut out, target, largest_buffer(program, linked));
    put!(out, "\n#[allow(unused_imports)]\npub use self::interface::*;\n");
    out += "#[allow(unsafe_code, dead_code, clippy::approx_constant, clippy::too_many_arguments)]\n";
    module(&mut out, "interface", &interface::interface(&entries, weights.bytes()));

    let mut body = String::from("use super::interface::Error;\n");
    cpu::check(&mut body, target);
    entries.raw(&mut body);
    body += &kernels;
    printer.helpers(&mut body);
    match options.family {
        Some(_) => body += "\nuse super::super::data::*;\n",
        None => data::define_all(&mut body, linked, options),
    }
    put!(out, "\n{KERNEL_LINTS}");
    module(&mut out, "kernels", &body);

    let mut files = c::companions(program, linked, externals, &weights, options);
    // No model's name has a hyphen.
    files.push(("as-c.rs".into(), bridge::crate_root(&entries).into()));
    Printed {
        files: vec![(format!("{}.rs", options.name), out.into())],
        weight_bytes: weights.bytes(),
        harness: Harness { files, timed_entry: bridge::timed_entry(&entries) },
    }
}

/// One file with a module for each member, whose own file is among `files`, and one for their constants.
pub fn family(members: &[Member], files: &[File], options: &Options) -> File {
    let (mut out, mut constants) = (banner(options.target), String::new());
    for (member, (_, text)) in members.iter().zip(files) {
        let text = String::from_utf8_lossy(text);
        put!(
            out,
            "\n/// One of the model's shapes.\npub mod {} {{\n{}}}",
            member.options.name,
            &text[banner(options.target).len()..]
        );
    }
    data::define_all(&mut constants, &members[0].linked, options);
    put!(out, "\n{KERNEL_LINTS}");
    module(&mut out, "data", &constants);
    (format!("{}.rs", options.name), out.into())
}

/// `rustfmt` is kept out, so that a checked-in file stays as it was generated.
fn module(out: &mut String, name: &str, body: &str) {
    put!(out, "#[rustfmt::skip]\nmod {name} {{");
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
