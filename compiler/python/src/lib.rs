//! `tosaka._native`: Python's objects in and out of [`tosaka::cli::embedded`]. The package's own files say what each is for.

mod arrays;
mod commands;
mod errors;
mod session;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::commands::{Loaded, compare, compile, main, optimize, quantize, report, write, write_sources};
    #[pymodule_export]
    use crate::session::Session;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
