//! What each [`Builtin`] means.

use super::Fault;
use super::element::Element;
use crate::op::{Builtin, Combiner};
use crate::{Number, Tensor, TensorType};

pub(super) fn evaluate(builtin: Builtin, x: &[Tensor], types: &[&TensorType]) -> Result<Vec<Tensor>, Fault> {
    Ok(match builtin {
        Builtin::TopK => vec![top_k(&x[0], types[0])],
        Builtin::NonMaxSuppression => non_max_suppression(x, types),
        Builtin::Scatter(how) if types[0].element.is_float() => {
            let rounded = |value| Number::float(types[0].element.round(value));
            vec![scatter(x, |a, b| rounded(combine(how, a.to_f64(), b.to_f64())))?]
        }
        Builtin::Scatter(how) => {
            vec![scatter(x, |a, b| Number::Int(combine(how, a.to_i64(), b.to_i64())))?]
        }
        Builtin::BlockwiseMatmul => vec![blockwise_matmul(x, types[0])],
    })
}

fn top_k(x: &Tensor, result: &TensorType) -> Tensor {
    let ([rows, width], count) = (x.ty().dims(), result.shape[1]);
    let row = |row: usize| {
        let key = |index: usize| match x.get(row * width + index) {
            Number::Int(value) => (value, 0.0),
            float => (0, float.to_f64().max(f64::NEG_INFINITY)),
        };
        let mut order: Vec<usize> = (0..width).collect();
        order.sort_by(|&a, &b| key(b).partial_cmp(&key(a)).expect("no key is NaN"));
        order.into_iter().take(count).map(|index| index as i64)
    };
    Tensor::from_ints(result.clone(), (0..rows).flat_map(row))
}

/// It computes in `f32`, since the last bit of an overlap can decide which boxes stay.
fn non_max_suppression(x: &[Tensor], types: &[&TensorType]) -> Vec<Tensor> {
    let [corners, scores, limits] =
        [0, 1, 2].map(|index| Vec::from_iter(x[index].floats().map(|x| x as f32)));
    let (boxes, most) = (corners.as_chunks::<4>().0, types[0].shape[1]);
    let (least_overlap, least_score, sigma) = (limits[0], limits[1], limits[2]);
    let (mut chosen, mut counts) = (Vec::new(), Vec::new());
    for (class, scores) in scores.chunks(boxes.len()).enumerate() {
        let mut left: Vec<(usize, f32)> =
            scores.iter().copied().enumerate().filter(|&(_, score)| score > least_score).collect();
        while chosen.len() < (class + 1) * most
            && let Some(best) =
                left.iter().copied().reduce(|best, next| if next.1 > best.1 { next } else { best })
        {
            chosen.push(best);
            left.retain_mut(|(index, score)| {
                let overlap = intersection_over_union(boxes[*index], boxes[best.0]);
                if sigma > 0.0 {
                    *score *= libm::expf(-0.5 / sigma * overlap * overlap);
                }
                let is_dropped = *index == best.0 || overlap >= least_overlap;
                !is_dropped && *score > least_score
            });
        }
        counts.push((chosen.len() - class * most) as i64);
        chosen.resize((class + 1) * most, (0, 0.0));
    }
    vec![
        Tensor::from_ints(types[0].clone(), chosen.iter().map(|&(index, _)| index as i64)),
        Tensor::from_floats(types[1].clone(), chosen.iter().map(|&(_, score)| score.into())),
        Tensor::from_ints(types[2].clone(), counts),
    ]
}

fn intersection_over_union(a: [f32; 4], b: [f32; 4]) -> f32 {
    let (min, max) = (|a: f32, b: f32| if a < b { a } else { b }, |a: f32, b: f32| if a > b { a } else { b });
    let spans = |corners: [f32; 4]| {
        [0, 1].map(|axis| [min(corners[axis], corners[axis + 2]), max(corners[axis], corners[axis + 2])])
    };
    let area =
        |[rows, columns]: [[f32; 2]; 2]| max(rows[1] - rows[0], 0.0) * max(columns[1] - columns[0], 0.0);
    let (a, b) = (spans(a), spans(b));
    let shared = area([0, 1].map(|axis| [max(a[axis][0], b[axis][0]), min(a[axis][1], b[axis][1])]));
    if shared > 0.0 { shared / (area(a) + area(b) - shared) } else { 0.0 }
}

fn scatter(x: &[Tensor], combine: impl Fn(Number, Number) -> Number) -> Result<Tensor, Fault> {
    let ([rows, channels], mut values) = (x[0].ty().dims(), Vec::from_iter(x[0].numbers()));
    for (position, index) in x[1].ints().enumerate() {
        let row = usize::try_from(index).ok().filter(|&row| row < rows);
        let row = row.ok_or(Fault::IndexOutOfRange { index, rows })?;
        for (channel, value) in values[row * channels..][..channels].iter_mut().enumerate() {
            *value = combine(*value, x[2].get(position * channels + channel));
        }
    }
    Ok(Tensor::from_numbers(x[0].ty().clone(), values))
}

/// An update that is NaN leaves an extremum as it was.
fn combine<T: Element>(how: Combiner, old: T, update: T) -> T {
    match how {
        Combiner::Add => old.plus(update),
        Combiner::Mul => old.times(update),
        Combiner::Max if update > old => update,
        Combiner::Min if update < old => update,
        _ => old,
    }
}

fn blockwise_matmul(x: &[Tensor], result: &TensorType) -> Tensor {
    let ([inputs, weights], [units, blocks]) =
        ([0, 1].map(|index| Vec::from_iter(x[index].ints())), x[2].ty().dims());
    let (depth, scales) = (x[0].shape()[1], Vec::from_iter(x[2].floats()));
    let element = |index: usize| {
        let (row, unit) = (index / units, index % units);
        let [a, b] =
            [&inputs[row * depth..], &weights[unit * depth..]].map(|line| line.chunks(depth / blocks));
        let sums = a.zip(b).map(|(a, b)| a.iter().zip(b).map(|(a, b)| a * b).sum::<i64>());
        sums.zip(&scales[unit * blocks..][..blocks]).map(|(sum, scale)| sum as f64 * scale).sum()
    };
    Tensor::from_floats(result.clone(), (0..result.count()).map(element))
}
