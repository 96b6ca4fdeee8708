//! What one look at a whole block tells of each value.
//!
//! A pattern sees a few ops at a time, so a rule that works along a chain would need an iteration for each op.
//! With these facts it rewrites every op of the chain in the same iteration.

mod arrangement;
pub(crate) mod axes;
mod demand;
mod lookup;
pub(crate) mod part;
mod predictable;
mod region;

pub(crate) use arrangement::{Arrangement, arrangements, native_orders};
pub(crate) use demand::demands;
pub(crate) use lookup::{Lookup, every_value, lookups};
pub(crate) use predictable::evaluate_predictably;
pub(crate) use region::{Indices, Region, Run};
