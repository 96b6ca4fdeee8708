//! Writes one op in MLIR's generic form and imports it, so that the op table reads and checks it as it does text.

use std::sync::Arc;

use tosaka_ir::module::{
    self, Attributes, Block, Dense, FloatType, FunctionType, Module, Operation, Region, Type, ValueId, Values,
};
use tosaka_ir::op::{element_type, tensor_type};
use tosaka_ir::{self as ir, Number, OpKind};

use super::fault;
use super::parameters::{Parameters, Typed};
use crate::Attribute;

/// The typed op, and the type of its result.
pub(super) fn import(
    kind: OpKind,
    parameters: &Parameters,
) -> Result<(ir::Op, ir::TensorType), ir::Diagnostic> {
    let module = write(kind, parameters)?;
    let found = ir::verify(&module, &ir::VerifyOptions::default());
    if let Some(error) = found.into_iter().find(|found| found.severity == ir::Severity::Error) {
        return Err(error);
    }
    let (program, _) =
        ir::import(&module, &ir::ImportOptions::default()).map_err(|mut all| all.swap_remove(0))?;
    let node =
        program.graph.nodes().last().ok_or_else(|| fault(format!("{} was not imported", kind.name())))?;
    Ok((node.op.clone(), program.graph.ty(node.result()).clone()))
}

/// A function that takes the op's operands and returns its result, whose shape is left open.
fn write(kind: OpKind, parameters: &Parameters) -> Result<Module, ir::Diagnostic> {
    let (mut values, mut body) = (Values::default(), Block::default());
    let inputs: Vec<_> = parameters.operands.iter().map(|ty| tensor_type(ty)).collect();
    let result = Type::tensor(None, element_type(parameters.result));
    body.arguments = inputs.iter().map(|ty| values.add(ty.clone())).collect();

    let mut op = operation(kind.name(), &body.arguments, Attributes::new());
    for field in kind.fields() {
        let Some(typed) = parameters.typed(field)? else { continue };
        if field.is_operand {
            let (name, ty, dense) = constant(typed);
            let mut definition =
                operation(name, &[], [("values".into(), module::Attribute::Dense(dense))].into());
            definition.results.push(values.add(ty));
            op.operands.extend(definition.results.clone());
            body.operations.push(definition);
        } else {
            op.attributes.insert(field.name.into(), attribute(typed));
        }
    }
    op.results.push(values.add(result.clone()));
    let end = operation("func.return", &op.results, Attributes::new());
    body.operations.extend([op, end]);

    let ty = Type::Function(Arc::new(FunctionType { inputs, results: vec![result] }));
    let name = module::Attribute::String("main".into());
    let signature = [("function_type".into(), module::Attribute::Type(ty)), ("sym_name".into(), name)];
    let function = around(body, operation("func.func", &[], signature.into()));
    let top = Block { operations: vec![function], ..Default::default() };
    let root = around(top, operation("builtin.module", &[], Attributes::new()));
    Ok(Module { root, values, ..Default::default() })
}

fn attribute(typed: Typed) -> module::Attribute {
    use module::Attribute as Written;
    match typed {
        Typed::Elements(scalar, numbers) => match numbers[..] {
            [Number::Int(value)] => Written::Integer(value.into(), element_type(scalar)),
            [float] => Written::Float(float.to_f64(), element_type(scalar)),
            _ => Written::Array(element_type(scalar), numbers),
        },
        Typed::Type(scalar) => Written::Type(element_type(scalar)),
        Typed::Plain(Attribute::Bool(value)) => Written::Bool(value),
        Typed::Plain(Attribute::Int(value)) => Written::Integer(value.into(), Type::signless(64)),
        Typed::Plain(Attribute::Float(value)) => Written::Float(value, Type::Float(FloatType::F64)),
        Typed::Plain(Attribute::Ints(all)) => {
            Written::Array(Type::signless(64), all.into_iter().map(Number::Int).collect())
        }
        Typed::Plain(Attribute::Text(text)) => Written::String(text.into_bytes()),
    }
}

/// The op that defines a constant operand, the operand's type, and its values.
fn constant(typed: Typed) -> (&'static str, Type, Dense) {
    let extents = match typed {
        Typed::Elements(scalar, numbers) => {
            let stored = ir::Tensor::from_numbers(ir::TensorType::new(&[numbers.len()], scalar), numbers);
            let ty = tensor_type(stored.ty());
            return ("tosa.const", ty.clone(), Dense { ty, bytes: stored.stored_bytes().clone() });
        }
        Typed::Plain(Attribute::Ints(extents)) => extents,
        Typed::Plain(_) | Typed::Type(_) => Vec::new(),
    };
    let bytes = Arc::new(extents.iter().flat_map(|extent| extent.to_le_bytes()).collect());
    (
        "tosa.const_shape",
        Type::Shape(extents.len()),
        Dense { ty: Type::tensor(Some(vec![Some(extents.len())]), Type::Index), bytes },
    )
}

fn operation(name: &str, operands: &[ValueId], attributes: Attributes) -> Operation {
    Operation { name: name.into(), operands: operands.into(), attributes, ..Default::default() }
}

fn around(block: Block, parent: Operation) -> Operation {
    Operation { regions: vec![Region { blocks: vec![block] }], ..parent }
}
