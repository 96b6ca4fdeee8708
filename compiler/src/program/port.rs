//! What a model says about its inputs and outputs, beyond their types.

use std::fmt;

use tosaka_ir as ir;

use crate::Location;

/// The names of an input or output, and what its integers stand for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Port {
    /// The tensor's name.
    pub name: Option<String>,
    /// What the model's signature calls it, which is the name that its author chose.
    pub signature_name: Option<String>,
    /// The scale and zero point, if the model gives them.
    pub quantization: Option<Quantization>,
    /// The op whose result this is, if [`keep_layers`](crate::ProgramOptions::keep_layers) added it.
    pub operator: Option<String>,
    /// Where that op is in the file.
    pub location: Option<Location>,
    /// For an input, how the model's metadata wants real values to be scaled.
    pub normalization: Option<Normalization>,
    /// For an output, what the model's metadata calls its classes.
    pub labels: Option<Labels>,
}

/// The model was trained on `(x - mean) / deviation`, as for pixels from 0 to 255.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Normalization {
    /// One for all channels, or one for each.
    pub means: Vec<f64>,
    /// One for each mean.
    pub deviations: Vec<f64>,
}

/// The names of an output's classes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Labels {
    /// In the order of the classes.
    pub names: Vec<String>,
    /// Whether the output's values are classes, as a detector's are. If not, the indices of its last axis are.
    pub of_values: bool,
}

/// `real = (stored - zero_point) * scale`. It displays as `scale 0.5 and zero point -128`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quantization {
    /// One for the tensor, or one for each index of `axis`.
    pub scales: Vec<f64>,
    /// One for each scale.
    pub zero_points: Vec<i64>,
    /// The axis along which the scales vary, if they do.
    pub axis: Option<usize>,
}

impl Port {
    pub(crate) fn of(port: &ir::Port) -> Self {
        let ir::Port { name, signature_name, quantization, layer, normalization, labels, .. } = port.clone();
        let quantization = quantization.map(|ir::Quantization { scales, zero_points, axis }| Quantization {
            scales,
            zero_points,
            axis,
        });
        let normalization =
            normalization.map(|ir::Normalization { means, deviations }| Normalization { means, deviations });
        let labels = labels.map(|ir::Labels { names, of_values }| Labels { names, of_values });
        Self {
            name,
            signature_name,
            quantization,
            operator: layer.map(|(op, _)| op),
            location: None,
            normalization,
            labels,
        }
    }

    /// The names as they follow "input 0" in a message, quoted and escaped: ` ("image", tensor "x:0")`.
    /// It is empty if there are none. It serves the command, and is no part of the library's interface.
    #[doc(hidden)]
    pub fn names(&self) -> String {
        match (&self.signature_name, &self.name) {
            (Some(signature), Some(tensor)) if signature != tensor => {
                format!(" ({signature:?}, tensor {tensor:?})")
            }
            (Some(name), _) | (_, Some(name)) => format!(" ({name:?})"),
            (None, None) => String::new(),
        }
    }
}

impl Quantization {
    /// One scale and zero point for the whole tensor.
    pub fn per_tensor(scale: f64, zero_point: i64) -> Self {
        Self { scales: vec![scale], zero_points: vec![zero_point], axis: None }
    }

    /// A scale and a zero point for each index of `axis`.
    pub fn per_axis(axis: usize, scales: &[f64], zero_points: &[i64]) -> Self {
        Self { scales: scales.to_vec(), zero_points: zero_points.to_vec(), axis: Some(axis) }
    }
}

impl fmt::Display for Quantization {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.scales[..], &self.zero_points[..]) {
            ([scale], [zero_point]) => write!(f, "scale {:?} and zero point {zero_point}", *scale as f32),
            (scales, _) => write!(f, "{} scales along axis {}", scales.len(), self.axis.unwrap_or(0)),
        }
    }
}
