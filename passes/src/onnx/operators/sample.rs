//! Sampling at places that are computed at run time.

use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::{Operator, one};
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] =
    &[one("GridSample", "align_corners mode padding_mode", grid_sample)
        .note("Linear or nearest, with up to 3 spatial axes.")];

fn grid_sample(g: &mut Writer) -> Result<Value> {
    let [x, grid] = g.inputs()?;
    let (shape, points) = (g.ranked(x, 3, "the input")?, g.shape(grid));
    let (rank, element) = (shape.len(), g.ty(x).element);
    require(
        rank <= 5 && points.len() == rank && points[rank - 1] == rank - 2,
        "the grid does not fit the input",
    )?;
    // Each corner has its index among the pixels, and its weight.
    let mut corners = vec![[g.number(Scalar::I32, 0.0), g.number(element, 1.0)]];
    for (axis, &extent) in shape.iter().enumerate().skip(2) {
        let coordinates = g.pick(grid, rank - 1, rank - 1 - axis).and_then(|own| g.cast(own, element))?;
        let taps = taps(g, coordinates, extent as f64)?;
        for [index, weight] in std::mem::take(&mut corners) {
            for &[place, share] in &taps {
                let index = g.formula([index, place], |[index, place]| index * extent as f64 + place)?;
                corners.push([index, g.binary(Op::MUL, weight, share)?]);
            }
        }
    }
    let pixels = g.shuffle(x, &[shape[0], shape[1], shape[2..].iter().product()], &[0, 2, 1])?;
    let mut sum = None;
    for [index, weight] in corners {
        let (values, weight) = (g.take(pixels, index, 1, 1)?, g.stack(&[weight], rank - 1)?);
        sum = Some(g.binary(Op::MUL, values, weight).and_then(|term| g.plus(term, sum))?);
    }
    g.move_axis(sum.unwrap_or(x), rank - 1, 1)
}

/// The places and weights along one axis, for `coordinates` from -1 to 1.
fn taps(g: &mut Writer, coordinates: Value, extent: f64) -> Result<Vec<[Value; 2]>> {
    let (first, span) = if g.flag("align_corners", false)? { (0.0, extent - 1.0) } else { (-0.5, extent) };
    let place = g.formula([coordinates], |[x]| (x + 1.0) * (span / 2.0) + first)?;
    let place = match g.word("padding_mode", "zeros")? {
        "zeros" => place,
        "reflection" if span > 0.0 => g.formula([place], |[place]| {
            let distance = (place - first).abs();
            let within = distance - (distance / (2.0 * span)).floor() * (2.0 * span);
            (span - (within - span).abs() + first).clamp(0.0, extent - 1.0)
        })?,
        "border" | "reflection" => g.formula([place], |[place]| place.clamp(0.0, extent - 1.0))?,
        other => return Err(unsupported(format!("the padding {other:?}"))),
    };
    let taps = match g.word("mode", "linear")? {
        "nearest" => vec![[g.formula([place], |[place]| place.round())?, g.like(place, 1)]],
        "linear" | "bilinear" => {
            let low = g.unary(Op::Floor, place)?;
            let fraction = g.binary(Op::Sub, place, low)?;
            vec![[low, g.subtract_from(1, fraction)?], [g.with_int(Op::Add, low, 1)?, fraction]]
        }
        other => return Err(unsupported(format!("the mode {other:?}"))),
    };
    let inside = |tap: [Value; 2]| {
        let weight = g.formula(tap, |[place, weight]| {
            (place.at_least(0.0) & place.below(extent)).select(weight, 0.0)
        })?;
        Ok([g.formula([tap[0]], |[place]| place.cast(Scalar::I32).max(0.0).min(extent - 1.0))?, weight])
    };
    taps.into_iter().map(inside).collect()
}
