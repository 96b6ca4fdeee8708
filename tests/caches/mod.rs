//! Chains of kernels whose tensors outgrow the caches, and which therefore run by bands.

use support::{check_same, input_sets, rust};
use tosaka::{CompileOptions, Language, Model, ProgramOptions};

/// The arena must be under half of the `largest` tensor's bytes, and the results those of the interpreter.
fn check(text: &str, largest: usize) {
    let program = Model::load("chain.mlir", text).unwrap().program(&ProgramOptions::default()).unwrap();
    let (_, inputs) = input_sets(&program).swap_remove(0);
    let want = program.interpret(&inputs).unwrap().outputs;
    let in_rust = rust::host_targets().pop().map(|target| (Language::Rust, Some(target), Some(2)));
    for (language, target, threads) in
        [(Language::C, None, None), (Language::C, None, Some(2))].into_iter().chain(in_rust)
    {
        let mut options = CompileOptions::default();
        (options.language, options.threads, options.min_task_cycles) = (language, threads, 100);
        options.target = target.unwrap_or(options.target);
        let compiled = program.compile(&options).unwrap();
        assert!(
            compiled.arena_bytes < largest / if threads.is_some() { 1 } else { 2 },
            "{language:?} takes {}",
            compiled.arena_bytes
        );
        let executable = compiled.build(&rust::debug_build(compiled.target())).unwrap();
        assert_eq!(
            check_same(&executable.run(&inputs).unwrap().outputs, &want),
            Ok(()),
            "{language:?} on {threads:?}"
        );
    }
}

#[test]
fn a_bottleneck_never_stores_what_it_expands() {
    check(include_str!("bottleneck.mlir"), 192 * 160 * 96);
}

#[test]
fn attention_never_stores_all_its_scores() {
    check(include_str!("attention.mlir"), 8 * 200 * 200 * 4);
}

#[test]
fn branches_join_band_by_band() {
    check(include_str!("branches.mlir"), 96 * 16 * 16 * 64);
}
