//! What the MLIR reader refuses, so that no file can exhaust the stack, the memory or the user's patience.

/// Spans are 32-bit offsets.
pub const FILE_BYTES: usize = u32::MAX as usize;

/// Regions, attributes, types and locations inside one another, counting through aliases.
pub const NESTING: usize = 128;

/// Axes of a tensor type.
pub const RANK: usize = 64;

/// What the uses of aliases may add up to, beyond [`ALIAS_BYTES_PER_FILE_BYTE`]. Aliases of aliases grow exponentially.
pub const ALIAS_BYTES: usize = 256 << 20;
pub const ALIAS_BYTES_PER_FILE_BYTE: usize = 16;

/// What the uses of bytecode's attributes and types may add up to, beyond [`BYTECODE_BYTES_PER_FILE_BYTE`].
pub const BYTECODE_BYTES: usize = 64 << 20;
pub const BYTECODE_BYTES_PER_FILE_BYTE: usize = 64;

/// Reading stops after this many errors.
pub const ERRORS: usize = 100;
