//! The vocabulary in AVX2 and AVX-512 intrinsics.

mod amx;
mod amx_helpers;
mod cpu;
#[cfg(all(test, target_arch = "x86_64"))]
#[allow(unsafe_code)]
mod cpuid;
mod helpers;
mod includes;
mod memory;
#[allow(unsafe_code)]
mod permission;
mod registers;
mod saturating;
mod shortcuts;
mod spelling;
mod tables;
mod targets;

use spelling::{call, cast, suffix};
pub use targets::{AMX, ANY, AVX_VNNI, AVX2, AVX512_VNNI, MEMBERS};
use tosaka_ir::{Scalar, Tensor};

use super::registers as shared;
use super::{
    DotForm, Isa, MatrixUnit, Narrowing, Piece, Product, Requirements, SaturatingProducts, Shortcuts, Timing,
};
use crate::backend::code::{Binary, Builder, Compare, Expr, Type, Unary};

pub struct X86 {
    /// The size of a vector.
    bytes: usize,
    vnni: bool,
    amx: bool,
    features: &'static [&'static str],
}

const GCC_OPTIONS: &[&str] = &[
    // Where the linker happens to put a loop would otherwise change its speed by a tenth.
    "align-loops=64",
    // These passes take a quarter of GCC's time, and gain about 1% in these kernels.
    "no-schedule-insns2",
    "no-tree-pre",
    "no-code-hoisting",
    "no-gcse",
    "no-thread-jumps",
    "no-tree-slp-vectorize",
    "no-tree-pta",
];

/// The type of the matrix unit's instructions, which have no value.
pub const MATRIX_EFFECT: Type = Type::Opaque("void");

impl X86 {
    fn is_512(&self) -> bool {
        self.bytes == 64
    }

    /// An intrinsic on whole registers that gives lanes of `element`.
    fn op<const N: usize>(&self, element: Scalar, name: &str, arguments: [Expr; N]) -> Expr {
        call(self.bytes, element, name, arguments)
    }

    /// Moves the odd 32-bit lanes down into the even ones.
    fn odd_lanes(&self, a: Expr) -> Expr {
        self.op(Scalar::I32, "shuffle_epi32", [a, self.odd_lanes_order()])
    }

    fn odd_lanes_order(&self) -> Expr {
        let order = Expr::i32(0xF5);
        if self.is_512() { Expr::new(Type::Opaque("_MM_PERM_ENUM"), order.kind().clone()) } else { order }
    }
}

impl Isa for X86 {
    fn requirements(&self) -> Requirements {
        Requirements {
            includes: if self.is_512() { includes::AVX512 } else { includes::AVX2 },
            features: self.features,
            helpers: if self.amx { &amx_helpers::IN_C } else { helpers::IN_C },
            gcc_options: GCC_OPTIONS,
        }
    }

    fn rust_helpers(&self) -> &'static [(&'static str, &'static str)] {
        if self.amx { &amx_helpers::IN_RUST } else { helpers::IN_RUST }
    }

    fn lanes(&self, element: Scalar) -> usize {
        self.bytes / element.bytes()
    }

    fn product(&self, input: Scalar, weight: Scalar, accumulator: Scalar) -> Product {
        let registers = if self.is_512() { 32 } else { 16 };
        // Many CPUs do a 512-bit operation as two halves.
        let halves = (self.bytes / 32) as f64;
        let fused =
            Timing { registers, dot: 0.5 * halves, latency: 4.0, load: 0.5 * halves, simple: 0.27 * halves };
        let (input, weight, depth, timing) = match (input, weight) {
            (Scalar::F32, _) => (Scalar::F32, Scalar::F32, 1, fused),
            (Scalar::I8 | Scalar::U8, Scalar::I8) if self.vnni => (Scalar::U8, Scalar::I8, 4, fused),
            _ if self.vnni => (Scalar::I16, Scalar::I16, 2, fused),
            // The products need a register of their own, and their additions get in the multipliers' way.
            _ => (
                Scalar::I16,
                Scalar::I16,
                2,
                Timing { registers: registers - 1, dot: 0.64, latency: 1.0, ..fused },
            ),
        };
        Product { input, weight, accumulator, depth, form: DotForm::Lanes, timing }
    }

    fn splat(&self, scalar: Expr) -> Expr {
        let element = scalar.element();
        let (name, scalar) = match element {
            Scalar::I64 if !self.is_512() => ("set1_epi64x".into(), scalar),
            Scalar::U8 => ("set1_epi8".into(), scalar.to(Scalar::I8)),
            Scalar::U16 => ("set1_epi16".into(), scalar.to(Scalar::I16)),
            _ => (format!("set1_{}", suffix(element)), scalar),
        };
        self.op(element, &name, [scalar])
    }

    fn load(&self, _f: &mut Builder, pointer: Expr, count: usize, lane: Scalar) -> Expr {
        self.load_widened(self.bytes, pointer, count, lane)
    }

    fn store(&self, f: &mut Builder, piece: Piece) {
        let bytes = piece.count * piece.pointer.element().bytes();
        self.store_bytes(f, piece.pointer, piece.value, bytes);
    }

    fn store_narrowed(&self, f: &mut Builder, pieces: &[Piece], narrowing: &Narrowing) {
        shared::store_narrowed(self, f, pieces, narrowing);
    }

    fn unary(&self, op: Unary, a: Expr) -> Option<Expr> {
        let round = if self.is_512() { "roundscale_ps" } else { "round_ps" };
        let rounded = |mode: i64| self.op(Scalar::F32, round, [a.clone(), Expr::i32(mode | 8)]);
        Some(match op {
            Unary::Abs => self.op(
                Scalar::F32,
                "and_ps",
                [a.clone(), cast(self.splat(Expr::i32(0x7FFF_FFFF)), Scalar::F32)],
            ),
            Unary::RoundEven => rounded(0),
            Unary::Floor => rounded(1),
            Unary::Ceil => rounded(2),
            Unary::Sqrt => self.op(Scalar::F32, "sqrt_ps", [a.clone()]),
            _ => return None,
        })
    }

    fn binary(&self, op: Binary, a: Expr, b: Expr) -> Option<Expr> {
        let element = a.element();
        let (lanes, whole) = (suffix(element), self.bytes * 8);
        let signless = lanes.replace("epu", "epi");
        let name = match op {
            Binary::Add => format!("add_{signless}"),
            Binary::Sub => format!("sub_{signless}"),
            Binary::Mul if element.is_float() => "mul_ps".into(),
            Binary::Mul => format!("mullo_{signless}"),
            Binary::Div if element.is_float() => "div_ps".into(),
            Binary::Min => format!("min_{lanes}"),
            Binary::Max => format!("max_{lanes}"),
            Binary::And => format!("and_si{whole}"),
            Binary::Or => format!("or_si{whole}"),
            Binary::Xor => format!("xor_si{whole}"),
            Binary::Shl => "sllv_epi32".into(),
            Binary::Shr => "srav_epi32".into(),
            Binary::UnsignedShr => "srlv_epi32".into(),
            Binary::Div | Binary::Rem | Binary::Pow => return None,
        };
        Some(self.op(element, &name, [a, b]))
    }

    fn shift(&self, op: Binary, a: Expr, amount: i64) -> Expr {
        if (op, a.element()) == (Binary::Shl, Scalar::I8) {
            // Bytes shift in pairs, so each loses the bits that it got from its neighbour.
            let pairs = self.op(Scalar::I8, "slli_epi16", [a, Expr::i32(amount)]);
            let kept = self.binary(Binary::And, pairs, self.splat(Expr::of(Scalar::I8, -1 << amount)));
            return kept.expect("every target has the basic operations");
        }
        let name = match op {
            Binary::Shl => "slli",
            Binary::Shr => "srai",
            _ => "srli",
        };
        self.op(a.element(), &format!("{name}_{}", suffix(a.element())), [a, Expr::i32(amount)])
    }

    fn convert(&self, a: Expr, lane: Scalar) -> Expr {
        self.op(lane, if lane.is_float() { "cvtepi32_ps" } else { "cvttps_epi32" }, [a])
    }

    fn reinterpret(&self, a: Expr, lane: Scalar) -> Expr {
        cast(a, lane)
    }

    fn choose(&self, how: Compare, a: Expr, b: Expr, then: Expr, otherwise: Expr) -> Expr {
        let (floats, result) = (a.element().is_float(), then.element());
        let predicate = Expr::i32(match (how, floats) {
            (Compare::Equal, _) => 0,
            (Compare::Greater, true) => 30,
            (Compare::GreaterEqual, true) => 29,
            (Compare::Greater, false) => 6,
            (Compare::GreaterEqual, false) => 5,
        });
        if self.is_512() {
            let name = format!("_mm512_cmp_{}_mask", suffix(a.element()));
            let mask = Expr::intrinsic(Type::Opaque("__mmask16"), name, [a, b, predicate]);
            return self.op(result, &format!("mask_blend_{}", suffix(result)), [mask, otherwise, then]);
        }
        let (mask, then, otherwise) = match how {
            _ if floats => (self.op(Scalar::F32, "cmp_ps", [a, b, predicate]), then, otherwise),
            Compare::Equal => (self.op(Scalar::I32, "cmpeq_epi32", [a, b]), then, otherwise),
            Compare::Greater => (self.op(Scalar::I32, "cmpgt_epi32", [a, b]), then, otherwise),
            Compare::GreaterEqual => (self.op(Scalar::I32, "cmpgt_epi32", [b, a]), otherwise, then),
        };
        let blend = if result.is_float() { "blendv_ps" } else { "blendv_epi8" };
        self.op(result, blend, [otherwise, then, cast(mask, result)])
    }

    fn multiply_shift(&self, f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr {
        let product = |a, b| {
            let product = self.op(Scalar::I64, "mul_epi32", [a, b]);
            let rounding = self.splat(Expr::of(Scalar::I64, round));
            if round == 0 { product } else { self.op(Scalar::I64, "add_epi64", [product, rounding]) }
        };
        let even = f.bind("even", product(a.clone(), b.clone()));
        let odd = f.bind("odd", product(self.odd_lanes(a), self.odd_lanes(b)));
        let low = shift.min(32);
        let odd = if low == 32 { odd } else { self.shift(Binary::Shl, odd, 32 - low) };
        let merged = if self.is_512() && low == 32 {
            self.op(Scalar::I32, "mask_shuffle_epi32", [odd, Expr::i32(0x5555), even, self.odd_lanes_order()])
        } else if self.is_512() {
            self.op(
                Scalar::I32,
                "mask_blend_epi32",
                [Expr::i32(0x5555), odd, self.shift(Binary::UnsignedShr, even, low)],
            )
        } else {
            self.op(
                Scalar::I32,
                "blend_epi32",
                [self.shift(Binary::UnsignedShr, even, low), odd, Expr::i32(0xAA)],
            )
        };
        if shift > low { self.shift(Binary::Shr, merged, shift - low) } else { merged }
    }

    fn lookup(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        if let Some(found) = self.look_up_in_registers(f, table, &index) {
            return found;
        }
        // A lane that is not in use may hold any index.
        let index =
            self.op(Scalar::I32, "min_epu32", [index, self.splat(Expr::i32(table.ty().count() as i64 - 1))]);
        let entries =
            f.constant("table", Tensor::from_ints(table.ty().with_element(Scalar::I32), table.ints()));
        let arguments =
            if self.is_512() { [index, entries, Expr::i32(4)] } else { [entries, index, Expr::i32(4)] };
        self.op(Scalar::I32, "i32gather_epi32", arguments)
    }

    fn matrix_unit(&self) -> Option<&dyn MatrixUnit> {
        self.amx.then_some(&amx::Amx)
    }

    fn saturating_products(&self) -> Option<&dyn SaturatingProducts> {
        (!self.vnni).then_some(self)
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        Some(self)
    }

    fn unzip(&self, f: &mut Builder, a: Expr, b: Expr) -> [Expr; 2] {
        self.unzip_lanes(f, a, b)
    }

    fn shuffle_lanes(&self, element: Scalar) -> usize {
        shared::SHORT_BYTES / element.bytes()
    }

    fn shuffle(&self, f: &mut Builder, to: Expr, from: Expr, offsets: &[i64]) {
        shared::shuffle(self, f, to, from, offsets);
    }

    fn transpose(&self, f: &mut Builder, to: &[Expr], from: &[Expr]) {
        shared::transpose(self, f, to, from);
    }

    fn broadcast(&self, product: Product, pointer: Expr) -> Expr {
        self.splat(if product.depth == 1 { pointer.load() } else { pointer.load_unaligned(Scalar::I32) })
    }

    fn dot(&self, f: &mut Builder, product: Product, sum: &Expr, inputs: Expr, weights: Expr) {
        let helper = |name: &str, arguments: Vec<Expr>| {
            Expr::intrinsic(sum.ty(), format!("$_{name}_{}", self.bytes * 8), arguments)
        };
        let add = |products| helper("add", vec![sum.clone(), sum.clone(), products]);
        let updated = match product.depth {
            1 => self.op(Scalar::F32, "fmadd_ps", [inputs, weights, sum.clone()]),
            4 if self.vnni => helper("dot_bytes", vec![sum.clone(), inputs, weights]),
            4 => add(self.saturating_dot(inputs, weights)),
            _ if self.vnni => helper("dot_words", vec![sum.clone(), inputs, weights]),
            _ => add(self.op(Scalar::I32, "madd_epi16", [inputs, weights])),
        };
        f.set(sum, updated);
    }

    fn pin(&self, pointer: Expr) -> Expr {
        shared::pin(pointer)
    }

    fn interleave_width(&self, product: Product, _source: Scalar) -> usize {
        self.lanes(product.input)
    }

    fn interleave(&self, f: &mut Builder, to: Expr, rows: &[Expr], count: usize, offset: i64) {
        shared::interleave(self, f, to, rows, count, offset);
    }
}
