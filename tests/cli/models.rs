//! `check` and `opt`, and what is said of a bad model.

use super::*;

#[test]
fn check_is_silent_on_a_sound_model_from_standard_input() {
    let desk = Desk::new();
    assert_eq!(succeeds(desk.tosaka("check -").stdin(fs::File::open(desk.path("model.mlir")).unwrap())), "");
}

#[test]
fn an_explanation_leaves_the_output_alone() {
    let desk = Desk::new();
    let explained = "opt model.mlir --explain --target portable -o out.mlir";
    says(&mut desk.tosaka(explained), 0, &["model.mlir:2:3: sub", "kept, cost", "saturation stopped"]);
    assert_eq!(desk.read("out.mlir"), succeeds(&mut desk.tosaka("opt model.mlir --no-saturate")));
    assert!(succeeds(&mut desk.tosaka("opt model.mlir --passes none --emit dot")).starts_with("digraph"));
    says(&mut desk.tosaka("opt model.mlir --explain --passes none"), 2, &["cannot be used with"]);
}

#[test]
fn a_syntax_error_names_its_place() {
    let desk = Desk::new();
    desk.write("model.mlir", SUBTRACT.replace("%a, %b", "%a, ]"));
    says(&mut desk.tosaka("check model.mlir"), 1, &["model.mlir:2:21", "expected", "^"]);
}

#[test]
fn a_wrong_shape_names_its_place() {
    let desk = Desk::new();
    desk.write(
        "model.mlir",
        SUBTRACT.replace("%b: tensor<1x2", "%b: tensor<1x3").replace(", tensor<1x2", ", tensor<1x3"),
    );
    says(&mut desk.tosaka("check model.mlir"), 1, &["model.mlir:2:", "tosa.sub", "1x3"]);
}

#[test]
fn every_unknown_op_is_listed() {
    let desk = Desk::new();
    let model = include_str!("../cases/errors/unknown_ops.mlir");
    desk.write("model.mlir", model);
    says(&mut desk.tosaka("compile model.mlir -o out"), 1, &["tosa.sofmax", "mhlo.tan"]);

    desk.write("model.mlir", model.replace("tosa.sofmax", "mhlo.sine"));
    succeeds(&mut desk.tosaka("check model.mlir --allow-unregistered-dialect"));
    says(
        &mut desk.tosaka("compile model.mlir -o out --allow-unregistered-dialect"),
        1,
        &["mhlo.sine", "mhlo.tan"],
    );
}

#[test]
fn a_long_line_is_shortened_and_keeps_its_column() {
    let desk = Desk::new();
    let before = format!("  %0 = \"tosa.const\"() <{{values = dense<\"0x{}\"> : ", "7F".repeat(1 << 20));
    desk.write("model.mlir", format!("func.func @main() {{\n{before}]}}>\n}}"));
    says(&mut desk.tosaka("check model.mlir"), 1, &[&format!("model.mlir:2:{}", before.len() + 1), "...7F"]);
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let desk = Desk::new();
    desk.write("model.mlir", b"ML\xefR\x0d");
    says(
        &mut desk.tosaka("check model.mlir"),
        1,
        &["model.mlir cannot be read as MLIR bytecode", "truncated"],
    );
    desk.write("empty", "");
    for command in ["check", "check --split-input-file", "opt --passes none", "compile -o out"] {
        says(&mut desk.tosaka(&format!("{command} empty")), 1, &["it is empty"]);
    }
    says(&mut desk.tosaka("check absent.mlir"), 1, &["cannot read absent.mlir"]);
}

#[test]
fn bad_usage_is_status_2() {
    let desk = Desk::new();
    says(&mut desk.tosaka("compile model.mlir -o out --name ../x"), 2, &["not a C identifier"]);
    says(&mut desk.tosaka("compile model.mlir -o out --target z80"), 2, &["portable"]);
    says(&mut desk.tosaka("opt model.mlir --passes tosa-upgrade,infer-shapes"), 2, &["tosa-infer-shapes"]);
    says(&mut desk.tosaka("opt model.mlir --without nonesuch"), 2, &["nonesuch"]);
    says(&mut desk.tosaka("opt model.mlir --input-shape 1x0"), 2, &["positive"]);
}

#[test]
fn an_open_batch_comes_from_the_flag_or_is_1_with_a_note() {
    let desk = Desk::new();
    desk.write("model.mlir", SUBTRACT.replace("1x2", "?x2"));
    assert!(succeeds(&mut desk.tosaka("opt model.mlir --batch 5")).contains("tensor<5x2xi32>"));
    assert!(
        succeeds(&mut desk.tosaka("opt model.mlir --input-shape 3x2 --input-shape 1,2"))
            .contains("<3x2xi32>")
    );
    assert!(succeeds(&mut desk.tosaka("opt model.mlir --passes none")).contains("tensor<?x2xi32>"));
    says(&mut desk.tosaka("opt model.mlir"), 0, &["note", "--batch"]);
}
