//! Prints a linked model as source code. Both languages are printed from the same kernel IR.

mod c;
mod family;
mod rust;
mod weights_file;

pub use c::{byte_array, selector};
pub use family::print_family;
use tosaka_ir::{Port, Program, Scalar, TensorType};

use super::Target;
use super::arena::liveness::Owner;
use super::external::{External, Signature};
use super::link::{Call, Linked};
use super::variants::{Lowered, Variant};
use super::view::Storage;

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $out.push_str(&line);
        $out.push('\n');
    }};
}
use put;

/// Up to this many elements, an array is worth keeping readable. Larger ones are string literals, which
/// compilers read many times faster than numbers.
const READABLE_COUNT: usize = 64;

/// What a model is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `NAME.c` and `NAME.h`.
    #[default]
    C,
    /// `NAME.rs`, a `no_std` module with no dependencies.
    Rust,
}

/// Where a model's constants go: weights, biases, multipliers and tables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weights {
    /// In the source, among the program's other read-only data.
    #[default]
    InSource,
    /// In the source, in this linker section, such as `.weights` or for Mach-O `__TEXT,__weights`.
    InSection(String),
    /// In `NAME_weights.bin`. The entry points take a pointer to its bytes after the arena.
    InFile,
}

/// A file's name and contents.
pub type File = (String, Vec<u8>);

pub struct Printed {
    /// The model's source comes first.
    pub files: Vec<File>,
    pub weight_bytes: usize,
    pub harness: Harness,
}

/// What only the runner needs.
#[derive(Clone, Debug)]
pub struct Harness {
    /// More files, with which the model has the interface of the emitted C.
    pub files: Vec<File>,
    /// An entry point that times each kernel, which can be appended to the model's source.
    pub timed_entry: String,
}

pub fn print(model: &Lowered) -> Printed {
    match model.options.language {
        Language::C => c::print(model),
        Language::Rust => rust::print(model),
    }
}

/// An input or an output, as the caller sees it.
struct Edge<'a> {
    is_input: bool,
    /// Such as `input_0`.
    name: String,
    ty: &'a TensorType,
    port: &'a Port,
    /// Of its place in the arena, if it has one.
    offset: Option<usize>,
}

impl Edge<'_> {
    /// The names that the model gives it, each after its constant's suffix.
    fn names(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let names = [("NAME", &self.port.name), ("SIGNATURE_NAME", &self.port.signature_name)];
        names.into_iter().filter_map(|(key, text)| Some((key, text.as_deref()?)))
    }
}

/// The inputs, and then the outputs.
fn edges<'a>(program: &'a Program, linked: &Linked) -> Vec<Edge<'a>> {
    let (graph, mut edges) = (&program.graph, Vec::new());
    for (side, values, ports, source) in [
        ("input", graph.inputs(), &program.inputs, Storage::Input as fn(_) -> _),
        ("output", &graph.outputs, &program.outputs, Storage::Output),
    ] {
        edges.extend(values.iter().zip(ports).enumerate().map(|(index, (&value, port))| Edge {
            is_input: side == "input",
            name: format!("{side}_{index}"),
            ty: graph.ty(value),
            port,
            offset: linked.arena.offsets.get(&Owner::Data(source(index))).copied(),
        }));
    }
    edges
}

impl External {
    /// Its inputs, and then its outputs. Each is named as in `custom_Warp_input_0`.
    fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        let Signature { inputs, outputs, .. } = &self.signature;
        [("input", inputs), ("output", outputs)].into_iter().flat_map(move |(side, tensors)| {
            tensors.iter().enumerate().map(move |(index, (ty, port))| Edge {
                is_input: side == "input",
                name: format!("{}_{side}_{index}", self.name),
                ty,
                port,
                offset: None,
            })
        })
    }

    /// The name of the parameter for one of its [`Self::edges`].
    fn parameter<'e>(&self, edge: &'e Edge) -> &'e str {
        &edge.name[self.name.len() + 1..]
    }
}

/// The bytes of the arena, or of an input or output if that is larger.
fn largest_buffer(Variant { program, linked, .. }: &Variant) -> usize {
    edges(program, linked).iter().map(|edge| edge.ty.bytes()).fold(linked.arena.bytes, usize::max)
}

#[derive(Clone, Copy, PartialEq)]
enum Laps {
    Without,
    /// Each kernel is followed by a call that notes the time.
    With,
}

/// What a call stands for. It holds none of the model's own text.
fn caption(call: &Call) -> String {
    let ops: Vec<&str> = call.ops.iter().map(|kind| kind.name()).collect();
    format!("{}: {}", call.sizes, if ops.is_empty() { "copy".into() } else { ops.join(", ") })
}

fn can_fail(linked: &Linked, call: &Call) -> bool {
    linked.functions.get_index(call.function).expect("a linked function").0.can_fail()
}

/// The calls that are split into tasks.
fn split_calls(linked: &Linked) -> Vec<&Call> {
    let calls = linked.run.iter().flat_map(|stage| stage.jobs()).flat_map(|group| &group.calls);
    calls.filter(|call| call.tasks > 1).collect()
}

/// The most tasks in a call that has more parts than tasks, if there is one.
fn most_balanced_tasks(linked: &Linked) -> Option<usize> {
    split_calls(linked).iter().filter(|call| call.parts > call.tasks).map(|call| call.tasks).max()
}

/// The type of the entries in the table that has this call's bands, if it runs by bands.
fn band_entry(linked: &Linked, call: &Call) -> Option<Scalar> {
    let mut groups = linked.run.iter().flat_map(|stage| stage.jobs()).filter(|_| call.slots > 0);
    let group = groups.find(|group| group.calls.iter().any(|other| other.kernel == call.kernel))?;
    Some(group.band_calls.as_ref()?.ty.element)
}

/// What tells a variant's names from those of the others, as in `x86_avx2`.
fn tag(variant: &Variant) -> String {
    variant.target.name().replace('-', "_")
}

/// What the address of each constant is a multiple of.
fn alignment(target: Target) -> usize {
    target.architecture().constant_alignment
}

/// Whether a file that starts with these bytes is source code or weights that tosaka wrote.
pub fn is_generated(start: &[u8]) -> bool {
    [BANNER_START.as_bytes(), b"# Generated by tosaka", weights_file::MAGIC]
        .iter()
        .any(|mark| start.starts_with(mark))
}

const BANNER_START: &str = "/* Generated by tosaka";

fn banner(target: Target) -> String {
    format!("{BANNER_START} for the {target} target. Do not edit. */\n")
}
