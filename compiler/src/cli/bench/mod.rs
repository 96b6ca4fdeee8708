//! `tosaka bench`

mod json;
mod layers;

use crate::{BuildOptions, CompileOptions, Compiled, Count, Timing};

use crate::cli::arguments::ModelArguments;
use crate::cli::code::CodeArguments;
use crate::cli::inputs::InputArguments;
use crate::cli::words::{counted, duration};
use crate::cli::{Failure, console, progress};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    code: CodeArguments,
    /// Also give each kernel's ops, shapes and time
    #[arg(long)]
    per_layer: bool,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (inputs, program) = arguments.inputs.read(&arguments.model, &arguments.model.options())?;
    let options = arguments.code.options();
    let compiled = arguments.code.compile(&program)?;
    let bench = inputs.bench_options();
    if !arguments.json && !arguments.per_layer && !compiled.running_target().is_emulated() {
        let built = arguments.code.build(&compiled)?;
        let timing = progress::during("measuring", || built.bench(&bench));
        return console::print_line(&timed(
            &options,
            &compiled,
            &timing.map_err(|error| inputs.blame(error))?,
        ));
    }
    let profile =
        progress::during("building and measuring", || compiled.profile(&BuildOptions::from_env(), &bench));
    let profile = profile.map_err(|error| inputs.blame(error))?;
    if arguments.json {
        let layers = arguments.per_layer.then(|| json::layers(&profile));
        let whole = json::whole(&options, &compiled, &profile);
        return console::print_line(&crate::cli::json::answer([whole, layers.into()]));
    }
    let whole = match profile.count {
        Some(count) => emulated(&options, &compiled, count),
        None => timed(&options, &compiled, &profile.timing),
    };
    console::print_line(&if arguments.per_layer {
        format!("{whole}\n{}", layers::table(&profile))
    } else {
        whole
    })
}

fn emulated(options: &CompileOptions, compiled: &Compiled, count: Count) -> String {
    let tasks = options.threads.map_or("", |_| ", with its tasks in turn on one core");
    let each = match compiled.macs {
        0 => String::new(),
        macs => format!(", {:.3} instructions for each", count.instructions as f64 / macs as f64),
    };
    [
        format!("target  {} under QEMU{tasks}", target(compiled)),
        format!("count   {} emulated instructions per run (not cycles)", count.instructions),
        format!("work    {} multiply-accumulates{each}", compiled.macs),
        format!("{}, {} bytes of stack", memory(compiled), count.stack_bytes),
    ]
    .join("\n")
}

fn timed(options: &CompileOptions, compiled: &Compiled, timing: &Timing) -> String {
    let threads =
        options.threads.map_or(String::new(), |threads| format!(" on {}", counted(threads, "thread")));
    let [median, min, p10, p90] = [timing.median, timing.min, timing.p10, timing.p90].map(duration);
    let rate = compiled.macs as f64 / timing.median.as_nanos().max(1) as f64;
    [
        format!("target  {}{threads}", target(compiled)),
        format!("median  {median} per run, over {} runs", timing.runs),
        format!("spread  {p10} to {p90} (10th to 90th percentile), fastest {min}"),
        format!("work    {} multiply-accumulates, {rate:.1} billion a second", compiled.macs),
        memory(compiled),
    ]
    .join("\n")
}

fn memory(compiled: &Compiled) -> String {
    format!("memory  {} bytes of arena, {} bytes of weights", compiled.arena_bytes, compiled.weight_bytes)
}

fn target(compiled: &Compiled) -> String {
    match (compiled.target(), compiled.running_target()) {
        (bundle, running) if bundle != running => format!("{bundle} as {running}"),
        (only, _) => only.to_string(),
    }
}
