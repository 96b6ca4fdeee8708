//! The vocabulary in WebAssembly's 128-bit SIMD. Relaxed SIMD is left out, since its results differ between machines.

mod memory;
mod registers;
mod shortcuts;
mod spelling;
mod target;

use spelling::{BYTES, call, cast, lane, op, shape, shuffle, signless};
pub use target::SIMD128;
use tosaka_ir::{Scalar, Tensor};

use super::registers as shared;
use super::{DotForm, Isa, Narrowing, Piece, Product, Requirements, Shortcuts, Timing};
use crate::backend::code::{Binary, Builder, Compare, Expr, Unary};

pub struct Wasm;

/// For V8 on x86-64, which has the fewest registers. A product and its sum are two instructions.
const TIMING: Timing = Timing { registers: 15, dot: 0.64, latency: 1.0, load: 0.5, simple: 0.3 };
const FLOAT_TIMING: Timing = Timing { latency: 3.0, ..TIMING };

impl Isa for Wasm {
    fn requirements(&self) -> Requirements {
        Requirements {
            includes: "#include <wasm_simd128.h>\n",
            features: &["simd128"],
            ..Requirements::default()
        }
    }

    fn lanes(&self, element: Scalar) -> usize {
        BYTES / element.bytes()
    }

    fn product(&self, input: Scalar, _weight: Scalar, accumulator: Scalar) -> Product {
        let (operand, depth, timing) =
            if input == Scalar::F32 { (Scalar::F32, 1, FLOAT_TIMING) } else { (Scalar::I16, 2, TIMING) };
        Product { input: operand, weight: operand, accumulator, depth, form: DotForm::Lanes, timing }
    }

    fn splat(&self, scalar: Expr) -> Expr {
        call(scalar.element(), &format!("{}_splat", shape(scalar.element())), [scalar])
    }

    fn load(&self, _f: &mut Builder, pointer: Expr, count: usize, lane: Scalar) -> Expr {
        memory::load(&pointer, count, lane)
    }

    fn store(&self, f: &mut Builder, piece: Piece) {
        memory::store(f, &piece.pointer, piece.value, 0, piece.count);
    }

    fn store_narrowed(&self, f: &mut Builder, pieces: &[Piece], narrowing: &Narrowing) {
        shared::store_narrowed(self, f, pieces, narrowing);
    }

    fn unary(&self, which: Unary, a: Expr) -> Option<Expr> {
        let stem = match which {
            Unary::Abs => "abs",
            Unary::RoundEven => "nearest",
            Unary::Floor => "floor",
            Unary::Ceil => "ceil",
            Unary::Sqrt => "sqrt",
            _ => return None,
        };
        Some(op(stem, [a]))
    }

    fn binary(&self, which: Binary, a: Expr, b: Expr) -> Option<Expr> {
        let (element, floats) = (a.element(), a.element().is_float());
        Some(match which {
            Binary::Add => signless("add", [a, b]),
            Binary::Sub => signless("sub", [a, b]),
            Binary::Mul => signless("mul", [a, b]),
            Binary::Div if floats => op("div", [a, b]),
            // These give their first operand if either is NaN.
            Binary::Min if floats => op("pmin", [b, a]),
            Binary::Max if floats => op("pmax", [b, a]),
            Binary::Min => op("min", [a, b]),
            Binary::Max => op("max", [a, b]),
            Binary::And => call(element, "v128_and", [a, b]),
            Binary::Or => call(element, "v128_or", [a, b]),
            Binary::Xor => call(element, "v128_xor", [a, b]),
            Binary::Shl | Binary::Shr | Binary::UnsignedShr => {
                // A vector has one amount for all its lanes. A lane that is not in use may hold any amount.
                let amount = |at| lane(&b, at).binary(Binary::And, Expr::i32(31));
                call(
                    element,
                    "i32x4_make",
                    (0..self.width()).map(|at| lane(&a, at).binary(which, amount(at))),
                )
            }
            Binary::Div | Binary::Rem | Binary::Pow => return None,
        })
    }

    fn shift(&self, which: Binary, a: Expr, amount: i64) -> Expr {
        let (element, signed) = (a.element(), shape(a.element()).replace('u', "i"));
        let name = match which {
            _ if amount == 0 => return a,
            Binary::Shl => format!("{signed}_shl"),
            Binary::Shr => format!("{signed}_shr"),
            _ => format!("{}_shr", signed.replace('i', "u")),
        };
        call(element, &name, [a, Expr::i32(amount)])
    }

    fn convert(&self, a: Expr, lane: Scalar) -> Expr {
        call(lane, if lane.is_float() { "f32x4_convert_i32x4" } else { "i32x4_trunc_sat_f32x4" }, [a])
    }

    fn reinterpret(&self, a: Expr, lane: Scalar) -> Expr {
        cast(a, lane)
    }

    fn choose(&self, how: Compare, a: Expr, b: Expr, then: Expr, otherwise: Expr) -> Expr {
        let mask = match how {
            Compare::Equal => signless("eq", [a, b]),
            Compare::Greater => op("gt", [a, b]),
            Compare::GreaterEqual => op("ge", [a, b]),
        };
        call(then.element(), "v128_bitselect", [then, otherwise, mask])
    }

    fn multiply_shift(&self, f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr {
        let factors = [a, b].map(|side| f.bind("v", side));
        let [first, second] = ["low", "high"].map(|half| {
            let product = call(Scalar::I64, &format!("i64x2_extmul_{half}_i32x4"), factors.clone());
            let rounding = self.splat(Expr::of(Scalar::I64, round));
            let rounded = if round == 0 { product } else { op("add", [product, rounding]) };
            cast(self.shift(Binary::Shl, rounded, (32 - shift).max(0)), Scalar::I32)
        });
        let [_, high] = self.unzip(f, first, second);
        self.shift(Binary::Shr, high, (shift - 32).max(0))
    }

    fn lookup(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        self.look_up(f, table, index)
    }

    fn unzip(&self, _f: &mut Builder, a: Expr, b: Expr) -> [Expr; 2] {
        [0, 1].map(|parity| shuffle(4, [&a, &b], (parity..8).step_by(2)))
    }

    fn shuffle_lanes(&self, element: Scalar) -> usize {
        self.lanes(element)
    }

    fn shuffle(&self, f: &mut Builder, to: Expr, from: Expr, offsets: &[i64]) {
        shared::shuffle(self, f, to, from, offsets);
    }

    fn transpose(&self, f: &mut Builder, to: &[Expr], from: &[Expr]) {
        shared::transpose(self, f, to, from);
    }

    fn broadcast(&self, product: Product, pointer: Expr) -> Expr {
        call(product.input, "v128_load32_splat", [pointer])
    }

    fn dot(&self, f: &mut Builder, product: Product, sum: &Expr, inputs: Expr, weights: Expr) {
        let name = if product.depth == 1 { "f32x4_mul" } else { "i32x4_dot_i16x8" };
        f.set(sum, op("add", [sum.clone(), call(sum.element(), name, [inputs, weights])]));
    }

    fn interleave_width(&self, product: Product, _source: Scalar) -> usize {
        self.lanes(product.input)
    }

    fn interleave(&self, f: &mut Builder, to: Expr, rows: &[Expr], count: usize, offset: i64) {
        shared::interleave(self, f, to, rows, count, offset);
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        Some(self)
    }

    /// V8 does, in Node 20.
    fn loads_first(&self) -> bool {
        true
    }
}
