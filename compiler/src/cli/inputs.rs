//! The arrays that `--input` names, and which of the model's inputs each one feeds.

use std::path::{Path, PathBuf};

use crate::{BenchOptions, ElementType, ErrorKind, Model, Port, Program, ProgramOptions, Tensor};
use clap::ValueHint;

use crate::cli::arguments::{ModelArguments, VERIFYING};
use crate::cli::images::{Picture, PixelArguments, Pixels};
use crate::cli::{Failure, console, files, progress};

pub const LARGEST_FILE: u64 = 4 << 30;
const ZIP_MAGIC: &[u8] = b"PK";

#[derive(clap::Args)]
pub struct InputArguments {
    /// A .npy, PNG or JPEG file for each of the model's inputs in order, or a .npz file for several
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub input: Vec<PathBuf>,
    /// Quantize floats for a quantized input, and give quantized outputs as floats
    #[arg(long)]
    pub real: bool,
    #[command(flatten)]
    pixels: PixelArguments,
}

/// The arrays in the order of the model's inputs.
pub struct Inputs {
    pub tensors: Vec<Tensor>,
    origins: Vec<String>,
}

pub enum Contents {
    Tensor(Tensor),
    Picture(Picture),
}

pub struct Array<T> {
    pub contents: T,
    /// What messages call it.
    pub origin: String,
    /// Its name in an archive.
    pub name: Option<String>,
}

impl<T> Array<T> {
    pub fn in_file(file: &str, name: Option<String>, contents: T) -> Self {
        Self { contents, origin: name.as_ref().map_or(file.into(), |name| format!("{file}[{name:?}]")), name }
    }
}

impl InputArguments {
    /// The arrays, and the chosen program shaped to suit them, with its warnings printed.
    pub fn read(
        &self,
        arguments: &ModelArguments,
        options: &ProgramOptions,
    ) -> Result<(Inputs, Program), Failure> {
        let files = self.input.iter().map(|path| read_file(path));
        let files = progress::during("reading the inputs", || files.collect::<Result<Vec<_>, _>>())?;
        let model = arguments.model()?;
        let arrays = arrange(files.into_iter().flatten().collect(), &model.input_ports(options))?;
        let (mut inputs, mut images) = (Inputs { tensors: Vec::new(), origins: Vec::new() }, Vec::new());
        for (index, Array { contents, origin, .. }) in arrays.into_iter().enumerate() {
            inputs.tensors.push(match contents {
                Contents::Tensor(tensor) => tensor,
                Contents::Picture(picture) => {
                    let pixels = fit(&picture, &origin, index, &model, options)?;
                    images.push_mut((index, pixels)).1.tensor.clone()
                }
            });
            inputs.origins.push(origin);
        }
        if images.is_empty() {
            self.check_without_images()?;
        }
        let program = progress::during(VERIFYING, || model.program_for(&inputs.tensors, options))?;
        console::report(program.warnings());
        self.convert(&mut inputs, &images, &program)?;
        Ok((inputs, program))
    }

    pub fn check_without_images(&self) -> Result<(), Failure> {
        if self.pixels.are_given() {
            return Err(Failure::usage(
                "--pixel-range, --mean and --std need a PNG or JPEG as --input".into(),
            ));
        }
        Ok(())
    }

    /// The values of an image for an input, with any remark on them printed.
    pub fn image_values(
        &self,
        pixels: &Pixels,
        element: ElementType,
        port: &Port,
    ) -> Result<Tensor, Failure> {
        let arguments = self.pixels.or_stated(element, port);
        arguments.check_scale(element, port)?;
        let values = arguments.values(pixels, element, port.quantization.is_some())?;
        console::report(arguments.remark(element, port.quantization.is_some()).as_slice());
        Ok(values)
    }

    /// Turns pixels, and real values if that was asked for, into what the inputs store.
    fn convert(
        &self,
        inputs: &mut Inputs,
        images: &[(usize, Pixels)],
        program: &Program,
    ) -> Result<(), Failure> {
        let (types, ports) = (program.inputs(), program.input_ports());
        let mut is_wanted = vec![self.real; inputs.tensors.len()];
        for &(index, ref pixels) in images.iter().filter(|(index, _)| *index < types.len()) {
            inputs.tensors[index] = self.image_values(pixels, types[index].element, &ports[index])?;
            is_wanted[index] = true;
        }
        if self.real {
            warn_without_scales(program);
        }
        if is_wanted.contains(&true) {
            let quantized = program.quantize_inputs(&inputs.tensors).map_err(|error| inputs.blame(error))?;
            for (index, tensor) in quantized.into_iter().enumerate().filter(|&(index, _)| is_wanted[index]) {
                inputs.tensors[index] = tensor;
            }
        }
        Ok(())
    }
}

impl Inputs {
    /// With no arrays, a benchmark makes its own.
    pub fn bench_options(&self) -> BenchOptions {
        BenchOptions {
            inputs: Some(self.tensors.clone()).filter(|all| !all.is_empty()),
            ..Default::default()
        }
    }

    /// Adds the file's name to an error about one of the inputs.
    pub fn blame(&self, error: crate::Error) -> Failure {
        match error.kind() {
            ErrorKind::Input(index) => Failure::from(error).in_file(&self.origins[index]),
            _ => error.into(),
        }
    }
}

/// The picture's pixels in the shape of input `index`, with a note if it had to be resized.
fn fit(
    picture: &Picture,
    origin: &str,
    index: usize,
    model: &Model,
    options: &ProgramOptions,
) -> Result<Pixels, Failure> {
    let declared = declared_shape(model, options, index);
    let names = model.input_ports(options).get(index).map(Port::names).unwrap_or_default();
    fit_to(picture, origin, index, declared.as_deref(), &names)
}

/// Likewise, for an input of this `shape` and these `names`.
pub fn fit_to(
    picture: &Picture,
    origin: &str,
    index: usize,
    shape: Option<&[Option<usize>]>,
    names: &str,
) -> Result<Pixels, Failure> {
    let pixels = picture.fit(shape);
    let pixels = pixels.map_err(|why| Failure::data(format!("{origin}: input {index}{names} {why}")))?;
    let ((from_width, from_height), (width, height)) =
        (picture.size(), (pixels.image_shape.width, pixels.image_shape.height));
    if (from_width, from_height) != (width, height) {
        console::note(format!("{origin} is resized from {from_width}x{from_height} to {width}x{height}"));
    }
    Ok(pixels)
}

pub fn declared_shape(model: &Model, options: &ProgramOptions, index: usize) -> Option<Vec<Option<usize>>> {
    match options.input_shapes.get(index) {
        Some(Some(given)) => Some(given.iter().copied().map(Some).collect()),
        _ => model.input_shapes(options).into_iter().nth(index).flatten(),
    }
}

fn warn_without_scales(program: &Program) {
    let has_integers = program.outputs().iter().any(|ty| !ty.element.is_float());
    let mut ports = program.input_ports().into_iter().chain(program.output_ports());
    if has_integers && ports.all(|port| port.quantization.is_none()) {
        console::warn("--real changes nothing, since the model gives its inputs and outputs no scales");
    }
}

fn read_file(path: &Path) -> Result<Vec<Array<Contents>>, Failure> {
    decode(&files::read(path, LARGEST_FILE)?, files::name(path))
}

/// The arrays or the picture in the `bytes` of a `file`.
pub fn decode(bytes: &[u8], file: String) -> Result<Vec<Array<Contents>>, Failure> {
    let in_file = |error| Failure::from(error).in_file(&file);
    if !bytes.starts_with(ZIP_MAGIC) {
        let contents = match Picture::decode(bytes) {
            Some(picture) => Contents::Picture(picture.map_err(|why| Failure::data(why).in_file(&file))?),
            None => Contents::Tensor(Tensor::from_npy(bytes).map_err(in_file)?),
        };
        return Ok(vec![Array { contents, origin: file, name: None }]);
    }
    let array = |(name, tensor)| Array::in_file(&file, Some(name), Contents::Tensor(tensor));
    match Tensor::from_npz(bytes).map_err(in_file)? {
        arrays if arrays.is_empty() => Err(Failure::data(format!("{file} holds no arrays"))),
        arrays => Ok(arrays.into_iter().map(array).collect()),
    }
}

/// Goes by name if that feeds every input, with `.npy` files filling the gaps, and otherwise by order.
pub fn arrange<T>(arrays: Vec<Array<T>>, inputs: &[Port]) -> Result<Vec<Array<T>>, Failure> {
    let named: Vec<_> = arrays.iter().map(|array| input_named(array.name.as_deref()?, inputs)).collect();
    let mut taken = vec![false; inputs.len()];
    for (array, &input) in arrays.iter().zip(&named) {
        if let Some(input) = input
            && std::mem::replace(&mut taken[input], true)
        {
            return Err(Failure::data(format!("{} is a second array for input {input}", array.origin)));
        }
    }
    let mut gaps = (0..inputs.len()).filter(|&input| !taken[input]);
    let nameless = arrays.iter().filter(|array| array.name.is_none()).count();
    if taken.contains(&true) && gaps.clone().count() == nameless {
        let place = |(array, input): (Array<T>, _)| {
            Some((if array.name.is_some() { input } else { gaps.next() }?, array))
        };
        let mut placed: Vec<_> = arrays.into_iter().zip(named).filter_map(place).collect();
        placed.sort_by_key(|&(input, _)| input);
        return Ok(placed.into_iter().map(|(_, array)| array).collect());
    }
    for (position, (array, input)) in arrays.iter().zip(named).enumerate() {
        if let (Some(input), Some(gap)) = (input.filter(|&input| input != position), gaps.clone().next()) {
            let missing = inputs[gap].signature_name.clone().or(inputs[gap].name.clone());
            let missing = missing.unwrap_or_else(|| format!("input_{gap}"));
            let origin = &array.origin;
            return Err(Failure::data(format!(
                "{origin} names input {input}, but no array is named {missing:?}"
            )));
        }
    }
    Ok(arrays)
}

/// The input that the model calls `name`, or else the header (`input_0`) or the printed text (`arg0`).
pub fn input_named(name: &str, inputs: &[Port]) -> Option<usize> {
    let numbered = || name.strip_prefix("input_").or(name.strip_prefix("arg"))?.parse().ok();
    // The signature comes first, since Python's callers of a model go by it.
    let own = inputs.iter().position(|input| input.signature_name.as_deref() == Some(name));
    let own = own.or_else(|| inputs.iter().position(|input| input.name.as_deref() == Some(name)));
    own.or_else(|| numbered().filter(|&index| index < inputs.len()))
}
