//! The ways around what cannot be compiled, other forms of a TFLite model, and its metadata.

use image::{Rgb, RgbImage};
use tosaka::{ProgramOptions, Tensor};

use super::*;

/// Doubles quantized values, passes them through a custom operator, and negates the real numbers.
const AROUND_A_CUSTOM_OP: &str = r#"!real = tensor<1x3xf32>
!q = tensor<1x3x!quant.uniform<i8:f32, 0.5:1>>
func.func @main(%x: !real {tosa.tensor_name = "x"}) -> !real {
  %0 = "tfl.quantize"(%x) : (!real) -> !q loc("stored")
  %1 = "tfl.add"(%0, %0) : (!q, !q) -> !q loc("twice")
  %2 = "tfl.custom"(%1) {custom_code = "Add*/Some", custom_option = #tfl<const_bytes : "0x05">} : (!q) -> !q loc("more")
  %3 = "tfl.neg"(%2) : (!q) -> !q
  %4 = "tfl.dequantize"(%3) : (!q) -> !real loc("y")
  return %4 : !real
}"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("model.mlir", AROUND_A_CUSTOM_OP);
    desk.write_array("x.npy", &[1, 3], &[1.0f32, -2.0, 0.0]);
    desk.write_array("q.npy", &[1, 3], &[3i8, -3, 1]);
    desk
}

fn values(desk: &Desk, arguments: &str) -> Vec<f64> {
    let run = answer(&mut desk.tosaka(&format!("run {arguments} --interpret")), 0);
    run["outputs"][0]["values"].as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

fn saved_model(name: &str) -> Vec<u8> {
    let arrays =
        Tensor::from_npz(&std::fs::read(format!("{ROOT}/tests/tflite/saved/{name}.npz")).unwrap()).unwrap();
    arrays.into_iter().find(|(name, _)| name == "model").unwrap().1.to_vec().unwrap()
}

#[test]
fn a_refusal_names_the_ways_around_it() {
    says(
        &mut desk().tosaka("compile model.mlir -o out"),
        1,
        &["\"Add*/Some\"", "--custom-ops", "--outputs", "--inputs"],
    );
}

#[test]
fn a_model_is_cut_at_named_tensors() {
    let desk = desk();
    assert_eq!(values(&desk, "model.mlir --outputs twice -i x.npy"), [5.0, -7.0, 1.0]);
    assert_eq!(values(&desk, "model.mlir --inputs more -i q.npy"), [-2.0, 1.0, -1.0]);
    assert_eq!(values(&desk, "model.mlir --inputs %2 --outputs %3 -i q.npy"), [-3.0, 3.0, -1.0]);
    says(
        &mut desk.tosaka("check model.mlir --outputs twise"),
        1,
        &["no tensor named \"twise\"", "did you mean \"twice\""],
    );
    says(&mut desk.tosaka("check model.mlir --inputs more,%2"), 1, &["an input twice"]);
}

#[test]
fn a_cut_keeps_only_the_writes_to_state_that_is_read() {
    let desk = Desk::new();
    desk.write(
        "model.mlir",
        "!t = tensor<1xi32>
         tosa.variable @sum = dense<0> : tensor<1xi32>
         func.func @main(%x: !t, %y: !t) -> !t {
           %old = tosa.variable_read @sum : !t
           %new = tosa.add %old, %x : (!t, !t) -> !t
           tosa.variable_write @sum, %new : !t
           %size = tosa.abs %y : (!t) -> !t
           %both = tosa.add %old, %size : (!t, !t) -> !t
           return %both : !t
         }",
    );
    desk.write_array("x.npy", &[3], &[1, -2, 4]);
    assert_eq!(values(&desk, "model.mlir --outputs %old -i x.npy --state keep"), [0.0, 1.0, -1.0]);
    assert_eq!(values(&desk, "model.mlir --outputs %size -i x.npy --state keep"), [1.0, 2.0, 4.0]);
}

#[test]
fn integer_edges_leave_out_the_conversions() {
    let desk = desk();
    assert_eq!(values(&desk, "model.mlir --io int --outputs twice -i q.npy"), [5.0, -7.0, 1.0]);
    assert_eq!(values(&desk, "model.mlir --io int --inputs more -i q.npy"), [-3.0, 3.0, -1.0]);
    says(&mut desk.tosaka("check model.mlir --io int --outputs x"), 1, &["--io int needs"]);
}

#[test]
fn a_custom_op_calls_the_users_function() {
    let desk = desk();
    desk.write(
        "main.c",
        r#"#include <stdio.h>
           #include "model.h"
           int model_custom_Add_Some(const int8_t *input_0, int8_t *output_0) {
             for (int i = 0; i < MODEL_CUSTOM_ADD_SOME_INPUT_0_ELEMENTS; i++)
               output_0[i] = input_0[i] + MODEL_CUSTOM_ADD_SOME_OPTIONS[0] * MODEL_CUSTOM_ADD_SOME_INPUT_0_SCALE * 2;
             return input_0[0] > 100;
           }
           int main(void) {
             static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
             float x[] = {1, -2, 0}, y[3];
             int status = model_run(arena, x, y);
             printf("%d %g %g %g", status, y[0], y[1], y[2]);
             x[0] = 30;
             printf(" %d", model_run(arena, x, y) == MODEL_ERROR_CUSTOM_OP);
           }"#,
    );
    succeeds(&mut desk.tosaka("opt model.mlir --custom-ops -o again.mlir"));
    assert!(desk.read("again.mlir").contains("tosa.custom"));
    says(&mut desk.tosaka("compile again.mlir -o ."), 1, &["--custom-ops"]);
    for flags in ["model.mlir", "again.mlir --optimize memory --target portable"] {
        succeeds(&mut desk.tosaka(&format!("compile {flags} --custom-ops -o .")));
        let mut program = support::c::build(desk.0.path(), ["main.c", "model.c"]).unwrap();
        assert_eq!(succeeds(&mut program), "0 -5.5 0.5 -3.5 1");
    }
    says(
        &mut desk.tosaka("run model.mlir --custom-ops -i x.npy"),
        2,
        &["model_custom_Add_Some", "your own build"],
    );
    says(&mut desk.tosaka("run model.mlir --custom-ops -i x.npy --interpret"), 1, &["only your own code"]);
}

#[test]
fn rust_calls_the_users_function_too() {
    let desk = desk();
    desk.write(
        "main.rs",
        r#"mod model;
           #[unsafe(no_mangle)]
           unsafe extern "C" fn model_custom_Add_Some(x: *const model::CustomAddSomeInput0, y: *mut [i8; 3]) -> i32 {
               unsafe { y.write(x.read().map(|x| x + model::CUSTOM_ADD_SOME_OPTIONS[0] as i8)) };
               0
           }
           fn main() {
               let mut y = [0.0; 3];
               model::run(&mut model::Arena::new(), &[1.0, -2.0, 0.0], &mut y).unwrap();
               print!("{y:?}");
           }"#,
    );
    succeeds(&mut desk.tosaka("compile model.mlir --custom-ops --emit rust --target portable -o ."));
    succeeds(desk.command("rustc").args(["--edition=2024", "-Dwarnings", "main.rs"]));
    assert_eq!(succeeds(&mut Command::new(desk.path("main"))), "[-5.5, 0.5, -3.5]");
}

#[test]
fn metadata_scales_pictures_and_names_classes() {
    let desk = Desk::new();
    desk.write("model.tflite", saved_model("described_0"));
    RgbImage::from_pixel(4, 4, Rgb([0, 100, 250])).save(desk.path("blue.png")).unwrap();
    succeeds(&mut desk.tosaka("opt model.tflite -o model.mlir"));
    for model in ["model.tflite", "model.mlir"] {
        assert_eq!(values(&desk, &format!("{model} -i blue.png")), [-2.0, 0.0, 3.0]);
        assert!(
            succeeds(&mut desk.tosaka(&format!("run {model} -i blue.png --interpret")))
                .contains("largest at 2 \"blå\"")
        );
    }
    assert_eq!(values(&desk, "model.tflite -i blue.png --std 2"), [0.0, 50.0, 125.0]);

    desk.write(
        "main.c",
        r#"#include <stdio.h>
           #include "model.h"
           int main(void) {
             const char *labels[MODEL_OUTPUT_0_LABEL_COUNT] = MODEL_OUTPUT_0_LABELS;
             float mean[] = MODEL_INPUT_0_MEAN, std[] = MODEL_INPUT_0_STD;
             printf("%s|%s|%s|%g|%g", labels[0], labels[1], labels[2], mean[0], std[0]);
           }"#,
    );
    succeeds(&mut desk.tosaka("compile model.tflite -o ."));
    assert_eq!(
        succeeds(&mut support::c::build(desk.0.path(), ["main.c"]).unwrap()),
        "red|green */ \"|blå|100|50"
    );
}

#[test]
fn a_fixed_input_takes_another_shape() {
    let desk = Desk::new();
    desk.write("model.tflite", saved_model("described_0"));
    desk.write_array("x.npy", &[1, 1, 2, 3], &[1f32, 2.0, 3.0, 3.0, 6.0, 9.0]);
    assert_eq!(values(&desk, "model.tflite --input-shape 1x1x2x3 -i x.npy"), [2.0, 4.0, 6.0]);
    says(&mut desk.tosaka("run model.tflite -i x.npy"), 1, &["x.npy"]);
}

#[test]
fn a_model_is_read_from_its_array_in_c() {
    let model = saved_model("described_0");
    let text =
        |contents: String| tosaka::Model::load("model.cc", contents)?.program(&ProgramOptions::default());
    let list = |spell: fn(&u8) -> String| model.iter().map(spell).collect::<Vec<_>>().join(",");
    let (hexadecimal, signed) =
        (list(|byte| format!(" 0x{byte:02x}")), list(|byte| format!("\r\n{} // }}\r\n", *byte as i8)));
    let want =
        tosaka::Model::load("model", model.clone()).unwrap().program(&ProgramOptions::default()).unwrap();
    for source in [
        format!("unsigned char model[] = {{{hexadecimal}\n}};\nunsigned int model_len = {};", model.len()),
        format!(
            "\u{feff}/* {{ */ #include \"a{{.h\"\nnamespace a {{ int shape[] = {{1, 4}};\nalignas(8) const char m[]{{{signed},}}; }}"
        ),
    ] {
        assert_eq!(text(source).unwrap().to_text(Default::default()), want.to_text(Default::default()));
    }
    for (source, phrase) in [
        (format!("char m[] = {{{hexadecimal}"), "truncated"),
        (format!("char m[] = {{{hexadecimal},\n0x100}};"), "\"0x100\" on line 2"),
        (format!("char a[] = {{{hexadecimal}}}, b[] = {{{hexadecimal}}};"), "several arrays"),
        ("#include <a.h>\nextern const char m[];".into(), "no TFLite model in an array"),
    ] {
        let error = text(source).unwrap_err().to_string();
        assert!(error.contains(phrase), "{error}");
    }
}
