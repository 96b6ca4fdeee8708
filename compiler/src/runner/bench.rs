//! Times a built model.

use std::time::Duration;

use tosaka_ir as ir;

use super::Executable;
use super::driver::{Repetition, Sample};
use crate::program::signature::storage_type;
use crate::{Error, ErrorKind, Result, Tensor};

/// Long enough that reading the clock does not count.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(200);
const FEWEST_SAMPLES: u32 = 10;
const MOST_SAMPLES: u32 = 100_000;

/// How to time a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BenchOptions {
    /// What to run on; of a stack, only the first. The default is seeded random values.
    pub inputs: Option<Vec<Tensor>>,
    /// About how long to measure for. The default is a second.
    pub duration: Duration,
}

impl Default for BenchOptions {
    fn default() -> Self {
        Self { inputs: None, duration: Duration::from_secs(1) }
    }
}

/// The time of one run with warm caches, over many samples.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The middle sample.
    pub median: Duration,
    /// The fastest sample.
    pub min: Duration,
    /// A tenth of the samples were faster than this.
    pub p10: Duration,
    /// A tenth of the samples were slower than this.
    pub p90: Duration,
    /// How many runs were timed.
    pub runs: u64,
}

impl Timing {
    pub(super) fn of(samples: &[Sample], repeats: u32) -> Self {
        let mut times: Vec<_> = samples.iter().map(|sample| sample.time).collect();
        times.sort();
        let percentile = |percent: usize| times[times.len() * percent / 100];
        Self {
            median: percentile(50),
            min: percentile(0),
            p10: percentile(10),
            p90: percentile(90),
            runs: times.len() as u64 * u64::from(repeats),
        }
    }
}

impl Executable {
    /// Runs the model over and over in one process, and reports how long a run takes.
    ///
    /// An emulated target has no time to report. [`Compiled::profile`](crate::Compiled::profile) counts it.
    pub fn bench(&self, options: &BenchOptions) -> Result<Timing> {
        if !self.machine.keeps_time() {
            let message = "an emulated target cannot be timed, but its instructions can be counted";
            return Err(Error::new(ErrorKind::Options, message));
        }
        let (samples, repeats) = self.sample(options)?;
        Ok(Timing::of(&samples, repeats))
    }

    /// The samples after a warm-up, and the number of runs in each.
    pub(super) fn sample(&self, options: &BenchOptions) -> Result<(Vec<Sample>, u32)> {
        let inputs = match &options.inputs {
            Some(inputs) => inputs.clone(),
            None => self.signature.inputs.iter().map(random_input).collect::<Result<_>>()?,
        };
        let call = &self.signature.calls(&inputs)?[..1];
        if self.machine.board().is_some() {
            // A count is the same every time.
            return Ok((self.execute(call, Repetition::ONCE)?.samples, 1));
        }

        let trial = self.execute(call, Repetition { samples: 3, repeats: 1 })?.samples;
        let estimate =
            trial.iter().map(|sample| sample.time).min().unwrap_or_default().max(Duration::from_nanos(10));
        let repeats = SHORTEST_SAMPLE.div_duration_f64(estimate).ceil() as u32;
        let cost = |sample: &Sample| {
            (estimate + time_of_laps(sample)) * repeats + sample.peaks.iter().sum::<Duration>()
        };
        let samples =
            options.duration.div_duration_f64(trial.iter().map(cost).min().unwrap_or(estimate)) as u32;
        let samples = samples.clamp(FEWEST_SAMPLES, MOST_SAMPLES);

        let warm_up = samples / 10;
        let mut taken = self.execute(call, Repetition { samples: warm_up + samples, repeats })?.samples;
        Ok((taken.split_off(warm_up as usize), repeats))
    }
}

/// A profile makes every run again with a clock between the kernels, which can take far longer than they do.
fn time_of_laps(sample: &Sample) -> Duration {
    let clock = sample.laps.last().map_or(0, |empty| empty.elapsed);
    Duration::from_nanos(sample.laps.iter().map(|lap| lap.elapsed + lap.count * clock).sum())
}

/// Wide integers are mostly indices, counts or divisors, for which 1 is the safest value.
fn random_input(ty: &ir::TensorType) -> Result<Tensor> {
    let (scalar, mut random) = (ty.element, fastrand::Rng::with_seed(0));
    let number = |_| match scalar {
        _ if scalar.is_float() => ir::Number::float(2.0 * random.f64() - 1.0),
        _ if scalar.bits() <= 16 => ir::Number::Int(random.i64(scalar.min_int()..=scalar.max_int())),
        _ => ir::Number::Int(1),
    };
    Tensor::from_bytes(
        storage_type(ty),
        ir::Tensor::from_numbers(ty.clone(), (0..ty.count()).map(number)).to_bytes(),
    )
}
