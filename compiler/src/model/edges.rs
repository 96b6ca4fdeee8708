//! Gives a model the inputs and outputs that the options ask for.

use std::borrow::Cow;

use tosaka_ir as ir;

use super::legalize::foreign_dialect;
use crate::large_stack::on_large_stack;
use crate::{Model, ProgramOptions, Result};

impl Model {
    /// The changed model, and the options that go with it.
    pub(super) fn with_edges(&self, options: &ProgramOptions) -> Result<(Cow<'_, Self>, ProgramOptions)> {
        let (mut model, mut options) = (self.cut(options)?, options.clone());
        let types = ir::entry_input_types(&model.module, options.function.as_deref()).unwrap_or_default();
        let declared: Vec<_> =
            types.iter().map(|ty| ty.as_tensor().and_then(|ty| ty.shape.as_ref())).collect();
        let differs = |(given, dims): (&Option<Vec<usize>>, &Option<&Vec<Option<usize>>>)| {
            let Some((given, dims)) = given.as_ref().zip(*dims) else { return false };
            given.iter().zip(dims).any(|(&given, dim)| dim.is_some_and(|dim| dim != given))
        };
        // As in LiteRT, every other shape then follows from those of the inputs.
        if options.input_shapes.iter().zip(&declared).any(differs)
            && foreign_dialect(&model.module) == Some("tfl")
        {
            options.input_shapes.resize(declared.len().max(options.input_shapes.len()), None);
            for (given, dims) in
                options.input_shapes.iter_mut().zip(declared).filter(|(given, _)| given.is_none())
            {
                *given = dims.and_then(|dims| dims.iter().copied().collect());
            }
            ir::open_shapes(&mut model.to_mut().module);
        }
        Ok((model, options))
    }

    fn cut(&self, options: &ProgramOptions) -> Result<Cow<'_, Self>> {
        let ProgramOptions { inputs, outputs, integer_io, function, .. } = options;
        if !options.moves_edges() {
            return Ok(Cow::Borrowed(self));
        }
        on_large_stack(|| {
            let alias = &|op: &ir::module::Operation| self.source.result_name(op.location);
            let (mut model, cut) =
                (self.clone(), ir::Cut { inputs, outputs, integer_edges: *integer_io, alias });
            ir::cut(&mut model.module, function.as_deref(), &cut)
                .map_err(|error| self.source.error(vec![error]))?;
            Ok(Cow::Owned(model))
        })
    }

    /// The types are as written, but for the extents that are set by name.
    /// A list is empty where [`Model::program`] has an error to report.
    pub(super) fn declared_inputs(&self, options: &ProgramOptions) -> (Vec<ir::module::Type>, Vec<ir::Port>) {
        let (Ok(model), function) = (self.cut(options), options.function.as_deref()) else {
            return Default::default();
        };
        let mut types = ir::entry_input_types(&model.module, function).unwrap_or_default();
        let ports = ir::entry_input_ports(&model.module, function).unwrap_or_default();
        for (ty, port) in types.iter_mut().zip(&ports) {
            let Some(mut tensor) = ty.as_tensor().cloned() else { continue };
            ir::set_named_extents(tensor.shape.iter_mut().flatten(), &port.dim_names, &options.dims);
            *ty = ir::module::Type::tensor(tensor.shape, tensor.element);
        }
        (types, ports)
    }
}

impl ProgramOptions {
    pub(super) fn moves_edges(&self) -> bool {
        !self.inputs.is_empty() || !self.outputs.is_empty() || self.integer_io
    }
}
