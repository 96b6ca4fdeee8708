//! Rewriting: of modules by the [`upgrade`] and the [`MODULE_PASSES`], and of programs by equality saturation.

mod angle;
mod axis;
mod foreign;
mod module;
pub mod onnx;
mod optimize;
mod padding;
mod partition;
pub mod ptq;
mod rescales;
mod rules;
#[cfg(test)]
mod tests;
pub mod tfl;

pub use module::options::Settings;
pub use module::upgrade::upgrade;
pub use module::{MODULE_PASSES, ModulePass, quant};
pub use optimize::chip::{self, Chip};
pub use optimize::cost::{Applied, CostModel, CostTable, Operand, Step};
pub use optimize::explain::{Decision, Form, Outcome};
pub use optimize::external::{self, ExternalRule};
pub use optimize::report::{Report, Stop};
pub use optimize::{Optimized, Options, optimize, optimize_with};
pub use partition::partition;
pub use rescales::{insert_rescales, lacks_rescales};
pub use rules::float::own_rules as float_rules;
pub use rules::insert_rescales::rules as rescale_rules;
pub use rules::{Rule, Stage, rules};
