//! Times each kernel of a model, and the machine's peak to compare them with, or counts each under emulation.

use std::time::Duration;

use super::driver::{self, Mode, Sample};
use super::machine::Machine;
use super::{BenchOptions, BuildOptions, Count, Timing};
use crate::backend::{self, KernelInfo, Method};
use crate::optimize::short_name;
use crate::program::signature::storage_type;
use crate::{Arithmetic, Compiled, Result, SourceOp, TensorType};

/// Where a model's time goes. All of it was measured turn by turn in one process.
///
/// An emulated target has counts of instructions instead, and its times and peaks are zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Of whole runs, in which no clock is read between kernels.
    pub timing: Timing,
    /// Of a whole run, if the target is emulated.
    pub count: Option<Count>,
    /// The kernels, in the order of the emitted code.
    pub layers: Vec<Layer>,
    /// In the order of [`Arithmetic::ALL`].
    peaks: Vec<f64>,
    threads: usize,
}

/// One kernel of a [`Profile`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// The op that decides its loops, such as `conv2d`, or else `elementwise`.
    pub kind: &'static str,
    /// The ops that it computes or copies for, as optimised, each at the place of the op that it came from.
    pub ops: Vec<SourceOp>,
    /// What it reads: all that is not constant, and weights.
    pub inputs: Vec<TensorType>,
    /// What it writes.
    pub output: TensorType,
    /// How often a run does its work, which is once unless it is in a branch or a loop.
    pub calls: f64,
    /// Into how many tasks it is split.
    pub tasks: usize,
    /// The median time of all its calls in a run, less that of reading the clock.
    pub time: Duration,
    /// The emulated instructions of all its calls in a run, if the target is emulated.
    pub instructions: Option<u64>,
    /// The multiply-accumulates of one call.
    pub macs: u64,
    /// Their kind, if there are any.
    pub arithmetic: Option<Arithmetic>,
    /// How it computes them.
    pub method: Option<Method>,
    /// What the optimiser's cost model gives for one call on one thread.
    pub estimated_cycles: u64,
}

impl Profile {
    /// The multiply-accumulates a second that one thread reaches with the target's dot products alone.
    pub fn peak(&self, arithmetic: Arithmetic) -> f64 {
        self.peaks.get(arithmetic as usize).copied().unwrap_or(0.0)
    }

    /// The time that a layer's multiply-accumulates would take with every thread at its peak, over its own.
    pub fn share_of_peak(&self, layer: &Layer) -> Option<f64> {
        let peak = self.peak(layer.arithmetic?) * self.threads as f64;
        (!layer.time.is_zero()).then(|| layer.macs as f64 * layer.calls / peak / layer.time.as_secs_f64())
    }
}

impl Compiled {
    /// Builds the model with a clock between its kernels, and measures it as [`Executable::bench`] does.
    ///
    /// [`Executable::bench`]: crate::Executable::bench
    pub fn profile(&self, build: &BuildOptions, bench: &BenchOptions) -> Result<Profile> {
        let target = self.running_target();
        let (machine, peaks) = if target.is_emulated() {
            (Machine::counting(target)?, None)
        } else {
            (Machine::running(target)?, Some(backend::peaks(&format!("{}_peak", self.options.name), target)))
        };
        let macs = peaks.as_ref().map_or(&[][..], |peaks| &peaks.macs);
        let mode = Mode::Profiled { kernels: self.kernels.len(), peaks: macs.len() };
        let (samples, repeats) = self.build_for(machine, build, mode, peaks.as_ref())?.sample(bench)?;

        let rate = |(index, &macs): (usize, &u64)| {
            let fastest = samples.iter().map(|sample| sample.peaks[index]).min().unwrap_or_default();
            macs as f64 / fastest.max(Duration::from_nanos(1)).as_secs_f64()
        };
        Ok(Profile {
            timing: Timing::of(&samples, repeats),
            count: samples[0].count,
            layers: self.layers(&samples, repeats),
            peaks: macs.iter().enumerate().map(rate).collect(),
            threads: self.options.threads.unwrap_or(1),
        })
    }

    fn layers(&self, samples: &[Sample], repeats: u32) -> Vec<Layer> {
        let medians = |lap: usize| {
            let median = |measure: fn(&driver::Lap) -> u64| {
                let mut values: Vec<u64> = samples.iter().map(|sample| measure(&sample.laps[lap])).collect();
                *values.select_nth_unstable(samples.len() / 2).1 as f64 / f64::from(repeats)
            };
            (median(|lap| lap.elapsed), median(|lap| lap.count))
        };
        let (clock, _) = medians(self.kernels.len());
        let locate = self.source.locator();
        let layer = |(index, kernel): (usize, &KernelInfo)| {
            let (elapsed, calls) = medians(index);
            let elapsed = (elapsed - calls * clock).round() as u64;
            let instructions = samples[0].count.map(|_| elapsed);
            let source_op = |&(kind, at)| SourceOp { name: short_name(kind), location: locate(at) };
            Layer {
                kind: kernel.kind,
                ops: kernel.ops.iter().map(source_op).collect(),
                inputs: kernel.inputs.iter().map(storage_type).collect(),
                output: storage_type(&kernel.output),
                calls: calls / kernel.bands as f64,
                tasks: kernel.tasks,
                time: Duration::from_nanos(if instructions.is_some() { 0 } else { elapsed }),
                instructions,
                macs: kernel.macs,
                arithmetic: kernel.arithmetic,
                method: kernel.method,
                estimated_cycles: kernel.cycles,
            }
        };
        self.kernels.iter().enumerate().map(layer).collect()
    }
}
