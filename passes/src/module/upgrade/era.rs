//! How old a file is, for the few forms that an op's own spelling leaves open.

use tosaka_ir::module::{Attribute, Module, Operation, Type};

use super::spelling::new_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Era {
    /// Something in the file is spelled as it was before TOSA 1.0.
    Old,
    /// Nothing is, and a constant is spelled as it has been since.
    Current,
    /// The file has no sign of either.
    Unknown,
    /// As `Current`, but the user has asked for unequal ranks to be mended.
    Lenient,
}

/// Attributes that no op of TOSA 1.0 has.
const OLD_ATTRIBUTES: &[&str] = &[
    "double_round",
    "max_fp",
    "max_int",
    "multiples",
    "new_shape",
    "out_shape",
    "quantization_info",
    "scale",
    "shift",
    "start",
    "value",
];

impl Era {
    pub fn of(module: &Module) -> Self {
        let mut era = Self::Unknown;
        let is_tosa = |op: &&Operation| op.name.starts_with("tosa.") && op.name != "tosa.custom";
        for op in module.root.descendants().filter(is_tosa) {
            if is_old(op) {
                return Self::Old;
            }
            if op.attributes.contains_key("values") {
                era = Self::Current;
            }
        }
        era
    }

    pub fn may_be_old(self) -> bool {
        matches!(self, Self::Old | Self::Unknown)
    }
}

fn is_old(op: &Operation) -> bool {
    let is_old_attribute = |(name, attribute): (&String, &Attribute)| match (name.as_str(), attribute) {
        ("stride", Attribute::List(_)) => true,
        ("axis", Attribute::Integer(_, Type::Integer { bits: 64, .. })) => true,
        (name, _) => OLD_ATTRIBUTES.contains(&name),
    };
    op.name == "tosa.fully_connected"
        || new_name(&op.name).is_some()
        || op.attributes.iter().any(is_old_attribute)
}
