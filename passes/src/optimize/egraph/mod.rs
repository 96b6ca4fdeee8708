//! The e-graph: its language, what it knows of each class, and a typed way to add to it.

mod analysis;
mod application;
mod builder;
mod changes;
mod estimate;
mod language;
mod pieces;

pub(crate) use analysis::{Context, Facts, Origin, describe_illegal};
pub(crate) use application::Application;
pub(crate) use builder::{Bind, Builder, Value};
pub(crate) use changes::Changes;
pub(crate) use estimate::{LACKING, Outline, may_beat};
pub(crate) use language::{Head, Term};
pub(crate) use pieces::Definition;

pub(crate) type EGraph = egg::EGraph<Term, Context>;
