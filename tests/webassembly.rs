//! What only WebAssembly has: its rescale, its freestanding modules and the example page. The cases check every op.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;
use serde_json::json;
use support::c::output_of;
use support::{browser, cross};
use tosaka::{CompileOptions, Compiled, Model, Program, ProgramOptions, Target, Tensor};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples");
/// Only the plain steps of a rescale call this.
const WIDE_PRODUCT: &str = "extmul";

fn has_tools() -> bool {
    let has_tools = cross::can_run(Target::WasmSimd128);
    if !has_tools {
        _ = writeln!(io::stderr(), "skipped a test of WebAssembly: Clang, LLD or Node is not installed");
    }
    has_tools
}

fn compile(program: &Program, name: &str) -> Compiled {
    let mut options = CompileOptions::default();
    (options.target, options.name) = (Target::WasmSimd128, name.into());
    program.compile(&options).unwrap()
}

/// Rescales the six sums around each step of each channel, after limiting them to `low..=high`. The results must
/// be exact. Tells whether the code is short.
fn check_steps(scales: &[(i64, i32)], [low, high]: [i32; 2], zero_point: i32, mode: &str) -> bool {
    let (rows, channels) = (6 * 520, scales.len());
    let (multipliers, shifts): (Vec<i64>, Vec<i32>) = scales.iter().copied().unzip();
    let [sums, bytes] = ["i32", "i8"].map(|element| format!("tensor<{rows}x{channels}x{element}>"));
    let constant = |name: &str, values: String, ty: &str| {
        format!(
            "%{name} = \"tosa.const\"() {{values = dense<{values}> : tensor<{ty}>}} : () -> tensor<{ty}>\n"
        )
    };
    let constants = [
        constant("low", low.to_string(), "1x1xi32"),
        constant("high", high.to_string(), "1x1xi32"),
        constant("multipliers", format!("{multipliers:?}"), &format!("{channels}xi32")),
        constant("shifts", format!("{shifts:?}"), &format!("{channels}xi8")),
        constant("from", "0".into(), "1xi32"),
        constant("to", zero_point.to_string(), "1xi8"),
    ]
    .concat();
    let text = format!(
        "func.func @main(%x: {sums}) -> {bytes} {{
            {constants}
            %raised = tosa.maximum %x, %low : ({sums}, tensor<1x1xi32>) -> {sums}
            %limited = tosa.minimum %raised, %high : ({sums}, tensor<1x1xi32>) -> {sums}
            %y = tosa.rescale %limited, %multipliers, %shifts, %from, %to {{input_unsigned = false,
                output_unsigned = false, per_channel = true, rounding_mode = {mode}_ROUND, scale32 = true}}
                : ({sums}, tensor<{channels}xi32>, tensor<{channels}xi8>, tensor<1xi32>, tensor<1xi8>) -> {bytes}
            return %y : {bytes}
        }}"
    );
    let near = |row: usize, &(multiplier, shift): &(i64, i32)| match row {
        0 => i32::MIN,
        1 => i32::MAX,
        _ => {
            (((row / 6) as f64 - 260.5) * 2f64.powi(shift) / multiplier as f64 + (row % 6) as f64 - 2.5)
                as i32
        }
    };
    let values = Vec::from_iter((0..rows).flat_map(|row| scales.iter().map(move |scale| near(row, scale))));
    let inputs = [Tensor::from_slice(&[rows, channels], &values).unwrap()];

    let program = Model::load("model.mlir", text).unwrap().program(&ProgramOptions::default()).unwrap();
    let compiled = compile(&program, "model");
    if has_tools() {
        let got = compiled.build(&cross::strict_build()).unwrap().run(&inputs).unwrap().outputs;
        let want = program.interpret(&inputs).unwrap().outputs;
        assert!(got[0].as_bytes() == want[0].as_bytes(), "{mode} at {zero_point}");
    }
    !compiled.files.iter().any(|file| String::from_utf8_lossy(&file.contents).contains(WIDE_PRODUCT))
}

fn random_scales(shifts: std::ops::Range<i32>) -> Vec<(i64, i32)> {
    let mut random = Rng::with_seed(1);
    (0..64).map(|_| (random.i64(1 << 30..1 << 31), random.i32(shifts.clone()))).collect()
}

#[test]
fn a_rescale_is_short_and_exact_at_every_step() {
    for (zero_point, mode) in [(-128, "DOUBLE"), (5, "DOUBLE"), (127, "DOUBLE"), (-77, "SINGLE")] {
        assert!(check_steps(&random_scales(39..42), [-1 << 19, 1 << 19], zero_point, mode));
        // Scales this far apart take floats to their limit, where the search may fail.
        check_steps(&random_scales(38..43), [-1 << 20, 1 << 20], zero_point, mode);
    }
}

#[test]
fn ties_round_as_specified() {
    let scales = Vec::from_iter((0..32).map(|n| ((4 + i64::from(n % 4)) << 28, 32 + n / 4)));
    for mode in ["DOUBLE", "SINGLE"] {
        assert!(check_steps(&scales, [-1 << 16, 1 << 16], 3, mode));
    }
}

#[test]
fn channels_with_one_step_or_none_are_short_too() {
    assert!(check_steps(&random_scales(51..56), [1 << 24, (1 << 24) + (1 << 20)], -3, "DOUBLE"));
}

#[test]
fn the_example_page_reads_drawn_digits() {
    if !has_tools() {
        return;
    }
    let (examples, build) = (Path::new(EXAMPLES), tempfile::tempdir().unwrap());
    let model = Model::open(examples.join("digits/int8.tflite")).unwrap();
    for file in compile(&model.program(&ProgramOptions::default()).unwrap(), "digits").files {
        fs::write(build.path().join(file.name), file.contents).unwrap();
    }
    // No header of a C library is in reach, and no symbol may be left to one.
    let cc = env::var("CC_WASM").unwrap_or("clang-19".into());
    let mut words = cc.split_whitespace();
    let mut clang = Command::new(words.next().unwrap());
    clang.args(words).args(["--target=wasm32", "-O2", "-nostdlib", "-nostdlibinc", "-Wl,--no-entry"]);
    clang.args(["-Wall", "-Wextra", "-Werror", "-I.", "digits.c", "-o", "digits.wasm"]);
    clang.arg(examples.join("browser/classifier.c")).current_dir(build.path());
    output_of(&mut clang).unwrap_or_else(|said| panic!("{said}"));

    let module = fs::read(build.path().join("digits.wasm")).unwrap();
    let script = format!("<script>const DIGITS_WASM = btoa(String.fromCharCode(...{module:?}));");
    let page = fs::read_to_string(examples.join("browser/index.html")).unwrap();
    let question = r##"
        const [pad] = all("#pad"), { left, top } = pad.getBoundingClientRect();
        const send = (type, [x, y]) =>
            pad.dispatchEvent(new PointerEvent(type, { bubbles: true, clientX: left + x, clientY: top + y }));
        const read = (...strokes) => {
            click(all("#clear")[0]);
            for (const stroke of strokes) {
                stroke.forEach((point, index) => send(index ? "pointermove" : "pointerdown", point));
                send("pointerup", stroke.at(-1));
            }
            return texts("#answer")[0];
        };
        return [
            read(Array.from({ length: 22 }, (_, n) => [128 + 55 * Math.sin(0.3 * n), 128 - 90 * Math.cos(0.3 * n)])),
            read([[80, 70], [110, 40], [160, 50], [165, 100], [80, 210], [190, 210]]),
            read([[20, 20], [70, 20], [40, 110]], [[30, 65], [75, 65]]),
            read(),
        ];"##;
    if let Some(answers) = browser::ask(&page.replace(r#"<script src="build/digits.js">"#, &script), question)
    {
        assert_eq!(answers, json!(["It reads 0.", "It reads 2.", "It reads 7.", ""]));
    }
}
