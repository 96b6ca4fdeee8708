//! The arrays that go into a model and come out of it.

pub mod convert;
pub mod npy;
pub mod npz;
pub mod real;

use std::fmt;

use half::f16;

use crate::{Error, ErrorKind, Result};

/// How an element is stored. A model's `i4` is held in [`I8`](Self::I8), and its `i48` in [`I64`](Self::I64).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// A byte that is 0 or 1.
    Bool,
    /// A signed 8-bit integer.
    I8,
    /// A signed 16-bit integer.
    I16,
    /// A signed 32-bit integer.
    I32,
    /// A signed 64-bit integer.
    I64,
    /// An unsigned 8-bit integer.
    U8,
    /// An unsigned 16-bit integer.
    U16,
    /// An unsigned 32-bit integer.
    U32,
    /// An unsigned 64-bit integer.
    U64,
    /// An IEEE 754 half-precision number.
    F16,
    /// An IEEE 754 single-precision number.
    F32,
    /// An IEEE 754 double-precision number.
    F64,
}

impl ElementType {
    pub(crate) const ALL: [Self; 12] = {
        use ElementType::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]
    };

    /// The size of one element.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// NumPy's name for the family of types that this is one width of.
    pub(crate) fn family(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => "int",
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => "uint",
            Self::F16 | Self::F32 | Self::F64 => "float",
        }
    }

    /// Whether this is one of the floating-point types.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// An integer's value, or a float's bits.
    pub(crate) fn to_integer(self, bytes: &[u8]) -> i128 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte));
        let unused = 128 - 8 * bytes.len();
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => bits << unused >> unused,
            _ => bits,
        }
    }

    pub(crate) fn to_f64(self, bytes: &[u8]) -> f64 {
        let integer = self.to_integer(bytes);
        match self {
            Self::F16 => f16::from_bits(integer as u16).to_f64(),
            Self::F32 => f64::from(f32::from_bits(integer as u32)),
            Self::F64 => f64::from_bits(integer as u64),
            _ => integer as f64,
        }
    }
}

/// NumPy's name for the type, such as `int8`.
impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str(self.family()),
            _ => write!(f, "{}{}", self.family(), 8 * self.bytes()),
        }
    }
}

/// An element type and a shape. It displays as `int8[1, 8, 8, 1]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TensorType {
    /// How each element is stored.
    pub element: ElementType,
    /// The extent of each axis, outermost first.
    pub shape: Vec<usize>,
}

impl TensorType {
    /// The type with these elements and extents.
    pub fn new(element: ElementType, shape: &[usize]) -> Self {
        Self { element, shape: shape.to_vec() }
    }

    /// The size of a tensor of this type, unless that overflows.
    pub fn bytes(&self) -> Option<usize> {
        self.shape.iter().try_fold(self.element.bytes(), |bytes, &extent| bytes.checked_mul(extent))
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.element, self.shape)
    }
}

/// An array of little-endian elements in row-major order.
#[derive(Clone, PartialEq, Eq)]
pub struct Tensor {
    ty: TensorType,
    bytes: Vec<u8>,
}

impl Tensor {
    /// A tensor of the given elements.
    ///
    /// ```
    /// # use tosaka::{ElementType, Tensor};
    /// let tensor = Tensor::from_slice(&[2, 2], &[1i8, -2, 3, -4])?;
    /// assert_eq!(tensor.ty().element, ElementType::I8);
    /// assert_eq!(tensor.to_vec::<i8>(), Some(vec![1, -2, 3, -4]));
    /// # Ok::<(), tosaka::Error>(())
    /// ```
    pub fn from_slice<T: Element>(shape: &[usize], elements: &[T]) -> Result<Self> {
        let bytes = elements.iter().flat_map(|element| element.to_bytes()).collect();
        Self::from_bytes(TensorType::new(T::TYPE, shape), bytes)
    }

    /// A tensor that takes over `bytes`, which must be exactly as many as its type needs.
    pub fn from_bytes(ty: TensorType, bytes: Vec<u8>) -> Result<Self> {
        let message = match ty.bytes() {
            Some(needed) if needed == bytes.len() => return Ok(Self { ty, bytes }),
            Some(needed) => format!("{ty} takes {needed} bytes, but there are {}", bytes.len()),
            None => format!("{ty} is too large"),
        };
        Err(Error::new(ErrorKind::Data, message))
    }

    /// A tensor of zeros. It is an error if there is not the memory for it.
    pub fn zeros(ty: &TensorType) -> Result<Self> {
        let mut bytes = Vec::new();
        let length = ty.bytes().filter(|&length| bytes.try_reserve_exact(length).is_ok());
        bytes.resize(length.ok_or_else(|| Error::new(ErrorKind::Data, format!("{ty} is too large")))?, 0);
        Ok(Self { ty: ty.clone(), bytes })
    }

    /// The element type and the shape.
    pub fn ty(&self) -> &TensorType {
        &self.ty
    }

    /// The extent of each axis, outermost first.
    pub fn shape(&self) -> &[usize] {
        &self.ty.shape
    }

    /// The elements as they are stored.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The elements, if they are of type `T`.
    pub fn to_vec<T: Element>(&self) -> Option<Vec<T>> {
        (self.ty.element == T::TYPE).then(|| self.elements().map(T::from_bytes).collect())
    }

    /// The elements, whatever their type. Only integers beyond 2<sup>53</sup> are rounded.
    pub fn to_f64_vec(&self) -> Vec<f64> {
        self.elements().map(|bytes| self.ty.element.to_f64(bytes)).collect()
    }

    /// The elements as they are stored, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks_exact(self.ty.element.bytes())
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        let shown: Vec<f64> =
            self.elements().take(SHOWN).map(|bytes| self.ty.element.to_f64(bytes)).collect();
        let rest = if self.elements().nth(SHOWN).is_some() { " ..." } else { "" };
        write!(f, "{} {shown:?}{rest}", self.ty)
    }
}

/// A Rust type that the elements of a [`Tensor`] can have. No other crate can implement it.
#[expect(private_bounds, reason = "the private trait seals this one, and its items stay out of reach")]
pub trait Element: Copy + Stored {}

pub(crate) trait Stored {
    const TYPE: ElementType;
    fn to_bytes(self) -> impl IntoIterator<Item = u8>;
    fn from_bytes(bytes: &[u8]) -> Self;
}

macro_rules! elements {
    ($($rust:ty => $variant:ident),*) => {$(
        impl Element for $rust {}

        impl Stored for $rust {
            const TYPE: ElementType = ElementType::$variant;

            fn to_bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }

            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|index| bytes[index]))
            }
        }
    )*};
}

elements!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32, u64 => U64);
elements!(f32 => F32, f64 => F64);

impl Element for bool {}

impl Stored for bool {
    const TYPE: ElementType = ElementType::Bool;

    fn to_bytes(self) -> impl IntoIterator<Item = u8> {
        [u8::from(self)]
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}
