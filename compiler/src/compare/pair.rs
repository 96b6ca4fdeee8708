//! A tensor of A and the tensor of B that stands for the same numbers.

use tosaka_ir::{self as ir, Scalar};

use crate::tensor::real::parameters;
use crate::{Program, Tensor};

#[derive(Clone)]
pub(super) struct Operand {
    /// Its place among the inputs or outputs of the program that is run.
    pub index: usize,
    pub value: ir::Value,
    pub ty: ir::TensorType,
    pub quantization: Option<ir::Quantization>,
}

pub(super) struct Pair(pub [Operand; 2]);

impl Operand {
    pub fn new(
        program: &Program,
        index: usize,
        value: ir::Value,
        quantization: Option<&ir::Quantization>,
    ) -> Self {
        let ty = program.ir.graph.ty(value).clone();
        let quantization = quantization.filter(|_| !ty.element.is_float()).cloned();
        Self { index, value, ty, quantization }
    }

    /// Whether its elements stand for real numbers, and are not bare integers.
    pub fn is_real(&self) -> bool {
        self.ty.element.is_float() || self.quantization.is_some()
    }

    /// The scale and zero point of each element, without end.
    pub fn steps(&self) -> Box<dyn Iterator<Item = (f64, i64)> + '_> {
        match &self.quantization {
            Some(quantization) => Box::new(parameters(quantization, &self.ty)),
            None => Box::new(std::iter::repeat((1.0, 0))),
        }
    }

    /// What the elements of `stored` stand for. In `f64`, no step of an `i32` is lost.
    pub fn reals(&self, stored: &Tensor) -> Vec<f64> {
        let mut values = stored.to_f64_vec();
        if self.quantization.is_some() {
            for (value, (scale, zero_point)) in values.iter_mut().zip(self.steps()) {
                *value = (*value - zero_point as f64) * scale;
            }
        }
        values
    }
}

impl Pair {
    /// Fails with the reason if the elements of one cannot be read as those of the other.
    pub fn new(mut a: Operand, mut b: Operand) -> Result<Self, &'static str> {
        // A `.tosa` file has no scales, so integers of one type are taken to have the scale that either states.
        if a.ty.element == b.ty.element && a.ty.shape == b.ty.shape {
            a.quantization = a.quantization.or_else(|| b.quantization.clone());
            b.quantization = b.quantization.or_else(|| a.quantization.clone());
        }
        if (a.ty.element == Scalar::Bool) != (b.ty.element == Scalar::Bool) {
            return Err("booleans are compared only with booleans");
        }
        if a.is_real() != b.is_real() {
            return Err("integers without a scale stand for no real values");
        }
        Ok(Self([a, b]))
    }

    /// Whether equal numbers have equal bits. Text may round a scale that was an `f32`.
    pub fn is_stored_alike(&self) -> bool {
        let [a, b] = &self.0;
        match (&a.quantization, &b.quantization) {
            (Some(p), Some(q)) => {
                let scales =
                    |of: &ir::Quantization| Vec::from_iter(of.scales.iter().map(|&scale| scale as f32));
                (p.axis, &p.zero_points, scales(p)) == (q.axis, &q.zero_points, scales(q))
            }
            (None, None) => a.ty.element == b.ty.element || !a.is_real(),
            _ => false,
        }
    }

    /// The side whose stored values a sample of integers holds.
    pub fn stored_side(&self) -> usize {
        usize::from(self.0[0].ty.element.is_float() && !self.0[1].ty.element.is_float())
    }

    /// Each side's own among the tensors of a run.
    pub fn select<'a>(&self, tensors: [&'a [Tensor]; 2]) -> [&'a Tensor; 2] {
        [0, 1].map(|side| &tensors[side][self.0[side].index])
    }
}
