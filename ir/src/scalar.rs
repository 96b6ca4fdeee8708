//! Element types, and single values of them.

use std::fmt;

use half::f16;

/// The type of a tensor's elements, as stored. Quantization parameters are not part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    I4,
    I8,
    I16,
    I32,
    I48,
    I64,
    U8,
    U16,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I4 => 4,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I48 => 48,
            Self::I64 | Self::F64 => 64,
        }
    }

    /// Bytes per element in memory: `i1` and `i4` take one, `i48` eight.
    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8).next_power_of_two() as usize
    }

    /// Whether any bytes of that size are a value of this type.
    pub fn fills_its_bytes(self) -> bool {
        self.bits() as usize == 8 * self.bytes()
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Bool | Self::U8 | Self::U16)
    }

    /// The signed integer of the same size for `ui8` and `ui16`. Any other type stays.
    pub fn signed(self) -> Self {
        match self {
            Self::U8 => Self::I8,
            Self::U16 => Self::I16,
            other => other,
        }
    }

    /// The least value of an integer type.
    pub fn min_int(self) -> i64 {
        if self.is_unsigned() { 0 } else { -1 << (self.bits() - 1) }
    }

    /// The greatest value of an integer type.
    pub fn max_int(self) -> i64 {
        if self.is_unsigned() { (1 << self.bits()) - 1 } else { !self.min_int() }
    }

    /// The value of this integer type that has the low bits of `value`.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - self.bits();
        if self.is_unsigned() { value & self.max_int() } else { value << unused >> unused }
    }

    /// The value of this float type nearest to `value`.
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::F16 => f16::from_f64(value).to_f64(),
            Self::F32 => f64::from(value as f32),
            _ => value,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self {
            Self::U8 | Self::U16 => "ui",
            Self::F16 | Self::F32 | Self::F64 => "f",
            _ => "i",
        };
        write!(f, "{prefix}{}", self.bits())
    }
}

/// One element. Floats are held as the bits of an `f64`, so that numbers can be hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Int(i64),
    Float(u64),
}

impl Number {
    pub fn float(value: f64) -> Self {
        Self::Float(value.to_bits())
    }

    /// `value` as an element of type `scalar`.
    pub fn of(scalar: Scalar, value: i64) -> Self {
        if scalar.is_float() { Self::float(value as f64) } else { Self::Int(value) }
    }

    pub fn to_i64(self) -> i64 {
        match self {
            Self::Int(value) => value,
            Self::Float(bits) => f64::from_bits(bits) as i64,
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(bits) => f64::from_bits(bits),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(_) => write!(f, "{:?}", self.to_f64()),
        }
    }
}
