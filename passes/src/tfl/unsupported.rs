//! What to tell the owner of a model whose operators cannot be legalized.

use tosaka_ir::module::TFLITE_OPERATORS;
use tosaka_ir::{CALL_CUSTOM, CUT_AROUND, Objection, nearest};

use super::operators;

/// `name` is the op's, without `tfl.`.
pub(super) fn builtin(name: &str) -> Objection {
    let is_builtin = TFLITE_OPERATORS.iter().any(|builtin| builtin.eq_ignore_ascii_case(name));
    let builtins = operators().filter(|operator| !operator.is_custom()).map(|operator| operator.name);
    match nearest(name, builtins.chain(["no_value", "pseudo_const", "pseudo_qconst"])).filter(|_| !is_builtin)
    {
        Some(near) => Objection::with_help("there is no such op", format!("did you mean 'tfl.{near}'?")),
        None => Objection::with_help("this operator is not supported", CUT_AROUND),
    }
}

pub(super) fn custom(code: &str) -> Objection {
    let why = match code.starts_with("Flex") {
        true => format!("the Flex operator {code:?} needs TensorFlow's own kernel, so it is not supported"),
        false => format!("the custom operator {code:?} is not supported"),
    };
    let help = match code {
        "edgetpu-custom-op" | "ethos-u" => {
            "this file is already compiled for an accelerator; use the .tflite file that it was made from"
                .into()
        }
        _ => format!("{CALL_CUSTOM}, or {CUT_AROUND}"),
    };
    Objection::with_help(why, help)
}
