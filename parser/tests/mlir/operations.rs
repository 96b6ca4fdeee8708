use tosaka_ir::module::{Attribute, Operation};
use tosaka_ir::{Location, Span, Syntax};

use crate::{CUSTOM, GENERIC, parse, reprint};

/// The generic form of `body`, in a function of `%x` and `%c`.
fn generic(body: &str) -> String {
    reprint(&format!("func.func @f(%x: tensor<2xi8>, %c: tensor<i1>) {{ {body} return }}"), Syntax::Generic)
}

fn first_op(text: &str) -> Operation {
    parse(text).root.regions[0].blocks[0].operations[0].clone()
}

#[test]
fn printing_is_a_fixed_point() {
    assert_eq!(reprint(CUSTOM, Syntax::Custom), CUSTOM);
    assert_eq!(reprint(GENERIC, Syntax::Generic), GENERIC);
}

#[test]
fn the_two_syntaxes_say_the_same() {
    assert_eq!(reprint(&reprint(CUSTOM, Syntax::Generic), Syntax::Custom), CUSTOM);
    assert_eq!(reprint(&reprint(GENERIC, Syntax::Custom), Syntax::Generic), GENERIC);
}

#[test]
fn line_endings_tabs_and_a_byte_order_mark_change_nothing() {
    let saved = format!("\u{feff}// é\n{}", CUSTOM.trim_end()).replace('\n', "\r\n").replace("  ", "\t");
    assert_eq!(reprint(&saved, Syntax::Custom), CUSTOM);
}

#[test]
fn every_release_spells_the_same_attributes() {
    let spell = |op: &str| generic(&format!("%0 = {op} : (tensor<2xi8>) -> tensor<2xi8>"));
    let plain = "axis = 0 : i32, perms = array<i32: 0>, pad = array<i64: 1, -2>";
    let expected = spell(&format!(r#""tosa.op"(%x) {{{plain}, nan_mode = #tosa.nan_mode<IGNORE>}}"#));
    assert_eq!(
        spell(&format!(r#""tosa.op"(%x) <{{{plain}}}> {{nan_mode = #tosa.nan_mode<IGNORE>}}"#)),
        expected
    );
    assert_eq!(spell(&format!("tosa.op %x {{{plain}, nan_mode = IGNORE}}")), expected);
    assert_eq!(spell("tosa.op %x axis(0) perms([0]) pad([1, -2]) nan_mode<IGNORE>"), expected);
}

#[test]
fn a_condition_may_come_without_its_type() {
    let branches = "{ tosa.yield %x : tensor<2xi8> } else { tosa.yield %x : tensor<2xi8> }";
    assert_eq!(
        generic(&format!("%0 = tosa.cond_if %c -> (tensor<2xi8>) {branches}")),
        generic(&format!("%0 = tosa.cond_if %c : tensor<i1> -> tensor<2xi8> {branches}")),
    );
}

#[test]
fn a_variable_has_the_attributes_of_its_generic_form() {
    assert_eq!(
        Attribute::Dictionary(first_op("tosa.variable @v : tensor<?x2xi8>").attributes).to_string(),
        r#"{sym_name = "v", var_shape = dense<[-1, 2]> : tensor<2xindex>, type = i8}"#,
    );
}

#[test]
fn aliases_are_expanded_wherever_they_stand() {
    let op = first_op(
        r#"!t = i8  #n = 3 : !t
        "x.op"() {a = #x.pair<#n, tuple<!t>>} : () -> () loc(#outer)
        #inner = loc("f.py":1:2)  #outer = loc("layer"(#inner))"#,
    );
    assert_eq!(op.attributes["a"].to_string(), "#x.pair<3 : i8, tuple<i8>>");
    assert_eq!(op.origin.as_deref(), Some(r#""layer"("f.py":1:2)"#));
}

#[test]
fn an_op_is_placed_at_its_results_and_name() {
    assert_eq!(first_op("  %a = arith.constant 1 : i8").location, Location::Text(Span { start: 2, end: 21 }));
}

#[test]
fn an_op_that_its_custom_syntax_cannot_express_stays_generic() {
    let op = r#"%0 = "arith.constant"() {value = 1 : i8} : () -> i16"#;
    assert_eq!(reprint(op, Syntax::Custom), format!("module {{\n  {op}\n}}\n"));
}

#[test]
fn the_cast_that_shape_inference_leaves_is_read() {
    assert_eq!(
        generic("%0 = tensor.cast %x : tensor<2xi8> to tensor<*xi8>"),
        generic(r#"%0 = "tensor.cast"(%x) : (tensor<2xi8>) -> tensor<*xi8>"#),
    );
}

#[test]
fn tfl_ops_have_a_short_syntax() {
    for entries in ["{a = 1}", "<{a = 1}>"] {
        let signature = "(tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>";
        let expected = generic(&format!(r#"%0 = "tfl.add"(%x, %x) {entries} : {signature}"#));
        assert_eq!(generic(&format!("%0 = tfl.add(%x, %x) {entries} : {signature}")), expected);
        assert_eq!(generic(&format!("%0 = tfl.add %x, %x {entries} : tensor<2xi8>")), expected);
    }
}
