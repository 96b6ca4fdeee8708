//! The passes that users name, which work on a whole module as it was written.

mod decompose;
mod edit;
pub mod quant;
pub(crate) mod upgrade;

use tosaka_ir::module::Module;
use tosaka_ir::{Diagnostic, Severity, VerifyOptions, infer_shapes, verify};

use decompose::decompose;
use quant::{convert_constants, convert_fake_quants, convert_unsigned, strip_signatures};
use upgrade::{make_broadcastable, upgrade, upgrade_in_place};

#[derive(Clone, Copy, Debug)]
pub struct ModulePass {
    /// MLIR's name for it, where MLIR has one.
    pub name: &'static str,
    pub description: &'static str,
    /// Takes any module that parses. After an error the module is not to be used.
    pub run: fn(&mut Module) -> Vec<Diagnostic>,
}

pub const MODULE_PASSES: &[ModulePass] = &[
    ModulePass {
        name: "tosa-upgrade",
        description: "Rewrites the ops of earlier MLIR releases as TOSA 1.0",
        run: upgrade_in_place,
    },
    ModulePass {
        name: "tosa-infer-shapes",
        description: "Upgrades, and writes into each type the shape that follows from the operands",
        run: |module| {
            let diagnostics = upgrade_in_place(module);
            infer_shapes(module);
            diagnostics
        },
    },
    ModulePass {
        name: "tosa-make-broadcastable",
        description: "Upgrades, and reshapes the operands of elementwise ops to equal ranks",
        run: make_broadcastable,
    },
    ModulePass {
        name: "tosa-optional-decompositions",
        description: "Upgrades, and replaces transposed and 1x1 depthwise convolutions by their cheapest equals",
        run: |module| if_sound(module, |module| [upgrade_in_place(module), decompose(module)].concat()),
    },
    ModulePass {
        name: "tosa-convert-tfl-uint8",
        description: "Upgrades, and makes ops work on int8 in place of uint8, keeping every signature",
        run: |module| {
            let diagnostics = upgrade_in_place(module);
            convert_unsigned(module);
            diagnostics
        },
    },
    ModulePass {
        name: "quant-convert-const",
        description: "Quantizes the constants that a qcast takes",
        run: |module| {
            if_sound(module, |module| {
                convert_constants(module);
                Vec::new()
            })
        },
    },
    ModulePass {
        name: "quant-convert-simulated-quantization",
        description: "Turns each fake quantization into a qcast and a dcast",
        run: |module| if_sound(module, convert_fake_quants),
    },
    ModulePass {
        name: "strip-func-quant-types",
        description: "Gives functions, calls and returns storage types in place of quantized ones",
        run: |module| {
            if_sound(module, |module| {
                strip_signatures(module);
                Vec::new()
            })
        },
    },
];

/// Verifies first, for a pass that would otherwise hide a mistake by replacing the op that has it.
fn if_sound(module: &mut Module, pass: fn(&mut Module) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (upgraded, mut errors) = upgrade(module, &[]);
    errors.extend(verify(&upgraded, &VerifyOptions { allow_unregistered_dialect: true }));
    errors.retain(|found| found.severity == Severity::Error);
    if errors.is_empty() { pass(module) } else { errors }
}
