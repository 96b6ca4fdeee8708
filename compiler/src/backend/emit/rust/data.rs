//! Constant arrays.

use tosaka_ir::Tensor;

use super::expr::literal;
use super::{element_name, put};
use crate::backend::code::Type;
use crate::backend::emit::{READABLE_COUNT, alignment};
use crate::backend::link::Linked;
use crate::backend::{Options, Weights};

const BYTES_PER_LINE: usize = 256;

pub fn define_all(out: &mut String, linked: &Linked, options: &Options) {
    put!(out, "\n#[repr(C, align({}))]\npub struct Aligned<T>(T);\n", alignment(options.target));
    for (index, tensor) in linked.constants.iter().enumerate() {
        if let Weights::InSection(section) = &options.weights {
            put!(out, "#[unsafe(link_section = {section:?})]");
        }
        define(out, index, tensor);
    }
}

fn define(out: &mut String, index: usize, tensor: &Tensor) {
    let (element, count) = (tensor.element(), tensor.ty().count());
    if count <= READABLE_COUNT {
        let numbers: Vec<_> = tensor.numbers().map(|number| literal(Type::Scalar(element), number)).collect();
        let (element, numbers) = (element_name(element), numbers.join(", "));
        return put!(out, "pub static DATA_{index}: Aligned<[{element}; {count}]> = Aligned([{numbers}]);");
    }
    put!(out, "pub static DATA_{index}: Aligned<[u8; {}]> = Aligned(*b\"\\", tensor.ty().bytes());
    for line in tensor.to_bytes().chunks(BYTES_PER_LINE) {
        push_escaped(out, line);
        out.push_str("\\\n");
    }
    put!(out, "\");");
}

/// A space is escaped too, since one at the start of a continued line would be dropped.
fn push_escaped(out: &mut String, bytes: &[u8]) {
    for &byte in bytes {
        if byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\') {
            out.push(byte.into());
        } else {
            let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
            out.extend(['\\', 'x', digit(byte >> 4), digit(byte & 15)]);
        }
    }
}
