//! What one round of tuning hands to measurement.

use std::rc::Rc;

use tosaka_ir as ir;
use tosaka_passes::ptq::{Calibrated, Parts, Plan};

use super::engine::Engine;

/// One choice of precisions, calibrated.
pub(super) struct Attempt {
    /// Before calibration.
    pub program: ir::Program,
    pub plan: Plan,
    pub reference: Rc<Reference>,
    pub calibrated: Calibrated,
    pub parts: Parts,
}

/// The float program with its observed tensors as further outputs.
pub(super) struct Reference {
    pub probe: ir::Program,
    pub engine: Engine,
}
