//! Winograd's transforms along one axis, scaled to whole numbers.

use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::window::Axis;
use crate::backend::target::Isa;

#[derive(Clone, Copy, PartialEq)]
pub enum Transform {
    /// For an axis with one tap.
    Identity,
    /// F(2, 3). No output is made from an input outside its own window, and so it suits floats.
    Two,
    /// F(4, 3).
    Four,
}

impl Transform {
    /// This one if it suits the axis, or the identity if that does.
    pub fn along(self, axis: Axis) -> Option<Self> {
        match (axis.taps, axis.stride, axis.dilation) {
            (1, 1, _) => Some(Self::Identity),
            (3, 1, 1) if axis.output >= self.outputs() => Some(self),
            _ => None,
        }
    }

    pub fn outputs(self) -> usize {
        self.points() + 1 - self.taps()
    }

    /// The products that give its outputs, and the inputs that those reach over.
    pub fn points(self) -> usize {
        self.weights().len()
    }

    pub fn taps(self) -> usize {
        self.weights()[0].len()
    }

    /// How many times too large its outputs are.
    pub fn scale(self) -> i64 {
        match self {
            Self::Identity => 1,
            Self::Two => 2,
            Self::Four => 24,
        }
    }

    /// The instructions that it adds for each point, of inputs or of outputs.
    pub fn instructions(self) -> f64 {
        match self {
            Self::Identity => 0.0,
            Self::Two => 1.5,
            Self::Four => 4.5,
        }
    }

    /// Each point's multiple of each tap. The last row of `Four` leaves a factor of 4 to the outputs.
    pub fn weights(self) -> &'static [&'static [i64]] {
        match self {
            Self::Identity => &[&[1]],
            Self::Two => &[&[2, 0, 0], &[1, 1, 1], &[1, -1, 1], &[0, 0, 2]],
            Self::Four => &[&[6, 0, 0], &[-4, -4, -4], &[-4, 4, -4], &[1, 2, 4], &[1, -2, 4], &[0, 0, 6]],
        }
    }
}

/// Arithmetic on whole vectors. The length of a line tells its transform.
pub struct Lanes<'a> {
    pub f: &'a mut Builder,
    pub isa: &'a dyn Isa,
}

impl Lanes<'_> {
    /// From a line of inputs to its points.
    pub fn spread(&mut self, line: &[Expr]) -> Vec<Expr> {
        match line {
            [a, b, c, d] => vec![self.sub(a, c, 0), self.add(b, c, 0), self.sub(c, b, 0), self.sub(b, d, 0)],
            [a, b, c, d, e, g] => {
                let (even, odd) = (self.sub(e, c, 0), self.sub(d, b, 0));
                let (first, last) = (self.sub(a, c, 0), self.sub(g, d, 0));
                let (far_even, far_odd) = (self.sub(e, c, 2), self.sub(d, b, 2));
                vec![
                    self.add(&even, &first, 2),
                    self.add(&far_even, &far_odd, 0),
                    self.sub(&far_even, &far_odd, 0),
                    self.add(&even, &odd, 1),
                    self.sub(&even, &odd, 1),
                    self.sub(&last, &odd, 2),
                ]
            }
            _ => line.into(),
        }
    }

    /// From a line of products to its outputs.
    pub fn gather(&mut self, line: &[Expr]) -> Vec<Expr> {
        let [a, b, c, far @ ..] = line else { return line.into() };
        let (near_sum, near_difference) = (self.add(b, c, 0), self.sub(b, c, 0));
        let first = self.add(a, &near_sum, 0);
        let [d, e, g] = far else { return vec![first, self.sub(&near_difference, &far[0], 0)] };
        let (far_sum, far_difference) = (self.add(d, e, 0), self.sub(d, e, 0));
        let last = self.add(g, &far_difference, 1);
        vec![
            self.add(&first, &far_sum, 0),
            self.add(&near_difference, &far_difference, 1),
            self.add(&near_sum, &far_sum, 2),
            self.add(&near_difference, &last, 2),
        ]
    }

    /// From a line of integer weights to their points, as [`Transform::weights`] says.
    pub fn weigh(&mut self, transform: Transform, taps: &[Expr]) -> Vec<Expr> {
        let mut point = |factors: &[i64]| {
            let mut terms = factors.iter().zip(taps).filter(|(factor, _)| **factor != 0);
            let (&unit, first) = terms.next().expect("a point has a tap");
            let sum = terms.fold(first.clone(), |sum, (factor, tap)| {
                let op = if factor / unit > 0 { Binary::Add } else { Binary::Sub };
                self.combine(op, &sum, tap, (factor / unit).abs().ilog2().into())
            });
            match unit {
                1 => sum,
                2 => self.add(&sum, &sum, 0),
                _ => {
                    let unit = self.isa.splat(Expr::of(sum.element(), unit));
                    self.combine(Binary::Mul, &sum, &unit, 0)
                }
            }
        };
        transform.weights().iter().map(|factors| point(factors)).collect()
    }

    /// `a + (b << shift)`.
    fn add(&mut self, a: &Expr, b: &Expr, shift: i64) -> Expr {
        self.combine(Binary::Add, a, b, shift)
    }

    fn sub(&mut self, a: &Expr, b: &Expr, shift: i64) -> Expr {
        self.combine(Binary::Sub, a, b, shift)
    }

    fn combine(&mut self, op: Binary, a: &Expr, b: &Expr, shift: i64) -> Expr {
        let b = if shift == 0 { b.clone() } else { self.isa.shift(Binary::Shl, b.clone(), shift) };
        self.f.bind("v", combine(self.isa, op, a.clone(), b))
    }
}
