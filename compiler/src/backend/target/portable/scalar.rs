//! The vocabulary on vectors of one lane: the `portable` target, and every target's fallback for types
//! that its vectors do not hold.

use tosaka_ir::{Scalar, Tensor};

use crate::backend::code::{Binary, Builder, Compare, Expr, Kind, Stmt, Type, Unary};
use crate::backend::target::{DotForm, Isa, Narrowing, Piece, Product, Requirements, Shortcuts, Timing};

pub const TIMING: Timing = Timing { registers: 12, dot: 1.0, latency: 1.0, load: 0.5, simple: 0.5 };

/// What a CPU without vectors has beyond plain C. Each method stands for the [`Isa`]'s of the same name.
pub trait Extension: Sync {
    fn requirements(&self) -> Requirements {
        Requirements::default()
    }

    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn dense_product(&self, _input: Scalar, _weight: Scalar) -> Option<Product> {
        None
    }

    fn add_short_product(&self, _sum: &Expr, _a: &Expr, _b: &Expr) -> Option<Expr> {
        None
    }

    fn add_tile_product(&self, _place: usize, sum: &Expr, a: &Expr, b: &Expr) -> Option<Expr> {
        Extension::add_short_product(self, sum, a, b)
    }

    fn saturate(&self, _value: &Expr, _low: i64, _high: i64) -> Option<Expr> {
        None
    }

    /// The high half of the product of two `i32`s, where a product in 64 bits would be a call.
    fn high_product(&self, _f: &mut Builder, _a: &Expr, _b: &Expr) -> Option<Expr> {
        None
    }

    fn copy(&self, _to: &Expr, _from: &Expr, _bytes: Expr) -> Option<Stmt> {
        None
    }

    /// Of [`Isa::product`].
    fn timing(&self) -> Timing {
        TIMING
    }

    fn is_single_issue(&self) -> bool {
        false
    }

    fn pin(&self, pointer: Expr) -> Expr {
        pointer
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        None
    }
}

pub struct OneLane;

impl Extension for OneLane {}

impl<T: Extension> Isa for T {
    fn requirements(&self) -> Requirements {
        Extension::requirements(self)
    }

    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        Extension::rust_helpers(self)
    }

    fn dense_product(&self, input: Scalar, weight: Scalar, accumulator: Scalar) -> Product {
        Extension::dense_product(self, input, weight).unwrap_or(self.product(input, weight, accumulator))
    }

    fn add_short_product(&self, sum: Expr, a: Expr, b: Expr) -> Expr {
        Extension::add_short_product(self, &sum, &a, &b).unwrap_or_else(|| sum + a * b)
    }

    fn add_tile_product(&self, place: usize, sum: Expr, a: Expr, b: Expr) -> Expr {
        Extension::add_tile_product(self, place, &sum, &a, &b).unwrap_or_else(|| sum + a * b)
    }

    fn saturate(&self, value: &Expr, low: i64, high: i64) -> Option<Expr> {
        Extension::saturate(self, value, low, high)
    }

    fn is_single_issue(&self) -> bool {
        Extension::is_single_issue(self)
    }

    fn pin(&self, pointer: Expr) -> Expr {
        Extension::pin(self, pointer)
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        Extension::shortcuts(self)
    }

    fn lanes(&self, _element: Scalar) -> usize {
        1
    }

    fn product(&self, input: Scalar, _weight: Scalar, accumulator: Scalar) -> Product {
        Product {
            input,
            weight: accumulator,
            accumulator,
            depth: 1,
            form: DotForm::Lanes,
            timing: self.timing(),
        }
    }

    fn splat(&self, scalar: Expr) -> Expr {
        scalar
    }

    fn load(&self, _f: &mut Builder, pointer: Expr, _count: usize, lane: Scalar) -> Expr {
        pointer.load().to(lane)
    }

    fn store(&self, f: &mut Builder, piece: Piece) {
        f.store(piece.pointer, piece.value);
    }

    fn copy(&self, f: &mut Builder, to: Expr, from: Expr, count: Expr) {
        match Extension::copy(self, &to, &from, &count * to.element().bytes()) {
            Some(copy) => f.push(copy),
            None => f.copy(to, from, count),
        }
    }

    fn store_narrowed(&self, f: &mut Builder, pieces: &[Piece], narrowing: &Narrowing) {
        for piece in pieces {
            let (mut value, lane) = (piece.value.clone(), piece.value.element());
            // The limits of a type are the cheapest, so the offset comes first where it cannot overflow.
            let late = if narrowing.is_short { 0 } else { narrowing.offset };
            if late != narrowing.offset {
                value = f.bind("v", value + Expr::of(lane, narrowing.offset));
            }
            if let Some(range) = &narrowing.clamp {
                let (low, high) = (range.start() - late, range.end() - late);
                value = Isa::saturate(self, &value, low, high)
                    .unwrap_or_else(|| f.bind("v", value.max(Expr::of(lane, low))).min(Expr::of(lane, high)));
            }
            if late != 0 {
                value = value + Expr::of(lane, late);
            }
            if let Some(table) = &narrowing.table {
                value = self.lookup(f, table, value + Expr::of(lane, 128));
            }
            f.store(piece.pointer.clone(), value);
        }
    }

    fn unary(&self, op: Unary, a: Expr) -> Option<Expr> {
        Some(Expr::new(a.ty(), Kind::Unary(op, a)))
    }

    fn binary(&self, op: Binary, a: Expr, b: Expr) -> Option<Expr> {
        Some(a.binary(op, b))
    }

    fn shift(&self, op: Binary, a: Expr, amount: i64) -> Expr {
        a.binary(op, Expr::of(a.element(), amount))
    }

    fn convert(&self, a: Expr, lane: Scalar) -> Expr {
        a.to(lane)
    }

    fn reinterpret(&self, a: Expr, lane: Scalar) -> Expr {
        Expr::new(Type::Scalar(lane), Kind::Reinterpret(a))
    }

    fn choose(&self, how: Compare, a: Expr, b: Expr, then: Expr, otherwise: Expr) -> Expr {
        a.compare(how, b).select(then, otherwise)
    }

    fn multiply_shift(&self, f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr {
        let product = match self.high_product(f, &a, &b) {
            Some(high) if (round, shift) == (0, 32) => return high,
            Some(high) => {
                let low = (a * b).to(Scalar::I64).binary(Binary::And, Expr::of(Scalar::I64, u32::MAX.into()));
                self.shift(Binary::Shl, high.to(Scalar::I64), 32).binary(Binary::Or, low)
            }
            None => a.to(Scalar::I64) * b.to(Scalar::I64),
        };
        let rounded = if round == 0 { product } else { product + Expr::of(Scalar::I64, round) };
        self.shift(Binary::Shr, rounded, shift).to(Scalar::I32)
    }

    fn lookup(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        (f.constant("table", table.clone()) + index.convert(Type::Index)).load().to(Scalar::I32)
    }

    fn unzip(&self, _f: &mut Builder, a: Expr, b: Expr) -> [Expr; 2] {
        [a, b]
    }

    fn shuffle_lanes(&self, _element: Scalar) -> usize {
        1
    }

    fn shuffle(&self, f: &mut Builder, to: Expr, from: Expr, offsets: &[i64]) {
        for (position, &offset) in offsets.iter().enumerate() {
            f.store(&to + position, (&from + Expr::index(offset)).load());
        }
    }

    fn transpose(&self, f: &mut Builder, to: &[Expr], from: &[Expr]) {
        f.store(to[0].clone(), from[0].load());
    }

    fn broadcast(&self, product: Product, pointer: Expr) -> Expr {
        pointer.load().to(product.accumulator)
    }

    fn dot(&self, f: &mut Builder, product: Product, sum: &Expr, inputs: Expr, weights: Expr) {
        f.set(sum, sum + inputs.to(product.accumulator) * weights);
    }

    fn interleave_width(&self, _product: Product, _source: Scalar) -> usize {
        1
    }

    fn interleave(&self, f: &mut Builder, to: Expr, rows: &[Expr], _count: usize, offset: i64) {
        for (position, row) in rows.iter().enumerate() {
            let value = if offset == 0 { row.load() } else { row.load().to(Scalar::I32) + Expr::i32(offset) };
            f.store(&to + position, value);
        }
    }
}
