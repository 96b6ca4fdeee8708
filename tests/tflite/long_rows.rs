//! Rows so long that the reference kernels' sums wrap. The operators' definitions are the right answer.

use libtest_mimic::{Failed, Trial};
use tosaka::{BuildOptions, CompileOptions, Model, ProgramOptions, Tensor};

/// So many values of each row are its greatest, and the others are too small to count.
const PEAKS: [usize; 6] = [1, 100, 600, 4096, 4200, 8193];
const DEPTH: usize = 9000;

pub fn trials() -> [Trial; 3] {
    let softmax = r#""tfl.softmax"(%x) {beta = 1.0 : f32}"#;
    [
        Trial::test("long_rows/softmax", || check(softmax, "i8", 1.0 / 256.0, -128, |share| share)),
        Trial::test("long_rows/softmax_i16", || check(softmax, "i16", 1.0 / 65536.0, -32768, |share| share)),
        Trial::test("long_rows/log_softmax", || {
            check(r#""tfl.log_softmax"(%x)"#, "i8", 0.0625, 127, f64::ln)
        }),
    ]
}

fn check(
    op: &str,
    element: &str,
    scale: f64,
    zero_point: i32,
    of_share: fn(f64) -> f64,
) -> Result<(), Failed> {
    let ty = |parameters: String| format!("tensor<{}x{DEPTH}x!quant.uniform<{parameters}>>", PEAKS.len());
    let (x, y) = (ty("i8:f32, 0.25".into()), ty(format!("{element}:f32, {scale}:{zero_point}")));
    let text = format!("func.func @main(%x: {x}) -> {y} {{\n%y = {op} : ({x}) -> {y}\nreturn %y : {y}\n}}");
    let program = Model::load("rows", text)?.program(&ProgramOptions::default())?;
    let row = |peaks| (0..DEPTH).map(move |index| if index < peaks { i8::MAX } else { i8::MIN });
    let inputs =
        [Tensor::from_slice(&[PEAKS.len(), DEPTH], &Vec::from_iter(PEAKS.into_iter().flat_map(row)))?];
    let executable = program.compile(&CompileOptions::default())?.build(&BuildOptions::from_env())?;
    for run in [program.interpret(&inputs)?, executable.run(&inputs)?] {
        for (row, peaks) in run.outputs[0].to_f64_vec().chunks(DEPTH).zip(PEAKS) {
            let want = of_share(1.0 / peaks as f64) / scale + f64::from(zero_point);
            assert!((row[0] - want).abs() <= 1.0, "{peaks} peaks give {}, not {want}", row[0]);
        }
    }
    Ok(())
}
