//! `--json`. Scripts rely on these keys.

use super::*;

#[test]
fn check_gives_each_diagnostic_with_its_place() {
    let desk = Desk::new();
    assert_eq!(answer(&mut desk.tosaka("check model.mlir"), 0), json!({"diagnostics": []}));
    desk.write("model.mlir", "func.func private @f()\nfunc.func private @f()");
    let found = answer(&mut desk.tosaka("check model.mlir"), 1);
    let [error] = &found["diagnostics"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(keys(error), ["help", "location", "message", "notes", "severity"]);
    assert!(error["severity"] == "error" && error["message"].as_str().unwrap().contains("redefinition"));
    assert_eq!(error["location"], json!({"file": "model.mlir", "line": 2, "column": 1}));
    assert_eq!(error["notes"][0]["location"]["line"], 1);
}

#[test]
fn every_failure_gives_its_diagnostics_alone() {
    let desk = Desk::new();
    for (command, status, phrase) in [
        ("compile absent.mlir -o out", 1, "cannot read absent.mlir"),
        ("compile model.mlir -o a.npy", 1, "cannot make the folder"),
        ("compile model.mlir", 2, "--output"),
        ("run model.mlir -i a.npy", 1, "takes 2 inputs"),
        ("run model.mlir -i a.npy -i b.npy -o -", 2, "must name a file"),
        ("bench model.mlir --target z80", 2, "invalid value 'z80'"),
        ("quantize model.mlir -o int8.mlir", 1, "no samples"),
    ] {
        let found = answer(&mut desk.tosaka(command), status);
        assert_eq!(keys(&found), ["diagnostics"]);
        assert!(found["diagnostics"][0]["message"].as_str().unwrap().contains(phrase), "{found}");
        says(desk.tosaka(command).arg("--json"), status, &[phrase]);
    }
}

#[test]
fn compile_agrees_with_its_header_and_keeps_its_notes() {
    let desk = Desk::new();
    desk.write("model.mlir", SUBTRACT.replace("1x2", "?x2"));
    let mut found = answer(&mut desk.tosaka("compile model.mlir -o out --target portable"), 0);
    assert_eq!(found["diagnostics"].take()[0]["severity"], "note");
    let arena = found["arena_bytes"].as_u64().unwrap();
    assert!(desk.read("out/model.h").contains(&format!("#define MODEL_ARENA_BYTES {arena}\n")));
    let port = json!({
        "name": null, "signature_name": null, "dtype": "int32", "shape": [1, 2],
        "scales": null, "zero_points": null, "axis": null,
    });
    let expected = json!({
        "target": "portable", "files": ["out/model.c", "out/model.h"], "macs": 0, "arena_bytes": arena,
        "ram_bytes": arena + 24, "weight_bytes": 0, "inputs": [port, port], "outputs": [port], "diagnostics": null,
    });
    assert_eq!(found, expected);
}

#[test]
fn run_gives_the_values_or_their_file() {
    let desk = Desk::new();
    let found = answer(&mut desk.tosaka("run model.mlir -i a.npy -i b.npy --target portable"), 0);
    assert_eq!(keys(&found), ["diagnostics", "median_ns", "outputs", "runs", "target"]);
    assert_eq!([&found["target"], &found["runs"]], [&json!("portable"), &json!(1)]);
    assert_eq!(found["outputs"][0]["values"], json!([9, 18]));

    let found = answer(desk.tosaka(RUN).arg("--interpret"), 0);
    let output = &found["outputs"][0];
    assert!(found["target"].is_null() && output["file"] == "y.npy" && output.get("values").is_none());
    desk.assert_array("y.npy", &[1, 2], &[9, 18]);
}

#[test]
fn every_number_survives() {
    let desk = Desk::new();
    let types = "tensor<4xf32>, tensor<1xi64>, tensor<2xi1>";
    desk.write(
        "model.mlir",
        format!("func.func @main(%a: tensor<4xf32>, %b: tensor<1xi64>, %c: tensor<2xi1>) -> ({types}) {{ return %a, %b, %c : {types} }}"),
    );
    desk.write_array("a.npy", &[4], &[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.25]);
    desk.write_array("b.npy", &[1], &[i64::MAX - 1]);
    desk.write_array("c.npy", &[2], &[1u8, 0]);
    let found = answer(&mut desk.tosaka("run model.mlir -i a.npy -i b.npy -i c.npy --interpret"), 0);
    assert_eq!(
        [0, 1, 2].map(|index| found["outputs"][index]["values"].clone()),
        [json!(["NaN", "Infinity", "-Infinity", 0.25]), json!([i64::MAX - 1]), json!([true, false])]
    );
}

#[test]
fn bench_gives_whole_numbers() {
    let found = answer(&mut Desk::new().tosaka("bench model.mlir --target portable"), 0);
    let numbers = "arena_bytes macs median_ns min_ns p10_ns p90_ns ram_bytes runs threads weight_bytes";
    let (whole, others): (Vec<_>, Vec<_>) = keys(&found).into_iter().partition(|&key| found[key].is_u64());
    assert_eq!(
        (whole.join(" "), others),
        (numbers.into(), vec!["diagnostics", "peak_macs_per_second", "target"])
    );
    assert_eq!(keys(&found["peak_macs_per_second"]), ["f32", "i16", "i8"]);
    assert!(
        found["target"] == "portable"
            && found["threads"] == 1
            && found["peak_macs_per_second"]["i8"].is_u64()
    );
}

fn keys(object: &serde_json::Value) -> Vec<&str> {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort();
    keys
}
