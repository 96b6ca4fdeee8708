//! The emulated boards: that their counts are right, and that whatever goes wrong on them is an error.

use std::process::Command;

use libtest_mimic::{Failed, Trial};
use support::cross::{identity, lacks_tool, strict_build};
use tosaka::{
    BenchOptions, CompileOptions, Count, ErrorKind, Model, Program, ProgramOptions, Target, Tensor,
};

const DIGITS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/digits/model.mlir");

type Check = fn(Target) -> Result<(), Failed>;

const CHECKS: [(&str, Check); 8] = [
    ("counts_are_exact", counts_are_exact),
    ("the_stack_is_measured", the_stack_is_measured),
    ("faults_are_errors", faults_are_errors),
    ("a_status_is_an_error", a_status_is_an_error),
    ("megabytes_fit", megabytes_fit),
    ("floats_and_tasks_work", floats_and_tasks_work),
    ("layers_add_up", layers_add_up),
    ("the_command_line_says_what_it_counts", the_command_line_says_what_it_counts),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for target in
        [Target::Aarch64Dotprod, Target::CortexM0, Target::CortexM4, Target::CortexM55, Target::Rv32imc]
    {
        let ignored =
            !target.is_emulated() || lacks_tool(identity(target).count(&strict_build(), &[numbers(&[0])]));
        let trial = |(name, check): (&str, Check)| {
            Trial::test(format!("{name}::{target}"), move || check(target)).with_ignored_flag(ignored)
        };
        trials.extend(CHECKS.map(trial));
        trials.extend(
            (target == Target::CortexM4).then(|| trial(("too_much_is_refused", too_much_is_refused))),
        );
    }
    trials
}

fn numbers(values: &[i32]) -> Tensor {
    Tensor::from_slice(&[values.len()], values).unwrap()
}

fn program(text: &str) -> tosaka::Result<Program> {
    Model::load("model", text)?.program(&ProgramOptions::default())
}

fn options(target: Target) -> CompileOptions {
    let mut options = CompileOptions::default();
    options.target = target;
    options
}

/// Counts C statements in the place of a model, once for each of `values` as `n`.
fn count_statements(target: Target, statements: &str, values: &[i32]) -> tosaka::Result<Vec<Count>> {
    let mut compiled = identity(target);
    let head =
        "int model_run(void *arena, const int *in, int *out) { (void)arena; long n = *out = *in; (void)n;";
    compiled.files[0].contents = format!("{head} {statements} return 0; }}").into();
    Ok(compiled.count(&strict_build(), &[numbers(values)])?.counts)
}

/// The longest loop outlasts several of SysTick's periods.
fn counts_are_exact(target: Target) -> Result<(), Failed> {
    let turns = [1, 2, 1000, 20_000_001, 7];
    let two_a_turn = match target {
        Target::Rv32imc => r#""1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(n)"#,
        Target::CortexM0 => r#""1: sub %0, #1\n bne 1b" : "+l"(n) : : "cc""#,
        _ => r#""1: subs %0, %0, #1\n bne 1b" : "+r"(n) : : "cc""#,
    };
    let counts = count_statements(target, &format!("__asm__ volatile({two_a_turn});"), &turns)?;
    let besides: Vec<_> =
        counts.iter().zip(turns).map(|(count, turns)| count.instructions - 2 * turns as u64).collect();
    let most = if target == Target::CortexM0 { 32 } else { 24 };
    assert!(besides[0] < most && besides == [besides[0]; 5], "{besides:?}");
    Ok(())
}

fn the_stack_is_measured(target: Target) -> Result<(), Failed> {
    let lengths = [40_000, 1000];
    let counts =
        count_statements(target, "volatile char local[n]; local[0] = 1; *out = local[0];", &lengths)?;
    for (count, length) in counts.iter().zip(lengths) {
        assert!((length..length + 64).contains(&(count.stack_bytes as i32)), "{count:?}");
    }
    Ok(())
}

fn faults_are_errors(target: Target) -> Result<(), Failed> {
    let stack_overflow = "for (;;) { volatile char *more = __builtin_alloca(256); more[0] = 1; }";
    let unaligned = (target == Target::CortexM0).then_some("*out = *(volatile int *)((char *)in + n + 1);");
    let always = ["__builtin_trap();", "*out = *(volatile int *)0xFFFFFF00;", stack_overflow];
    for statements in always.into_iter().chain(unaligned) {
        let error = count_statements(target, statements, &[0]).err().ok_or(statements)?;
        assert_eq!(error.kind(), ErrorKind::System);
        assert!(error.to_string().contains("the emulated processor faulted"), "{statements}: {error}");
    }
    Ok(())
}

fn a_status_is_an_error(target: Target) -> Result<(), Failed> {
    let divide = program(
        "func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {
           %y = tosa.intdiv %x, %x : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
           return %y : tensor<1xi32>
         }",
    )?;
    let stopped = divide.compile(&options(target))?.count(&strict_build(), &[numbers(&[5, 0, 5])]);
    assert_eq!(stopped.err().map(|error| error.kind()), Some(ErrorKind::Run));
    Ok(())
}

fn doubling(count: usize) -> tosaka::Result<Program> {
    let ty = format!("tensor<{count}xi32>");
    program(&format!(
        "func.func @main(%x: {ty}) -> {ty} {{ %y = tosa.add %x, %x : ({ty}, {ty}) -> {ty}\n return %y : {ty} }}"
    ))
}

fn megabytes_fit(target: Target) -> Result<(), Failed> {
    let values: Vec<i32> = (0..1_500_000).collect();
    let run =
        doubling(values.len())?.compile(&options(target))?.count(&strict_build(), &[numbers(&values)])?;
    assert!(run.outputs[0].to_vec::<i32>() == Some(values.iter().map(|value| 2 * value).collect()));
    Ok(())
}

/// The tensors of the first are too large alone, and those of the second only with the code.
fn too_much_is_refused(target: Target) -> Result<(), Failed> {
    for count in [4 << 20, 4_128_768] {
        let run =
            doubling(count)?.compile(&options(target))?.count(&strict_build(), &[numbers(&vec![0; count])]);
        let error = run.err().ok_or("the model ran")?.to_string();
        assert!(error.contains("does not fit in the emulated board's memory"), "{error}");
    }
    Ok(())
}

fn floats_and_tasks_work(target: Target) -> Result<(), Failed> {
    for (text, threads) in [
        (include_str!("cases/ops/functions_f32.mlir"), None),
        (include_str!("cases/ops/residual_block.mlir"), Some(3)),
    ] {
        let (program, mut options) = (program(text)?, options(target));
        (options.threads, options.min_task_cycles) = (threads, 1);
        let (_, inputs) = support::input_sets(&program).remove(0);
        let run = program.compile(&options)?.count(&strict_build(), &inputs)?;
        support::check_same(&run.outputs, &program.interpret(&inputs)?.outputs)?;
    }
    Ok(())
}

fn layers_add_up(target: Target) -> Result<(), Failed> {
    let compiled = program(&std::fs::read_to_string(DIGITS)?)?.compile(&options(target))?;
    let profile = compiled.profile(&strict_build(), &BenchOptions::default())?;
    let whole = profile.count.ok_or("no count")?.instructions;
    let parts = profile
        .layers
        .iter()
        .map(|layer| layer.instructions)
        .sum::<Option<u64>>()
        .ok_or("no layer's count")?;
    assert!(whole > compiled.macs / 64 && whole.abs_diff(parts) < 100, "{whole} and {parts}");
    Ok(())
}

fn the_command_line_says_what_it_counts(target: Target) -> Result<(), Failed> {
    let samples = DIGITS.replace("model.mlir", "samples.npy");
    let commands: [(&[&str], &[&str]); 3] = [
        (&["run", "--input", &samples], &["emulated instructions (not cycles) each", "bytes of stack"]),
        (
            &["bench", "--per-layer"],
            &["emulated instructions per run (not cycles)", "bytes of stack", "per MAC"],
        ),
        (
            &["bench", "--per-layer", "--json"],
            &["\"emulated_instructions", "\"stack_bytes", "\"instructions_per_mac"],
        ),
    ];
    for (arguments, phrases) in commands {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tosaka"));
        command.args(arguments).args([DIGITS, "--target", target.name()]);
        // The host's compiler has no part in it.
        let output =
            command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("CC", "false").output()?;
        let said = String::from_utf8([output.stdout, output.stderr].concat())?;
        assert!(phrases.iter().all(|phrase| said.contains(phrase)) && !said.contains("_ns"), "{said}");
    }
    Ok(())
}
