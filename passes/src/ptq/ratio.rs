//! Signal-to-noise ratios.

/// The energy of a signal, and that of the errors in a copy of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ratio {
    count: f64,
    sum: f64,
    signal: f64,
    pub(super) noise: f64,
}

impl Ratio {
    pub fn add(&mut self, exact: f64, copy: f64) {
        if exact.is_finite() {
            // Integers would saturate where simulated floats are not finite.
            let error = if copy.is_finite() { copy - exact } else { 2.0 * exact };
            (self.count, self.sum) = (self.count + 1.0, self.sum + exact);
            self.signal += exact * exact;
            self.noise += error * error;
        }
    }

    pub fn noise_share(self) -> f64 {
        if self.noise == 0.0 { 0.0 } else { self.noise / self.signal }
    }

    pub fn decibels(self) -> f64 {
        decibels(self.noise_share())
    }

    /// The energy of what varies in the signal, since a constant offset tells nothing. One that hardly varies in the
    /// samples is still given a hundredth of its energy.
    pub(super) fn variation(self) -> f64 {
        (self.signal - self.sum * self.sum / self.count.max(1.0)).max(self.signal / 100.0)
    }

    /// The share of noise that precision is chosen by. It is no less than [`Self::noise_share`].
    pub fn share_of_variation(self) -> f64 {
        if self.signal == 0.0 { 0.0 } else { self.noise / self.variation() }
    }

    pub(super) fn energy(self) -> f64 {
        self.signal
    }
}

pub(super) fn decibels(noise_share: f64) -> f64 {
    -10.0 * libm::log10(noise_share)
}
