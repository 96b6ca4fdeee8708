//! Checks samples, and makes the inputs of the model's calls from them, a few calls at a time.

use std::ops::Range;
use std::sync::Arc;

use tosaka_ir as ir;
use tosaka_passes::ptq::{self, Observe, Visitor};

use super::engine::Engine;
use super::{Progress, QuantizeOptions, Samples};
use crate::model::source::Source;
use crate::program::signature::{Call, Signature};
use crate::tensor::convert::holds;
use crate::{Diagnostic, Error, ErrorKind, Model, ProgramOptions, Result, Severity, Tensor, TensorType};

pub(super) struct Feed<'a> {
    samples: &'a mut dyn Samples,
    signature: Signature,
    /// For each input, whether it may be a mask, and so hold negative infinity.
    masks: Vec<bool>,
    pub source: &'a Arc<Source>,
    /// How many samples make one call.
    batch: usize,
    pub calls: usize,
    progress: Progress,
    options: &'a QuantizeOptions,
}

/// `which`, with the extents that it and the model leave open taken from the first sample. An open batch is 1.
pub(crate) fn shaped(
    model: &Model,
    which: &ProgramOptions,
    samples: Option<&mut (dyn Samples + '_)>,
) -> Result<ProgramOptions> {
    let Some(samples) = samples else { return Ok(which.clone()) };
    if samples.count() == 0 {
        return Err(Error::new(ErrorKind::Data, "there are no samples to calibrate on"));
    }
    let whole = |(sample, declared): (&Tensor, Option<Vec<_>>)| {
        let shape = &sample.ty().shape[..];
        if declared.is_some_and(|declared| declared.len() == shape.len()) {
            shape.to_vec()
        } else {
            [&[1], shape].concat()
        }
    };
    let shapes: Vec<_> = read(samples, 0)?.iter().zip(model.input_shapes(which)).map(whole).collect();
    Ok(model.shaped_for(shapes.iter().map(Vec::as_slice), which))
}

fn read(samples: &mut dyn Samples, index: usize) -> Result<Vec<Tensor>> {
    samples.read(index).map_err(|cause| {
        let why = cause
            .downcast_ref::<Error>()
            .map_or_else(|| cause.to_string(), |own| own.diagnostics()[0].message.clone());
        Error::new(ErrorKind::Data, format!("{}: {why}", samples.name(index)))
    })
}

impl<'a> Feed<'a> {
    /// The first sample is checked at once, so that a wrong file is refused before anything is built.
    pub fn new(
        samples: &'a mut dyn Samples,
        program: &ir::Program,
        source: &'a Arc<Source>,
        options: &'a QuantizeOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let (signature, count) = (Signature::of(program), samples.count());
        let is_row = |(ty, sample): &(&ir::TensorType, Tensor)| ty.shape[..] != sample.ty().shape;
        let batch = signature
            .inputs
            .iter()
            .zip(read(samples, 0)?)
            .find(is_row)
            .and_then(|(ty, _)| ty.shape.first().copied())
            .unwrap_or(1);
        let may_be_masks = ptq::may_be_masks(&program.graph);
        let masks = program.graph.inputs().iter().map(|input| may_be_masks[input.index()]).collect();
        let (calls, progress) = (count / batch, Progress { done: 0, total: 0 });
        let mut feed = Self { samples, signature, masks, source, batch, calls, progress, options };
        feed.sample(0)?;
        if feed.calls == 0 {
            return Err(Error::new(
                ErrorKind::Data,
                format!("the model takes batches of {batch} samples, but there are only {count}"),
            ));
        }
        if count % batch > 0 {
            let message = format!(
                "the model takes batches of {batch} samples, so the last {} are left out",
                count % batch
            );
            warnings.push(Diagnostic::new(Severity::Note, message));
        }
        Ok(feed)
    }

    pub fn observer<'s>(&'s mut self, reference: &'s Engine) -> impl Observe<Error = Error> {
        Observer { feed: self, reference }
    }

    pub fn expect_passes(&mut self, passes: usize) {
        self.progress.total = self.progress.total.saturating_add(passes.saturating_mul(self.calls));
    }

    /// Up to so many, evenly spaced.
    pub fn some_calls(&mut self, wanted: usize) -> Result<Vec<Call<'static>>> {
        let count = wanted.min(self.calls);
        (0..count).map(|index| self.call(index * self.calls / count)).collect()
    }

    /// One pass. `visit` gets the numbers of some calls, and their inputs. Their outputs will be those of `engine`.
    pub fn each_chunk(
        &mut self,
        engine: &Engine,
        mut visit: impl FnMut(&Self, Range<usize>, Vec<Call<'static>>) -> Result<()>,
    ) -> Result<()> {
        let length = engine.calls_at_once();
        for first in (0..self.calls).step_by(length) {
            let numbers = first..self.calls.min(first + length);
            let calls = numbers.clone().map(|call| self.call(call)).collect::<Result<_>>()?;
            visit(self, numbers.clone(), calls)?;
            self.progress.done += numbers.len();
            self.options.progress.iter().for_each(|report| report(self.progress));
        }
        Ok(())
    }

    fn call(&mut self, call: usize) -> Result<Call<'static>> {
        let mut inputs = vec![Vec::new(); self.signature.inputs.len()];
        for index in call * self.batch..(call + 1) * self.batch {
            inputs.iter_mut().zip(self.sample(index)?).for_each(|(bytes, row)| bytes.extend(row));
        }
        Ok(inputs.into_iter().map(Into::into).collect())
    }

    /// The bytes that a sample gives each input.
    fn sample(&mut self, index: usize) -> Result<Vec<Vec<u8>>> {
        let sample = read(self.samples, index)?;
        self.check(sample).map_err(|error| {
            let message = format!("{}: {}", self.samples.name(index), error.diagnostics()[0].message);
            Error::new(ErrorKind::Data, message)
        })
    }

    fn check(&self, mut sample: Vec<Tensor>) -> Result<Vec<Vec<u8>>> {
        let mut rows = self.signature.clone();
        for (input, (tensor, ty)) in sample.iter_mut().zip(&mut rows.inputs).enumerate() {
            let (whole, found) = (ty.shape.to_vec(), tensor.ty().clone());
            ty.shape.first_mut().into_iter().for_each(|first| *first /= self.batch);
            let is_row =
                ty.shape.split_first().is_some_and(|(&first, rest)| first == 1 && rest == found.shape);
            if !is_row && ty.shape[..] != found.shape
                || whole.first().is_some_and(|first| first % self.batch > 0)
            {
                let why = format!(
                    "takes {whole:?} or rows of that, but the sample has the shape {:?}",
                    found.shape
                );
                return Err(self.signature.misfit(input, why, None));
            }
            let values = if found.element.is_float() { tensor.to_f64_vec() } else { Vec::new() };
            let is_allowed =
                |value: f64| value.is_finite() || self.masks[input] && value == f64::NEG_INFINITY;
            if let Some(position) = values.iter().position(|&value| !is_allowed(value)) {
                return Err(self.signature.misfit(input, holds(tensor, position, values[position]), None));
            }
            *tensor =
                Tensor::from_bytes(TensorType::new(found.element, &ty.shape), tensor.as_bytes().to_vec())?;
        }
        Ok(rows.calls(&sample)?.concat().into_iter().map(Into::into).collect())
    }

    /// A fault of the model, with the samples on which it showed.
    fn blame(&self, call: usize, mut fault: ir::Diagnostic) -> Error {
        let batch = if self.batch > 1 { "the batch that starts with " } else { "" };
        fault.message = format!("{} on {batch}{}", fault.message, self.samples.name(call * self.batch));
        Error::of(ErrorKind::Run, self.source.locate(vec![fault]))
    }

    /// How many outputs the model has of its own, before the observed tensors.
    pub fn outputs(&self) -> usize {
        self.signature.outputs.len()
    }

    pub fn samples(&self) -> usize {
        self.calls * self.batch
    }
}

struct Observer<'s, 'a> {
    feed: &'s mut Feed<'a>,
    reference: &'s Engine,
}

impl Observe for Observer<'_, '_> {
    type Error = Error;

    fn runs(&self) -> usize {
        self.feed.calls
    }

    fn pass(&mut self, visit: Visitor) -> Result<()> {
        self.feed.each_chunk(self.reference, |feed, numbers, calls| {
            let outputs = self.reference.run(calls)?;
            numbers.enumerate().try_for_each(|(position, call)| {
                visit(&mut outputs.of_call(position)[feed.outputs()..])
                    .map_err(|fault| feed.blame(call, fault))
            })
        })
    }
}
