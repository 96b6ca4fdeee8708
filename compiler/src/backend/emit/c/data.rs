//! Constant arrays.

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::expr::literal;
use super::{push_escaped, put, scalar_name};
use crate::backend::emit::READABLE_COUNT;
use crate::backend::view::ALIGNMENT;

const BYTES_PER_LINE: usize = 256;
const NUMBERS_PER_LINE: usize = 12;

/// The definition of an array that is aligned for any target, and its address.
pub fn byte_array(name: &str, bytes: &[u8]) -> (String, String) {
    let tensor = Tensor::from_bytes(TensorType::new(&[bytes.len()], Scalar::U8), bytes.to_vec());
    let mut out = String::new();
    let address = define(
        &mut out,
        name,
        &tensor,
        &format!(" __attribute__((aligned({ALIGNMENT})))"),
        true,
        Linkage::Static,
    );
    (out, address)
}

/// Who can see an array, and whether this is where its elements are.
#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    Static,
    Exported,
    Imported,
}

/// Defines or declares `name`, and returns the expression for its first element's address.
/// Wider elements can be written as bytes only if the target is known to be `little_endian`.
pub fn define(
    out: &mut String,
    name: &str,
    tensor: &Tensor,
    attributes: &str,
    little_endian: bool,
    linkage: Linkage,
) -> String {
    let (element, count, bytes) = (tensor.element(), tensor.ty().count(), tensor.ty().bytes());
    let (ty, as_numbers) =
        (scalar_name(element), count <= READABLE_COUNT || !(little_endian || element.bytes() == 1));
    let (declaration, address) = if as_numbers {
        (format!("const {ty} {name}[{count}]"), name.into())
    } else {
        // C++ shares no object of an unnamed type between files.
        let tag = if linkage == Linkage::Static { String::new() } else { format!("{name}_type ") };
        (
            format!("const union {tag}{{ char bytes[{}]; {ty} values[{count}]; }} {name}", bytes + 1),
            format!("{name}.values"),
        )
    };
    match linkage {
        Linkage::Static => put!(out, "static {declaration}{attributes} = {{"),
        Linkage::Exported => put!(out, "EXPORTED {declaration}{attributes} = {{"),
        Linkage::Imported => {
            put!(out, "extern {declaration}{attributes};");
            return address;
        }
    }
    if as_numbers {
        let numbers: Vec<String> = tensor.numbers().map(|number| literal(element, number)).collect();
        numbers.chunks(NUMBERS_PER_LINE).for_each(|line| put!(out, "  {},", line.join(", ")));
    } else {
        for line in tensor.to_bytes().chunks(BYTES_PER_LINE) {
            out.push('"');
            push_escaped(out, line);
            out.push_str("\"\n");
        }
    }
    put!(out, "}};");
    address
}
