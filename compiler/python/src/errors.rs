//! The library's errors and warnings as Python's.

use pyo3::prelude::*;
use tosaka::{Diagnostic, ErrorKind, Severity};

pyo3::import_exception!(tosaka._errors, HostError);
pyo3::import_exception!(tosaka._errors, InputError);
pyo3::import_exception!(tosaka._errors, ModelError);
pyo3::import_exception!(tosaka._errors, OptionError);
pyo3::import_exception!(tosaka._errors, RunError);

pub fn raise(error: tosaka::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Model => ModelError::new_err(message),
        ErrorKind::Options => OptionError::new_err(message),
        ErrorKind::Data | ErrorKind::Input(_) => InputError::new_err(message),
        ErrorKind::Run => RunError::new_err(message),
        _ => HostError::new_err(message),
    }
}

pub fn bad_input(message: String) -> PyErr {
    InputError::new_err(Diagnostic::new(Severity::Error, message).to_string())
}

/// Notes are left out, since Python has nothing milder than a warning.
pub fn warn(py: Python<'_>, diagnostics: &[Diagnostic]) -> PyResult<()> {
    for warning in diagnostics.iter().filter(|found| found.severity == Severity::Warning) {
        py.import("tosaka._errors")?.call_method1("warn", (warning.to_string(),))?;
    }
    Ok(())
}
