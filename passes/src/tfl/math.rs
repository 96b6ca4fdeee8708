//! The `f32` functions from which the kernels fill their tables.
//!
//! The standard library's methods call the host's C library, whose last bits vary. These are the same everywhere.

pub(super) fn exp(x: f32) -> f32 {
    libm::exp(x.into()) as f32
}

pub(super) fn ln(x: f32) -> f32 {
    libm::log(x.into()) as f32
}

pub(super) fn log2(x: f32) -> f32 {
    libm::log2(x.into()) as f32
}

/// Rounded step by step as in the GNU C library, which is not always the nearest float.
pub(super) fn tanh(x: f32) -> f32 {
    let magnitude = if x.abs() >= 1.0 {
        1.0 - 2.0 / (libm::expm1f(2.0 * x.abs()) + 2.0)
    } else {
        let fall = libm::expm1f(-2.0 * x.abs());
        -fall / (fall + 2.0)
    };
    magnitude.copysign(x)
}
