//! Which layers the noise of the outputs comes from.

use std::collections::HashMap;

use tosaka_ir::Value;

use crate::ptq::noise::LayerNoise;
use crate::ptq::plan::Plan;
use crate::ptq::ratio::decibels;

/// The noise that each gives the worst part of the outputs, as a share of that part's energy.
#[derive(Default)]
pub struct Blame {
    /// By one member of each group.
    pub(super) rounding: HashMap<Value, f64>,
    /// By the result of each layer.
    pub(super) weights: HashMap<Value, f64>,
}

impl Blame {
    /// The same for a program in which the values have these twins.
    pub fn moved(self, twins: &HashMap<Value, Value>) -> Self {
        let moved = |shares: HashMap<Value, f64>| {
            shares.into_iter().filter_map(|(value, share)| Some((*twins.get(&value)?, share))).collect()
        };
        Self { rounding: moved(self.rounding), weights: moved(self.weights) }
    }

    /// Gives each layer its effect, and puts the worst first. Layers that write the same group share its noise.
    pub fn rank(&self, plan: &Plan, layers: &mut [LayerNoise]) {
        let share = |shares: &HashMap<Value, f64>, value: &Value| shares.get(value).copied().unwrap_or(0.0);
        let mut sharers = vec![0.0; plan.groups.len()];
        layers.iter().filter_map(|layer| plan.group(layer.value)).for_each(|group| sharers[group] += 1.0);
        for layer in layers.iter_mut() {
            let Some(group) = plan.group(layer.value) else { continue };
            let rounding: f64 =
                plan.groups[group].members.iter().map(|member| share(&self.rounding, member)).sum();
            layer.effect_db = decibels(rounding / sharers[group] + share(&self.weights, &layer.value));
        }
        layers.sort_by(|a, b| {
            a.effect_db.total_cmp(&b.effect_db).then(a.input.is_some().cmp(&b.input.is_some()))
        });
    }
}
