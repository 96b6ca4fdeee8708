//! The library's options for optimising, its explanation, and its drawing.

use std::sync::Arc;

use fixtures::network;
use support::{check_same, input_sets, program};
use tosaka::{
    CompileOptions, Explanation, Form, Goal, OpInfo, OptimizeOptions, Outcome, Stop, Syntax, Target,
};

/// A transposed convolution on line 7, then a rescale and a clamp.
const UPSAMPLING: &str = include_str!("cases/rules/clamp_before_shuffle.mlir");

fn with_costs(costs: impl Fn(&OpInfo) -> Option<u64> + Send + Sync + 'static) -> OptimizeOptions {
    let mut options = OptimizeOptions::default();
    options.costs = Some(Arc::new(costs));
    options
}

/// Checks that explaining changes nothing, that the results stay the same, and that the costs add up.
#[track_caller]
fn explain(text: &str, options: &OptimizeOptions) -> Explanation {
    let source = program(text);
    let (optimized, explanation) = source.explain(options).unwrap();
    assert_eq!(optimized.to_text(Syntax::Custom), source.optimize(options).unwrap().to_text(Syntax::Custom));
    let inputs = &input_sets(&source)[0].1;
    check_same(&optimized.interpret(inputs).unwrap().outputs, &source.interpret(inputs).unwrap().outputs)
        .unwrap();
    let costs = explanation.decisions.iter().map(|decision| decision.chosen.cost);
    assert_eq!(costs.sum::<u64>(), explanation.cost, "{explanation}");
    explanation
}

fn ops(form: &Form) -> Vec<&str> {
    form.kernels.concat()
}

fn all_ops(explanation: &Explanation) -> Vec<&str> {
    explanation.decisions.iter().flat_map(|decision| ops(&decision.chosen)).collect()
}

#[test]
fn every_fate_of_an_op_is_told_with_its_line() {
    let text = r#"!t = tensor<2x2x2xi32>
        func.func @main(%x: !t) -> !t {
          %c = "tosa.const"() {values = dense<-3> : !t} : () -> !t
          %0 = tosa.abs %c : (!t) -> !t
          %1 = tosa.identity %x : (!t) -> !t
          %2 = tosa.clz %x : (!t) -> !t
          %3 = tosa.intdiv %1, %0 : (!t, !t) -> !t
          %4 = tosa.transpose %3 {perms = array<i32: 1, 0, 2>} : (!t) -> !t
          %5 = tosa.transpose %4 {perms = array<i32: 0, 2, 1>} : (!t) -> !t
          %6 = tosa.add %5, %3 : (!t, !t) -> !t
          return %6 : !t
        }"#;
    let explanation = explain(text, &with_costs(|op| Some(if op.name() == "transpose" { 10 } else { 100 })));
    let fates = explanation.decisions.iter().map(|decision| {
        let lines =
            decision.sources.iter().map(|op| op.location.as_ref().unwrap().line_and_column().unwrap().0);
        (lines.collect::<Vec<_>>(), decision.outcome, decision.chosen.cost, decision.chosen.rules.clone())
    });
    assert_eq!(
        fates.collect::<Vec<_>>(),
        [
            (vec![4], Outcome::Folded, 0, vec![]),
            (vec![5], Outcome::Reused, 0, vec!["drop-identity"]),
            (vec![6], Outcome::Unused, 0, vec![]),
            (vec![7], Outcome::Computed, 100, vec![]),
            (vec![8, 9], Outcome::Computed, 10, vec!["merge-transposes"]),
            (vec![10], Outcome::Computed, 100, vec![]),
        ]
    );
    let runner_up = explanation.decisions[4].runner_up.as_ref().unwrap();
    assert_eq!((ops(runner_up), runner_up.cost), (vec!["transpose"; 2], 20));
    assert_eq!(explanation.stop, Stop::Saturated);
}

#[test]
fn a_form_names_the_rules_behind_the_rules_that_made_it() {
    let explanation = explain(UPSAMPLING, &OptimizeOptions::default());
    let [decision] = &explanation.decisions[..] else { panic!("{explanation}") };
    let sources: Vec<_> = decision.sources.iter().map(|op| op.name).collect();
    assert_eq!(sources, ["transpose_conv2d", "rescale", "clamp"]);
    let rules = &decision.chosen.rules;
    assert!(
        rules[0].starts_with("transpose-conv") && rules.contains(&"clamp-before-shuffle"),
        "{explanation}"
    );
    assert!(decision.runner_up.as_ref().unwrap().cost >= decision.chosen.cost, "{explanation}");
}

#[test]
fn random_networks_are_explained_in_full() {
    for seed in 0..8 {
        let mut options = OptimizeOptions::default();
        options.target = Some(Target::ALL[seed as usize % Target::ALL.len()]);
        assert!(explain(&network(seed), &options).cost > 0);
    }
}

#[test]
fn lowering_alone_keeps_what_is_legal() {
    let mut options = OptimizeOptions::default();
    options.lowering_only = true;
    let kept = explain(UPSAMPLING, &options);
    assert_eq!(
        (all_ops(&kept), kept.stop),
        (vec!["transpose_conv2d", "rescale", "clamp"], Stop::LoweringOnly)
    );

    options.target = Some(Target::Portable);
    let lowered = explain(UPSAMPLING, &options);
    assert!(
        !all_ops(&lowered).contains(&"transpose_conv2d")
            && all_ops(&lowered).ends_with(&["rescale", "clamp"])
    );
}

#[test]
fn a_callers_costs_decide_and_cannot_allow_what_is_left_out() {
    let mut options = with_costs(|op| match (op.name(), op.stride()) {
        ("transpose_conv2d", [2, 2]) if op.operands()[1].is_constant && !op.operands()[0].is_constant => {
            Some(1)
        }
        _ => Some(1000),
    });
    assert_eq!(explain(UPSAMPLING, &options).cost, 2001);
    options.without = vec!["transpose_conv2d".into()];
    assert!(!all_ops(&explain(UPSAMPLING, &options)).contains(&"transpose_conv2d"));

    let no_products = with_costs(|op| (!op.name().contains("conv") && op.name() != "matmul").then_some(1));
    let error = program(UPSAMPLING).optimize(&no_products);
    let error = error.unwrap_err().to_string();
    assert!(error.contains("tosa.transpose_conv2d") && error.contains("model.mlir:7:"), "{error}");
}

#[test]
fn a_drawing_keeps_names_as_text() {
    let text = r#"func.func @"a\"] <b>"(%x: tensor<2xi32> {tosa.tensor_name = "\\N&lt;\0A\\"}) -> tensor<2xi32> {
          %c = "tosa.const"() {values = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
          %0 = tosa.add %x, %c : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
          return %0 : tensor<2xi32>
        }"#;
    let dot = program(text).to_dot();
    for line in [
        r#"label = "a\"] <b>";"#,
        "n0 [label = \"input 0\\n\\\\N&amp;lt;\u{fffd}\\\\\", shape = ellipse]",
        r#"n1 [label = "add\nconst tensor<1xi32>"]"#,
        r#"n0 -> n1 [label = " tensor<2xi32>"]"#,
        "n1 -> n2",
    ] {
        assert!(dot.contains(line), "no {line} in:\n{dot}");
    }
}

#[test]
fn the_kernels_that_are_priced_are_those_that_are_built() {
    let program = program(include_str!("cases/fusion/residual.mlir"));
    for &target in Target::ALL {
        let (mut optimizing, mut compiling) = (OptimizeOptions::default(), CompileOptions::default());
        (optimizing.target, compiling.target) = (Some(target), target);
        let (_, explanation) = program.explain(&optimizing).unwrap();
        let kernels = explanation.decisions.iter().flat_map(|decision| &decision.chosen.kernels);
        let fused: Vec<_> = kernels.filter(|ops| ops.len() > 1).collect();
        assert_eq!(fused, [&["conv2d", "rescale", "rescale", "add", "rescale", "clamp"]], "{target}");
        // With one kernel, nothing is stored between the input and the output.
        let source =
            String::from_utf8(program.compile(&compiling).unwrap().files[0].contents.clone()).unwrap();
        assert!(source.contains("model_0_conv2d(") && !source.contains("model_1_"), "{target}");
    }
}

#[test]
fn a_convolution_is_not_unrolled_into_a_matmul_for_a_target_that_has_both() {
    for &target in Target::ALL {
        let mut options = OptimizeOptions::default();
        options.target = Some(target);
        assert!(
            !all_ops(&explain(include_str!("cases/fusion/residual.mlir"), &options)).contains(&"matmul"),
            "{target}"
        );
    }
}

#[test]
fn where_memory_is_the_goal_a_smaller_form_wins() {
    let program = program(include_str!("cases/fusion/wide_sums.mlir"));
    let kernels = |goal| {
        let mut options = OptimizeOptions::default();
        (options.target, options.goal) = (Some(Target::X86Avx2), goal);
        all_ops(&program.explain(&options).unwrap().1).iter().filter(|&&op| op == "conv2d").count()
    };
    // One convolution fills its vectors, but must store its sums in 32 bits.
    assert_eq!([Goal::Speed, Goal::Memory].map(kernels), [1, 2]);
}
