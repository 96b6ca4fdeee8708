//! Holds the quantized model against the float one, on the samples.

use tosaka_ir as ir;
use tosaka_passes::ptq::{Blame, LayerNoise, Noise, Plan, Ratio, Typed};

use super::Precision;
use super::attempt::Attempt;
use super::engine::Engine;
use super::feed::Feed;
use crate::program::signature::{Call, storage_type};
use crate::{Location, Port, Result, Tensor};

/// How near a quantized model is to the float one. These are the samples that it was tuned on, so others may do a little worse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Accuracy {
    /// How many samples it was measured on.
    pub samples: usize,
    /// One for each output.
    pub outputs: Vec<OutputAccuracy>,
    /// Each op that computes and each input, those that cost the outputs most first.
    pub layers: Vec<LayerAccuracy>,
}

/// The accuracy of one output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputAccuracy {
    /// Its names, and its scale if it is quantized.
    pub port: Port,
    /// `10 log10(sum(float²) / sum((float - quantized)²))`, which is infinite if they are equal.
    pub signal_to_noise_db: f64,
    /// For an output that never was a float, such as a class: the share of its elements that stay the same.
    pub agreement: Option<f64>,
    /// What accuracy is judged on: each tensor that a concat has joined into the output, or else the whole. For an
    /// output that never was a float, they are those of the last floats before it.
    pub parts: Vec<PartAccuracy>,
}

/// The accuracy of a part of an output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartAccuracy {
    /// Where the float model computes it.
    pub location: Option<Location>,
    /// The shape that it has there.
    pub shape: Vec<usize>,
    /// As for a whole output.
    pub signal_to_noise_db: f64,
}

/// The accuracy before and after one op, with all the noise of earlier ones.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LayerAccuracy {
    /// The op without `tosa.`, `softmax`, `normalization` or `table` for several, or `input N`.
    pub name: String,
    /// Where it is in the float model.
    pub location: Option<Location>,
    /// That of its result.
    pub shape: Vec<usize>,
    /// The signal-to-noise ratio of its noisiest input.
    pub input_db: f64,
    /// That of its result.
    pub output_db: f64,
    /// That of the worst part of the outputs, if nothing were rounded but this op's result and weights.
    pub effect_db: f64,
    /// How its result is kept.
    pub precision: Precision,
}

pub(super) struct Measured {
    outputs: Vec<OutputAccuracy>,
    layers: Vec<LayerNoise>,
    /// One for each part of the outputs.
    pub parts: Vec<Ratio>,
}

impl Measured {
    pub fn into_accuracy(mut self, feed: &Feed, plan: &Plan, blame: &Blame) -> Accuracy {
        blame.rank(plan, &mut self.layers);
        let locate = feed.source.locator();
        let layers = self.layers.into_iter().map(|layer| LayerAccuracy {
            name: layer.input.map_or(layer.name.into(), |input| format!("input {input}")),
            location: locate(layer.location),
            shape: layer.shape,
            input_db: layer.before.decibels(),
            output_db: layer.after.decibels(),
            effect_db: layer.effect_db,
            precision: Precision::of(layer.precision),
        });
        Accuracy { samples: feed.samples(), outputs: self.outputs, layers: layers.collect() }
    }

    pub fn worst_share(&self) -> f64 {
        self.parts.iter().map(|part| part.share_of_variation()).fold(0.0, f64::max)
    }
}

pub(super) fn measure(
    feed: &mut Feed,
    attempt: &Attempt,
    typed: &Typed,
    integer: &Engine,
) -> Result<Measured> {
    let (count, reference) = (feed.outputs(), &attempt.reference.engine);
    let mut noise = Noise::new(&attempt.plan, &attempt.calibrated, typed, &attempt.parts);
    let (ports, mut totals) = (&integer.program.ir.outputs, vec![(Ratio::default(), 0usize); count]);
    feed.each_chunk(reference, |_, numbers, calls| {
        let converted =
            calls.iter().map(|call| converted(call, reference, integer)).collect::<Result<_>>()?;
        let (exact, quantized) = (reference.run(calls)?, integer.run(converted)?);
        for call in 0..numbers.len() {
            let (mut exact, mut quantized) = (exact.of_call(call), quantized.of_call(call));
            for (output, (ratio, equal)) in totals.iter_mut().enumerate() {
                // An output that was an integer has the same scale, if any, in both.
                let was_float = reference.signature.outputs[output].element.is_float();
                let encoding = ports[output].quantization.as_ref().filter(|_| was_float);
                let (scale, zero) =
                    encoding.map_or((1.0, 0), |encoding| (encoding.scales[0], encoding.zero_points[0]));
                let hidden = if was_float { attempt.parts.hidden_up_to(output) } else { f32::NEG_INFINITY };
                for (&exact, &copy) in
                    exact[output].iter().zip(&quantized[output]).filter(|&(&exact, _)| exact > hidden)
                {
                    ratio.add(exact.into(), (f64::from(copy) - zero as f64) * scale);
                    *equal += usize::from(exact == copy);
                }
            }
            noise.add(&mut exact[count..], &mut quantized[count..]);
        }
        Ok(())
    })?;
    let locate = feed.source.locator();
    let parts_of = |output: usize| {
        // A part that is always 0, such as padding, has no signal to judge by.
        let own = attempt.parts.list.iter().zip(&noise.at_parts).filter(|(part, _)| part.output == output);
        let accuracy = own.map(|(part, ratio)| PartAccuracy {
            location: locate(part.location),
            shape: part.shape.clone(),
            signal_to_noise_db: ratio.decibels(),
        });
        accuracy.filter(|part| part.signal_to_noise_db != f64::NEG_INFINITY).collect()
    };
    let output =
        |(index, (&(ratio, equal), ty)): (usize, (&(Ratio, usize), &ir::TensorType))| OutputAccuracy {
            port: Port::of(&ports[index]),
            signal_to_noise_db: ratio.decibels(),
            agreement: (!ty.element.is_float()).then(|| equal as f64 / (ty.count() * feed.calls) as f64),
            parts: parts_of(index),
        };
    let outputs = totals.iter().zip(&reference.signature.outputs).enumerate().map(output).collect();
    Ok(Measured { outputs, layers: noise.layers(), parts: noise.at_parts })
}

/// The inputs of one call of `from`, as `to` takes them.
fn converted(call: &Call, from: &Engine, to: &Engine) -> Result<Call<'static>> {
    let tensor =
        |(ty, bytes): (_, &std::borrow::Cow<[u8]>)| Tensor::from_bytes(storage_type(ty), bytes.to_vec());
    let reals = from.signature.inputs.iter().zip(call).map(tensor).collect::<Result<Vec<_>>>()?;
    let inputs = to.program.quantize_inputs(&reals)?;
    Ok(to.signature.calls(&inputs)?.concat().into_iter().map(|bytes| bytes.into_owned().into()).collect())
}
