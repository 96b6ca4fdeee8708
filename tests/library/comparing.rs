//! `Program::compare`, on programs small enough to work out what it must say.

use tosaka::{CompareOptions, Comparison, Distance, ErrorKind, Program, Result, Tensor, Verdict};

use super::{program, refused};

fn interpreted() -> CompareOptions {
    let mut options = CompareOptions::default();
    options.interpret = true;
    options
}

fn function(ty: &str, body: &str) -> Program {
    program(&format!("!t = tensor<{ty}>\nfunc.func @main(%x: !t) -> !t {{\n{body}\nreturn %y : !t\n}}"))
}

/// Compares a program that gives its first input with one that gives its second.
fn between<T: tosaka::Element>(ty: &str, a: &[T], b: &[T], options: &CompareOptions) -> Result<Comparison> {
    let ty = format!("tensor<1x{}x{ty}>", a.len());
    let [first, second] = ["a", "b"]
        .map(|it| program(&format!("func.func @main(%a: {ty}, %b: {ty}) -> {ty} {{ return %{it} : {ty} }}")));
    let mut samples = vec![Tensor::from_slice(&[1, a.len()], a)?, Tensor::from_slice(&[1, b.len()], b)?];
    first.compare(&second, Some(&mut samples), options)
}

fn distance(a: &[f32], b: &[f32]) -> Distance {
    between("f32", a, b, &interpreted()).unwrap().outputs.remove(0).distance
}

#[test]
fn floats_are_equal_within_the_tolerance() -> Result<()> {
    assert_eq!(distance(&[1.0, 1.0, 0.0, -0.0], &[1.00019, 1.0, 0.00009, 0.0]).differing, 0);
    assert_eq!(distance(&[1.0, 1.0, 0.0], &[1.00021, 1.0, 0.00011]).differing, 2);
    // Neither large neighbours nor masks hide a small value.
    assert_eq!(distance(&[640.0, 0.01, 0.01], &[640.0, 0.01, 0.011]).differing, 1);
    assert_eq!(distance(&[-1e9, -1e9, 1.0], &[-1e9, -1e9, 2.0]).differing, 1);
    assert_eq!(distance(&[1e-20], &[2e-20]).differing, 1);
    let mut exact = interpreted();
    exact.tolerance = Some(0.0);
    assert_eq!(between("f32", &[1.0f32], &[1f32.next_up()], &exact)?.verdict, Verdict::Different);
    Ok(())
}

#[test]
fn no_threshold_passes_a_nan_or_an_infinity() -> Result<()> {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let found =
        distance(&[nan, infinity, nan, infinity, 1.0, 10.0], &[nan, infinity, 1.0, -infinity, nan, 9.0]);
    assert_eq!((found.elements, found.differing, found.non_finite, found.both_nan), (6, 4, 3, 1));
    assert_eq!((found.max_difference, found.max_steps, found.signal_to_noise_db), (1.0, None, 20.0));
    assert_eq!(distance(&[0.0], &[1.0]).signal_to_noise_db, f64::NEG_INFINITY);

    let mut options = interpreted();
    options.min_snr_db = Some(0.0);
    assert_eq!(between("f32", &[1.0, 2.0], &[1.0, nan], &options)?.verdict, Verdict::Different);
    assert_eq!(between("f32", &[1.0, nan], &[1.0, nan], &options)?.verdict, Verdict::Equal);
    assert_eq!(refused(between("f32", &[nan], &[nan], &options), "only NaN").kind(), ErrorKind::Run);
    Ok(())
}

#[test]
fn a_threshold_passes_only_what_it_can_measure() -> Result<()> {
    let mut options = interpreted();
    options.max_steps = Some(1.0);
    assert_eq!(between("f32", &[1.0f32], &[1.5], &options)?.verdict, Verdict::Different);
    assert_eq!(between("i1", &[true], &[false], &options)?.verdict, Verdict::Different);
    let found = between("i64", &[i64::MAX], &[i64::MAX - 1], &options)?;
    assert_eq!((found.verdict, found.outputs[0].distance.max_steps), (Verdict::Near, Some(1.0)));
    Ok(())
}

#[test]
fn classes_are_held_against_labels() -> Result<()> {
    let classifier = |op: &str| {
        program(&format!(
            "func.func @main(%x: tensor<2x2xf32>) -> tensor<2xi32> {{
              %a = tosa.{op} %x : (tensor<2x2xf32>) -> tensor<2x2xf32>
              %y = tosa.argmax %a {{axis = 1 : i32}} : (tensor<2x2xf32>) -> tensor<2xi32>
              return %y : tensor<2xi32>
            }}"
        ))
    };
    let mut samples = vec![Tensor::from_slice(&[4, 2], &[1.0f32, 2.0, 2.0, 1.0, 1.0, -2.0, 0.0, 1.0])?];
    let mut options = interpreted();
    options.labels = Some(Tensor::from_slice(&[4], &[1, 0, 0, 0])?);
    options.min_agreement = Some(0.75);
    let found = classifier("identity").compare(&classifier("abs"), Some(&mut samples), &options)?;
    assert_eq!((found.runs, found.verdict), (2, Verdict::Near));
    assert_eq!((found.outputs[0].top1_agreement, found.outputs[0].accuracy), (Some(0.75), Some([0.75, 0.5])));
    Ok(())
}

#[test]
fn ports_are_paired_by_name_and_else_by_order() -> Result<()> {
    let model = |[first, second]: [&str; 2], operands: &str, results: &str| {
        let named = |name: &str| format!(r#"tensor<2xi32> {{tosa.tensor_name = "{name}"}}"#);
        program(&format!(
            "!t = tensor<2xi32>
            func.func @main(%a: {0}, %b: {1}) -> ({0}, {1}) {{
              %d = tosa.sub {operands} : (!t, !t) -> !t
              %s = tosa.add %a, %b : (!t, !t) -> !t
              return {results} : !t, !t
            }}",
            named(first),
            named(second),
        ))
    };
    let a = model(["p", "q"], "%a, %b", "%d, %s");
    let found = a.compare(&model(["q", "p"], "%b, %a", "%s, %d"), None, &interpreted())?;
    assert_eq!((found.verdict, found.outputs[0].index_in_b, found.warnings.len()), (Verdict::Equal, 1, 0));
    let found = a.compare(&model(["r", "s"], "%a, %b", "%d, %s"), None, &interpreted())?;
    assert_eq!((found.verdict, found.warnings.len()), (Verdict::Equal, 2));
    Ok(())
}

#[test]
fn generated_inputs_are_seeded_and_reach_the_extremes() -> Result<()> {
    let same = function("1xi16", "%y = tosa.identity %x : (!t) -> !t");
    for (low, high) in [(-32767, 32767), (-32768, 32766)] {
        let clamp =
            format!("%y = tosa.clamp %x {{min_val = {low} : i16, max_val = {high} : i16}} : (!t) -> !t");
        assert_eq!(
            same.compare(&function("1xi16", &clamp), None, &interpreted())?.verdict,
            Verdict::Different
        );
    }
    let [a, b] = ["abs", "identity"].map(|op| function("8xf32", &format!("%y = tosa.{op} %x : (!t) -> !t")));
    let with_seed = |seed| {
        let mut options = interpreted();
        options.seed = seed;
        a.compare(&b, None, &options).unwrap().outputs.remove(0).distance
    };
    assert!(with_seed(1) == with_seed(1) && with_seed(1) != with_seed(2));
    assert_eq!(with_seed(0).max_difference, 16.0);
    Ok(())
}

#[test]
fn generated_indices_stay_in_their_table_but_once() -> Result<()> {
    for (ty, op) in [("i32", "identity"), ("f32", "cast")] {
        let lookup = |last: i32| {
            program(&format!(
                r#"func.func @main(%x: tensor<1x32x{ty}>) -> tensor<1x32x1xi32> {{
                  %t = "tosa.const"() <{{values = dense<[[[1], [2], [{last}]]]> : tensor<1x3x1xi32>}}> : () -> tensor<1x3x1xi32>
                  %i = tosa.{op} %x : (tensor<1x32x{ty}>) -> tensor<1x32xi32>
                  %y = tosa.gather %t, %i : (tensor<1x3x1xi32>, tensor<1x32xi32>) -> tensor<1x32x1xi32>
                  return %y : tensor<1x32x1xi32>
                }}"#
            ))
        };
        let found = lookup(3).compare(&lookup(5), None, &interpreted())?;
        assert_eq!(
            (found.compared, found.both_stopped, found.outputs[0].distance.max_steps),
            (63, 1, Some(2.0))
        );
    }
    Ok(())
}

#[test]
fn a_quantized_model_parts_where_its_noise_grows() -> Result<()> {
    let float = function(
        "1x2xf32",
        r#"%a = tosa.identity %x : (!t) -> !t loc("fine")
        %y = tosa.identity %a : (!t) -> !t loc("clipped")"#,
    );
    let scale = "tosaka.scales = array<f64: 0.5>, tosaka.zero_points = array<i64: 0>";
    let quantized = program(&format!(
        r#"!t = tensor<1x2xi8>
        func.func @main(%x: !t {{{scale}}}) -> (!t {{{scale}}}) {{
          %a = tosa.clamp %x {{min_val = -99 : i8, max_val = 99 : i8, {scale}}} : (!t) -> !t loc("fine")
          %y = tosa.clamp %a {{min_val = 0 : i8, max_val = 10 : i8, {scale}}} : (!t) -> !t loc("clipped")
          return %y : !t
        }}"#
    ));
    let mut samples = vec![Tensor::from_slice(&[1, 2], &[1.125f32, 10.0])?];
    let found = float.compare(&quantized, Some(&mut samples), &interpreted())?;
    let layers = Vec::from_iter(found.layers.iter().map(|it| (it.name.as_deref(), it.distance.max_steps)));
    assert_eq!(layers, [(Some("fine"), Some(0.25)), (Some("clipped"), Some(10.0))]);
    assert_eq!((found.parting_layer, found.layer_min_snr_db), (Some(1), Some(20.0)));
    Ok(())
}

#[test]
fn names_last_through_a_block_that_is_optimised_in_stretches() -> Result<()> {
    let chain = |changed: usize| {
        let op = |n: usize| {
            let op = if n == changed { "sub" } else { "add" };
            format!("%v{} = tosa.{op} %v{n}, %x : (!t, !t) -> !t loc(\"layer {n}\")\n", n + 1)
        };
        let ops = String::from_iter((0..1600).map(op));
        function("2xi32", &format!("%v0 = tosa.abs %x : (!t) -> !t\n{ops}%y = tosa.abs %v1600 : (!t) -> !t"))
    };
    let mut options = interpreted();
    options.count = 3;
    let found = chain(usize::MAX).compare(&chain(1550).optimize(&Default::default())?, None, &options)?;
    assert_eq!(found.layers[found.parting_layer.unwrap()].name.as_deref(), Some("layer 1550"));
    Ok(())
}
