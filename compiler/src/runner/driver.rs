//! The C program around a model, and the exchange with it that `c/driver.c` describes.

use std::time::Duration;

use super::machine::Machine;
use super::{Count, Executable, child_failed, failed};
use crate::backend::{Peaks, Status, byte_array};
use crate::program::signature::{Call, Signature};
use crate::{Compiled, Error, ErrorKind, Language, Result, SourceFile};

/// How often the model runs on each set of inputs.
#[derive(Clone, Copy)]
pub(super) struct Repetition {
    pub samples: u32,
    /// Runs in one sample, so that a fast model outlasts the reading of the clock.
    pub repeats: u32,
}

impl Repetition {
    pub const ONCE: Self = Self { samples: 1, repeats: 1 };
}

/// What is built around a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Plain,
    Profiled {
        kernels: usize,
        peaks: usize,
    },
    /// Not a program, but `c/library.c`.
    Library,
}

pub(super) struct Reply {
    /// For each output, its bytes from every call.
    pub outputs: Vec<Vec<u8>>,
    pub samples: Vec<Sample>,
}

/// Only a profiled program has laps and peaks.
pub(super) struct Sample {
    /// Of one run, or zero under emulation.
    pub time: Duration,
    pub count: Option<Count>,
    /// For each kernel, and then for an empty lap in each run.
    pub laps: Vec<Lap>,
    /// The time of each loop of dot products.
    pub peaks: Vec<Duration>,
}

/// Summed over a sample's runs.
pub(super) struct Lap {
    /// Nanoseconds, or on a board instructions.
    pub elapsed: u64,
    pub count: u64,
}

pub(super) fn source(compiled: &Compiled, machine: Machine, mode: Mode, peaks: Option<&Peaks>) -> SourceFile {
    let (name, Signature { inputs, outputs, .. }) = (&compiled.options.name, &compiled.signature);
    let ports: String =
        (0..inputs.len() + outputs.len()).map(|index| format!(", buffers[{index}]")).collect();
    let pool = compiled.options.threads.filter(|_| machine.has_threads());
    let (entry, parallel_for) = match (compiled.options.threads, pool) {
        (None, _) => ("run", ""),
        (Some(_), None) => ("run_parallel", ", NULL, NULL"),
        (Some(_), Some(_)) => ("run_parallel", ", MODEL(pool_for), pool"),
    };
    let (array, weights) = match compiled.weights_file() {
        Some(_) if mode == Mode::Library => (None, Some("buffers[inputs + outputs + 1]".into())),
        file => file.map(|file| byte_array("weights", file)).unzip(),
    };
    let weights = weights.map_or(String::new(), |address| format!(", {address}"));
    let mut lines = vec![
        "#define _POSIX_C_SOURCE 200809L\n#include <stddef.h>\n#include <stdint.h>".into(),
        format!("#include \"{name}{}.h\"", pool.map_or("", |_| "_pool")),
        format!("enum {{ inputs = {}, outputs = {} }};", inputs.len(), outputs.len()),
        format!("#define MODEL(suffix) {name}_##suffix"),
        format!("#define STATEFUL {}", u8::from(compiled.stateful)),
        format!("#define THREADS {}", pool.unwrap_or(0)),
        format!("#define RUN MODEL({entry})"),
        format!("#define MEMORY buffers[inputs + outputs]{weights}"),
        format!("#define ARGUMENTS MEMORY{ports}{parallel_for}"),
    ];
    lines.extend(array);
    if compiled.options.language == Language::Rust {
        lines.push("void tosakaPanic(void) { __builtin_trap(); }".into());
    }
    if compiled.options.saves_ram() {
        let ports = [("INPUT", inputs), ("OUTPUT", outputs)].into_iter();
        let ports =
            ports.flat_map(|(side, types)| (0..types.len()).map(move |index| format!("{side}_{index}")));
        let offsets: String = ports.map(|port| format!("{}_{port}_OFFSET, ", name.to_uppercase())).collect();
        lines.push(format!("#define OFFSETS {offsets}"));
    }
    if let Mode::Profiled { kernels, .. } = mode {
        lines.push(format!("#define PROFILED\nenum {{ kernels = {kernels} }};"));
    }
    lines.extend(peaks.map(|Peaks { memory_bytes, macs, .. }| {
        format!("#define PEAKS {}\nenum {{ peak_bytes = {memory_bytes} }};", macs.len())
    }));
    if mode == Mode::Library {
        lines.push(include_str!("c/library.c").into());
    } else {
        let sizes: String = compiled.buffer_sizes().iter().map(|size| format!("{size}, ")).collect();
        lines.push(format!("static const size_t sizes[] = {{{sizes}}};"));
        lines.extend([machine.support(), include_str!("c/driver.c").into()]);
    }
    // No model's name has a hyphen.
    SourceFile::new("run-model.c".into(), lines.join("\n"))
}

impl Executable {
    pub(super) fn execute(&self, calls: &[Call], repetition: Repetition) -> Result<Reply> {
        let numbers = [calls.len() as u64, repetition.samples.into(), repetition.repeats.into()];
        let head = numbers.map(u64::to_le_bytes).concat();
        let request: Vec<&[u8]> =
            [&head[..]].into_iter().chain(calls.iter().flatten().map(|bytes| &**bytes)).collect();
        let output =
            self.machine.exchange(&self.workspace, &request).map_err(failed("run the compiled model"))?;
        if !output.status.success() {
            return Err(child_failed("the compiled model", &output));
        }
        let (mut rest, types) = (&output.stdout[..], &self.signature.outputs);
        let mut reply = Reply { outputs: vec![Vec::new(); types.len()], samples: Vec::new() };
        for _ in calls {
            for _ in 0..repetition.samples {
                check_status(take_number(&mut rest)?)?;
                reply.samples.push(self.take_sample(&mut rest, repetition.repeats)?);
            }
            for (ty, bytes) in types.iter().zip(&mut reply.outputs) {
                bytes.extend_from_slice(take(&mut rest, ty.bytes())?);
            }
        }
        Ok(reply)
    }

    fn take_sample(&self, rest: &mut &[u8], repeats: u32) -> Result<Sample> {
        let (elapsed, stack_bytes) = (take_number(rest)? / u64::from(repeats), take_number(rest)? as usize);
        let (time, count) = match self.machine {
            Machine::Board(..) => (Duration::ZERO, Some(Count { instructions: elapsed, stack_bytes })),
            machine if machine.keeps_time() => (Duration::from_nanos(elapsed), None),
            _ => (Duration::ZERO, None),
        };
        let Mode::Profiled { kernels, peaks } = self.mode else {
            return Ok(Sample { time, count, laps: Vec::new(), peaks: Vec::new() });
        };
        let lap = |_| Ok(Lap { elapsed: take_number(rest)?, count: take_number(rest)? });
        let laps = (0..=kernels).map(lap).collect::<Result<_>>()?;
        let peaks = (0..peaks).map(|_| take_number(rest).map(Duration::from_nanos)).collect::<Result<_>>()?;
        Ok(Sample { time, count, laps, peaks })
    }
}

pub(super) fn check_status(code: u64) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    let cause = Status::from_code(code as i32).map_or(format!("status {code}"), |status| status.to_string());
    Err(Error::new(ErrorKind::Run, format!("the model stopped: {cause}")))
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    rest.split_off(..count).ok_or_else(|| Error::new(ErrorKind::System, "the compiled model stopped early"))
}

fn take_number(rest: &mut &[u8]) -> Result<u64> {
    let bytes = take(rest, size_of::<u64>())?;
    Ok(u64::from_le_bytes(std::array::from_fn(|index| bytes[index])))
}
