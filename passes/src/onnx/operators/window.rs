//! Where the window of a convolution or a pool goes, and the order of axes in which TOSA slides it.

use tosaka_ir::{OpBuilder, Shape, Value};

use crate::onnx::read::{extent, extents};
use crate::onnx::{Result, Writer, require, unsupported};

/// A window along one spatial axis.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    pub pad: [usize; 2],
    /// Of the input.
    pub extent: usize,
    /// The number of its places.
    pub count: usize,
}

impl Window {
    const UNIT: Self = Self { taps: 1, stride: 1, dilation: 1, pad: [0; 2], extent: 1, count: 1 };

    pub fn span(self) -> usize {
        (self.taps - 1) * self.dilation + 1
    }

    /// How far the last place reaches past the input, or short of it if negative.
    pub fn overhang(self) -> i64 {
        ((self.count - 1) * self.stride + self.span()) as i64 - (self.pad[0] + self.extent) as i64
    }

    /// The padding that some place reaches.
    pub fn reached_pad(self) -> [usize; 2] {
        [self.pad[0], self.overhang().max(0) as usize]
    }
}

impl Writer<'_, '_, '_> {
    /// An attribute with a positive number for each of `count` axes.
    pub(super) fn steps(&self, name: &str, count: usize) -> Result<Shape> {
        let steps =
            if self.has(name) { extents(&self.ints(name)?, name)? } else { Shape::from_elem(1, count) };
        require(steps.len() == count, &format!("'{name}' must have {count} numbers"))?;
        Ok(steps)
    }

    pub(super) fn pads(&self, count: usize) -> Result<Vec<[usize; 2]>> {
        let pads = if self.has("pads") { self.ints("pads")? } else { vec![0; 2 * count] };
        require(pads.len() == 2 * count, "'pads' must have two amounts for each spatial axis")?;
        (0..count)
            .map(|axis| Ok([extent(pads[axis], 0, "pads")?, extent(pads[axis + count], 0, "pads")?]))
            .collect()
    }

    /// For each axis of `x` after its channels.
    pub(super) fn windows(&self, x: Value, kernel: &[usize]) -> Result<Vec<Window>> {
        let (shape, count) = (self.shape(x), kernel.len());
        if count == 0 || shape.len() != count + 2 {
            return Err(format!("a kernel of {kernel:?} does not fit {}", self.ty(x)).into());
        }
        let (strides, dilations, pads) =
            (self.steps("strides", count)?, self.steps("dilations", count)?, self.pads(count)?);
        let place = |axis: usize| {
            let (taps, stride, dilation, extent) =
                (kernel[axis], strides[axis], dilations[axis], shape[axis + 2]);
            let mut window = Window { taps, stride, dilation, pad: pads[axis], extent, count: 0 };
            let total = ((extent - 1) / stride * stride + window.span()).saturating_sub(extent);
            window.pad = match self.word("auto_pad", "NOTSET")? {
                "NOTSET" | "" => window.pad,
                "VALID" => [0; 2],
                "SAME_UPPER" => [total / 2, total - total / 2],
                "SAME_LOWER" => [total - total / 2, total / 2],
                other => return Err(unsupported(format!("the padding {other:?}"))),
            };
            let slack = if self.flag("ceil_mode", false)? { stride - 1 } else { 0 };
            let room = (extent + window.pad[0] + window.pad[1] + slack).checked_sub(window.span());
            let room = room
                .ok_or_else(|| format!("the window of {} is larger than the padded input", window.span()))?;
            // Rounding up adds no place that starts after the input.
            let starts_outside = slack > 0 && room / stride * stride >= extent + window.pad[0];
            window.count = (room / stride + 1 - usize::from(starts_outside)).max(1);
            Ok(window)
        };
        (0..count).map(place).collect()
    }

    /// `[N,C,..]` as `[N,..,C]`, with a height of 1 if there is only one spatial axis.
    pub(super) fn channels_last(&mut self, x: Value) -> Result<Value> {
        match self.shape(x)[..] {
            [batch, channels, length] => self.shuffle(x, &[batch, channels, 1, length], &[0, 2, 3, 1]),
            ref shape => self.move_axis(x, 1, shape.len() - 1),
        }
    }

    /// Undoes [`Self::channels_last`] for a tensor of that `rank`.
    pub(super) fn channels_first(&mut self, x: Value, rank: usize) -> Result<Value> {
        let moved = self.move_axis(x, self.ty(x).rank() - 1, 1)?;
        if rank == 3 { self.pick(moved, 2, 0) } else { Ok(moved) }
    }

    /// [`Self::channels_last`] without the pixels that no window reaches, which TOSA does not allow.
    pub(super) fn pixels(&mut self, x: Value, windows: &[Window]) -> Result<(Value, Vec<Window>)> {
        let windows: Vec<_> =
            (windows.len() == 1).then_some(Window::UNIT).iter().chain(windows).copied().collect();
        let pixels = self.channels_last(x)?;
        let mut used = self.shape(pixels);
        for (extent, window) in used[1..].iter_mut().zip(&windows) {
            *extent = extent.saturating_sub((-window.overhang()).max(0) as usize);
        }
        Ok((self.slice(pixels, &vec![0; used.len()], &used)?, windows))
    }
}

pub(super) fn each(windows: &[Window], field: fn(&Window) -> usize) -> Shape {
    windows.iter().map(field).collect()
}

pub(super) fn padding(windows: &[Window]) -> Shape {
    windows.iter().flat_map(|window| window.reached_pad()).collect()
}
