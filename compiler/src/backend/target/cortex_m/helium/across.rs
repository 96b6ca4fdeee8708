//! Dot products that sum a whole vector into a general register.

use tosaka_ir::Scalar;

use super::Helium;
use super::spelling::{Lanes, vector};
use crate::backend::code::{Expr, Type};
use crate::backend::target::AcrossLanes;

impl AcrossLanes for Helium {
    fn dot_across(&self, sum: Option<Expr>, inputs: Expr, weights: Expr) -> Expr {
        let name =
            format!("$_{}_{}", if sum.is_some() { "add_dot" } else { "dot" }, Lanes::from(inputs.element()));
        Expr::intrinsic(Type::Scalar(Scalar::I32), name, sum.into_iter().chain([inputs, weights]))
    }

    fn even_lanes(&self, values: [Expr; 2]) -> Expr {
        Expr::intrinsic(vector(Scalar::I32), "$_even_lanes", values)
    }

    fn with_odd_lanes(&self, even: Expr, values: [Expr; 2]) -> Expr {
        Expr::intrinsic(even.ty(), "$_odd_lanes", [even].into_iter().chain(values))
    }
}
