//! When each buffer is live, and where it lies in the arena.

mod lifetime;
pub mod liveness;
pub mod map;
pub mod place;
mod search;
