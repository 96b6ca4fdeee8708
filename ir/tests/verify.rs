//! What the verifier says about text.

use tosaka_ir::{Diagnostic, VerifyOptions, verify};

fn diagnostics(text: &str, options: &VerifyOptions) -> Vec<Diagnostic> {
    verify(&tosaka_parser::parse(text).expect("the text parses"), options)
}

fn errors(text: &str) -> Vec<String> {
    let line =
        |error: Diagnostic| error.message + &error.help.map(|help| format!(" ({help})")).unwrap_or_default();
    diagnostics(text, &VerifyOptions::default()).into_iter().map(line).collect()
}

/// A function around one op. An operand is `TYPE` for an argument, `VALUES : TYPE` for a constant,
/// or `[..]` for a shape.
fn one_op(name: &str, operands: &[&str], attributes: &str, result: &str) -> String {
    let (mut arguments, mut body, mut types) = (Vec::new(), String::new(), Vec::new());
    for (index, operand) in operands.iter().enumerate() {
        if let Some((values, ty)) = operand.split_once(" : ") {
            let ty = format!("tensor<{ty}>");
            body +=
                &format!("%v{index} = \"tosa.const\"() {{values = dense<{values}> : {ty}}} : () -> {ty}\n");
            types.push(ty);
        } else if operand.starts_with('[') {
            let count = operand.split(',').count();
            let ty = format!("!tosa.shape<{count}>");
            body += &format!(
                "%v{index} = tosa.const_shape {{values = dense<{operand}> : tensor<{count}xindex>}}"
            );
            body += &format!(" : () -> {ty}\n");
            types.push(ty);
        } else {
            arguments.push(format!("%v{index}: tensor<{operand}>"));
            types.push(format!("tensor<{operand}>"));
        }
    }
    let names: Vec<_> = (0..operands.len()).map(|index| format!("%v{index}")).collect();
    let (arguments, names, types) = (arguments.join(", "), names.join(", "), types.join(", "));
    body += &format!("%r = tosa.{name} {names} {{{attributes}}} : ({types}) -> tensor<{result}>");
    format!("func.func @main({arguments}) -> tensor<{result}> {{\n{body}\nreturn %r : tensor<{result}>\n}}")
}

/// `expected` is part of the only error, or empty if the op is sound.
#[track_caller]
fn check(name: &str, operands: &[&str], attributes: &str, result: &str, expected: &str) {
    let found = errors(&one_op(name, operands, attributes, result));
    assert_eq!(found.len(), usize::from(!expected.is_empty()), "{found:?}");
    assert!(found.iter().all(|error| error.contains(expected)), "{found:?}");
}

const ZERO: &str = "0 : 1xi8";

#[test]
fn broadcasting_works_on_partly_known_shapes() {
    check("add", &["?x1x3xi32", "*xi32"], "", "5x7x3xi32", "");
    check("add", &["?x3xi32", "4x1xi32"], "", "5x3xi32", "expected tensor<4x3xi32>, found tensor<5x3xi32>");
    check("add", &["2x3xi32", "2x4xi32"], "", "2x4xi32", "input2 (tensor<2x4xi32>) does not broadcast");
    check("add", &["2x3xi32", "3xi32"], "", "2x3xi32", "equal ranks");
}

#[test]
fn element_types_are_checked() {
    check("add", &["2xi32", "2xf32"], "", "2xi32", "found (i32, f32) -> i32");
    check("exp", &["2xi32"], "", "2xi32", "with T one of f16, f32, f64");
    check("exp", &["2xf64"], "", "2xf64", "");
    check("mul", &["2xi8", "2xi8", ZERO], "", "2xi32", "");
    check("mul", &["2xi8", "2xi8", "1 : 1xi8"], "", "2xi32", "shift must be 0 for i8, found 1");
}

#[test]
fn convolutions_follow_the_specification() {
    let conv = |input, bias, stride: &str, result, expected| {
        let attributes = format!(
            "acc_type = i32, pad = array<i64: 1, 0, 1, 0>, dilation = array<i64: 1, 1>, stride = array<i64: {stride}>"
        );
        check("conv2d", &[input, "4x3x3x2xi8", bias, "-3 : 1xi8", ZERO], &attributes, result, expected);
    };
    conv("?x8x6x2xi8", "4xi32", "2, 2", "?x4x3x4xi32", "");
    conv("1x8x6x2xi8", "1xi32", "2, 2", "1x4x4x4xi32", "expected tensor<1x4x3x4xi32>");
    conv("1x9x6x2xi8", "4xi32", "2, 2", "*xi32", "divisible by the stride 2");
    conv("1x8x6x3xi8", "4xi32", "2, 2", "*xi32", "the input channels must agree, found 3 in input");
    conv("1x8x6x2xi8", "3xi32", "2, 2", "*xi32", "bias must have length 1 or 4");
    conv("1x8x6x2xi8", "4xi32", "0, 2", "*xi32", "stride must be at least 1");
    conv("1x8x6x2xi8", "4xi32", "2", "*xi32", "stride must have 2 values");
    conv("1x1x6x2xi8", "4xi32", "1, 1", "*xi32", "larger than the padded input");
}

#[test]
fn layout_ops_follow_the_specification() {
    check("reshape", &["2x6xi8", "[-1, 4]"], "", "3x4xi8", "");
    check("reshape", &["2x6xi8", "[-1, 5]"], "", "?x5xi8", "cannot hold the 12 elements");
    check("slice", &["5xi8", "[2]", "[-1]"], "", "3xi8", "");
    check("slice", &["5xi8", "[2]", "[4]"], "", "4xi8", "out of bounds on axis 0");
    check("transpose", &["2x3xi8"], "perms = array<i32: 1, 1>", "3x3xi8", "each axis below 2 once");
    check("concat", &["2x3xi8", "?x3xi8"], "axis = 0 : i32", "9x3xi8", "");
    check("reverse", &["2xi8"], "axis = -1 : i32", "2xi8", "attribute 'axis' must be at least 0, found -1");
}

#[test]
fn extreme_numbers_are_errors() {
    let huge = "[9223372036854775807, 9223372036854775807]";
    check("pad", &["2xi8", huge, ZERO], "", "?xi8", "outside 1 to");
    check("tile", &["2x2xi8", huge], "", "*xi8", "outside 1 to");
    check("reshape", &["2xi8", huge], "", "*xi8", "limit");
    check("slice", &["2x2xi8", huge, huge], "", "*xi8", "out of bounds");
    check("abs", &["65536x65536xi32"], "", "*xi32", "limit");
    check("abs", &["0xi32"], "", "*xi32", "extent of 0");
}

#[test]
fn rescale_checks_signedness_and_zero_points() {
    let rescale = |input, zero, unsigned: bool, expected| {
        let attributes = format!(
            "input_unsigned = {unsigned}, output_unsigned = false, per_channel = false, \
             rounding_mode = SINGLE_ROUND, scale32 = true"
        );
        check("rescale", &[input, "1 : 1xi32", "30 : 1xi8", zero, ZERO], &attributes, "2xi8", expected);
    };
    rescale("2xi16", "-32768 : 1xi16", true, "");
    rescale("2xi16", "5 : 1xi16", true, "0 or 32768");
    rescale("2xi16", "5 : 1xi16", false, "input_zp must be 0 for i16");
    rescale("2xui8", ZERO, false, "input_unsigned must be true");
    rescale("2xi32", ZERO, false, "input_zp must have element type i32, found i8");
}

#[test]
fn misspelled_names_get_a_suggestion() {
    check("reverse", &["2xi8"], "axsi = 0 : i32", "2xi8", "unknown attribute 'axsi' (did you mean 'axis'?)");
    check("abs", &["2xi32"], "tool.remark = 1", "2xi32", "");
    let text = r#"func.func @main(%x: tensor<2xf32>) {
        %0 = "tosa.sigmiod"(%x) : (tensor<2xf32>) -> tensor<2xf32>
        "vendor.op"() : () -> ()
        return
    }"#;
    let found = errors(text);
    assert_eq!(found[0], "unknown op 'tosa.sigmiod' (did you mean 'tosa.sigmoid'?)");
    assert!(found[1].starts_with("unknown op 'vendor.op'"));
    assert_eq!(diagnostics(text, &VerifyOptions { allow_unregistered_dialect: true }).len(), 1);
}

#[test]
fn every_function_is_checked_for_structure() {
    let found = errors(
        "func.func @a(%x: tensor<2xi8>) -> tensor<3xi8> { return %x : tensor<2xi8> }
         func.func @a() { return }
         func.func @b() { call @missing() : () -> ()
           return }
         func.func @c() { call @b() : () -> () }",
    );
    assert_eq!(
        found,
        [
            "the values that @a returns must have the types (tensor<3xi8>), found (tensor<2xi8>)",
            "redefinition of symbol @a",
            "there is no function @missing",
            "a block of func.func must end with func.return",
        ]
    );
}

#[test]
fn regions_must_fit_their_op() {
    let found = errors(
        "func.func @main(%c: tensor<i1>, %x: tensor<2xi8>, %y: tensor<3xi8>) {
           %0 = tosa.cond_if %c : tensor<i1> -> tensor<2xi8> {
             tosa.yield %x : tensor<2xi8>
           } else {
             tosa.yield %y : tensor<3xi8>
           }
           %1 = tosa.variable_read @state : tensor<2xi8>
           return
         }",
    );
    assert_eq!(
        found,
        [
            "tosa.cond_if: the else region's outputs must match the results: \
             expected (tensor<2xi8>), found (tensor<3xi8>)",
            "tosa.variable_read: variable @state is not declared",
        ]
    );
}

#[test]
fn ops_are_checked_when_their_parameters_are_not_constants() {
    let conv = |bias, zero_point, result, expected| {
        let attributes = "acc_type = i32, pad = array<i64: 0, 0, 0, 0>, dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>";
        check(
            "conv2d",
            &["1x8x8x4xi8", "2x3x3x4xi8", bias, zero_point, "?xi8"],
            attributes,
            result,
            expected,
        );
    };
    conv("2xi32", "1xi8", "1x6x6x2xi32", "");
    conv("7xi32", "1xi8", "1x6x6x2xi32", "bias must have length 1 or 2");
    conv("2xi32", "1xi8", "1x6x5x2xi32", "expected tensor<1x6x6x2xi32>");
    conv("2xi32", "2xi8", "1x6x6x2xi32", "input_zp must have one element");
    conv("2xi32", "1xi16", "1x6x6x2xi32", "input_zp must have element type i8");

    let rescale = |multiplier, shift, expected| {
        let attributes = "scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = true, \
                          input_unsigned = false, output_unsigned = false";
        check("rescale", &["2x3xi32", multiplier, shift, "1xi32", "1xi8"], attributes, "2x3xi8", expected);
    };
    rescale("3xi32", "?xi8", "");
    rescale("4xi32", "3xi8", "multiplier must have length 3");
    rescale("3xi32", "1 : 3xi8", "shift must be from 2 to 62");
    check("mul", &["2xi32", "3xi32", "1xi8"], "", "3xi32", "does not broadcast");
}

#[test]
fn shapes_are_inferred_when_zero_points_are_not_constants() {
    let text = one_op("matmul", &["1x2x3xi8", "1x3x5xi8", "1xi8", "1xi8"], "", "*xi32");
    let mut module = tosaka_parser::parse(&text).unwrap();
    tosaka_ir::infer_shapes(&mut module);
    let printed = tosaka_ir::print(&module, tosaka_ir::Syntax::Custom);
    assert!(printed.contains("-> tensor<1x2x5xi32>") && !printed.contains('*'), "{printed}");
}

#[test]
fn bounds_of_64_bits_are_compared_exactly() {
    let bounds = "min_val = 9007199254740993 : i64, max_val = 9007199254740992 : i64";
    check("clamp", &["2xi64"], bounds, "2xi64", "max_val must be at least min_val");
}
