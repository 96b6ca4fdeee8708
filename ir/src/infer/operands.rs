//! An op's operand types, with the names that messages give them.

use std::fmt::Debug;

use smallvec::smallvec;

use super::partial::unify;
use super::{Dims, PartialType};
use crate::module::Dim;
use crate::words::counted;
use crate::{OpKind, Scalar};

/// As many types as the op takes, each within the limits.
pub(crate) struct Operands<'a> {
    kind: OpKind,
    pub types: &'a [PartialType],
}

impl<'a> Operands<'a> {
    pub fn new(kind: OpKind, types: &'a [PartialType]) -> Result<Self, String> {
        check_operand_count(kind, types.len(), std::iter::empty())?;
        types.iter().try_for_each(PartialType::check_limits)?;
        Ok(Self { kind, types })
    }

    pub fn element(&self, index: usize) -> Scalar {
        self.types[index].element
    }

    pub fn shape(&self, index: usize) -> Option<Dims> {
        self.types[index].shape.clone()
    }

    /// As in `weight (tensor<8x3x3x4xi8>)`.
    pub fn describe(&self, index: usize) -> String {
        let ty = &self.types[index];
        if self.kind.is_variadic() {
            format!("operand {index} ({ty})")
        } else {
            format!("{} ({ty})", self.kind.operand_names()[index])
        }
    }

    /// The extents of an operand that must have this rank.
    pub fn ranked(&self, index: usize, rank: usize) -> Result<Dims, String> {
        let dims = self.shape(index).unwrap_or_else(|| smallvec![None; rank]);
        if dims.len() != rank {
            return Err(format!("{} must have rank {rank}, found rank {}", self.describe(index), dims.len()));
        }
        Ok(dims)
    }

    pub fn dims<const RANK: usize>(&self, index: usize) -> Result<[Dim; RANK], String> {
        let dims = self.ranked(index, RANK)?;
        Ok(std::array::from_fn(|axis| dims[axis]))
    }

    /// The extent that two operands, each given as its index and an axis, must share.
    pub fn shared(&self, what: &str, a: (usize, usize), b: (usize, usize)) -> Result<Dim, String> {
        let dim =
            |(index, axis): (usize, usize)| self.types[index].shape.as_ref().and_then(|dims| dims[axis]);
        unify(dim(a), dim(b)).ok_or_else(|| {
            let [in_a, in_b] =
                [a, b].map(|at| format!("{} in {}", dim(at).unwrap_or(0), self.describe(at.0)));
            format!("{what} must agree, found {in_a} and {in_b}")
        })
    }

    /// The extents of the first operand, of which `axis` must be one.
    pub fn with_axis(&self, axis: usize) -> Result<Option<Dims>, String> {
        match self.shape(0) {
            Some(dims) if axis >= dims.len() => Err(format!(
                "axis must be less than the rank {} of {}, found {axis}",
                dims.len(),
                self.describe(0)
            )),
            shape => Ok(shape),
        }
    }
}

/// `constants` names the operands that are expected after those that are values.
pub(crate) fn check_operand_count(
    kind: OpKind,
    found: usize,
    constants: impl Iterator<Item = &'static str>,
) -> Result<(), String> {
    let names: Vec<_> = kind.operand_names().iter().copied().chain(constants).collect();
    let least = names.len() - usize::from(kind.result_count().is_none());
    if found == least || (found > least && kind.is_variadic()) {
        return Ok(());
    }
    let bound = if kind.is_variadic() { "at least " } else { "" };
    Err(format!("expected {bound}{} ({}), found {found}", counted(least, "operand"), names.join(", ")))
}

pub(super) fn expect_length<T: Debug>(name: &str, values: &[T], length: usize) -> Result<(), String> {
    if values.len() == length {
        Ok(())
    } else {
        Err(format!("{name} must have {length} values, found {values:?}"))
    }
}
