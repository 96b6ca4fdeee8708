//! Between real values and the integers at the edges of a quantized model, with LiteRT's arithmetic.

use tosaka_ir as ir;

use super::convert::holds;
use crate::program::signature::{Signature, storage_element};
use crate::{Error, ErrorKind, Program, Result, Tensor, TensorType};

impl Program {
    /// Quantizes each array of floats that is meant for a quantized input, and leaves the others as they are.
    ///
    /// As in LiteRT's `QUANTIZE`, the division is in `f32`, halves round away from zero, and the result
    /// saturates. A NaN is an error.
    pub fn quantize_inputs(&self, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        self.quantize_by(inputs, self.ir.inputs.iter().map(|port| port.quantization.as_ref()))
    }

    /// Likewise, with these in place of the inputs' own scales.
    pub(crate) fn quantize_by<'a>(
        &self,
        inputs: &[Tensor],
        quantizations: impl IntoIterator<Item = Option<&'a ir::Quantization>>,
    ) -> Result<Vec<Tensor>> {
        let (signature, mut inputs) = (Signature::of(&self.ir), inputs.to_vec());
        for (index, (tensor, quantization)) in inputs.iter_mut().zip(quantizations).enumerate() {
            let Some(quantization) = quantization.filter(|_| tensor.ty().element.is_float()) else {
                continue;
            };
            let (ty, reals) = (&signature.inputs[index], tensor.to_f64_vec());
            if let Some(position) = reals.iter().position(|real| real.is_nan()) {
                let why = format!("{}, which cannot be quantized", holds(tensor, position, "NaN"));
                return Err(signature.misfit(index, why, None));
            }
            let stored = |(&real, (scale, zero_point)): (&f64, (f64, i64))| {
                let steps = (real as f32 / scale as f32).round() as i64;
                let stored =
                    steps.saturating_add(zero_point).clamp(ty.element.min_int(), ty.element.max_int());
                stored.to_le_bytes().into_iter().take(ty.element.bytes())
            };
            let bytes = reals.iter().zip(parameters(quantization, ty)).flat_map(stored).collect();
            *tensor =
                Tensor::from_bytes(TensorType::new(storage_element(ty.element), &tensor.ty().shape), bytes)?;
        }
        Ok(inputs)
    }

    /// Gives the quantized ones among a run's outputs as `f32`, as LiteRT's `DEQUANTIZE` would.
    pub fn dequantize_outputs(&self, outputs: &[Tensor]) -> Result<Vec<Tensor>> {
        let types = Signature::of(&self.ir).outputs;
        if outputs.len() != types.len() {
            let message = format!("expected {} outputs, found {}", types.len(), outputs.len());
            return Err(Error::new(ErrorKind::Data, message));
        }
        let dequantize = |((tensor, ty), port): ((&Tensor, _), &ir::Port)| {
            let Some(quantization) = &port.quantization else { return Ok(tensor.clone()) };
            let real = |(stored, (scale, zero_point)): (f64, (f64, i64))| {
                (scale * (stored - zero_point as f64)) as f32
            };
            let pairs = tensor.to_f64_vec().into_iter().zip(parameters(quantization, ty));
            Tensor::from_slice(&tensor.ty().shape, &pairs.map(real).collect::<Vec<_>>())
        };
        outputs.iter().zip(&types).zip(&self.ir.outputs).map(dequantize).collect()
    }
}

/// The scale and zero point of each element of a tensor of type `ty`, over and over, as a stack needs them.
pub(crate) fn parameters(
    quantization: &ir::Quantization,
    ty: &ir::TensorType,
) -> impl Iterator<Item = (f64, i64)> {
    let run = quantization.axis.map_or(1, |axis| ty.shape.iter().skip(axis + 1).product::<usize>().max(1));
    let pairs = quantization.scales.iter().copied().zip(quantization.zero_points.iter().copied());
    pairs.flat_map(move |pair| std::iter::repeat_n(pair, run)).cycle()
}
