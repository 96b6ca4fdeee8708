//! Resize, which in MLIR 15 had a stride and an output size in place of a ratio and a border.

use tosaka_ir::module::{Operation, Type};

use super::attributes::{take_float_pair, take_integer, take_integers, take_pair};
use super::{Obstacle, Rewriter};

/// TOSA divides a pixel into at most `2^MAX_SHIFT` parts.
const MAX_SHIFT: i64 = 11;

/// How far a float may be from the ratio that it stands for: first as the nearest `f32`, then as six digits.
const TOLERANCES: [f64; 2] = [1.2e-7, 1e-6];

/// Output pixel `o` samples the input at `(o * stride + offset) / unit`.
#[derive(Clone, Copy)]
struct Grid {
    unit: i64,
    stride: i64,
    offset: i64,
}

pub(super) fn from_attributes(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    for name in ["scale", "offset", "border"] {
        let values = take_integers(op, name)?;
        op.operands.push(rewriter.shape(&values));
    }
    Ok(())
}

pub(super) fn from_strides(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let input = op.operands[0];
    let sizes = take_pair(op, "output_size")?;
    let [y, x] = take_grids(op, &rewriter.element(input)?)?;
    let border = |grid: Grid, axis: usize| {
        let extent = rewriter.extent(input, axis + 1);
        let extent =
            extent.ok_or_else(|| Obstacle::Inexpressible("the input's height or width is unknown".into()))?;
        let last = (i128::from(sizes[axis]) - 1) * i128::from(grid.stride) + i128::from(grid.offset);
        let border = i64::try_from(last - (extent as i128 - 1) * i128::from(grid.unit));
        border.map_err(|_| Obstacle::from(format!("output_size {sizes:?} reaches far outside the input")))
    };
    let border = [border(y, 0)?, border(x, 1)?];
    for values in [&[y.unit, y.stride, x.unit, x.stride][..], &[y.offset, x.offset], &border] {
        op.operands.push(rewriter.shape(values));
    }
    Ok(())
}

fn take_grids(op: &mut Operation, element: &Type) -> Result<[Grid; 2], Obstacle> {
    let shift = take_integer(op, "shift")?;
    let (stride, offset) = (take_pair(op, "stride")?, take_pair(op, "offset")?);
    let (stride_fp, offset_fp) = (take_float_pair(op, "stride_fp")?, take_float_pair(op, "offset_fp")?);
    if shift == 0 && matches!(element, Type::Float(_)) {
        return Ok([ratio(stride_fp[0], offset_fp[0])?, ratio(stride_fp[1], offset_fp[1])?]);
    }
    if !(0..=MAX_SHIFT).contains(&shift) {
        return Err(format!("shift must be from 0 to {MAX_SHIFT}, found {shift}").into());
    }
    Ok([0, 1].map(|axis| Grid { unit: 1 << shift, stride: stride[axis], offset: offset[axis] }))
}

/// The coarsest grid on which a stride and an offset in pixels are both whole.
fn ratio(stride: f64, offset: f64) -> Result<Grid, Obstacle> {
    if !(stride > 0.0 && stride.is_finite() && offset.is_finite()) {
        return Err(
            format!("stride_fp must be positive and offset_fp finite, found {stride} and {offset}").into()
        );
    }
    let grid = |tolerance: f64, unit: i64| {
        let whole = |pixels: f64| {
            let parts = (pixels * unit as f64).round();
            ((parts / unit as f64 - pixels).abs() <= tolerance * pixels.abs().max(1.0))
                .then_some(parts as i64)
        };
        Some(Grid { unit, stride: whole(stride)?, offset: whole(offset)? })
    };
    let units = 1 << MAX_SHIFT;
    TOLERANCES.iter().find_map(|&tolerance| (1..=units).find_map(|unit| grid(tolerance, unit))).ok_or_else(
        || {
            Obstacle::Inexpressible(format!(
                "stride {stride} and offset {offset} fit no grid of up to {units} parts a pixel"
            ))
        },
    )
}
