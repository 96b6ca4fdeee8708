//! Names, real values, images and dumps.

use image::{Rgb, RgbImage};

use super::*;

const QUANTIZED: &str = r#"!q = tensor<1x1x2x3x!quant.uniform<i8:f32, 0.5:-1>>
func.func @main(%x: !q {tosa.tensor_name = "x:0", tf_saved_model.index_path = ["a\22b"]}) -> !q {
  %0 = tosa.identity %x : (!q) -> !q loc("../up")
  %1 = tosa.identity %0 : (!q) -> !q loc("../up")
  %2 = tosa.identity %1 : (!q) -> !q
  return %2 : !q
}"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("model.mlir", QUANTIZED);
    desk.write_array("x.npy", &[1, 1, 2, 3], &[0.25f32, -0.25, 0.2, 1.0, 1e9, -1e9]);
    RgbImage::from_fn(2, 1, |x, _| Rgb([0, 10 + x as u8, 255])).save(desk.path("x.png")).unwrap();
    desk
}

/// The same, for an input whose range is that of pixels.
fn pixel_desk() -> Desk {
    let desk = desk();
    desk.write("model.mlir", QUANTIZED.replace("0.5:-1", "1.0:-128"));
    desk
}

fn values(desk: &Desk, name: &str) -> Vec<f64> {
    Tensor::from_npy(&fs::read(desk.path(name)).unwrap()).unwrap().to_f64_vec()
}

#[test]
fn the_header_has_both_names() {
    let desk = desk();
    succeeds(&mut desk.tosaka("compile model.mlir -o ."));
    let header = desk.read("model.h");
    assert!(
        header.contains(r#"_0_NAME "x:0""#) && header.contains(r#"_0_SIGNATURE_NAME "a\42b""#),
        "{header}"
    );
}

#[test]
fn floats_are_quantized_only_on_request() {
    let desk = desk();
    says(&mut desk.tosaka("run model.mlir -i x.npy"), 1, &[r#"tensor "x:0""#, "--real", "scale 0.5"]);
    succeeds(&mut desk.tosaka("run model.mlir -i x.npy -o y.npy --real --interpret"));
    assert_eq!(values(&desk, "y.npy"), [0.5, -0.5, 0.0, 1.0, 64.0, -63.5]);
}

#[test]
fn pixels_fill_a_byte_unless_flags_give_real_values() {
    let (desk, run) = (pixel_desk(), "run model.mlir -i x.png -o y.npy --interpret");
    succeeds(&mut desk.tosaka(run));
    assert_eq!(values(&desk, "y.npy"), [-128.0, -118.0, 127.0, -128.0, -117.0, 127.0]);
    desk.write("model.mlir", QUANTIZED);
    succeeds(&mut desk.tosaka(&format!("{run} --mean -1,10,250 --std 2")));
    assert_eq!(values(&desk, "y.npy"), [0.0, -1.0, 4.0, 0.0, 0.0, 4.0]);
}

#[test]
fn a_jpeg_is_resized_and_must_be_whole() {
    let (desk, run) = (pixel_desk(), "run model.mlir -i x.jpg --interpret");
    RgbImage::new(16, 8).save(desk.path("x.jpg")).unwrap();
    says(&mut desk.tosaka(run), 0, &["x.jpg is resized from 16x8 to 2x1"]);
    let whole = fs::read(desk.path("x.jpg")).unwrap();
    desk.write("x.jpg", &whole[..whole.len() - 4]);
    says(&mut desk.tosaka(run), 1, &["truncated"]);
}

#[test]
fn layers_are_dumped_under_safe_names() {
    let desk = pixel_desk();
    succeeds(&mut desk.tosaka("run model.mlir -i x.png --dump d"));
    for name in ["d/_._up.npy", "d/_._up-2.npy", "d/line_5.npy"] {
        assert_eq!(values(&desk, name), [-128.0, -118.0, 127.0, -128.0, -117.0, 127.0]);
    }
    let index: serde_json::Value = serde_json::from_str(&desk.read("d/index.json")).unwrap();
    assert_eq!(
        index[0],
        json!({
            "file": "_._up.npy", "name": "../up", "operator": "tosa.identity", "line": 3, "operator_index": null,
            "dtype": "int8", "shape": [1, 1, 2, 3], "scales": [1.0], "zero_points": [-128], "axis": null,
        })
    );
}
