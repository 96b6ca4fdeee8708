//! Reductions along an axis, and pools.

pub mod loops;
pub mod pool;
mod pool_loops;
pub mod reduce;
pub mod reducer;
