use core::arch::x86_64::{__cpuid_count, _xgetbv};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// Where CPUID reports an extension, and the bits of XCR0 with which the system saves its registers.
pub struct Feature {
    leaf: [u32; 2],
    register: usize,
    bit: u32,
    saved: u64,
}

const YMM: u64 = 0x06;
const ZMM: u64 = 0xE6;
const XGETBV: Feature = Feature { leaf: [1, 0], register: 2, bit: 27, saved: 0 };
pub const FMA: Feature = Feature { leaf: [1, 0], register: 2, bit: 12, saved: YMM };
pub const AVX2: Feature = Feature { leaf: [7, 0], register: 1, bit: 5, saved: YMM };
pub const AVXVNNI: Feature = Feature { leaf: [7, 1], register: 0, bit: 4, saved: YMM };
pub const AVX512F: Feature = Feature { leaf: [7, 0], register: 1, bit: 16, saved: ZMM };
pub const AVX512DQ: Feature = Feature { leaf: [7, 0], register: 1, bit: 17, saved: ZMM };
pub const AVX512BW: Feature = Feature { leaf: [7, 0], register: 1, bit: 30, saved: ZMM };
pub const AVX512VL: Feature = Feature { leaf: [7, 0], register: 1, bit: 31, saved: ZMM };
pub const AVX512VNNI: Feature = Feature { leaf: [7, 0], register: 2, bit: 11, saved: ZMM };
pub const AMX_TILE: Feature = Feature { leaf: [7, 0], register: 3, bit: 24, saved: 0 };

/// It is kept, since CPUID takes microseconds in a virtual machine.
pub struct Answer(AtomicU8);

impl Answer {
    const UNKNOWN: u8 = 2;

    pub const fn unknown() -> Self {
        Self(AtomicU8::new(Self::UNKNOWN))
    }

    pub fn has(&self, features: &[Feature]) -> bool {
        if self.0.load(Relaxed) == Self::UNKNOWN {
            // SAFETY: The instruction is used only if CPUID reports it.
            let saved = if is_reported(&XGETBV) { unsafe { _xgetbv(0) } } else { 0 };
            let is_usable =
                |feature: &Feature| is_reported(feature) && saved & feature.saved == feature.saved;
            self.0.store(features.iter().all(is_usable).into(), Relaxed);
        }
        self.0.load(Relaxed) == 1
    }
}

#[allow(unused_unsafe, reason = "earlier releases of Rust need it")]
fn is_reported(&Feature { leaf: [leaf, part], register, bit, .. }: &Feature) -> bool {
    // SAFETY: Every x86-64 CPU has the instruction.
    let (first, found) = unsafe { (__cpuid_count(0, 0), __cpuid_count(leaf, part)) };
    leaf <= first.eax && ([found.eax, found.ebx, found.ecx, found.edx][register] >> bit) & 1 == 1
}
