//! What is particular to ONNX files: external data, named extents, and several shapes in one compilation.

use fixtures::onnx::*;

use super::*;

fn values(desk: &Desk, arguments: &str) -> serde_json::Value {
    answer(&mut desk.tosaka(&format!("run {arguments} --interpret")), 0)["outputs"][0]["values"].clone()
}

fn with_data_at(location: &str, offset: usize) -> Vec<u8> {
    let weights = initializer("w", FLOAT, &[2], &external(location, offset));
    model(&[input("x", FLOAT, &["2"]), weights, node("Add", &["x", "w"], "y", &[]), output("y")])
}

#[test]
fn external_data_is_read_from_the_models_folder_alone() {
    let (desk, data) = (Desk::new(), [9f32, 1.0, 2.0].map(f32::to_le_bytes).concat());
    fs::create_dir(desk.path("in")).unwrap();
    desk.write("in/weights.bin", &data);
    desk.write("outside.bin", &data);
    desk.write_array("x.npy", &[2], &[10f32, 20.0]);
    desk.write("in/model.onnx", with_data_at("weights.bin", 4));
    assert_eq!(values(&desk, "in/model.onnx -i x.npy"), json!([11.0, 22.0]));
    assert!(!desk.tosaka("opt in/model.onnx -o in/weights.bin").output().unwrap().status.success());
    assert_eq!(fs::read(desk.path("in/weights.bin")).unwrap(), data);

    let outside = desk.path("outside.bin").display().to_string();
    let mut faults = vec![
        ("../outside.bin", 0, "not inside the model's folder"),
        (&outside, 0, "not inside the model's folder"),
        ("missing.bin", 0, "\"missing.bin\""),
        ("weights.bin", 8, "ends before the 8 bytes at 8"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, desk.path("in/link.bin")).unwrap();
        faults.push(("link.bin", 0, "not inside the model's folder"));
    }
    for (location, offset, phrase) in faults {
        desk.write("in/model.onnx", with_data_at(location, offset));
        says(&mut desk.tosaka("check in/model.onnx"), 1, &["node 0 (Add", phrase]);
    }
}

/// Each of so many `tokens` is the sum of two inputs' rows, times a matrix whose element `[i, j]` is `i + j`.
fn with_named_extents() -> Desk {
    let (desk, matrix) = (Desk::new(), floats((0..64 * 80).map(|index| (index / 80 + index % 80) as f32)));
    let [a, b] = ["a", "b"].map(|name| input(name, FLOAT, &["1", "tokens", "64"]));
    let nodes = [node("Add", &["a", "b"], "sum", &[]), node("MatMul", &["sum", "w"], "y", &[])].concat();
    desk.write("model.onnx", model(&[a, b, initializer("w", FLOAT, &[64, 80], &matrix), nodes, output("y")]));
    desk
}

#[test]
fn a_named_extent_is_set_once() {
    let desk = with_named_extents();
    for flags in ["--dim tokens=5", "--input-shape 1x5x64"] {
        let compiled = answer(&mut desk.tosaka(&format!("compile model.onnx -o out {flags}")), 0);
        assert_eq!(
            (&compiled["inputs"][1]["shape"], &compiled["outputs"][0]["shape"]),
            (&json!([1, 5, 64]), &json!([1, 5, 80]))
        );
    }
    says(&mut desk.tosaka("compile model.onnx -o out"), 1, &["--dim tokens=N"]);
    says(
        &mut desk.tosaka("check model.onnx --dim token=5"),
        1,
        &["no input of the model has an extent named \"token\"", "\"tokens\""],
    );
    says(&mut desk.tosaka("check model.onnx --dim tokens=5 --input-shape 1x4x64"), 1, &["input 0"]);
    says(&mut desk.tosaka("check model.onnx --dim tokens=4,5"), 2, &["only compile"]);
}

#[test]
fn several_shapes_have_one_copy_of_the_weights() {
    let desk = with_named_extents();
    desk.write(
        "main.c",
        r#"#include <stdio.h>
           #include "model.h"
           static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
           static float x[MODEL_40_INPUT_0_ELEMENTS], y[MODEL_40_OUTPUT_0_ELEMENTS];
           int main(void) {
             x[3] = 1, x[39 * 64 + 5] = 2;
             int status = model_1_run(arena, x, x, y);
             printf("%d %g %g ", status, y[79], y[39 * 80]);
             status = model_40_run(arena, x, x, y);
             printf("%d %g %g", status, y[79], y[39 * 80]);
           }"#,
    );
    for target in tosaka::Target::ALL.iter().rev().map(|target| target.name()).chain(["native"]) {
        let compiled = answer(
            &mut desk.tosaka(&format!("compile model.onnx --dim tokens=1,7,40 --target {target} -o .")),
            0,
        );
        assert_eq!(compiled["shapes"][1]["name"], "model_7");
        assert!(compiled["weight_bytes"].as_u64().unwrap() < 64 * 80 * 4 * 3 / 2, "{target}: {compiled}");
    }
    let mut program =
        support::c::build(desk.0.path(), ["main.c", "model_1.c", "model_40.c", "model_weights.c"]).unwrap();
    assert_eq!(succeeds(&mut program), "0 164 0 0 164 20");

    desk.write(
        "main.rs",
        r#"mod model;
           use model::model_7;
           fn main() {
               let (mut x, mut y) = ([0.0; 7 * 64], [0.0; 7 * 80]);
               x[6 * 64 + 5] = 2.0;
               model_7::run(&mut model_7::Arena::new(), &x, &x, &mut y).unwrap();
               print!("{}", y[6 * 80 + 1]);
           }"#,
    );
    succeeds(&mut desk.tosaka("compile model.onnx --dim tokens=1,7 --emit rust --target portable -o ."));
    succeeds(desk.command("rustc").args(["--edition=2024", "-Dwarnings", "main.rs"]));
    assert_eq!(succeeds(&mut Command::new(desk.path("main"))), "24");
}

#[test]
fn integer_edges_have_their_scales() {
    let desk = Desk::new();
    let scaling =
        [initializer("s", FLOAT, &[], &floats([0.5])), initializer("z", UINT8, &[], &bytes(9, [7]))].concat();
    let nodes = [
        node("QuantizeLinear", &["x", "s", "z"], "q", &[]),
        node("DequantizeLinear", &["q", "s", "z"], "real", &[]),
        node("Neg", &["real"], "negated", &[]),
        node("QuantizeLinear", &["negated", "s", "z"], "stored", &[]),
        node("DequantizeLinear", &["stored", "s", "z"], "y", &[]),
    ];
    desk.write("model.onnx", model(&[input("x", FLOAT, &["3"]), scaling, nodes.concat(), output("y")]));
    desk.write_array("x.npy", &[3], &[0.25f32, 0.75, -9.0]);
    desk.write_array("q.npy", &[3], &[7u8, 9, 0]);
    // Halves go to the even step before the odd zero point is added.
    assert_eq!(values(&desk, "model.onnx -i x.npy --outputs q"), json!([7, 9, 0]));
    assert_eq!(values(&desk, "model.onnx -i q.npy --io int"), json!([7, 5, 14]));
    succeeds(&mut desk.tosaka("compile model.onnx --io int -o ."));
    for line in ["MODEL_INPUT_0_SCALE 0.5f", "MODEL_OUTPUT_0_ZERO_POINT (7)", "MODEL_OUTPUT_0_NAME \"y\""] {
        assert!(desk.read("model.h").contains(line), "{line}");
    }
}
