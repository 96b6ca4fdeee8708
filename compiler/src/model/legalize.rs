//! From a verified module to a program in integer TOSA, whichever dialects it is written in.

use tosaka_ir::{self as ir, module::Module};
use tosaka_passes::{onnx, tfl};

use crate::ProgramOptions;

/// Each import looks through the whole module, so this bounds the time that [`check_foreign`] takes.
const MOST_CHECKED_FUNCTIONS: usize = 1000;

/// The program with its warnings, or else the errors.
pub(crate) type Outcome = Result<(ir::Program, Vec<ir::Diagnostic>), Vec<ir::Diagnostic>>;

fn import(module: &Module, options: &ir::ImportOptions, runtime: tfl::Runtime) -> Outcome {
    match foreign_dialect(module) {
        Some("onnx") => ir::import_with(module, options, Some(&onnx::Legalizer::default())),
        _ => ir::import_with(module, options, Some(&tfl::Legalizer::new(runtime))),
    }
}

pub(crate) fn program(module: &Module, options: &ir::ImportOptions, runtime: tfl::Runtime) -> Outcome {
    let (mut program, mut warnings) = import(module, options, runtime)?;
    program.graph.clear_ranges();
    if !tosaka_passes::lacks_rescales(&program) {
        return Ok((program, warnings));
    }
    let (lowered, more) = tosaka_passes::insert_rescales(&program)?;
    warnings.extend(more);
    Ok((lowered.program, warnings))
}

/// The program before any rescale is inserted, with a range for each `quant.stats` and each fake quantization.
pub(crate) fn with_ranges(mut module: Module, options: &ir::ImportOptions, runtime: tfl::Runtime) -> Outcome {
    let errors = tosaka_passes::quant::convert_fake_quants(&mut module);
    if !errors.is_empty() {
        return Err(errors);
    }
    let (program, warnings) = import(&module, options, runtime)?;
    Ok((tosaka_passes::ptq::fake_quants_to_ranges(&program), warnings))
}

/// The errors and warnings of every entry function of a module that has `tfl` or `onnx` ops, which only legalizing verifies.
pub(crate) fn check_foreign(module: &Module, options: &ProgramOptions) -> Vec<ir::Diagnostic> {
    let (mut found, runtime, custom_ops) = (Vec::new(), options.rounding.runtime(), options.custom_ops);
    let Some(dialect) = foreign_dialect(module) else { return found };
    for (index, (name, function)) in ir::entry_functions(module).into_iter().enumerate() {
        let warning = |message| ir::Diagnostic::new(ir::Severity::Warning, function.location, message);
        if index == MOST_CHECKED_FUNCTIONS {
            let message =
                format!("the {dialect} ops of @{name} and of the functions after it are not checked");
            found.push(warning(message).with_help("choose one with --function"));
            break;
        }
        let options =
            ir::ImportOptions { function: Some(format!("@{name}")), custom_ops, ..Default::default() };
        let mut own =
            program(module, &options, runtime).map_or_else(|errors| errors, |(_, warnings)| warnings);
        own.retain(|diagnostic| diagnostic.severity != ir::Severity::Note);
        if has_open_inputs(function) {
            // Open shapes are no fault. What is wrong at any shape has been found all the same.
            own.retain(|diagnostic| diagnostic.location != function.location);
            let message =
                format!("the input shapes of @{name} are open, so its {dialect} ops are only partly checked");
            own.push(warning(message).with_help("give the shapes with --input-shape"));
        }
        found.append(&mut own);
    }
    found
}

pub(crate) fn foreign_dialect(module: &Module) -> Option<&str> {
    let mut dialects = module.root.descendants().filter_map(|op| Some(op.name.split_once('.')?.0));
    dialects.find(|dialect| matches!(*dialect, "tfl" | "onnx"))
}

/// An open batch does not count, as it has a default.
fn has_open_inputs(function: &ir::module::Operation) -> bool {
    let inputs = function.function_type().into_iter().flat_map(|ty| &ty.inputs);
    let mut shapes = inputs.filter_map(|ty| ty.as_tensor()).map(|ty| ty.shape.as_ref());
    shapes.any(|shape| shape.is_none_or(|dims| dims.iter().skip(1).any(Option::is_none)))
}
