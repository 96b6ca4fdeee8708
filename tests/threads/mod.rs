//! Runs split kernels as callers might, against code that was compiled without threads: see `harness.c`.
//!
//! The harness is built with ThreadSanitizer if that works here. If not, a test of that name is ignored.

use std::fs::{self, File};

use fixtures::network;
use libtest_mimic::{Failed, Trial};
use support::c::{build, output_of};
use support::input_sets;
use tosaka::{CompileOptions, Model, Program, ProgramOptions};

const SANITIZER: &str = "-fsanitize=thread";

pub fn trials() -> Vec<Trial> {
    let sanitizes = finds_a_race();
    let networks = (0..6).map(|seed| (format!("network/{seed}"), network(seed)));
    // A gather's tasks can fail, on an index that is out of range.
    let gather = ("gather".into(), include_str!("../cases/ops/gather.mlir").into());
    let by_bands = ("by_bands".into(), include_str!("../caches/branches.mlir").into());
    let winograd = ("winograd".into(), include_str!("../cases/ops/conv_winograd_float.mlir").into());
    let trial = |(name, text): (String, String)| Trial::test(name, move || check(&text, sanitizes));
    let mut trials: Vec<Trial> = networks.chain([gather, by_bands, winograd]).map(trial).collect();
    let sanitizer = move || if sanitizes { Ok(()) } else { Err("it does not work here".into()) };
    trials.push(Trial::test("ThreadSanitizer", sanitizer).with_ignored_flag(!sanitizes));
    trials
}

fn check(text: &str, sanitizes: bool) -> Result<(), Failed> {
    let program = Model::load("model.mlir", text)?.program(&ProgramOptions::default())?;
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    for (name, threads) in [("single", None), ("model", Some(3))] {
        let mut options = CompileOptions::default();
        (options.name, options.threads, options.min_task_cycles) = (name.into(), threads, 1);
        for file in program.compile(&options)?.files {
            fs::write(path(&file.name), file.contents)?;
        }
    }
    fs::write(path("harness.c"), harness(&program))?;
    let sets = input_sets(&program).into_iter().filter(|(label, _)| *label != "stacked");
    let inputs: Vec<u8> = sets.flat_map(|(_, set)| set).flat_map(|input| input.as_bytes().to_vec()).collect();
    fs::write(path("inputs"), inputs)?;

    let sources = ["harness.c", "single.c", "model.c", "model_pool.c", "-Wall", "-Wextra", "-Werror"];
    let mut run = build(folder.path(), sources.into_iter().chain(sanitizes.then_some(SANITIZER)))?;
    let splits: u32 = output_of(run.stdin(File::open(path("inputs"))?))?.parse()?;
    if splits > 0 { Ok(()) } else { Err("no kernel was split".into()) }
}

fn harness(program: &Program) -> String {
    let types = [program.inputs(), program.outputs()].concat();
    let sizes = types.iter().map(|ty| (ty.shape.iter().product::<usize>() * ty.element.bytes()).to_string());
    let arguments = (0..types.len()).map(|index| format!("list[{index}]"));
    format!(
        "enum {{ inputs = {}, buffers = {} }};\n\
         static const unsigned long sizes[] = {{{}}};\n\
         #define ARGUMENTS(list) {}\n{}",
        program.inputs().len(),
        types.len(),
        sizes.collect::<Vec<_>>().join(", "),
        arguments.collect::<Vec<_>>().join(", "),
        include_str!("harness.c"),
    )
}

/// Whether the sanitizer builds, runs and reports a race that is there.
fn finds_a_race() -> bool {
    const RACE: &str = "#include <pthread.h>
        static volatile int shared;
        static void *bump(void *nothing) { shared++; return nothing; }
        int main(void) {
            pthread_t threads[2];
            for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, bump, 0);
            for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
        }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("race.c"), RACE).unwrap();
    let result = build(folder.path(), ["race.c", SANITIZER]).and_then(|mut run| output_of(&mut run));
    result.is_err_and(|said| said.contains("data race"))
}
