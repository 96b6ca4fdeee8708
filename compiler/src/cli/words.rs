//! Numbers, lists and types as people read them.

use std::time::Duration;

pub use tosaka_ir::words::counted;
use tosaka_ir::words::joined;

use crate::TensorType;

pub fn duration(time: Duration) -> String {
    match time.as_nanos() {
        nanoseconds @ ..1000 => format!("{nanoseconds} ns"),
        nanoseconds @ ..1_000_000 => format!("{:.2} µs", nanoseconds as f64 / 1e3),
        nanoseconds @ ..1_000_000_000 => format!("{:.2} ms", nanoseconds as f64 / 1e6),
        _ => format!("{:.2} s", time.as_secs_f64()),
    }
}

pub fn join<T>(items: &[T], separator: &str, text: impl Fn(&T) -> String) -> String {
    joined(items.iter().map(text), separator)
}

/// As in `a, b and c`.
pub fn list(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// As in `1x96x96x3:int8`.
pub fn compact(ty: &TensorType) -> String {
    let separator = if ty.shape.is_empty() { "" } else { ":" };
    format!("{}{separator}{}", join(&ty.shape, "x", usize::to_string), ty.element)
}
