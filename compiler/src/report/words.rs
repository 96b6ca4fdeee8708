//! Numbers, shapes and names as the page writes them.

use std::fmt::Display;
use std::time::Duration;

use tosaka_ir::TensorType;
pub use tosaka_ir::words::joined;
use tosaka_ir::words::plural;

use super::html::is_invisible;

/// How much of a name from the model is shown where there is room.
const NAME_WIDTH: usize = 200;

/// As in `1,234,567`.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        text.extend((index > 0 && (digits.len() - index).is_multiple_of(3)).then_some(','));
        text.push(digit);
    }
    text
}

/// As in `1 byte` and `1,024 bytes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {}", grouped(count), plural(count, noun))
}

/// As in `96 B` and `1.5 KiB`.
pub fn rounded_bytes(bytes: usize) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|&(unit, _)| bytes >= unit) {
        Some((unit, name)) => format!("{} {name}", (bytes as f64 / unit as f64 * 100.0).round() / 100.0),
        None => format!("{bytes} B"),
    }
}

/// One unit for all, so that a column of them can be compared by eye.
pub fn microseconds(time: Duration) -> String {
    format!("{}.{:02}", grouped(time.as_micros()), time.as_nanos() % 1000 / 10)
}

/// As in `1x96x96x3`.
pub fn extents(ty: &TensorType) -> String {
    if ty.shape.is_empty() { "scalar".into() } else { joined(&ty.shape, "x") }
}

/// As in `1x96x96x3 i8`.
pub fn shape(ty: &TensorType) -> String {
    format!("{} {}", extents(ty), ty.element)
}

/// The first of `items` with commas between them, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let first = joined(items.by_ref().take(most), ", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {} more", grouped(more)),
    }
}

pub fn name(name: &str) -> String {
    shortened(name, NAME_WIDTH)
}

/// What fits into so many `columns` of a monospaced font.
pub fn shortened(text: &str, columns: usize) -> String {
    if width(text) <= columns {
        return text.into();
    }
    let mut used = 1;
    let fits = |&character: &char| {
        used += character_width(character);
        used <= columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// In columns of a monospaced font, at most.
pub fn width(text: &str) -> usize {
    text.chars().map(character_width).sum()
}

fn character_width(character: char) -> usize {
    match character {
        _ if is_invisible(character) => character.escape_default().len(),
        '\0'..'\u{530}' | '…' => 1,
        _ => 2,
    }
}
