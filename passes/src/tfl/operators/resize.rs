//! Images on another grid. The kernels' taps are worked out here in their own arithmetic. Where `tosa.resize`
//! has the same ones it does the work, and elsewhere rows and columns are gathered.

mod taps;

use taps::{BITS, Grid, ONE, Stretch, Tap};
use tosaka_ir::op::{Rescale, Resize, ResizeMode, RightShift, RoundingMode};
use tosaka_ir::{Op, OpBuilder, ResizeTap, Scalar, Tensor, TensorType, Value, infer_shape, resize_taps};

use super::layout::image;
use super::{Operator, operator};
use crate::foreign::positions;
use crate::tfl::{Result, Writer};

/// With weights of up to so many fraction bits, sums of bytes are exact in `f32` and those of `i16` fit 30 bits.
const FEW_BITS: u32 = 14;

/// How far, in pixels, a position may be from the kernel's in an image of floats.
const FLOAT_SLACK: f64 = 1e-5;

pub(super) const OPERATORS: &[Operator] = &[
    operator(
        "resize_bilinear",
        "f32 i8 u8 i16",
        "Where the kernel reads past an edge, the edge repeats.",
        bilinear,
    ),
    operator("resize_nearest_neighbor", "f32 i8 u8 i16", "", nearest),
];

fn nearest(g: &mut Writer) -> Result<Vec<Value>> {
    let (mut x, axes) = image_and_axes(g)?;
    let picks = axes.map(Stretch::nearest_picks);
    let is_same = |axis: usize, index: usize, tap: ResizeTap| tap.nearest() as i64 == picks[axis][index];
    let resize = matching(g.ty(x), axes, axes.map(Stretch::nearest_grid), ResizeMode::Nearest, is_same);
    if let Some(resize) = resize {
        x = g.unary(Op::Resize(resize), x)?;
    } else {
        for (axis, picks) in (1..).zip(picks) {
            let indices = g.list_of(Scalar::I32, picks);
            x = g.take(x, indices, axis, 0)?;
        }
    }
    g.results(&[x])
}

fn bilinear(g: &mut Writer) -> Result<Vec<Value>> {
    let ((x, axes), element) = (image_and_axes(g)?, g.output(0)?.element);
    if axes[0].aligns_corners && axes[0].has_half_pixels {
        return Err("'align_corners' and 'half_pixel_centers' cannot both be true".into());
    }
    let is_fixed = matches!(element, Scalar::I8 | Scalar::I16);
    let grids = axes.map(if is_fixed { Stretch::fixed_grid } else { Stretch::exact_grid });
    let taps = axes.map(if is_fixed { Stretch::fixed_taps } else { Stretch::float_taps });
    let slack = if element.is_float() { FLOAT_SLACK } else { 0.0 };
    let is_same = |axis: usize, index: usize, tap: ResizeTap| {
        let found =
            Tap { low: tap.low as i64, high: tap.high as i64, weight: tap.fraction as f64 / tap.unit as f64 };
        (found.position() - taps[axis][index].position()).abs() <= slack
    };
    let resize = matching(g.ty(x), axes, grids, ResizeMode::Bilinear, is_same).filter(|resize| {
        let unit = (resize.scale[0] * resize.scale[2]).unsigned_abs();
        element.is_float() || element == Scalar::I8 || (unit.is_power_of_two() && unit <= 1 << FEW_BITS)
    });
    let resized = match resize {
        Some(resize) if element.is_float() => g.unary(Op::Resize(resize), x)?,
        Some(resize) => integer_resize(g, x, resize)?,
        None if is_fixed => fixed_blend(g, x, &taps)?,
        None => float_blend(g, x, &taps)?,
    };
    g.results(&[resized])
}

fn image_and_axes(g: &mut Writer) -> Result<(Value, [Stretch; 2])> {
    let (x, [_, height, width, _]) = image(g)?;
    if !matches!(g.ty(x).element, Scalar::F32 | Scalar::I8 | Scalar::I16) {
        return Err(format!("{} is not supported", g.ty(x).element).into());
    }
    let [rows, columns] = g.sizes(1, "the size", 1)?[..] else {
        return Err("the size must be two numbers".into());
    };
    let (aligns_corners, has_half_pixels) = (g.flag("align_corners")?, g.flag("half_pixel_centers")?);
    let stretch = |from: usize, to| -> Result<_> {
        Ok(Stretch { from: from as i64, to: positions(to)?.end, aligns_corners, has_half_pixels })
    };
    Ok((x, [stretch(height, rows)?, stretch(width, columns)?]))
}

/// The resize on these grids, if TOSA allows it and `is_same` holds for each axis, output index and tap.
fn matching(
    input: &TensorType,
    axes: [Stretch; 2],
    grids: [Grid; 2],
    mode: ResizeMode,
    is_same: impl Fn(usize, usize, ResizeTap) -> bool,
) -> Option<Resize> {
    let border = |(axis, grid): (Stretch, Grid)| grid.at(axis.to - 1) - (axis.from - 1) * grid.unit;
    let resize = Resize {
        scale: grids.iter().flat_map(|grid| [grid.unit, grid.step]).collect(),
        offset: grids.iter().map(|grid| grid.offset).collect(),
        border: axes.into_iter().zip(grids).map(border).collect(),
        mode,
    };
    let shape = infer_shape(&Op::Resize(resize.clone()), &[input]).ok()?;
    let agrees = |axis: usize| {
        let taps = resize_taps(&resize, axis, input.shape[axis + 1], shape[axis + 1]);
        taps.into_iter().enumerate().all(|(index, tap)| is_same(axis, index, tap))
    };
    (agrees(0) && agrees(1)).then_some(resize)
}

fn integer_resize(g: &mut Writer, x: Value, resize: Resize) -> Result<Value> {
    let (bits, element) = ((resize.scale[0] * resize.scale[2]).ilog2(), g.ty(x).element);
    if element == Scalar::I8 {
        let sums = g.op(Op::Resize(resize), &[x], Scalar::I32)?;
        return rounded(g, sums, bits.into(), element);
    }
    let wide = g.op(Op::Resize(resize), &[x], Scalar::I48)?;
    let unchanged = Rescale { scale32: false, ..Rescale::by(1 << 14, 14, RoundingMode::Single) };
    let sums = g.op(Op::Rescale(unchanged), &[wide], Scalar::I32)?;
    rounded(g, sums, bits.into(), element)
}

/// Drops the fraction bits of sums below 2^30. Halves go up in `u8`. In the other types they go away from
/// zero, because the multiplier is too large by one.
fn rounded(g: &mut Writer, sums: Value, bits: i64, element: Scalar) -> Result<Value> {
    let multiplier = (1 << 30) + i64::from(g.output(0)?.element != Scalar::U8);
    g.op(Op::Rescale(Rescale::by(multiplier, 30 + bits, RoundingMode::Single)), &[sums], element)
}

/// The exact sums need 36 bits, so the second pass takes the upper and lower bits apart.
fn fixed_blend(g: &mut Writer, x: Value, [rows, columns]: &[Vec<Tap>; 2]) -> Result<Value> {
    let shift = Op::ArithmeticRightShift(RightShift { round: false });
    let blend = |g: &mut Writer, x, axis, taps: &[Tap]| {
        let [low, high] = [0, 1].map(|side| {
            let pixels = neighbours(g, x, axis, taps, side)?;
            let weights =
                g.list_of(Scalar::I32, taps.iter().map(|tap| (tap.weights()[side] * ONE as f64) as i64));
            let (pixels, weights) = (g.cast(pixels, Scalar::I32)?, g.along(weights, axis, 4)?);
            g.binary(Op::MUL, pixels, weights)
        });
        g.binary(Op::Add, low?, high?)
    };
    let lines = blend(g, x, 1, rows)?;
    let (upper, lower) =
        (g.with_int(shift.clone(), lines, BITS)?, g.with_int(Op::BitwiseAnd, lines, ONE - 1)?);
    let (upper, lower) = (blend(g, upper, 2, columns)?, blend(g, lower, 2, columns)?);
    // The lower bits' floor plus their ceiling keeps, in one more bit, whether anything was cut off.
    let mut sums = g.binary(Op::Add, upper, upper)?;
    for raised in [lower, g.with_int(Op::Add, lower, ONE - 1)?] {
        let carry = g.with_int(shift.clone(), raised, BITS)?;
        sums = g.binary(Op::Add, sums, carry)?;
    }
    rounded(g, sums, BITS + 1, g.ty(x).element)
}

/// The kernel's float operations in its order, on which the rounding of `u8` depends.
fn float_blend(g: &mut Writer, x: Value, taps: &[Vec<Tap>; 2]) -> Result<Value> {
    let is_bytes = g.ty(x).element == Scalar::I8;
    let corner = |g: &mut Writer, sides: [usize; 2]| -> Result<Value> {
        let mut term = (0..2).try_fold(x, |x, axis| neighbours(g, x, axis + 1, &taps[axis], sides[axis]))?;
        if is_bytes {
            term = g.cast(term, Scalar::F32)?;
            term = g.with_float(Op::Add, term, 128.0)?;
        }
        for (axis, taps) in taps.iter().enumerate() {
            let weights = taps.iter().map(|tap| tap.weights()[sides[axis]]);
            let weights =
                g.constant(Tensor::from_floats(TensorType::new(&[taps.len()], Scalar::F32), weights));
            let weights = g.along(weights, axis + 1, 4)?;
            term = g.binary(Op::MUL, term, weights)?;
        }
        Ok(term)
    };
    let mut sum = corner(g, [0, 0])?;
    for sides in [[1, 0], [0, 1], [1, 1]] {
        let term = corner(g, sides)?;
        sum = g.binary(Op::Add, sum, term)?;
    }
    if !is_bytes {
        return Ok(sum);
    }
    let raised = g.with_float(Op::Add, sum, 0.5)?;
    let whole = g.unary(Op::Floor, raised)?;
    let signed = g.with_float(Op::Sub, whole, 128.0)?;
    g.cast(signed, Scalar::I8)
}

/// The row or column on one side of each tap.
fn neighbours(g: &mut Writer, x: Value, axis: usize, taps: &[Tap], side: usize) -> Result<Value> {
    let indices = g.list_of(Scalar::I32, taps.iter().map(|tap| [tap.low, tap.high][side]));
    g.take(x, indices, axis, 0)
}
