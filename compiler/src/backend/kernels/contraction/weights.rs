//! The constant weights of a contraction, whatever their order in the op.

use tosaka_ir::{Number, Op, Scalar, Tensor, TensorType};

use super::weight_code::WeightCode;
use crate::backend::code::range::Range;
use crate::backend::formula::lane_type;
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::{Anchor, Narrow, WeightBounds};

/// Fewer weights save less than the code that unpacks them takes.
const LEAST_PACKED: usize = 1024;

/// Constant weights without their zero point, as a matrix of output channels by depth.
#[derive(Clone)]
pub struct Weights {
    tensor: Tensor,
    zero_point: i64,
    pub depth: usize,
    channel_stride: usize,
    depth_stride: usize,
    bias: Vec<Number>,
}

impl Weights {
    /// A batch of matrices counts as run-time data.
    pub fn of(anchor: &Anchor) -> Option<Self> {
        let (operand, channels) = (&anchor.operands[1], anchor.channels());
        let depth = operand.ty.count() / channels;
        let (channel_stride, depth_stride) = match anchor.op {
            Op::Matmul(_) if operand.ty.shape[0] > 1 => return None,
            Op::Matmul(_) | Op::DepthwiseConv2d(_) => (1, channels),
            _ => (depth, 1),
        };
        let (tensor, [_, zero_point]) = (operand.view.to_tensor()?, zero_points(&anchor.op)?);
        Some(Self { tensor, zero_point, depth, channel_stride, depth_stride, bias: bias(anchor).collect() })
    }

    /// Of an anchor whose method was chosen for its constant weights.
    pub fn of_constant(anchor: &Anchor) -> Self {
        Self::of(anchor).expect("the weights are constant")
    }

    pub fn channels(&self) -> usize {
        self.bias.len()
    }

    #[inline]
    pub fn get(&self, channel: usize, index: usize) -> Number {
        match self.tensor.get(channel * self.channel_stride + index * self.depth_stride) {
            Number::Int(weight) => Number::Int(weight - self.zero_point),
            float => float,
        }
    }

    /// The weights for [`Window::folded`]: each pixel has its own channels, with zeros outside its own window.
    pub fn folded(&self, window: &Window, pixels: usize) -> Self {
        if pixels == 1 {
            return self.clone();
        }
        let (axis, inputs, channels) = (window.folding_axis(), window.channels, self.channels());
        let depth = self.depth / axis.taps * axis.reach(pixels);
        let weight = |index: usize| {
            let (pixel, channel, position) =
                (index / depth / channels, index / depth % channels, index % depth / inputs);
            let (line, column) = (position / axis.reach(pixels), position % axis.reach(pixels));
            match column.checked_sub(pixel * axis.stride) {
                Some(offset) if offset % axis.dilation == 0 && offset / axis.dilation < axis.taps => {
                    self.get(channel, (line * axis.taps + offset / axis.dilation) * inputs + index % inputs)
                }
                _ => Number::Int(0),
            }
        };
        let ty = TensorType::new(&[pixels * channels * depth], self.element());
        let tensor = Tensor::from_numbers(ty.clone(), (0..ty.count()).map(weight));
        Self {
            tensor,
            zero_point: 0,
            depth,
            channel_stride: depth,
            depth_stride: 1,
            bias: self.bias.repeat(pixels),
        }
    }

    pub fn bounds(&self) -> WeightBounds {
        let (mut greatest, mut greatest_pair, channels) = (0, 0, self.channels());
        let (mut totals, mut previous) = (vec![0; channels], vec![0; channels]);
        if !self.tensor.element().is_float() {
            let channels =
                (0..channels).flat_map(|channel| std::iter::repeat_n(channel, self.channel_stride));
            for (stored, channel) in self.tensor.ints().zip(channels.cycle()) {
                let weight = stored - self.zero_point;
                greatest = greatest.max(weight.abs());
                greatest_pair = greatest_pair.max((weight + previous[channel]).abs());
                (totals[channel], previous[channel]) = (totals[channel] + weight.abs(), weight);
            }
        }
        WeightBounds {
            element: self.element(),
            greatest,
            greatest_total: totals.into_iter().max().unwrap_or(0),
            greatest_pair,
            narrow: self.narrow(),
        }
    }

    fn narrow(&self) -> Option<Narrow> {
        let (stored, is_nibble) =
            (self.tensor.element(), |weight: i64| (-8..8).contains(&(weight - self.zero_point)));
        if stored.is_float() {
            return matches!(WeightCode::narrowest(&self.tensor), WeightCode::Halves { .. })
                .then_some(Narrow::Halves);
        }
        let by_type = stored == Scalar::I4;
        let is_worth_it =
            by_type || (self.tensor.ty().count() >= LEAST_PACKED && self.tensor.as_splat().is_none());
        (is_worth_it && self.tensor.ints().all(is_nibble)).then_some(Narrow::Nibbles { by_type })
    }

    /// The narrowest type that holds every weight.
    pub fn element(&self) -> Scalar {
        match self.tensor.element() {
            float if float.is_float() => lane_type(float),
            Scalar::I4 | Scalar::I8 if self.zero_point == 0 => Scalar::I8,
            _ if Range::spanning(self.tensor.ints().map(|weight| weight - self.zero_point))
                .fits(Scalar::I8) =>
            {
                Scalar::I8
            }
            _ => Scalar::I16,
        }
    }

    /// What each sum starts from: the bias, less what the inputs' zero point will add.
    pub fn initial_sums(&self, input_zp: i64, accumulator: Scalar) -> Tensor {
        let initial = |(channel, bias): (usize, &Number)| match *bias {
            Number::Int(bias) if input_zp != 0 => {
                Number::Int(bias.wrapping_sub(input_zp * self.row(channel).sum::<i64>()))
            }
            bias => bias,
        };
        Tensor::from_numbers(
            TensorType::new(&[self.channels()], accumulator),
            self.bias.iter().enumerate().map(initial),
        )
    }

    /// The sum of each channel's weights.
    pub fn totals(&self) -> Tensor {
        let totals = (0..self.channels()).map(|channel| Scalar::I32.wrap(self.row(channel).sum()));
        Tensor::from_ints(TensorType::new(&[self.channels()], Scalar::I32), totals)
    }

    fn row(&self, channel: usize) -> impl Iterator<Item = i64> {
        (0..self.depth).map(move |index| self.get(channel, index).to_i64())
    }

    /// The least and greatest result of each channel that any inputs in `inputs` can give.
    pub fn bound(&self, inputs: Range) -> Vec<Range> {
        let ranges = self.bias.iter().enumerate().map(|(channel, bias)| {
            let (negative, positive) = self.row(channel).fold((0, 0), |(negative, positive), weight| {
                (negative + weight.min(0), positive + weight.max(0))
            });
            let (bias, negative, positive) =
                (i128::from(bias.to_i64()), i128::from(negative), i128::from(positive));
            Range::spanning([
                bias + negative * inputs.high + positive * inputs.low,
                bias + negative * inputs.low + positive * inputs.high,
            ])
        });
        ranges.collect()
    }
}

/// Of the input and of the weights, if `op` is a contraction.
pub fn zero_points(op: &Op) -> Option<[i64; 2]> {
    match op {
        Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
            Some([conv.input_zp, conv.weight_zp])
        }
        Op::Matmul(matmul) => Some([matmul.a_zp, matmul.b_zp]),
        _ => None,
    }
}

/// The constant bias of each channel, or zeros.
pub fn bias(anchor: &Anchor) -> impl Iterator<Item = Number> + use<> {
    let known = anchor.operands.get(2).and_then(|bias| bias.view.to_tensor());
    let zero = Number::of(anchor.result.element, 0);
    (0..anchor.channels())
        .map(move |channel| known.as_ref().map_or(zero, |bias| bias.get(channel % bias.ty().count())))
}
