//! Changes element types throughout a module, where the stored bits stay the same.

use tosaka_ir::module::{Attribute, Module, Type};

use super::edit::with_element;

/// Gives every tensor the element type that `convert` has for its own, in values, signatures and constants.
pub(crate) fn retype(module: &mut Module, convert: fn(&Type) -> Option<Type>) {
    let tensor = |ty: &Type| Some(with_element(ty, convert(&ty.as_tensor()?.element)?));
    for value in module.values.ids() {
        if let Some(ty) = tensor(module.values.ty(value)) {
            module.values.set_type(value, ty);
        }
    }
    let update = |ty: &mut Type| {
        if let Some(new) = tensor(ty) {
            *ty = new;
        }
    };
    module.root.walk_mut(&mut |op| {
        if let Some(signature) = op.function_type_mut() {
            signature.inputs.iter_mut().chain(&mut signature.results).for_each(update);
        }
        // The constant of a quantized tensor has its storage type, which must stay.
        let result = op.results.first().and_then(|&result| module.values.ty(result).as_tensor());
        let result = result.map(|tensor| &tensor.element);
        let follows = |ty: &Type| {
            let new = ty.as_tensor().and_then(|tensor| convert(&tensor.element));
            result.is_none() || new.as_ref() == result
        };
        let is_variable = op.name == "tosa.variable";
        for (key, attribute) in &mut op.attributes {
            let holds_elements = matches!(key.as_str(), "values" | "value" | "initial_value");
            match attribute {
                Attribute::Dense(dense) if holds_elements && follows(&dense.ty) => update(&mut dense.ty),
                Attribute::Resource(resource) if holds_elements && follows(&resource.ty) => {
                    update(&mut resource.ty);
                    resource.elements.iter_mut().for_each(|dense| update(&mut dense.ty));
                }
                Attribute::Type(ty) if is_variable && key == "type" => {
                    *ty = convert(ty).unwrap_or(ty.clone())
                }
                _ => {}
            }
        }
    });
}
