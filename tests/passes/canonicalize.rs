//! `canonicalize`: which ops remain, and that they give the same results.

use super::{after, assert_holds, assert_same_results};

/// A function from `%x` to `%y`. In its body, `T` is the type of `%x` and `R` that of `%y`.
fn function(input: &str, result: &str, body: &[&str]) -> String {
    let body = body.join("\n");
    format!(
        "!T = tensor<{input}>\n!R = tensor<{result}>
        func.func @main(%x: !T) -> !R {{\n{body}\nreturn %y : !R\n}}"
    )
}

fn constant(name: &str, values: &str, ty: &str) -> String {
    format!(r#"%{name} = "tosa.const"() {{values = dense<{values}> : tensor<{ty}>}} : () -> tensor<{ty}>"#)
}

fn shape(name: &str, values: &[i64]) -> String {
    let rank = values.len();
    format!(
        "%{name} = tosa.const_shape {{values = dense<{values:?}> : tensor<{rank}xindex>}} : () -> !tosa.shape<{rank}>"
    )
}

/// Runs the pass, and compares the names of the ops that are not constants.
#[track_caller]
fn check(input: &str, result: &str, body: &[&str], remaining: &[&str]) -> String {
    let before = function(input, result, body);
    let text = after("canonicalize", &before);
    let names = text.lines().filter_map(|line| line.split_once(" = ")?.1.split([' ', '(']).next());
    let names: Vec<_> =
        names.filter(|name| !name.contains("const")).map(|name| name.trim_start_matches("tosa.")).collect();
    assert_eq!(names, remaining, "{text}");
    assert_same_results(&before, &text, "main");
    assert_eq!(after("canonicalize", &text), text);
    text
}

#[test]
fn neutral_elements_go_unless_they_broadcast() {
    let add = "%y = tosa.add %c, %x : (tensor<1x2xi32>, !T) -> !R";
    check("?x2xi32", "?x2xi32", &[&constant("c", "0", "1x2xi32"), add], &[]);
    check("?x1xi32", "?x2xi32", &[&constant("c", "0", "1x2xi32"), add], &["add"]);
    // The open extent may be 1, which the constant would then repeat.
    let add = "%y = tosa.add %x, %c : (!T, tensor<3xi32>) -> !R";
    check("?xi32", "?xi32", &[&constant("c", "0", "3xi32"), add], &["add"]);
}

#[test]
fn only_an_integer_times_zero_is_zero() {
    for (element, zero, remaining) in [("i32", "0", &[][..]), ("f32", "0.0", &["mul"])] {
        let ty = format!("2x{element}");
        let mul = "%y = tosa.mul %x, %c, %s : (!T, !T, tensor<1xi8>) -> !R";
        check(&ty, &ty, &[&constant("c", zero, &ty), &constant("s", "0", "1xi8"), mul], remaining);
    }
}

#[test]
fn splats_fold_unless_they_overflow() {
    for (value, remaining) in [("21", &[][..]), ("2147483647", &["add"])] {
        check(
            "2xi32",
            "2xi32",
            &[&constant("c", value, "2xi32"), "%y = tosa.add %c, %c : (!T, !T) -> !R"],
            remaining,
        );
    }
}

#[test]
fn narrow_negations_leave_a_clamp() {
    let negate = |to: &str, from: &str| {
        format!("%{to} = tosa.negate %{from}, %z, %z : (!T, tensor<1xi8>, tensor<1xi8>) -> !T")
    };
    let body: [&str; 3] = [&constant("z", "0", "1xi8"), &negate("0", "x"), &negate("y", "0")];
    assert_holds(&check("?x9xi8", "?x9xi8", &body, &["clamp"]), &["min_val = -127"]);
}

#[test]
fn a_merged_op_keeps_its_attributes_and_location() {
    let body = [
        "%0 = tosa.clamp %x {min_val = -9 : i8, max_val = 5 : i8} : (!T) -> !T",
        r#"%y = tosa.clamp %0 {min_val = 0 : i8, max_val = 90 : i8, npu.core = 2} : (!T) -> !T loc("relu")"#,
    ];
    assert_holds(
        &check("?x9xi8", "?x9xi8", &body, &["clamp"]),
        &["max_val = 5", "min_val = 0", "npu.core = 2", r#"loc("relu")"#],
    );
}

#[test]
fn transposes_merge_before_they_become_reshapes() {
    let first = "%0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (!T) -> tensor<1x?x4xi8>";
    let second = |perms: &str| {
        format!("%y = tosa.transpose %0 {{perms = array<i32: {perms}>}} : (tensor<1x?x4xi8>) -> !R")
    };
    check("?x1x4xi8", "?x1x4xi8", &[first, &second("1, 0, 2")], &[]);
    check("?x1x4xi8", "?x4x1xi8", &[first, &second("1, 2, 0")], &["reshape"]);
    check("?x1x4xi8", "4x1x?xi8", &[first, &second("2, 0, 1")], &["transpose"]);
}

#[test]
fn a_slice_looks_through_concats_and_pads() {
    let concat = [
        "%n = tosa.bitwise_not %x : (!T) -> !T",
        "%0 = tosa.concat %n, %x {axis = 1 : i32} : (!T, !T) -> tensor<?x8xi8>",
    ];
    let pad = [
        &(shape("p", &[0, 0, 2, 2]) + &constant("f", "7", "1xi8")),
        "%0 = tosa.pad %x, %p, %f : (!T, !tosa.shape<4>, tensor<1xi8>) -> tensor<?x8xi8>",
    ];
    for ([first, second], start, size, remaining) in [
        (concat, 4, 4, &[][..]),
        (concat, 5, 2, &["slice"]),
        (concat, 3, 2, &["bitwise_not", "concat", "slice"]),
        (pad, 3, 2, &["slice"]),
        (pad, 1, 7, &["pad"]),
        (pad, 1, 3, &["pad", "slice"]),
    ] {
        let slice = "%y = tosa.slice %0, %a, %b : (tensor<?x8xi8>, !tosa.shape<2>, !tosa.shape<2>) -> !R";
        let body = [first, second, &shape("a", &[0, start]), &shape("b", &[-1, size]), slice];
        check("?x4xi8", &format!("?x{size}xi8"), &body, remaining);
    }
}

#[test]
fn a_pool_takes_only_a_pad_that_never_wins_and_stays_below_its_kernel() {
    for (fill, side, remaining) in [
        ("-128", 1, &["max_pool2d"][..]),
        ("0", 1, &["pad", "max_pool2d"]),
        ("-128", 2, &["pad", "max_pool2d"]),
    ] {
        let padded = format!("tensor<?x{}x3x1xi8>", 3 + side);
        let body = [
            shape("p", &[0, 0, side, 0, 0, 0, 0, 0]),
            constant("f", fill, "1xi8"),
            format!("%0 = tosa.pad %x, %p, %f : (!T, !tosa.shape<8>, tensor<1xi8>) -> {padded}"),
            format!(
                "%y = tosa.max_pool2d %0 {{kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}} : ({padded}) -> !R"
            ),
        ];
        check(
            "?x3x3x1xi8",
            &format!("?x{}x2x1xi8", 2 + side),
            &body.each_ref().map(String::as_str),
            remaining,
        );
    }
}

#[test]
fn quantizing_undoes_dequantizing_but_not_the_reverse() {
    let quantized = "8x!quant.uniform<i8:f32, 0.3:5>";
    let there_and_back =
        ["%0 = quant.dcast %x : !T to tensor<8xf32>", "%y = quant.qcast %0 : tensor<8xf32> to !R"];
    check(quantized, quantized, &there_and_back, &[]);
    let rounding = format!(
        "%0 = quant.qcast %x : !T to tensor<{quantized}>\n%y = quant.dcast %0 : tensor<{quantized}> to !R"
    );
    check("8xf32", "8xf32", &[&rounding], &["quant.qcast", "quant.dcast"]);
}

#[test]
fn ops_that_use_each_other_come_to_an_end() {
    let text = "%0 = tosa.cast %1 : (tensor<2xi8>) -> tensor<2xi8>
        %1 = tosa.cast %0 : (tensor<2xi8>) -> tensor<2xi8>";
    assert_holds(&after("canonicalize", text), &["tosa.cast %0"]);
}
