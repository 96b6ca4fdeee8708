//! From a float model to an integer one. The work is `tosaka_passes::ptq`'s; this runs the samples for it.

mod engine;
mod feed;
mod measure;
mod options;
mod samples;
mod stack;

use tosaka_ir::{self as ir, Scalar};
use tosaka_passes::ptq::{self, Edges, Plan};

use crate::recursion::on_large_stack;
use crate::{Diagnostic, Error, ErrorKind, Model, ProgramOptions, Result, Severity};
use engine::Engine;
use feed::Feed;
pub use measure::{Accuracy, LayerAccuracy, OutputAccuracy};
pub use options::{Activations, Io, Progress, QuantizeOptions, QuantizeStep, Refinement};
pub use samples::Samples;
pub use stack::Stack;

/// What [`Model::quantize`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quantized {
    /// It has one function, with static shapes. Its diagnostics point into the float model's file.
    pub model: Model,
    /// The warnings and notes, such as those for ops that stay in float.
    pub warnings: Vec<Diagnostic>,
    /// How it does on the samples, if there were any and no step was left out.
    pub accuracy: Option<Accuracy>,
}

impl Model {
    /// Makes integer TOSA of a float model.
    ///
    /// Ranges come from the model's `quant.stats` and fake quantizations, and the rest from running it on `samples`.
    /// That builds it with a C compiler, or else interprets it. Open extents are those of the first sample.
    ///
    /// ```
    /// use tosaka::{Model, ProgramOptions, QuantizeOptions, Tensor};
    ///
    /// let text = "func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
    ///     %y = tosa.tanh %x : (tensor<1x2xf32>) -> tensor<1x2xf32>
    ///     return %y : tensor<1x2xf32>
    /// }";
    /// let mut samples = vec![Tensor::from_slice(&[3, 2], &[-2.0f32, 0.3, 1.1, -0.7, 2.0, 0.0])?];
    /// let (model, which) = (Model::load("tanh.mlir", text)?, ProgramOptions::default());
    /// let quantized = model.quantize(&which, Some(&mut samples), &QuantizeOptions::default())?;
    ///
    /// let output = &quantized.model.program(&which)?.output_ports()[0];
    /// assert_eq!(output.quantization.as_ref().unwrap().scales, [1.0 / 128.0]);
    /// assert!(quantized.accuracy.unwrap().outputs[0].signal_to_noise_db > 40.0);
    /// # Ok::<(), tosaka::Error>(())
    /// ```
    pub fn quantize(
        &self,
        which: &ProgramOptions,
        samples: Option<&mut dyn Samples>,
        options: &QuantizeOptions,
    ) -> Result<Quantized> {
        on_large_stack(|| self.quantized(which, samples, options))
    }

    fn quantized(
        &self,
        which: &ProgramOptions,
        mut samples: Option<&mut dyn Samples>,
        options: &QuantizeOptions,
    ) -> Result<Quantized> {
        let which =
            samples.as_deref_mut().map_or(Ok(which.clone()), |samples| feed::shaped(self, which, samples))?;
        let (mut float, mut warnings) = self.float_program(&which)?;
        if samples.is_none() {
            if float.graph.ranges.is_empty() && options.last_step != QuantizeStep::Prepare {
                let error =
                    Diagnostic::new(Severity::Error, "there are no samples, and the model states no ranges");
                let help = Some("give samples; the command takes them with --calibration".into());
                return Err(Error::of(ErrorKind::Data, vec![Diagnostic { help, ..error }]));
            }
            ptq::infer_ranges(&mut float.graph);
        }
        let failed = |errors| self.source.error(errors);
        let prepared = ptq::prepare(&float).map_err(failed)?;
        let finished = |program: &ir::Program, warnings, accuracy| {
            let model = Self { source: self.source.clone(), module: ir::export(program) };
            Ok(Quantized { model, warnings, accuracy })
        };
        if options.last_step == QuantizeStep::Prepare {
            return finished(&prepared, warnings, None);
        }
        let bits = if options.activations == Activations::Int8 { Scalar::I8 } else { Scalar::I16 };
        let plan = Plan::new(&prepared.graph, bits);
        if plan.is_empty() {
            return Err(Error::new(
                ErrorKind::Model,
                "the model computes no floats, so there is nothing to quantize",
            ));
        }

        let mut calibration = None;
        if let Some(samples) = samples {
            let mut feed = Feed::new(samples, &prepared, &self.source, options, &mut warnings)?;
            let reference = Engine::new(&self.source, &plan.probe(&prepared), options, &mut warnings)?;
            let calibrated =
                ptq::calibrate(&prepared, &plan, options.methods(), &mut feed.observer(&reference))?;
            warnings.extend(self.source.locate(calibrated.warnings.clone()));
            calibration = Some((feed, reference, calibrated));
        }
        let ranged = calibration.as_ref().map_or(&prepared, |(.., calibrated)| &calibrated.program);
        if options.last_step == QuantizeStep::Calibrate {
            return finished(ranged, warnings, None);
        }

        let edges = if options.io == Io::Int { Edges::Integer } else { Edges::Float(&float.graph) };
        let typed = ptq::assign_types(ranged, &plan, edges).map_err(failed)?;
        warnings.extend(self.source.locate(plan.warnings(&ranged.graph)));
        if options.last_step == QuantizeStep::AssignTypes {
            return finished(&typed.program, warnings, None);
        }
        let (lowered, more) = tosaka_passes::insert_rescales(&typed.program).map_err(failed)?;
        warnings.extend(self.source.locate(more));
        let accuracy = calibration.map(|(mut feed, reference, calibrated)| {
            // An interpreter has been warned of already.
            let integer = Engine::new(&self.source, &typed.probe(), options, &mut Vec::new())?;
            measure::accuracy(&mut feed, [&reference, &integer], ptq::Noise::new(&plan, &calibrated, &typed))
        });
        finished(&lowered.program, warnings, accuracy.transpose()?)
    }
}
