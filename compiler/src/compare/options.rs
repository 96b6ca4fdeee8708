//! How a comparison is run, and what it lets pass.

use crate::{BuildOptions, Error, ErrorKind, Result, Target, Tensor};

/// The choices of [`Program::compare`](crate::Program::compare).
///
/// An output that is not equal is [near](crate::Verdict::Near) if a threshold applies to it, and it meets all that do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareOptions {
    /// Chooses the inputs where there are no samples. The default is 0.
    pub seed: u64,
    /// How many such inputs there are. The default is 64.
    pub count: usize,
    /// The right class for each row of the samples' outputs, as integers.
    pub labels: Option<Tensor>,
    /// Floats are equal if `|a - b| <= tolerance * (|a| + m)`, where `m` is the tensor's median magnitude in A.
    /// The default is 1e-4, or 1e-2 where one is an `f16`.
    pub tolerance: Option<f64>,
    /// The threshold for [`Distance::signal_to_noise_db`](crate::Distance::signal_to_noise_db). It does not apply to
    /// classes and booleans.
    pub min_snr_db: Option<f64>,
    /// That for [`Distance::max_steps`](crate::Distance::max_steps). Nor does this.
    pub max_steps: Option<f64>,
    /// That for [`Distance::max_difference`](crate::Distance::max_difference). Nor does this.
    pub max_difference: Option<f64>,
    /// That for [`OutputComparison::top1_agreement`](crate::OutputComparison::top1_agreement), from 0 to 1.
    pub min_agreement: Option<f64>,
    /// Uses the reference interpreter.
    pub interpret: bool,
    /// One that [this machine runs](Target::runs_here). The default is its best, or the interpreter if it has no C compiler.
    pub target: Option<Target>,
    /// How the programs are built.
    pub build: BuildOptions,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            count: 64,
            labels: None,
            tolerance: None,
            min_snr_db: None,
            max_steps: None,
            max_difference: None,
            min_agreement: None,
            interpret: false,
            target: None,
            build: BuildOptions::default(),
        }
    }
}

impl CompareOptions {
    pub(super) fn check(&self, has_samples: bool) -> Result<()> {
        let mut bounds = [self.tolerance, self.max_steps, self.max_difference].into_iter().flatten();
        let message = if bounds.any(|bound| !bound.is_finite() || bound < 0.0) {
            "a tolerance or a greatest difference must be a finite number, and not negative".into()
        } else if self.min_snr_db.is_some_and(|ratio| !ratio.is_finite()) {
            "the least signal-to-noise ratio must be a finite number".into()
        } else if self.min_agreement.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
            "the least agreement must be a share from 0 to 1".into()
        } else if !has_samples && self.count == 0 {
            "the count of inputs must be at least 1".into()
        } else if !has_samples && self.labels.is_some() {
            "there are labels, but no samples".into()
        } else if let Some(target) = self.target.filter(|target| !self.interpret && !target.runs_here()) {
            format!("models are compared on this machine, which cannot run {target} code")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Options, message))
    }
}
