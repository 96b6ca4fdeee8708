//! The choices in quantizing a model.

use std::fmt;
use std::sync::Arc;

use tosaka_ir::Scalar;
use tosaka_passes::ptq::Methods;

use crate::BuildOptions;

/// How to quantize. The default is 8 bits wherever that is measured to be enough, with every refinement.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct QuantizeOptions {
    /// The least type of the tensors between layers. Weights always have 8 bits.
    pub activations: Activations,
    /// The signal-to-noise ratio in decibels that precision is raised for, at every part of every output. The default
    /// is 20. A result below this and below 10 is an error.
    pub min_snr_db: Option<f64>,
    /// Tensors whose type is not left to measurement, each by its name, by `input N` or `output N`, or in MLIR by
    /// its `%name` or its line.
    pub precisions: Vec<(String, Precision)>,
    /// The types of the inputs and outputs.
    pub io: Io,
    /// The refinements to leave out.
    pub without: Vec<Refinement>,
    /// The model is given as it is after this step.
    pub last_step: QuantizeStep,
    /// How the model is built to run on the samples.
    pub build: BuildOptions,
    /// Is told how far the runs have come.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// The type of the tensors between layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activations {
    /// With a zero point.
    #[default]
    Int8,
    /// Symmetric, with sums of 48 bits.
    Int16,
}

/// How finely a tensor is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// With a zero point.
    Int8,
    /// Symmetric.
    Int16,
    /// Not rounded. A convolution or matmul reads it in 16 bits, and an integer input or output has 32.
    Float,
}

impl Precision {
    pub(super) fn scalar(self) -> Scalar {
        match self {
            Self::Int8 => Scalar::I8,
            Self::Int16 => Scalar::I16,
            Self::Float => Scalar::F32,
        }
    }

    pub(super) fn of(scalar: Scalar) -> Self {
        [Self::Int8, Self::Int16].into_iter().find(|known| known.scalar() == scalar).unwrap_or(Self::Float)
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Int8 => "int8",
            Self::Int16 => "int16",
            Self::Float => "float",
        })
    }
}

/// What the inputs and outputs that were floats become.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Io {
    /// Integers, with their scales and zero points in the function's attributes.
    #[default]
    Int,
    /// They stay floats, and the model converts them.
    Float,
}

/// A method that does better than least and greatest values and nearest weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refinement {
    /// Scales channels so that they fill their tensor's range more evenly.
    Equalization,
    /// Narrows ranges where finer steps gain more than saturation loses.
    Clipping,
    /// Rounds each weight so as to make up for the errors of those before it.
    Rounding,
    /// Takes the mean error of each channel out of its bias.
    BiasCorrection,
    /// Raises the tensors that the outputs need finer.
    MixedPrecision,
}

/// The steps of quantization, in order. Each gives a model that the later ones can start from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuantizeStep {
    /// Gives floats, with constants folded into the weights.
    Prepare,
    /// Gives floats, with `quant.stats` and tuned weights.
    Calibrate,
    /// Gives float ops between `quant.dcast` and `quant.qcast`.
    AssignTypes,
    /// Gives integer TOSA.
    #[default]
    InsertRescales,
}

/// How far the runs on the samples have come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The runs so far.
    pub done: usize,
    /// The runs of all passes over the samples. It grows if precision is raised, since that takes further passes.
    pub total: usize,
}

impl QuantizeOptions {
    pub(super) fn aim_db(&self) -> f64 {
        self.min_snr_db.unwrap_or(20.0)
    }

    pub(super) fn least_type(&self) -> Scalar {
        if self.activations == Activations::Int8 { Scalar::I8 } else { Scalar::I16 }
    }

    pub(super) fn methods(&self) -> Methods {
        let uses = |refinement| !self.without.contains(&refinement);
        Methods {
            equalization: uses(Refinement::Equalization),
            clipping: uses(Refinement::Clipping),
            rounding: uses(Refinement::Rounding),
            bias_correction: uses(Refinement::BiasCorrection),
        }
    }
}

impl fmt::Debug for QuantizeOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QuantizeOptions")
            .field("activations", &self.activations)
            .field("min_snr_db", &self.min_snr_db)
            .field("precisions", &self.precisions)
            .field("io", &self.io)
            .field("without", &self.without)
            .field("last_step", &self.last_step)
            .field("build", &self.build)
            .finish_non_exhaustive()
    }
}
