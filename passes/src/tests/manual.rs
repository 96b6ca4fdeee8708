//! The manual's tables, which are made from the code.

use crate::{float_rules, onnx, rescale_rules, rules, tfl};

/// Holds the rows of `page` that start with a name in code type, and not with a flag, against `rows`.
fn check_table(page: &str, rows: Vec<String>) {
    let manual = std::fs::read_to_string(format!("{}/../docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let listed: Vec<&str> =
        manual.lines().filter(|line| line.starts_with("| `") && !line.starts_with("| `--")).collect();
    assert!(listed == rows, "the table in docs/{page} should be:\n{}", rows.join("\n"));
}

#[test]
fn the_manual_lists_every_rule() {
    let row = |rule: &crate::Rule| format!("| `{}` | {:?} | {} |", rule.name, rule.stage, rule.description);
    check_table("rules.md", rules().chain(rescale_rules()).chain(float_rules()).map(row).collect());
}

#[test]
fn the_manual_lists_every_operator_of_tflite() {
    let name = |operator: &tfl::Operator| {
        if operator.is_custom() { operator.name.into() } else { operator.name.to_uppercase() }
    };
    let row = |operator: &tfl::Operator| {
        format!("| `{}` | {} | {} |", name(operator), operator.types, operator.note)
    };
    let mut rows: Vec<String> = tfl::operators().map(row).collect();
    rows.sort();
    check_table("tflite.md", rows);
}

#[test]
fn the_manual_lists_every_operator_of_onnx() {
    let mut rows: Vec<_> =
        onnx::operators().map(|operator| format!("| `{}` | {} |", operator.name, operator.note)).collect();
    rows.sort();
    check_table("onnx.md", rows);
}
