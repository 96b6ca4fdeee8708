/// Asks Linux to save the matrix registers for this process. It refuses if the CPU has none.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub fn may_use_matrices() -> bool {
    const ARCH_PRCTL: i64 = 158;
    const REQUEST_PERMISSION: i64 = 0x1023;
    const TILE_DATA: i64 = 18;
    let status: i64;
    // SAFETY: This call takes no pointer, and changes only the registers that are named.
    unsafe {
        core::arch::asm!(
            "syscall",
            inlateout("rax") ARCH_PRCTL => status, in("rdi") REQUEST_PERMISSION, in("rsi") TILE_DATA,
            lateout("rcx") _, lateout("r11") _, options(nostack),
        );
    }
    status == 0
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub fn may_use_matrices() -> bool {
    false
}
