//! The names and quantization of a function's inputs and outputs.

use crate::module::{Attribute, Type};
use crate::op::storage::{partial_of, quantization_of};
use crate::verify::symbols::Function;
use crate::{Diagnostic, Labels, Normalization, Port, Quantization};

pub(super) fn read(function: Function) -> Result<(Vec<Port>, Vec<Port>), Diagnostic> {
    Ok((
        ports(function, &function.ty.inputs, "arg_attrs", "inputs")?,
        ports(function, &function.ty.results, "res_attrs", "outputs")?,
    ))
}

/// A port's own `tosa.tensor_name` comes before its place in TensorFlow's list of names.
fn ports(function: Function, types: &[Type], own_key: &str, list_key: &str) -> Result<Vec<Port>, Diagnostic> {
    let attributes = &function.operation.attributes;
    let own = |index: usize, key: &str| match attributes.get(own_key)? {
        Attribute::List(dictionaries) => entry(dictionaries.get(index)?, key),
        _ => None,
    };
    let list = attributes.get("tf.entry_function").and_then(|names| entry(names, list_key)?.text());
    let list = list.unwrap_or_default();
    let listed: Vec<&str> = list.split(',').map(str::trim).collect();
    let listed = |index: usize| (listed.len() == types.len()).then(|| listed[index].to_owned());
    let port = |(index, ty)| {
        let error = |why: String| {
            let side = list_key.trim_end_matches('s');
            Diagnostic::error(function.operation.location, format!("{side} {index}: {why}"))
        };
        let recorded = recorded_quantization(ty, |key| own(index, key)).map_err(error)?;
        Ok(Port {
            name: own(index, Port::NAME_KEY)
                .and_then(Attribute::text)
                .or_else(|| listed(index))
                .filter(|name| !name.is_empty()),
            signature_name: own(index, Port::SIGNATURE_KEY).and_then(path).filter(|name| !name.is_empty()),
            quantization: quantization_of(ty).cloned().or(recorded),
            layer: None,
            dim_names: match own(index, Port::DIM_NAMES_KEY) {
                Some(Attribute::List(names)) => {
                    names.iter().map(|name| name.text().unwrap_or_default()).collect()
                }
                _ => Vec::new(),
            },
            normalization: normalization(|key| own(index, key)).map_err(error)?,
            labels: labels(|key| own(index, key)).map_err(error)?,
        })
    };
    types.iter().enumerate().map(port).collect()
}

/// What the attributes of a plain integer say of its scale.
pub(super) fn recorded_quantization<'a>(
    ty: &Type,
    own: impl Fn(&str) -> Option<&'a Attribute>,
) -> Result<Option<Quantization>, String> {
    let keys = [Port::SCALES_KEY, Port::ZERO_POINTS_KEY, Port::AXIS_KEY];
    let [scales, zero_points, axis] = keys.map(own);
    if scales.or(zero_points).or(axis).is_none() {
        return Ok(None);
    }
    let read = || {
        let (Attribute::Array(_, scales), Attribute::Array(_, zero_points)) = (scales?, zero_points?) else {
            return None;
        };
        let axis = match axis {
            Some(&Attribute::Integer(axis, _)) => Some(usize::try_from(axis).ok()?),
            Some(_) => return None,
            None => None,
        };
        let (ty, scales): (_, Vec<_>) =
            (partial_of(ty).ok()?, scales.iter().map(|scale| scale.to_f64()).collect());
        let zero_points: Vec<_> = zero_points.iter().map(|zero| zero.to_i64()).collect();
        let count = axis.map_or(Some(1), |axis| *ty.shape.as_ref()?.get(axis)?)?;
        let is_sound = !ty.element.is_float()
            && [scales.len(), zero_points.len()] == [count; 2]
            && scales.iter().all(|scale| scale.is_finite() && *scale > 0.0);
        is_sound.then_some(Quantization { scales, zero_points, axis })
    };
    read().map(Some).ok_or_else(|| {
        let [scales, zero_points, axis] = keys;
        format!(
            "'{scales}' and '{zero_points}' must be arrays with one positive scale and one zero point, \
             or one of each for every index of '{axis}', on a tensor of integers"
        )
    })
}

fn normalization<'a>(own: impl Fn(&str) -> Option<&'a Attribute>) -> Result<Option<Normalization>, String> {
    let [mean, deviation] = [Port::MEAN_KEY, Port::DEVIATION_KEY];
    let numbers = |key| match own(key)? {
        Attribute::Array(_, numbers) => Some(numbers.iter().map(|number| number.to_f64()).collect()),
        _ => Some(Vec::new()),
    };
    match (numbers(mean), numbers(deviation)) {
        (None, None) => Ok(None),
        (means, deviations) => Normalization::new(means.unwrap_or_default(), deviations.unwrap_or_default())
            .map(Some)
            .ok_or_else(|| {
                format!("'{mean}' and '{deviation}' must be arrays of one length, the second positive")
            }),
    }
}

fn labels<'a>(own: impl Fn(&str) -> Option<&'a Attribute>) -> Result<Option<Labels>, String> {
    let keys = [Port::AXIS_LABELS_KEY, Port::VALUE_LABELS_KEY];
    let Some((key, list)) = keys.into_iter().find_map(|key| Some((key, own(key)?))) else { return Ok(None) };
    let names = match list {
        Attribute::List(names) if !names.is_empty() => names.iter().map(Attribute::text).collect(),
        _ => None,
    };
    let names = names.ok_or_else(|| format!("'{key}' must be a list of strings"))?;
    Ok(Some(Labels { names, of_values: key == Port::VALUE_LABELS_KEY }))
}

/// The keys and indices that lead to a tensor in a signature. There is nearly always just one key.
fn path(steps: &Attribute) -> Option<String> {
    let Attribute::List(steps) = steps else { return None };
    let step = |step: &Attribute| match step {
        Attribute::Integer(index, _) => Some(index.to_string()),
        key => key.text(),
    };
    Some(steps.iter().map(step).collect::<Option<Vec<_>>>()?.join("/"))
}

fn entry<'a>(dictionary: &'a Attribute, key: &str) -> Option<&'a Attribute> {
    let Attribute::Dictionary(entries) = dictionary else { return None };
    entries.get(key)
}
