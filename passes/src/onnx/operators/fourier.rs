//! Fourier transforms, and the windows for them. A last axis of 2 holds the parts of a complex number.

use std::f64::consts::TAU;

use tosaka_ir::op::Fft;
use tosaka_ir::{Op, OpBuilder, Scalar, TensorType, Value};

use super::{Operator, one};
use crate::foreign::iota;
use crate::onnx::read::{axis, extent};
use crate::onnx::{Result, Writer, require, unsupported};

const BY_MATRIX: &str =
    "A length that is no power of two takes a product of matrices, and may be up to 4,096.";
const OF_WINDOW: &str = "output_datatype periodic";

pub(super) const OPERATORS: &[Operator] = &[
    one("BlackmanWindow", OF_WINDOW, |g| cosine_window(g, [0.42, 0.5, 0.08])),
    one("DFT", "axis inverse onesided", dft).note(BY_MATRIX),
    one("HammingWindow", OF_WINDOW, |g| cosine_window(g, [25.0 / 46.0, 21.0 / 46.0, 0.0])),
    one("HannWindow", OF_WINDOW, |g| cosine_window(g, [0.5, 0.5, 0.0])),
    one("STFT", "onesided", short_time).note(BY_MATRIX),
];

fn cosine_window(g: &mut Writer, [level, first, second]: [f64; 3]) -> Result<Value> {
    let size = extent(g.single(0, "size", None)?, 1, "size")?;
    let step = TAU / (size - usize::from(!g.flag("periodic", true)?)) as f64;
    let height = |place: usize| {
        level - first * libm::cos(step * place as f64) + second * libm::cos(2.0 * step * place as f64)
    };
    g.tabulate(&[size], g.element("output_datatype", Some(Scalar::F32))?, height)
}

fn dft(g: &mut Writer) -> Result<Value> {
    let x = g.input(0)?;
    let (shape, default) = (g.ranked(x, 2, "the input")?, if g.opset()? < 20 { 1 } else { -2 });
    let (axis, last) = (axis(g.single(2, "axis", Some(default))?, shape.len())?, shape.len() - 2);
    require(axis <= last, "the last axis holds the parts of a number")?;
    let length = extent(g.single(1, "dft_length", Some(shape[axis] as i64))?, 1, "dft_length")?;
    let (is_inverse, is_halved) = (g.flag("inverse", false)?, g.flag("onesided", false)?);
    if is_inverse && is_halved {
        return Err(unsupported("the inverse of a one-sided transform"));
    }
    let lines = g.window_of(x, axis, 0, length).and_then(|x| g.move_axis(x, axis, last))?;
    transform(g, lines, is_inverse, is_halved).and_then(|spectra| g.move_axis(spectra, last, axis))
}

fn short_time(g: &mut Writer) -> Result<Value> {
    let (signal, step, window) =
        (g.input(0)?, extent(g.single(1, "frame_step", None)?, 1, "frame_step")?, g.optional(2)?);
    let signal = if g.ty(signal).rank() == 2 { g.stack(&[signal], 2)? } else { signal };
    let [_, samples, _] = g.dims(signal, "the signal")?;
    let length = extent(
        g.single(3, "frame_length", window.map(|window| g.ty(window).count() as i64))?,
        1,
        "frame_length",
    )?;
    let count = samples.checked_sub(length).ok_or("the signal is shorter than a frame")? / step + 1;
    let offsets = [iota(g, count, 0, 2)?, iota(g, length, 1, 2)?];
    let places = g.formula(offsets, |[frame, sample]| frame * step as f64 + sample)?;
    let mut frames = g.take(signal, places, 1, 0)?;
    if let Some(window) = window {
        frames = g.along(window, 2, 4).and_then(|window| g.binary(Op::MUL, frames, window))?;
    }
    transform(g, frames, false, g.flag("onesided", true)?)
}

/// Along the axis before the last.
fn transform(g: &mut Writer, x: Value, is_inverse: bool, is_halved: bool) -> Result<Value> {
    let TensorType { mut shape, element } = g.ty(x).clone();
    let (last, length) = (shape.len() - 1, shape[shape.len() - 2]);
    require(shape[last] <= 2 && element.is_float(), "the last axis must hold one or two floats")?;
    let (rows, kept) = (shape[..last - 1].iter().product(), if is_halved { length / 2 + 1 } else { length });
    let part =
        |g: &mut Writer, index| g.pick(x, last, index).and_then(|part| g.reshape(part, &[rows, 1, length]));
    let (real, imaginary) = (part(g, 0)?, (shape[last] == 2).then(|| part(g, 1)).transpose()?);
    let parts = if !length.is_power_of_two() {
        by_matrix(g, real, imaginary, kept, is_inverse)?
    } else if imaginary.is_none() && is_halved {
        g.site.node(Op::Rfft2d, &[real], &vec![TensorType::new(&[rows, 1, kept], element); 2])?
    } else {
        let imaginary = imaginary.map_or_else(|| g.filled(&[rows, 1, length], element, 0), Ok)?;
        g.site.node(
            Op::Fft2d(Fft { inverse: is_inverse }),
            &[real, imaginary],
            &vec![g.ty(real).clone(); 2],
        )?
    };
    (shape[last - 1], shape[last]) = (kept, 2);
    let spectra = g
        .stack(&parts, 3)
        .and_then(|all| g.slice_axis(all, 2, 0, kept))
        .and_then(|part| g.reshape(part, &shape))?;
    g.times(spectra, if is_inverse { 1.0 / length as f64 } else { 1.0 })
}

fn by_matrix(
    g: &mut Writer,
    real: Value,
    imaginary: Option<Value>,
    kept: usize,
    is_inverse: bool,
) -> Result<Vec<Value>> {
    let (length, element) = (g.ty(real).shape[2], g.ty(real).element);
    let turn = if is_inverse { TAU } else { -TAU } / length as f64;
    let [cosines, sines] = [libm::cos, libm::sin].map(|function| {
        g.tabulate(&[length, kept], element, |index| {
            function(turn * (index / kept * (index % kept) % length) as f64)
        })
    });
    let (cosines, sines) = (cosines?, sines?);
    let mut parts = vec![g.matmul(real, cosines)?, g.matmul(real, sines)?];
    if let Some(imaginary) = imaginary {
        for (part, (op, matrix)) in parts.iter_mut().zip([(Op::Sub, sines), (Op::Add, cosines)]) {
            *part = g.matmul(imaginary, matrix).and_then(|other| g.binary(op, *part, other))?;
        }
    }
    Ok(parts)
}
