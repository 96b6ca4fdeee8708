//! The static types of the entry function's inputs.

use std::collections::HashMap;

use super::ImportOptions;
use crate::infer::PartialType;
use crate::module::{Dim, Type};
use crate::op::Refusal;
use crate::op::storage::stored_partial_of;
use crate::verify::symbols::Function;
use crate::{Diagnostic, Location, Severity, TensorType};

/// The type of each input or the reason why it has none, and a note if a batch was assumed.
pub(super) fn static_inputs(
    function: Function,
    options: &ImportOptions,
) -> (Vec<Result<TensorType, Diagnostic>>, Vec<Diagnostic>) {
    let error = |why| Diagnostic::error(function.operation.location, why);
    let (inputs, given) = (&function.ty.inputs, &options.input_shapes);
    let mut names: Vec<_> = super::ports::read(function)
        .into_iter()
        .flat_map(|ports| ports.0)
        .map(|port| port.dim_names)
        .collect();
    names.resize(inputs.len(), Vec::new());
    let mut extents = Extents::new(options, &names);
    let mut types: Vec<_> = (0..inputs.len())
        .map(|index| {
            extents.settle(&inputs[index], index, &names[index]).map_err(|refusal| {
                let (Refusal::Invalid(why) | Refusal::Unsupported(why)) = refusal;
                error(format!("input {index}: {why}"))
            })
        })
        .collect();
    if given.iter().skip(inputs.len()).any(Option::is_some) {
        let message =
            format!("{} input shapes were given, but the model has {} inputs", given.len(), inputs.len());
        types.push(Err(error(message)));
    }
    let mut known: Vec<&String> = names.iter().flatten().filter(|name| !name.is_empty()).collect();
    known.sort();
    known.dedup();
    if let Some((name, _)) = options.dims.iter().find(|(name, _)| !known.contains(&name)) {
        let help = if known.is_empty() {
            "it names none; use --input-shape".into()
        } else {
            format!("it has {known:?}")
        };
        types.push(Err(error(format!("no input of the model has an extent named {name:?}")).with_help(help)));
    }
    let note = "the batch size is open, so 1 is used; --batch sets another";
    (
        types,
        Vec::from_iter(
            extents.assumed_batch.then(|| Diagnostic::new(Severity::Note, Location::Unknown, note)),
        ),
    )
}

/// Gives each open extent of a shape the last value that `set` has for its name.
pub fn set_named_extents<'a>(
    shape: impl Iterator<Item = &'a mut Dim>,
    names: &[String],
    set: &[(String, usize)],
) {
    for (dim, name) in shape.zip(names).filter(|(_, name)| !name.is_empty()) {
        *dim = dim.or(set.iter().rfind(|(set, _)| set == name).map(|&(_, extent)| extent));
    }
}

struct Extents<'a> {
    options: &'a ImportOptions,
    named: HashMap<&'a str, usize>,
    /// The names of leading extents, which are the batch wherever else they stand.
    leading: Vec<&'a str>,
    assumed_batch: bool,
}

impl<'a> Extents<'a> {
    /// A shape that is given for one input also settles the extents of the same names in the others.
    fn new(options: &'a ImportOptions, names: &'a [Vec<String>]) -> Self {
        let given = names
            .iter()
            .zip(&options.input_shapes)
            .flat_map(|(names, shape)| names.iter().zip(shape.iter().flatten()));
        let all = given.chain(options.dims.iter().map(|(name, extent)| (name, extent)));
        let named = all.map(|(name, &extent)| (&name[..], extent)).collect();
        let leading = names.iter().filter_map(|names| Some(&names.first()?[..])).collect();
        Self { options, named, leading, assumed_batch: false }
    }

    fn settle(&mut self, ty: &Type, index: usize, names: &[String]) -> Result<TensorType, Refusal> {
        let name = |axis: usize| names.get(axis).map(String::as_str).filter(|name| !name.is_empty());
        let mut known = stored_partial_of(ty)?;
        set_named_extents(known.shape.iter_mut().flatten(), names, &self.options.dims);
        let declared = known.clone();
        if let Some(Some(shape)) = self.options.input_shapes.get(index) {
            let given = PartialType::from(&TensorType::new(shape, declared.element));
            known = given.expect_compatible("the given shape", "the model", &declared)?;
        }
        for (axis, dim) in known.shape.iter_mut().flatten().enumerate() {
            *dim = dim.or_else(|| self.open_extent(axis, name(axis)));
        }
        known.check_limits()?;
        let open = known.shape.iter().flatten().position(Option::is_none).and_then(name);
        let by_name =
            open.map(|name| format!(", or with --dim {}=N", name.escape_debug())).unwrap_or_default();
        Ok(known.to_static().ok_or_else(|| {
            format!("the shape of {declared} is not known; give it with --input-shape{by_name}")
        })?)
    }

    fn open_extent(&mut self, axis: usize, name: Option<&str>) -> Dim {
        let is_batch = axis == 0 || name.is_some_and(|name| self.leading.contains(&name));
        name.and_then(|name| self.named.get(name).copied()).or_else(|| {
            self.assumed_batch |= is_batch && self.options.batch.is_none();
            is_batch.then_some(self.options.batch.unwrap_or(1))
        })
    }
}
