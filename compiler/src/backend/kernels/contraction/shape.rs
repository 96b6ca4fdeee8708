//! A convolution or a matrix product as plain data: all that the choice of its method depends on.

use smallvec::SmallVec;
use tosaka_ir::{Op, Scalar, TensorType};

use super::pixel_folding::{MOST_PIXELS, suits_folding};
use super::weights::zero_points;
use crate::backend::formula::lane_type;
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::window::{Axis, Window};
use crate::backend::kernels::{Anchor, Kernel, Narrow, Operand, WeightBounds};
use crate::backend::target::{Isa, OneLane};
use crate::backend::view::{Storage, View};

/// The mean magnitude that trained 8-bit weights seldom exceed.
const USUAL_WEIGHT: i64 = 40;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Contraction {
    pub(super) kind: Kind,
    pub(super) window: Window,
    /// Of the result.
    pub(super) channels: usize,
    /// The products in each sum.
    pub(super) depth: usize,
    pub(super) input: Scalar,
    pub(super) input_zp: i64,
    pub(super) accumulator: Scalar,
    /// The instructions that finish one vector of sums.
    pub(super) epilogue: usize,
    /// Whether the target's own lanes can do that. If not, plain scalars do.
    finishes_on_target: bool,
    /// The numbers of neighbouring pixels that could be taken as one. The first is 1.
    pub(super) foldings: SmallVec<[usize; 8]>,
    pub(super) output_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A convolution or a matrix product with constant weights.
    Dense(WeightBounds),
    /// The plan repeats each input channel beforehand, so the depth multiplier is one.
    Depthwise(WeightBounds),
    /// A matrix product whose right side is packed at run time.
    Matmul { element: Scalar, zero_point: i64 },
    /// Three dimensions, weights that are only known at run time, or windows that are mostly padding.
    Irregular,
}

impl Contraction {
    /// That of a planned kernel, if it is one.
    pub fn of(kernel: &Kernel, isa: &'static dyn Isa) -> Option<Self> {
        let (anchor, finishing) = (kernel.anchor.as_ref()?, kernel.lanes_on(isa));
        zero_points(&anchor.op)?;
        let suits = |pixels| suits_folding(kernel, anchor.channels(), pixels, finishing.width());
        let shape = Self::new(anchor, kernel.formula.accumulator_lane(), (isa, kernel.suits(isa)), suits);
        Some(Self {
            epilogue: Epilogue::cost(finishing, kernel),
            output_bytes: kernel.output.element.bytes(),
            ..shape
        })
    }

    /// That of an op which the e-graph prices. Its operands are taken to be contiguous, and constant weights to be
    /// like trained ones. `epilogue` counts the instructions that make an `output` of each vector of sums.
    pub fn expected(
        (op, result): (&Op, &TensorType),
        operands: &[tosaka_passes::Operand],
        (epilogue, output): (usize, Scalar),
        isa: &'static dyn Isa,
    ) -> Self {
        let computed = |ty: &TensorType| {
            ty.with_element(if ty.element.is_float() { lane_type(ty.element) } else { ty.element })
        };
        let (mut input, weights) = (computed(operands[0].ty), computed(operands[1].ty));
        let is_constant = operands[1].is_constant && !(matches!(op, Op::Matmul(_)) && weights.shape[0] > 1);
        if is_constant && matches!(op, Op::DepthwiseConv2d(_)) {
            input.shape[3] *= weights.shape[3];
        }
        let operands = [input, weights].map(|ty| Operand { view: View::whole(Storage::Input(0), &ty), ty });
        let mut anchor = Anchor {
            op: op.clone(),
            operands: operands.into(),
            result: result.clone(),
            edges: None,
            weights: None,
            routine: None,
        };
        let [input, weight] = [0, 1].map(|index| anchor.operands[index].ty.element);
        let has_zero_point = zero_points(op).is_some_and(|[_, weight_zp]| weight_zp != 0);
        let (element, greatest) = match weight {
            Scalar::I4 | Scalar::I8 if !has_zero_point => (Scalar::I8, 127),
            Scalar::I4 | Scalar::I8 => (Scalar::I16, 255),
            Scalar::I16 => (weight, 32767),
            _ => (weight, 0),
        };
        let greatest_total = (anchor.depth() as i64).saturating_mul(greatest * USUAL_WEIGHT / 127);
        let narrow = (weight == Scalar::I4 && !has_zero_point).then_some(Narrow::Nibbles { by_type: true });
        let greatest_pair = if narrow.is_some() { 16 } else { 2 * greatest };
        anchor.weights =
            is_constant.then_some(WeightBounds { element, greatest, greatest_total, greatest_pair, narrow });
        let fits = input == Scalar::I16 && is_constant && greatest_total < 1 << 16;
        let accumulator = if fits { Scalar::I32 } else { lane_type(result.element) };
        let in_vectors = accumulator.bytes() == 4;
        let shape = Self::new(&anchor, accumulator, (isa, in_vectors), |_| true);
        Self { epilogue, output_bytes: output.bytes(), ..shape }
    }

    fn new(
        anchor: &Anchor,
        accumulator: Scalar,
        (isa, finishes_on_target): (&dyn Isa, bool),
        suits: impl Fn(usize) -> bool,
    ) -> Self {
        let width = if finishes_on_target { isa.width() } else { 1 };
        let (input, channels) = (anchor.operands[0].ty.element, anchor.channels());
        let (kind, window) = geometry(anchor);
        let line = match kind {
            // A zero weight would turn a neighbour's infinity into NaN.
            Kind::Dense(_) if !input.is_float() => window.folding_axis().output,
            Kind::Depthwise(_) if window.columns.stride == 1 => window.columns.output,
            _ => 1,
        };
        let folds =
            |&pixels: &usize| !channels.is_multiple_of(width) && line.is_multiple_of(pixels) && suits(pixels);
        Self {
            kind,
            window,
            channels,
            depth: anchor.depth(),
            input,
            input_zp: zero_points(&anchor.op).map_or(0, |[input_zp, _]| input_zp),
            accumulator,
            epilogue: 0,
            finishes_on_target,
            foldings: [1].into_iter().chain((2..=MOST_PIXELS).filter(folds)).collect(),
            output_bytes: 0,
        }
    }

    /// What the epilogue is written with.
    pub(super) fn finishing(&self, isa: &'static dyn Isa) -> &'static dyn Isa {
        if self.finishes_on_target { isa } else { &OneLane }
    }

    pub(super) fn pixels(&self) -> usize {
        let Window { images, rows, columns, .. } = self.window;
        images.output * rows.output * columns.output
    }

    pub(super) fn outputs(&self) -> usize {
        self.pixels() * self.channels
    }
}

pub(super) fn geometry(anchor: &Anchor) -> (Kind, Window) {
    let (input, weights) = (&anchor.operands[0], &anchor.operands[1].ty);
    let (kind, window) = match (&anchor.op, anchor.weights) {
        (Op::Conv2d(conv), Some(bounds)) => {
            (Kind::Dense(bounds), Window::of_conv(anchor, conv, &weights.shape[1..3]))
        }
        (Op::DepthwiseConv2d(conv), Some(bounds)) => {
            (Kind::Depthwise(bounds), Window::of_conv(anchor, conv, &weights.shape[..2]))
        }
        (Op::Matmul(matmul), bounds) => {
            let ([batch, rows, depth], [batch_pitch, row_pitch, _]) = (input.ty.dims(), input.strides());
            let (images, rows) = (Axis::plain(batch, batch_pitch), Axis::plain(rows, row_pitch));
            let window = Window { images, rows, columns: Axis::plain(1, depth as i64), channels: depth };
            let packed = Kind::Matmul { element: weights.element, zero_point: matmul.b_zp };
            return (bounds.map_or(packed, Kind::Dense), window);
        }
        _ => return irregular(anchor),
    };
    if window.is_mostly_padding() { irregular(anchor) } else { (kind, window) }
}

/// Only the number of pixels counts, and the channels that each tap reads.
fn irregular(anchor: &Anchor) -> (Kind, Window) {
    let is_depthwise = matches!(anchor.op, Op::DepthwiseConv2d(_));
    let channels = anchor.operands[0].ty.shape.last().copied().filter(|_| !is_depthwise).unwrap_or(1);
    let (one, pixels) = (Axis::plain(1, 0), anchor.result.count() / anchor.channels());
    (Kind::Irregular, Window { images: one, rows: Axis::plain(pixels, 0), columns: one, channels })
}
