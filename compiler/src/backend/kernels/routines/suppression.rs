//! Non-maximum suppression. Each round takes the best candidate, and keeps those that it does not overlap.

use tosaka_ir::{Number, Scalar};

use crate::backend::code::{Binary, Binding, Builder, Compare, Expr, Kind, Type, Unary};
use crate::backend::kernels::Anchor;

/// The least and the greatest coordinate on each axis.
type Spans = [[Expr; 2]; 2];

pub fn build(f: &mut Builder, anchor: &Anchor, inputs: &[Expr], outputs: &[Expr]) {
    let ([classes, boxes], most) = (anchor.operands[1].ty.dims(), anchor.channels());
    let [least_overlap, least_score, sigma] =
        [0, 1, 2].map(|index| f.bind("limit", (&inputs[2] + index).load()));
    let (indices, scores) =
        (f.scratch("indices", Scalar::I32, boxes), f.scratch("scores", Scalar::F32, boxes));
    let is_hard = anchor.operands[2].view.to_tensor().is_some_and(|limits| limits.get(2).to_f64() <= 0.0);
    f.share("class", classes, |f, class| {
        let [chosen, chosen_scores] = [0, 1].map(|index| f.bind("chosen", &outputs[index] + &class * most));
        f.fill(chosen.clone(), Number::Int(0), most);
        f.fill(chosen_scores.clone(), Number::float(0.0), most);
        let [left, best, count] = ["left", "best", "count"].map(|name| f.mutable(name, Expr::index(0)));
        let offer = |f: &mut Builder, index: Expr, score: Expr| {
            f.when(score.compare(Compare::Greater, &least_score), |f| {
                f.store(&indices + &left, index);
                f.store(&scores + &left, score.clone());
                f.when(score.compare(Compare::Greater, (&scores + &best).load()), |f| {
                    f.set(&best, left.clone())
                });
                f.set(&left, &left + 1);
            });
        };
        f.repeat("i", boxes, |f, index| {
            let score = f.bind("score", (&inputs[1] + (&class * boxes + &index)).load());
            offer(f, index, score);
        });
        f.repeat("round", most, |f, _| {
            f.when(left.compare(Compare::Greater, 0), |f| {
                let (before, winner) =
                    (f.bind_whole("before", left.clone()), f.bind("winner", (&indices + &best).load()));
                f.store(&chosen + &count, winner.clone());
                f.store(&chosen_scores + &count, (&scores + &best).load());
                let own = spans(f, &inputs[0], &winner);
                let own_area = area(f, &own);
                for (variable, value) in [(&count, &count + 1), (&left, 0.into()), (&best, 0.into())] {
                    f.set(variable, value);
                }
                f.repeat("i", before, |f, place| {
                    let (index, score) = (
                        f.bind("index", (&indices + &place).load()),
                        f.mutable("score", (&scores + &place).load()),
                    );
                    let other = spans(f, &inputs[0], &index);
                    let overlap = intersection_over_union(f, [&other, &own], &own_area);
                    if !is_hard {
                        let exponent = float(-0.5) / &sigma * &overlap * &overlap;
                        let decay = Expr::new(exponent.ty(), Kind::Unary(Unary::Exp, exponent));
                        f.when(sigma.compare(Compare::Greater, float(0.0)), |f| {
                            f.set(&score, &score * decay)
                        });
                    }
                    let is_dropped = overlap.compare(Compare::GreaterEqual, &least_overlap);
                    let is_dropped = is_dropped.binary(Binary::Or, index.compare(Compare::Equal, &winner));
                    f.either(is_dropped, |_| {}, |f| offer(f, index, score));
                });
            });
        });
        f.store(&outputs[2] + class, count);
    });
}

fn float(value: f64) -> Expr {
    Expr::constant(Scalar::F32, Number::float(value))
}

fn spans(f: &mut Builder, boxes: &Expr, index: &Expr) -> Spans {
    let corners = f.bind("corners", boxes + index.convert(Type::Index) * 4);
    [0, 1].map(|axis| {
        let [a, b] = [axis, axis + 2].map(|at| f.bind("corner", (&corners + at).load()));
        [a.min(&b), a.max(&b)].map(|edge| f.bind("edge", edge))
    })
}

fn area(f: &mut Builder, spans: &Spans) -> Expr {
    let [height, width] = spans
        .each_ref()
        .map(|[low, high]| f.bind_float("side", high - low, Binding::Rounded).max(float(0.0)));
    f.bind_float("area", height * width, Binding::RoundedProduct)
}

fn intersection_over_union(f: &mut Builder, [a, b]: [&Spans; 2], area_of_b: &Expr) -> Expr {
    let both = [0, 1].map(|axis| [a[axis][0].max(&b[axis][0]), a[axis][1].min(&b[axis][1])]);
    let (shared, overlap) = (area(f, &both), f.mutable("overlap", float(0.0)));
    f.when(shared.compare(Compare::Greater, float(0.0)), |f| {
        let total = area(f, a) + area_of_b;
        let total = f.bind_float("total", total, Binding::Rounded);
        let union = f.bind_float("union", total - &shared, Binding::Rounded);
        let quotient = f.bind_float("quotient", &shared / union, Binding::Rounded);
        f.set(&overlap, quotient);
    });
    overlap
}
