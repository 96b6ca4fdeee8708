//! Drops the elements of large constants, for text that people will read.

use super::{Attribute, Dense, ElementFormat, Module, Operation, Resource};

impl Module {
    /// Turns each `dense` of more than `limit` elements, other than a splat, into `dense_resource<__elided__>`.
    pub fn elide_constants(&mut self, limit: usize) {
        self.root.walk_mut(&mut |op: &mut Operation| {
            let attributes = op.attributes.values_mut().chain(op.properties.as_deref_mut());
            attributes.for_each(|attribute| elide(attribute, limit));
        });
    }
}

fn elide(attribute: &mut Attribute, limit: usize) {
    match attribute {
        Attribute::Dense(dense) if is_larger(dense, limit) => {
            let resource =
                Resource { key: "__elided__".into(), ty: dense.ty.clone(), blob: None, elements: None };
            *attribute = Attribute::Resource(Box::new(resource));
        }
        Attribute::List(items) => items.iter_mut().for_each(|item| elide(item, limit)),
        Attribute::Dictionary(entries) => entries.values_mut().for_each(|value| elide(value, limit)),
        _ => {}
    }
}

fn is_larger(dense: &Dense, limit: usize) -> bool {
    let format = dense.ty.as_tensor().and_then(|tensor| ElementFormat::of(&tensor.element));
    format.is_some_and(|format| {
        let mut elements = dense.bytes.chunks_exact(format.bytes());
        elements.len() > limit && elements.next().is_some_and(|first| elements.any(|other| other != first))
    })
}
