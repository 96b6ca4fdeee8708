//! The vocabulary in AArch64's Advanced SIMD intrinsics.

mod cpu;
mod helpers;
mod memory;
mod products;
mod registers;
mod spelling;
mod targets;

use spelling::{BYTES, UNSIGNED, as_unsigned, call, cast, op, suffix, unsigned};
pub use targets::{ANY, DOTPROD, I8MM, MEMBERS, NEON};
use tosaka_ir::{Scalar, Tensor};

use super::registers as shared;
use super::{DotForm, ElementProducts, Isa, Narrowing, Piece, Product, Requirements, Shortcuts, Timing};
use crate::backend::code::{Binary, Builder, Compare, Expr, Unary};

pub struct Aarch64 {
    features: &'static [&'static str],
}

/// For a CPU with two vector pipes, such as a Cortex-A76.
const TIMING: Timing = Timing { registers: 32, dot: 0.5, latency: 3.0, load: 0.5, simple: 0.5 };

impl Isa for Aarch64 {
    fn requirements(&self) -> Requirements {
        // Before it has chosen registers, GCC would move loads so far ahead that sums are spilled.
        Requirements {
            includes: "#include <arm_neon.h>\n",
            features: self.features,
            helpers: helpers::IN_C,
            gcc_options: &["no-schedule-insns"],
        }
    }

    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        helpers::IN_RUST
    }

    fn lanes(&self, element: Scalar) -> usize {
        BYTES / element.bytes()
    }

    fn product(&self, input: Scalar, weight: Scalar, accumulator: Scalar) -> Product {
        let (operand, depth) = match (input, weight) {
            (Scalar::F32, _) => (Scalar::F32, 1),
            (Scalar::I8, Scalar::I8) if self.features.contains(&"dotprod") => (Scalar::I8, 4),
            // Two products of bytes can overflow 16 bits, so each goes straight to a sum of 32.
            _ => (Scalar::I16, 1),
        };
        Product {
            input: operand,
            weight: operand,
            accumulator,
            depth,
            form: DotForm::Elements,
            timing: TIMING,
        }
    }

    fn dense_product(&self, input: Scalar, weight: Scalar, accumulator: Scalar) -> Product {
        match self.product(input, weight, accumulator) {
            bytes @ Product { input: Scalar::I8, .. } if self.features.contains(&"i8mm") => {
                Product { depth: BYTES / 2, form: DotForm::Blocks, ..bytes }
            }
            product => product,
        }
    }

    fn splat(&self, scalar: Expr) -> Expr {
        call(scalar.element(), format!("vdupq_n_{}", suffix(scalar.element())), [scalar])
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
            Unary::Abs => "vabsq",
            Unary::RoundEven => "vrndnq",
            Unary::Floor => "vrndmq",
            Unary::Ceil => "vrndpq",
            Unary::Sqrt => "vsqrtq",
            _ => return None,
        };
        Some(op(stem, [a]))
    }

    fn binary(&self, which: Binary, a: Expr, b: Expr) -> Option<Expr> {
        let (element, floats) = (a.element(), a.element().is_float());
        Some(match which {
            Binary::Add => wrapping("vaddq", a, b),
            Binary::Sub => wrapping("vsubq", a, b),
            Binary::Mul => wrapping("vmulq", a, b),
            Binary::Div if floats => op("vdivq", [a, b]),
            Binary::Min if floats => call(element, "$_min", [a, b]),
            Binary::Max if floats => call(element, "$_max", [a, b]),
            Binary::Min => op("vminq", [a, b]),
            Binary::Max => op("vmaxq", [a, b]),
            Binary::And => op("vandq", [a, b]),
            Binary::Or => op("vorrq", [a, b]),
            Binary::Xor => op("veorq", [a, b]),
            Binary::Shl => op("vshlq", [a, b]),
            Binary::Shr => op("vshlq", [a, op("vnegq", [b])]),
            Binary::UnsignedShr => as_unsigned("vshlq", element, [unsigned(a), op("vnegq", [b])]),
            Binary::Div | Binary::Rem | Binary::Pow => return None,
        })
    }

    fn shift(&self, which: Binary, a: Expr, amount: i64) -> Expr {
        match which {
            _ if amount == 0 => a,
            Binary::Shl => op("vshlq_n", [a, Expr::i32(amount)]),
            Binary::Shr => op("vshrq_n", [a, Expr::i32(amount)]),
            _ => as_unsigned("vshrq_n", a.element(), [unsigned(a), Expr::i32(amount)]),
        }
    }

    fn convert(&self, a: Expr, lane: Scalar) -> Expr {
        call(lane, format!("vcvtq_{}_{}", suffix(lane), suffix(a.element())), [a])
    }

    fn reinterpret(&self, a: Expr, lane: Scalar) -> Expr {
        cast(a, lane)
    }

    fn choose(&self, how: Compare, a: Expr, b: Expr, then: Expr, otherwise: Expr) -> Expr {
        let stem = match how {
            Compare::Equal => "vceqq",
            Compare::Greater => "vcgtq",
            Compare::GreaterEqual => "vcgeq",
        };
        let mask = Expr::intrinsic(UNSIGNED, format!("{stem}_{}", suffix(a.element())), [a, b]);
        call(then.element(), format!("vbslq_{}", suffix(then.element())), [mask, then, otherwise])
    }

    fn multiply_shift(&self, f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr {
        self.wide_product(f, [a, b], round, shift)
    }

    fn doubling_product(&self, a: Expr, b: Expr, round: i64, shift: i64) -> Option<Expr> {
        match (round, shift - 31) {
            (0, rest @ 0..) => Some(self.shift(Binary::Shr, op("vqdmulhq", [a, b]), rest)),
            (0x4000_0000, rest @ 0..) => Some(self.shift(Binary::Shr, op("vqrdmulhq", [a, b]), rest)),
            (_, rest @ 1..) if round == 1 << (shift - 1) => {
                Some(op("vrshrq_n", [op("vqdmulhq", [a, b]), Expr::i32(rest)]))
            }
            _ => None,
        }
    }

    fn lookup(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        self.look_up(f, table, index)
    }

    fn unzip(&self, _f: &mut Builder, a: Expr, b: Expr) -> [Expr; 2] {
        ["vuzp1q", "vuzp2q"].map(|stem| op(stem, [a.clone(), b.clone()]))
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
        let inputs = if product.depth == 1 { pointer.load() } else { pointer.load_unaligned(Scalar::I32) };
        cast(self.splat(inputs), product.input)
    }

    fn dot(&self, f: &mut Builder, _product: Product, sum: &Expr, inputs: Expr, weights: Expr) {
        f.set(sum, products::dot(sum.clone(), inputs, weights));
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

    fn element_products(&self) -> Option<&dyn ElementProducts> {
        Some(self)
    }

    fn pin(&self, pointer: Expr) -> Expr {
        shared::pin(pointer)
    }
}

/// GCC writes these intrinsics with C's operators, under which signed lanes must not overflow.
fn wrapping(stem: &str, a: Expr, b: Expr) -> Expr {
    match a.element() {
        element if element.is_float() || element.is_unsigned() => op(stem, [a, b]),
        element => as_unsigned(stem, element, [unsigned(a), unsigned(b)]),
    }
}
