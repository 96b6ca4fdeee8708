//! What the command asks for or announces, where a guess could give a wrong answer.

use image::{Rgb, RgbImage};

use super::*;

/// Adds its input to a total that starts at 100.
const TOTAL: &str = "!t = tensor<1x1xi32>
tosa.variable @total = dense<100> : !t
func.func @main(%x: !t) -> !t {
  %before = tosa.variable_read @total : !t
  %after = tosa.add %before, %x : (!t, !t) -> !t
  tosa.variable_write @total, %after : !t
  return %after : !t
}";

#[test]
fn a_stack_for_a_model_with_state_needs_the_flag() {
    let desk = Desk::new();
    desk.write("total.mlir", TOTAL);
    desk.write_array("one.npy", &[1, 1], &[7]);
    desk.write_array("three.npy", &[3, 1], &[1, 2, 3]);
    for engine in ["--interpret", "--target portable", "--optimize memory --dump layers"] {
        let run = |flags: &str| desk.tosaka(&format!("run total.mlir -o y.npy {engine} {flags}"));
        says(&mut run("-i three.npy"), 2, &["--state keep", "--state reset"]);
        succeeds(&mut run("-i three.npy --state keep"));
        desk.assert_array("y.npy", &[3, 1], &[101, 103, 106]);
        succeeds(&mut run("-i three.npy --state reset"));
        desk.assert_array("y.npy", &[3, 1], &[101, 102, 103]);
        succeeds(&mut run("-i one.npy"));
        desk.assert_array("y.npy", &[1, 1], &[107]);
    }
}

/// A model that gives back one pixel of this quantized type, and a white one for it.
fn pixel_desk(storage: &str, scale: &str) -> Desk {
    let (desk, ty) = (Desk::new(), format!("tensor<1x1x1x3x!quant.uniform<{storage}:f32, {scale}>>"));
    desk.write("model.mlir", format!("func.func @main(%x: {ty}) -> {ty} {{ return %x : {ty} }}"));
    RgbImage::from_pixel(1, 1, Rgb([255; 3])).save(desk.path("white.png")).unwrap();
    desk
}

fn stored_white(desk: &Desk, flags: &str) -> serde_json::Value {
    let mut run = desk.tosaka(&format!("run model.mlir -i white.png --interpret {flags}"));
    answer(&mut run, 0)["outputs"][0]["values"].take()
}

#[test]
fn an_image_needs_flags_for_a_scale_that_is_not_that_of_pixels() {
    let desk = pixel_desk("i8", "0.018658:-14");
    for command in ["run", "run --real", "bench", "report -o page.html"] {
        let mut command = desk.tosaka(&format!("{command} model.mlir -i white.png"));
        says(&mut command, 2, &["from -2.127 to 2.631", "--mean", "--std"]);
    }
    let image_net = "--mean 123.675,116.28,103.53 --std 58.395,57.12,57.375";
    assert_eq!(stored_white(&desk, image_net), json!([107, 116, 127]));
    assert_eq!(stored_white(&desk, "--pixel-range 0,1"), json!([40, 40, 40]));

    for (storage, scale) in [("u8", "0.018658:114"), ("i16", "0.0001"), ("i8", "0.003921569:-64")] {
        let desk = pixel_desk(storage, scale);
        says(&mut desk.tosaka("run model.mlir -i white.png"), 2, &["no usual range of pixels"]);
    }
}

#[test]
fn the_usual_ranges_of_pixels_need_none() {
    for (storage, scale, white) in [
        ("i8", "0.003921569:-128", 127),
        ("i8", "0.007843138:-1", 127),
        ("i8", "1.0:-128", 127),
        ("i8", "1.0", 127),
        ("u8", "0.0078125:128", 255),
        ("u8", "0.003921569:128", 255),
        ("i16", "0.000030517578125", 32767),
    ] {
        assert_eq!(stored_white(&pixel_desk(storage, scale), ""), json!([white, white, white]), "{scale}");
    }
}

#[test]
fn the_default_among_several_signatures_is_named() {
    let signed = |key: &str| {
        let attributes = format!(r#"xi32> attributes {{tf_saved_model.exported_names = ["{key}"]}} {{"#);
        SUBTRACT.replace("xi32> {", &attributes)
    };
    let desk = Desk::new();
    desk.write("model.mlir", signed("difference"));
    succeeds(&mut desk.tosaka(RUN));

    let sum = signed("sum").replace("@main", "@other").replace("tosa.sub", "tosa.add");
    desk.write("model.mlir", signed("difference") + &sum);
    let note = r#"the signature "difference" is used; --function chooses another: "sum""#;
    for command in [RUN, "compile model.mlir -o out", "opt model.mlir"] {
        says(&mut desk.tosaka(command), 0, &[note]);
    }
    desk.assert_array("y.npy", &[1, 2], &[9, 18]);
    succeeds(&mut desk.tosaka(&format!("{RUN} --function sum")));
    desk.assert_array("y.npy", &[1, 2], &[11, 22]);
}
