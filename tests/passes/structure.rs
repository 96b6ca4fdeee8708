//! `cse` and `inline`

use super::{after, apply, assert_holds, assert_same_results};

#[test]
fn equal_ops_merge_and_others_do_not() {
    let before = r#"!t = tensor<2xf32>
        func.func @main(%x: !t, %y: !t) -> (!t, !t, !t, !t, !t, !t, !t) {
          %zero = "tosa.const"() {values = dense<0.0> : !t} : () -> !t
          %minus = "tosa.const"() {values = dense<-0.0> : !t} : () -> !t
          %0 = tosa.add %x, %y : (!t, !t) -> !t
          %1 = tosa.add %y, %x : (!t, !t) -> !t
          %2 = tosa.sub %0, %x : (!t, !t) -> !t
          %3 = tosa.sub %1, %x : (!t, !t) -> !t
          %4 = tosa.sub %x, %1 : (!t, !t) -> !t
          %5 = tosa.sub %x, %1 {npu.core = 1} : (!t, !t) -> !t
          %dead = tosa.exp %5 : (!t) -> !t
          return %zero, %minus, %1, %2, %3, %4, %5 : !t, !t, !t, !t, !t, !t, !t
        }"#;
    let text = after("cse", before);
    let counts = ["tosa.const", "tosa.add", "tosa.sub", "tosa.exp"].map(|name| text.matches(name).count());
    assert_eq!(counts, [2, 1, 3, 0], "{text}");
    assert_same_results(before, &text, "main");
}

#[test]
fn reads_of_a_variable_and_elided_constants_stay_apart() {
    let text = r#"!t = tensor<2xf32>
        tosa.variable @v = dense<1.0> : tensor<2xf32>
        func.func @main(%x: !t) -> (!t, !t, !t, !t) {
          %0 = tosa.variable_read @v : !t
          tosa.variable_write @v, %x : !t
          %1 = tosa.variable_read @v : !t
          %2 = "tosa.const"() {values = dense_resource<__elided__> : !t} : () -> !t
          %3 = "tosa.const"() {values = dense_resource<__elided__> : !t} : () -> !t
          return %0, %1, %2, %3 : !t, !t, !t, !t
        }"#;
    assert_holds(&after("cse,canonicalize", text), &["variable_write", "return %2, %3, %0, %1"]);
}

/// `@main` calls `@f0`, and each function calls the next one `calls` times.
fn chain(length: usize, calls: usize) -> String {
    let function = |name: &str, next: usize| {
        let calls: String =
            (0..calls).map(|n| format!("%v{} = call @f{next}(%v{n}) : (!t) -> !t\n", n + 1)).collect();
        format!("func.func {name}(%v0: !t) -> !t {{\n{calls} return %v{} : !t\n}}\n", calls.lines().count())
    };
    let middle: String = (0..length).map(|n| function(&format!("private @f{n}"), n + 1)).collect();
    format!(
        r#"!t = tensor<?x2xi32>
        {}{middle}func.func private @f{length}(%x: !t) -> !t {{
          %0 = tosa.clz %x {{npu.core = 1}} : (!t) -> !t loc("count")
          return %0 : !t
        }}"#,
        function("@main", 0)
    )
}

#[test]
fn calls_become_ops_and_private_functions_go() {
    let before = chain(2, 2).replacen("-> !t\n", "-> !t loc(\"top\")\n", 1);
    let text = after("inline", &before);
    assert_eq!(
        ["func.func", "call @", "npu.core"].map(|part| text.matches(part).count()),
        [1, 0, 8],
        "{text}"
    );
    assert_holds(&text, &[r#"loc(callsite("count" at "top"))"#, "tensor<?x2xi32>"]);
    assert_same_results(&before, &text, "main");
}

#[test]
fn what_cannot_be_inlined_stays_with_its_function() {
    let text = "func.func private @outside()
        func.func private @kept() attributes {no_inline} { return }
        func.func private @named() { return }
        func.func private @again() { call @again() : () -> () return }
        func.func @main() attributes {npu.setup = [@named]} {
          call @outside() : () -> ()
          call @kept() : () -> ()
          call @again() : () -> ()
          return
        }";
    let text = after("inline=default-pipeline=''", text);
    assert_eq!(["func.func", "call @"].map(|part| text.matches(part).count()), [5, 4], "{text}");
}

#[test]
fn calls_that_nest_too_deep_are_an_error() {
    assert_holds(
        &apply("inline", &chain(100, 1)).unwrap_err().to_string(),
        &["cannot inline", "64 deep", "model.mlir:"],
    );
}
