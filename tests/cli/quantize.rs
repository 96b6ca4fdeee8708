//! `tosaka quantize`, and the files that it takes samples from.

use super::*;

/// Halves an image of 2 by 2 grey pixels.
const HALVE: &str = r#"
func.func @main(%x: tensor<?x2x2x1xf32> {tosa.tensor_name = "image"}) -> tensor<?x2x2x1xf32> {
  %half = "tosa.const"() {values = dense<0.5> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.mul %x, %half, %shift : (tensor<?x2x2x1xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<?x2x2x1xf32>
  return %y : tensor<?x2x2x1xf32>
}
"#;
const PIXELS: [u8; 12] = [0, 3, 17, 255, 254, 1, 99, 100, 7, 128, 200, 31];

pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("float.mlir", HALVE);
    desk.write_array("x.npy", &[3, 2, 2, 1], &PIXELS.map(f32::from));
    desk
}

/// The text of the result.
fn quantized(desk: &Desk, flags: &str) -> String {
    succeeds(&mut desk.tosaka(&format!("quantize float.mlir -o int8.mlir {flags}")));
    desk.read("int8.mlir")
}

#[test]
fn the_edge_scales_reach_the_header_and_real_values() {
    let desk = desk();
    let report = succeeds(&mut desk.tosaka("quantize float.mlir --calibration x.npy -o int8.mlir"));
    assert!(
        report.contains("on 3 samples") && report.contains("output 0: signal-to-noise ratio exact"),
        "{report}"
    );
    succeeds(&mut desk.tosaka("opt int8.mlir -o optimized.mlir"));
    succeeds(&mut desk.tosaka("compile optimized.mlir -o out"));
    let header = desk.read("out/model.h");
    assert!(
        header.contains("MODEL_OUTPUT_0_SCALE 0.5") && header.contains("MODEL_INPUT_0_ZERO_POINT (-128)"),
        "{header}"
    );
    succeeds(&mut desk.tosaka("run int8.mlir --real -i x.npy -o y.npy"));
    let halves = Tensor::from_npy(&fs::read(desk.path("y.npy")).unwrap()).unwrap();
    assert_eq!(halves.to_vec(), Some(PIXELS.map(|pixel| f32::from(pixel) / 2.0).to_vec()));
}

#[test]
fn the_accuracy_is_there_for_scripts() {
    let (desk, command) = (desk(), "quantize float.mlir -c x.npy -o int8.mlir");
    let accuracy = &answer(&mut desk.tosaka(command), 0)["accuracy"];
    assert_eq!(accuracy["samples"], 3);
    assert_eq!(
        accuracy["outputs"],
        json!([{
            "name": null, "signature_name": null, "scales": [0.5], "zero_points": [-128], "axis": null,
            "signal_to_noise_db": "Infinity", "agreement": null,
            "parts": [{
                "location": {"file": "float.mlir", "line": 5, "column": 3},
                "shape": [1, 2, 2, 1], "signal_to_noise_db": "Infinity",
            }],
        }])
    );
    assert_eq!(accuracy["layers"][0]["location"], json!({"file": "float.mlir", "line": 5, "column": 3}));
    let early = answer(desk.tosaka(command).arg("--stop-after=prepare"), 0);
    assert_eq!(early, json!({"accuracy": null, "diagnostics": []}));
    answer(&mut desk.tosaka("quantize float.mlir -c x.npy -o -"), 2);
}

#[test]
fn every_way_to_store_the_samples_gives_the_same_model() {
    let desk = desk();
    let expected = quantized(&desk, "-c x.npy");

    let header = format!("{:117}\n", "{'descr': '>f8', 'fortran_order': True, 'shape': (3, 2, 2, 1), }");
    let by_columns = (0..12)
        .flat_map(|index| f64::from(PIXELS[index % 3 * 4 + index / 3 % 2 * 2 + index / 6]).to_be_bytes());
    desk.write(
        "fortran.npy",
        [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &by_columns.collect::<Vec<_>>()].concat(),
    );
    assert_eq!(quantized(&desk, "-c fortran.npy"), expected);

    let mut archive = rawzip::ZipArchiveWriter::new(fs::File::create(desk.path("x.npz")).unwrap());
    for (name, file) in [("labels.npy", "a.npy"), ("image.npy", "x.npy")] {
        let (mut entry, config) = archive.new_file(name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        std::io::copy(&mut fs::File::open(desk.path(file)).unwrap(), &mut writer).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    assert_eq!(quantized(&desk, "-c x.npz"), expected);

    fs::create_dir_all(desk.path("images/more")).unwrap();
    for (name, pixels) in ["a.png", "b.PNG", "more/c.png"].into_iter().zip(PIXELS.chunks(4)) {
        let path = desk.path("images").join(name);
        image::save_buffer_with_format(path, pixels, 2, 2, image::ColorType::L8, image::ImageFormat::Png)
            .unwrap();
    }
    desk.write("images/.DS_Store", "");
    assert_eq!(quantized(&desk, "-c images --pixel-range 0,255"), expected);

    let piped = desk
        .tosaka("quantize float.mlir -c - -o -")
        .stdin(fs::File::open(desk.path("x.npy")).unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), expected);
}

#[test]
fn bad_samples_are_named_and_leave_the_old_file() {
    let desk = desk();
    desk.write("int8.mlir", "old");
    desk.write_array("nan.npy", &[2, 2, 2, 1], &[0.0, 1.0, 2.0, 3.0, 4.0, f32::NAN, 6.0, 7.0]);
    desk.write_array::<f32>("none.npy", &[0, 2, 2, 1], &[]);
    desk.write("cut.npy", &fs::read(desk.path("x.npy")).unwrap()[..150]);
    fs::create_dir_all(desk.path("empty")).unwrap();
    fs::create_dir_all(desk.path("broken")).unwrap();
    desk.write("broken/cat.jpg", "not an image");
    for (flags, expected) in [
        ("-c nan.npy", "sample 1 of nan.npy: input 0 (\"image\") holds NaN at [0, 1, 0]"),
        ("-c a.npy", "sample 0 of a.npy: input 0 (\"image\") takes [1, 2, 2, 1]"),
        ("-c none.npy", "none.npy holds no samples"),
        ("-c cut.npy", "cut.npy: float32[3, 2, 2, 1] takes 48 bytes, but there are 22"),
        ("-c empty", "empty holds no samples"),
        ("-c broken", "cat.jpg: not a PNG or JPEG image"),
        ("", "there are no samples, and the model states no ranges"),
    ] {
        let output = desk.tosaka(&format!("quantize float.mlir -o int8.mlir {flags}")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(expected), "{flags}: {said}");
    }
    assert_eq!(desk.read("int8.mlir"), "old");
}

#[test]
fn a_precision_is_set_by_name_or_by_line() {
    let desk = desk();
    for (name, edge) in [
        ("image", "(%arg0: tensor<1x2x2x1xi16>"),
        ("%y", "-> (tensor<1x2x2x1xi16>"),
        ("5", "-> (tensor<1x2x2x1xi16>"),
    ] {
        let command = format!("quantize float.mlir -c x.npy -o int8.mlir --precision {name}=int16");
        says(&mut desk.tosaka(&command), 0, &["0 has 16 bits rather than 8"]);
        let text = desk.read("int8.mlir");
        assert!(text.contains(edge), "{name}: {text}");
    }
    answer(&mut desk.tosaka("quantize float.mlir -c x.npy -o int8.mlir --precision imagine=int16"), 2);
}

#[test]
fn a_useless_model_is_not_written() {
    let desk = desk();
    let lowered = HALVE
        .replace("dense<0.5>", "dense<9000.0>")
        .replace("tosa.mul %x, %half, %shift", "tosa.sub %x, %half");
    desk.write("float.mlir", lowered.replace(", tensor<1xi8>) ->", ") ->"));
    desk.write_array("x.npy", &[3, 2, 2, 1], &PIXELS.map(|pixel| 9000.0 + f32::from(pixel) / 100.0));
    let command = "quantize float.mlir -c x.npy -o int8.mlir --precision image=int8";
    let refusal = answer(&mut desk.tosaka(command), 1);
    assert!(refusal.to_string().contains("input 0 [1, 2, 2, 1] in int8"), "{refusal}");
    assert!(!desk.path("int8.mlir").exists());
    succeeds(desk.tosaka(command).arg("--min-snr=-40"));
    assert!(desk.path("int8.mlir").exists());
}

#[test]
fn compare_finds_the_layers_of_a_quantized_model() {
    let (desk, digits) = (Desk::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/digits"));
    for name in ["float.tflite", "calibration.npy"] {
        desk.write(name, fs::read(format!("{digits}/{name}")).unwrap());
    }
    succeeds(&mut desk.tosaka("quantize float.tflite -c calibration.npy -o int8.mlir"));
    let found = answer(&mut desk.tosaka("compare float.tflite int8.mlir -i calibration.npy --min-snr 25"), 0);
    let ratios = Vec::from_iter(
        found["layers"].as_array().unwrap().iter().map(|layer| layer["signal_to_noise_db"].as_f64().unwrap()),
    );
    assert!(ratios.len() >= 3 && ratios.iter().all(|&ratio| ratio > 25.0), "{ratios:?}");
}
