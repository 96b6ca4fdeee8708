//! Prints a linked model as C.

mod cpu;
mod data;
mod dispatch;
mod entry;
mod expr;
mod function;
mod header;
mod prelude;
mod source;
mod weights;

use std::array;
use std::sync::LazyLock;

pub use data::byte_array;
pub use source::selector;
use tosaka_ir::Scalar;
pub use weights::Placed;

use super::{File, Harness, Printed, banner, put};
use crate::backend::Options;
use crate::backend::code::machine_type;
use crate::backend::variants::Lowered;

pub fn print(model: &Lowered) -> Printed {
    let weights = Placed::new(model);
    let (source, timed_entry) = source::source(model, &weights);
    let mut files = vec![(format!("{}.c", model.options.name), source.into())];
    files.extend(companions(model, &weights));
    let weight_bytes = weights.bytes();
    files.extend(weights.own_file());
    Printed { files, weight_bytes, harness: Harness { files: Vec::new(), timed_entry } }
}

/// The header, and with threads the default pool, in whose text `$` and `@` stand for the model's prefixes.
pub fn companions(model: &Lowered, weights: &Placed) -> Vec<File> {
    let Options { name, target, threads, .. } = &model.options;
    let header = (format!("{name}.h"), header::header(model, weights).into());
    let pool = [("c", include_str!("pool.c")), ("h", include_str!("pool.h"))].map(|(extension, text)| {
        let text = text.replace('$', name).replace('@', &name.to_uppercase());
        (format!("{name}_pool.{extension}"), (banner(*target) + &text).into())
    });
    [header].into_iter().chain(pool.into_iter().filter(|_| threads.is_some())).collect()
}

/// Spells out the `$` in a target's own names. The added `_isa` prevents a clash with a model whose name is longer:
/// without it, models `a` and `a_add` could both define `a_add_dot`.
fn target_names(text: &str, name: &str) -> String {
    text.replace('$', &format!("{name}_isa"))
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match machine_type(scalar) {
        Scalar::I8 => "int8_t",
        Scalar::I16 => "int16_t",
        Scalar::I32 => "int32_t",
        Scalar::U8 => "uint8_t",
        Scalar::U16 => "uint16_t",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
        _ => "int64_t",
    }
}

/// How each byte is written in a string literal, and the length of that.
type Escapes = [([u8; 4], usize); 256];

/// Where no digit follows, and where one does.
static ESCAPES: LazyLock<[Escapes; 2]> = LazyLock::new(|| {
    [false, true].map(|digit_follows| {
        array::from_fn(|byte| {
            let text = match byte as u8 {
                // A question mark could start a trigraph.
                plain @ b' '..=b'~' if !b"\"\\?".contains(&plain) => char::from(plain).to_string(),
                _ if digit_follows => format!("\\{byte:03o}"),
                _ => format!("\\{byte:o}"),
            };
            (array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0)), text.len())
        })
    })
});

/// The body of a string literal that holds `bytes`, whatever they are. Weights make branches unpredictable, so it has none.
fn push_escaped(out: &mut String, bytes: &[u8]) {
    let (mut text, mut end, escapes) = (vec![0; 4 * bytes.len()], 0, &*ESCAPES);
    for (&byte, next) in bytes.iter().zip(bytes.iter().skip(1).chain(&[0])) {
        let (escape, length) = &escapes[usize::from(matches!(next, b'0'..=b'7'))][usize::from(byte)];
        text[end..end + 4].copy_from_slice(escape);
        end += length;
    }
    out.push_str(str::from_utf8(&text[..end]).expect("escapes are ASCII"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_short_unless_a_digit_follows() {
        let mut out = String::new();
        push_escaped(&mut out, b"a\0b\x007\xff\"??/\n");
        assert_eq!(out, r"a\0b\0007\377\42\77\77/\12");
    }
}
