//! `tosaka bench`

use tosaka::{Arithmetic, BenchOptions, BuildOptions, CompileOptions, Compiled, Count, Profile, Timing};

use crate::arguments::ModelArguments;
use crate::compile::CodeArguments;
use crate::inputs::InputArguments;
use crate::summary::{count, duration};
use crate::{Failure, console, layers};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    code: CodeArguments,
    /// Give each kernel's ops and shapes, and its time and share of the machine's peak or its emulated instructions
    #[arg(long)]
    per_layer: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (inputs, program) = arguments.inputs.read(&arguments.model, &arguments.model.options())?;
    let options = arguments.code.options();
    let compiled = program.compile(&options)?;
    let mut bench = BenchOptions::default();
    bench.inputs = Some(inputs.tensors.clone()).filter(|inputs| !inputs.is_empty());
    let build = BuildOptions::from_env();
    if !arguments.json && !arguments.per_layer && !options.target.is_emulated() {
        let timing = compiled.build(&build)?.bench(&bench).map_err(|error| inputs.blame(error))?;
        return console::print_line(&timed(&options, &compiled, &timing));
    }
    let profile = compiled.profile(&build, &bench).map_err(|error| inputs.blame(error))?;
    if arguments.json {
        let layers = arguments.per_layer.then(|| layers::json(&profile));
        return console::print_line(&json(&options, &compiled, &profile, layers));
    }
    let whole = match profile.count {
        Some(count) => counted(&options, &compiled, count),
        None => timed(&options, &compiled, &profile.timing),
    };
    console::print_line(&if arguments.per_layer {
        format!("{whole}\n{}", layers::table(&profile))
    } else {
        whole
    })
}

fn counted(options: &CompileOptions, compiled: &Compiled, count: Count) -> String {
    let tasks = options.threads.map_or("", |_| ", with its tasks in turn on one core");
    let each = match compiled.macs {
        0 => String::new(),
        macs => format!(", {:.3} instructions for each", count.instructions as f64 / macs as f64),
    };
    [
        format!("target  {} under QEMU{tasks}", options.target),
        format!("count   {} emulated instructions per run (not cycles)", count.instructions),
        format!("work    {} multiply-accumulates{each}", compiled.macs),
        format!("{}, {} bytes of stack", memory(compiled), count.stack_bytes),
    ]
    .join("\n")
}

fn timed(options: &CompileOptions, compiled: &Compiled, timing: &Timing) -> String {
    let threads =
        options.threads.map_or(String::new(), |threads| format!(" on {}", count(threads, "thread")));
    let [median, min, p10, p90] = [timing.median, timing.min, timing.p10, timing.p90].map(duration);
    let rate = compiled.macs as f64 / timing.median.as_nanos().max(1) as f64;
    [
        format!("target  {}{threads}", options.target),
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

fn json(options: &CompileOptions, compiled: &Compiled, profile: &Profile, layers: Option<String>) -> String {
    let timing = &profile.timing;
    let measured = match profile.count {
        Some(count) => {
            vec![
                ("emulated_instructions", count.instructions.into()),
                ("stack_bytes", count.stack_bytes as u128),
            ]
        }
        None => vec![
            ("median_ns", timing.median.as_nanos()),
            ("min_ns", timing.min.as_nanos()),
            ("p10_ns", timing.p10.as_nanos()),
            ("p90_ns", timing.p90.as_nanos()),
            ("runs", timing.runs.into()),
        ],
    };
    let numbers = [
        ("macs", compiled.macs.into()),
        ("arena_bytes", compiled.arena_bytes as u128),
        ("ram_bytes", (compiled.arena_bytes + compiled.outside_bytes) as u128),
        ("weight_bytes", compiled.weight_bytes as u128),
        ("threads", options.threads.unwrap_or(1) as u128),
    ];
    let peaks = Arithmetic::ALL.iter().map(|&kind| (kind.to_string(), format!("{:.0}", profile.peak(kind))));
    let fields = [("target", format!(r#""{}""#, options.target))]
        .into_iter()
        .chain(measured.into_iter().chain(numbers).map(|(key, number)| (key, number.to_string())))
        .chain(profile.count.is_none().then(|| ("peak_macs_per_second", layers::object(peaks))))
        .chain(layers.map(|layers| ("layers", layers)));
    layers::object(fields)
}
