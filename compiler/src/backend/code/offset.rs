//! The offset of an element as code.

use super::Expr;
use crate::backend::view::Access;

impl Access {
    /// The offset of an index that is only known at run time.
    pub fn offset(&self, index: &Expr) -> Expr {
        let (mut offset, mut weight) = (Expr::index(0), 1);
        for (position, dim) in self.dims().iter().enumerate().rev() {
            let value = if position == 0 { index / weight } else { index / weight % dim.extent };
            offset = offset + value * Expr::index(dim.stride);
            weight *= dim.extent;
        }
        offset
    }
}
