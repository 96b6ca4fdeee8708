//! `compare`: its figures, its statuses and its files. The library's tests have the odder values.

use super::*;

const SCALE: &str = "{tosaka.scales = array<f64: 0.5>, tosaka.zero_points = array<i64: 1>}";

fn function(ty: &str, body: &str) -> String {
    format!("!t = tensor<{ty}>\nfunc.func @main(%x: !t) -> !t {{\n{body}\nreturn %y : !t\n}}")
}

/// `float.mlir` and `int8.mlir` give their input back, the second in steps of a half. `x.npy` has two samples.
fn with_quantized_pair() -> Desk {
    let desk = Desk::new();
    desk.write("float.mlir", function("?x2xf32", "%y = tosa.identity %x : (!t) -> !t"));
    let ty = format!("tensor<1x2xi8> {SCALE}");
    desk.write("int8.mlir", format!("func.func @main(%x: {ty}) -> ({ty}) {{ return %x : tensor<1x2xi8> }}"));
    desk.write_array("x.npy", &[2, 2], &[1.0f32, 1.125, 3.0, -2.0]);
    desk
}

fn with_digits() -> Desk {
    let desk = Desk::new();
    for name in ["float.tflite", "int8.tflite", "samples.npy", "labels.npy", "seven.png"] {
        fs::copy(Path::new(ROOT).join("docs/examples/digits").join(name), desk.path(name)).unwrap();
    }
    desk
}

#[track_caller]
fn prints(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_difference_is_measured_and_has_a_status_of_its_own() {
    let desk = Desk::new();
    desk.write("add.mlir", SUBTRACT.replace("sub", "add"));
    // [9, 18] against [11, 22]: the ratio is 405 to 20.
    let figures = "  elements that differ   2 of 2 (100.0%)
  greatest difference    4 steps
  signal-to-noise ratio  13.1 dB";
    let expected = format!(
        "A is model.mlir, and B is add.mlir
1 run on the given inputs
output 0: differs
{figures}
  top-1 agreement        100.0%
of 1 shared layer, the first to differ is one without a name
  in A                   model.mlir:2:3
  in B                   add.mlir:2:3
{figures}
the models differ
"
    );
    let command = "compare model.mlir add.mlir -i a.npy -i b.npy";
    assert_eq!(prints(&mut desk.tosaka(command), 3), expected);
    for (flags, status, verdict) in [
        ("--max-steps 4", 0, "near"),
        ("--max-steps 3", 3, "different"),
        ("--min-snr 13", 0, "near"),
        ("--min-snr 13.1", 3, "different"),
        ("--min-snr 13 --max-difference 3.5", 3, "different"),
        ("--min-agreement 1", 0, "near"),
        ("--tolerance 1", 3, "different"),
    ] {
        let found = answer(&mut desk.tosaka(&format!("{command} --interpret {flags}")), status);
        assert_eq!(found["verdict"], verdict, "{flags}");
    }
}

#[test]
fn a_float_model_and_a_quantized_one_get_the_same_real_values() {
    let desk = with_quantized_pair();
    desk.write_array("y.npy", &[2], &[1u8, 0]);
    let mut found = answer(&mut desk.tosaka("compare float.mlir int8.mlir -i x.npy --labels y.npy"), 3);
    let ratio = found["outputs"][0]["signal_to_noise_db"].take().as_f64().unwrap();
    assert!((ratio - 10.0 * 977f64.log10()).abs() < 1e-9, "{ratio}");
    let tensors = found["outputs"][0]["tensors"].take();
    assert_eq!((&tensors[0]["dtype"], &tensors[1]["scales"]), (&json!("float32"), &json!([0.5])));
    let expected = json!({
        "verdict": "different", "seed": null, "runs": 2, "compared": 2, "both_stopped": 0, "stops": [null, null],
        "outputs": [{
            "verdict": "different", "tensors": null, "index_in_b": 0, "elements": 4, "differing": 1, "non_finite": 0,
            "both_nan": 0, "max_difference": 0.125, "max_steps": 0.25, "signal_to_noise_db": null, "worst_part_db": null,
            "tolerance": 1e-4, "top1_agreement": 0.5, "accuracy": [1.0, 0.5],
        }],
        "layers": [], "parting_layer": null, "layer_min_snr_db": 20.0, "diagnostics": [],
    });
    assert_eq!(found, expected);

    // Stored values, given or generated, lose nothing on their way to the float model.
    desk.write_array("stored.npy", &[2, 2], &[-128i8, 0, 1, 127]);
    for words in
        ["float.mlir int8.mlir -i stored.npy", "int8.mlir float.mlir -i stored.npy", "float.mlir int8.mlir"]
    {
        assert_eq!(answer(&mut desk.tosaka(&format!("compare {words} --interpret")), 0)["verdict"], "equal");
    }
}

#[test]
fn a_rewrite_is_equal_and_keeps_the_names_and_scales_of_its_layers() {
    let desk = with_digits();
    succeeds(&mut desk.tosaka("opt int8.tflite -o int8.mlir --batch 1 --without depthwise_conv2d"));
    let said = succeeds(&mut desk.tosaka("compare int8.tflite int8.mlir --count 12 --seed 5"));
    assert!(said.contains("12 runs on random and extreme inputs from seed 5"), "{said}");
    assert!(said.ends_with(": equal\nthe models are equal on these inputs\n"), "{said}");

    let layers = |other: &str| {
        let words = format!(
            "compare float.tflite {other} -i samples.npy --labels labels.npy --min-snr 25 --interpret"
        );
        let found = answer(&mut desk.tosaka(&words), 0);
        assert_eq!(found["outputs"][0]["accuracy"], json!([1.0, 1.0]));
        let layers = found["layers"].as_array().unwrap().iter();
        Vec::from_iter(layers.map(|it| (it["name"].clone(), it["signal_to_noise_db"].clone())))
    };
    let (original, rewritten) = (layers("int8.tflite"), layers("int8.mlir"));
    assert!(original.len() == 7 && rewritten.len() >= 5, "{rewritten:?}");
    assert!(rewritten.iter().all(|layer| original.contains(layer)), "{rewritten:?}");
}

#[test]
fn a_changed_layer_is_found_by_name_after_a_rewrite() {
    let desk = Desk::new();
    let body = r#"%a = tosa.abs %x : (!t) -> !t loc("first")
        %b = tosa.add %a, %x : (!t, !t) -> !t loc("second")
        %y = tosa.maximum %b, %a : (!t, !t) -> !t loc("third")"#;
    desk.write("a.mlir", function("4xi32", body));
    desk.write("b.mlir", function("4xi32", &body.replace("add", "sub")));
    succeeds(&mut desk.tosaka("opt b.mlir -o c.mlir"));
    let said = prints(&mut desk.tosaka("compare a.mlir c.mlir"), 3);
    assert!(
        said.contains(
            "of 3 shared layers, the first to differ is \"second\"\n  in A                   a.mlir:4:"
        ),
        "{said}"
    );
}

#[test]
fn an_image_feeds_both_models() {
    let desk = with_digits();
    let found =
        answer(&mut desk.tosaka("compare float.tflite int8.tflite -i seven.png --min-snr 25 --interpret"), 0);
    assert_eq!((&found["runs"], &found["outputs"][0]["top1_agreement"]), (&json!(1), &json!(1.0)));
}

#[test]
fn a_stack_is_cut_into_batches() {
    let desk = with_quantized_pair();
    desk.write("three.mlir", desk.read("float.mlir").replace('?', "3"));
    desk.write_array("six.npy", &[6, 2], &[0.5f32; 12]);
    for (words, runs) in [
        ("float.mlir float.mlir", 6),
        ("float.mlir float.mlir --batch 2", 3),
        ("float.mlir three.mlir", 2),
        ("three.mlir float.mlir", 2),
    ] {
        let found = answer(&mut desk.tosaka(&format!("compare {words} -i six.npy --interpret")), 0);
        assert_eq!((&found["runs"], &found["outputs"][0]["elements"]), (&json!(runs), &json!(12)), "{words}");
    }
    says(
        &mut desk.tosaka("compare three.mlir float.mlir -i x.npy"),
        1,
        &["3 samples at a time, but there are 2"],
    );

    desk.write("scalar.mlir", function("f32", "%y = tosa.abs %x : (!t) -> !t"));
    desk.write_array("one.npy", &[], &[1.0f32]);
    succeeds(&mut desk.tosaka("compare scalar.mlir scalar.mlir -i one.npy --interpret"));
}

#[test]
fn state_is_kept_or_reset() {
    let desk = Desk::new();
    let body = "%before = tosa.variable_read @total : !t
        %y = tosa.add %before, %x : (!t, !t) -> !t
        tosa.variable_write @total, %y : !t";
    let total = function("1xi32", body)
        .replace("func.func", "tosa.variable @total = dense<0> : tensor<1xi32>\nfunc.func");
    desk.write("total.mlir", total);
    desk.write("same.mlir", function("1xi32", "%y = tosa.identity %x : (!t) -> !t"));
    desk.write_array("x.npy", &[3], &[1, 2, 3]);
    let command = "compare total.mlir same.mlir -i x.npy";
    says(&mut desk.tosaka(command), 2, &["--state keep"]);
    succeeds(desk.tosaka(command).args(["--state", "reset"]));
    for engine in ["", "--interpret"] {
        let found = answer(&mut desk.tosaka(&format!("{command} --state keep {engine}")), 3);
        assert_eq!(
            (&found["outputs"][0]["differing"], &found["outputs"][0]["max_steps"]),
            (&json!(2), &json!(3.0))
        );
    }
}

#[test]
fn a_stop_is_agreement_a_difference_or_nothing_to_compare() {
    let desk = Desk::new();
    desk.write("divide.mlir", function("1xi32", "%y = tosa.intdiv %x, %x : (!t, !t) -> !t"));
    desk.write("one.mlir", function("1xi32", r#"%y = "tosa.const"() <{values = dense<1> : !t}> : () -> !t"#));
    desk.write_array("x.npy", &[3], &[5, 0, 7]);
    desk.write_array("zero.npy", &[1], &[0]);
    let found = answer(&mut desk.tosaka("compare divide.mlir divide.mlir -i x.npy"), 0);
    assert_eq!((&found["compared"], &found["both_stopped"]), (&json!(2), &json!(1)));
    let said = prints(&mut desk.tosaka("compare one.mlir divide.mlir -i x.npy --max-steps 9"), 3);
    assert!(said.contains("only B stops in 1 run, first on sample 1 of x.npy: the model stopped"), "{said}");
    says(&mut desk.tosaka("compare divide.mlir divide.mlir -i zero.npy"), 1, &["nothing could be compared"]);
}

#[test]
fn each_model_may_have_its_own_function() {
    let desk = Desk::new();
    desk.write(
        "two.mlir",
        SUBTRACT.replace("main", "f") + &SUBTRACT.replace("main", "g").replace("sub", "add"),
    );
    succeeds(&mut desk.tosaka("compare two.mlir two.mlir --function g --interpret"));
    prints(&mut desk.tosaka("compare two.mlir two.mlir --function f --function-b g --interpret"), 3);
}

#[test]
fn without_a_c_compiler_it_interprets() {
    let desk = Desk::new();
    let mut command = desk.tosaka("compare model.mlir model.mlir");
    says(command.env("PATH", "").env_remove("CC"), 0, &["using the interpreter"]);
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let desk = with_quantized_pair();
    desk.write("bare.mlir", desk.read("int8.mlir").replace(SCALE, ""));
    desk.write("wide.mlir", desk.read("int8.mlir").replace("1x2", "1x3"));
    desk.write_array("nan.npy", &[2, 2], &[0.0, 0.0, 0.0, f32::NAN]);
    desk.write_array("none.npy", &[0, 2], &[0f32; 0]);
    desk.write_array("two.npy", &[2, 2], &[0, 1, 2, 300]);
    desk.write_array("high.npy", &[2], &[0, 2]);
    for (words, status, phrase) in [
        ("model.mlir int8.mlir", 1, "the signatures do not match: A has 2 inputs, and B has 1"),
        ("int8.mlir wide.mlir", 1, "input 0 of A is int8[1, 2], and input 0 of B is int8[1, 3]"),
        ("float.mlir bare.mlir", 1, "integers without a scale"),
        ("float.mlir absent.mlir", 1, "cannot read absent.mlir"),
        ("float.mlir int8.mlir -i nan.npy", 1, "sample 1 of nan.npy: input 0 holds NaN"),
        ("float.mlir int8.mlir -i two.npy", 1, "sample 1 of two.npy: input 0 holds 300"),
        ("float.mlir int8.mlir -i none.npy", 1, "holds no samples"),
        ("float.mlir int8.mlir -i model.mlir", 1, "not a .npy file"),
        ("wide.mlir wide.mlir -i x.npy", 1, "x.npy: input 0 has the wrong shape"),
        ("model.mlir model.mlir -i a.npy", 1, "take 2 inputs, but --input gives 1 array"),
        ("model.mlir model.mlir -i a.npy -i two.npy", 1, "two.npy holds 2 samples, but a.npy holds 1"),
        ("float.mlir int8.mlir -i x.npy --labels high.npy", 1, "the labels fit no output"),
        ("float.mlir int8.mlir -i x.npy --labels x.npy", 1, "must be integers"),
        ("float.mlir int8.mlir --labels high.npy", 2, "--input"),
        ("float.mlir int8.mlir -i x.npy --seed 1", 2, "cannot be used with"),
        ("float.mlir int8.mlir --count 0", 2, "at least 1"),
        ("float.mlir int8.mlir --min-snr nan", 2, "finite"),
        ("float.mlir int8.mlir --min-agreement 99", 2, "from 0 to 1"),
        ("float.mlir int8.mlir --mean 3", 2, "need a PNG or JPEG"),
        ("float.mlir", 2, "<B>"),
    ] {
        let command = format!("compare {words} --interpret");
        says(&mut desk.tosaka(&command), status, &[phrase]);
        assert_eq!(answer(&mut desk.tosaka(&command), status).as_object().unwrap().len(), 1);
    }
    says(&mut desk.tosaka("compare model.mlir model.mlir --target cortex-m4"), 2, &["cannot run cortex-m4"]);
}
