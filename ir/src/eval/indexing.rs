//! Ops that read or write at computed positions.

use super::Fault;
use super::element::{Element, load, store};
use super::layout::{overwrite, rearrange};
use crate::op::{Resize, ResizeMode};
use crate::{Tensor, TensorType};

pub fn gather(values: &Tensor, indices: &Tensor, ty: &TensorType) -> Result<Tensor, Fault> {
    Ok(values.select(&ty.shape, indexed_elements(values, indices)?))
}

/// Of several writes to one row, the last stays.
pub fn scatter(values: &Tensor, indices: &Tensor, updates: &Tensor) -> Result<Tensor, Fault> {
    Ok(overwrite(values, indexed_elements(values, indices)?, updates))
}

/// The row-major indices of every element in the rows of `values` that `indices` name.
fn indexed_elements(values: &Tensor, indices: &Tensor) -> Result<Vec<usize>, Fault> {
    let [_, rows, channels] = values.ty().dims();
    let mut elements = Vec::new();
    for (position, index) in indices.ints().enumerate() {
        let row = usize::try_from(index)
            .ok()
            .filter(|&row| row < rows)
            .ok_or(Fault::IndexOutOfRange { index, rows })?;
        let batch = position / indices.shape()[1];
        let start = (batch * rows + row) * channels;
        elements.extend(start..start + channels);
    }
    Ok(elements)
}

pub fn resize<T: Element>(resize: &Resize, input: &Tensor, ty: &TensorType) -> Tensor {
    let taps = [0, 1].map(|axis| resize_taps(resize, axis, input.shape()[axis + 1], ty.shape[axis + 1]));
    match resize.mode {
        ResizeMode::Bilinear => bilinear::<T>(&taps, input, ty),
        ResizeMode::Nearest => rearrange(input, &ty.shape, |axis, index| match axis {
            1 | 2 => (axis, taps[axis - 1][index].nearest()),
            _ => (axis, index),
        }),
    }
}

/// Integer results are left multiplied by the unit of each axis.
fn bilinear<T: Element>([rows, columns]: &[Vec<ResizeTap>; 2], input: &Tensor, ty: &TensorType) -> Tensor {
    let [batches, height, width, channels] = input.ty().dims();
    let input = load::<T>(input);
    let mut output = Vec::with_capacity(ty.count());
    for batch in 0..batches {
        for row in rows {
            for column in columns {
                output.extend((0..channels).map(|channel| {
                    let at = |y, x| input[((batch * height + y) * width + x) * channels + channel];
                    row.blend(|y| column.blend(|x| at(y, x)))
                }));
            }
        }
    }
    store(ty, output)
}

/// Where an output row or column lies in the input: `fraction / unit` of the way from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResizeTap {
    pub low: usize,
    pub high: usize,
    pub fraction: i64,
    /// The numerator of the scale along this axis.
    pub unit: i64,
}

impl ResizeTap {
    pub fn nearest(self) -> usize {
        if 2 * self.fraction >= self.unit { self.high } else { self.low }
    }

    fn blend<T: Element>(self, value_at: impl Fn(usize) -> T) -> T {
        let weighted = |index, weight| value_at(index).times(T::fraction(weight, self.unit));
        weighted(self.low, self.unit - self.fraction).plus(weighted(self.high, self.fraction))
    }
}

/// The tap of each output row (`axis` 0) or column (`axis` 1). Past the input's edge, the edge repeats.
pub fn resize_taps(
    resize: &Resize,
    axis: usize,
    input_extent: usize,
    output_extent: usize,
) -> Vec<ResizeTap> {
    let (unit, step) = (resize.scale[2 * axis], resize.scale[2 * axis + 1]);
    let inside = |index: i64| (index.max(0) as usize).min(input_extent - 1);
    let tap = |output: usize| {
        let position = output as i64 * step + resize.offset[axis];
        let (index, fraction) = (position.div_euclid(unit), position.rem_euclid(unit));
        // A neighbour with no weight is not read, so a NaN there stays where it is.
        ResizeTap { low: inside(index), high: inside(index + i64::from(fraction > 0)), fraction, unit }
    };
    (0..output_extent).map(tap).collect()
}

/// How often each row and each column is repeated, if that is all that a resize does.
pub fn resize_repeats(resize: &Resize, input: &TensorType, result: &TensorType) -> Option<[usize; 2]> {
    let along = |axis: usize| {
        let (from, to) = (input.shape[axis + 1], result.shape[axis + 1]);
        let taps = resize_taps(resize, axis, from, to).into_iter().map(ResizeTap::nearest);
        (to.is_multiple_of(from) && taps.eq((0..to).map(|index| index / (to / from)))).then_some(to / from)
    };
    (resize.mode == ResizeMode::Nearest && input.element == result.element)
        .then(|| Some([along(0)?, along(1)?]))?
}
