//! The commands as functions. Each lets other threads run while it works.

use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use tosaka::cli::embedded::{self, Answer};
use tosaka::{Model, Samples, Tensor};

use crate::arrays::Numpy;
use crate::errors::{raise, warn};
use crate::session::place_by_name;

/// A parsed model.
#[pyclass(frozen, module = "tosaka._native")]
pub struct Loaded(pub Model);

#[pymethods]
impl Loaded {
    #[new]
    fn new(py: Python<'_>, name: String, contents: &[u8]) -> PyResult<Self> {
        py.detach(|| Model::load(name, contents)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| Model::open(path)).map(Self).map_err(raise)
    }

    fn input_shapes(&self, flags: Vec<String>) -> PyResult<Vec<Option<Vec<Option<usize>>>>> {
        Ok(self.0.input_shapes(&embedded::which(&flags).map_err(raise)?))
    }

    fn in_order<'py>(
        &self,
        named: &Bound<'py, PyDict>,
        flags: Vec<String>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        place_by_name(&self.0.input_ports(&embedded::which(&flags).map_err(raise)?), Vec::new(), named.iter())
    }

    fn to_tosa(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.program(&Default::default())?.to_tosa()).map_err(raise)
    }
}

/// A list with a list of arrays for each sample. Each is copied only while it is read.
struct Listed(Vec<Vec<Py<PyAny>>>);

impl Samples for Listed {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn read(&mut self, index: usize) -> Result<Vec<Tensor>, Box<dyn Error + Send + Sync>> {
        let read = |py: Python<'_>| -> PyResult<_> {
            self.0[index].iter().map(|array| Numpy::get(py)?.tensor(array.bind(py))).collect()
        };
        Python::attach(|py| {
            read(py).map_err(|error| error.value(py).to_string().replacen("error: ", "", 1).into())
        })
    }
}

/// The value, the text and the JSON.
fn answer<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> tosaka::Result<Answer<T>> + Send,
) -> PyResult<(T, String, String)> {
    let Answer { value, text, json, warnings } = py.detach(work).map_err(raise)?;
    warn(py, &warnings)?;
    Ok((value, text, json))
}

type Sources = Vec<(String, Vec<u8>)>;

#[pyfunction]
pub fn compile(py: Python<'_>, model: &Loaded, flags: Vec<String>) -> PyResult<(Sources, String)> {
    let (files, _, json) = answer(py, || embedded::compile(&model.0, &flags))?;
    Ok((files.into_iter().map(|file| (file.name, file.contents)).collect(), json))
}

#[pyfunction]
pub fn report(py: Python<'_>, model: &Loaded, flags: Vec<String>) -> PyResult<String> {
    Ok(answer(py, || embedded::report(&model.0, &flags))?.0)
}

#[pyfunction]
pub fn optimize(py: Python<'_>, model: &Loaded, flags: Vec<String>) -> PyResult<(String, String, String)> {
    answer(py, || embedded::optimize(&model.0, &flags))
}

#[pyfunction]
pub fn quantize(
    py: Python<'_>,
    model: &Loaded,
    samples: Option<Vec<Vec<Py<PyAny>>>>,
    flags: Vec<String>,
) -> PyResult<(String, String, String)> {
    let samples = &mut samples.map(Listed);
    answer(py, || embedded::quantize(&model.0, samples.as_mut().map(|listed| listed as _), &flags))
}

#[pyfunction]
pub fn compare(
    py: Python<'_>,
    a: &Loaded,
    b: &Loaded,
    samples: Option<Vec<Vec<Py<PyAny>>>>,
    labels: Option<Bound<'_, PyAny>>,
    flags: Vec<String>,
) -> PyResult<(String, String)> {
    let labels = labels.map(|labels| Numpy::get(py)?.tensor(&labels)).transpose()?;
    let samples = &mut samples.map(Listed);
    let compare =
        || embedded::compare([&a.0, &b.0], samples.as_mut().map(|listed| listed as _), labels, &flags);
    answer(py, compare).map(|((), text, json)| (text, json))
}

#[pyfunction]
pub fn write(path: PathBuf, contents: &[u8]) -> PyResult<()> {
    embedded::write(&path, contents).map_err(raise)
}

#[pyfunction]
pub fn write_sources(folder: PathBuf, files: Vec<(String, Bound<'_, PyBytes>)>) -> PyResult<()> {
    let files = Vec::from_iter(files.iter().map(|(name, contents)| (name.clone(), contents.as_bytes())));
    embedded::write_sources(&folder, &files).map_err(raise)
}

#[pyfunction]
pub fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| tosaka::cli::main(words))
}
