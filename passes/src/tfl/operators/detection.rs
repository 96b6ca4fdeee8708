//! Choosing among boxes that overlap.

use tosaka_ir::op::{Axis, AxisExtremum, Builtin, NanMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::casts::real_numbers;
use super::ranking::greatest;
use super::{Operator, operator};
use crate::foreign::iota;
use crate::tfl::settings::Settings;
use crate::tfl::{Operand, Result, Writer};

const SUPPRESSION: &str =
    "The number of boxes must be constant. Of equal scores the first wins, and no box is chosen twice.";

pub(super) const OPERATORS: &[Operator] = &[
    operator(
        "TFLite_Detection_PostProcess",
        "f32 u8 i8",
        "Both modes. Places beyond the count hold zeros.",
        post_process,
    ),
    operator("non_max_suppression_v4", "f32", SUPPRESSION, |g| non_max_suppression(g, false)),
    operator("non_max_suppression_v5", "f32", SUPPRESSION, |g| non_max_suppression(g, true)),
];

/// The indices, the scores and the counts of [`Builtin::NonMaxSuppression`].
fn suppress(g: &mut Writer, operands: [Value; 3], most: usize) -> Result<[Value; 3]> {
    let classes = g.ty(operands[1]).shape[0];
    let list = TensorType::new(&[classes, most], Scalar::I32);
    let types = [list.clone(), list.with_element(Scalar::F32), list.with_shape(&[classes])];
    let results = g.site.node(Builtin::NonMaxSuppression.op(), &operands, &types)?;
    Ok([0, 1, 2].map(|index| results[index]))
}

fn non_max_suppression(g: &mut Writer, is_soft: bool) -> Result<Vec<Value>> {
    let (boxes, scores) = (g.input(0)?.value, g.input(1)?);
    let [most] = g.sizes(2, "the number of boxes", 1)?[..] else {
        return Err("the number of boxes must be one number".into());
    };
    let sigma = if is_soft { g.input(5)?.value } else { g.like(boxes, 0) };
    let limits = [g.input(3)?.value, g.input(4)?.value, sigma].map(|limit| g.reshape(limit, &[1]));
    let limits = limits.into_iter().collect::<Result<Vec<_>>>()?;
    let operands = [boxes, g.reshape(scores.value, &[1, scores.ty.count()])?, g.concat(&limits, 0)?];
    let [indices, scores, count] = suppress(g, operands, most)?;
    let (indices, count) = (g.reshape(indices, &[most])?, g.reshape(count, &[])?);
    Ok(if is_soft { vec![indices, g.reshape(scores, &[most])?, count] } else { vec![indices, count] })
}

/// Boxes with a class and a score each. All have a row for each detection, and a column for each of its classes.
struct Detections {
    /// It has one column.
    boxes: Value,
    classes: Value,
    scores: Value,
    count: Value,
}

fn post_process(g: &mut Writer) -> Result<Vec<Value>> {
    let options = g.custom_options()?;
    let settings = Settings::read(&options)?;
    let (classes, most) = (settings.count("num_classes", None)?, settings.count("max_detections", None)?);
    let (boxes, scores) = (decode(g, &settings)?, g.input(1)?);
    let count = g.ty(boxes).shape[0];
    let background = match scores.ty.shape[..] {
        [1, rows, columns] if rows == count && (classes..=classes + 1).contains(&columns) => {
            columns - classes
        }
        _ => {
            return Err(
                format!("scores of {} do not fit {count} boxes of {classes} classes", scores.ty).into()
            );
        }
    };
    let rows = g.reshape(scores.value, &[count, background + classes])?;
    let scores = Operand { value: g.slice_axis(rows, 1, background, classes)?, ..scores };

    // This kernel keeps a box that is just at either threshold.
    let [overlap, score] =
        ["nms_iou_threshold", "nms_score_threshold"].map(|name| settings.number(name, None));
    let (overlap, score) = (overlap? as f32, score? as f32);
    let limits = [overlap.next_up(), score.next_down().min(score - f32::MIN_POSITIVE), 0.0].map(f64::from);
    let limits = g.constant(Tensor::from_floats(TensorType::new(&[3], Scalar::F32), limits));
    let per_box = settings.count("max_classes_per_detection", None)?;
    let (found, columns) = if settings.number("use_regular_nms", Some(0.0))? != 0.0 {
        let per_class = settings.count("detections_per_class", Some(100.0))?.min(most);
        (each_class_apart(g, [boxes, limits], &scores, per_class, most)?, 1)
    } else {
        (by_best_class(g, [boxes, limits], &scores, per_box.min(classes), most)?, per_box)
    };

    let [rows, own_columns] = g.ty(found.scores).dims();
    let places = iota(g, rows, 0, 3)?;
    let boxes = g.take(boxes, found.boxes, 0, 0)?;
    let mut output = |values: Value, shape: &[usize]| {
        let values = g.cast(values, Scalar::F32)?;
        let width = shape.iter().product();
        let values = g.reshape(values, &[rows, g.ty(values).count() / rows / width, width])?;
        let (values, zero) = (g.broadcast(values, &[rows, own_columns, width])?, g.like(values, 0));
        let kept = g.choose(Op::Greater, [found.count, places], values, zero)?;
        let kept =
            g.window_of(kept, 1, 0, columns).and_then(|kept| g.reshape(kept, &[rows * columns, width]))?;
        let all = g.window_of(kept, 0, 0, most * per_box)?;
        g.reshape(all, &[&[1, most * per_box], shape].concat())
    };
    Ok(vec![
        output(boxes, &[4])?,
        output(found.classes, &[])?,
        output(found.scores, &[])?,
        g.cast(found.count, Scalar::F32)?,
    ])
}

/// The corners of each box, from how its centre and its size differ from its anchor's.
fn decode(g: &mut Writer, settings: &Settings) -> Result<Value> {
    let (moves, anchors) = (g.input(0)?, g.input(2)?);
    let (&[1, count, length @ (4..)], [_, 4]) = (&moves.ty.shape[..], &anchors.ty.shape[..]) else {
        return Err(format!("boxes of {} do not fit anchors of {}", moves.ty, anchors.ty).into());
    };
    let (moves, anchors) = (real_numbers(g, &moves)?, real_numbers(g, &anchors)?);
    let moves = g.reshape(moves, &[count, length]).and_then(|rows| g.slice_axis(rows, 1, 0, 4))?;
    let factors =
        ["y_scale", "x_scale", "h_scale", "w_scale"].map(|name| settings.number(name, None).map(f64::recip));
    let factors = factors.into_iter().collect::<Result<Vec<_>>>()?;
    let moves =
        g.with_tensor(Op::MUL, moves, &Tensor::from_floats(TensorType::new(&[4], Scalar::F32), factors))?;
    // A row for each coordinate fills vectors.
    let (moves, anchors) = (g.transpose(moves, &[1, 0])?, g.transpose(anchors, &[1, 0])?);
    let (shift, growth) = (g.slice_axis(moves, 0, 0, 2)?, g.slice_axis(moves, 0, 2, 2)?);
    let (place, size) = (g.slice_axis(anchors, 0, 0, 2)?, g.slice_axis(anchors, 0, 2, 2)?);
    let centre = g.binary(Op::MUL, shift, size).and_then(|shift| g.binary(Op::Add, shift, place))?;
    let (ratio, half) = (g.unary(Op::Exp, growth)?, g.with_float(Op::MUL, size, 0.5)?);
    let reach = g.binary(Op::MUL, ratio, half)?;
    let corners = [g.binary(Op::Sub, centre, reach)?, g.binary(Op::Add, centre, reach)?];
    g.concat(&corners, 0).and_then(|corners| g.transpose(corners, &[1, 0]))
}

/// The fast mode, in which a box competes by its best score. Stored scores have the order of the real ones.
fn by_best_class(
    g: &mut Writer,
    [boxes, limits]: [Value; 2],
    scores: &Operand,
    classes: usize,
    most: usize,
) -> Result<Detections> {
    let real = |g: &mut Writer, signed| {
        let value = g.site.with_sign(signed, scores.ty.element)?;
        real_numbers(g, &Operand { value, ..scores.clone() })
    };
    let rows = g.term(scores)?.value;
    let best = g.unary(Op::ReduceMax(AxisExtremum { axis: 1, nan_mode: NanMode::Ignore }), rows)?;
    let best = g.reshape(best, &[1, g.ty(best).count()]).and_then(|best| real(g, best))?;
    let [chosen, _, count] = suppress(g, [boxes, best, limits], most)?;
    let chosen = g.reshape(chosen, &[most])?;
    let (scores, classes) = g.take(rows, chosen, 0, 0).and_then(|rows| greatest(g, rows, classes))?;
    Ok(Detections { boxes: chosen, classes, scores: real(g, scores)?, count })
}

/// The regular mode, which then takes the best boxes of all classes.
fn each_class_apart(
    g: &mut Writer,
    [boxes, limits]: [Value; 2],
    scores: &Operand,
    per_class: usize,
    most: usize,
) -> Result<Detections> {
    let by_class = real_numbers(g, scores).and_then(|scores| g.transpose(scores, &[1, 0]))?;
    let [chosen, scores, counts] = suppress(g, [boxes, by_class, limits], per_class)?;
    let (classes, all) = (g.ty(counts).count(), g.ty(scores).count());
    let (counts, places) = (g.reshape(counts, &[classes, 1])?, iota(g, per_class, 1, 2)?);
    let none = g.scalar(Scalar::F32, Number::float(f32::MIN.into()));
    let scores = g.choose(Op::Greater, [counts, places], scores, none)?;
    let rows = most.min(all);
    let (scores, places) = g.reshape(scores, &[1, all]).and_then(|scores| greatest(g, scores, rows))?;
    let (scores, places) = (g.reshape(scores, &[rows, 1])?, g.reshape(places, &[rows])?);
    let total = g.unary(Op::ReduceSum(Axis { axis: 0 }), counts).and_then(|total| g.reshape(total, &[1]))?;
    Ok(Detections {
        boxes: g.reshape(chosen, &[all]).and_then(|chosen| g.take(chosen, places, 0, 0))?,
        classes: g.with_int(Op::IntDiv, places, per_class as i64)?,
        scores,
        count: g.with_int(Op::MINIMUM, total, most as i64)?,
    })
}
