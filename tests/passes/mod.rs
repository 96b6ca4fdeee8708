//! The named passes: against values worked out by hand, or run before and after.

mod canonicalize;
mod structure;
mod target;
mod types;

use support::{check_same, input_sets};
use tosaka::{Diagnostic, Model, Program, ProgramOptions, Syntax};

fn apply(passes: &str, text: &str) -> tosaka::Result<(String, Vec<Diagnostic>)> {
    let mut model = Model::load("model.mlir", text)?;
    let passes: Vec<_> = passes.split(',').map(|pass| pass.parse().unwrap()).collect();
    let warnings = model.apply_passes(&passes, &ProgramOptions::default())?;
    Ok((model.to_text(Syntax::Custom), warnings))
}

#[track_caller]
fn after(passes: &str, text: &str) -> String {
    let (text, warnings) = apply(passes, text).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(warnings, []);
    text
}

#[track_caller]
fn program(text: &str, function: &str) -> Program {
    let mut options = ProgramOptions::default();
    options.function = Some(function.into());
    // An open batch is run at a size that no op can broadcast, and that the decompositions do not try.
    options.batch = text.contains("tensor<?x").then_some(3);
    let program = Model::load("model.mlir", text).and_then(|model| model.program(&options));
    program.unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_same_results(before: &str, after: &str, function: &str) {
    let (before, after) = (program(before, function), program(after, function));
    assert_eq!(before.inputs(), after.inputs());
    for (_, inputs) in input_sets(&before) {
        check_same(&after.interpret(&inputs).unwrap().outputs, &before.interpret(&inputs).unwrap().outputs)
            .unwrap();
    }
}

#[track_caller]
fn assert_holds(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

mod constants {
    use super::*;

    fn quantized(values: &str, shape: &str, ty: &str) -> String {
        let text = format!(
            "!q = tensor<{shape}x!quant.uniform<{ty}>>
            func.func @main() -> !q {{
              %c = arith.constant dense<{values}> : tensor<{shape}xf32>
              %q = quant.qcast %c : tensor<{shape}xf32> to !q
              return %q : !q
            }}"
        );
        let text = after("quant-convert-const", &text);
        assert!(!text.contains("qcast") && !text.contains("xf32>"), "{text}");
        text
    }

    #[test]
    fn ties_round_after_the_zero_point_only_in_8_bits() {
        assert_holds(&quantized("[-0.5, 0.5, 1.0e9]", "3", "i8:f32, 1.0:4"), &["[4, 5, 127]"]);
        assert_holds(&quantized("[-0.5, 0.5, 1.0e9]", "3", "i16:f32, 1.0:4"), &["[3, 5, 32767]"]);
    }

    #[test]
    fn unsigned_values_are_written_signless_and_read_back() {
        let text = quantized("[-9.0, 2.0, 50.0]", "3", "u8<1:250>:f32, 0.25:20");
        assert_holds(&text, &["[1, 28, -36]"]);
        assert_eq!(
            program(&text, "main").interpret(&[]).unwrap().outputs[0].to_vec::<u8>().unwrap(),
            [1, 28, 220]
        );
    }

    #[test]
    fn a_splat_gets_each_channel_of_a_middle_axis() {
        let text = quantized("3.0", "2x2x2", "i8:f32:1, {1.0, 0.5:-1}");
        assert_holds(&text, &["[[[3, 3], [5, 5]], [[3, 3], [5, 5]]]"]);
    }
}

mod fake_quants {
    use super::*;

    const PASS: &str = "quant-convert-simulated-quantization";

    fn model(op: &str, attributes: &str) -> String {
        format!(
            r#"func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {{
              %0 = "{op}"(%x) {{{attributes}}} : (tensor<2xf32>) -> tensor<2xf32>
              return %0 : tensor<2xf32>
            }}"#
        )
    }

    #[test]
    fn a_range_becomes_a_type() {
        let text = model(
            "quant.const_fake_quant",
            "min = -10.2 : f32, max = -10.2 : f32, num_bits = 9, is_signed = true",
        );
        assert_holds(&after(PASS, &text), &["<i16:f32, 1.0:-32768>", "quant.qcast", "quant.dcast"]);
        // 254 steps of 0.5 from -10.25, where 0 is nudged from step 20.5 to 21, and of 1 from 2, where it is out of range.
        let ranges = "min = [-10.25 : f32, 2.0 : f32], max = [116.75 : f32, 256.0 : f32], num_bits = 8, narrow_range = true";
        let text = model("quantfork.const_fake_quant_per_axis", &format!("{ranges}, axis = 0"));
        assert_holds(&after(PASS, &text), &["<u8<1:255>:f32:0, {0.5:22, 1.0:1}>"]);
    }

    #[test]
    fn what_no_type_can_say_is_an_error_at_the_op() {
        let pair = "min = [0.0 : f32, 0.0 : f32], max = [1.0 : f32, 1.0 : f32], num_bits = 8";
        for (op, attributes, why) in [
            ("", "min = 0.0 : f32, max = 1.0 : f32, num_bits = 33", "num_bits must be from 1 to 32"),
            ("", "min = 2.0 : f32, max = 1.0 : f32, num_bits = 8", "in order"),
            ("", "min = 0.0 : f32, max = 0x7FC00000 : f32, num_bits = 8", "finite"),
            ("", "max = 1.0 : f32, num_bits = 8", "'min' is missing"),
            ("_per_axis", "min = [0.0 : f32], max = [], num_bits = 8, axis = 0", "one length"),
            ("_per_axis", "min = [0.0 : f32], max = [1.0 : f32], num_bits = 8, axis = 0", "the 2 elements"),
            ("_per_axis", &format!("{pair}, axis = 1"), "must be an axis"),
        ] {
            let error = apply(PASS, &model(&format!("quant.const_fake_quant{op}"), attributes)).unwrap_err();
            assert_holds(&error.to_string(), &[why, "model.mlir:2:"]);
        }
    }
}

#[test]
fn stripping_keeps_quantized_types_only_inside_functions() {
    let before = "!q = tensor<4x!quant.uniform<i8:f32, 0.5:3>>
        func.func @relu(%x: !q) -> !q {
          %0 = tosa.clamp %x {min_val = 3 : i8, max_val = 127 : i8} : (!q) -> !q
          return %0 : !q
        }
        func.func @main(%x: !q) -> (!q, !q) {
          %0 = call @relu(%x) : (!q) -> !q
          return %0, %x : !q, !q
        }";
    let text = after("strip-func-quant-types", before);
    assert_holds(&text, &["@relu(%arg0: tensor<4xi8>) -> tensor<4xi8>", "-> (tensor<4xi8>, tensor<4xi8>)"]);
    assert_eq!(text.matches("quant.scast").count(), 2, "{text}");
    assert_same_results(before, &text, "main");
}

mod uint8 {
    use super::*;

    const PASS: &str = "tosa-convert-tfl-uint8";

    #[test]
    fn ops_move_to_int8_unless_they_look_at_bits() {
        let before = r#"
            !x = tensor<2x!quant.uniform<u8:f32, 0.5:200>>
            !y = tensor<5x!quant.uniform<u8:f32, 0.5:200>>
            !z = tensor<4x!quant.uniform<u8:f32, 0.5:200>>
            func.func @main(%x: !x, %raw: tensor<3xui8>) -> (!y, tensor<5xi16>, tensor<3xui8>, tensor<3xi32>) {
              %c = "tosa.const"() {value = dense<[0, 255]> : tensor<2xui8>} : () -> !x
              %0 = "tosa.concat"(%x, %c) {axis = 0} : (!x, !x) -> !z
              %p = "tosa.const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
              %1 = "tosa.pad"(%0, %p) {quantization_info = #tosa.pad_quant<input_zp = 200>} : (!z, tensor<1x2xi32>) -> !y
              %2 = "tosa.rescale"(%1) {double_round = false, input_zp = 200 : i32, multiplier = [1500000000 : i32],
                output_zp = 0 : i32, per_channel = false, scale32 = true, shift = [28 : i32]} : (!y) -> tensor<5xi16>
              %3 = "tosa.reverse"(%raw) {axis = 0} : (tensor<3xui8>) -> tensor<3xui8>
              %4 = "tosa.cast"(%3) : (tensor<3xui8>) -> tensor<3xi32>
              return %1, %2, %3, %4 : !y, tensor<5xi16>, tensor<3xui8>, tensor<3xi32>
            }"#;
        let text = after(PASS, before);
        assert_same_results(before, &text, "main");
        assert_holds(&text, &["dense<[-128, 127]>", "<i8:f32, 0.5:72>", "(tensor<3xui8>) -> tensor<3xi32>"]);
        let moved = |line: &&str| ["concat", "pad", "reverse", "xi16>"].iter().any(|op| line.contains(op));
        let mut ops = text.lines().filter(|line| line.contains("= tosa.")).filter(moved);
        assert!(ops.all(|line| !line.contains("u8") && !line.contains("ui8")), "{text}");
    }

    #[test]
    fn zero_points_and_bounds_fall_with_the_values() {
        let before = r#"
            func.func @main(%x: tensor<1x1x2xui8>) -> tensor<1x1x1xi32> {
              %0 = "tosa.clamp"(%x) {min_int = 10, max_int = 200, min_fp = 0.0 : f32, max_fp = 0.0 : f32}
                : (tensor<1x1x2xui8>) -> tensor<1x1x2xui8>
              %w = "tosa.const"() {value = dense<[[[255], [1]]]> : tensor<1x2x1xui8>} : () -> tensor<1x2x1xui8>
              %1 = "tosa.matmul"(%0, %w) {quantization_info = #tosa.matmul_quant<a_zp = 140, b_zp = 3>}
                : (tensor<1x1x2xui8>, tensor<1x2x1xui8>) -> tensor<1x1x1xi32>
              return %1 : tensor<1x1x1xi32>
            }"#;
        let input = tosaka::Tensor::from_slice(&[1, 1, 2], &[250u8, 0]).unwrap();
        let run = program(&after(PASS, before), "main").interpret(&[input]).unwrap();
        assert_eq!(run.outputs[0].to_vec::<i32>().unwrap(), [(200 - 140) * (255 - 3) + (10 - 140) * (1 - 3)]);
    }
}

mod decompositions {
    use super::*;

    const PASS: &str = "tosa-optional-decompositions";

    /// A function with one transposed convolution, whose weights are constant.
    fn upsampling(name: &str, input: &str, result: &str) -> String {
        format!(
            r#"func.func @{name}(%x: tensor<{input}>) -> tensor<{result}> {{
              %w = "tosa.const"() {{value = dense<[[[[1], [-20], [3]], [[127], [50], [-128]]]]> : tensor<1x2x3x1xi8>}} : () -> tensor<1x2x3x1xi8>
              %b = "tosa.const"() {{value = dense<9> : tensor<1xi32>}} : () -> tensor<1xi32>
              %0 = "tosa.transpose_conv2d"(%x, %w, %b) {{out_pad = [0, 0, 0, 0], out_shape = [-1, -1, -1, -1], stride = [2, 2],
                quantization_info = #tosa.conv_quant<input_zp = 5, weight_zp = -2>}}
                : (tensor<{input}>, tensor<1x2x3x1xi8>, tensor<1xi32>) -> tensor<{result}>
              %1 = "tosa.identity"(%0) : (tensor<{result}>) -> tensor<{result}>
              return %1 : tensor<{result}>
            }}
            "#
        )
    }

    #[test]
    fn every_function_is_decomposed_and_keeps_its_other_ops() {
        let before = upsampling("plain", "1x3x3x1xi8", "1x6x7x1xi32")
            + &upsampling("open", "1x3x3x1xi8", "1x?x?x1xi32")
            + &upsampling(
                "typed",
                "1x2x2x1x!quant.uniform<i8:f32, 0.5:5>",
                "1x?x5x1x!quant.uniform<i32:f32, 0.5>",
            );
        let text = after(PASS, &before);
        assert!(!text.contains("transpose_conv2d") && !text.contains("[[[[1], [-20]"), "{text}");
        assert_eq!(text.matches("tosa.identity").count(), 3);
        for function in ["plain", "open", "typed"] {
            assert_same_results(&before, &text, function);
        }
    }

    #[test]
    fn an_op_that_lacks_its_rescale_gets_it() {
        let before = upsampling(
            "main",
            "1x2x2x1x!quant.uniform<i8:f32, 0.5:5>",
            "1x4x5x1x!quant.uniform<i8:f32, 40.0:-3>",
        )
        .replace("-> tensor<1x2x3x1xi8>", "-> !w")
        .replace(", tensor<1x2x3x1xi8>,", ", !w,");
        let before = format!("!w = tensor<1x2x3x1x!quant.uniform<i8:f32, 0.25:-2>>\n{before}");
        let text = after(PASS, &before);
        assert!(!text.contains("transpose_conv2d") && text.contains("tosa.rescale"), "{text}");
        assert_same_results(&before, &text, "main");
    }

    #[test]
    fn only_a_pointwise_depthwise_convolution_goes() {
        for (kernel, stride, result, stays) in [(1, 1, 4, false), (1, 3, 2, true), (2, 1, 3, true)] {
            let (weight, result) =
                (format!("tensor<{kernel}x1x2x3xi8>"), format!("tensor<1x{result}x3x6xi32>"));
            let before = format!(
                r#"func.func @main(%x: tensor<1x3x3x2xi8>, %w: {weight}) -> {result} {{
                  %b = "tosa.const"() {{value = dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>}} : () -> tensor<6xi32>
                  %0 = "tosa.depthwise_conv2d"(%x, %w, %b) {{dilation = [1, 1], pad = [1, 0, 0, 0], stride = [{stride}, 1],
                    quantization_info = #tosa.conv_quant<input_zp = 7, weight_zp = -128>}}
                    : (tensor<1x3x3x2xi8>, {weight}, tensor<6xi32>) -> {result}
                  return %0 : {result}
                }}"#
            );
            let text = after(PASS, &before);
            assert_eq!(text.contains("depthwise_conv2d"), stays, "{text}");
            assert_same_results(&before, &text, "main");
        }
    }

    #[test]
    fn an_open_batch_stays_open() {
        let depthwise = r#"func.func @main(%x: tensor<?x3x3x2xi8>, %w: tensor<1x1x2x3xi8>) -> tensor<?x4x3x6xi32> {
              %b = "tosa.const"() {value = dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>} : () -> tensor<6xi32>
              %0 = "tosa.depthwise_conv2d"(%x, %w, %b) {dilation = [1, 1], pad = [1, 0, 0, 0], stride = [1, 1],
                quantization_info = #tosa.conv_quant<input_zp = 7, weight_zp = -128>}
                : (tensor<?x3x3x2xi8>, tensor<1x1x2x3xi8>, tensor<6xi32>) -> tensor<?x4x3x6xi32>
              return %0 : tensor<?x4x3x6xi32>
            }"#;
        // Two of the three phases get only the bias.
        let sparse = r#"func.func @main(%x: tensor<?x2x1x1xf32>) -> tensor<?x4x1x2xf32> {
              %w = "tosa.const"() {value = dense<2.0> : tensor<2x1x1x1xf32>} : () -> tensor<2x1x1x1xf32>
              %b = "tosa.const"() {value = dense<[1.0, 4.0]> : tensor<2xf32>} : () -> tensor<2xf32>
              %0 = "tosa.transpose_conv2d"(%x, %w, %b) {out_pad = [0, 0, 0, 0], out_shape = [-1, -1, -1, -1], stride = [3, 1]}
                : (tensor<?x2x1x1xf32>, tensor<2x1x1x1xf32>, tensor<2xf32>) -> tensor<?x4x1x2xf32>
              return %0 : tensor<?x4x1x2xf32>
            }"#;
        for before in [&upsampling("main", "?x3x3x1xi8", "?x6x7x1xi32"), depthwise, sparse] {
            let text = after(PASS, before);
            assert!(!text.contains("_conv2d") && !text.contains("tensor.cast"), "{text}");
            assert_same_results(before, &text, "main");
        }
    }

    #[test]
    fn other_unknown_extents_are_a_warning_until_they_are_inferred() {
        let before = upsampling("main", "1x?x3x1xi8", "1x?x7x1xi32");
        let (text, warnings) = apply(PASS, &before).unwrap();
        assert_holds(&text, &["transpose_conv2d"]);
        assert_holds(&warnings[0].to_string(), &["model.mlir:4:", "left as it is", "--input-shape"]);

        let (mut model, mut options) =
            (Model::load("model.mlir", before).unwrap(), ProgramOptions::default());
        options.input_shapes = vec![Some(vec![1, 3, 3, 1])];
        model.apply_passes(&["tosa-infer-shapes", PASS].map(|pass| pass.parse().unwrap()), &options).unwrap();
        assert!(!model.to_text(Syntax::Custom).contains("transpose_conv2d"));
    }
}

#[test]
fn only_large_constants_of_unlike_elements_are_elided() {
    let text = r#"func.func @main() -> (tensor<2xi8>, tensor<3xi8>, tensor<3xi8>) {
          %0 = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi8>} : () -> tensor<2xi8>
          %1 = "tosa.const"() {values = dense<[1, 2, 3]> : tensor<3xi8>} : () -> tensor<3xi8>
          %2 = "tosa.const"() {values = dense<[7, 7, 7]> : tensor<3xi8>} : () -> tensor<3xi8>
          return %0, %1, %2 : tensor<2xi8>, tensor<3xi8>, tensor<3xi8>
        }"#;
    let mut model = Model::load("model.mlir", text).unwrap();
    model.elide_constants(2);
    let text = model.to_text(Syntax::Custom);
    assert_holds(&text, &["dense<[1, 2]>", "dense_resource<__elided__> : tensor<3xi8>", "dense<7>"]);
    assert_eq!(Model::load("model.mlir", text).unwrap().check(&ProgramOptions::default()).unwrap(), []);
}

/// In steps of its sums, the second channel's bias needs 36 bits.
#[test]
fn a_bias_too_large_for_the_accumulator_keeps_its_value() {
    for (bias, expected) in [("3.0", [30, 30, 31, 30]), ("-3.0", [-30, -30, -29, -30]), ("1.0e30", [127; 4])]
    {
        let text = format!(
            r#"!x = tensor<1x1x2x1x!quant.uniform<i8:f32, 0.002>>
            !w = tensor<2x1x1x1x!quant.uniform<i8:f32:0, {{0.005, 3.0e-8}}>>
            !y = tensor<1x1x2x2x!quant.uniform<i8:f32, 0.1>>
            func.func @main(%x: !x) -> !y {{
              %w = "tosa.const"() {{values = dense<100> : tensor<2x1x1x1xi8>}} : () -> !w
              %bias = "tosa.const"() {{values = dense<{bias}> : tensor<2xf32>}} : () -> tensor<2xf32>
              %zero = "tosa.const"() {{values = dense<0.0> : tensor<1xf32>}} : () -> tensor<1xf32>
              %a = quant.dcast %x : !x to tensor<1x1x2x1xf32>
              %b = quant.dcast %w : !w to tensor<2x1x1x1xf32>
              %c = tosa.conv2d %a, %b, %bias, %zero, %zero
                {{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}}
                : (tensor<1x1x2x1xf32>, tensor<2x1x1x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x2x2xf32>
              %y = quant.qcast %c : tensor<1x1x2x2xf32> to !y
              return %y : !y
            }}"#
        );
        let input = tosaka::Tensor::from_slice(&[1, 1, 2, 1], &[0i8, 100]).unwrap();
        let run = program(&text, "main").interpret(&[input]).unwrap();
        assert_eq!(run.outputs[0].to_vec::<i8>().unwrap(), expected, "with a bias of {bias}");
    }
}
