//! Makes a failed allocation an ordinary error, where Rust would abort the process.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};

use tosaka::cli::BAD_DATA;

/// Whether the command has promised one JSON object on standard output.
pub static ANSWERS_IN_JSON: AtomicBool = AtomicBool::new(false);

struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

// SAFETY: Every call goes to the system's allocator unchanged, and nothing unwinds.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        checked(unsafe { System.realloc(old, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        unsafe { System.dealloc(old, layout) }
    }
}

#[inline]
fn checked(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() { give_up(bytes) } else { memory }
}

#[cold]
fn give_up(bytes: usize) -> ! {
    let message = format_args!("out of memory: cannot allocate {bytes} bytes");
    _ = writeln!(io::stderr(), "error: {message}");
    // Standard output has a buffer to allocate, which may fail in turn.
    if ANSWERS_IN_JSON.swap(false, Ordering::Relaxed) {
        let rest = r#""location":null,"help":null,"notes":[]"#;
        _ = writeln!(
            io::stdout(),
            r#"{{"diagnostics":[{{"severity":"error","message":"{message}",{rest}}}]}}"#
        );
    }
    process::exit(BAD_DATA.into())
}
