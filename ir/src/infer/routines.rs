//! The types of the Fourier transforms and of custom ops.

use super::PartialType;
use super::control::Boundary;
use super::partial::unify;
use crate::Scalar::{self, *};
use crate::module::Dim;
use crate::op::{Builtin, Custom, expect_count};

pub(super) fn fourier(is_real: bool, Boundary { inputs, outputs }: &Boundary) -> Result<(), String> {
    let element = inputs[0].element;
    if !element.is_float() {
        return Err(format!("the input must be float, found {}", inputs[0]));
    }
    let mut extents = Extents::default();
    inputs.iter().try_for_each(|input| extents.expect(input, "NHW", &[element]))?;
    if let Some(extent) = "HW".chars().flat_map(|axis| extents.get(axis)).find(|n| !n.is_power_of_two()) {
        return Err(format!("the height and the width must be powers of two, found {extent}"));
    }
    let columns = extents.get('W').map(|width| if is_real { width / 2 + 1 } else { width });
    extents.0.push(('C', columns));
    outputs.iter().try_for_each(|output| extents.expect(output, "NHC", &[element]))
}

pub(super) fn custom(custom: &Custom, Boundary { inputs, outputs }: &Boundary) -> Result<(), String> {
    let Some(builtin) = custom.builtin() else { return Ok(()) };
    let first = &[inputs.first().map_or(F32, |input| input.element)][..];
    let (operands, results): (&[Form], &[Form]) = match builtin {
        Builtin::TopK => (&[("NW", &[I8, I16, I32, I64, F32])], &[("NK", &[I32])]),
        Builtin::NonMaxSuppression => (
            &[("B4", &[F32]), ("CB", &[F32]), ("3", &[F32])],
            &[("CM", &[I32]), ("CM", &[F32]), ("C", &[I32])],
        ),
        Builtin::Scatter(_) => (&[("KC", &[I32, I64, F32]), ("W", &[I32]), ("WC", first)], &[("KC", first)]),
        Builtin::BlockwiseMatmul => (&[("MK", &[I8]), ("NK", &[I4, I8]), ("NB", &[F32])], &[("MN", &[F32])]),
    };
    expect_count("operands", operands.len(), inputs.len())?;
    expect_count("results", results.len(), outputs.len())?;
    let mut extents = Extents::default();
    for (ty, (axes, elements)) in inputs.iter().chain(outputs).zip(operands.iter().chain(results)) {
        extents.expect(ty, axes, elements)?;
    }
    match (builtin, ['K', 'W', 'B'].map(|axis| extents.get(axis))) {
        (Builtin::TopK, [Some(k), Some(width), _]) if k > width => {
            Err(format!("a row of {width} elements has no {k} greatest"))
        }
        (Builtin::BlockwiseMatmul, [Some(depth), _, Some(blocks)]) if !depth.is_multiple_of(blocks) => {
            Err(format!("a row of {depth} elements has no {blocks} equal blocks"))
        }
        _ => Ok(()),
    }
}

/// A letter or a digit for each axis, and the element types that are allowed.
type Form<'a> = (&'a str, &'a [Scalar]);

/// What each letter has stood for so far.
#[derive(Default)]
struct Extents(Vec<(char, Dim)>);

impl Extents {
    fn get(&self, axis: char) -> Dim {
        let known = self.0.iter().find_map(|&(letter, extent)| extent.filter(|_| letter == axis));
        known.or(axis.to_digit(10).map(|digit| digit as usize))
    }

    fn expect(&mut self, ty: &PartialType, axes: &str, elements: &[Scalar]) -> Result<(), String> {
        ty.check_limits()?;
        if !elements.contains(&ty.element) {
            let names: Vec<String> = elements.iter().map(Scalar::to_string).collect();
            return Err(format!("the elements of {ty} must be {}", names.join(" or ")));
        }
        let Some(dims) = &ty.shape else { return Ok(()) };
        if dims.len() != axes.len() {
            return Err(format!("expected a tensor of rank {}, found {ty}", axes.len()));
        }
        for (index, (axis, &found)) in axes.chars().zip(dims).enumerate() {
            let expected = self.get(axis);
            let complaint = || format!("axis {index} of {ty} must have extent {}", expected.unwrap_or(0));
            self.0.push((axis, unify(expected, found).ok_or_else(complaint)?));
        }
        Ok(())
    }
}
