//! A model's code, loaded into this process, and the memory that it runs in. All of the runner's `unsafe` is here.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::path::Path;
use std::process;
use std::sync::Arc;

use super::driver::check_status;
use crate::backend::ALIGNMENT;
use crate::{Element, ElementType, Error, ErrorKind, Result};

/// The functions of `c/library.c`, which last as long as the library does.
#[derive(Debug)]
pub(super) struct Code {
    run: unsafe extern "C" fn(*const *mut u8, *mut c_void) -> c_int,
    reset: unsafe extern "C" fn(*const *mut u8),
    start_pool: unsafe extern "C" fn() -> *mut c_void,
    stop_pool: unsafe extern "C" fn(*mut c_void),
    /// Of the inputs, the outputs and the arena.
    sizes: Vec<usize>,
    /// The contents of any weights file, from the first aligned byte on.
    weights: Vec<u8>,
    _library: libloading::Library,
}

impl Code {
    /// `path` must have been built from `c/library.c`, for a model whose buffers have these sizes.
    pub fn load(path: &Path, sizes: Vec<usize>, file: &[u8]) -> Result<Self> {
        let mut weights = Vec::with_capacity(ALIGNMENT + file.len());
        weights.resize(misalignment(&weights), 0);
        weights.extend_from_slice(file);
        // SAFETY: The library has no initialisers of its own, and the types are those of its source.
        let load = || unsafe {
            let library = libloading::Library::new(path)?;
            Ok(Self {
                run: *library.get("tosakaRun")?,
                reset: *library.get("tosakaReset")?,
                start_pool: *library.get("tosakaStartPool")?,
                stop_pool: *library.get("tosakaStopPool")?,
                sizes,
                weights,
                _library: library,
            })
        };
        load().map_err(|error: libloading::Error| {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            Error::new(ErrorKind::System, format!("cannot load the compiled model: {cause}"))
        })
    }
}

/// Code, with buffers and threads of its own.
pub(super) struct Loaded {
    pub code: Arc<Code>,
    memory: Vec<u8>,
    buffers: Vec<Range<usize>>,
    /// Space for a call's pointers, so that it allocates nothing.
    pointers: Vec<*mut u8>,
    pool: *mut c_void,
    /// The one that has the pool's threads. A forked child has none of them, and would wait for them for ever.
    process: u32,
}

// SAFETY: The pointers are used only through `&mut self`, and any thread may use a pool.
unsafe impl Send for Loaded {}
unsafe impl Sync for Loaded {}

impl Loaded {
    pub fn new(code: Arc<Code>) -> Result<Self> {
        let total = code
            .sizes
            .iter()
            .map(|size| size.next_multiple_of(ALIGNMENT))
            .fold(ALIGNMENT, usize::saturating_add);
        let mut memory = Vec::<u8>::new();
        memory.try_reserve_exact(total).map_err(|_| {
            Error::new(ErrorKind::System, format!("cannot allocate {total} bytes for the model"))
        })?;
        memory.resize(total, 0);
        let mut next = misalignment(&memory);
        let place = |&size: &usize| {
            let buffer = next..next + size;
            next += size.next_multiple_of(ALIGNMENT);
            buffer
        };
        let buffers = code.sizes.iter().map(place).collect();
        // SAFETY: It has no preconditions.
        let pool = unsafe { (code.start_pool)() };
        let mut loaded = Self { code, memory, buffers, pointers: Vec::new(), pool, process: process::id() };
        loaded.reset();
        Ok(loaded)
    }

    pub fn reset(&mut self) {
        // SAFETY: As in `run`.
        unsafe { (self.code.reset)(self.pointers()) }
    }

    pub fn run(&mut self) -> Result<()> {
        if self.has_inherited_pool() {
            // SAFETY: As in `new`.
            (self.pool, self.process) = (unsafe { (self.code.start_pool)() }, process::id());
        }
        // SAFETY: Each buffer is aligned and as large as the code expects, and no data makes it touch other memory.
        check_status(unsafe { (self.code.run)(self.pointers(), self.pool) } as u64)
    }

    pub fn bytes(&self, buffer: usize) -> &[u8] {
        &self.memory[self.buffers[buffer].clone()]
    }

    pub fn bytes_mut(&mut self, buffer: usize) -> &mut [u8] {
        &mut self.memory[self.buffers[buffer].clone()]
    }

    /// `None` for bytes that are not values of the type.
    pub fn elements<T: Element>(&self, buffer: usize) -> Option<&[T]> {
        let bytes = self.bytes(buffer);
        // SAFETY: Any bytes are a number, and those of `bool`s have been checked.
        are_values::<T>(bytes).then(|| unsafe { bytes.align_to().1 })
    }

    pub fn elements_mut<T: Element>(&mut self, buffer: usize) -> Option<&mut [T]> {
        let bytes = self.bytes_mut(buffer);
        // SAFETY: As in `elements`, and no element has padding.
        are_values::<T>(bytes).then(|| unsafe { bytes.align_to_mut().1 })
    }

    fn has_inherited_pool(&self) -> bool {
        !self.pool.is_null() && self.process != process::id()
    }

    fn pointers(&mut self) -> *const *mut u8 {
        let start = self.memory.as_mut_ptr();
        self.pointers.clear();
        self.pointers.extend(self.buffers.iter().map(|buffer| start.wrapping_add(buffer.start)));
        self.pointers.push(self.code.weights[misalignment(&self.code.weights)..].as_ptr().cast_mut());
        self.pointers.as_ptr()
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if !self.has_inherited_pool() {
            // SAFETY: The pool is this code's, and its threads end before the code is unloaded.
            unsafe { (self.code.stop_pool)(self.pool) }
        }
    }
}

/// How many bytes come before the first aligned one.
fn misalignment(memory: &[u8]) -> usize {
    memory.as_ptr().addr().wrapping_neg() % ALIGNMENT
}

fn are_values<T: Element>(bytes: &[u8]) -> bool {
    T::TYPE != ElementType::Bool || bytes.iter().all(|&byte| byte <= 1)
}
