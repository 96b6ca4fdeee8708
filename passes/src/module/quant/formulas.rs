//! From ranges of real numbers to quantized types, and from real numbers to stored values, as MLIR computes them.

use std::sync::Arc;

use tosaka_ir::Quantization;
use tosaka_ir::module::{Dense, ElementFormat, FloatType, QuantKind, QuantType, Type};

/// The integers that a range of reals is mapped to.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub signed: bool,
    /// From 1 to 32.
    pub bits: u32,
    /// Leaves out the least value.
    pub narrow: bool,
}

/// The type that spans one `(min, max)` of `f32`, or one for each index of `axis`.
pub fn type_for_ranges(storage: Storage, ranges: &[(f64, f64)], axis: Option<usize>) -> QuantType {
    let Storage { signed, bits, narrow } = storage;
    let (least, greatest) = QuantType::full_range(signed, bits);
    let range = (least + i64::from(narrow), greatest);
    let (scales, zero_points) = ranges.iter().map(|&reals| scale_and_zero_point(reals, range)).unzip();
    let kind = QuantKind::Uniform(Quantization { scales, zero_points, axis });
    QuantType { signed, bits, range, expressed: Some(FloatType::F32), kind }
}

/// The zero point is nudged to a stored value, so that 0 is exact. The scale is not adjusted for that.
fn scale_and_zero_point((min, max): (f64, f64), stored: (i64, i64)) -> (f64, i64) {
    if (max - min).abs() < f64::EPSILON {
        return (1.0, stored.0);
    }
    let (least, greatest) = (stored.0 as f64, stored.1 as f64);
    let scale = (max - min) / (greatest - least);
    // Both ends give the same zero point but for rounding, and the smaller terms round less.
    let from_min = least.abs() + (min / scale).abs() < greatest.abs() + (max / scale).abs();
    let zero_point = if from_min { least - min / scale } else { greatest - max / scale };
    (scale, zero_point.clamp(least, greatest).round() as i64)
}

/// The stored values of a constant of floats, as signless integers. `None` unless `ty` is uniform and fits its shape.
pub fn quantize(reals: &Dense, ty: &QuantType) -> Option<Dense> {
    let tensor = reals.ty.as_tensor()?;
    let (&Type::Float(float), QuantKind::Uniform(uniform)) = (&tensor.element, &ty.kind) else { return None };
    let shape: Vec<usize> = tensor.shape.iter().flatten().copied().collect::<Option<_>>()?;
    let (from, to) = (ElementFormat::Float(float), ElementFormat::of(&Type::signless(ty.bits))?);
    let elements = reals.bytes.chunks(from.bytes());
    // How many elements in a row share a channel, and how many there are to write.
    let (run, count) = match uniform.axis {
        None => (1, elements.len()),
        Some(axis) if shape.get(axis) == Some(&uniform.scales.len()) => {
            let count = shape.iter().try_fold(1_usize, |count, &extent| count.checked_mul(extent))?;
            if count > elements.len().max(MAX_EXPANDED) {
                return None;
            }
            (shape[axis + 1..].iter().fold(1_usize, |run, &extent| run.saturating_mul(extent)), count)
        }
        Some(_) => return None,
    };
    let mut bytes = Vec::with_capacity(count * to.bytes());
    for (index, element) in elements.cycle().take(count).enumerate() {
        let channel = index / run % uniform.scales.len();
        let stored = quantize_number(float.decode(from.read(element)), ty, channel)?;
        to.write(to.read(&stored.to_le_bytes()), &mut bytes);
    }
    Some(Dense { ty: Type::tensor(tensor.shape.clone(), Type::signless(ty.bits)), bytes: Arc::new(bytes) })
}

/// A splat with a scale for each channel is a splat no longer. This many elements may be spelled out.
const MAX_EXPANDED: usize = 1 << 24;

/// The stored value of `real` in one channel of a uniform type. Ties round away from zero, and NaN counts as 0.
pub fn quantize_number(real: f64, ty: &QuantType, channel: usize) -> Option<i64> {
    let QuantKind::Uniform(uniform) = &ty.kind else { return None };
    let steps = if real.is_nan() { 0.0 } else { real / uniform.scales.get(channel)? };
    let zero_point = *uniform.zero_points.get(channel)? as f64;
    // MLIR's short cut for this case rounds after adding, which moves some ties.
    let adds_first = ty.bits == 8 && ty.expressed == Some(FloatType::F32);
    let stored = if adds_first { (steps + zero_point).round() } else { steps.round() + zero_point };
    Some((stored as i64).clamp(ty.range.0, ty.range.1))
}
