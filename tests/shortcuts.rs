//! The shorter formulas of vector targets, run on the inputs where they could differ from the interpreter.

use std::fmt::{Debug, Write};

use fastrand::Rng;
use support::cross;
use tosaka::{CompileOptions, Model, ProgramOptions, Target, Tensor};

/// The x86 intrinsic that only the plain 64-bit rescale uses.
const PLAIN_RESCALE: &str = "_mul_epi32(";
const CHANNELS: usize = 37;

/// A multiplier and its shift.
type Scale = (i64, i32);

fn scale(real: f64) -> Scale {
    let shift = 30 - real.log2().floor() as i32;
    ((real * 2f64.powi(shift)) as i64, shift)
}

/// A function's text, whose tensors all have one shape.
struct Text {
    shape: [usize; 2],
    inputs: Vec<Value>,
    body: String,
    results: Vec<Value>,
    names: usize,
}

#[derive(Clone)]
struct Value {
    name: String,
    ty: String,
    element: &'static str,
}

impl Text {
    fn new(shape: [usize; 2]) -> Self {
        Self { shape, inputs: Vec::new(), body: String::new(), results: Vec::new(), names: 0 }
    }

    fn value(&mut self, shape: &[usize], element: &'static str) -> Value {
        self.names += 1;
        let extents: String = shape.iter().map(|extent| format!("{extent}x")).collect();
        Value { name: format!("%{}", self.names), ty: format!("tensor<{extents}{element}>"), element }
    }

    fn input(&mut self, element: &'static str) -> Value {
        let value = self.value(&{ self.shape }, element);
        self.inputs.push(value.clone());
        value
    }

    fn constant(&mut self, rank: usize, element: &'static str, values: &[impl Debug]) -> Value {
        let value = self.value(&[1, values.len()][2 - rank..], element);
        let list = if rank == 1 { format!("{values:?}") } else { format!("[{values:?}]") };
        let Value { name, ty, .. } = &value;
        writeln!(self.body, "{name} = \"tosa.const\"() <{{values = dense<{list}> : {ty}}}> : () -> {ty}")
            .unwrap();
        value
    }

    fn op(&mut self, op: &str, operands: &[&Value], attributes: &str, element: &'static str) -> Value {
        let value = self.value(&{ self.shape }, element);
        let [names, types] = lists(operands.iter().copied());
        writeln!(self.body, "{} = tosa.{op} {names} {attributes} : ({types}) -> {}", value.name, value.ty)
            .unwrap();
        value
    }

    fn rescale(
        &mut self,
        x: &Value,
        scales: &[Scale],
        zero_points: [i64; 2],
        mode: &str,
        to: &'static str,
    ) -> Value {
        let (multipliers, shifts): (Vec<i64>, Vec<i64>) =
            scales.iter().map(|&(m, s)| (m, i64::from(s))).unzip();
        let (multipliers, shifts) = (self.constant(1, "i32", &multipliers), self.constant(1, "i8", &shifts));
        let (from_zp, to_zp) =
            (self.constant(1, x.element, &zero_points[..1]), self.constant(1, to, &zero_points[1..]));
        let attributes = format!(
            "{{input_unsigned = false, output_unsigned = false, per_channel = {}, rounding_mode = {mode}_ROUND, scale32 = true}}",
            scales.len() > 1
        );
        self.op("rescale", &[x, &multipliers, &shifts, &from_zp, &to_zp], &attributes, to)
    }

    /// For each vector target that runs here: its C, its results and the interpreter's.
    fn run(&self, inputs: &[Tensor]) -> Vec<(String, Vec<Tensor>, Vec<Tensor>)> {
        let parameters: Vec<String> = self.inputs.iter().map(|x| format!("{}: {}", x.name, x.ty)).collect();
        let ([names, types], body) = (lists(self.results.iter()), &self.body);
        let text = format!(
            "func.func @main({}) -> ({types}) {{\n{body}return {names} : {types}\n}}",
            parameters.join(", ")
        );
        let program = Model::load("model.mlir", text).unwrap().program(&ProgramOptions::default()).unwrap();
        let want = program.interpret(inputs).unwrap().outputs;
        let runs = |target: &&Target| {
            // The AArch64 targets all have the same formulas.
            let runs =
                !matches!(target, Target::Aarch64Dotprod | Target::Aarch64I8mm) && cross::can_run(**target);
            if !runs {
                eprintln!("skipped {target}");
            }
            runs && **target != Target::Portable
        };
        let run = |&target: &Target| {
            let mut options = CompileOptions::default();
            options.target = target;
            let compiled = program.compile(&options).unwrap();
            let got = compiled.build(&cross::strict_build()).unwrap().run(inputs).unwrap().outputs;
            (
                compiled.files.iter().map(|file| String::from_utf8_lossy(&file.contents)).collect(),
                got,
                want.clone(),
            )
        };
        Target::ALL.iter().filter(runs).map(run).collect()
    }

    /// The results must be exact, and x86's C must be free of `intrinsic` just if it is to be `absent`.
    fn check(&self, inputs: &[Tensor], intrinsic: &str, absent: bool) {
        for (source, got, want) in self.run(inputs) {
            for (index, (got, want)) in got.iter().zip(&want).enumerate() {
                assert!(got.as_bytes() == want.as_bytes(), "result {index} differs in\n{source}");
            }
            if source.contains("immintrin.h") {
                assert_eq!(!source.contains(intrinsic), absent, "{source}");
            }
        }
    }
}

fn lists<'a>(values: impl Iterator<Item = &'a Value>) -> [String; 2] {
    let (names, types): (Vec<&str>, Vec<&str>) = values.map(|x| (x.name.as_str(), x.ty.as_str())).unzip();
    [names.join(", "), types.join(", ")]
}

/// Rescales sums up to `bound` in several ways, on the six sums around every step and on both ends.
fn check_steps(scales: &[Scale], bound: i64, shortened: bool) {
    let near = |row: i64, (multiplier, shift): Scale| match row {
        0 => i32::MIN,
        1 => i32::MAX,
        _ => {
            (((row / 6 - 260) as f64 - 0.5) * 2f64.powi(shift) / multiplier as f64 + (row % 6) as f64 - 2.5)
                as i32
        }
    };
    let sums: Vec<i32> =
        (0..6 * 520).flat_map(|row| scales.iter().map(move |&scale| near(row, scale))).collect();
    let mut text = Text::new([6 * 520, scales.len()]);
    for (zero_point, mode) in [(-128, "DOUBLE"), (5, "DOUBLE"), (127, "DOUBLE"), (-77, "SINGLE")] {
        let x = text.input("i32");
        let [least, greatest] = [-bound, bound].map(|limit| text.constant(2, "i32", &[limit]));
        let raised = text.op("maximum", &[&x, &least], "", "i32");
        let limited = text.op("minimum", &[&raised, &greatest], "", "i32");
        let result = text.rescale(&limited, scales, [0, zero_point], mode, "i8");
        text.results.push(result);
    }
    text.check(&vec![Tensor::from_slice(&text.shape, &sums).unwrap(); 4], PLAIN_RESCALE, shortened);
}

fn random_scales(exponents: std::ops::Range<i32>) -> Vec<Scale> {
    let mut random = Rng::with_seed(1);
    (0..CHANNELS).map(|_| scale((1.0 + random.f64()) * 2f64.powi(random.i32(exponents.clone())))).collect()
}

#[test]
fn rescales_in_floats_are_exact_at_every_step() {
    check_steps(&random_scales(-13..-1), 1 << 26, true);
}

#[test]
fn ties_round_as_specified() {
    let scales: Vec<Scale> =
        (0..CHANNELS as i32).map(|n| ((4 + i64::from(n % 4)) << 28, 31 + n / 4)).collect();
    check_steps(&scales, 1 << 20, true);
}

#[test]
fn steps_that_floats_cannot_tell_apart_stay_in_integers() {
    check_steps(&random_scales(-22..-19), 1 << 30, false);
}

/// Every pair of bytes, as two tensors.
fn byte_pairs() -> [Tensor; 2] {
    [0, 8].map(|shift| {
        let bytes: Vec<i8> = (0..1 << 16).map(|pair: i32| (pair >> shift) as i8).collect();
        Tensor::from_slice(&[256, 256], &bytes).unwrap()
    })
}

fn check_sums(cases: &[(&str, [f64; 3], [i64; 3])], shortened: bool) {
    let mut text = Text::new([256, 256]);
    for &(op, [a, b, sum], [a_zp, b_zp, sum_zp]) in cases {
        let [a, b] = [(a, a_zp), (b, b_zp)].map(|(real, zero_point)| {
            let x = text.input("i8");
            let wide = text.rescale(&x, &[scale(1048576.0)], [zero_point, 0], "DOUBLE", "i32");
            text.rescale(&wide, &[scale(real)], [0, 0], "DOUBLE", "i32")
        });
        let wide = text.op(op, &[&a, &b], "", "i32");
        let result = text.rescale(&wide, &[scale(sum / 1048576.0)], [0, sum_zp], "DOUBLE", "i8");
        text.results.push(result);
    }
    let inputs: Vec<Tensor> = cases.iter().flat_map(|_| byte_pairs()).collect();
    text.check(&inputs, "_madd_epi16(", !shortened);
}

#[test]
fn residual_sums_are_exact_on_every_pair() {
    let cases = [
        ("add", [0.5, 0.317_294_1, 1.283_746_5], [-128, 4, -128]),
        ("add", [0.093_817_7, 0.5, 2.0], [17, -9, 3]),
        ("sub", [0.5, 0.441_928_3, 5.918_273_6], [127, -128, -20]),
    ];
    check_sums(&cases, true);
}

#[test]
fn a_sum_whose_ties_follow_its_sign_keeps_its_steps() {
    check_sums(&[("add", [0.5, 0.25, 2.0], [0, 0, 0])], false);
}

#[test]
fn prelu_is_exact_on_every_byte_and_slope() {
    let mut text = Text::new([256, 256]);
    let x = text.input("i8");
    let centred = text.rescale(&x, &[scale(1.0)], [-21, 0], "DOUBLE", "i32");
    let slopes = text.constant(2, "i32", &Vec::from_iter(-128..128));
    let (zero, no_shift) = (text.constant(2, "i32", &[0]), text.constant(1, "i8", &[0]));
    let product = text.op("mul", &[&centred, &slopes, &no_shift], "", "i32");
    let negative = text.rescale(&product, &[scale(0.012_345_6)], [0, -40], "DOUBLE", "i8");
    let positive = text.rescale(&x, &[scale(1.417_283_9)], [-21, -40], "DOUBLE", "i8");
    let is_positive = text.op("greater_equal", &[&centred, &zero], "", "i1");
    text.results = vec![text.op("select", &[&is_positive, &positive, &negative], "", "i8")];
    text.check(&byte_pairs()[1..], PLAIN_RESCALE, true);
}

#[test]
fn tables_of_every_width_are_exact_on_every_byte() {
    let (mut text, mut random) = (Text::new([256, 256]), Rng::with_seed(1));
    for (step, to) in [(128.0, "i32"), (300.7, "i32"), (77.7, "i16"), (1000.1, "i16"), (100.3, "i8")] {
        let x = text.input("i8");
        let index = text.rescale(&x, &[scale(step)], [3, 0], "SINGLE", "i16");
        let entries: Vec<i64> = (0..513).map(|_| random.i64(-16000..16000)).collect();
        let table = text.constant(1, "i16", &entries);
        let found = text.op("table", &[&index, &table], "", "i32");
        let shrink = [("i8", 6.1e-5), ("i16", 0.0123)].into_iter().find(|&(element, _)| element == to);
        let result = shrink
            .map_or(found.clone(), |(_, real)| text.rescale(&found, &[scale(real)], [0, 0], "DOUBLE", to));
        text.results.push(result);
    }
    text.check(&vec![byte_pairs()[0].clone(); 5], PLAIN_RESCALE, true);
}

#[test]
fn elementary_functions_are_within_three_units_in_the_last_place() {
    let special = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 0.0, -0.0, 88.72, 88.73, -103.9, -104.0];
    let spread = (0..1 << 16).map(|n: u32| f32::from_bits(n * 65_537));
    let dense = (0..1 << 16).map(|n| (n - (1 << 15)) as f32 / 3001.0);
    let values: Vec<f32> = special.into_iter().chain(spread).chain(dense).take(1 << 17).collect();
    let mut text = Text::new([1, values.len()]);
    let x = text.input("f32");
    text.results = ["exp", "tanh", "erf"].map(|op| text.op(op, &[&x], "", "f32")).into();
    for (source, got, want) in text.run(&[Tensor::from_slice(&text.shape, &values).unwrap()]) {
        // A Cortex-M has too few lanes for the polynomials to pay.
        let has_vectors = source.contains("immintrin.h") || source.contains("arm_neon.h");
        assert!(!(has_vectors && source.contains("(expf)")));
        for (got, want) in got.iter().zip(&want) {
            let pairs = got.to_vec::<f32>().unwrap().into_iter().zip(want.to_vec::<f32>().unwrap());
            for ((got, want), x) in pairs.zip(&values) {
                let close =
                    got.to_bits().abs_diff(want.to_bits()) <= 3 && got.is_finite() == want.is_finite();
                assert!(close || (got.is_nan() && want.is_nan()), "{x:e} gives {got:e}, not {want:e}");
            }
        }
    }
}

#[test]
fn constant_squares_and_cubes_are_products() {
    let values = [-3.0, -0.5, -0.0, 0.0, 1.5, 7.0, 1e30, f32::NEG_INFINITY];
    let squares = [9.0, 0.25, 0.0, 0.0, 2.25, 49.0, f32::INFINITY, f32::INFINITY];
    let cubes = [-27.0, -0.125, -0.0, 0.0, 3.375, 343.0, f32::INFINITY, f32::NEG_INFINITY];
    let mut text = Text::new([1, values.len()]);
    let x = text.input("f32");
    let powers = [2.0, 3.0].map(|exponent| {
        let exponent = text.constant(2, "f32", &[exponent]);
        text.op("pow", &[&x, &exponent], "", "f32")
    });
    text.results = powers.into();
    for (source, got, _) in text.run(&[Tensor::from_slice(&text.shape, &values).unwrap()]) {
        assert!(!source.contains("(powf)"));
        for (got, want) in got.iter().zip([squares, cubes]) {
            let bits: Vec<u32> = got.to_vec::<f32>().unwrap().into_iter().map(f32::to_bits).collect();
            assert_eq!(bits, want.map(f32::to_bits));
        }
    }
}
