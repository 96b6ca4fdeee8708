//! Holds the quantized model against the float one, on the samples.

use tosaka_ir as ir;
use tosaka_passes::ptq::{Noise, Ratio};

use super::engine::Engine;
use super::feed::Feed;
use crate::signature::{Call, storage_type};
use crate::{Location, Port, Result, Tensor};

/// How near a quantized model is to the float one. These are the samples that it was tuned on, so others may do a little worse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Accuracy {
    /// How many samples it was measured on.
    pub samples: usize,
    /// One for each output.
    pub outputs: Vec<OutputAccuracy>,
    /// Each op that computes, those that add the most noise first.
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
}

/// The accuracy before and after one op, with all the noise of earlier ones.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LayerAccuracy {
    /// The op without `tosa.`, or `softmax`, `normalization` or `table` for several.
    pub name: String,
    /// Where it is in the float model.
    pub location: Option<Location>,
    /// That of its result.
    pub shape: Vec<usize>,
    /// The signal-to-noise ratio of its noisiest input.
    pub input_db: f64,
    /// That of its result.
    pub output_db: f64,
}

pub(super) fn accuracy(
    feed: &mut Feed,
    [reference, integer]: [&Engine; 2],
    mut noise: Noise,
) -> Result<Accuracy> {
    let count = feed.outputs();
    let (ports, mut totals) = (&integer.program.ir.outputs, vec![(Ratio::default(), 0usize); count]);
    feed.each_chunk(reference, |_, numbers, calls| {
        let converted =
            calls.iter().map(|call| converted(call, reference, integer)).collect::<Result<_>>()?;
        let (exact, quantized) = (reference.run(calls)?, integer.run(converted)?);
        for call in 0..numbers.len() {
            let (mut exact, quantized) = (exact.of_call(call), quantized.of_call(call));
            for (output, (ratio, equal)) in totals.iter_mut().enumerate() {
                // An output that was an integer has the same scale, if any, in both.
                let was_float = reference.signature.outputs[output].element.is_float();
                let encoding = ports[output].quantization.as_ref().filter(|_| was_float);
                let (scale, zero) =
                    encoding.map_or((1.0, 0), |encoding| (encoding.scales[0], encoding.zero_points[0]));
                for (&exact, &copy) in exact[output].iter().zip(&quantized[output]) {
                    ratio.add(exact.into(), (f64::from(copy) - zero as f64) * scale);
                    *equal += usize::from(exact == copy);
                }
            }
            noise.add(&mut exact[count..], &quantized[count..]);
        }
        Ok(())
    })?;
    let output = |((&(ratio, equal), port), ty): ((&(Ratio, usize), _), &ir::TensorType)| OutputAccuracy {
        port: Port::of(port),
        signal_to_noise_db: ratio.decibels(),
        agreement: (!ty.element.is_float()).then(|| equal as f64 / (ty.count() * feed.calls) as f64),
    };
    let locate = feed.source.locator();
    let layers = noise.layers().into_iter().map(|layer| LayerAccuracy {
        name: layer.name.into(),
        location: locate(layer.location),
        shape: layer.shape,
        input_db: layer.before.decibels(),
        output_db: layer.after.decibels(),
    });
    let outputs = totals.iter().zip(ports).zip(&reference.signature.outputs).map(output).collect();
    Ok(Accuracy { samples: feed.samples(), outputs, layers: layers.collect() })
}

/// The inputs of one call of `from`, as `to` takes them.
fn converted(call: &Call, from: &Engine, to: &Engine) -> Result<Call<'static>> {
    let tensor =
        |(ty, bytes): (_, &std::borrow::Cow<[u8]>)| Tensor::from_bytes(storage_type(ty), bytes.to_vec());
    let reals = from.signature.inputs.iter().zip(call).map(tensor).collect::<Result<Vec<_>>>()?;
    let inputs = to.program.quantize_inputs(&reals)?;
    Ok(to.signature.calls(&inputs)?.concat().into_iter().map(|bytes| bytes.into_owned().into()).collect())
}
