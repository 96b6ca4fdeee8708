//! The samples that `--input` names. Stacks stay in their files, and are read a row at a time.

use std::error::Error;
use std::io::{Read, Seek};
use std::path::Path;

use crate::{Model, Port, Program, ProgramOptions, Samples, Stack, Tensor, TensorType};

use crate::cli::images::Picture;
use crate::cli::inputs::{self, Array, Contents, InputArguments, LARGEST_FILE};
use crate::cli::{Failure, files, progress, words};

/// The files as they are, before there is a program. There is one for each of A's inputs.
pub struct SampleFiles(Vec<Array<Opened>>);

enum Opened {
    Values(Values),
    Picture(Picture),
}

enum Values {
    Stack(Box<Stack>),
    /// An image, or an array from a file that has one without rows.
    Whole(Tensor),
}

pub struct Given {
    arrays: Vec<Array<Values>>,
    /// The rows of each array, unless together they are the inputs of one run.
    rows: Option<usize>,
}

impl SampleFiles {
    pub fn open(
        arguments: &InputArguments,
        model: &Model,
        options: &ProgramOptions,
    ) -> Result<Self, Failure> {
        let opened = arguments.input.iter().map(|path| open(path)).collect::<Result<Vec<_>, _>>()?;
        let arrays = inputs::arrange(opened.into_iter().flatten().collect(), &model.input_ports(options))?;
        if !arrays.iter().any(|array| matches!(array.contents, Opened::Picture(_))) {
            arguments.check_without_images()?;
        }
        Ok(Self(arrays))
    }

    /// A's program, shaped to suit the files. An open batch is 1 where they can be read as stacks, which bounds the memory.
    pub fn program(&self, model: &Model, options: &ProgramOptions) -> Result<Program, Failure> {
        let mut shapes = Vec::new();
        for (index, array) in self.0.iter().enumerate() {
            let declared = inputs::declared_shape(model, options, index);
            let shape = match &array.contents {
                Opened::Values(values) => values.ty().shape.clone(),
                Opened::Picture(picture) => picture
                    .fit(declared.as_deref())
                    .map_or(Vec::new(), |pixels| pixels.tensor.shape().to_vec()),
            };
            shapes.push((declared, shape));
        }
        let rows = shapes.first().and_then(|(_, shape)| shape.first().copied());
        let are_stacks = shapes.iter().all(|(declared, shape)| {
            let first = declared.as_ref().and_then(|declared| declared.first());
            shape.first().copied() == rows && matches!(first, Some(None | Some(1)))
        });
        // Only their shapes are read.
        let example = |(declared, mut shape): (Option<Vec<_>>, Vec<usize>)| {
            if declared.is_some_and(|declared| declared.len() + 1 == shape.len()) {
                shape.remove(0);
            } else if let (true, Some(first)) = (are_stacks, shape.first_mut()) {
                *first = 1;
            }
            Tensor::zeros(&TensorType::new(crate::ElementType::Bool, &shape))
        };
        let examples = shapes.into_iter().map(example).collect::<Result<Vec<_>, _>>()?;
        Ok(model.program_for(&examples, options)?)
    }

    /// Gives nothing if there are no files. `ports` are those that images are made for.
    pub fn into_samples(
        self,
        arguments: &InputArguments,
        ports: &[(TensorType, Port)],
    ) -> Result<Option<Given>, Failure> {
        if self.0.is_empty() {
            return Ok(None);
        }
        if self.0.len() != ports.len() {
            let (inputs, arrays) =
                (words::counted(ports.len(), "input"), words::counted(self.0.len(), "array"));
            return Err(Failure::data(format!("the models take {inputs}, but --input gives {arrays}")));
        }
        let mut arrays = Vec::new();
        for (index, (Array { contents, origin, name }, (ty, port))) in
            self.0.into_iter().zip(ports).enumerate()
        {
            let contents = match contents {
                Opened::Values(values) => values,
                Opened::Picture(picture) => {
                    let shape = Vec::from_iter(ty.shape.iter().copied().map(Some));
                    let pixels = inputs::fit_to(&picture, &origin, index, Some(&shape), &port.names())?;
                    Values::Whole(arguments.image_values(&pixels, ty.element, port)?)
                }
            };
            arrays.push(Array { contents, origin, name });
        }
        let rows = count_rows(&arrays, ports)?;
        Ok(Some(Given { arrays, rows }))
    }
}

/// `None` if the arrays have the shapes of the inputs.
fn count_rows(arrays: &[Array<Values>], ports: &[(TensorType, Port)]) -> Result<Option<usize>, Failure> {
    if arrays.iter().zip(ports).all(|(array, (ty, _))| array.contents.ty().shape == ty.shape) {
        return Ok(None);
    }
    let mut first = None;
    for (index, (Array { contents, origin, .. }, (ty, port))) in arrays.iter().zip(ports).enumerate() {
        let rows = match (&contents.ty().shape[..], contents) {
            ([0, ..], _) => return Err(Failure::data(format!("{origin} holds no samples"))),
            (shape, Values::Whole(_)) if shape == ty.shape => 1,
            ([rows, row @ ..], Values::Stack(_)) if row == ty.shape || ty.shape.get(1..) == Some(row) => {
                *rows
            }
            (shape, _) => {
                let (names, expected) = (port.names(), &ty.shape);
                let why = format!(
                    "has the wrong shape: expected {expected:?} or a stack of those, found {shape:?}"
                );
                return Err(Failure::data(format!("{origin}: input {index}{names} {why}")));
            }
        };
        let (expected, other) = *first.get_or_insert((rows, origin));
        if rows != expected {
            let rows = words::counted(rows, "sample");
            return Err(Failure::data(format!("{origin} holds {rows}, but {other} holds {expected}")));
        }
    }
    Ok(first.map(|(rows, _)| rows))
}

impl Given {
    pub fn is_stacked(&self) -> bool {
        self.count() > 1
    }
}

impl Samples for Given {
    fn count(&self) -> usize {
        self.rows.unwrap_or(1)
    }

    fn read(&mut self, index: usize) -> Result<Vec<Tensor>, Box<dyn Error + Send + Sync>> {
        progress::advance(index, self.count());
        let read = |array: &mut Array<Values>| match &mut array.contents {
            Values::Whole(tensor) => Ok(tensor.clone()),
            Values::Stack(stack) if self.rows.is_some() => stack.row(index),
            Values::Stack(stack) => {
                let rows = (0..stack.ty().shape[0]).map(|row| stack.row(row).map(Tensor::into_bytes));
                let bytes = rows.collect::<Result<Vec<_>, _>>()?.concat();
                Tensor::from_bytes(stack.ty().clone(), bytes)
            }
        };
        let tensors = self.arrays.iter_mut().map(read).collect::<crate::Result<_>>();
        tensors.map_err(|error| error.message().into())
    }

    fn name(&self, index: usize) -> String {
        let origins = words::join(&self.arrays, " with ", |array| array.origin.clone());
        if self.is_stacked() { format!("sample {index} of {origins}") } else { origins }
    }
}

impl Values {
    fn ty(&self) -> &TensorType {
        match self {
            Self::Stack(stack) => stack.ty(),
            Self::Whole(tensor) => tensor.ty(),
        }
    }
}

fn open(path: &Path) -> Result<Vec<Array<Opened>>, Failure> {
    let (mut file, origin) = (files::seekable(path, LARGEST_FILE)?, files::name(path));
    let stacks = Stack::open(file.try_clone().map_err(files::cannot_read(path))?);
    match stacks {
        Ok(stacks) if !stacks.is_empty() && stacks.iter().all(|stack| !stack.ty().shape.is_empty()) => {
            let array = |stack: Stack| {
                Array::in_file(
                    &origin,
                    stack.name().map(Into::into),
                    Opened::Values(Values::Stack(stack.into())),
                )
            };
            return Ok(stacks.into_iter().map(array).collect());
        }
        Err(error) if file.metadata().is_ok_and(|found| found.len() > LARGEST_FILE) => {
            return Err(Failure::from(error).in_file(&origin));
        }
        // Images, arrays without rows and faulty files are all left to the reader of `run`.
        _ => {}
    }
    let mut bytes = Vec::new();
    file.rewind()
        .and_then(|()| file.take(LARGEST_FILE).read_to_end(&mut bytes))
        .map_err(files::cannot_read(path))?;
    let array = |Array { contents, origin, name }| {
        let contents = match contents {
            Contents::Tensor(tensor) => Opened::Values(Values::Whole(tensor)),
            Contents::Picture(picture) => Opened::Picture(picture),
        };
        Array { contents, origin, name }
    };
    Ok(inputs::decode(&bytes, origin)?.into_iter().map(array).collect())
}
