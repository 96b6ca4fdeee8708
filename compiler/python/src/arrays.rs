//! NumPy's arrays as tensors, and back.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyByteArray, PyBytes, PyTuple, PyType};
use tosaka::ElementType::*;
use tosaka::{ElementType, Tensor, TensorType};

use crate::errors::{bad_input, raise};

const ELEMENTS: [ElementType; 12] = [I8, F32, U8, I16, I32, I64, F16, F64, Bool, U16, U32, U64];

/// What every call would otherwise look up.
pub struct Numpy {
    ndarray: Py<PyType>,
    asarray: Py<PyAny>,
    /// Of each of [`ELEMENTS`].
    dtypes: Vec<Py<PyAny>>,
}

impl Numpy {
    pub fn get(py: Python<'_>) -> PyResult<&'static Self> {
        static NUMPY: PyOnceLock<Numpy> = PyOnceLock::new();
        NUMPY.get_or_try_init(py, || {
            let numpy = py.import("numpy")?;
            let dtype =
                |element: &ElementType| Ok(numpy.call_method1("dtype", (element.to_string(),))?.unbind());
            Ok(Self {
                ndarray: numpy.getattr("ndarray")?.cast_into::<PyType>()?.unbind(),
                asarray: numpy.getattr("asarray")?.unbind(),
                dtypes: ELEMENTS.iter().map(dtype).collect::<PyResult<_>>()?,
            })
        })
    }

    /// A copy of anything that `numpy.asarray` takes, in any order of axes and of bytes.
    pub fn tensor(&self, given: &Bound<'_, PyAny>) -> PyResult<Tensor> {
        let py = given.py();
        let is_plain = given.get_type().is(&self.ndarray);
        let array = if is_plain { given.clone() } else { self.asarray.bind(py).call1((given,))? };
        let dtype = array.getattr(intern!(py, "dtype"))?;
        let Some(index) = self.dtypes.iter().position(|known| dtype.is(known)) else {
            let name: String = dtype.getattr("name")?.extract()?;
            let index = ELEMENTS.iter().position(|element| element.to_string() == name);
            let index =
                index.ok_or_else(|| bad_input(format!("an array of {name} cannot be given to a model")))?;
            return copy(&array.call_method1("astype", (&self.dtypes[index],))?, ELEMENTS[index]);
        };
        copy(&array, ELEMENTS[index])
    }

    pub fn array<'py>(&self, py: Python<'py>, tensor: &Tensor) -> PyResult<Bound<'py, PyAny>> {
        let index = ELEMENTS.iter().position(|&element| element == tensor.ty().element);
        let dtype = &self.dtypes[index.expect("every element has a dtype")];
        self.ndarray.bind(py).call1((
            PyTuple::new(py, tensor.shape())?,
            dtype,
            PyByteArray::new(py, tensor.as_bytes()),
        ))
    }
}

fn copy(array: &Bound<'_, PyAny>, element: ElementType) -> PyResult<Tensor> {
    let (py, mut ty) = (array.py(), TensorType::new(element, &[]));
    let shape = array.getattr(intern!(py, "shape"))?.cast_into::<PyTuple>()?;
    ty.shape = shape.iter_borrowed().map(|extent| extent.extract()).collect::<PyResult<_>>()?;
    let bytes = array.call_method0(intern!(py, "tobytes"))?.cast_into::<PyBytes>()?;
    Tensor::from_bytes(ty, bytes.as_bytes().to_vec()).map_err(raise)
}
