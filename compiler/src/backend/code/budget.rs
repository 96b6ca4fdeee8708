//! What a kernel may spend to be quick.

/// Beyond this, larger bands save a microcontroller next to nothing.
const MODEST_BAND_BYTES: usize = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    /// Its shared loop is divided into this many.
    pub parts: usize,
    pub memory: MemoryPolicy,
    /// Whether kernels for other numbers of pixels read the same weights, whose layout then cannot depend on that.
    pub shares_weights: bool,
}

/// How freely a kernel may spend memory for speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryPolicy {
    /// Scratch memory is sized for the caches, and weights may be stored in larger forms.
    Ample,
    /// There are no caches to fill, and weights keep their size.
    Modest,
    /// As little scratch memory as will do, and weights keep their size.
    Least,
}

impl Budget {
    pub fn one_task(memory: MemoryPolicy) -> Self {
        Self { parts: 1, memory, shares_weights: false }
    }

    pub fn has_ample_memory(self) -> bool {
        self.memory == MemoryPolicy::Ample
    }

    /// What a band of rows may take in scratch memory, if `best` is quickest with caches.
    pub fn band_bytes(self, best: usize) -> usize {
        match self.memory {
            MemoryPolicy::Ample => best,
            MemoryPolicy::Modest => best.min(MODEST_BAND_BYTES),
            MemoryPolicy::Least => 0,
        }
    }
}
