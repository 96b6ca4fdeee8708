//! Where tensors live: buffers, and views into them.

mod access;
mod traffic;

pub use access::{Access, StridedDim};
use tosaka_ir::{Number, Scalar, Tensor, TensorType};
pub use traffic::Traffic;

/// Of the arena and of every buffer in it: a cache line, and the widest vector.
pub const ALIGNMENT: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Input(usize),
    Output(usize),
    /// A variable, which keeps its place in the arena between calls.
    State(usize),
    /// Has a place in the arena from its first use to its last.
    Temporary(usize),
    Constant(Tensor),
    /// Is reached through a pointer that the function has computed, and so never is an argument.
    Local(usize),
    /// A band of some buffer, which differs from call to call.
    Slot(usize),
}

/// What a kernel's pointer parameter is given. Offsets are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Data { source: Storage, offset: usize },
    Scratch { offset: usize },
}

/// Some of a buffer's elements, in some order. Layout ops make new views and move nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub source: Storage,
    pub element: Scalar,
    /// Of the first element, in elements.
    pub offset: usize,
    pub access: Access,
}

impl View {
    pub fn whole(source: Storage, ty: &TensorType) -> Self {
        Self { source, element: ty.element, offset: 0, access: Access::contiguous(ty.count()) }
    }

    pub fn constant(tensor: &Tensor) -> Self {
        match tensor.as_splat() {
            Some(value) => Self::splat(tensor.element(), value, tensor.ty().count()),
            None => Self::whole(Storage::Constant(tensor.reshaped(&[tensor.ty().count()])), tensor.ty()),
        }
    }

    pub fn splat(element: Scalar, value: Number, count: usize) -> Self {
        let source = Storage::Constant(Tensor::splat(TensorType::new(&[1], element), value));
        Self { source, element, offset: 0, access: Access::new([StridedDim::new(count, 0)]) }
    }

    pub fn count(&self) -> usize {
        self.access.count()
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.source, Storage::Constant(_))
    }

    /// The value of every element, if they are one constant.
    pub fn as_splat(&self) -> Option<Number> {
        let Storage::Constant(tensor) = &self.source else { return None };
        self.access.is_uniform().then(|| tensor.get(self.offset))
    }

    /// The elements in order, if they are known at compile time.
    pub fn to_tensor(&self) -> Option<Tensor> {
        let Storage::Constant(tensor) = &self.source else { return None };
        if self.access.is_contiguous() && self.count() == tensor.ty().count() {
            return Some(tensor.clone());
        }
        let indices =
            (0..self.count()).map(|index| (self.offset as i64 + self.access.offset_of(index)) as usize);
        Some(tensor.select(&[self.count()], indices))
    }

    /// Each axis's stride when the elements are read as `shape`, if every axis has a single one.
    pub fn strides(&self, shape: &[usize]) -> Option<Vec<i64>> {
        self.access.axes(shape)?.iter().map(Access::stride).collect()
    }

    /// Reads the elements as `count` rows, if those are evenly spaced. Gives their pitch and the access within a row.
    pub fn rows(&self, count: usize) -> Option<(i64, Access)> {
        let length = Some(self.count() / count).filter(|length| length * count == self.count())?;
        let (rows, row) = self.access.split(length)?;
        Some((if count == 1 { 0 } else { rows.stride()? }, row))
    }

    /// The row of `length` elements that this view is over and over, if it is a constant.
    pub fn repeated_row(&self, length: usize) -> Option<Self> {
        let (rows, access) = self.access.split(length)?;
        (self.is_constant() && rows.is_uniform()).then(|| Self { access, ..self.clone() })
    }

    pub fn transposed(&self, shape: &[usize], perms: &[usize]) -> Option<Self> {
        let axes = self.access.axes(shape)?;
        Some(self.with_axes(0, perms.iter().map(|&axis| axes[axis].clone())))
    }

    /// The box of `size` elements from `start`.
    pub fn sliced(&self, shape: &[usize], start: &[usize], size: &[usize]) -> Option<Self> {
        let (mut axes, mut shift) = (self.access.axes(shape)?, 0);
        for (axis, access) in axes.iter_mut().enumerate().filter(|(axis, _)| size[*axis] != shape[*axis]) {
            let stride = access.stride()?;
            shift += start[axis] as i64 * stride;
            *access = Access::new([StridedDim::new(size[axis], stride)]);
        }
        Some(self.with_axes(shift, axes))
    }

    pub fn reversed(&self, shape: &[usize], axis: usize) -> Option<Self> {
        let mut axes = self.access.axes(shape)?;
        let shift = axes[axis].offset_of(shape[axis] - 1);
        axes[axis] =
            Access::new(axes[axis].dims().iter().map(|dim| StridedDim::new(dim.extent, -dim.stride)));
        Some(self.with_axes(shift, axes))
    }

    /// Each axis of `shape` repeated until it has its extent in `result`. Broadcasting is a case of this.
    pub fn tiled(&self, shape: &[usize], result: &[usize]) -> Option<Self> {
        if shape == result {
            return Some(self.clone());
        }
        let axes = self.access.axes(shape)?.into_iter().zip(result);
        let repeat =
            |access: &Access, extent: usize| Access::new([StridedDim::new(extent / access.count(), 0)]);
        Some(self.with_axes(0, axes.flat_map(|(access, &extent)| [repeat(&access, extent), access])))
    }

    pub fn argument(&self) -> Argument {
        Argument::Data { source: self.source.clone(), offset: self.offset * self.element.bytes() }
    }

    fn with_axes(&self, shift: i64, axes: impl IntoIterator<Item = Access>) -> Self {
        let access = Access::new(axes.into_iter().flat_map(|axis| axis.dims().to_vec()));
        Self { offset: (self.offset as i64 + shift) as usize, access, ..self.clone() }
    }
}
