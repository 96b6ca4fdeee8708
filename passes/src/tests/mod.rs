mod algebra;
mod chains;
mod chips;
mod choices;
mod decompose;
mod examples;
mod layers;
mod layouts;
mod manual;
mod narrowing;
mod rescales;
mod rules;
mod sketch;

use tosaka_ir::{Interpreter, OpKind, Program, Tensor};

use crate::{CostTable, Optimized, optimize};

/// Optimizes for a target without `illegal`, and checks that the answers for `inputs` stay the same.
fn optimize_checked(program: &Program, inputs: &[Tensor], illegal: &[OpKind]) -> Optimized {
    let costs = CostTable::default().without(illegal.iter().copied());
    let optimized = optimize(program, &costs).unwrap_or_else(|errors| panic!("{errors:?} in {program:?}"));
    let run = |program| Interpreter::new(program).run(inputs).unwrap();
    let (expected, actual) = (run(program), run(&optimized.program));
    assert_eq!(expected.len(), actual.len());
    assert!(
        expected.iter().zip(&actual).all(|(a, b)| same(a, b)),
        "{expected:?} became {actual:?} in {program:?}"
    );
    assert!(!kinds(&optimized.program).iter().any(|kind| illegal.contains(kind)));
    optimized
}

/// Equal but for the sign of zero, which added zero terms may change, and the bits of a NaN.
fn same(a: &Tensor, b: &Tensor) -> bool {
    let is_equal = |(a, b): (f64, f64)| a == b || (a.is_nan() && b.is_nan());
    a == b || (a.ty() == b.ty() && a.element().is_float() && a.floats().zip(b.floats()).all(is_equal))
}

/// The ops of the entry block other than constants, in order.
fn kinds(program: &Program) -> Vec<OpKind> {
    program.graph.nodes().iter().map(|node| node.op.kind()).filter(|&kind| kind != OpKind::Const).collect()
}
