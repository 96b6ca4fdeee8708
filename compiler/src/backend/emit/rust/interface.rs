//! The safe part of the module: all that users' code depends on.

use crate::backend::Status;
use tosaka_ir::words::joined;
use tosaka_ir::{Labels, Normalization, Number, Scalar};

use super::entry::Entries;
use super::expr::literal;
use super::{ERRORS, element_name, put, weights};
use crate::backend::code::Type;
use crate::backend::emit::Edge;
use crate::backend::view::ALIGNMENT;

pub fn interface(model: &Entries, weight_bytes: usize) -> String {
    let mut out = String::from("use super::kernels;\n\n");
    constant(&mut out, "The working memory of a run.", "ARENA_BYTES: usize", model.linked.arena.bytes);
    let doc = model.weights.map_or("The constants in this module.", |_| "The size of the weights file.");
    constant(&mut out, doc, "WEIGHT_BYTES: usize", weight_bytes);
    if let Some(threads) = model.options.threads {
        constant(&mut out, "The most tasks that a kernel is split into.", "THREADS: usize", threads);
    }
    model.edges.iter().for_each(|edge| describe(&mut out, edge));
    for external in model.externals {
        let (name, options) = (external.name.to_uppercase(), &external.signature.op.implementation_attrs);
        let doc = format!("The options of the op that you supply as `{}`.", external.symbol);
        constant(&mut out, &doc, &format!("{name}_OPTIONS: &[u8]"), format!("&{options:?}"));
        external.edges().for_each(|edge| describe(&mut out, &edge));
    }
    let rarer =
        [model.weights.map(|_| Status::WrongWeights), model.externals.first().map(|_| Status::CustomOp)];
    error(&mut out, &Vec::from_iter(ERRORS.into_iter().chain(rarer.into_iter().flatten())));
    model.weights.iter().for_each(|file| weights::define(&mut out, file, model.options.target));
    arena(&mut out, model);
    let has_places = model.edges.iter().any(|edge| edge.offset.is_some());
    for place in [Place::Outside].into_iter().chain(has_places.then_some(Place::InArena)) {
        entry_points(&mut out, model, place);
    }
    out
}

fn constant(out: &mut String, doc: &str, declaration: &str, value: impl std::fmt::Display) {
    put!(out, "/// {doc}\npub const {declaration} = {value};");
}

fn describe(out: &mut String, edge: &Edge) {
    let (name, Edge { ty, port, .. }) = (edge.name.to_uppercase(), edge);
    put!(out, "\n/// The elements of a `{ty}`, in row-major order.");
    put!(out, "pub type {} = [{}; {}];", alias(edge), element_name(ty.element), ty.count());
    let shape = format!("{name}_SHAPE: [usize; {}]", ty.rank());
    constant(out, "Its extents, outermost first.", &shape, format!("{:?}", &ty.shape[..]));
    for (key, text) in edge.names() {
        constant(out, "What the model calls it.", &format!("{name}_{key}: &str"), string(text));
    }
    if let Some(Normalization { means, deviations }) = &port.normalization {
        for (key, doc, numbers) in [
            ("MEAN", "Is subtracted from real values.", means),
            ("STD", "They are then divided by this.", deviations),
        ] {
            let numbers: Vec<String> = numbers.iter().map(float).collect();
            constant(
                out,
                doc,
                &format!("{name}_{key}: &[f32; {}]", numbers.len()),
                format!("&[{}]", numbers.join(", ")),
            );
        }
    }
    if let Some(Labels { names, .. }) = &port.labels {
        let lines: String = names.iter().map(|label| format!("    {},\n", string(label))).collect();
        constant(
            out,
            "The names of its classes.",
            &format!("{name}_LABELS: &[&str; {}]", names.len()),
            format!("&[\n{lines}]"),
        );
    }
    let Some(quantization) = &port.quantization else { return };
    let scales = quantization.scales.iter().map(float).collect::<Vec<_>>().join(", ");
    let zero_points = joined(&quantization.zero_points, ", ");
    let fits = quantization.zero_points.iter().all(|&zero| i32::try_from(zero).is_ok());
    let (integer, count) = (if fits { "i32" } else { "i64" }, quantization.scales.len());
    let (step, zero) = ("The real value of one step.", "The stored value that stands for zero.");
    if let Some(axis) = quantization.axis {
        let doc = "The axis along which scales and zero points vary.";
        constant(out, doc, &format!("{name}_QUANTIZED_AXIS: usize"), axis);
        constant(out, step, &format!("{name}_SCALES: &[f32; {count}]"), format!("&[{scales}]"));
        constant(
            out,
            zero,
            &format!("{name}_ZERO_POINTS: &[{integer}; {count}]"),
            format!("&[{zero_points}]"),
        );
    } else {
        constant(out, step, &format!("{name}_SCALE: f32"), scales);
        constant(out, zero, &format!("{name}_ZERO_POINT: {integer}"), zero_points);
    }
}

fn float(&value: &f64) -> String {
    literal(Type::Scalar(Scalar::F32), Number::float(value))
}

/// With no star, it stays text even where a user comments the line out.
fn string(text: &str) -> String {
    format!("\"{}\"", text.escape_default().to_string().replace('*', "\\x2a"))
}

/// `Input0` for `input_0`.
fn alias(edge: &Edge) -> String {
    edge.name
        .split('_')
        .filter(|word| !word.is_empty())
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect()
}

fn error(out: &mut String, errors: &[Status]) {
    put!(out, "\n/// Why a run stopped.\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n#[non_exhaustive]");
    put!(out, "pub enum Error {{");
    for &status in errors {
        put!(out, "    /// For when {status}.\n    {status:?} = {},", status as i32);
    }
    put!(out, "}}\n\nimpl core::fmt::Display for Error {{");
    put!(out, "    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {{");
    put!(out, "        f.write_str(match self {{");
    errors.iter().for_each(|status| put!(out, "            Self::{status:?} => \"{status}\","));
    put!(out, "        }})\n    }}\n}}\n\nimpl core::error::Error for Error {{}}\n");
}

/// With state, a flag stands for the reset, so that no run can start without one.
fn arena(out: &mut String, model: &Entries) {
    let (field, first) =
        if model.stateful { ("\n    has_state: bool,", ", has_state: false") } else { ("", "") };
    put!(
        out,
        "/// A model's working memory and state. Runs with different arenas can go on at once.
#[derive(Clone)]
#[repr(C, align({ALIGNMENT}))]
pub struct Arena {{
    bytes: [u8; ARENA_BYTES],{field}
}}

impl Arena {{
    /// An arena for a `static`, or for the stack if it is small.
    pub const fn new() -> Self {{
        Self {{ bytes: [0; ARENA_BYTES]{first} }}
    }}

    /// Makes an arena where it is to stay, as in the memory of `Box::new_uninit`, without using the stack.
    pub fn init(memory: &mut core::mem::MaybeUninit<Self>) -> &mut Self {{
        // SAFETY: A new arena is all zeros.
        unsafe {{
            memory.as_mut_ptr().write_bytes(0, 1);
            memory.assume_init_mut()
        }}
    }}"
    );
    if model.stateful {
        put!(out, "\n    /// Makes the next run start from the first state, as in a new arena.");
        put!(out, "    pub fn reset(&mut self) {{\n        self.has_state = false;\n    }}");
    }
    model.edges.iter().for_each(|edge| accessor(out, edge));
    put!(
        out,
        "}}\n\nimpl Default for Arena {{\n    fn default() -> Self {{\n        Self::new()\n    }}\n}}\n"
    );
    put!(out, "impl core::fmt::Debug for Arena {{");
    put!(out, "    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {{");
    put!(out, "        f.debug_struct(\"Arena\").finish_non_exhaustive()\n    }}\n}}");
}

fn accessor(out: &mut String, edge: &Edge) {
    let (name, Some(offset)) = (&edge.name, edge.offset) else { return };
    let (doc, suffix, reference, pointer) = match edge.is_input {
        true => (
            "Where `run_in_place` takes this input from. Any run overwrites it.",
            "_mut",
            "&mut ",
            "as_mut_ptr",
        ),
        false => ("Where `run_in_place` leaves this output, until an input is written.", "", "&", "as_ptr"),
    };
    put!(out, "\n    /// {doc}\n    pub fn {name}{suffix}({reference}self) -> {reference}{} {{", alias(edge));
    put!(out, "        // SAFETY: The place is aligned and inside the arena, and any bytes are numbers.");
    put!(out, "        unsafe {{ {reference}*self.bytes.{pointer}().add({offset}).cast() }}\n    }}");
}

/// Where an entry point finds the inputs and outputs.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    InArena,
}

fn entry_points(out: &mut String, model: &Entries, place: Place) {
    let (name, doc, passed) = match place {
        Place::Outside => ("run", "Runs the model once.", model.edges),
        Place::InArena => ("run_in_place", "Runs the model on the inputs in the arena.", &[][..]),
    };
    let declare =
        |edge: &Edge| format!(", {}: &{}{}", edge.name, if edge.is_input { "" } else { "mut " }, alias(edge));
    let [declared, passed_on, field] = (model.weights)
        .map_or([""; 3], |_| [", weights: Weights<'_>", ", weights", ", weights: weights.0.as_ptr()"]);
    let parameters = format!("arena: &mut Arena{declared}{}", passed.iter().map(declare).collect::<String>());
    put!(out, "\n/// {doc}\npub fn {name}({parameters}) -> Result<(), Error> {{");
    if model.options.threads.is_some() {
        let arguments: String = passed.iter().map(|edge| format!(", {}", edge.name)).collect();
        put!(
            out,
            "    {name}_parallel(arena{passed_on}{arguments}, |_, _| {{}})
}}

/// As [`{name}`], with the same results. `parallel_for(count, task)` should call `task(i)` for each `i` below
/// `count`, on any threads. Those that it leaves out then run on this one.
pub fn {name}_parallel(
    {parameters},
    mut parallel_for: impl FnMut(usize, &(dyn Fn(usize) + Sync)),
) -> Result<(), Error> {{"
        );
    }
    put!(out, "    let bytes = arena.bytes.as_mut_ptr();");
    let pointer = |edge: &Edge| match (edge.offset.filter(|_| place == Place::InArena), edge.is_input) {
        (Some(offset), _) => format!(", {}: bytes.wrapping_add({offset}).cast()", edge.name),
        (None, true) => format!(", {0}: {0}.as_ptr()", edge.name),
        (None, false) => format!(", {0}: {0}.as_mut_ptr()", edge.name),
    };
    put!(
        out,
        "    let at = kernels::Buffers {{ arena: bytes{field}{} }};",
        model.edges.iter().map(pointer).collect::<String>()
    );
    if model.stateful {
        put!(
            out,
            "    if !arena.has_state {{\n        // SAFETY: As below.\n        unsafe {{ kernels::reset(&at)? }};"
        );
        put!(out, "        arena.has_state = true;\n    }}");
    }
    put!(
        out,
        "    // SAFETY: Each buffer has the size and alignment that the kernels were made for. They check the CPU."
    );
    let parallel_for = model.options.threads.map_or("", |_| ", &mut parallel_for");
    put!(out, "    unsafe {{ kernels::run(&at{parallel_for}) }}\n}}");
}
