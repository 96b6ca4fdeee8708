//! The vocabulary in Helium, the vector extension of Arm's M profile. Timings count instructions.
//!
//! Its floats flush small numbers to zero, which the specification allows in a sum of products. Other ops on floats take
//! one lane.

mod across;
mod helpers;
mod memory;
mod multiply;
mod shortcuts;
mod spelling;

use spelling::{BYTES, Lanes, call, cast, predicate};
use tosaka_ir::{Scalar, Tensor};

use crate::backend::code::{Binary, Builder, Compare, Expr, Type, Unary, machine_type};
use crate::backend::target::{
    AcrossLanes, DotForm, Isa, Narrowing, OneLane, Piece, Product, Requirements, Shortcuts, Timing, registers,
};

pub struct Helium;

/// The eighth register holds a product on its way to a sum.
const TIMING: Timing = Timing { registers: 7, dot: 1.0, latency: 1.0, load: 1.0, simple: 1.0 };

/// GCC 12 would move all loads ahead of their uses, and spill them, and would copy a pointer to step it.
/// It would also gather scalar floats into vectors, which flush them.
const GCC_OPTIONS: &[&str] =
    &["no-schedule-insns", "no-tree-ter", "no-auto-inc-dec", "no-tree-slp-vectorize"];

impl Isa for Helium {
    fn requirements(&self) -> Requirements {
        Requirements {
            includes: "#include <arm_mve.h>\n",
            helpers: helpers::HELPERS,
            gcc_options: GCC_OPTIONS,
            ..Requirements::default()
        }
    }

    fn lanes(&self, element: Scalar) -> usize {
        BYTES / element.bytes()
    }

    fn has_float_lanes(&self) -> bool {
        false
    }

    fn product(&self, input: Scalar, _weight: Scalar, accumulator: Scalar) -> Product {
        Product { input, weight: accumulator, accumulator, depth: 1, form: DotForm::Lanes, timing: TIMING }
    }

    fn dense_product(&self, input: Scalar, weight: Scalar, accumulator: Scalar) -> Product {
        let weight = if input == Scalar::I8 && weight == Scalar::I8 { Scalar::I8 } else { Scalar::I16 };
        match input {
            Scalar::I8 | Scalar::I16 => {
                let depth = self.lanes(weight);
                Product { input, weight, accumulator, depth, form: DotForm::Across, timing: TIMING }
            }
            _ => self.product(input, weight, accumulator),
        }
    }

    fn is_single_issue(&self) -> bool {
        true
    }

    fn across_lanes(&self) -> Option<&dyn AcrossLanes> {
        Some(self)
    }

    fn splat(&self, scalar: Expr) -> Expr {
        call(scalar.element(), "vdupq_n", [scalar])
    }

    fn load(&self, _f: &mut Builder, pointer: Expr, count: usize, lane: Scalar) -> Expr {
        memory::load(pointer, count, machine_type(lane))
    }

    fn store(&self, f: &mut Builder, piece: Piece) {
        memory::store(f, piece);
    }

    fn store_narrowed(&self, f: &mut Builder, pieces: &[Piece], narrowing: &Narrowing) {
        pieces.iter().for_each(|piece| memory::store_narrowed(f, piece, narrowing));
    }

    fn unary(&self, _op: Unary, _a: Expr) -> Option<Expr> {
        None
    }

    fn binary(&self, op: Binary, a: Expr, b: Expr) -> Option<Expr> {
        let lane = a.element();
        let right = |lanes: Lanes, a: Expr, b: Expr| {
            cast(call(lanes, "vshlq", [cast(a, lanes), call(lane, "vnegq", [b])]), lane)
        };
        let name = match op {
            // The instructions of these names would drop a NaN.
            Binary::Min if lane.is_float() => {
                return Some(self.choose(Compare::Greater, b.clone(), a.clone(), a, b));
            }
            Binary::Max if lane.is_float() => {
                return Some(self.choose(Compare::Greater, a.clone(), b.clone(), a, b));
            }
            Binary::Add => "vaddq",
            Binary::Sub => "vsubq",
            Binary::Mul => "vmulq",
            Binary::Min => "vminq",
            Binary::Max => "vmaxq",
            Binary::And => "vandq",
            Binary::Or => "vorrq",
            Binary::Xor => "veorq",
            Binary::Shl => "vshlq",
            Binary::Shr => return Some(right(lane.into(), a, b)),
            Binary::UnsignedShr => return Some(right(Lanes::unsigned(lane), a, b)),
            Binary::Div | Binary::Rem | Binary::Pow => return None,
        };
        Some(call(lane, name, [a, b]))
    }

    fn binary_by_scalar(&self, op: Binary, a: Expr, b: Expr) -> Option<Expr> {
        let name = match op {
            Binary::Add => "vaddq_n",
            Binary::Sub => "vsubq_n",
            Binary::Mul => "vmulq_n",
            _ => return None,
        };
        Some(call(a.element(), name, [a, b]))
    }

    fn shift(&self, op: Binary, a: Expr, amount: i64) -> Expr {
        let (lane, by) = (a.element(), Expr::i32(amount));
        let unsigned = Lanes::unsigned(lane);
        match op {
            _ if amount == 0 => a,
            Binary::Shl => call(lane, "vshlq_n", [a, by]),
            Binary::Shr => call(lane, "vshrq_n", [a, by]),
            _ => cast(call(unsigned, "vshrq_n", [cast(a, unsigned), by]), lane),
        }
    }

    fn shortcuts(&self) -> Option<&dyn Shortcuts> {
        Some(self)
    }

    fn pin(&self, pointer: Expr) -> Expr {
        registers::pin(pointer)
    }

    fn convert(&self, _a: Expr, _lane: Scalar) -> Expr {
        unreachable!("floats go one lane at a time")
    }

    fn reinterpret(&self, a: Expr, lane: Scalar) -> Expr {
        cast(a, lane)
    }

    fn choose(&self, how: Compare, a: Expr, b: Expr, then: Expr, otherwise: Expr) -> Expr {
        let test = match how {
            Compare::Equal => "eq",
            Compare::Greater => "gt",
            Compare::GreaterEqual => "ge",
        };
        let holds = predicate(format!("vcmp{test}q_{}", Lanes::from(a.element())), [a, b]);
        call(then.element(), "vpselq", [then, otherwise, holds])
    }

    fn doubling_product(&self, a: Expr, b: Expr, round: i64, shift: i64) -> Option<Expr> {
        multiply::doubling_product(a, b, round, shift)
    }

    fn multiply_shift(&self, f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr {
        multiply::multiply_shift(f, a, b, round, shift)
    }

    fn lookup(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        memory::look_up(f, table, index)
    }

    fn unzip(&self, f: &mut Builder, a: Expr, b: Expr) -> [Expr; 2] {
        let pair = [f.bind("v", a), f.bind("v", b)];
        [0, 1].map(|first| {
            let lanes = (first..8).step_by(2).map(Expr::i32);
            Expr::intrinsic(pair[0].ty(), "__builtin_shufflevector", pair.iter().cloned().chain(lanes))
        })
    }

    fn shuffle_lanes(&self, _element: Scalar) -> usize {
        1
    }

    fn shuffle(&self, f: &mut Builder, to: Expr, from: Expr, offsets: &[i64]) {
        OneLane.shuffle(f, to, from, offsets);
    }

    fn transpose(&self, f: &mut Builder, to: &[Expr], from: &[Expr]) {
        OneLane.transpose(f, to, from);
    }

    /// An instruction can take a general register in place of a vector, so this stays a scalar.
    fn broadcast(&self, product: Product, pointer: Expr) -> Expr {
        pointer.load().to(product.accumulator)
    }

    fn dot(&self, f: &mut Builder, product: Product, sum: &Expr, inputs: Expr, weights: Expr) {
        let lane = product.accumulator;
        let updated = match inputs.ty() {
            Type::Scalar(_) if lane.is_float() => call(lane, "vfmaq_n", [sum.clone(), weights, inputs]),
            Type::Scalar(_) => call(lane, "vmlaq_n", [sum.clone(), weights, inputs]),
            _ => self.add_short_product(sum.clone(), inputs, weights),
        };
        f.set(sum, updated);
    }

    fn add_short_product(&self, sum: Expr, a: Expr, b: Expr) -> Expr {
        match sum.element() {
            lane if lane.is_float() => call(lane, "vfmaq", [sum, a, b]),
            lane => call(lane, "vaddq", [sum, call(lane, "vmulq", [a, b])]),
        }
    }

    fn add_multiple(&self, sum: Expr, scalar: Expr, b: Expr) -> Expr {
        call(sum.element(), "vmlaq_n", [sum, b, scalar])
    }

    fn interleave_width(&self, product: Product, _source: Scalar) -> usize {
        self.lanes(product.input)
    }

    fn interleave(&self, f: &mut Builder, to: Expr, rows: &[Expr], count: usize, offset: i64) {
        let element = to.element();
        let mut value = memory::load(rows[0].clone(), count, element);
        if offset != 0 {
            value = call(element, "vaddq_n", [value, Expr::of(element, offset)]);
        }
        memory::store(f, Piece { pointer: to, count: self.lanes(element), value });
    }
}
