//! Pools. What TOSA's own cannot do is put together from strided slices.

use tosaka_ir::op::{AvgPool, MaxPool, NanMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Shape, Value, row_major_strides};

use super::convolution::accumulator;
use super::reduce::reduced;
use super::window::{Window, each, padding};
use super::{Operator, any, one};
use crate::foreign::iota;
use crate::onnx::read::extents;
use crate::onnx::{Result, Results, Writer, all, require};

pub(super) const OPERATORS: &[Operator] = &[
    one("AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides", |g| {
        g.input(0).and_then(|x| average_pool(g, x))
    }),
    one("GlobalAveragePool", "", |g| g.input(0).and_then(|x| global_average(g, x))),
    one("GlobalLpPool", "p", |g| norm(g, |g, powers| g.sum(powers, &spatial_axes(g, powers)))),
    one("GlobalMaxPool", "", |g| g.input(0).and_then(|x| g.greatest(x, &spatial_axes(g, x)))),
    one("LpPool", "auto_pad ceil_mode dilations kernel_shape p pads strides", |g| {
        norm(g, |g, powers| by_taps(g, powers, &windows(g, powers)?, Op::Add, Number::float(0.0)))
    }),
    any("MaxPool", "auto_pad ceil_mode dilations kernel_shape pads storage_order strides", max_pool),
];

/// Each of them becomes several ops.
const MAX_TAPS: usize = 4096;

fn spatial_axes(g: &Writer, x: Value) -> Shape {
    (2..g.ty(x).rank()).collect()
}

fn windows(g: &Writer, x: Value) -> Result<Vec<Window>> {
    g.windows(x, &extents(&g.ints("kernel_shape")?, "kernel_shape")?)
}

fn suits_tosa(windows: &[Window]) -> bool {
    windows.len() <= 2
        && windows
            .iter()
            .all(|window| window.dilation == 1 && window.reached_pad().iter().all(|&pad| pad < window.taps))
}

fn max_pool(g: &mut Writer) -> Result<Results> {
    let input = g.input(0)?;
    let (ty, x) = (g.ty(input).clone(), g.signed(input)?);
    let (windows, element) = (windows(g, x)?, g.ty(x).element);
    let lowest =
        if element.is_float() { Number::float(f64::NEG_INFINITY) } else { Number::Int(element.min_int()) };
    let greatest = if suits_tosa(&windows) {
        let (pixels, windows) = g.pixels(x, &windows)?;
        let (kernel, stride) = (each(&windows, |window| window.taps), each(&windows, |window| window.stride));
        let pooled = g.unary(
            Op::MaxPool2d(MaxPool { kernel, stride, pad: padding(&windows), nan_mode: NanMode::Propagate }),
            pixels,
        )?;
        g.channels_first(pooled, ty.rank())?
    } else {
        by_taps(g, x, &windows, Op::MAXIMUM, lowest)?
    };
    let places =
        (g.output_count() > 1).then(|| first_places(g, x, greatest, &windows, lowest)).transpose()?;
    Ok(all([g.site.with_sign(greatest, ty.element)?].into_iter().chain(places)))
}

/// What each tap of the window along `axis` sees.
fn taps(g: &mut Writer, x: Value, axis: usize, window: Window, fill: Number) -> Result<Vec<Value>> {
    require(window.taps <= MAX_TAPS, &format!("this window may have at most {MAX_TAPS} taps"))?;
    let padded = g.pad_axis(x, axis, window.reached_pad(), fill)?;
    (0..window.taps)
        .map(|tap| g.slice_strided(padded, axis, tap * window.dilation, window.stride, window.count))
        .collect()
}

/// Combines each window's elements with `op`, one axis after another.
fn by_taps(g: &mut Writer, mut x: Value, windows: &[Window], op: Op, fill: Number) -> Result<Value> {
    for (axis, &window) in (2..).zip(windows) {
        let taps = taps(g, x, axis, window, fill)?;
        x = taps[1..].iter().try_fold(taps[0], |total, &tap| g.binary(op.clone(), total, tap))?;
    }
    Ok(x)
}

/// The index in all of `x` of the first element of each window that is its `greatest`.
fn first_places(
    g: &mut Writer,
    x: Value,
    greatest: Value,
    windows: &[Window],
    lowest: Number,
) -> Result<Value> {
    let (shape, by_columns) = (g.shape(x), g.flag("storage_order", false)?);
    let count = windows.iter().fold(1, |count: usize, window| count.saturating_mul(window.taps));
    require(count <= MAX_TAPS, &format!("with indices, a window may have at most {MAX_TAPS} taps"))?;
    let (mut places, mut strides) = (g.number(Scalar::I32, 0.0), row_major_strides(&shape));
    for axis in 0..shape.len() {
        if by_columns && axis >= 2 {
            strides[axis] = shape[2..axis].iter().product();
        }
        let own = iota(g, shape[axis], axis, shape.len())?;
        places = g.formula([places, own], |[places, own]| places + own * strides[axis] as f64)?;
    }
    let mut seen = vec![(x, places)];
    for (axis, &window) in (2..).zip(windows) {
        for (values, places) in std::mem::take(&mut seen) {
            seen.extend(taps(g, values, axis, window, lowest)?.into_iter().zip(taps(
                g,
                places,
                axis,
                window,
                Number::Int(-1),
            )?));
        }
    }
    let first = seen.iter().rev().try_fold(seen[0].1, |later, &(values, places)| {
        g.formula([values, greatest, places, later], |[values, greatest, places, later]| {
            (values.equals(greatest) & places.at_least(0.0)).select(places, later)
        })
    })?;
    g.cast(first, Scalar::I64)
}

pub(super) fn average_pool(g: &mut Writer, mut x: Value) -> Result<Value> {
    let (mut windows, element, zero) = (windows(g, x)?, g.ty(x).element, Number::float(0.0));
    require(element.is_float(), "the input must be float")?;
    if g.flag("count_include_pad", false)? {
        x = g.pad(
            x,
            &Vec::from_iter([[0; 2]; 2].into_iter().chain(windows.iter().map(|window| window.pad))),
            zero,
        )?;
        for window in &mut windows {
            window.extent += std::mem::take(&mut window.pad).iter().sum::<usize>();
        }
    }
    if suits_tosa(&windows) {
        let (pixels, windows) = g.pixels(x, &windows)?;
        let (kernel, stride) = (each(&windows, |window| window.taps), each(&windows, |window| window.stride));
        let pooled = average_2d(g, pixels, kernel, stride, padding(&windows))?;
        return g.channels_first(pooled, g.ty(x).rank());
    }
    let ones = g.filled(&[&[1, 1], &g.shape(x)[2..]].concat(), element, 1)?;
    let [sums, counts] = [x, ones].map(|x| by_taps(g, x, &windows, Op::Add, zero));
    g.divide(sums?, counts?)
}

fn average_2d(g: &mut Writer, pixels: Value, kernel: Shape, stride: Shape, pad: Shape) -> Result<Value> {
    let acc_type = accumulator(g.ty(pixels).element);
    g.unary(Op::AvgPool2d(AvgPool { input_zp: 0, output_zp: 0, kernel, stride, pad, acc_type }), pixels)
}

pub(super) fn global_average(g: &mut Writer, x: Value) -> Result<Value> {
    average(g, x, &spatial_axes(g, x))
}

/// The mean along the sorted `axes`, which stay. It is a pool for pictures, and where that gives it an integer form.
pub(super) fn average(g: &mut Writer, x: Value, axes: &[usize]) -> Result<Value> {
    let ty = g.ty(x).clone();
    let is_stored = g.stored_element(x).is_some();
    let pixels = match *axes {
        _ if !ty.element.is_float() => return g.mean(x, axes),
        [2, 3] if ty.rank() == 4 => g.channels_last(x)?,
        [first, ..] if is_stored && axes.iter().copied().eq(first..first + axes.len()) => {
            let parts =
                [&ty.shape[..first], &[], &ty.shape[first..][..axes.len()], &ty.shape[first + axes.len()..]];
            g.reshape(x, &parts.map(|part| part.iter().product()))?
        }
        _ => return g.mean(x, axes),
    };
    let pooled = average_2d(g, pixels, g.shape(pixels)[1..3].into(), [1; 2][..].into(), [0; 4][..].into())?;
    g.reshape(pooled, &reduced(&ty.shape, axes, true))
}

fn norm(g: &mut Writer, sum: fn(&mut Writer, Value) -> Result<Value>) -> Result<Value> {
    let (x, power) = (g.input(0)?, g.size("p", 2)? as f64);
    g.formula([x], |[x]| x.abs().combine(Op::Pow, power).then(sum).combine(Op::Pow, 1.0 / power))
}
