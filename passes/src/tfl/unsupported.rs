//! What to tell the owner of a model whose operators cannot be legalized.

use tosaka_ir::module::TFLITE_OPERATORS;
use tosaka_ir::{Objection, nearest};

use super::{Writer, operators};

const NOT_SUPPORTED: &str = "this operator is not supported";
const OPERATOR_TABLE: &str = "docs/tflite.md lists";

impl Writer<'_, '_, '_> {
    /// `name` is the op's, without `tfl.`.
    pub fn unsupported(&self, name: &str) -> Objection {
        if name == "custom" {
            return custom(self.word("custom_code", None).unwrap_or_default());
        }
        let is_builtin = TFLITE_OPERATORS.iter().any(|builtin| builtin.eq_ignore_ascii_case(name));
        let known =
            operators().map(|operator| operator.name).chain(["no_value", "pseudo_const", "pseudo_qconst"]);
        match nearest(name, known).filter(|_| !is_builtin) {
            Some(near) => Objection::with_help("there is no such op", format!("did you mean 'tfl.{near}'?")),
            None => Objection::with_help(
                NOT_SUPPORTED,
                format!("express it by the operators that {OPERATOR_TABLE}, or leave it out of the model"),
            ),
        }
    }
}

fn custom(code: &str) -> Objection {
    if let Some(op) = code.strip_prefix("Flex") {
        return Objection::with_help(
            format!("the Flex operator {code:?} needs TensorFlow's own kernel, so it is not supported"),
            format!("replace {op} by ops that TFLite has, and convert without SELECT_TF_OPS"),
        );
    }
    let help = match code {
        "edgetpu-custom-op" | "ethos-u" => {
            "this file is already compiled for an accelerator; use the .tflite file that it was made from"
                .into()
        }
        "TFLite_Detection_PostProcess" => {
            "export the model without its post-processing, and decode the boxes in your own code".into()
        }
        _ => format!(
            "compute it in your own code outside the model, or by the operators that {OPERATOR_TABLE}"
        ),
    };
    Objection::with_help(format!("the custom operator {code:?} is not supported"), help)
}
