//! The rules, filed by topic.
//!
//! A rule adds an equal form of what it matches, and leaves the choice to the cost model.
//!
//! - Integer results stay the same bit for bit. Float sums may be reordered and constant factors moved into weights, but
//!   no element is multiplied by a zero that the source lacks, since that would spread a NaN or an infinity.
//! - A rule is aimed: it matches where its answer can win, and never commutes or associates blindly.
//! - A guard reads bound steps and the facts of a class, and holds whichever member of one it is shown.
//! - Lowering has no budget, so its rules must not feed each other forever.

/// Declares a rule: its description, stage, name, pattern, and the function that builds the answer.
///
/// In a pattern each op is followed by its step and then its operands, and `a|b` matches either op.
/// `unary` and `binary` match every such elementwise op, and commas part whole alternatives.
/// `if` names a quick test of a class, which spares the search where the rule cannot apply.
/// The function's parameters after the builder are the pattern's variables, each as a `Bind` type.
macro_rules! rule {
    (#[doc = $description:literal] $stage:ident $name:literal: $pattern:literal $(if $filter:path)?
        => |$g:ident $(, $variable:ident: $type:ty)*| $body:expr) => {
        $crate::Rule {
            name: $name,
            description: $description.trim_ascii(),
            stage: $crate::Stage::$stage,
            pattern: $pattern,
            filters: &[$($filter)?],
            variables: &[$(stringify!($variable)),*],
            apply: |$g, bound| {
                let &[$($variable),*] = bound else { return None };
                $(let $variable = <$type as $crate::optimize::egraph::Bind>::bind($g, $variable)?;)*
                $body
            },
        }
    };
}

pub(crate) mod algebra;
mod chains;
mod depthwise;
mod dilation;
mod factors;
mod filters;
pub(crate) mod float;
mod grouped;
pub(crate) mod insert_rescales;
mod into_weights;
mod layer;
mod layout;
pub(crate) mod limits;
mod matmul;
mod narrow;
pub(crate) mod no_ops;
mod pad;
mod phases;
mod rearrange;
mod shuffle;
mod siblings;
mod slice;
mod smaller_side;
mod space_to_depth;
mod transpose_conv;
mod upsample;
mod weight_zero_point;
mod window;

use egg::Id;
use tosaka_ir::OpKind;
use tosaka_ir::op::Category;

use crate::optimize::egraph::{Builder, EGraph, Value};

/// Every rule that keeps the answer, in the order in which they are applied.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    [
        transpose_conv::RULES,
        phases::RULES,
        depthwise::RULES,
        matmul::RULES,
        limits::convolution::RULES,
        limits::pool::RULES,
        limits::reduction::RULES,
        limits::movement::RULES,
        limits::rank::RULES,
        grouped::RULES,
        space_to_depth::RULES,
        narrow::RULES,
        no_ops::RULES,
        algebra::RULES,
        chains::RULES,
        layout::RULES,
        siblings::RULES,
        into_weights::RULES,
        dilation::RULES,
        float::affine::RULES,
        rearrange::RULES,
        slice::RULES,
        pad::RULES,
        pad::LAYOUTS,
        shuffle::RULES,
        smaller_side::RULES,
        upsample::RULES,
        weight_zero_point::RULES,
    ]
    .into_iter()
    .flatten()
}

/// Those of [`rules`] that remove ops and leave each layer the weights and the result that it has.
pub(crate) fn simplifications() -> impl Iterator<Item = &'static Rule> {
    [
        grouped::RULES,
        no_ops::RULES,
        algebra::RULES,
        chains::RULES,
        layout::RULES,
        rearrange::RULES,
        slice::RULES,
        pad::RULES,
        shuffle::RULES,
    ]
    .into_iter()
    .flatten()
}

/// A named equality.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    /// One sentence.
    pub description: &'static str,
    pub stage: Stage,
    pattern: &'static str,
    /// Only classes that pass these are searched.
    pub(crate) filters: &'static [fn(&EGraph, Id) -> bool],
    pub(crate) variables: &'static [&'static str],
    /// Builds the equal form from the classes bound to `variables`, if the rule applies.
    pub(crate) apply: fn(&mut Builder, &[Id]) -> Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Offers a way out of an op that a target may lack. Runs first and to completion, and later beside the others.
    Lowering,
    /// Only makes programs cheaper. Runs within a budget.
    Optimization,
}

impl Rule {
    /// The pattern in egg's syntax, once for each way to pick among its alternatives.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = String> {
        self.pattern.split(',').flat_map(|alternative| {
            let mut patterns = vec![String::new()];
            for picks in alternative.replace('(', "( ").split_whitespace().map(picks) {
                let extend =
                    |start: &String| picks.iter().map(|pick| format!("{start} {pick}")).collect::<Vec<_>>();
                patterns = patterns.iter().flat_map(extend).collect();
            }
            patterns
        })
    }
}

/// What one word of a pattern may stand for.
fn picks(word: &str) -> Vec<&str> {
    let operands = match word {
        "unary" => 1,
        "binary" => 2,
        _ => return word.split('|').collect(),
    };
    let kinds = OpKind::ALL.iter().filter(|kind| kind.category() == Category::Elementwise);
    kinds
        .filter(|kind| kind.operand_names().len() == operands)
        .map(|kind| kind.name().trim_start_matches("tosa."))
        .collect()
}
