//! NumPy's arrays as tensors, and back.

use std::ffi::c_int;
use std::slice;

use numpy::{PY_ARRAY_API, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyType};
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

    /// A copy of the elements, if `given` is a contiguous array of this very type.
    #[allow(unsafe_code)]
    pub fn bytes_if_of(&self, given: &Bound<'_, PyAny>, ty: &TensorType) -> Option<Vec<u8>> {
        let array = given.cast_exact::<PyUntypedArray>().ok()?;
        let dtype = array.dtype();
        if !dtype.is(self.dtype(ty.element)) || array.shape() != &ty.shape[..] || !array.is_c_contiguous() {
            return None;
        }
        let length = array.len() * dtype.itemsize();
        // SAFETY: A contiguous array has that many bytes at its pointer, which is never null, and the GIL is held.
        Some(unsafe { slice::from_raw_parts((*array.as_array_ptr()).fields.data.cast(), length) }.to_vec())
    }

    /// This goes through NumPy's C interface, since its constructors in Python take as long as a small model.
    #[allow(unsafe_code)]
    pub fn array<'py>(&self, py: Python<'py>, ty: &TensorType, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        let (rank, shape) = (ty.shape.len() as c_int, ty.shape.as_ptr().cast_mut().cast());
        let dtype = self.dtype(ty.element).clone_ref(py).into_ptr().cast();
        // SAFETY: NumPy only reads the shape, takes over the reference to the dtype, and gives a new one to the array.
        let array = unsafe {
            Bound::from_owned_ptr_or_err(py, PY_ARRAY_API.PyArray_Empty(py, rank, shape, dtype, 0))
        }?;
        let array = array.cast_into::<PyUntypedArray>()?;
        assert_eq!(array.len() * array.dtype().itemsize(), bytes.len());
        // SAFETY: The array is new, contiguous and of that length.
        unsafe {
            (*array.as_array_ptr())
                .fields
                .data
                .cast::<u8>()
                .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
        Ok(array.into_any())
    }

    fn dtype(&self, element: ElementType) -> &Py<PyAny> {
        let index = ELEMENTS.iter().position(|&known| known == element);
        &self.dtypes[index.expect("every element has a dtype")]
    }
}

fn copy(array: &Bound<'_, PyAny>, element: ElementType) -> PyResult<Tensor> {
    let ty = TensorType::new(element, array.cast::<PyUntypedArray>()?.shape());
    let bytes = array.call_method0(intern!(array.py(), "tobytes"))?.cast_into::<PyBytes>()?;
    Tensor::from_bytes(ty, bytes.as_bytes().to_vec()).map_err(raise)
}
