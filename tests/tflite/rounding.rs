//! LiteRT scales the sums of a 16-bit `FULLY_CONNECTED` in `f64`. Integers alone must give the same.

use libtest_mimic::{Failed, Trial};
use tosaka::{BuildOptions, CompileOptions, Model, ProgramOptions, Syntax, Tensor};

use support::check_same;

/// The weights' scale and the bias of each channel. Whole scales put many products on or just beside a half.
const CHANNELS: [(f32, i64); 12] = [
    (1.0, 0),
    (7.0, 0),
    (11.0, 5),
    (0.37, -1234),
    (0.0011, 400_000),
    (1.0 / 65536.0, 3 << 30),
    (1.0 / 65536.0, -(3 << 30)),
    (1.0 / 4_294_967_296.0, (3 << 45) + (3 << 32)),
    (1.0 / 4_294_967_296.0, -(3 << 45) - (3 << 32)),
    (0.5, 1 << 46),
    (3e7, 0),
    (1e-20, -(1 << 46)),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    let trial = |scale: f32| Trial::test(format!("rounding/{scale}"), move || check(scale));
    [6.0, 10.0, 98.0, 0.731].into_iter().map(trial)
}

fn check(output_scale: f32) -> Result<(), Failed> {
    let values: Vec<i16> = (-2000..2000).chain((i16::MIN..=i16::MAX).step_by(15)).collect();
    let (rows, channels) = (values.len(), CHANNELS.len());
    let scales = CHANNELS.map(|(scale, _)| format!("{:.17e}", f64::from(scale))).join(", ");
    let x = format!("tensor<{rows}x1x!quant.uniform<i16:f32, 1.0>>");
    let w = format!("tensor<{channels}x1x!quant.uniform<i8:f32:0, {{{scales}}}>>");
    let y = format!("tensor<{rows}x{channels}x!quant.uniform<i16:f32, {:?}>>", f64::from(output_scale));
    let (b, biases) = (format!("tensor<{channels}xi64>"), CHANNELS.map(|(_, bias)| bias));
    let text = format!(
        r#"func.func @main(%x: {x}) -> {y} {{
          %w = "tfl.pseudo_qconst"() {{qtype = {w}, value = dense<1> : tensor<{channels}x1xi8>}} : () -> {w}
          %b = "tfl.pseudo_const"() {{value = dense<{biases:?}> : {b}}} : () -> {b}
          %y = "tfl.fully_connected"(%x, %w, %b) {{fused_activation_function = "NONE", keep_num_dims = false}}
            : ({x}, {w}, {b}) -> {y}
          return %y : {y}
        }}"#
    );
    let program = Model::load("dense", text)?.program(&ProgramOptions::default())?;
    assert!(!program.optimize(&Default::default())?.to_text(Syntax::Custom).contains("f64>"));

    let row = |&x: &i16| {
        let factor = |scale: f32| f64::from(scale) / f64::from(output_scale);
        CHANNELS.map(|(scale, bias)| ((i64::from(x) + bias) as f64 * factor(scale)).round() as i16)
    };
    let want = [Tensor::from_slice(&[rows, channels], &values.iter().flat_map(row).collect::<Vec<_>>())?];
    let inputs = [Tensor::from_slice(&[rows, 1], &values)?];
    check_same(&program.interpret(&inputs)?.outputs, &want)?;
    let executable = program.compile(&CompileOptions::default())?.build(&BuildOptions::from_env())?;
    Ok(check_same(&executable.run(&inputs)?.outputs, &want)?)
}
