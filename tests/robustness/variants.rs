use tosaka::{Element, Syntax, Tensor};

use super::{program, refused};

const SUBTRACT: &str = r#"// Größe: 2 × 3
func.func @main(%a: tensor<2x3xi32>, %b: tensor<2x3xi32>) -> tensor<2x3xi32>
    attributes {tf.entry_function = {inputs = "left,right", outputs = "difference"}} {
  %0 = tosa.sub %a, %b : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32> // 𝑎 − 𝑏
  return %0 : tensor<2x3xi32>
}
"#;

/// `text` with each kind of line end, in each encoding with a byte-order mark, and in UTF-8 without.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let mut forms = Vec::new();
    for text in [text, &text.replace('\n', "\r\n"), &text.replace("  ", "\t"), text.trim_end()] {
        let marked = format!("\u{feff}{text}");
        forms.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
        forms.push(marked.encode_utf16().flat_map(u16::to_be_bytes).collect());
        forms.extend([marked.into_bytes(), text.into()]);
    }
    forms
}

#[test]
fn every_saved_form_is_the_same_program() {
    let clean = program(SUBTRACT).unwrap().to_text(Syntax::Custom);
    let latin_1 = [b"// Gr\xF6\xDFe\n", SUBTRACT.as_bytes(), b"// \xE2"].concat();
    for form in saved_forms(SUBTRACT).into_iter().chain([latin_1]) {
        assert_eq!(program(form).unwrap().to_text(Syntax::Custom), clean);
    }
}

#[test]
fn every_saved_form_has_its_error_on_the_same_line() {
    for form in saved_forms(&SUBTRACT.replace("return %0", "return %1")) {
        refused(program(form), "model.mlir:5:");
    }
}

/// What a model whose input has type `element` sees of `values`.
fn seen<T: Element>(element: &str, values: [T; 4]) -> tosaka::Result<Vec<f64>> {
    let ty = format!("tensor<1x2x{element}>");
    let identity = program(format!("func.func @main(%x: {ty}) -> {ty} {{ return %x : {ty} }}"))?;
    Ok(identity.interpret(&[Tensor::from_slice(&[2, 2], &values)?])?.outputs[0].to_f64_vec())
}

#[test]
fn any_width_is_taken_if_the_values_fit() {
    assert_eq!(seen("i8", [-128_i64, 127, 0, -1]).unwrap(), [-128.0, 127.0, 0.0, -1.0]);
    assert_eq!(seen("i32", [-128_i8, 127, 0, -1]).unwrap(), [-128.0, 127.0, 0.0, -1.0]);
    assert_eq!(seen("i16", [255_u8, 128, 0, 1]).unwrap(), [255.0, 128.0, 0.0, 1.0]);
    assert_eq!(seen("i1", [0_i64, 1, 1, 0]).unwrap(), [0.0, 1.0, 1.0, 0.0]);
    let rounded = [f64::from(0.1_f32), -2.0, f64::INFINITY, 0.0];
    assert_eq!(seen("f32", [0.1, -2.0, f64::INFINITY, 1e-300]).unwrap(), rounded);
}

#[test]
fn the_first_value_that_does_not_fit_is_named() {
    refused(seen("i8", [0_u8, 1, 128, 255]), "holds 128 at [1, 0], but i8 ranges from -128 to 127");
    refused(seen("i4", [7_i8, -9, 0, 0]), "holds -9 at [0, 1]");
    refused(seen("i64", [0, 0, 0, 1_u64 << 63]), "holds 9223372036854775808 at [1, 1]");
    refused(seen("f16", [65504.0_f32, 7e4, 0.0, 0.0]), "holds 70000.0 at [0, 1], which is too large for f16");
    refused(seen("i8", [0.0_f32, 1.0, 1.0, 0.0]), "wrong dtype");
    refused(seen("f32", [0_i8, 1, 1, 0]), "wrong dtype");
}

#[cfg(feature = "cli")]
#[test]
fn archives_feed_inputs_by_name_or_else_by_order() {
    let folder = tempfile::tempdir().unwrap();
    let [model, right] = ["model.mlir", "right.npy"].map(|name| folder.path().join(name));
    std::fs::write(&model, SUBTRACT).unwrap();
    std::fs::write(&right, Tensor::from_slice(&[2, 3], &[1, 2, 3, 4, 5, 6]).unwrap().to_npy()).unwrap();
    let run = |inputs: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tosaka"));
        command.current_dir(super::ARRAYS).arg("run").arg(&model).args(["--interpret", "--output", "-"]);
        command.args(inputs.iter().flat_map(|input| ["--input", input])).output().unwrap()
    };

    let difference = Tensor::from_slice(&[2, 3], &[9, 18, 27, 36, 45, 54]).unwrap().to_npy();
    let mixed = [right.to_str().unwrap(), "left.npz"];
    for inputs in [&["by_order.npz"][..], &["by_name.npz"], &["by_number.npz"], &mixed] {
        let output = run(inputs);
        assert_eq!(output.stdout, difference, "{inputs:?}: {output:?}");
    }
    for (inputs, phrase) in [
        (&["misspelled.npz"][..], r#"no array is named "left""#),
        (&["left.npz", "by_name.npz"], "a second array for input 0"),
        (&["left.npz"], "takes 2 inputs"),
    ] {
        let said = String::from_utf8(run(inputs).stderr).unwrap();
        assert!(said.contains(phrase), "{said}");
    }
}
