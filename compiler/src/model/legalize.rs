//! From a verified module to a program in integer TOSA, whichever dialects it is written in.

use tosaka_ir::{self as ir, module::Module};
use tosaka_passes::tfl;

/// Each import looks through the whole module, so this bounds the time that [`check_tfl`] takes.
const MOST_CHECKED_FUNCTIONS: usize = 1000;

/// The program with its warnings, or else the errors.
pub(crate) type Outcome = Result<(ir::Program, Vec<ir::Diagnostic>), Vec<ir::Diagnostic>>;

pub(crate) fn program(module: &Module, options: &ir::ImportOptions, runtime: tfl::Runtime) -> Outcome {
    let (mut program, mut warnings) = ir::import_with(module, options, Some(&tfl::Legalizer::new(runtime)))?;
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
    let (program, warnings) = ir::import_with(&module, options, Some(&tfl::Legalizer::new(runtime)))?;
    Ok((tosaka_passes::ptq::fake_quants_to_ranges(&program), warnings))
}

/// The errors and warnings of every entry function of a module that has `tfl` ops, which only legalizing verifies.
pub(crate) fn check_tfl(module: &Module, runtime: tfl::Runtime) -> Vec<ir::Diagnostic> {
    let mut found = Vec::new();
    if !has_tfl(module) {
        return found;
    }
    for (index, (name, function)) in ir::entry_functions(module).into_iter().enumerate() {
        let warning = |message| ir::Diagnostic::new(ir::Severity::Warning, function.location, message);
        if index == MOST_CHECKED_FUNCTIONS {
            let message = format!("the tfl ops of @{name} and of the functions after it are not checked");
            found.push(warning(message).with_help("choose one with --function"));
            break;
        }
        let options = ir::ImportOptions { function: Some(format!("@{name}")), ..Default::default() };
        let mut own =
            program(module, &options, runtime).map_or_else(|errors| errors, |(_, warnings)| warnings);
        own.retain(|diagnostic| diagnostic.severity != ir::Severity::Note);
        if has_open_inputs(function) {
            // Open shapes are no fault. What is wrong at any shape has been found all the same.
            own.retain(|diagnostic| diagnostic.location != function.location);
            let message =
                format!("the input shapes of @{name} are open, so its tfl ops are only partly checked");
            own.push(warning(message).with_help("give the shapes with --input-shape"));
        }
        found.append(&mut own);
    }
    found
}

pub(crate) fn has_tfl(module: &Module) -> bool {
    module.root.descendants().any(|op| op.name.starts_with("tfl."))
}

/// An open batch does not count, as it has a default.
fn has_open_inputs(function: &ir::module::Operation) -> bool {
    let inputs = function.function_type().into_iter().flat_map(|ty| &ty.inputs);
    let mut shapes = inputs.filter_map(|ty| ty.as_tensor()).map(|ty| ty.shape.as_ref());
    shapes.any(|shape| shape.is_none_or(|dims| dims.iter().skip(1).any(Option::is_none)))
}
