//! What a file holds, and folders for temporary ones.

pub mod kind;
pub mod scratch;
