//! Tensors of static shape, and their types.

use std::fmt;
use std::sync::Arc;

use half::f16;
use smallvec::SmallVec;

use crate::{Number, Scalar};

pub type Shape = SmallVec<[usize; 5]>;

/// How many elements apart the neighbours along each axis are.
pub fn row_major_strides(shape: &[usize]) -> Shape {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TensorType {
    pub shape: Shape,
    pub element: Scalar,
}

impl TensorType {
    pub fn new(shape: &[usize], element: Scalar) -> Self {
        Self { shape: shape.into(), element }
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn bytes(&self) -> usize {
        self.count() * self.element.bytes()
    }

    /// The extents of a type whose rank the verifier has established to be `RANK`.
    pub fn dims<const RANK: usize>(&self) -> [usize; RANK] {
        std::array::from_fn(|axis| self.shape[axis])
    }

    pub fn with_element(&self, element: Scalar) -> Self {
        Self::new(&self.shape, element)
    }

    pub fn with_shape(&self, shape: &[usize]) -> Self {
        Self::new(shape, self.element)
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tensor<")?;
        for extent in &self.shape {
            write!(f, "{extent}x")?;
        }
        write!(f, "{}>", self.element)
    }
}

/// An immutable tensor that is cheap to clone.
///
/// Elements are little-endian, row-major, [`Scalar::bytes`] wide and sign-extended to that width.
/// A tensor whose elements are all alike stores only one, so equal tensors have equal storage.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tensor {
    ty: TensorType,
    stored: Arc<Vec<u8>>,
}

impl Tensor {
    /// A tensor from the bytes of every element, or of one that they all equal.
    pub fn from_bytes(ty: TensorType, bytes: impl Into<Arc<Vec<u8>>>) -> Self {
        let (mut stored, width) = (bytes.into(), ty.element.bytes());
        debug_assert!(stored.len() == width || stored.len() == ty.bytes());
        if stored.len() > width && stored[width..] == stored[..stored.len() - width] {
            stored = Arc::new(stored[..width].to_vec());
        }
        Self { ty, stored }
    }

    /// Integers wrap to the element type and floats round to it.
    pub fn from_numbers(ty: TensorType, numbers: impl IntoIterator<Item = Number>) -> Self {
        let numbers = numbers.into_iter();
        let mut bytes = Vec::with_capacity(numbers.size_hint().0 * ty.element.bytes());
        numbers.for_each(|number| encode(ty.element, number, &mut bytes));
        Self::from_bytes(ty, bytes)
    }

    pub fn from_ints(ty: TensorType, values: impl IntoIterator<Item = i64>) -> Self {
        Self::from_numbers(ty, values.into_iter().map(Number::Int))
    }

    pub fn from_floats(ty: TensorType, values: impl IntoIterator<Item = f64>) -> Self {
        Self::from_numbers(ty, values.into_iter().map(Number::float))
    }

    pub fn splat(ty: TensorType, value: Number) -> Self {
        Self::from_numbers(ty, [value])
    }

    pub fn ty(&self) -> &TensorType {
        &self.ty
    }

    pub fn shape(&self) -> &[usize] {
        &self.ty.shape
    }

    pub fn element(&self) -> Scalar {
        self.ty.element
    }

    /// The value of every element, if they are all alike.
    pub fn as_splat(&self) -> Option<Number> {
        (self.stored.len() == self.element().bytes()).then(|| self.get(0))
    }

    /// The bytes of every element, or of the only one stored for a splat.
    pub fn stored_bytes(&self) -> &Arc<Vec<u8>> {
        &self.stored
    }

    /// The bytes of every element, with a splat expanded.
    pub fn to_bytes(&self) -> Vec<u8> {
        if self.as_splat().is_some() { self.stored.repeat(self.ty.count()) } else { self.stored.to_vec() }
    }

    /// The element at a row-major index.
    #[inline]
    pub fn get(&self, index: usize) -> Number {
        match self.element() {
            // Most weights are such, and each is read several times.
            Scalar::I8 => Number::Int(self.element_bytes(index)[0].cast_signed().into()),
            element => decode(element, self.element_bytes(index)),
        }
    }

    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> + '_ {
        (0..self.ty.count()).map(|index| self.get(index))
    }

    pub fn ints(&self) -> impl ExactSizeIterator<Item = i64> + '_ {
        self.numbers().map(Number::to_i64)
    }

    pub fn floats(&self) -> impl ExactSizeIterator<Item = f64> + '_ {
        self.numbers().map(Number::to_f64)
    }

    /// The same elements in another shape of equal count. Nothing is copied.
    pub fn reshaped(&self, shape: &[usize]) -> Self {
        Self { ty: self.ty.with_shape(shape), stored: self.stored.clone() }
    }

    /// A tensor of `shape` holding the elements at `indices`, bit for bit.
    pub fn select(&self, shape: &[usize], indices: impl IntoIterator<Item = usize>) -> Self {
        if self.as_splat().is_some() {
            return self.reshaped(shape);
        }
        let ty = self.ty.with_shape(shape);
        let mut bytes = Vec::with_capacity(ty.bytes());
        indices.into_iter().for_each(|index| bytes.extend_from_slice(self.element_bytes(index)));
        Self::from_bytes(ty, bytes)
    }

    #[inline]
    fn element_bytes(&self, index: usize) -> &[u8] {
        let width = self.element().bytes();
        if self.stored.len() == width { &self.stored } else { &self.stored[index * width..][..width] }
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        let shown: Vec<String> = self.numbers().take(SHOWN).map(|number| number.to_string()).collect();
        let rest = if self.ty.count() > SHOWN { ", ..." } else { "" };
        write!(f, "[{}{rest}] : {}", shown.join(", "), self.ty)
    }
}

#[inline]
fn encode(scalar: Scalar, number: Number, bytes: &mut Vec<u8>) {
    let bits = match scalar {
        Scalar::I8 => return bytes.push(number.to_i64() as u8),
        Scalar::F16 => u64::from(f16::from_f64(number.to_f64()).to_bits()),
        Scalar::F32 => u64::from((number.to_f64() as f32).to_bits()),
        Scalar::F64 => number.to_f64().to_bits(),
        _ => scalar.wrap(number.to_i64()) as u64,
    };
    bytes.extend_from_slice(&bits.to_le_bytes()[..scalar.bytes()]);
}

#[inline]
fn decode(scalar: Scalar, bytes: &[u8]) -> Number {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    match scalar {
        Scalar::F16 => Number::float(f16::from_bits(bits as u16).to_f64()),
        Scalar::F32 => Number::float(f64::from(f32::from_bits(bits as u32))),
        Scalar::F64 => Number::Float(bits),
        _ => Number::Int(scalar.wrap(bits as i64)),
    }
}
