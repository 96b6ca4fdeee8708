//! Resizing. What TOSA's own cannot do is a weighted sum of gathers, one axis after another.

use tosaka_ir::op::{Resize, ResizeMode};
use tosaka_ir::{Objection, Op, OpBuilder, Value};

use super::{Operator, one};
use crate::onnx::build::listable;
use crate::onnx::read::{distinct_axes, extent};
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[
    one(
        "Resize",
        "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value \
         keep_aspect_ratio_policy mode nearest_mode",
        resize,
    )
    .note("The scales or sizes must be constant. Without `tf_crop_and_resize`."),
    one("Upsample", "mode scales", resize).note("The scales must be constant."),
];

/// How far antialiasing may reach to each side.
const MAX_REACH: f64 = 512.0;

/// One axis.
#[derive(Clone, Copy)]
struct Stretch {
    from: usize,
    to: usize,
    scale: f32,
}

impl Stretch {
    fn is_none(self) -> bool {
        self.from == self.to && self.scale == 1.0
    }

    /// Whether the scale is the ratio of the extents.
    fn is_exact(self) -> bool {
        self.scale == self.to as f32 / self.from as f32
    }

    /// Where each index of the result lies in the input, in `f32` as in ONNX Runtime.
    fn sources(self, mapping: &str) -> Result<Vec<f32>> {
        let (from, to, scale) = (self.from as f32, self.to as f32, self.scale);
        let source = |x: f32| {
            Ok(match mapping {
                "pytorch_half_pixel" | "align_corners" if self.to == 1 => 0.0,
                "half_pixel" | "pytorch_half_pixel" => (x + 0.5) / scale - 0.5,
                "half_pixel_symmetric" => from / 2.0 * (1.0 - to / (scale * from)) + (x + 0.5) / scale - 0.5,
                "align_corners" if self.is_exact() => x * (from - 1.0) / (to - 1.0),
                "align_corners" => {
                    let why = "with align_corners, ONNX and ONNX Runtime differ on a scale that gives no whole size";
                    return Err(Objection::with_help(
                        why,
                        "export the model with a size in place of the scale",
                    ));
                }
                "asymmetric" => x / scale,
                "tf_half_pixel_for_nn" => (x + 0.5) / scale,
                other => return Err(unsupported(format!("the coordinate transformation {other:?}"))),
            })
        };
        (0..listable(self.to)?).map(|index| source(index as f32)).collect()
    }

    /// The numerator, denominator, offset and border with which TOSA has the same sources.
    fn as_fraction(self, mapping: &str) -> Option<[i64; 4]> {
        let (from, to) = (self.from as i64, self.to as i64);
        let (up, down, is_centered) = match mapping {
            _ if !self.is_exact() || from == 1 || to == 1 => return None,
            "half_pixel" | "pytorch_half_pixel" | "half_pixel_symmetric" => (to, from, true),
            "align_corners" => (to - 1, from - 1, false),
            "asymmetric" => (to, from, false),
            _ => return None,
        };
        let common = (1..=up.min(down)).rev().find(|factor| up % factor == 0 && down % factor == 0)?;
        let (up, down) = (2 * up / common, 2 * down / common);
        let offset = if is_centered { (down - up) / 2 } else { 0 };
        Some([up, down, offset, down * (to - 1) - up * (from - 1) + offset])
    }
}

fn resize(g: &mut Writer) -> Result<Value> {
    let (mut x, is_old) = (g.input(0)?, g.opset()? < 11);
    let stretches = stretches(g, x, is_old)?;
    let mapping =
        g.word("coordinate_transformation_mode", if is_old { "asymmetric" } else { "half_pixel" })?;
    let mode = g.word("mode", "nearest")?;
    if let [batch, channels, rows, columns] = stretches[..]
        && batch.is_none()
        && channels.is_none()
        && let Some(resized) = by_tosa(g, x, [rows, columns], mode, mapping)?
    {
        return Ok(resized);
    }
    for (axis, stretch) in stretches.into_iter().enumerate().filter(|(_, stretch)| !stretch.is_none()) {
        let (sources, slope) = (stretch.sources(mapping)?, g.float("cubic_coeff_a", -0.75)?);
        x = match mode {
            "nearest" => {
                nearest(g, stretch, &sources).and_then(|places| g.select_places(x, axis, &places))?
            }
            "linear" | "bilinear" => {
                interpolate(g, x, axis, stretch, &sources, 1.0, |distance| 1.0 - distance)?
            }
            "cubic" => interpolate(g, x, axis, stretch, &sources, 2.0, |distance| cubic(distance, slope))?,
            other => return Err(unsupported(format!("the mode {other:?}"))),
        };
    }
    Ok(x)
}

fn stretches(g: &mut Writer, x: Value, is_old: bool) -> Result<Vec<Stretch>> {
    let shape = g.shape(x);
    let axes = if g.has("axes") {
        distinct_axes(&g.ints("axes")?, shape.len())?
    } else {
        (0..shape.len()).collect()
    };
    let scales =
        g.fixed(if is_old { 1 } else { 2 }, "'scales'")?.filter(|scales| scales.ty().count() == axes.len());
    let mut scales: Vec<f64> = scales.map_or(g.floats("scales")?, |scales| scales.floats().collect());
    let mut sizes = g.list(3, "sizes")?;
    require(scales.len().max(sizes.len()) == axes.len(), "there must be a scale or a size for each axis")?;
    if sizes.len() == axes.len() {
        scales = sizes.iter().zip(&axes).map(|(&size, &axis)| size as f64 / shape[axis] as f64).collect();
        let common = match g.word("keep_aspect_ratio_policy", "stretch")? {
            "stretch" => None,
            "not_larger" => scales.iter().copied().reduce(f64::min),
            "not_smaller" => scales.iter().copied().reduce(f64::max),
            other => return Err(unsupported(format!("the policy {other:?}"))),
        };
        if let Some(common) = common {
            scales.fill(common);
            sizes = axes.iter().map(|&axis| (common * shape[axis] as f64).round() as i64).collect();
        }
    } else {
        sizes = scales
            .iter()
            .zip(&axes)
            .map(|(&scale, &axis)| (scale as f32 * shape[axis] as f32) as i64)
            .collect();
    }
    let mut stretches: Vec<_> = shape.iter().map(|&from| Stretch { from, to: from, scale: 1.0 }).collect();
    for (index, axis) in axes.into_iter().enumerate() {
        (stretches[axis].to, stretches[axis].scale) =
            (extent(sizes[index], 1, "sizes")?, scales[index] as f32);
    }
    Ok(stretches)
}

fn nearest(g: &Writer, stretch: Stretch, sources: &[f32]) -> Result<Vec<usize>> {
    let of_old = if stretch.scale < 1.0 { "ceil" } else { "floor" };
    let round: fn(f32) -> f32 =
        match g.word("nearest_mode", if g.opset()? < 11 { of_old } else { "round_prefer_floor" })? {
            "round_prefer_floor" => |x| (x - 0.5).ceil(),
            "round_prefer_ceil" => |x| (x + 0.5).floor(),
            "floor" => f32::floor,
            "ceil" => f32::ceil,
            other => return Err(unsupported(format!("the rounding {other:?}"))),
        };
    Ok(sources.iter().map(|&source| (round(source) as usize).min(stretch.from - 1)).collect())
}

/// `None` unless it repeats each pixel, or is bilinear within TOSA's limits.
fn by_tosa(
    g: &mut Writer,
    x: Value,
    stretches: [Stretch; 2],
    mode: &str,
    mapping: &str,
) -> Result<Option<Value>> {
    let (element, mut fractions) = (g.ty(x).element, Vec::new());
    let is_smoothed = g.flag("antialias", false)?;
    for stretch in stretches {
        let factor = (stretch.to / stretch.from).max(1);
        let fraction = match mode {
            _ if stretch.to.max(stretch.from) > 1 << 14 => None,
            "nearest" if stretch.to == factor * stretch.from => {
                let places = nearest(g, stretch, &stretch.sources(mapping)?)?;
                let repeats = places.iter().enumerate().all(|(index, &place)| place == index / factor);
                repeats.then_some([2 * factor as i64, 2, 1 - factor as i64, factor as i64 - 1])
            }
            "linear" | "bilinear" if element.is_float() && (stretch.scale >= 1.0 || !is_smoothed) => {
                stretch.as_fraction(mapping)
            }
            _ => None,
        };
        fractions.extend(fraction);
    }
    let [rows, columns] = fractions[..] else { return Ok(None) };
    let mode = if mode == "nearest" { ResizeMode::Nearest } else { ResizeMode::Bilinear };
    let (scale, offset, border) =
        ([rows[0], rows[1], columns[0], columns[1]], [rows[2], columns[2]], [rows[3], columns[3]]);
    let resize = Op::Resize(Resize {
        scale: scale.into(),
        offset: offset[..].into(),
        border: border[..].into(),
        mode,
    });
    let pixels = g.signed(x).and_then(|x| g.channels_last(x))?;
    let Ok(resized) = g.unary(resize, pixels) else { return Ok(None) };
    g.channels_first(resized, 4).and_then(|resized| g.site.with_sign(resized, element)).map(Some)
}

fn cubic(distance: f64, slope: f64) -> f64 {
    if distance <= 1.0 {
        ((slope + 2.0) * distance - (slope + 3.0)) * distance * distance + 1.0
    } else {
        (((distance - 5.0) * distance + 8.0) * distance - 4.0) * slope
    }
}

/// `kernel` gives the weight of an element at a distance below `radius`.
fn interpolate(
    g: &mut Writer,
    x: Value,
    axis: usize,
    stretch: Stretch,
    sources: &[f32],
    radius: f64,
    kernel: impl Fn(f64) -> f64,
) -> Result<Value> {
    let (ty, last) = (g.ty(x).clone(), stretch.from as i64 - 1);
    if !ty.element.is_float() {
        return Err(unsupported("interpolating between integers"));
    }
    let narrowing = if g.flag("antialias", false)? { f64::from(stretch.scale.min(1.0)) } else { 1.0 };
    require(radius / narrowing <= MAX_REACH, "the antialiasing spans too many pixels")?;
    let (reach, skips_outside) = ((radius / narrowing).ceil() as i64, g.flag("exclude_outside", false)?);
    listable(sources.len() * reach as usize)?;
    let place = |index: usize, tap: i64| (sources[index].floor() as i64).saturating_add(tap);
    let weight = |index: usize, tap: i64| {
        let distance = (place(index, tap) as f64 - f64::from(sources[index])).abs() * narrowing;
        if distance >= radius || (skips_outside && !(0..=last).contains(&place(index, tap))) {
            0.0
        } else {
            kernel(distance)
        }
    };
    let totals: Vec<f64> =
        (0..sources.len()).map(|index| (1 - reach..=reach).map(|tap| weight(index, tap)).sum()).collect();
    let mut sum = None;
    for tap in 1 - reach..=reach {
        let places: Vec<_> =
            (0..sources.len()).map(|index| place(index, tap).clamp(0, last) as usize).collect();
        let weights = g.tabulate(&[sources.len()], ty.element, |index| weight(index, tap) / totals[index])?;
        let (values, weights) = (g.select_places(x, axis, &places)?, g.along(weights, axis, ty.rank())?);
        sum = Some(g.binary(Op::MUL, values, weights).and_then(|term| g.plus(term, sum))?);
    }
    Ok(sum.unwrap_or(x))
}
