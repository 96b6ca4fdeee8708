//! The largest programs that tosaka takes. Each limit is above any real model.

/// Axes in a tensor. TOSA's own levels stop at 6.
pub const MAX_RANK: usize = 16;

/// Elements in a tensor, so that every index fits in an `i32`.
pub const MAX_ELEMENTS: usize = i32::MAX as usize;

/// Multipliers in one rescale. They are stored one by one, even when the text has a splat.
pub const MAX_CHANNELS: usize = 1 << 20;

/// Calls and regions inside one another.
pub const MAX_NESTING: usize = 64;

/// Ops once every call is inlined, which a few lines of text can make exponentially many.
pub const MAX_OPS: usize = 1 << 21;

/// This many operands and results count as one more op, so that wide ops cannot get around [`MAX_OPS`].
pub const VALUES_PER_OP: usize = 8;

/// The shifts that a rescale allows.
pub const MIN_SHIFT: i64 = 2;
pub const MAX_SHIFT: i64 = 62;
