//! Carries the names of the float model's tensors over to the stored ones.

use tosaka_ir::{Op, Quantization, Scalar, TensorName};

use super::Typer;
use crate::ptq::masks::may_be_masks;
use crate::ptq::roles::Role;

impl Typer<'_> {
    /// Tensors that are meant to saturate lose their names, since they no longer stand for the float ones.
    pub(super) fn keep_names(&mut self) {
        let (source, plan) = (self.g.source, self.plan);
        let may_be_masks = may_be_masks(source);
        for (&value, TensorName { name, quantization: gains }) in &source.names {
            let Some(group) = plan.group(value).map(|group| &plan.groups[group]) else { continue };
            let Some((stored, encoding)) = self.stored(value) else {
                let twin = self.g.twin(value);
                gains.is_none().then(|| self.g.graph.name(twin, &source.names[&value]));
                continue;
            };
            let is_cut = |&reader: &usize| {
                plan.stays_in_group(source, reader, value)
                    && !matches!(source.nodes()[reader].op, Op::Reshape(_) | Op::Transpose(_))
            };
            let is_cut = plan.position(value).is_none() && plan.readers[value.index()].iter().any(is_cut);
            if is_cut
                || may_be_masks[value.index()]
                || matches!(plan.only_reader(group), Some((_, Role::Function(_))))
            {
                continue;
            }
            let (scale, zero) = encoding.channel(0);
            let quantization = gains.as_ref().map_or((&encoding).into(), |gains| Quantization {
                scales: gains.scales.iter().map(|own| Scalar::F32.round(own * scale)).collect(),
                zero_points: vec![zero; gains.scales.len()],
                axis: gains.axis,
            });
            self.g.graph.name(stored, &TensorName { name: name.clone(), quantization: Some(quantization) });
        }
    }
}
