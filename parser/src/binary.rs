//! What the readers of binary files have in common.

use std::sync::Arc;

use tosaka_ir::module::{Attribute, Block, FunctionType, Module, Operation, Origin, Region, Type, Values};

use crate::{bytecode, flatbuffer, onnx, tflite, tosa};

/// A model that was read from a binary file.
#[derive(Clone, Debug)]
pub struct Binary {
    pub module: Module,
    /// What each `Location::Operator` stands for.
    pub operators: Vec<OperatorLabel>,
}

/// How a person finds an operator in a file that has no lines.
#[derive(Clone, Debug)]
pub struct OperatorLabel {
    pub graph: usize,
    /// Its place in its graph, from 0.
    pub index: usize,
    /// As the file's schema spells it.
    pub name: String,
    /// The name of its first output, or in bytecode its location. It may be empty.
    pub output: String,
}

/// The files that hold a model's larger constants.
pub trait DataFiles {
    /// Exactly `size` bytes of the file that the model calls `location`.
    fn read(&mut self, location: &str, offset: u64, size: usize) -> Result<Vec<u8>, String>;
}

/// For a model that is not known to lie in any folder.
impl DataFiles for () {
    fn read(&mut self, location: &str, _: u64, _: usize) -> Result<Vec<u8>, String> {
        Err(format!(
            "its data is in the file {location:?}, which can be found only if the model is opened by its path"
        ))
    }
}

/// `None` unless the contents are marked as those of a binary format. The error is a predicate for the file's name.
pub fn read_binary(bytes: &[u8], data: &mut dyn DataFiles) -> Option<Result<Binary, String>> {
    let (format, read) = match flatbuffer::identifier(bytes) {
        _ if bytes.starts_with(bytecode::MAGIC) => ("MLIR bytecode", bytecode::read(bytes)),
        Some(b"TFL3") => ("a TFLite model", tflite::read(bytes)),
        // Text may have these letters here too, but never a zero before them.
        Some(b"TOSA") if bytes[3] == 0 => ("a TOSA FlatBuffer", tosa::read(bytes)),
        _ if onnx::is_onnx(bytes) => ("an ONNX model", onnx::read(bytes, data)),
        _ => return None,
    };
    Some(read.map_err(|why| format!("cannot be read as {format}: {why}")))
}

pub(crate) fn module(functions: Vec<Operation>, values: Values) -> Module {
    Module { root: root(functions), values, foreign_resources: Vec::new() }
}

pub(crate) fn root(operations: Vec<Operation>) -> Operation {
    let body = region(Block { arguments: Vec::new(), operations });
    Operation { name: "builtin.module".into(), regions: vec![body], ..Default::default() }
}

/// `body` ends in its `func.return`.
pub(crate) fn function(name: &str, ty: FunctionType, body: Block) -> Operation {
    let attributes = [
        ("sym_name".into(), string(name)),
        ("function_type".into(), Attribute::Type(Type::Function(Arc::new(ty)))),
    ];
    Operation {
        name: "func.func".into(),
        attributes: attributes.into(),
        regions: vec![region(body)],
        ..Default::default()
    }
}

pub(crate) fn region(block: Block) -> Region {
    Region { blocks: vec![block] }
}

/// Where an op came from, by the names of its results.
pub(crate) fn origin(names: &[String]) -> Option<Origin> {
    let quoted: Vec<_> = names.iter().map(|name| string(name).to_string()).collect();
    match &quoted[..] {
        _ if names.iter().all(String::is_empty) => None,
        [only] => Some(only.as_str().into()),
        several => Some(format!("fused[{}]", several.join(", ")).into()),
    }
}

pub(crate) fn string(text: &str) -> Attribute {
    Attribute::String(text.into())
}
