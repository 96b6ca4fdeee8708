//! `tosaka run`

use std::path::PathBuf;

use tosaka::{BuildOptions, Diagnostic, ErrorKind, Program, Run, Severity, Tensor};

use crate::arguments::ModelArguments;
use crate::compile::CodeArguments;
use crate::inputs::InputArguments;
use crate::{Failure, console, dump, files, summary};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    inputs: InputArguments,
    /// A .npy file to write; one for each of the model's outputs, or none for a summary
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Also write every layer's output to this folder, under its tensor's name
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Use the reference interpreter, which needs no C compiler
    #[arg(long, conflicts_with_all = ["target", "no_saturate", "threads"])]
    interpret: bool,
    #[command(flatten)]
    code: CodeArguments,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let mut options = arguments.model.options();
    options.keep_layers = arguments.dump.is_some();
    let (inputs, program) = arguments.inputs.read(&arguments.model, &options)?;
    program.check_inputs(&inputs.tensors).map_err(|error| inputs.blame(error))?;
    let ports = program.output_ports();
    let (ports, layers) = ports.split_at(ports.partition_point(|port| port.operator.is_none()));
    let (outputs, paths) = (ports.len(), arguments.output.len());
    if paths != 0 && paths != outputs {
        let (outputs, paths) = (summary::count(outputs, "output"), summary::count(paths, "file"));
        return Err(Failure::data(format!("the model has {outputs}, but --output names {paths}")));
    }

    let (mut run, engine) = match run_compiled(arguments, &program, &inputs.tensors)? {
        Some(run) => (run, arguments.code.options().target.name()),
        None => (program.interpret(&inputs.tensors)?, "the interpreter"),
    };
    if arguments.inputs.real {
        run.outputs = program.dequantize_outputs(&run.outputs)?;
    }
    let values = run.outputs.split_off(outputs);
    let arrays = run.outputs.iter().map(Tensor::to_npy);
    let mut written: Vec<_> = arguments.output.iter().cloned().zip(arrays).collect();
    if let Some(folder) = &arguments.dump {
        files::make_folder(folder)?;
        let in_use = arguments.inputs.input.iter().chain(&arguments.output);
        written.extend(dump::files(folder, layers, values, in_use));
    }
    files::write(&written)?;
    if arguments.output.is_empty() {
        console::print_line(&summary::of_run(&run, ports, engine))?;
    }
    Ok(())
}

/// Gives nothing if the program is to be interpreted.
fn run_compiled(arguments: &Arguments, program: &Program, inputs: &[Tensor]) -> Result<Option<Run>, Failure> {
    if arguments.interpret {
        return Ok(None);
    }
    let (options, build) = (arguments.code.options(), BuildOptions::from_env());
    let compiled = program.compile(&options)?;
    if options.target.is_emulated() && arguments.output.is_empty() {
        return Ok(Some(compiled.count(&build, inputs)?));
    }
    match compiled.build(&build) {
        Err(error) if error.kind() == ErrorKind::NoCompiler && arguments.code.target.is_none() => {
            let message =
                format!("{}; using the interpreter, which is much slower", error.diagnostics()[0].message);
            console::report(&[Diagnostic::new(Severity::Warning, message)]);
            Ok(None)
        }
        built => Ok(Some(built?.run(inputs)?)),
    }
}
