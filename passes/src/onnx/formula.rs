//! Elementwise ops in the notation of arithmetic.

use std::cell::RefCell;
use std::ops;

use tosaka_ir::op::{Clamp, NanMode, Negate};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Value};

use super::{Result, Writer};

/// A part of a formula. Its operators broadcast, and add nodes at once.
#[derive(Clone, Copy)]
pub(super) struct Term<'f> {
    formula: &'f dyn Formula,
    /// `None` once an op has been refused.
    value: Option<Value>,
}

/// Hides the lifetimes of the writer.
trait Formula {
    fn build(&self, step: &dyn Fn(&mut Writer) -> Result<Value>) -> Option<Value>;
}

struct Writing<'g, 'w, 's, 'a>(RefCell<Result<&'g mut Writer<'w, 's, 'a>>>);

impl Formula for Writing<'_, '_, '_, '_> {
    fn build(&self, step: &dyn Fn(&mut Writer) -> Result<Value>) -> Option<Value> {
        let mut state = self.0.borrow_mut();
        step(state.as_mut().ok()?).map_err(|objection| *state = Err(objection)).ok()
    }
}

impl Writer<'_, '_, '_> {
    pub fn formula<const COUNT: usize>(
        &mut self,
        operands: [Value; COUNT],
        write: impl for<'f> FnOnce([Term<'f>; COUNT]) -> Term<'f>,
    ) -> Result<Value> {
        let writing = Writing(RefCell::new(Ok(self)));
        let result = write(operands.map(|value| Term { formula: &writing, value: Some(value) })).value;
        writing.0.into_inner().map(|_| result.expect("no op was refused"))
    }
}

/// A term, or a number that takes the type of the term beside it.
pub(super) trait Operand<'f>: Copy {
    fn beside(self, other: Term<'f>) -> Term<'f>;
}

impl<'f> Operand<'f> for Term<'f> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'f> Operand<'f> for f64 {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        other.then(|g, x| Ok(g.number(g.ty(x).element, self)))
    }
}

impl<'f> Term<'f> {
    pub fn then(self, step: impl Fn(&mut Writer, Value) -> Result<Value>) -> Self {
        Self { value: self.value.and_then(|x| self.formula.build(&|g| step(g, x))), ..self }
    }

    fn with(
        self,
        other: impl Operand<'f>,
        step: impl Fn(&mut Writer, Value, Value) -> Result<Value>,
    ) -> Self {
        match other.beside(self).value {
            Some(b) => self.then(|g, a| step(g, a, b)),
            None => Self { value: None, ..self },
        }
    }

    pub fn apply(self, op: Op) -> Self {
        self.then(|g, x| g.unary(op.clone(), x))
    }

    pub fn combine(self, op: Op, other: impl Operand<'f>) -> Self {
        self.with(other, |g, a, b| g.binary(op.clone(), a, b))
    }

    pub fn cast(self, element: Scalar) -> Self {
        self.then(|g, x| g.cast(x, element))
    }

    pub fn abs(self) -> Self {
        self.apply(Op::Abs)
    }

    pub fn exp(self) -> Self {
        self.apply(Op::Exp)
    }

    pub fn ln(self) -> Self {
        self.apply(Op::Log)
    }

    pub fn floor(self) -> Self {
        self.apply(Op::Floor)
    }

    pub fn sqrt(self) -> Self {
        self.then(|g, x| g.square_root(x))
    }

    pub fn max(self, other: impl Operand<'f>) -> Self {
        self.combine(Op::MAXIMUM, other)
    }

    pub fn min(self, other: impl Operand<'f>) -> Self {
        self.combine(Op::MINIMUM, other)
    }

    /// Of floats.
    pub fn clamp(self, least: f64, greatest: f64) -> Self {
        self.then(|g, x| {
            let [min_val, max_val] =
                [least, greatest].map(|bound| Number::float(g.ty(x).element.round(bound)));
            g.unary(Op::Clamp(Clamp { min_val, max_val, nan_mode: NanMode::Propagate }), x)
        })
    }

    fn compare(self, op: Op, other: impl Operand<'f>) -> Self {
        self.with(other, |g, a, b| g.elementwise(op.clone(), &[a, b], Scalar::Bool))
    }

    pub fn above(self, other: impl Operand<'f>) -> Self {
        self.compare(Op::Greater, other)
    }

    pub fn below(self, other: impl Operand<'f>) -> Self {
        other.beside(self).above(self)
    }

    pub fn at_least(self, other: impl Operand<'f>) -> Self {
        self.compare(Op::GreaterEqual, other)
    }

    pub fn equals(self, other: impl Operand<'f>) -> Self {
        self.compare(Op::Equal, other)
    }

    /// `then` where this holds, and `otherwise` elsewhere.
    pub fn select(self, then: Self, otherwise: impl Operand<'f>) -> Self {
        let Some(condition) = self.value else { return self };
        then.with(otherwise, |g, a, b| g.elementwise(Op::Select, &[condition, a, b], g.ty(a).element))
    }

    /// To the nearest whole number, with halves to the even one.
    pub fn round(self) -> Self {
        let (whole, half) = (self.floor(), self.floor() * 0.5);
        let fraction = self - whole;
        (fraction.above(0.5) | (fraction.equals(0.5) & half.above(half.floor()))).select(whole + 1.0, whole)
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident: $step:expr;)*) => {$(
        impl<'f, T: Operand<'f>> ops::$name<T> for Term<'f> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(other, $step)
            }
        }

        impl<'f> ops::$name<Term<'f>> for f64 {
            type Output = Term<'f>;

            fn $method(self, other: Term<'f>) -> Term<'f> {
                self.beside(other).with(other, $step)
            }
        }
    )*};
}

arithmetic! {
    Add add: |g, a, b| g.binary(Op::Add, a, b);
    Sub sub: |g, a, b| g.binary(Op::Sub, a, b);
    Mul mul: |g, a, b| g.binary(Op::MUL, a, b);
    Div div: |g, a, b| g.divide(a, b);
    BitAnd bitand: |g, a, b| g.binary(Op::LogicalAnd, a, b);
    BitOr bitor: |g, a, b| g.binary(Op::LogicalOr, a, b);
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Op::Negate(Negate { input1_zp: 0, output_zp: 0 }))
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Op::LogicalNot)
    }
}
