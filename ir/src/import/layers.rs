//! The names that a model gives the results of its ops, and keeping those results as outputs.

use super::body::{Binding, Target};
use super::ports::recorded_quantization;
use crate::module::{Operation, Type, Values};
use crate::op::storage::quantization_of;
use crate::{Port, Quantization, TensorName};

impl Target {
    pub fn keep_layer(&mut self, operation: &Operation, results: &[Binding], values: &Values) {
        // The ops inside a call have been kept already.
        if operation.name == "func.call" || (self.layers.is_none() && operation.origin.is_none()) {
            return;
        }
        let names = operation.origin.as_deref().map(names).unwrap_or_default();
        for (index, (&id, result)) in operation.results.iter().zip(results).enumerate() {
            let Binding::Value(value) = *result else { continue };
            let name = names.get(if names.len() == operation.results.len() { index } else { 0 });
            let name = name.filter(|name| !name.is_empty()).cloned();
            let quantization = quantization_of_result(operation, values.ty(id));
            self.named.extend(name.clone().map(|name| (name, (value, quantization.clone()))));
            if let Some(layers) = &mut self.layers {
                let layer = Some((operation.name.clone(), operation.location));
                layers.push((value, Port { name, quantization, layer, ..Port::default() }));
            }
        }
    }

    /// Converters give a layer's name to all of its ops, so the name stands for the last of their results.
    pub fn name_values(&mut self) {
        for (name, (value, quantization)) in std::mem::take(&mut self.named) {
            self.graph.name(value, &TensorName { name, quantization });
        }
    }

    /// Appends the layers to the graph's outputs, and to their `ports`.
    pub fn output_layers(&mut self, ports: &mut Vec<Port>) {
        let own = ports.len();
        for (value, mut port) in self.layers.take().unwrap_or_default() {
            if let Some(index) = self.graph.outputs[..own].iter().position(|&output| output == value) {
                port.name = port.name.or_else(|| ports[index].name.clone());
            }
            self.graph.outputs.push(value);
            ports.push(port);
        }
    }
}

/// No result depends on the attributes that record it, so faulty ones are passed over.
pub(super) fn quantization_of_result(operation: &Operation, ty: &Type) -> Option<Quantization> {
    let recorded = || recorded_quantization(ty, |key| operation.attributes.get(key)).ok()?;
    quantization_of(ty).cloned().or_else(recorded)
}

/// The names in the text of a location. A string before a colon is a file's, and one in angles is metadata.
pub(crate) fn names(origin: &str) -> Vec<String> {
    let (mut names, mut angles) = (Vec::new(), 0usize);
    // A quote inside a string is printed in hexadecimal, so quotes alternate.
    let mut parts = origin.split('"').peekable();
    while let (Some(between), Some(string)) = (parts.next(), parts.next()) {
        angles = (angles + between.matches('<').count()).saturating_sub(between.matches('>').count());
        if angles == 0 && !parts.peek().is_some_and(|after| after.starts_with(':')) {
            names.push(unescape(string));
        }
    }
    names
}

fn unescape(literal: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), literal);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = escape.get(if code.is_some() { 2 } else { 1 }..).unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
