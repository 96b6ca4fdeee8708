//! Which op and attribute names exist, and what a misspelled one may have meant.

use std::borrow::Cow;

use super::VerifyOptions;
use crate::module::Operation;
use crate::{Diagnostic, OpKind, Severity};

/// The ops that a module may hold besides those of the op table.
const OTHER_OPS: &[&str] = &[
    "arith.constant",
    "builtin.module",
    "builtin.unrealized_conversion_cast",
    "func.call",
    "func.func",
    "func.return",
    "quant.const_fake_quant",
    "quant.const_fake_quant_per_axis",
    "quant.coupled_ref",
    "quant.dcast",
    "quant.qcast",
    "quant.region",
    "quant.return",
    "quant.scast",
    "quant.stats",
    "quant.stats_ref",
    "tensor.cast",
    "tosa.apply_scale",
    "tosa.const_shape",
    "tosa.variable",
    "tosa.yield",
];

/// The dialects of which every op is listed, so that any other name is a mistake.
const COMPLETE_DIALECTS: &[&str] = &["tosa", "quant", "builtin"];

/// TensorFlow keeps the ops that MLIR 16 dropped in a dialect named `quantfork`.
pub(crate) fn canonical(operation: &Operation) -> Cow<'_, str> {
    match operation.name.strip_prefix("quantfork.") {
        Some(name) => format!("quant.{name}").into(),
        None => operation.name.as_str().into(),
    }
}

/// Checks the name of an op that is not in the op table.
pub(super) fn check_op_name(operation: &Operation, options: &VerifyOptions) -> Result<(), Diagnostic> {
    let name = canonical(operation);
    let dialect = name.split('.').next().unwrap_or_default();
    let is_foreign = !COMPLETE_DIALECTS.contains(&dialect);
    // The ops of TFLite and ONNX are checked as they are legalized.
    if OTHER_OPS.contains(&&*name)
        || matches!(dialect, "tfl" | "onnx")
        || (is_foreign && options.allow_unregistered_dialect)
    {
        return Ok(());
    }
    let error = Diagnostic::error(operation.location, format!("unknown op '{}'", operation.name));
    Err(match nearest_op(&name) {
        Some(near) => error.with_help(format!("did you mean '{near}'?")),
        None if is_foreign => error.with_help("--allow-unregistered-dialect lets ops of other dialects pass"),
        None => error,
    })
}

/// Reports unknown attributes: an error if one seems meant to change what the op does, and otherwise a warning.
pub(super) fn check_attribute_names(kind: OpKind, operation: &Operation) -> Vec<Diagnostic> {
    // `local_bound` only loosens the accuracy asked of floats. The others are annotations that tools add.
    let is_ignored = |name: &str| name == "local_bound" || name.contains('.') || name.starts_with('_');
    let is_known = |name: &str| is_ignored(name) || kind.attribute_names().any(|known| known == name);
    let report = |name: &String| {
        let known: Vec<_> = kind.attribute_names().collect();
        let absent = known.iter().copied().filter(|&known| !operation.attributes.contains_key(known));
        let near = nearest(name, absent);
        let (severity, outcome) = if near.is_some() || is_tosa_parameter(name) {
            (Severity::Error, "")
        } else {
            (Severity::Warning, " is ignored")
        };
        let message = format!("{}: unknown attribute '{name}'{outcome}", operation.name);
        Diagnostic::new(severity, operation.location, message).with_help(match near {
            Some(near) => format!("did you mean '{near}'?"),
            None if known.is_empty() => "this op takes no attributes".into(),
            None => format!("this op takes {}", known.join(", ")),
        })
    };
    operation.attributes.keys().filter(|name| !is_known(name)).map(report).collect()
}

fn is_tosa_parameter(name: &str) -> bool {
    name == "quantization_info"
        || OpKind::ALL.iter().flat_map(|kind| kind.fields()).any(|field| field.name == name)
}

/// The known op that `name` may be a misspelling of, or lack the dialect of.
pub fn nearest_op(name: &str) -> Option<&'static str> {
    let known = || OpKind::ALL.iter().map(|kind| kind.name()).chain(OTHER_OPS.iter().copied());
    nearest(name, known())
        .or_else(|| known().find(|op| op.split_once('.').is_some_and(|(_, bare)| bare == name)))
}

/// The candidate within a few edits of `name`, where the dialect does not count towards the length.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes quadratic time, and nobody types a name this long.
    const LONGEST: usize = 100;
    let allowed = name.rsplit('.').next().unwrap_or(name).len().div_ceil(3).clamp(1, 4);
    candidates
        .filter(|candidate| name.len() <= LONGEST && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(name, candidate), candidate))
        .min()
        .and_then(|(distance, candidate)| (distance <= allowed).then_some(candidate))
}
