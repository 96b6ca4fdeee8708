//! Runs a compiled model in this process.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::BuildOptions;
use super::driver::Mode;
use super::library::{Code, Loaded};
use super::machine::Machine;
use crate::program::signature::{Call, Signature, storage_element};
use crate::{Compiled, Element, Error, ErrorKind, Result, Run, Tensor};

/// A compiled model in this process, with its own inputs, outputs, state and threads.
///
/// ```
/// # use tosaka::*;
/// # let text = "func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
/// #     %y = tosa.add %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
/// #     return %y : tensor<2xi32>
/// # }";
/// # let program = Model::load("double.mlir", text)?.program(&ProgramOptions::default())?;
/// let mut double = program.compile(&CompileOptions::default())?.load(&BuildOptions::default())?;
/// for x in 0..1000 {
///     double.input_mut::<i32>(0)?.copy_from_slice(&[x, -x]);
///     double.invoke()?;
///     assert_eq!(double.output::<i32>(0)?, [2 * x, -2 * x]);
/// }
/// # Ok::<(), Error>(())
/// ```
pub struct Instance {
    loaded: Loaded,
    signature: Signature,
}

impl Compiled {
    /// Builds the files into a shared library, unless the cache has it already, and loads that.
    ///
    /// The target must be one that [this machine runs](crate::Target::runs_here).
    pub fn load(&self, options: &BuildOptions) -> Result<Instance> {
        if !self.running_target().runs_here() {
            let message = format!("this processor cannot run {} code", self.running_target());
            return Err(Error::new(ErrorKind::System, message));
        }
        let workspace = self.build_in_workspace(Machine::Host, options, Mode::Library, None)?;
        let code =
            Code::load(&workspace.program(), self.buffer_sizes(), self.weights_file().unwrap_or_default())?;
        Ok(Instance { loaded: Loaded::new(Arc::new(code))?, signature: self.signature.clone() })
    }
}

impl Instance {
    /// Runs the model as [`Program::interpret`](crate::Program::interpret) does, but on from its present state.
    pub fn run(&mut self, inputs: &[Tensor]) -> Result<Run> {
        let (outputs, times) = self.outputs(self.signature.calls(inputs)?)?;
        self.signature.stack(outputs, times)
    }

    /// For each output its bytes from every call, and how long each call took.
    pub(crate) fn outputs(&mut self, calls: Vec<Call>) -> Result<(Vec<Vec<u8>>, Vec<Duration>)> {
        let (mut outputs, mut times) = (vec![Vec::new(); self.signature.outputs.len()], Vec::new());
        for call in calls {
            self.fill_inputs(&call);
            let start = Instant::now();
            self.invoke()?;
            times.push(start.elapsed());
            outputs.iter_mut().zip(self.output_bytes()).for_each(|(all, last)| all.extend_from_slice(last));
        }
        Ok((outputs, times))
    }

    fn fill_inputs(&mut self, inputs: &[impl AsRef<[u8]>]) {
        for (index, bytes) in inputs.iter().enumerate() {
            self.loaded.bytes_mut(index).copy_from_slice(bytes.as_ref());
        }
    }

    fn output_bytes(&self) -> impl Iterator<Item = &[u8]> {
        let first = self.signature.inputs.len();
        (first..first + self.signature.outputs.len()).map(|buffer| self.loaded.bytes(buffer))
    }

    /// An input's elements, to be filled before [`invoke`](Self::invoke). They start as zeros, and a run leaves them
    /// as they are. An `f16` is its bits in a `u16`.
    pub fn input_mut<T: Element>(&mut self, index: usize) -> Result<&mut [T]> {
        check_port::<T>("input", &self.signature.inputs, index)?;
        self.loaded.elements_mut(index).ok_or_else(|| not_bools("input", index))
    }

    /// Runs the model once on its own inputs. It copies and allocates nothing.
    pub fn invoke(&mut self) -> Result<()> {
        self.loaded.run()
    }

    /// An output's elements, from the last run. An `f16` is its bits in a `u16`.
    pub fn output<T: Element>(&self, index: usize) -> Result<&[T]> {
        check_port::<T>("output", &self.signature.outputs, index)?;
        self.loaded.elements(self.signature.inputs.len() + index).ok_or_else(|| not_bools("output", index))
    }

    /// Gives the model's state its first values.
    pub fn reset(&mut self) {
        self.loaded.reset();
    }

    /// Runs once on the bytes of each input, and gives those of each output. It is `None` if an input has a type
    /// whose values need checking.
    #[cfg(feature = "cli")]
    pub(super) fn run_bytes(&mut self, inputs: &[&[u8]]) -> Option<Result<Vec<Vec<u8>>>> {
        if self.signature.inputs.iter().any(|ty| !ty.element.fills_its_bytes()) {
            return None;
        }
        self.fill_inputs(inputs);
        Some(self.invoke().map(|()| self.output_bytes().map(<[u8]>::to_vec).collect()))
    }

    /// Makes instances of the same code, each in its first state.
    pub(super) fn factory(&self) -> impl Fn() -> Result<Self> + use<> {
        let (code, signature) = (self.loaded.code.clone(), self.signature.clone());
        move || Ok(Self { loaded: Loaded::new(code.clone())?, signature: signature.clone() })
    }

    /// A copy, state and all, that shares only the code and the weights. Each can run on a thread of its own.
    pub fn fork(&self) -> Result<Self> {
        let mut copy = self.factory()()?;
        for buffer in 0..=self.signature.inputs.len() + self.signature.outputs.len() {
            copy.loaded.bytes_mut(buffer).copy_from_slice(self.loaded.bytes(buffer));
        }
        Ok(copy)
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance").finish_non_exhaustive()
    }
}

fn check_port<T: Element>(side: &str, types: &[tosaka_ir::TensorType], index: usize) -> Result<()> {
    use crate::ElementType::{F16, U16};
    let message = match types.get(index).map(|ty| storage_element(ty.element)) {
        Some(element) if element == T::TYPE || (element, T::TYPE) == (F16, U16) => return Ok(()),
        Some(element) => format!("{side} {index} holds {element}, and not {}", T::TYPE),
        None => format!("there is no {side} {index}: the model has {}", types.len()),
    };
    Err(Error::new(ErrorKind::Data, message))
}

fn not_bools(side: &str, index: usize) -> Error {
    Error::new(ErrorKind::Data, format!("{side} {index} holds bytes other than 0 and 1"))
}
