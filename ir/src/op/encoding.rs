//! The parameters of the casts between real numbers and integers.
//!
//! An op on quantized types is imported as the same op on floats, between such casts. Rescale insertion
//! removes them all, so they are never compiled.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::RoundingMode;
use super::codec::{Constant, Field, Parameters, Reader, Refusal, Site};
use crate::module::Attributes;
use crate::{Quantization, Shape, row_major_strides};

/// How integers stand for real numbers: `real = (stored - zero_point) * scale`.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoding {
    /// The scale and zero point of each channel, or one pair for the tensor.
    channels: Arc<[(f64, i64)]>,
    axis: Option<usize>,
    /// The least and greatest stored values.
    pub range: (i64, i64),
}

impl Encoding {
    /// Channels that are all alike become one, with no axis.
    pub fn new(
        channels: impl IntoIterator<Item = (f64, i64)>,
        axis: Option<usize>,
        range: (i64, i64),
    ) -> Self {
        let channels: Arc<[_]> = channels.into_iter().collect();
        if channels.iter().all(|channel| *channel == channels[0]) {
            return Self { channels: channels[..1].into(), axis: None, range };
        }
        Self { channels, axis, range }
    }

    pub fn per_tensor(scale: f64, zero_point: i64, range: (i64, i64)) -> Self {
        Self::new([(scale, zero_point)], None, range)
    }

    pub fn channels(&self) -> &[(f64, i64)] {
        &self.channels
    }

    pub fn axis(&self) -> Option<usize> {
        self.axis
    }

    /// The scale and zero point of a channel, which a single pair gives to all.
    pub fn channel(&self, index: usize) -> (f64, i64) {
        self.channels[index % self.channels.len()]
    }

    /// The scale and zero point, unless there are several.
    pub fn single(&self) -> Option<(f64, i64)> {
        self.axis.is_none().then(|| self.channels[0])
    }

    /// The zero point that all channels share.
    pub fn zero_point(&self) -> Option<i64> {
        let first = self.channels[0].1;
        self.channels.iter().all(|&(_, zero)| zero == first).then_some(first)
    }

    /// The greatest distance of a stored value from its zero point.
    pub fn reach(&self) -> i64 {
        let reach = |&(_, zero): &(f64, i64)| {
            self.range.1.saturating_sub(zero).max(zero.saturating_sub(self.range.0))
        };
        self.channels.iter().map(reach).fold(0, i64::max)
    }

    pub fn with_axis(&self, axis: usize) -> Self {
        Self { axis: self.axis.and(Some(axis)), ..self.clone() }
    }

    /// The encoding whose channels are `change` of these.
    pub fn map(&self, range: (i64, i64), change: impl Fn(f64, i64) -> (f64, i64)) -> Self {
        Self::new(self.channels.iter().map(|&(scale, zero)| change(scale, zero)), self.axis, range)
    }

    pub fn real(&self, channel: usize, stored: i64) -> f64 {
        let (scale, zero) = self.channel(channel);
        stored.saturating_sub(zero) as f64 * scale
    }

    /// Halves round away from zero, the result saturates, and NaN is taken as zero.
    pub fn stored(&self, channel: usize, real: f64) -> i64 {
        let (scale, zero) = self.channel(channel);
        ((real / scale).round() as i64).saturating_add(zero).clamp(self.range.0, self.range.1)
    }

    /// The shape in which the channels broadcast over a tensor of `shape`, if they fit it.
    ///
    /// The channels of depthwise weights run over both `axis` and the axis after it.
    pub fn channel_shape(&self, shape: &[usize]) -> Option<Shape> {
        let mut spread = Shape::from_elem(1, shape.len());
        let Some(axis) = self.axis else { return Some(spread) };
        let end = (axis + 1..=shape.len().min(axis + 2))
            .find(|&end| shape[axis..end].iter().product::<usize>() == self.channels.len())?;
        spread[axis..end].copy_from_slice(&shape[axis..end]);
        Some(spread)
    }

    /// How many consecutive elements of a tensor of `shape` lie in one channel.
    pub(crate) fn run_length(&self, shape: &[usize]) -> usize {
        let last = self.channel_shape(shape).and_then(|spread| spread.iter().rposition(|&extent| extent > 1));
        last.map_or(1, |axis| row_major_strides(shape)[axis])
    }
}

impl From<&Encoding> for Quantization {
    fn from(encoding: &Encoding) -> Self {
        let (scales, zero_points) = encoding.channels.iter().copied().unzip();
        Self { scales, zero_points, axis: encoding.axis }
    }
}

/// Scales are never NaN.
impl Eq for Encoding {}

impl Hash for Encoding {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.channels.iter().for_each(|(scale, zero)| (scale.to_bits(), zero).hash(state));
    }
}

/// Of the cast to integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quantize {
    pub encoding: Encoding,
    pub rounding: Rounding,
}

/// The choices in which runtimes differ when they compute a quantized tensor. The default is TensorFlow's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rounding {
    /// Of the rescale after a sum or a product.
    pub arithmetic: RoundingMode,
    /// Of a rescale that only changes the encoding.
    pub conversion: RoundingMode,
    /// Whether the last rescale's multipliers have 32 bits, and not 16. Those of an `i48` never do.
    pub scale32: bool,
    /// Whether the factor of a `mul` is computed in `f32`.
    pub mul_in_f32: bool,
    /// Whether an addend is first shifted and then scaled down, which rounds as `arithmetic` says.
    pub add_in_two_steps: bool,
    /// Whether a constant goes through the integer steps too. Otherwise its real value is rounded once.
    pub integer_constants: bool,
    /// Whether floats are rounded before the zero point is added. With an odd one, halves then go the other way.
    pub zero_point_last: bool,
    /// Whether an `i48` is first shifted into 32 bits. Otherwise its multiplier has 16, which can cost a whole step.
    pub wide_in_two_steps: bool,
}

impl Default for Rounding {
    fn default() -> Self {
        Self {
            arithmetic: RoundingMode::Double,
            conversion: RoundingMode::Single,
            scale32: true,
            mul_in_f32: true,
            add_in_two_steps: true,
            integer_constants: false,
            zero_point_last: false,
            wide_in_two_steps: false,
        }
    }
}

/// Text holds these parameters in its types, from which the import takes them.
trait HeldByTypes {}

impl HeldByTypes for Encoding {}
impl HeldByTypes for Quantize {}

impl<T: HeldByTypes> Parameters for T {
    const FIELDS: &[Field] = &[];

    fn read(_: &mut Reader) -> Result<Self, Refusal> {
        unreachable!("no name stands for a conversion")
    }

    fn attributes(&self, _: &Site) -> Attributes {
        unreachable!("the export writes a conversion as two ops")
    }

    fn operands(&self, _: &Site) -> Vec<Constant> {
        Vec::new()
    }
}
