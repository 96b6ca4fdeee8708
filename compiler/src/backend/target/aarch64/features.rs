use core::ffi::{CStr, c_char, c_int, c_ulong, c_void};

/// Where each system reports an extension.
pub struct Feature {
    is_in_build: bool,
    /// An entry of the auxiliary vector, and a bit of it.
    linux: (c_ulong, u32),
    apple: &'static CStr,
}

const HWCAP: c_ulong = 16;
const HWCAP2: c_ulong = 26;
pub const DOTPROD: Feature = Feature {
    is_in_build: cfg!(target_feature = "dotprod"),
    linux: (HWCAP, 20),
    apple: c"hw.optional.arm.FEAT_DotProd",
};
pub const I8MM: Feature = Feature {
    is_in_build: cfg!(target_feature = "i8mm"),
    linux: (HWCAP2, 13),
    apple: c"hw.optional.arm.FEAT_I8MM",
};

pub fn has(feature: &Feature) -> bool {
    feature.is_in_build || is_reported(feature)
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn is_reported(&Feature { linux: (entry, bit), .. }: &Feature) -> bool {
    unsafe extern "C" {
        safe fn getauxval(entry: c_ulong) -> c_ulong;
    }
    (getauxval(entry) >> bit) & 1 == 1
}

#[cfg(target_vendor = "apple")]
fn is_reported(feature: &Feature) -> bool {
    unsafe extern "C" {
        fn sysctlbyname(name: *const c_char, old: *mut c_void, size: *mut usize, new: *mut c_void, new_size: usize) -> c_int;
    }
    let (mut value, mut size) = (0, size_of::<c_int>());
    let (name, nothing) = (feature.apple.as_ptr(), core::ptr::null_mut());
    // SAFETY: The name ends in a zero, and `value` has the size that is given.
    let status = unsafe { sysctlbyname(name, (&raw mut value).cast(), &raw mut size, nothing, 0) };
    status == 0 && value != 0_i32
}

/// There is no way to ask, and a safe function cannot take the risk. `-C target-feature` vouches for the CPU.
#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple")))]
fn is_reported(_: &Feature) -> bool {
    false
}
