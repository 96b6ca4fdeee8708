//! MLIR as it was written: any op, any type, and shapes that may be unknown.

mod attribute;
mod element;
mod elide;
mod onnx;
mod tflite;
mod typed;
mod types;

use std::collections::HashMap;
use std::sync::Arc;

pub use attribute::{Attribute, Attributes, Blob, Dense, Resource};
pub use element::ElementFormat;
pub use onnx::{ONNX_OPSET_KEY, onnx_element};
use smallvec::SmallVec;
pub use tflite::{TFLITE_OPERATORS, TFLITE_ZERO_SCALE};
pub use typed::{OpReader, TypedOp};
pub use types::{
    Dim, FloatType, FunctionType, QuantKind, QuantType, Signedness, SubChannel, TensorType, Type,
};

use crate::Location;

/// A file's ops under one `builtin.module`, and the types of all their values.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub root: Operation,
    pub values: Values,
    pub foreign_resources: Vec<ForeignResources>,
}

/// Entries of the file's `{-# ... #-}` section that belong to some other dialect or tool.
#[derive(Clone, Debug)]
pub struct ForeignResources {
    /// Whether they stand under `external_resources` rather than `dialect_resources`.
    pub external: bool,
    /// The text `owner: { key: value, ... }`.
    pub text: String,
}

/// The text inside a `loc(...)`, with aliases expanded: the source location that the file's producer recorded.
pub type Origin = Arc<str>;

/// A block argument or an op's result. Unique in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(u32);

impl ValueId {
    /// A number below [`Values::count`], for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Values {
    types: Vec<Type>,
    origins: HashMap<ValueId, Origin>,
}

impl Values {
    pub fn add(&mut self, ty: Type) -> ValueId {
        self.types.push(ty);
        ValueId(self.types.len() as u32 - 1)
    }

    pub fn ty(&self, value: ValueId) -> &Type {
        &self.types[value.index()]
    }

    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        self.types[value.index()] = ty;
    }

    /// The extents of a tensor whose rank is known.
    pub fn dims(&self, value: ValueId) -> Option<&[Dim]> {
        self.ty(value).as_tensor()?.shape.as_deref()
    }

    /// Does nothing to a value that is not a tensor.
    pub fn set_shape(&mut self, value: ValueId, shape: Option<Vec<Dim>>) {
        if let Some(tensor) = self.ty(value).as_tensor().filter(|tensor| tensor.shape != shape) {
            self.set_type(value, Type::tensor(shape, tensor.element.clone()));
        }
    }

    pub fn count(&self) -> usize {
        self.types.len()
    }

    /// Every value so far, whether an op still defines it or not.
    pub fn ids(&self) -> impl Iterator<Item = ValueId> + use<> {
        (0..self.types.len() as u32).map(ValueId)
    }

    /// The `loc(...)` of a block argument.
    pub fn origin(&self, value: ValueId) -> Option<&Origin> {
        self.origins.get(&value)
    }

    pub fn set_origin(&mut self, value: ValueId, origin: Origin) {
        self.origins.insert(value, origin);
    }
}

/// An op in MLIR's generic form, whichever syntax it was written in.
#[derive(Clone, Debug, Default)]
pub struct Operation {
    /// With its dialect, as in `tosa.add` or `func.return`.
    pub name: String,
    pub operands: SmallVec<[ValueId; 4]>,
    pub results: SmallVec<[ValueId; 1]>,
    /// For the dialects that tosaka knows, properties are in here too.
    pub attributes: Attributes,
    pub regions: Vec<Region>,
    pub location: Location,
    /// The `<{...}>` of an op from any other dialect.
    pub properties: Option<Box<Attribute>>,
    /// Indices of blocks in the region that holds this op.
    pub successors: Vec<usize>,
    pub origin: Option<Origin>,
}

impl Operation {
    /// The ops in this op's regions, and in theirs, in the order of the text.
    pub fn descendants(&self) -> impl Iterator<Item = &Operation> {
        let mut waiting = vec![self];
        let all = std::iter::from_fn(move || {
            let next = waiting.pop()?;
            let blocks = next.regions.iter().flat_map(|region| &region.blocks);
            waiting.extend(blocks.flat_map(|block| &block.operations).rev());
            Some(next)
        });
        all.skip(1)
    }

    /// Visits this op and then its descendants, in the order of the text.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Operation)) {
        visit(self);
        self.blocks_mut().flat_map(|block| &mut block.operations).for_each(|op| op.walk_mut(visit));
    }

    /// The blocks of all this op's regions.
    pub fn blocks_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Block> {
        self.regions.iter_mut().flat_map(|region| &mut region.blocks)
    }

    /// An attribute, whether it was written as a property or not.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        let property = match self.properties.as_deref() {
            Some(Attribute::Dictionary(properties)) => properties.get(name),
            _ => None,
        };
        property.or(self.attributes.get(name))
    }

    pub fn function_type(&self) -> Option<&FunctionType> {
        let Attribute::Type(Type::Function(ty)) = self.attributes.get("function_type")? else { return None };
        Some(ty)
    }

    pub fn function_type_mut(&mut self) -> Option<&mut FunctionType> {
        let Attribute::Type(Type::Function(ty)) = self.attributes.get_mut("function_type")? else {
            return None;
        };
        Some(Arc::make_mut(ty))
    }

    /// Whether the op belongs to a dialect that tosaka knows, be its name a real one or not.
    pub fn has_known_dialect(&self) -> bool {
        matches!(self.name.split_once('.'), Some(("builtin" | "func" | "arith" | "tosa" | "quant", _)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub arguments: Vec<ValueId>,
    /// The terminator, where there is one, comes last.
    pub operations: Vec<Operation>,
}
