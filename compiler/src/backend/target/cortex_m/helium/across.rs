//! Dot products that sum a whole vector into a general register.

use tosaka_ir::Scalar;

use super::spelling::{BYTES, Lanes, cast, vector};
use super::{Helium, memory};
use crate::backend::code::{Expr, Type};
use crate::backend::target::AcrossLanes;

impl AcrossLanes for Helium {
    fn dot_across(&self, sum: Option<Expr>, inputs: Expr, weights: Expr) -> Expr {
        let name =
            format!("$_{}_{}", if sum.is_some() { "add_dot" } else { "dot" }, Lanes::from(inputs.element()));
        Expr::intrinsic(Type::Scalar(Scalar::I32), name, sum.into_iter().chain([inputs, weights]))
    }

    fn load_aligned(&self, pointer: Expr, is_ordered: bool) -> Expr {
        let ((base, offset), element) = (pointer.split_offset(), pointer.element());
        let words = base.convert(Type::Pointer { element: Scalar::I32, mutable: false });
        let offset = Expr::index(offset * element.bytes() as i64 / 4);
        let loaded = match is_ordered {
            true => memory::load_by_helper("vldrwq", words + offset, Scalar::I32.into()),
            false => memory::load(words + offset, BYTES / 4, Scalar::I32),
        };
        cast(loaded, element)
    }

    fn even_lanes(&self, values: [Expr; 2]) -> Expr {
        Expr::intrinsic(vector(Scalar::I32), "$_even_lanes", values)
    }

    fn with_odd_lanes(&self, even: Expr, values: [Expr; 2]) -> Expr {
        Expr::intrinsic(even.ty(), "$_odd_lanes", [even].into_iter().chain(values))
    }
}
