//! Loops of nothing but a target's dot products, whose speed is the limit for every kernel.

use std::fmt;

use tosaka_ir::Scalar;

use crate::backend::code::{Budget, Builder, Built, Expr, MemoryPolicy};
use crate::backend::target::{
    Isa, MATRICES_PER_SIDE, MATRIX_ROWS, MatrixBlock, MatrixUnit, OneLane, Piece, Strided,
};

/// A kind of multiply-accumulate. Each has a peak rate of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arithmetic {
    /// Of integers of up to 8 bits.
    Int8,
    /// Of wider integers.
    Int16,
    /// Of floats.
    Float32,
}

impl Arithmetic {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Int8, Self::Int16, Self::Float32];

    pub(crate) fn of(input: Scalar) -> Self {
        match input.bytes() {
            _ if input.is_float() => Self::Float32,
            1 => Self::Int8,
            _ => Self::Int16,
        }
    }

    fn operand(self) -> Scalar {
        match self {
            Self::Int8 => Scalar::I8,
            Self::Int16 => Scalar::I16,
            Self::Float32 => Scalar::F32,
        }
    }
}

impl fmt::Display for Arithmetic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.operand())
    }
}

const ROWS: usize = 6;
/// So few that the operands stay in the first-level cache.
const STEPS: usize = 32;
/// So many that reading the clock does not count.
const ROUNDS: usize = 256;

/// A function of scratch memory alone, and the multiply-accumulates that it does.
///
/// Its operands are loaded, as a kernel's are, so that a C compiler cannot move the products out of the loop.
pub fn dot_products(isa: &dyn Isa, arithmetic: Arithmetic) -> (Built, u64) {
    if let (Some(unit), Arithmetic::Int8) = (isa.matrix_unit(), arithmetic) {
        return matrix_products(isa, unit);
    }
    let operand = arithmetic.operand();
    let isa = if operand.is_float() && !isa.has_float_lanes() { &OneLane } else { isa };
    let product = match isa.saturating_products() {
        Some(products) if arithmetic == Arithmetic::Int8 => products.saturating_product(),
        _ => isa.product(operand, operand, if operand.is_float() { operand } else { Scalar::I32 }),
    };
    // Each vector of weights takes a register, and one for its sum in every row.
    let vectors = ((product.timing.registers - 1) / (ROWS + 1)).max(1);
    let (width, length) = (isa.width(), isa.width() * product.depth);

    let mut f = Builder::new(Budget::one_task(MemoryPolicy::Ample));
    let inputs = f.scratch("in", product.input, (ROUNDS + STEPS * ROWS) * product.depth);
    let weights = f.scratch("weights", product.weight, STEPS * vectors * length);
    let output = f.scratch("out", product.accumulator, ROWS * vectors * width);
    let zero = isa.splat(Expr::of(product.accumulator, 0));
    let sums: Vec<Expr> = (0..ROWS * vectors).map(|_| f.mutable("sum", zero.clone())).collect();
    f.repeat("round", ROUNDS, |f, round| {
        f.repeat("k", STEPS, |f, step| {
            let load = |vector: usize| {
                let loaded =
                    isa.load(f, &weights + (&step * vectors + vector) * length, length, product.weight);
                f.bind("w", loaded)
            };
            let columns: Vec<Expr> = (0..vectors).map(load).collect();
            for (row, sums) in sums.chunks(vectors).enumerate() {
                let input = &inputs + (&round + &step + row * STEPS) * product.depth;
                let x = f.bind("x", isa.broadcast(product, input));
                for (sum, column) in sums.iter().zip(&columns) {
                    isa.dot(f, product, sum, x.clone(), column.clone());
                }
            }
        });
    });
    for (index, value) in sums.into_iter().enumerate() {
        isa.store(&mut f, Piece { pointer: &output + index * width, count: width, value });
    }
    (f.finish(), (ROUNDS * STEPS * ROWS * vectors * length) as u64)
}

fn matrix_products(isa: &dyn Isa, unit: &dyn MatrixUnit) -> (Built, u64) {
    let product = unit.product(isa.lanes(Scalar::I8));
    let block = MatrixBlock { rows: MATRIX_ROWS, inputs: MATRICES_PER_SIDE, weights: MATRICES_PER_SIDE };
    let mut f = Builder::new(Budget::one_task(MemoryPolicy::Ample));
    let first = f.scratch("in", product.input, MATRIX_ROWS * product.depth);
    let factors =
        [(); MATRICES_PER_SIDE].map(|_| Strided { first: first.clone(), pitch: product.depth as i64 });
    unit.configure(&mut f, product, block);
    f.repeat("round", ROUNDS * ROWS, |f, _| unit.multiply(f, &factors, &factors));
    unit.release(&mut f);
    let per_round = block.inputs * block.rows * block.weights * isa.width() * product.depth;
    (f.finish(), (ROUNDS * ROWS * per_round) as u64)
}
