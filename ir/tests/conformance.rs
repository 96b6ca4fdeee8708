//! Profiles, extensions and levels.

use tosaka_ir::conformance::{Environment, Extension, Level, Profile, Strictness, validate, validate_with};

fn environment(profiles: &str, extensions: &str, level: &str) -> Environment {
    let fields = format!("level = \"{level}\", profiles = [{profiles}], extensions = [{extensions}]");
    format!("#tosa.target_env<specification_version = \"1.0\", {fields}>").parse().unwrap()
}

/// A function around one op, whose operands are arguments.
fn one_op(name: &str, operands: &[&str], attributes: &str, result: &str) -> String {
    let list = |item: &dyn Fn(usize) -> String| (0..operands.len()).map(item).collect::<Vec<_>>().join(", ");
    let arguments = list(&|index| format!("%v{index}: tensor<{}>", operands[index]));
    let (names, types) =
        (list(&|index| format!("%v{index}")), list(&|index| format!("tensor<{}>", operands[index])));
    let op = format!("%r = tosa.{name} {names} {{{attributes}}} : ({types}) -> tensor<{result}>");
    format!("func.func @main({arguments}) {{\n{op}\nreturn\n}}")
}

/// Each of `expected` ends one error.
#[track_caller]
fn check(text: &str, environment: &Environment, expected: &[&str]) {
    let found = validate(&tosaka_parser::parse(text).unwrap(), environment);
    assert_eq!(found.len(), expected.len(), "{found:?}");
    assert!(found.iter().zip(expected).all(|(found, end)| found.message.ends_with(end)), "{found:?}");
}

#[test]
fn element_types_decide_the_profile() {
    let (integer, float) = (environment("pro_int", "", "8k"), environment("pro_fp", "", "8k"));
    let binary = |name, ty| one_op(name, &[ty, ty], "", ty);
    check(&binary("add", "2xi32"), &float, &[]);
    check(&binary("maximum", "2xi32"), &float, &["needs the profile pro_int"]);
    check(&binary("add", "2xf16"), &integer, &["needs the profile pro_fp"]);
    check(&binary("add", "2xi8"), &integer, &["has this op with the element types (i8, i8, i8)"]);
    check(&binary("add", "2xf64"), &float, &["the element type f64 is not one of TOSA's"]);
    check(&binary("add", "2x!quant.uniform<i32:f32, 1.0>"), &integer, &["TOSA has only plain integers"]);
}

#[test]
fn types_and_ops_need_their_extensions() {
    let with = |extensions| environment("pro_int, pro_fp", extensions, "8k");
    let concat = one_op("concat", &["1xi16", "1xi16"], "axis = 0 : i32", "2xi16");
    check(&concat, &with(""), &["needs the extension int16"]);
    check(&concat, &with("int16"), &[]);
    let cast = one_op("cast", &["1xbf16"], "", "1xf8E5M2");
    check(&cast, &with("bf16"), &["needs the extension fp8e5m2"]);
    check(&cast, &with("bf16, fp8e5m2"), &[]);
    check("tosa.variable @v : tensor<2xi8>", &with(""), &["needs the extension variable"]);
    check("tosa.variable @v : tensor<2xi16>", &with("variable, int16"), &["the element types (i16)"]);

    let flags = "scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, \
                 output_unsigned = false";
    let rescale = one_op("rescale", &["2xi32", "1xi32", "1xi8", "1xi32", "1xi8"], flags, "2xi8");
    let faults =
        ["DOUBLE_ROUND needs the extension doubleround", "not a constant, which needs the extension dynamic"];
    check(&rescale, &with(""), &faults);
    check(&rescale, &with("doubleround, dynamic"), &[]);
    let inexact = rescale.replace("DOUBLE", "INEXACT");
    check(&inexact, &with("doubleround, dynamic"), &["needs the extension inexactround"]);
    assert_eq!(tosaka_ir::verify(&tosaka_parser::parse(&inexact).unwrap(), &Default::default()), []);
}

#[test]
fn level_8k_has_limits() {
    let at = |text: &str, expected: &[&str]| {
        check(text, &environment("pro_int", "", "8k"), expected);
        check(text, &environment("pro_int", "", "none"), &[]);
    };
    let abs = |ty| one_op("abs", &[ty], "", ty);
    at(&abs("1x1x1x1x1x2xi32"), &[]);
    at(&abs("1x1x1x1x1x1x2xi32"), &["a rank of 7 is above level 8k's limit of 6"]);
    at(&abs("536870911xi32"), &[]);
    at(&abs("536870912xi32"), &["2147483648 is above level 8k's limit of 2147483647"]);
    at(&abs("?xi32"), &["needs static shapes, found tensor<?xi32>"]);
    at(&one_op("concat", &["1xi8"; 64], "axis = 0 : i32", "64xi8"), &[]);
    at(&one_op("concat", &["1xi8"; 65], "axis = 0 : i32", "65xi8"), &["65 is above level 8k's limit of 64"]);
    let window = "kernel = array<i64: 8193, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>";
    let pool = one_op("max_pool2d", &["1x8193x1x1xi8"], window, "1x1x1x1xi8");
    at(&pool, &["kernel = 8193 is above level 8k's limit of 8192"]);
}

#[test]
fn regions_are_isolated() {
    let text = r#"func.func @main(%c: tensor<i1>) {
      "tosa.cond_if"(%c) ({
        %not = tosa.logical_not %c : (tensor<i1>) -> tensor<i1>
        "tosa.yield"() : () -> ()
      }, { "tosa.yield"() : () -> () }) : (tensor<i1>) -> ()
      return
    }"#;
    check(text, &environment("pro_int", "controlflow", "8k"), &["tosa.logical_not uses one from outside"]);
}

#[test]
fn a_lax_check_only_asks_that_the_op_exists() {
    let count = |ty, allow_invalid_op_datatype_combinations| {
        let module = tosaka_parser::parse(&one_op("abs", &[ty], "", ty)).unwrap();
        let lax = Strictness { strict_op_spec_alignment: false, allow_invalid_op_datatype_combinations };
        validate_with(&module, &environment("pro_int", "", "8k"), lax).len()
    };
    assert_eq!(
        [count("f32", false), count("i64", false), count("i8", false), count("i8", true)],
        [0, 0, 1, 0]
    );
}

#[test]
fn a_module_states_its_environment() {
    let of = |value: &str| {
        let text = format!("module attributes {{tosa.target_env = {value}}} {{}}");
        Environment::of(&tosaka_parser::parse(&text).unwrap()).map_err(|error| error.message)
    };
    let extensions = vec![Extension::Int16, Extension::DoubleRound];
    let stated = Environment { profiles: vec![Profile::Integer], extensions, level: Level::None };
    assert_eq!(environment("pro_int", "int16, doubleround", "none"), stated);
    assert_eq!(of(&stated.to_string()), Ok(Some(stated.clone())));
    assert!(of(&stated.to_string().replace("int16", "int_16")).unwrap_err().ends_with("did you mean int16?"));
    assert!(of(&stated.to_string().replace("1.0", "1.1.draft")).unwrap_err().contains("only version 1.0"));
}
