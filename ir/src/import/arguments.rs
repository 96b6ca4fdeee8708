//! The shapes that the options give to the entry function's arguments, for work that comes before the import.

use super::ImportOptions;
use super::entry::{choose, innermost_module};
use super::inputs::static_inputs;
use crate::module::{Module, Operation, Type, ValueId};
use crate::verify::symbols::Symbols;
use crate::{Diagnostic, Shape};

/// Each argument of the entry function, with the shape that [`super::import`] will give it.
pub fn entry_arguments(
    module: &Module,
    options: &ImportOptions,
) -> Result<Vec<(ValueId, Shape)>, Diagnostic> {
    let function = choose(&Symbols::of(innermost_module(module)), options.function.as_deref())?;
    let types = static_inputs(function, options).0.into_iter().collect::<Result<Vec<_>, _>>()?;
    let arguments = function.blocks().first().map_or(&[][..], |entry| &entry.arguments);
    Ok(arguments.iter().copied().zip(types.into_iter().map(|ty| ty.shape)).collect())
}

/// Whether it is clear which function is the entry, if none is named.
pub fn has_default_entry(module: &Module) -> bool {
    choose(&Symbols::of(innermost_module(module)), None).is_ok()
}

/// Forgets the extents of every tensor that is not a constant, so that the inputs can have others.
pub fn open_shapes(module: &mut Module) {
    let open = |ty: &Type| match ty.as_tensor() {
        Some(tensor) => {
            Type::tensor(tensor.shape.as_ref().map(|dims| vec![None; dims.len()]), tensor.element.clone())
        }
        None => ty.clone(),
    };
    module.root.walk_mut(&mut |op| {
        let arguments =
            op.regions.iter().flat_map(|region| &region.blocks).flat_map(|block| &block.arguments);
        for &value in arguments.chain(op.results.iter().filter(|_| !op.operands.is_empty())) {
            module.values.set_type(value, open(module.values.ty(value)));
        }
        if let Some(function) = op.function_type_mut() {
            function.inputs.iter_mut().chain(&mut function.results).for_each(|ty| *ty = open(ty));
        }
    });
}

/// Writes those shapes into the entry function's signature.
pub fn specialize(module: &mut Module, options: &ImportOptions) -> Result<(), Diagnostic> {
    let (mut arguments, mut types) = (Vec::new(), Vec::new());
    for (argument, shape) in entry_arguments(module, options)? {
        module.values.set_shape(argument, Some(shape.into_iter().map(Some).collect()));
        arguments.push(argument);
        types.push(module.values.ty(argument).clone());
    }
    set_inputs(&mut module.root, &arguments, &types);
    Ok(())
}

/// Finds the function by its arguments, since values are unique in a module.
fn set_inputs(op: &mut Operation, arguments: &[ValueId], types: &[Type]) {
    for block in op.regions.iter_mut().flat_map(|region| &mut region.blocks) {
        if !arguments.is_empty() && block.arguments == arguments {
            return op.function_type_mut().into_iter().for_each(|ty| ty.inputs = types.into());
        }
        block.operations.iter_mut().for_each(|child| set_inputs(child, arguments, types));
    }
}
