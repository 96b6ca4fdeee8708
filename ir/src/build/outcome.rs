//! The three ways in which a builder reports an op that cannot exist.

use std::ops::ControlFlow;

use crate::Value;

/// What an [`OpBuilder`](super::OpBuilder) returns for an op: its value `V`, or a failure.
///
/// This stands in for the standard library's unstable `Try`, so that each builder keeps its natural return type.
pub trait Outcome<V>: Sized {
    fn success(value: V) -> Self;

    fn failure(why: String) -> Self;

    /// Continues with the value, or breaks with the failure.
    fn branch(self) -> ControlFlow<Self, V>;
}

/// For an importer, which tells the user what is wrong with the model.
impl<V, E: From<String>> Outcome<V> for Result<V, E> {
    fn success(value: V) -> Self {
        Ok(value)
    }

    fn failure(why: String) -> Self {
        Err(why.into())
    }

    fn branch(self) -> ControlFlow<Self, V> {
        self.map_or_else(|error| ControlFlow::Break(Err(error)), ControlFlow::Continue)
    }
}

/// For a rewrite rule, which just does not apply.
impl<V> Outcome<V> for Option<V> {
    fn success(value: V) -> Self {
        Some(value)
    }

    fn failure(_: String) -> Self {
        None
    }

    fn branch(self) -> ControlFlow<Self, V> {
        self.map_or(ControlFlow::Break(None), ControlFlow::Continue)
    }
}

/// For a pass over a verified program, in which a failure is a bug.
impl Outcome<Value> for Value {
    fn success(value: Value) -> Self {
        value
    }

    fn failure(why: String) -> Self {
        panic!("a pass built an invalid op: {why}")
    }

    fn branch(self) -> ControlFlow<Self, Value> {
        ControlFlow::Continue(self)
    }
}

/// The `?` operator for any [`Outcome`].
macro_rules! attempt {
    ($outcome:expr) => {
        match $outcome.branch() {
            std::ops::ControlFlow::Continue(value) => value,
            std::ops::ControlFlow::Break(failure) => return failure,
        }
    };
}
pub(super) use attempt;
