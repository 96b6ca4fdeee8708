//! The names and quantization of a function's inputs and outputs.

use crate::Port;
use crate::module::{Attribute, Type};
use crate::op::storage::quantization_of;
use crate::op::text_of;
use crate::verify::symbols::Function;

pub(super) fn read(function: Function) -> (Vec<Port>, Vec<Port>) {
    (
        ports(function, &function.ty.inputs, "arg_attrs", "inputs"),
        ports(function, &function.ty.results, "res_attrs", "outputs"),
    )
}

/// A port's own `tosa.tensor_name` comes before its place in TensorFlow's list of names.
fn ports(function: Function, types: &[Type], own_key: &str, list_key: &str) -> Vec<Port> {
    let attributes = &function.operation.attributes;
    let own = |index: usize, key: &str| match attributes.get(own_key)? {
        Attribute::List(dictionaries) => entry(dictionaries.get(index)?, key),
        _ => None,
    };
    let list = attributes.get("tf.entry_function").and_then(|names| text_of(entry(names, list_key)?));
    let list = list.unwrap_or_default();
    let listed: Vec<&str> = list.split(',').map(str::trim).collect();
    let listed = |index: usize| (listed.len() == types.len()).then(|| listed[index].to_owned());
    let port = |(index, ty)| Port {
        name: own(index, Port::NAME_KEY)
            .and_then(text_of)
            .or_else(|| listed(index))
            .filter(|name| !name.is_empty()),
        signature_name: own(index, Port::SIGNATURE_KEY).and_then(path).filter(|name| !name.is_empty()),
        quantization: quantization_of(ty).cloned(),
        layer: None,
    };
    types.iter().enumerate().map(port).collect()
}

/// The keys and indices that lead to a tensor in a signature. There is nearly always just one key.
fn path(steps: &Attribute) -> Option<String> {
    let Attribute::List(steps) = steps else { return None };
    let step = |step: &Attribute| match step {
        Attribute::Integer(index, _) => Some(index.to_string()),
        key => text_of(key),
    };
    Some(steps.iter().map(step).collect::<Option<Vec<_>>>()?.join("/"))
}

fn entry<'a>(dictionary: &'a Attribute, key: &str) -> Option<&'a Attribute> {
    let Attribute::Dictionary(entries) = dictionary else { return None };
    entries.get(key)
}
