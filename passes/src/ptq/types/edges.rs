//! The types of the model's inputs and outputs.

use tosaka_ir::{Graph, OpBuilder, Port, Scalar, Value};

use super::Typer;

/// What the inputs and outputs that were floats become.
#[derive(Clone, Copy)]
pub enum Edges<'a> {
    /// Integers, with their scales in their ports.
    Integer,
    /// Floats of the types that they have in this graph.
    Float(&'a Graph),
}

impl Edges<'_> {
    pub(super) fn float(self, edge: impl Fn(&Graph) -> Value) -> Option<Scalar> {
        match self {
            Self::Integer => None,
            Self::Float(graph) => Some(graph.ty(edge(graph)).element),
        }
    }
}

impl Typer<'_> {
    pub(super) fn input(&mut self, input: Value, port: &mut Port, float: Option<Scalar>) {
        let ty = self.g.source.ty(input);
        match (self.scales.at_edge(input), float) {
            (Some((encoding, Scalar::I32)), None) => {
                // Small features may stand beside large ones, and the caller saturates what is out of range.
                let encoding = encoding.map(encoding.range, |scale, zero| (scale / 32.0, zero));
                port.quantization = Some((&encoding).into());
                let stored = self.g.graph.add_input(ty.with_element(Scalar::I32));
                let real = self.dequantize(stored, encoding);
                self.g.define(input, real);
            }
            (Some((encoding, element)), None) => {
                port.quantization = Some(encoding.into());
                let stored = self.g.graph.add_input(ty.with_element(element));
                self.define_stored(input, stored);
            }
            _ => {
                let twin = self.g.graph.add_input(ty.with_element(float.unwrap_or(ty.element)));
                let twin = self.g.cast(twin, ty.element);
                self.store(input, twin);
            }
        }
    }

    pub(super) fn output(&mut self, output: Value, port: &mut Port, float: Option<Scalar>) -> Value {
        if let (Some((stored, encoding)), None) = (self.stored(output), float) {
            port.quantization = Some((&encoding).into());
            return stored;
        }
        let twin = self.g.twin(output);
        if let (Some((encoding, element)), None) = (self.scales.at_edge(output), float) {
            port.quantization = Some(encoding.into());
            return self.quantize(twin, encoding.clone(), element);
        }
        self.g.cast(twin, float.unwrap_or(self.g.graph.ty(twin).element))
    }
}
