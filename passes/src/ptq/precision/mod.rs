//! Mixed precision. A [`Simulation`] measures what each rounding costs at the outputs, [`choose`] spends time where
//! it buys the most accuracy, and [`Changes::apply`] writes that into the float program.

mod blame;
mod changes;
mod choice;
mod effects;
mod indices;
mod shares;
mod simulation;
mod smoothing;
mod time;

pub use blame::Blame;
pub use changes::Changes;
pub use choice::{Aim, choose};
pub use effects::{Effects, Simulate};
pub use simulation::Simulation;
