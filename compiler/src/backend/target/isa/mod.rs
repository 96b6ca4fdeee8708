//! The vocabulary in which kernels are written. Each operation has one exact meaning, and each target
//! spells it in its own instructions.

pub mod across_vector;
pub mod by_element;
pub mod matrix_unit;
pub mod saturating;
pub mod shortcuts;

use std::ops::RangeInclusive;

use tosaka_ir::{Number, Scalar, Tensor};

use super::{AcrossLanes, ElementProducts, MatrixUnit, SaturatingProducts, Shortcuts, WordProducts};
use crate::backend::code::{Binary, Builder, Compare, Expr, Unary};

/// A vector is one register. Operations that give an `Option` may be missing from a target, and are
/// then done lane by lane.
pub trait Isa: Sync {
    fn requirements(&self) -> Requirements;

    /// The [helpers](Requirements::helpers) in Rust, where the prefix is dropped, if the target is printed in it.
    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// How many elements of this type a vector holds.
    fn lanes(&self, element: Scalar) -> usize;

    /// Whether its vectors give the specification's results for every op on floats. If not, they flush subnormals,
    /// and take only sums of products and the limits of those.
    fn has_float_lanes(&self) -> bool {
        true
    }

    /// The dot product for elements of these types. `accumulator` can hold every sum.
    fn product(&self, input: Scalar, weight: Scalar, accumulator: Scalar) -> Product;

    /// As [`Isa::product`], for a matrix of constant weights and sums of 32 bits. It may have any [`DotForm`].
    fn dense_product(&self, input: Scalar, weight: Scalar, accumulator: Scalar) -> Product {
        self.product(input, weight, accumulator)
    }

    /// A scalar in every lane.
    fn splat(&self, scalar: Expr) -> Expr;

    /// `count` elements, widened to `lane`, in the first lanes. Nothing else is read.
    fn load(&self, f: &mut Builder, pointer: Expr, count: usize, lane: Scalar) -> Expr;

    /// Writes the first `count` lanes, which have the pointer's element type, and nothing else.
    fn store(&self, f: &mut Builder, piece: Piece);

    /// As [`Builder::copy`], for a run that may be long.
    fn copy(&self, f: &mut Builder, to: Expr, from: Expr, count: Expr) {
        f.copy(to, from, count);
    }

    /// Writes integer lanes to a narrower type.
    fn store_narrowed(&self, f: &mut Builder, pieces: &[Piece], narrowing: &Narrowing);

    fn unary(&self, op: Unary, a: Expr) -> Option<Expr>;

    fn binary(&self, op: Binary, a: Expr, b: Expr) -> Option<Expr>;

    /// As [`Isa::binary`] with a scalar on the right, if that need not be put in a vector first.
    fn binary_by_scalar(&self, _op: Binary, _a: Expr, _b: Expr) -> Option<Expr> {
        None
    }

    /// Present if [`Isa::dense_product`] gives [`DotForm::Across`].
    fn across_lanes(&self) -> Option<&dyn AcrossLanes> {
        None
    }

    fn matrix_unit(&self) -> Option<&dyn MatrixUnit> {
        None
    }

    /// Present if those are quicker than [`Isa::product`].
    fn saturating_products(&self) -> Option<&dyn SaturatingProducts> {
        None
    }

    /// Shifts every lane by the same amount.
    fn shift(&self, op: Binary, a: Expr, amount: i64) -> Expr;

    /// Converts between lanes of integers and of floats, as [`Expr::convert`] does.
    fn convert(&self, a: Expr, lane: Scalar) -> Expr;

    /// The bits of `i32` lanes as `f32`, or the reverse.
    fn reinterpret(&self, a: Expr, lane: Scalar) -> Expr;

    /// `then` in the lanes where `a` compares so to `b`, and `otherwise` in the rest.
    fn choose(&self, how: Compare, a: Expr, b: Expr, then: Expr, otherwise: Expr) -> Expr;

    /// The low 32 bits of `(a * b + round) >> shift`, computed in 64.
    fn multiply_shift(&self, f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr;

    /// As [`Isa::multiply_shift`], if that is shorter for factors that are not both the least `i32`.
    fn doubling_product(&self, _a: Expr, _b: Expr, _round: i64, _shift: i64) -> Option<Expr> {
        None
    }

    /// The entries of `table` at `i32` indices that are in range.
    fn lookup(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr;

    /// The even 32-bit lanes of `a` and then of `b`, and the odd ones likewise.
    fn unzip(&self, f: &mut Builder, a: Expr, b: Expr) -> [Expr; 2];

    /// How many elements [`Isa::shuffle`] and [`Isa::transpose`] move at once.
    fn shuffle_lanes(&self, element: Scalar) -> usize;

    /// Writes `from[offsets[i]]` to `to[i]`. Elements between the least offset and the greatest may be read.
    fn shuffle(&self, f: &mut Builder, to: Expr, from: Expr, offsets: &[i64]);

    /// Writes `from[i][j]` to `to[j][i]`. Neither side has more rows than [`Isa::shuffle_lanes`].
    fn transpose(&self, f: &mut Builder, to: &[Expr], from: &[Expr]);

    /// The `product.depth` inputs at `pointer`, in every lane.
    fn broadcast(&self, product: Product, pointer: Expr) -> Expr;

    /// Adds to each lane of the variable `sum` the `product.depth` products of that lane's elements.
    fn dot(&self, f: &mut Builder, product: Product, sum: &Expr, inputs: Expr, weights: Expr);

    /// `sum + a * b`. Integer factors fit 16 bits.
    fn add_short_product(&self, sum: Expr, a: Expr, b: Expr) -> Expr {
        let sum = self.binary(Binary::Mul, a, b).and_then(|product| self.binary(Binary::Add, sum, product));
        sum.expect("every target has the basic operations")
    }

    /// As [`Isa::add_short_product`], for the sum at this `place` in a tile that takes all the registers.
    fn add_tile_product(&self, _place: usize, sum: Expr, a: Expr, b: Expr) -> Expr {
        self.add_short_product(sum, a, b)
    }

    /// As [`Isa::add_short_product`], with the same `scalar` in every lane.
    fn add_multiple(&self, sum: Expr, scalar: Expr, b: Expr) -> Expr {
        self.add_short_product(sum, self.splat(scalar), b)
    }

    /// Integer lanes limited to `low..=high`, if one instruction does that.
    fn saturate(&self, _value: &Expr, _low: i64, _high: i64) -> Option<Expr> {
        None
    }

    /// How many elements of each row one call of [`Isa::interleave`] can take.
    fn interleave_width(&self, product: Product, source: Scalar) -> usize;

    /// Writes element `i` of row `j`, plus `offset`, to `to[i * rows.len() + j]`, for `i` below `count`.
    /// It may write as much as it would for a `count` of [`Isa::interleave_width`].
    fn interleave(&self, f: &mut Builder, to: Expr, rows: &[Expr], count: usize, offset: i64);

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        None
    }

    fn word_products(&self) -> Option<&dyn WordProducts> {
        self.shortcuts()?.word_products()
    }

    /// Present if its products are of [`DotForm::Elements`] or [`DotForm::Blocks`].
    fn element_products(&self) -> Option<&dyn ElementProducts> {
        None
    }

    /// The same pointer, for reading, from which the compiler must derive its addresses as written.
    fn pin(&self, pointer: Expr) -> Expr {
        pointer
    }

    /// Whether its cores issue one instruction at a time and have no caches, so that time is a count of instructions.
    fn is_single_issue(&self) -> bool {
        false
    }

    /// Whether its compilers put all loads of a loop's body before the arithmetic, so that each needs a register.
    fn loads_first(&self) -> bool {
        false
    }

    /// How many 32-bit lanes a vector has.
    fn width(&self) -> usize {
        self.lanes(Scalar::I32)
    }

    fn constant(&self, lane: Scalar, value: Number) -> Expr {
        self.splat(Expr::constant(lane, value))
    }
}

/// What code that uses a target's intrinsics needs from the compiler and the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct Requirements {
    /// The lines that declare the intrinsics.
    pub includes: &'static str,
    /// Those that emitted code asks the CPU for, by the names that GCC, Clang and Rust share.
    pub features: &'static [&'static str],
    /// What GCC's `optimize` attribute is given for each kernel.
    pub gcc_options: &'static [&'static str],
    /// C functions that stand in for intrinsics which compilers translate badly: name and definition.
    /// A `$` in either stands for the model's prefix.
    pub helpers: &'static [(&'static str, &'static str)],
}

/// A dot-product instruction. Each lane of a sum takes `depth` products at a time.
#[derive(Clone, Copy, Debug)]
pub struct Product {
    /// The type that inputs must have in memory. If it is unsigned, signed inputs are offset to fit.
    pub input: Scalar,
    /// The lanes that weights are loaded into.
    pub weight: Scalar,
    pub accumulator: Scalar,
    pub depth: usize,
    pub form: DotForm,
    pub timing: Timing,
}

/// How a product's instruction lays out its operands. Each has its own microkernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DotForm {
    /// A vector holds `depth` inputs of one pixel, and their products go to one scalar.
    Across,
    /// As `Lanes`, and the inputs can be any one element of a register: [`ElementProducts::dot_by_element`].
    Elements,
    /// Two rows by two channels: [`ElementProducts::dot_halves`].
    Blocks,
    /// Each lane is a channel, as in [`Isa::dot`].
    Lanes,
    /// One sum takes the products of both halves of two words. See [`WordProducts`].
    /// If `stacked`, one weight is added to 256 times another, and their sums are taken apart afterwards.
    Dual16 { stacked: bool },
    /// Many rows by many channels, in a [`MatrixUnit`].
    Matrices,
    /// One product at a time, by [`Isa::add_tile_product`]. A load finds `reach` weights from one pointer.
    Scalars { reach: usize, overwrites_factor: bool },
}

/// What a schedule needs to know of the CPU. Times are in cycles.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Registers that are free for sums, inputs and weights.
    pub registers: usize,
    /// Between independent dot products.
    pub dot: f64,
    /// Between dot products into the same sum.
    pub latency: f64,
    /// Between loads.
    pub load: f64,
    /// Between simple operations.
    pub simple: f64,
}

/// The first `count` lanes of `value`, and where they go.
#[derive(Clone)]
pub struct Piece {
    pub pointer: Expr,
    pub count: usize,
    pub value: Expr,
}

/// What happens to lanes on their way to a narrower type.
#[derive(Clone, Default)]
pub struct Narrowing {
    /// Is added first, without overflow. Only bytes have one, of at most 14 bits.
    pub offset: i64,
    /// Lanes are limited to this range, which the narrow type can hold. `None` if they are known to fit.
    pub clamp: Option<RangeInclusive<i64>>,
    /// Whether they are known to fit 16 bits before the clamp.
    pub is_short: bool,
    /// Then, for `i8` alone, each is replaced by its entry, counted from -128.
    pub table: Option<Tensor>,
}
