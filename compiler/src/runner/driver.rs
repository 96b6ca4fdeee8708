//! The C program around a model, and the exchange with it that `driver.c` describes.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Output, Stdio};
use std::thread;
use std::time::Duration;

use super::{child_failed, failed};
use crate::backend::{Peaks, Status};
use crate::signature::{Call, Signature};
use crate::{Compiled, Error, ErrorKind, Result, SourceFile};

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

/// What a built program measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Plain,
    Profiled { kernels: usize, peaks: usize },
}

pub(super) struct Reply {
    /// For each output, its bytes from every call.
    pub outputs: Vec<Vec<u8>>,
    pub samples: Vec<Sample>,
}

/// Only a profiled program has laps and peaks.
pub(super) struct Sample {
    /// Of one run.
    pub time: Duration,
    /// For each kernel, and then for an empty lap in each run.
    pub laps: Vec<Lap>,
    /// The time of each loop of dot products.
    pub peaks: Vec<Duration>,
}

/// Summed over a sample's runs.
pub(super) struct Lap {
    pub nanoseconds: u64,
    pub count: u64,
}

/// With `peaks`, the program is profiled.
pub(super) fn source(compiled: &Compiled, peaks: Option<&Peaks>) -> SourceFile {
    let (name, Signature { inputs, outputs, .. }) = (&compiled.options.name, &compiled.signature);
    let sizes: String = inputs.iter().chain(outputs).map(|ty| format!("{}, ", ty.bytes())).collect();
    let mut arguments: String =
        (0..inputs.len() + outputs.len()).map(|index| format!(", buffers[{index}]")).collect();
    let mut lines = vec![
        "#define _POSIX_C_SOURCE 200809L\n#include <stddef.h>".into(),
        format!("#include \"{name}{}.h\"", compiled.options.threads.map_or("", |_| "_pool")),
        format!("enum {{ inputs = {}, outputs = {} }};", inputs.len(), outputs.len()),
        format!("static const size_t sizes[] = {{{sizes}{}}};", compiled.arena_bytes),
        format!("#define MODEL(suffix) {name}_##suffix"),
        format!("#define STATEFUL {}", u8::from(compiled.stateful)),
        format!("#define THREADS {}", compiled.options.threads.unwrap_or(0)),
    ];
    if compiled.options.threads.is_some() {
        arguments += ", MODEL(pool_for), pool";
    }
    lines.push(format!("#define ARGUMENTS arena{arguments}"));
    lines.extend(peaks.map(|Peaks { memory_bytes, macs, .. }| {
        let (kernels, peaks) = (compiled.kernels.len(), macs.len());
        format!(
            "#define PROFILED\nenum {{ kernels = {kernels}, peaks = {peaks}, peak_bytes = {memory_bytes} }};"
        )
    }));
    lines.push(include_str!("driver.c").into());
    // No model's name has a hyphen.
    SourceFile::new("run-model.c".into(), lines.join("\n"))
}

pub(super) fn execute(
    program: &Path,
    signature: &Signature,
    mode: Mode,
    calls: &[Call],
    repetition: Repetition,
) -> Result<Reply> {
    let output = exchange(program, calls, repetition).map_err(failed("run the compiled model"))?;
    if !output.status.success() {
        return Err(child_failed("the compiled model", &output));
    }
    let mut rest = &output.stdout[..];
    let mut reply = Reply { outputs: vec![Vec::new(); signature.outputs.len()], samples: Vec::new() };
    for _ in calls {
        for _ in 0..repetition.samples {
            check_status(take_number(&mut rest)?)?;
            reply.samples.push(take_sample(&mut rest, mode, repetition.repeats)?);
        }
        for (ty, bytes) in signature.outputs.iter().zip(&mut reply.outputs) {
            bytes.extend_from_slice(take(&mut rest, ty.bytes())?);
        }
    }
    Ok(reply)
}

fn exchange(program: &Path, calls: &[Call], repetition: Repetition) -> io::Result<Output> {
    let mut child = Command::new(program)
        .args([calls.len().to_string(), repetition.samples.to_string(), repetition.repeats.to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let stdin = child.stdin.take();
    thread::scope(|scope| {
        // A child that stops reading says why in its reply or its status.
        thread::Builder::new().spawn_scoped(scope, || stdin.map(|stdin| send(stdin, calls)))?;
        child.wait_with_output()
    })
}

fn send(stdin: ChildStdin, calls: &[Call]) -> io::Result<()> {
    let mut stdin = BufWriter::new(stdin);
    calls.iter().flatten().try_for_each(|bytes| stdin.write_all(bytes))?;
    stdin.flush()
}

fn check_status(code: u64) -> Result<()> {
    if code == 0 {
        return Ok(());
    }
    let cause = Status::from_code(code as i32).map_or(format!("status {code}"), |status| status.to_string());
    Err(Error::new(ErrorKind::Run, format!("the model stopped: {cause}")))
}

fn take_sample(rest: &mut &[u8], mode: Mode, repeats: u32) -> Result<Sample> {
    let time = Duration::from_nanos(take_number(rest)?) / repeats;
    let Mode::Profiled { kernels, peaks } = mode else {
        return Ok(Sample { time, laps: Vec::new(), peaks: Vec::new() });
    };
    let lap = |_| Ok(Lap { nanoseconds: take_number(rest)?, count: take_number(rest)? });
    let laps = (0..=kernels).map(lap).collect::<Result<_>>()?;
    let peaks = (0..peaks).map(|_| take_number(rest).map(Duration::from_nanos)).collect::<Result<_>>()?;
    Ok(Sample { time, laps, peaks })
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    rest.split_off(..count).ok_or_else(|| Error::new(ErrorKind::System, "the compiled model stopped early"))
}

fn take_number(rest: &mut &[u8]) -> Result<u64> {
    let bytes = take(rest, size_of::<u64>())?;
    Ok(u64::from_le_bytes(std::array::from_fn(|index| bytes[index])))
}
