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

    /// A copy of the elements, if `given` is a plain array of this very type.
    pub fn bytes_if_of<'py>(
        &self,
        given: &Bound<'py, PyAny>,
        ty: &TensorType,
    ) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let py = given.py();
        let fits = given.get_type().is(&self.ndarray)
            && given.getattr(intern!(py, "dtype"))?.is(self.dtype(ty.element))
            && shape_of(given)? == ty.shape[..];
        fits.then(|| bytes_of(given)).transpose()
    }

    pub fn array<'py>(&self, py: Python<'py>, ty: &TensorType, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        let shape = PyTuple::new(py, &ty.shape)?;
        self.ndarray.bind(py).call1((shape, self.dtype(ty.element), PyByteArray::new(py, bytes)))
    }

    fn dtype(&self, element: ElementType) -> &Py<PyAny> {
        let index = ELEMENTS.iter().position(|&known| known == element);
        &self.dtypes[index.expect("every element has a dtype")]
    }
}

fn copy(array: &Bound<'_, PyAny>, element: ElementType) -> PyResult<Tensor> {
    let ty = TensorType::new(element, &shape_of(array)?);
    Tensor::from_bytes(ty, bytes_of(array)?.as_bytes().to_vec()).map_err(raise)
}

fn shape_of(array: &Bound<'_, PyAny>) -> PyResult<Vec<usize>> {
    let shape = array.getattr(intern!(array.py(), "shape"))?.cast_into::<PyTuple>()?;
    shape.iter_borrowed().map(|extent| extent.extract()).collect()
}

fn bytes_of<'py>(array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    Ok(array.call_method0(intern!(array.py(), "tobytes"))?.cast_into::<PyBytes>()?)
}
