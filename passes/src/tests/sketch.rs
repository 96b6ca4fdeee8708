//! The builder of seeded random programs, which the integration tests use too.

pub(super) use fixtures::sketch::{INT8, INT16, Sketch, Types};
