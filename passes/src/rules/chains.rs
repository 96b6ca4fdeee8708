//! Chains of elementwise ops that one op can do.

use tosaka_ir::op::{Clamp, Const, NanMode, Rescale, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, OpKind, Scalar, Tensor, TensorType, check_node, evaluate};

use super::filters::has_lookup;
use crate::optimize::egraph::{Builder, Value};
use crate::optimize::survey::{evaluate_predictably, every_value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// Two clamps are one.
        Optimization "merge-clamps": "(clamp ?outer (clamp ?inner ?x))" => |g, outer: Clamp, inner: Clamp, x: Value| {
            let [min_val, max_val] = [inner.min_val, inner.max_val].map(|bound| clamped(bound, &outer));
            let outer_meets_nan = g.result().element.is_float() && inner.nan_mode == NanMode::Propagate;
            if outer_meets_nan && outer.nan_mode == NanMode::Ignore {
                return None;
            }
            g.unary(Op::Clamp(Clamp { min_val, max_val, ..inner }), x)
        }
    },
    rule! {
        /// Two rescales are one if either only moves the zero point, or if every 8- or 16-bit input gives the same result.
        Optimization "merge-rescales": "(rescale ?outer (rescale ?inner ?x))"
        => |g, outer: Step, inner: Step, x: Value| {
            // One merged rescale is enough. Rescales that undo each other would otherwise yield nearly equal ones
            // forever.
            if g.producers(g.root(), OpKind::Rescale).any(|(_, operand)| g.is_same(operand, x)) {
                return None;
            }
            let pair = Pair::new(g.ty(x), &inner, &outer)?;
            let merged = pair.without_inner().or_else(|| pair.without_outer()).or_else(|| pair.multiplied())?;
            g.op(Op::Rescale(merged), &[x], outer.result.element)
        }
    },
    rule! {
        /// A rescale by 1 between equal types and zero points is its operand.
        Optimization "drop-rescale": "(rescale ?rescale ?x)" => |g, rescale: Rescale, x: Value| {
            let keeps_zero = rescale.input_zp == rescale.output_zp && rescale.input_unsigned == rescale.output_unsigned;
            (g.ty(x) == g.result() && keeps_zero && is_unit(&rescale)).then_some(x)
        }
    },
    rule! {
        /// Elementwise ops with splat constants, from one `i8` value to another, are a table if TOSA defines all 256 results.
        Optimization "chain-to-table": "(unary ?op ?x), (binary ?op ?x ?y), (select ?op ?x ?y ?z)"
        if has_lookup => |g| table(g)
    },
];

fn clamped(value: Number, clamp: &Clamp) -> Number {
    match value.to_f64() {
        low if low < clamp.min_val.to_f64() => clamp.min_val,
        high if high > clamp.max_val.to_f64() => clamp.max_val,
        _ => value,
    }
}

fn table(g: &mut Builder) -> Option<Value> {
    let lookup = g.facts(g.root()).lookup.clone()?;
    let x = lookup.moves.iter().try_fold(Value(lookup.source), |x, op| g.unary(op.clone(), x))?;
    if lookup.entries.ints().eq(Scalar::I8.min_int()..=Scalar::I8.max_int()) {
        return Some(x);
    }
    let entries = g.op(Op::Const(Const { values: lookup.entries.clone() }), &[], Scalar::I8)?;
    g.op(Op::Table, &[x, entries], Scalar::I8)
}

fn is_unit(rescale: &Rescale) -> bool {
    rescale.multiplier.iter().zip(rescale.shift.iter()).all(|(&multiplier, &shift)| multiplier == 1 << shift)
}

/// The least and greatest value on one side of a rescale.
fn range(element: Scalar, unsigned: bool) -> [i64; 2] {
    if unsigned { [0, (1 << element.bits()) - 1] } else { [element.min_int(), element.max_int()] }
}

fn covers([low, high]: [i64; 2], inside: [i64; 2]) -> bool {
    low <= inside[0] && inside[1] <= high
}

/// `outer(inner(input))`.
struct Pair<'a> {
    input: &'a TensorType,
    inner: &'a Rescale,
    middle: Scalar,
    outer: &'a Rescale,
    output: Scalar,
}

impl<'a> Pair<'a> {
    fn new(input: &'a TensorType, first: &'a Step, second: &'a Step) -> Option<Self> {
        let (Op::Rescale(inner), Op::Rescale(outer)) = (&first.op, &second.op) else { return None };
        let pair = Self { input, inner, middle: first.result.element, outer, output: second.result.element };
        (inner.output_unsigned == outer.input_unsigned).then_some(pair)
    }

    /// If the inner one only adds a constant and never saturates, the outer one can subtract that.
    fn without_inner(&self) -> Option<Rescale> {
        let Self { inner, outer, .. } = *self;
        let added = inner.output_zp - inner.input_zp;
        let reached = range(self.input.element, inner.input_unsigned).map(|bound| bound + added);
        let merged = Rescale {
            input_zp: outer.input_zp - added,
            input_unsigned: inner.input_unsigned,
            ..outer.clone()
        };
        (is_unit(inner) && covers(self.middle_range(), reached) && self.is_valid(&merged)).then_some(merged)
    }

    /// If the outer one only adds a constant and saturates at least as soon, the inner one can add that.
    fn without_outer(&self) -> Option<Rescale> {
        let Self { inner, outer, .. } = *self;
        let added = outer.output_zp - outer.input_zp;
        let saturates_sooner =
            covers(self.middle_range().map(|bound| bound + added), range(self.output, outer.output_unsigned));
        // Near the ends of 32 bits, adding another zero point could wrap where the first did not.
        let greatest = |(&multiplier, &shift): (&i64, &i64)| {
            (i128::from(multiplier) << self.input.element.bits()) >> shift
        };
        let cannot_wrap = (added == 0 && outer.output_zp == 0)
            || inner.multiplier.iter().zip(inner.shift.iter()).all(|scale| greatest(scale) < 1 << 30);
        let merged = Rescale {
            output_zp: inner.output_zp + added,
            output_unsigned: outer.output_unsigned,
            ..inner.clone()
        };
        (is_unit(outer) && saturates_sooner && cannot_wrap && self.is_valid(&merged)).then_some(merged)
    }

    /// A rescale by the product of the scales, if trying every input finds no difference.
    fn multiplied(&self) -> Option<Rescale> {
        let Self { inner, outer, .. } = *self;
        if self.input.element.bits() > 16 || inner.per_channel || outer.per_channel {
            return None;
        }
        let product = inner.multiplier[0] * outer.multiplier[0];
        let excess = i64::from(product.checked_ilog2()?.saturating_sub(30));
        let merged = [RoundingMode::Single, RoundingMode::Double].map(|rounding_mode| Rescale {
            multiplier: [(product + (1 << excess >> 1)) >> excess].into(),
            shift: [inner.shift[0] + outer.shift[0] - excess].into(),
            output_zp: outer.output_zp,
            output_unsigned: outer.output_unsigned,
            scale32: true,
            rounding_mode,
            ..inner.clone()
        });
        // Most pairs differ on one of the 256 values around zero, which spares trying 65,536.
        let few = Tensor::from_ints(TensorType::new(&[256], self.input.element), -128..128);
        let agrees = |merged: &Rescale| {
            self.agrees_on(merged, &few)
                && (self.input.element.bits() == 8
                    || self.agrees_on(merged, &every_value(self.input.element)))
        };
        merged.into_iter().find(|merged| self.is_valid(merged) && agrees(merged))
    }

    fn agrees_on(&self, merged: &Rescale, inputs: &Tensor) -> bool {
        let apply = |rescale: &Rescale, x: &Tensor, element| {
            evaluate(&Op::Rescale(rescale.clone()), &[x], &x.ty().with_element(element)).ok()
        };
        let expected =
            apply(self.inner, inputs, self.middle).and_then(|x| apply(self.outer, &x, self.output));
        let actual = evaluate_predictably(
            &Op::Rescale(merged.clone()),
            &[inputs],
            &inputs.ty().with_element(self.output),
        );
        actual.is_some() && actual == expected
    }

    fn middle_range(&self) -> [i64; 2] {
        range(self.middle, self.inner.output_unsigned)
    }

    fn is_valid(&self, merged: &Rescale) -> bool {
        check_node(&Op::Rescale(merged.clone()), &[self.input], &self.input.with_element(self.output)).is_ok()
    }
}
