//! A model that is ready to run.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::PyUntypedArray;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyTuple};
use tosaka::cli::embedded::{self, Answer, Engine, input_named};
use tosaka::{Port, Program, Tensor, TensorType};

use crate::arrays::Numpy;
use crate::commands::Loaded;
use crate::errors::{bad_input, raise, warn};

#[pyclass(frozen, subclass, module = "tosaka._native")]
pub struct Session {
    program: Program,
    inputs: Vec<TensorType>,
    outputs: Vec<TensorType>,
    has_state: bool,
    ports: Vec<Port>,
    /// Those that no call is using. A model with state has one, whose calls take turns.
    idle: Mutex<Vec<Engine>>,
    new_engine: Box<dyn Fn() -> tosaka::Result<Engine> + Send + Sync>,
    #[pyo3(get, name = "_edges")]
    edges: String,
    /// The target whose code runs, or `None` if the model is interpreted.
    #[pyo3(get)]
    target: Option<String>,
}

#[pymethods]
impl Session {
    #[new]
    fn new(py: Python<'_>, model: &Loaded, flags: Vec<String>) -> PyResult<Self> {
        let Answer { value: (program, engine), text, json, warnings } =
            py.detach(|| embedded::session(&model.0, &flags)).map_err(raise)?;
        warn(py, &warnings)?;
        Ok(Self {
            inputs: program.inputs(),
            outputs: program.outputs(),
            has_state: program.has_state(),
            ports: program.input_ports(),
            program,
            new_engine: engine.factory(),
            target: engine.is_compiled().then_some(text),
            idle: vec![engine].into(),
            edges: json,
        })
    }

    /// Runs the model, and gives a new array for each output.
    ///
    /// Inputs go in order, by keyword, or in one mapping by name. An array must have its input's dtype. Where an input's
    /// first extent is 1, a stack of several is run in turn, and the outputs are stacked alike.
    /// With `real`, floats are quantized for quantized inputs, and quantized outputs come as float32.
    #[pyo3(signature = (*arrays, real = false, **named))]
    fn run<'py>(
        &self,
        arrays: &Bound<'py, PyTuple>,
        real: bool,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, numpy) = (arrays.py(), Numpy::get(arrays.py())?);
        let given = self.in_order(arrays, named)?;
        if !real && let Some(outputs) = self.run_exact(numpy, py, &given)? {
            return Ok(outputs);
        }
        let tensor = |(index, array)| self.input(numpy, index, array, real);
        let inputs = given.iter().enumerate().map(tensor).collect::<PyResult<Vec<_>>>()?;
        let outputs = py.detach(|| match real {
            true => self.program.dequantize_outputs(&self.outputs(&self.program.quantize_inputs(&inputs)?)?),
            false => self.outputs(&inputs),
        });
        outputs.map_err(raise)?.iter().map(|output| numpy.array(py, output.ty(), output.as_bytes())).collect()
    }

    /// Gives a model's state its first values again.
    fn reset(&self, py: Python<'_>) {
        py.detach(|| self.idle().iter_mut().for_each(Engine::reset));
    }
}

impl Session {
    fn idle(&self) -> MutexGuard<'_, Vec<Engine>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_engine<T>(&self, work: impl FnOnce(&mut Engine) -> tosaka::Result<T>) -> tosaka::Result<T> {
        if self.has_state {
            return work(&mut self.idle()[0]);
        }
        let idle = self.idle().pop();
        let mut engine = idle.map_or_else(&self.new_engine, Ok)?;
        let outcome = work(&mut engine);
        self.idle().push(engine);
        outcome
    }

    fn outputs(&self, inputs: &[Tensor]) -> tosaka::Result<Vec<Tensor>> {
        Ok(self.with_engine(|engine| engine.run(inputs))?.outputs)
    }

    /// Arrays of exactly the inputs' types need no conversion, which would take as long as a small model.
    fn run_exact<'py>(
        &self,
        numpy: &Numpy,
        py: Python<'py>,
        given: &[Bound<'py, PyAny>],
    ) -> PyResult<Option<Vec<Bound<'py, PyAny>>>> {
        if given.len() != self.inputs.len() {
            return Ok(None);
        }
        let copies = given.iter().zip(&self.inputs).map(|(array, ty)| numpy.bytes_if_of(array, ty));
        let Some(copies) = copies.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let inputs = Vec::from_iter(copies.iter().map(Vec::as_slice));
        let outputs = py.detach(|| self.with_engine(|engine| engine.run_bytes(&inputs).transpose()));
        let array = |(ty, bytes): (_, &Vec<u8>)| numpy.array(py, ty, bytes);
        outputs
            .map_err(raise)?
            .map(|outputs| self.outputs.iter().zip(&outputs).map(array).collect())
            .transpose()
    }

    fn in_order<'py>(
        &self,
        arrays: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let mut given = Vec::from_iter(arrays);
        // The test for a mapping runs Python code, so an array is spared it.
        let is_mapping = |last: &mut Bound<'py, PyAny>| {
            !last.is_instance_of::<PyUntypedArray>() && last.cast::<PyMapping>().is_ok()
        };
        let as_dict = |mapping| {
            PyResult::Ok(arrays.py().get_type::<PyDict>().call1((mapping,))?.cast_into::<PyDict>()?)
        };
        let dict = given.pop_if(is_mapping).map(as_dict).transpose()?;
        if dict.is_none() && named.is_none() {
            return Ok(given);
        }
        place_by_name(&self.ports, given, dict.iter().chain(named).flatten())
    }

    /// The library would convert between widths. An array's dtype was chosen, so here another is taken for a mistake.
    fn input(&self, numpy: &Numpy, index: usize, array: &Bound<'_, PyAny>, real: bool) -> PyResult<Tensor> {
        let tensor = numpy.tensor(array)?;
        let found = tensor.ty();
        let is_converted = |expected: &&TensorType| {
            expected.element != found.element && expected.element.is_float() == found.element.is_float()
        };
        match self.inputs.get(index).filter(is_converted) {
            Some(expected)
                if !(real && found.element.is_float()) && array.hasattr(intern!(array.py(), "dtype"))? =>
            {
                let names = self.ports[index].names();
                Err(bad_input(format!(
                    "input {index}{names} has the wrong dtype: expected {expected}, found {found}"
                )))
            }
            _ => Ok(tensor),
        }
    }
}

/// A value for each of `ports`: those that came `first`, and then those that are `named`.
pub fn place_by_name<'py>(
    ports: &[Port],
    first: Vec<Bound<'py, PyAny>>,
    named: impl Iterator<Item = (Bound<'py, PyAny>, Bound<'py, PyAny>)>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let mut places = Vec::from_iter(first.into_iter().map(Some));
    places.resize(places.len().max(ports.len()), None);
    let describe = |index: usize| format!("input {index}{}", ports[index].names());
    for (name, value) in named {
        let name = name.to_string();
        let index = input_named(&name, ports).ok_or_else(|| {
            let known = Vec::from_iter((0..ports.len()).map(describe)).join(", ");
            bad_input(format!("no input is named {name:?}; the model has {known}"))
        })?;
        if places[index].replace(value).is_some() {
            return Err(bad_input(format!("{name:?} is a second array for {}", describe(index))));
        }
    }
    let given = |(index, place): (usize, Option<_>)| {
        place.ok_or_else(|| bad_input(format!("there is no array for {}", describe(index))))
    };
    places.into_iter().enumerate().map(given).collect()
}
