//! A model as it was written, and the choices that make a program of it.

pub mod conformance;
mod edges;
mod elide;
mod legalize;
pub mod optimize;
pub mod pass;
pub mod source;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use tosaka_ir::{self as ir, module::Module};
use tosaka_passes::tfl;

use crate::large_stack::on_large_stack;
use crate::{Diagnostic, Pass, Port, Program, Result, Tensor};
use source::Source;

/// A parsed file. It may hold several functions, unknown shapes and ops that tosaka cannot run.
#[derive(Clone)]
pub struct Model {
    pub(crate) source: Arc<Source>,
    pub(crate) module: Module,
}

/// Which program of a [`Model`] is meant.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProgramOptions {
    /// The entry function, or the key of a signature. The default is `main`, or the only one.
    pub function: Option<String>,
    /// The size of a leading `?` in the inputs' shapes. The default is 1, with a note.
    pub batch: Option<usize>,
    /// Shapes for the inputs, in order, where the model leaves them open. Those of a TFLite model may also
    /// replace fixed ones.
    pub input_shapes: Vec<Option<Vec<usize>>>,
    /// The open extents of an ONNX model's inputs that have these names.
    pub dims: Vec<(String, usize)>,
    /// Starts the program at the tensors of these names. Any of the model's own inputs that it still needs follow them.
    pub inputs: Vec<String>,
    /// Ends the program at the tensors of these names, if there are any.
    pub outputs: Vec<String>,
    /// Leaves out the quantization of a float input and the dequantization of a float output, so that those are integers.
    pub integer_io: bool,
    /// Makes an unknown custom op a call to a function that the user supplies.
    pub custom_ops: bool,
    /// Lets ops of unknown dialects pass [`Model::check`]. They still cannot be run.
    pub allow_unregistered_dialect: bool,
    /// Whose results the operators of a TFLite model give, where runtimes differ.
    pub rounding: Rounding,
    /// Adds each op's result to the outputs, after the model's own. Constants and the insides of loops and
    /// branches are left out. [`Port::operator`] tells the added outputs apart.
    pub keep_layers: bool,
}

/// The runtimes whose results a TFLite model can be given. It changes nothing in a TOSA model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounding {
    /// The reference kernels of LiteRT.
    #[default]
    LiteRt,
    /// The reference kernels of TFLite Micro.
    TfliteMicro,
}

impl Rounding {
    fn runtime(self) -> tfl::Runtime {
        match self {
            Self::LiteRt => tfl::Runtime::LiteRt,
            Self::TfliteMicro => tfl::Runtime::Micro,
        }
    }
}

/// The two ways of writing MLIR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// Each op's own syntax, as MLIR 22 prints it.
    #[default]
    Custom,
    /// Quoted op names and attributes in plain braces.
    Generic,
}

impl Model {
    /// The size of the largest file that [`load`](Self::load) takes.
    pub const MAX_BYTES: usize = 1 << 30;

    /// Reads MLIR, a `.tosa` or `.onnx` file, or a `.tflite` file or its array in C, whichever the contents are. Diagnostics call it `name`.
    pub fn load(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Result<Self> {
        Self::parse(Arc::new(Source::decode(name.into(), contents.into(), None)?))
    }

    /// [Loads](Self::load) the file at `path`, with any external data of an ONNX model from its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (name, contents) = crate::files::read(path.as_ref(), Self::MAX_BYTES)?;
        Self::parse(Arc::new(Source::decode(name, contents, Some(path.as_ref()))?))
    }

    pub(crate) fn parse(source: Arc<Source>) -> Result<Self> {
        let module = on_large_stack(|| source.parse())?;
        Ok(Self { source, module })
    }

    /// Prints the model unchanged but for its comments and the names of its values.
    pub fn to_text(&self, syntax: Syntax) -> String {
        syntax.print(&self.module)
    }

    /// Verifies every function, and returns the warnings if there is no error.
    ///
    /// The operators of TFLite and ONNX must be supported too, and so must the program that `options` mean, if they name a
    /// function or give shapes.
    pub fn check(&self, options: &ProgramOptions) -> Result<Vec<Diagnostic>> {
        if options.function.is_some() || options.gives_shapes() || options.moves_edges() {
            return Ok(self.program(options)?.warnings().to_vec());
        }
        on_large_stack(|| {
            let (module, mut found) = self.verified(&[], options)?;
            found.extend(legalize::check_foreign(&module, options));
            Ok(self.source.locate(self.warnings_only(found)?))
        })
    }

    /// Runs passes on the whole model, in order, and verifies the outcome. Returns the warnings.
    ///
    /// Any shapes that `options` give are first written into the entry function's signature.
    /// After an error the model is as it was.
    pub fn apply_passes(&mut self, passes: &[Pass], options: &ProgramOptions) -> Result<Vec<Diagnostic>> {
        let (changed, warnings) = on_large_stack(|| self.after_passes(passes, options))?;
        *self = changed;
        Ok(self.source.locate(warnings))
    }

    fn after_passes(&self, passes: &[Pass], options: &ProgramOptions) -> Result<(Self, Vec<ir::Diagnostic>)> {
        let (changed, options) = self.with_edges(options)?;
        let (mut changed, options) = (changed.into_owned(), &options);
        if options.gives_shapes() {
            ir::specialize(&mut changed.module, &options.for_import())
                .map_err(|error| self.source.error(vec![error]))?;
        }
        let mut warnings = Vec::new();
        for pass in passes {
            warnings.extend(self.warnings_only(pass.run(&mut changed.module))?);
        }
        warnings.extend(changed.verified(&[], options)?.1);
        Ok((changed, warnings))
    }

    /// Verifies the model, and settles the shape of every tensor in its entry function.
    ///
    /// Arithmetic on quantized types gets its rescales here, so a program has one meaning wherever it runs.
    pub fn program(&self, options: &ProgramOptions) -> Result<Program> {
        let (program, warnings) = on_large_stack(|| {
            self.imported(options, |module, import| {
                legalize::program(&module, import, options.rounding.runtime())
            })
        })?;
        Ok(Program::new(self.source.clone(), program, warnings))
    }

    /// The program that the quantizer starts from, with the ranges that the model states.
    pub(crate) fn float_program(&self, options: &ProgramOptions) -> Result<(ir::Program, Vec<Diagnostic>)> {
        self.imported(options, |module, import| {
            legalize::with_ranges(module.into_owned(), import, options.rounding.runtime())
        })
    }

    fn imported(
        &self,
        options: &ProgramOptions,
        legalize: impl FnOnce(Cow<Module>, &ir::ImportOptions) -> legalize::Outcome,
    ) -> Result<(ir::Program, Vec<Diagnostic>)> {
        let (model, options) = self.with_edges(options)?;
        let import = options.for_import();
        // Whatever keeps the shapes from being known is reported by the import.
        let arguments = ir::entry_arguments(&model.module, &import).unwrap_or_default();
        let (module, mut warnings) = model.verified(&arguments, &options)?;
        // A warning may say why an op could not be upgraded, and so why it is now refused.
        let (program, more) = legalize(module, &import)
            .map_err(|errors| self.source.error([&warnings[..], &errors].concat()))?;
        warnings.extend(more);
        Ok((program, self.source.locate(warnings)))
    }

    /// As [`program`](Self::program), with the extents that `options` leave open taken from `inputs`.
    pub fn program_for(&self, inputs: &[Tensor], options: &ProgramOptions) -> Result<Program> {
        self.program(&self.shaped_for(inputs.iter().map(|input| &input.ty().shape[..]), options))
    }

    pub(crate) fn shaped_for<'a>(
        &self,
        inputs: impl Iterator<Item = &'a [usize]>,
        options: &ProgramOptions,
    ) -> ProgramOptions {
        let mut options = options.clone();
        // Whatever keeps the types from being known is reported by `program`.
        let (declared, _) = self.declared_inputs(&options);
        options.input_shapes.resize(options.input_shapes.len().max(declared.len()), None);
        for ((shape, declared), input) in options.input_shapes.iter_mut().zip(&declared).zip(inputs) {
            if let (None, Some(declared)) = (&shape, declared.as_tensor()) {
                *shape = Some(fill_shape(declared.shape.as_deref(), options.batch, input));
            }
        }
        options
    }

    /// As [`Program::input_ports`], before any shape is chosen. It is empty if there is no such function.
    pub fn input_ports(&self, options: &ProgramOptions) -> Vec<Port> {
        self.declared_inputs(options).1.iter().map(Port::of).collect()
    }

    /// The extents of each input as written or set by name, with `None` for a rank or an extent that is left open.
    pub fn input_shapes(&self, options: &ProgramOptions) -> Vec<Option<Vec<Option<usize>>>> {
        self.declared_inputs(options).0.iter().map(|ty| ty.as_tensor()?.shape.clone()).collect()
    }

    /// The module as sound TOSA 1.0, with the warnings.
    fn verified(
        &self,
        arguments: &[(ir::module::ValueId, ir::Shape)],
        options: &ProgramOptions,
    ) -> Result<(Cow<'_, Module>, Vec<ir::Diagnostic>)> {
        let (module, mut found) = tosaka_passes::upgrade(&self.module, arguments);
        let options = ir::VerifyOptions { allow_unregistered_dialect: options.allow_unregistered_dialect };
        found.extend(ir::verify(&module, &options));
        found.sort_by_key(|diagnostic| diagnostic.location);
        Ok((module, self.warnings_only(found)?))
    }

    fn warnings_only(&self, found: Vec<ir::Diagnostic>) -> Result<Vec<ir::Diagnostic>> {
        if found.iter().any(|diagnostic| diagnostic.severity == ir::Severity::Error) {
            return Err(self.source.error(found));
        }
        Ok(found)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("source", &self.source).finish_non_exhaustive()
    }
}

impl ProgramOptions {
    fn gives_shapes(&self) -> bool {
        self.batch.is_some() || !self.dims.is_empty() || !self.input_shapes.is_empty()
    }

    fn for_import(&self) -> ir::ImportOptions {
        ir::ImportOptions {
            function: self.function.clone(),
            batch: self.batch,
            dims: self.dims.clone(),
            keep_layers: self.keep_layers,
            custom_ops: self.custom_ops,
            input_shapes: self.input_shapes.iter().map(|shape| shape.as_deref().map(Into::into)).collect(),
        }
    }
}

impl Syntax {
    pub(crate) fn print(self, module: &Module) -> String {
        match self {
            Self::Custom => ir::print(module, ir::Syntax::Custom),
            Self::Generic => ir::print(module, ir::Syntax::Generic),
        }
    }
}

/// Keeps the declared extents, so that an array that differs from them is blamed, and not the model.
fn fill_shape(declared: Option<&[Option<usize>]>, batch: Option<usize>, found: &[usize]) -> Vec<usize> {
    let rank = declared.map_or(found.len(), <[_]>::len);
    let extent = |axis: usize| {
        let fixed = declared.and_then(|declared| declared[axis]).or(batch.filter(|_| axis == 0));
        fixed.unwrap_or(if found.len() == rank { found[axis].max(1) } else { 1 })
    };
    (0..rank).map(extent).collect()
}
