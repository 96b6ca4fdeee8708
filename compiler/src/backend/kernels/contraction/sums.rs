//! What convolutions and matrix products share: the bounds of their sums, and the values that those start from.

use tosaka_ir::{Number, Op, Scalar, Tensor, TensorType};

use super::weights::{Weights, bias, zero_points};
use crate::backend::code::range::Range;
use crate::backend::code::{Builder, Expr};
use crate::backend::formula::{Step, lane_type};
use crate::backend::kernels::common::evaluator::root_for;
use crate::backend::kernels::common::tile::Tile;
use crate::backend::kernels::{Anchor, Kernel, Operand};
use crate::backend::target::{Isa, Product};

impl Anchor {
    /// That of any op but a reduction.
    pub fn new(op: Op, operands: Vec<Operand>, result: TensorType) -> Self {
        let anchor = Self { op, operands, result, edges: None, weights: None, routine: None };
        let weights = zero_points(&anchor.op).and_then(|_| Weights::of(&anchor));
        Self { weights: weights.map(|weights| weights.bounds()), ..anchor }
    }
}

/// The lanes in which an anchor's results reach the formula, and their range: for each channel, or one for all.
/// A contraction's result includes its bias only if that is a constant.
pub fn accumulator(anchor: &Anchor) -> (Scalar, Vec<Range>) {
    let (element, input) = (anchor.result.element, anchor.operands[0].ty.element);
    if element.is_float() {
        return (lane_type(element), vec![Range::only(0)]);
    }
    let centred = |element: Scalar, zero_point: i64| {
        Range::new(element.min_int() - zero_point, element.max_int() - zero_point)
    };
    let ranges = match (&anchor.op, zero_points(&anchor.op)) {
        (_, Some([input_zp, weight_zp])) => match Weights::of(anchor) {
            Some(weights) => weights.bound(centred(input, input_zp)),
            None => {
                let depth = anchor.multiply_accumulates() / anchor.result.count() as u64;
                let product = centred(input, input_zp).magnitude()
                    * centred(anchor.operands[1].ty.element, weight_zp).magnitude();
                let (sum, bias) =
                    (product * i128::from(depth), Range::spanning(bias(anchor).map(Number::to_i64)));
                vec![Range::new(bias.low - sum, bias.high + sum)]
            }
        },
        (Op::Resize(resize), _) if input != element => {
            let unit = i128::from(resize.scale[0] * resize.scale[2]);
            vec![Range::new(i128::from(input.min_int()) * unit, i128::from(input.max_int()) * unit)]
        }
        _ => vec![Range::of(element)],
    };
    (if Range::around(&ranges).fits(Scalar::I32) { Scalar::I32 } else { lane_type(element) }, ranges)
}

/// Moves a constant that the formula would first add to each channel's sums into the values that those start from.
pub fn absorb_addend(kernel: &Kernel, isa: &dyn Isa, starts: Tensor) -> (Kernel, Tensor) {
    let (mut formula, channels) = (kernel.formula.clone(), starts.ty().count());
    let first_sum = formula.first_sum(root_for(isa, &formula, kernel.root));
    let found = first_sum.and_then(|(sum, addend)| match formula.step(addend) {
        Step::Constant(value) => Some((sum, Tensor::splat(starts.ty().clone(), *value))),
        Step::Load(view) => Some((sum, view.repeated_row(channels)?.to_tensor()?)),
        _ => None,
    });
    let starts = found.map_or(starts.clone(), |(sum, addends)| {
        formula.take_as_accumulator(sum);
        let sums = starts.ints().zip(addends.ints()).map(|(start, addend)| Scalar::I32.wrap(start + addend));
        Tensor::from_ints(starts.ty().clone(), sums)
    });
    (Kernel { anchor: None, formula, root: kernel.root, output: kernel.output.clone() }, starts)
}

/// One variable for each vector of a tile, row by row, starting from `initial` or from zero.
pub fn start_sums(
    f: &mut Builder,
    isa: &dyn Isa,
    product: Product,
    tile: &Tile,
    initial: Option<&Expr>,
) -> Vec<Expr> {
    let zero = |_| f.bind("start", isa.splat(Expr::of(product.accumulator, 0)));
    let row = match initial {
        None => tile.channels.vectors(isa.width()).map(zero).collect(),
        Some(initial) => load_starts(f, isa, product, tile, initial),
    };
    (0..tile.rows.count).flat_map(|_| &row).map(|start| f.mutable("sum", start.clone())).collect()
}

/// The vectors of `initial` from which each row of a tile starts.
pub fn load_starts(
    f: &mut Builder,
    isa: &dyn Isa,
    product: Product,
    tile: &Tile,
    initial: &Expr,
) -> Vec<Expr> {
    let load = |(first, count): (usize, usize)| {
        let start = isa.load(f, initial + (&tile.channels.start + first), count, product.accumulator);
        f.bind("start", start)
    };
    tile.channels.vectors(isa.width()).map(load).collect()
}
