//! What convolutions and matrix products share: the bounds of their sums, and their constant operands.

use tosaka_ir::{Number, Op, Scalar, Tensor, TensorType};

use super::Core;
use super::epilogue::Tile;
use super::staging::Encoding;
use super::window::Window;
use crate::backend::code::{Builder, Expr};
use crate::backend::formula::{Range, lane_type};
use crate::backend::target::{Isa, Product};

/// The lanes in which a core's results reach the formula, and their range: for each channel, or one for all.
/// A contraction's result includes its bias only if that is a constant.
pub fn accumulator(core: &Core) -> (Scalar, Vec<Range>) {
    let (element, input) = (core.result.element, core.operands[0].ty.element);
    if element.is_float() {
        return (lane_type(element), vec![Range::only(0)]);
    }
    let centred = |element: Scalar, zero_point: i64| {
        Range::new(element.min_int() - zero_point, element.max_int() - zero_point)
    };
    let ranges = match (&core.op, zero_points(&core.op)) {
        (_, Some([input_zp, weight_zp])) => match Weights::of(core) {
            Some(weights) => weights.bound(centred(input, input_zp)),
            None => {
                let depth = core.multiply_accumulates() / core.result.count() as u64;
                let product = centred(input, input_zp).magnitude()
                    * centred(core.operands[1].ty.element, weight_zp).magnitude();
                let (sum, bias) =
                    (product * i128::from(depth), Range::spanning(bias(core).map(Number::to_i64)));
                vec![Range::new(bias.low - sum, bias.high + sum)]
            }
        },
        (Op::Resize(resize), _) if input != element => {
            let unit = i128::from(resize.scale[0] * resize.scale[2]);
            vec![Range::new(i128::from(input.min_int()) * unit, i128::from(input.max_int()) * unit)]
        }
        _ => vec![Range::of(element)],
    };
    (if Range::around(&ranges).fits(Scalar::I32) { Scalar::I32 } else { lane_type(element) }, ranges)
}

/// Of the input and of the weights, if `op` is a contraction.
fn zero_points(op: &Op) -> Option<[i64; 2]> {
    match op {
        Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
            Some([conv.input_zp, conv.weight_zp])
        }
        Op::Matmul(matmul) => Some([matmul.a_zp, matmul.b_zp]),
        _ => None,
    }
}

/// The constant bias of each channel, or zeros.
pub fn bias(core: &Core) -> impl Iterator<Item = Number> + use<> {
    let known = core.operands.get(2).and_then(|bias| bias.view.to_tensor());
    let zero = Number::of(core.result.element, 0);
    (0..core.channels())
        .map(move |channel| known.as_ref().map_or(zero, |bias| bias.get(channel % bias.ty().count())))
}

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
    pub fn of(core: &Core) -> Option<Self> {
        let (operand, channels) = (&core.operands[1], core.channels());
        let depth = operand.ty.count() / channels;
        let (channel_stride, depth_stride) = match core.op {
            Op::Matmul(_) if operand.ty.shape[0] > 1 => return None,
            Op::Matmul(_) | Op::DepthwiseConv2d(_) => (1, channels),
            _ => (depth, 1),
        };
        let (tensor, [_, zero_point]) = (operand.view.to_tensor()?, zero_points(&core.op)?);
        Some(Self { tensor, zero_point, depth, channel_stride, depth_stride, bias: bias(core).collect() })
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
        let (axis, inputs, channels) = (window.folding_axis(), window.channels, self.bias.len());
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

    /// The greatest magnitude of a weight.
    pub fn greatest(&self) -> i64 {
        self.tensor.ints().map(|weight| (weight - self.zero_point).abs()).max().unwrap_or(0)
    }

    /// The greatest sum of the magnitudes of one channel's weights.
    pub fn greatest_total(&self) -> i64 {
        (0..self.bias.len()).map(|channel| self.row(channel).map(i64::abs).sum()).max().unwrap_or(0)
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
    pub fn initial_sums(&self, encoding: Encoding, accumulator: Scalar) -> Tensor {
        let initial = |(channel, bias): (usize, &Number)| match *bias {
            Number::Int(bias) if encoding.zero != 0 => {
                Number::Int(bias.wrapping_sub(encoding.zero * self.row(channel).sum::<i64>()))
            }
            bias => bias,
        };
        Tensor::from_numbers(
            TensorType::new(&[self.bias.len()], accumulator),
            self.bias.iter().enumerate().map(initial),
        )
    }

    fn row(&self, channel: usize) -> impl Iterator<Item = i64> {
        (0..self.depth).map(move |index| self.get(channel, index).to_i64())
    }

    /// The least and greatest result of each channel that any inputs in `inputs` can give.
    fn bound(&self, inputs: Range) -> Vec<Range> {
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

/// The first channel of each block, as [`Builder::cover`] places them.
pub fn block_starts(channels: usize, block: usize) -> impl Iterator<Item = usize> {
    (0..channels).step_by(block).map(move |start| start.min(channels - block))
}

/// One variable for each vector of a tile, row by row, starting from `initial` or from zero.
pub fn start_sums(
    f: &mut Builder,
    isa: &dyn Isa,
    product: Product,
    tile: &Tile,
    initial: Option<&Expr>,
) -> Vec<Expr> {
    let lane = product.accumulator;
    let start = |(first, count): (usize, usize)| {
        let value = match initial {
            Some(initial) => isa.load(f, initial + (&tile.channels.start + first), count, lane),
            None => isa.splat(Expr::of(lane, 0)),
        };
        f.bind("start", value)
    };
    let row: Vec<Expr> = tile.channels.vectors(isa.width()).map(start).collect();
    (0..tile.rows.count).flat_map(|_| &row).map(|start| f.mutable("sum", start.clone())).collect()
}
