//! Finds the tensors whose precision the user sets by name.

use tosaka_ir::{self as ir, Value};
use tosaka_passes::ptq::{Changes, Plan};

use crate::diagnostic::Place;
use crate::{Diagnostic, Error, ErrorKind, Model, ProgramOptions, QuantizeOptions, Result, Severity};

impl Model {
    /// Gives the named tensors of the prepared `program` their precisions.
    pub(super) fn set_precisions(
        &self,
        program: &mut ir::Program,
        which: &ProgramOptions,
        options: &QuantizeOptions,
    ) -> Result<()> {
        if options.precisions.is_empty() {
            return Ok(());
        }
        let (layered, _) = self.float_program(&ProgramOptions { keep_layers: true, ..which.clone() })?;
        let layers = Vec::from_iter(
            layered.outputs.iter().filter_map(|port| Some((port.name.as_deref(), port.layer.as_ref()?.1))),
        );
        let plan = Plan::new(&program.graph, options.least_type());
        for (name, precision) in &options.precisions {
            let is_named =
                |&&(own, place): &&(Option<&str>, _)| own == Some(name) || self.is_written_as(place, name);
            let places = Vec::from_iter(layers.iter().filter(is_named).map(|&(_, place)| place));
            let last =
                places.iter().rev().find_map(|&place| Changes::stored_at(&program.graph, &plan, place));
            let edge = edge_named(program, name).filter(|&edge| program.graph.ty(edge).element.is_float());
            let Some(value) = edge.or(last) else {
                let known = layers.iter().filter_map(|&(name, _)| name);
                return Err(unknown(name, !places.is_empty(), ir::nearest(name, known)));
            };
            program.graph.precisions.insert(value, precision.scalar());
        }
        Ok(())
    }

    /// Whether `name` is the line of the op at `location`, or the `%name` that it defines.
    fn is_written_as(&self, location: ir::Location, name: &str) -> bool {
        let Some(Place::Line(line)) = self.source.locator()(location).map(|location| location.place) else {
            return false;
        };
        let defined = line.excerpt[line.marked.start..].split([' ', '=', ':', ',']).next();
        name == line.number.to_string() || name.starts_with('%') && defined == Some(name)
    }
}

fn edge_named(program: &ir::Program, name: &str) -> Option<Value> {
    let sides = [
        ("input", &program.inputs, program.graph.inputs()),
        ("output", &program.outputs, &program.graph.outputs[..]),
    ];
    sides.into_iter().find_map(|(side, ports, values)| {
        let is_named = |(index, port): (usize, &ir::Port)| {
            [&port.name, &port.signature_name].iter().any(|own| own.as_deref() == Some(name))
                || name == format!("{side} {index}")
        };
        ports.iter().enumerate().position(is_named).map(|index| values[index])
    })
}

fn unknown(name: &str, is_fused: bool, nearest: Option<&str>) -> Error {
    let (message, help) = match (is_fused, nearest) {
        (true, _) => (
            format!(
                "{name:?} has no precision of its own: it is no float, or it is computed together with the ops after it"
            ),
            "name the result of the last of those".into(),
        ),
        (false, Some(nearest)) => {
            (format!("no tensor is called {name:?}"), format!("did you mean {nearest:?}?"))
        }
        (false, None) => (
            format!("no tensor is called {name:?}"),
            "give a tensor's name, \"input N\" or \"output N\", or in MLIR its %name or its line".into(),
        ),
    };
    Error::of(
        ErrorKind::Options,
        vec![Diagnostic { help: Some(help), ..Diagnostic::new(Severity::Error, message) }],
    )
}
