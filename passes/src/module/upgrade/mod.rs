//! Rewrites the TOSA of earlier MLIR releases as TOSA 1.0, so that nothing later knows of generations.
//!
//! Each op is recognised by its own spelling, since projects that follow LLVM's main branch write mixtures
//! that fit no release.

mod attributes;
mod broadcast;
mod elementwise;
mod era;
mod layout;
mod resize;
mod rewriter;
mod spelling;
mod window;
mod zero_points;

use std::borrow::Cow;

use tosaka_ir::module::{Module, Operation, ValueId, Values};
use tosaka_ir::{Diagnostic, Shape};

use era::Era;
use rewriter::Rewriter;

/// The module as TOSA 1.0, borrowed if it is that already, with errors for old ops that are malformed.
///
/// An op that TOSA 1.0 cannot express becomes a `tosa.custom`, with a warning. Some can be expressed only
/// at known shapes: `arguments` gives those that are settled but not written in the module.
pub fn upgrade<'a>(module: &'a Module, arguments: &[(ValueId, Shape)]) -> (Cow<'a, Module>, Vec<Diagnostic>) {
    let era = Era::of(module);
    if !module.root.descendants().any(|op| steps(era, &module.values, op).next().is_some()) {
        return (Cow::Borrowed(module), Vec::new());
    }
    // The copy shares the bytes of every constant.
    let mut module = module.clone();
    let diagnostics = Rewriter::run(&mut module, era, arguments);
    (Cow::Owned(module), diagnostics)
}

pub(crate) fn upgrade_in_place(module: &mut Module) -> Vec<Diagnostic> {
    Rewriter::run(module, Era::of(module), &[])
}

/// Upgrades the module, and equalises ranks even if it is otherwise TOSA 1.0.
pub(crate) fn make_broadcastable(module: &mut Module) -> Vec<Diagnostic> {
    let mut diagnostics = upgrade_in_place(module);
    diagnostics.extend(Rewriter::run(module, Era::Lenient, &[]));
    diagnostics
}

/// Changes an op in place. Any ops that it needs go before it.
type Step = fn(&mut Rewriter, &mut Operation) -> Result<(), Obstacle>;

/// Why an op has no form in TOSA 1.0.
enum Obstacle {
    /// It broke the rules of its own release too.
    Malformed(String),
    Inexpressible(String),
}

impl From<String> for Obstacle {
    fn from(why: String) -> Self {
        Self::Malformed(why)
    }
}

/// What an op needs, in order.
fn steps(era: Era, values: &Values, op: &Operation) -> impl Iterator<Item = Step> + use<> {
    let steps: [Option<Step>; 3] = [
        broadcast::is_needed(era, values, op).then_some(broadcast::equalize_ranks),
        own_step(era, op),
        spelling::is_outdated(op).then_some(spelling::respell),
    ];
    steps.into_iter().flatten()
}

fn own_step(era: Era, op: &Operation) -> Option<Step> {
    let has = |name: &str| op.attributes.contains_key(name);
    // Where the only sign of age is a missing operand, in a file of TOSA 1.0 it is a mistake.
    let may_omit = era.may_be_old() || has("quantization_info");
    Some(match (op.name.strip_prefix("tosa.")?, op.operands.len()) {
        ("conv2d" | "conv3d" | "depthwise_conv2d", 3) if may_omit => window::convolution,
        ("transpose_conv2d", count) if has("out_shape") || (count == 3 && may_omit) => window::transpose_conv,
        ("fully_connected", _) => window::fully_connected,
        ("avg_pool2d", 1) if may_omit => window::avg_pool,
        ("max_pool2d", 1) if era == Era::Old => window::max_pool,
        ("matmul", 2) if may_omit => zero_points::matmul,
        ("negate", 1) if may_omit => zero_points::negate,
        ("rescale", _) if has("multiplier") || has("double_round") || has("input_zp") => elementwise::rescale,
        ("apply_scale", _) if has("double_round") => elementwise::rounding_mode,
        ("mul", 2) if may_omit || has("shift") => elementwise::mul,
        ("clamp", _) if ["min_int", "max_int", "min_fp", "max_fp"].into_iter().any(has) => elementwise::clamp,
        ("reluN", _) => elementwise::relu_n,
        ("pad", 2 | 3) if may_omit => layout::pad,
        ("reshape", 1) if has("new_shape") => layout::reshape,
        ("slice", 1) if has("start") || has("size") => layout::slice,
        ("tile", 1) if has("multiples") => layout::tile,
        ("transpose", 2) if !has("perms") => layout::transpose,
        ("resize", 1) if has("output_size") => resize::from_strides,
        ("resize", 1) if has("scale") => resize::from_attributes,
        ("custom", _) if has("identifier") => spelling::custom,
        ("variable", 0) if !has("var_shape") || has("name") => spelling::variable,
        _ => return None,
    })
}
