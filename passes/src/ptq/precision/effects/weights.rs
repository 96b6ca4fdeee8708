//! Estimates of what rounding each layer's weights costs, and of what smoothing would save.

use std::collections::HashMap;

use tosaka_ir::{Graph, Scalar, Value};

use super::{Effects, LARGE, WIDE_SHARE};
use crate::ptq::calibration::{Calibrated, tunable_layers};
use crate::ptq::layer::Layer;
use crate::ptq::plan::{Plan, is_contraction};
use crate::ptq::precision::shares::{Shares, scaled};
use crate::ptq::precision::smoothing::{Smoothing, errors};
use crate::ptq::scales::Scales;

impl Effects {
    /// An error in a layer's results costs the same wherever it comes from. So what its input's rounding was measured
    /// to cost tells what its weights cost, and what smoothing would save.
    pub(super) fn weigh_layers(&mut self, calibrated: &Calibrated, plan: &Plan, scales: &Scales) {
        let graph = &calibrated.program.graph;
        let layers = tunable_layers(graph, plan);
        let mut readers = HashMap::<Value, Vec<&Layer>>::new();
        layers.iter().for_each(|layer| readers.entry(layer.input).or_default().push(layer));
        for (index, (group, effects)) in plan.groups.iter().zip(&mut self.groups).enumerate() {
            let (mut plain, mut smoothed, mut can_smooth) = ([0.0; 2], [0.0; 2], true);
            for value in plan.operands(graph, group) {
                let (Some(position), Some(own)) = (plan.position(value), readers.get(&value)) else {
                    can_smooth = false;
                    continue;
                };
                let extents = &calibrated.extents[position];
                let errors = errors(own, extents, 1.0, &vec![1.0; extents.channels.len()]);
                let best = Smoothing::best(graph, own, extents)
                    .filter(|_| contractions(graph, plan, value) == own.len());
                can_smooth &= best.is_some();
                for side in 0..2 {
                    plain[side] += errors[side];
                    smoothed[side] += best.as_ref().map_or(0.0, |best| best.errors[side]);
                }
                effects.layers.extend(own.iter().map(|layer| layer.output));
                effects.smoothings.extend(best.map(|best| best.before(&calibrated.gains[position])));
            }
            let Some((encoding, _)) = scales.of(group.members[0]).filter(|_| plain[0] > 0.0) else {
                effects.smoothings.clear();
                continue;
            };
            let step = encoding.channel(0).0;
            let wide_step =
                if group.element == Scalar::I8 { scales.in_16_bits(index).channel(0).0 } else { step };
            let [now, wide] = &effects.as_operand;
            // Large errors saturate, so the finer type may tell more.
            let each = |(now, wide): (&f64, &f64)| {
                let wide = if *now > LARGE { wide / (wide_step * wide_step) } else { 0.0 };
                (now / (step * step)).max(wide) / plain[0]
            };
            let sensitivity = Shares::from_iter(now.iter().zip(wide).map(each));
            effects.weights = scaled(&sensitivity, plain[1]);
            effects.smoothed =
                (scaled(&sensitivity, smoothed[0]), smoothed[1] / plain[1].max(f64::MIN_POSITIVE));
            let narrow_step = if group.element == Scalar::I8 { step } else { step / WIDE_SHARE.sqrt() };
            if !can_smooth
                || 2.0 * (smoothed[0] + smoothed[1]) > plain[0] * narrow_step * narrow_step + plain[1]
            {
                effects.smoothings.clear();
            }
        }
        // The estimates only share out what the weights were measured to cost together.
        for (part, rest) in self.rest.iter_mut().enumerate() {
            let estimated: f64 = self.groups.iter().map(|group| group.weights[part]).sum();
            if estimated > 0.0 {
                self.groups.iter_mut().for_each(|group| group.weights[part] *= *rest / estimated);
                *rest = 0.0;
            }
        }
    }
}

fn contractions(graph: &Graph, plan: &Plan, value: Value) -> usize {
    plan.readers[value.index()].iter().filter(|&&reader| is_contraction(&graph.nodes()[reader])).count()
}
