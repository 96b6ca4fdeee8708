//! Convolutions in a matrix unit, at sizes that fit neither its registers nor its tiles.

use std::fmt::Write;

use fastrand::Rng;
use support::{check_same, cross, input_sets, rust};
use tosaka::{CompileOptions, Language, Model, Program, ProgramOptions, Target};

const MATRIX_PRODUCT: &str = "tdpbssd";

#[derive(Clone, Copy, Debug)]
struct Conv {
    input: [usize; 4],
    filters: usize,
    taps: usize,
    stride: usize,
    dilation: usize,
    pad: usize,
}

const fn pointwise(input: [usize; 4], filters: usize) -> Conv {
    Conv { input, filters, taps: 1, stride: 1, dilation: 1, pad: 0 }
}

const fn padded(input: [usize; 4], filters: usize) -> Conv {
    Conv { taps: 3, pad: 1, ..pointwise(input, filters) }
}

const CONVS: [Conv; 10] = [
    // Read in place, and with a depth that the last product would read past.
    pointwise([1, 7, 7, 128], 64),
    pointwise([1, 11, 5, 197], 37),
    Conv { stride: 2, ..pointwise([1, 27, 27, 128], 48) },
    // A tile on two lines, on one line of a prime length, and on the whole of an odd one.
    padded([1, 7, 7, 64], 32),
    padded([1, 5, 37, 45], 70),
    padded([3, 1, 13, 160], 17),
    Conv { stride: 2, ..padded([2, 17, 29, 21], 33) },
    Conv { dilation: 3, pad: 3, ..padded([1, 9, 16, 70], 16) },
    // Few channels in, and so few out that pixels fold.
    Conv { taps: 7, pad: 3, stride: 2, ..pointwise([1, 21, 63, 3], 32) },
    padded([1, 6, 96, 24], 3),
];

impl Conv {
    /// Gives the sums, and the same rescaled to bytes.
    fn program(self) -> Program {
        let Self { input: [images, height, width, depth], filters, taps, stride, dilation, pad } = self;
        let output = |extent: usize| (extent + 2 * pad - (taps - 1) * dilation - 1) / stride + 1;
        let shape = format!("{images}x{}x{}x{filters}", output(height), output(width));
        let (input, weight) = (
            format!("tensor<{images}x{height}x{width}x{depth}xi8>"),
            format!("{filters}x{taps}x{taps}x{depth}xi8"),
        );
        let (sums, bytes) = (format!("tensor<{shape}xi32>"), format!("tensor<{shape}xi8>"));
        let mut random = Rng::with_seed(1);
        let weights: String =
            (0..filters * taps * taps * depth).map(|_| format!("{:02X}", random.u8(..))).collect();
        let biases = Vec::from_iter((0..filters).map(|_| random.i16(..)));
        let mut text = format!("func.func @main(%a: {input}, %b: {input}) -> ({sums}, {bytes}) {{\n");
        for (name, values, ty) in [
            ("weights", format!("\"0x{weights}\""), weight.as_str()),
            ("biases", format!("{biases:?}"), &format!("{filters}xi32")),
            ("zero_point", "-7".into(), "1xi8"),
            ("zero", "0".into(), "1xi8"),
            ("wide_zero", "0".into(), "1xi32"),
            ("multiplier", "1518500250".into(), "1xi32"),
            ("shift", "42".into(), "1xi8"),
        ] {
            writeln!(
                text,
                "%{name} = \"tosa.const\"() {{values = dense<{values}> : tensor<{ty}>}} : () -> tensor<{ty}>"
            )
            .unwrap();
        }
        for name in ["a", "b"] {
            writeln!(
                text,
                "%sums_{name} = tosa.conv2d %{name}, %weights, %biases, %zero_point, %zero {{acc_type = i32, \
                 dilation = array<i64: {dilation}, {dilation}>, pad = array<i64: {pad}, {pad}, {pad}, {pad}>, \
                 stride = array<i64: {stride}, {stride}>}} \
                 : ({input}, tensor<{weight}>, tensor<{filters}xi32>, tensor<1xi8>, tensor<1xi8>) -> {sums}"
            )
            .unwrap();
        }
        writeln!(
            text,
            "%bytes = tosa.rescale %sums_b, %multiplier, %shift, %wide_zero, %zero_point {{input_unsigned = false, \
             output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true}} \
             : ({sums}, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> {bytes}\n\
             return %sums_a, %bytes : {sums}, {bytes}\n}}"
        )
        .unwrap();
        Model::load("conv.mlir", text).unwrap().program(&ProgramOptions::default()).unwrap()
    }

    /// The code must use the unit, and be exact where there is one.
    fn check(self, language: Language, threads: Option<usize>) {
        let (program, mut options, mut build) =
            (self.program(), CompileOptions::default(), cross::strict_build());
        (options.target, options.language) = (Target::X86Amx, language);
        (options.threads, options.min_task_cycles) = (threads, 1);
        build.rustc = Some(rust::strict_rustc().join(" ") + " -Copt-level=1 -Cdebug-assertions");
        let compiled = program.compile(&options).unwrap();
        let source: String =
            compiled.files.iter().map(|file| String::from_utf8_lossy(&file.contents)).collect();
        assert!(source.contains(MATRIX_PRODUCT), "{self:?} stays in vectors");
        if !Target::X86Amx.runs_here() {
            return eprintln!("skipped running {self:?}, for want of AMX");
        }
        let executable = compiled.build(&build).unwrap();
        for (label, inputs) in input_sets(&program) {
            let (got, want) = (executable.run(&inputs).unwrap(), program.interpret(&inputs).unwrap());
            assert_eq!(check_same(&got.outputs, &want.outputs), Ok(()), "{self:?} on {label} inputs");
        }
    }
}

#[test]
fn awkward_sizes_are_exact() {
    CONVS.iter().for_each(|conv| conv.check(Language::C, None));
}

#[test]
fn each_thread_configures_its_own_unit() {
    CONVS.iter().step_by(2).for_each(|conv| conv.check(Language::C, Some(2)));
}

#[test]
fn rust_has_the_same_instructions() {
    CONVS.iter().step_by(4).for_each(|conv| conv.check(Language::Rust, None));
}
