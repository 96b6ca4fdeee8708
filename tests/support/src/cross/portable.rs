//! Holds `portable` to its promises: C99, any byte order and word size, and no floats in an integer model.

use std::fs::{self, File};
use std::process::{Command, Output};
use std::sync::LazyLock;

use libtest_mimic::Failed;
use tempfile::TempDir;
use tosaka::{CompileOptions, Program, Target, Tensor};

use crate::check_same;

const MIPS_CC: &str = "mips-linux-gnu-gcc";
const MIPS_EMULATOR: &str = "qemu-mips";
/// The compiler also traps the misaligned accesses that it would otherwise work around.
const MIPS_FLAGS: &str = "-std=c99 -pedantic -Wall -Wextra -Werror -O1 -static \
    -fsanitize=alignment -fsanitize-undefined-trap-on-error";

pub fn has_big_endian_tools() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let library = output_of(Command::new(MIPS_CC).arg("-print-file-name=libc.a"));
        library.is_ok_and(|path| path.starts_with(b"/"))
            && output_of(Command::new(MIPS_EMULATOR).arg("--version")).is_ok()
    });
    *FOUND
}

/// Runs the program on a 32-bit MIPS. Each of `answers` is inputs, which may be stacked, and their outputs.
pub fn check_big_endian(program: &Program, answers: &[(Vec<Tensor>, Vec<Tensor>)]) -> Result<(), Failed> {
    let folder = write(program, Target::Portable)?;
    let bytes = |ty: &tosaka::TensorType| ty.shape.iter().product::<usize>() * ty.element.bytes();
    let [inputs, outputs] =
        [program.inputs(), program.outputs()].map(|types| types.iter().map(bytes).collect::<Vec<_>>());
    let sizes: String = inputs.iter().chain(&outputs).map(|size| format!("{size}, ")).collect();
    let ports: String = (0..inputs.len() + outputs.len()).map(|index| format!(", ports[{index}]")).collect();
    let macros = [
        format!("-DINPUTS={}", inputs.len()),
        format!("-DPORTS={}", inputs.len() + outputs.len()),
        format!("-DSIZES={sizes}"),
        format!("-DARGUMENTS=arena{ports}"),
    ];
    fs::write(folder.path().join("main.c"), include_str!("main.c"))?;
    let mut build = Command::new(MIPS_CC);
    build.args(MIPS_FLAGS.split_whitespace()).args(macros).args(["main.c", "model.c", "-o", "main", "-lm"]);
    output_of(build.current_dir(&folder))?;

    for (given, want) in answers {
        let calls = given.first().map_or(1, |first| first.as_bytes().len() / inputs[0]);
        let request = (0..calls).flat_map(|call| {
            let part = move |(tensor, size): (&Tensor, &usize)| {
                swap_bytes(&tensor.as_bytes()[call * size..][..*size], tensor)
            };
            given.iter().zip(&inputs).flat_map(part)
        });
        let path = folder.path().join("request");
        fs::write(&path, request.collect::<Vec<_>>())?;
        let mut run = Command::new(MIPS_EMULATOR);
        let reply =
            output_of(run.args(["main", &calls.to_string()]).stdin(File::open(path)?).current_dir(&folder))?;
        let (mut rest, mut got) = (&reply[..], vec![Vec::new(); want.len()]);
        for index in (0..calls).flat_map(|_| 0..want.len()) {
            got[index]
                .extend(swap_bytes(rest.split_off(..outputs[index]).ok_or("a short reply")?, &want[index]));
        }
        let got = want.iter().zip(got).map(|(want, bytes)| Tensor::from_bytes(want.ty().clone(), bytes));
        check_same(&got.collect::<Result<Vec<_>, _>>()?, want)?;
    }
    Ok(())
}

/// Whether MLIR text has a tensor of floats. A quantized type only names one.
pub fn has_floats(text: &str) -> bool {
    ["f16>", "f32>", "f64>"]
        .iter()
        .any(|float| text.match_indices(float).any(|(at, _)| !text[..at].ends_with(':')))
}

/// A Cortex-M0 has no instructions for floats, so any use of them is a call of the compiler's library.
pub fn check_no_floats(program: &Program) -> Result<(), Failed> {
    for (target, strictness) in [(Target::Portable, "-pedantic"), (Target::CortexM0, "-Wall")] {
        check_calls(&write(program, target)?, strictness)?;
    }
    Ok(())
}

fn check_calls(folder: &TempDir, strictness: &str) -> Result<(), Failed> {
    let flags = "-std=c99 -Werror -mcpu=cortex-m0 -O0 -S model.c -o -".split(' ');
    let assembly =
        output_of(Command::new("arm-none-eabi-gcc").arg(strictness).args(flags).current_dir(folder))?;
    let assembly = String::from_utf8_lossy(&assembly);
    let is_integer = |callee: &str| match callee.strip_prefix("__aeabi_") {
        Some(helper) => !helper.starts_with(['f', 'd']) && !helper.ends_with("2f") && !helper.ends_with("2d"),
        None => ["model_", "mem", "__clz", ".L"].iter().any(|start| callee.starts_with(start)),
    };
    let mut callees = assembly.lines().filter_map(|line| line.strip_prefix("\tbl\t"));
    callees
        .find(|callee| !is_integer(callee))
        .map_or(Ok(()), |callee| Err(format!("the code calls {callee}").into()))
}

fn write(program: &Program, target: Target) -> Result<TempDir, Failed> {
    let (folder, mut options) = (tempfile::tempdir()?, CompileOptions::default());
    options.target = target;
    for file in program.compile(&options)?.files {
        fs::write(folder.path().join(file.name), file.contents)?;
    }
    Ok(folder)
}

fn swap_bytes(bytes: &[u8], like: &Tensor) -> Vec<u8> {
    bytes.chunks(like.ty().element.bytes()).flat_map(|element| element.iter().rev().copied()).collect()
}

fn output_of(command: &mut Command) -> Result<Vec<u8>, Failed> {
    let Output { status, stdout, stderr } = command.output()?;
    if status.success() {
        Ok(stdout)
    } else {
        Err(format!("{status}: {}", String::from_utf8_lossy(&stderr)).into())
    }
}
