//! From a float model to an integer one. The work is `tosaka_passes::ptq`'s; this runs the samples for it.

mod attempt;
mod engine;
mod feed;
mod measure;
mod names;
mod options;
mod samples;
mod stack;
mod tuning;
mod verdict;

use tosaka_ir as ir;
use tosaka_passes::ptq::{self, Changes, Edges, Plan};

use crate::large_stack::on_large_stacks;
use crate::{Diagnostic, Error, ErrorKind, Model, ProgramOptions, Result, Severity};
use feed::Feed;
pub(crate) use feed::shaped;
pub use measure::{Accuracy, LayerAccuracy, OutputAccuracy, PartAccuracy};
pub use options::{Activations, Io, Precision, Progress, QuantizeOptions, QuantizeStep, Refinement};
pub use samples::Samples;
pub use stack::Stack;
use tuning::Tuner;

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
    /// Tensors get 16 bits or stay floats where the samples show that the outputs need it. A result that is still mostly
    /// noise is an error, unless [`QuantizeOptions::min_snr_db`] allows it.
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
        on_large_stacks(|| self.quantized(which, samples, options))
    }

    fn quantized(
        &self,
        which: &ProgramOptions,
        mut samples: Option<&mut dyn Samples>,
        options: &QuantizeOptions,
    ) -> Result<Quantized> {
        if options.min_snr_db.is_some_and(|aim| !aim.is_finite()) {
            return Err(Error::new(ErrorKind::Options, "the signal-to-noise ratio to aim at must be finite"));
        }
        let which = shaped(self, which, samples.as_deref_mut())?;
        let (mut float, mut warnings) = self.float_program(&which)?;
        if samples.is_none() {
            if float.graph.ranges.is_empty() && options.last_step != QuantizeStep::Prepare {
                let error =
                    Diagnostic::new(Severity::Error, "there are no samples, and the model states no ranges");
                let help = Some("give samples; the command takes them with --calibration".into());
                return Err(Error::of(ErrorKind::Data, vec![Diagnostic { help, ..error }]));
            }
            if !ptq::is_calibrated(&float.graph) {
                ptq::infer_ranges(&mut float.graph);
            }
        }
        let failed = |errors| self.source.error(errors);
        let mut prepared = ptq::prepare(&float).map_err(failed)?;
        let finished = |program: &ir::Program, warnings, accuracy| {
            let model = Self { source: self.source.clone(), module: ir::export(program) };
            Ok(Quantized { model, warnings, accuracy })
        };
        if options.last_step == QuantizeStep::Prepare {
            return finished(&prepared, warnings, None);
        }
        self.set_precisions(&mut prepared, &which, options)?;
        let plan = Plan::new(&prepared.graph, options.least_type());
        if plan.is_empty() {
            return Err(Error::new(
                ErrorKind::Model,
                "the model computes no floats, so there is nothing to quantize",
            ));
        }

        let (program, _) = Changes::required(&prepared.graph, &plan).apply(&prepared, &plan);

        let edges = if options.io == Io::Int { Edges::Integer } else { Edges::Float(&float.graph) };
        let (mut ranged, accuracy) = match samples {
            Some(samples) => {
                let feed = &mut Feed::new(samples, &program, &self.source, options, &mut warnings)?;
                let (calibrated, accuracy) =
                    Tuner { feed, edges, options, warnings: &mut warnings }.tune(program)?;
                warnings.extend(self.source.locate(calibrated.warnings));
                (calibrated.program, Some(accuracy))
            }
            None => (program, None),
        };
        if options.last_step == QuantizeStep::Calibrate {
            // Floats have no scales in text, so an equalized tensor would pass for the one of its name.
            ranged.graph.names.retain(|_, name| name.quantization.is_none());
            return finished(&ranged, warnings, None);
        }

        let plan = Plan::new(&ranged.graph, options.least_type());
        let typed = ptq::assign_types(&ranged, &plan, edges).map_err(failed)?;
        warnings.extend(self.source.locate(plan.warnings(&ranged.graph)));
        warnings.extend(wider_edges(&typed.program, options));
        if options.last_step == QuantizeStep::AssignTypes {
            return finished(&typed.program, warnings, None);
        }
        warnings.extend(accuracy.as_ref().map_or(Ok(None), |accuracy| verdict::judge(accuracy, options))?);
        let (lowered, more) = tosaka_passes::insert_rescales(&typed.program).map_err(failed)?;
        warnings.extend(self.source.locate(more));
        finished(&lowered.program, warnings, accuracy)
    }
}

/// A note for each input and output that has more bits than the caller asked for.
fn wider_edges(program: &ir::Program, options: &QuantizeOptions) -> Vec<Diagnostic> {
    let (graph, mut notes) = (&program.graph, Vec::new());
    for (side, ports, values) in
        [("input", &program.inputs, graph.inputs()), ("output", &program.outputs, &graph.outputs[..])]
    {
        for (index, (port, &value)) in ports.iter().zip(values).enumerate() {
            let (bits, least) = (graph.ty(value).element.bits(), options.least_type().bits());
            if port.quantization.is_some() && bits > least {
                notes.push(Diagnostic::new(
                    Severity::Note,
                    format!("{side} {index} has {bits} bits rather than {least}"),
                ));
            }
        }
    }
    notes
}
