//! The header: the only part of the output that users' code depends on.

use tosaka_ir::{Labels, Normalization, Number, Program, Scalar};

use super::expr::literal;
use super::{Placed, banner, push_escaped, put, scalar_name};
use crate::backend::emit::{Edge, edges};
use crate::backend::external::External;
use crate::backend::variants::{Lowered, Variant};
use crate::backend::view::ALIGNMENT;
use crate::backend::{Options, Status, Weights};

pub fn header(model: &Lowered, weights: &Placed) -> String {
    let (Lowered { externals, options, .. }, Variant { program, linked, .. }) = (model, model.first());
    let (name, upper) = (&options.name, options.name.to_uppercase());
    let mut out = banner(options.target);
    put!(out, "#ifndef {name}_H_INCLUDED\n#define {name}_H_INCLUDED\n\n#include <stdint.h>\n");
    put!(out, "#ifdef {upper}_ARENA_BYTES\n#error \"Two models' names differ only in case.\"\n#endif\n");
    put!(out, "/* The working memory that the caller provides. */");
    put!(
        out,
        "#define {upper}_ARENA_BYTES {}\n#define {upper}_ARENA_ALIGNMENT {ALIGNMENT}\n",
        linked.arena.bytes
    );
    weights.declare(&mut out);
    let edges = edges(program, linked);
    let (inputs, outputs) = edges.split_at(program.inputs.len());
    for (side, edges) in [("INPUT", inputs), ("OUTPUT", outputs)] {
        put!(out, "#define {upper}_{side}_COUNT {}\n", edges.len());
        edges.iter().for_each(|edge| describe(&mut out, &upper, edge));
    }
    for status in Status::ALL.into_iter().chain(externals.first().map(|_| Status::CustomOp)) {
        put!(out, "#define {upper}_{} {} /* {status} */", status.name(), status as i32);
    }
    put!(out, "\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n");
    if !program.variables.is_empty() {
        put!(out, "#define {upper}_STATEFUL 1");
        put!(out, "#define {upper}_STATE_BYTES {} /* at the start of the arena */", linked.arena.state_bytes);
        put!(out, "/* Gives the state in the arena its first values. Call it before the first run. */");
        put!(out, "{};\n", reset_signature(options));
    }
    put!(
        out,
        "/* Tensors are row-major, and outputs overlap nothing. Returns 0, or one of the errors above. */"
    );
    let buffers = declare(&buffers(program, options));
    put!(out, "int {name}_run({buffers});");
    if let Some(threads) = options.threads {
        put!(out, "\n/* The most tasks that a kernel is split into. */\n#define {upper}_THREADS {threads}\n");
        put!(out, "typedef void {name}_task(void *work, int index);");
        put!(out, "/* Calls task(work, i) once for each i below count, in any order and on any threads, and");
        put!(out, " * returns when all are done and what they wrote is visible. */");
        put!(
            out,
            "typedef void {name}_parallel_for(void *context, {name}_task *task, void *work, int count);\n"
        );
        put!(
            out,
            "/* As {name}_run, with the same results. {name}_pool.h offers a parallel_for; NULL is none. */"
        );
        put!(out, "int {name}_run_parallel({buffers}, {});", declare(&parallel_parameters(name)));
    }
    externals.iter().for_each(|external| declare_external(&mut out, &upper, external));
    put!(out, "\n#ifdef __cplusplus\n}}\n#endif\n\n#endif");
    out
}

/// A type, as it stands before a name, and that name.
pub type Parameter = (String, String);

pub fn declare(parameters: &[Parameter]) -> String {
    Vec::from_iter(parameters.iter().map(|(ty, name)| format!("{ty}{name}"))).join(", ")
}

pub fn pass(parameters: &[Parameter]) -> String {
    Vec::from_iter(parameters.iter().map(|(_, name)| &name[..])).join(", ")
}

/// A reset can fail only on the weights that it is passed.
pub fn reset_signature(options: &Options) -> String {
    let result = if options.weights == Weights::InFile { "int" } else { "void" };
    format!("{result} {}_reset({})", options.name, declare(&memory(options)))
}

pub fn parallel_parameters(name: &str) -> [Parameter; 2] {
    [(format!("{name}_parallel_for *"), "parallel_for".into()), ("void *".into(), "context".into())]
}

/// The arena, and any weights.
pub fn memory(options: &Options) -> Vec<Parameter> {
    let weights = (options.weights == Weights::InFile).then_some(("const void *", "weights"));
    [("void *", "arena")].into_iter().chain(weights).map(|(ty, name)| (ty.into(), name.into())).collect()
}

/// Each pointer that the caller passes.
pub fn buffers(program: &Program, options: &Options) -> Vec<Parameter> {
    let (graph, mut buffers) = (&program.graph, memory(options));
    for (values, qualifier, side) in [(graph.inputs(), "const ", "input"), (&graph.outputs, "", "output")] {
        buffers.extend(values.iter().enumerate().map(|(index, &value)| {
            (format!("{qualifier}{} *", scalar_name(graph.ty(value).element)), format!("{side}_{index}"))
        }));
    }
    buffers
}

fn describe(out: &mut String, prefix: &str, edge: &Edge) {
    let (name, Edge { ty, port, offset, .. }) = (format!("{prefix}_{}", edge.name.to_uppercase()), edge);
    put!(out, "/* {ty} */");
    for (key, text) in edge.names() {
        put!(out, "#define {name}_{key} {}", string(text.as_bytes()));
    }
    put!(out, "#define {name}_RANK {}", ty.rank());
    // An initialiser cannot be empty, so a scalar's shape is given as that of its one element.
    let extents = if ty.shape.is_empty() { &[1] } else { &ty.shape[..] };
    put!(out, "#define {name}_SHAPE {}", braces(extents.iter().map(usize::to_string)));
    put!(out, "#define {name}_ELEMENTS {}\n#define {name}_BYTES {}", ty.count(), ty.bytes());
    if let Some(offset) = offset {
        put!(out, "#define {name}_OFFSET {offset} /* a place for it in the arena, which a run overwrites */");
    }
    let float = |&value: &f64| literal(Scalar::F32, Number::float(value));
    if let Some(quantization) = &port.quantization {
        let scales = quantization.scales.iter().map(float);
        let zero_points = quantization.zero_points.iter().map(i64::to_string);
        if let Some(axis) = quantization.axis {
            put!(out, "#define {name}_QUANTIZED_AXIS {axis}");
            put!(out, "#define {name}_SCALES {}", braces(scales));
            put!(out, "#define {name}_ZERO_POINTS {}", braces(zero_points));
        } else {
            put!(out, "#define {name}_SCALE {}", scales.collect::<String>());
            put!(out, "#define {name}_ZERO_POINT ({})", zero_points.collect::<String>());
        }
    }
    if let Some(Normalization { means, deviations }) = &port.normalization {
        put!(out, "#define {name}_MEAN {}", braces(means.iter().map(float)));
        put!(out, "#define {name}_STD {}", braces(deviations.iter().map(float)));
    }
    if let Some(Labels { names, .. }) = &port.labels {
        let lines: String =
            names.iter().map(|label| format!("  {}, \\\n", string(label.as_bytes()))).collect();
        put!(out, "#define {name}_LABEL_COUNT {}\n#define {name}_LABELS {{ \\\n{lines}}}", names.len());
    }
    out.push('\n');
}

fn declare_external(out: &mut String, prefix: &str, external: &External) {
    let (name, op) = (format!("{prefix}_{}", external.name.to_uppercase()), &external.signature.op);
    put!(out, "\n#define {name}_NAME {}", string(op.operator_name.as_bytes()));
    put!(out, "#define {name}_OPTIONS {}", string(&op.implementation_attrs));
    put!(out, "#define {name}_OPTIONS_BYTES {}\n", op.implementation_attrs.len());
    external.edges().for_each(|edge| describe(out, prefix, &edge));
    let parameter = |edge: Edge| {
        let qualifier = if edge.is_input { "const " } else { "" };
        format!("{qualifier}{} *{}", scalar_name(edge.ty.element), external.parameter(&edge))
    };
    let parameters = external.edges().map(parameter).collect::<Vec<_>>().join(", ");
    put!(
        out,
        "/* You supply this custom op. It writes all of its outputs and returns 0, or else the run fails. */"
    );
    put!(out, "int {}({});", external.symbol, if parameters.is_empty() { "void" } else { &parameters });
}

/// With no star, it stays text even where a user comments the line out.
fn string(bytes: &[u8]) -> String {
    let mut escaped = String::new();
    push_escaped(&mut escaped, bytes);
    format!("\"{}\"", escaped.replace('*', "\\052"))
}

fn braces(items: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", items.collect::<Vec<_>>().join(", "))
}
