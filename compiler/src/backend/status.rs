//! The ways in which emitted code can fail.

use std::fmt;

/// The numbers are part of the emitted header's interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    IndexOutOfRange = 1,
    DivisionByZero = 2,
    UnsupportedCpu = 3,
    WrongWeights = 4,
    /// Only a model with custom ops has this one.
    CustomOp = 5,
}

impl Status {
    /// Those that every model has.
    pub const ALL: [Self; 4] =
        [Self::IndexOutOfRange, Self::DivisionByZero, Self::UnsupportedCpu, Self::WrongWeights];

    pub fn from_code(code: i32) -> Option<Self> {
        Self::ALL.into_iter().find(|status| *status as i32 == code)
    }

    /// The header's name for it, without the prefix.
    pub fn name(self) -> &'static str {
        match self {
            Self::IndexOutOfRange => "ERROR_INDEX_OUT_OF_RANGE",
            Self::DivisionByZero => "ERROR_DIVISION_BY_ZERO",
            Self::UnsupportedCpu => "ERROR_UNSUPPORTED_CPU",
            Self::WrongWeights => "ERROR_WRONG_WEIGHTS",
            Self::CustomOp => "ERROR_CUSTOM_OP",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::IndexOutOfRange => "a gather or scatter index is out of range",
            Self::DivisionByZero => "a divisor is zero, or an integer exponent is negative",
            Self::WrongWeights => "the weights are not this compilation's whole file, or are misaligned",
            Self::CustomOp => "the function of a custom op has failed",
            Self::UnsupportedCpu => {
                "this CPU lacks the instructions of the target that the code was compiled for"
            }
        })
    }
}
