//! The samples that `--calibration` names. They stay in their files, and are read one at a time.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{ElementType, Model, ProgramOptions, Samples, Stack, Tensor};

use crate::cli::images::{Picture, PixelArguments};
use crate::cli::inputs::{Array, LARGEST_FILE, arrange, declared_shape};
use crate::cli::{Failure, console, files, words};

const IMAGE_EXTENSIONS: [&str; 3] = ["png", "jpg", "jpeg"];

pub struct Calibration {
    /// One for each input.
    sources: Vec<Array<Source>>,
    /// How each input takes pictures.
    pixels: Vec<PixelArguments>,
}

enum Source {
    Stack(Stack),
    Images {
        paths: Vec<PathBuf>,
        /// The extents that they are fitted to. The first image settles those that the model leaves open.
        shape: Option<Vec<Option<usize>>>,
        element: ElementType,
    },
}

impl Calibration {
    /// Gives nothing if there are no paths.
    pub fn open(
        paths: &[PathBuf],
        pixels: &PixelArguments,
        model: &Model,
        options: &ProgramOptions,
    ) -> Result<Option<Self>, Failure> {
        let opened = paths.iter().map(|path| open(path)).collect::<Result<Vec<_>, _>>()?;
        let ports = model.input_ports(options);
        let mut sources = arrange(opened.into_iter().flatten().collect(), &ports)?;
        let mut scalings = vec![pixels.clone(); sources.len()];
        let mut has_images = false;
        for (index, source) in sources.iter_mut().enumerate() {
            if let Source::Images { shape, element, .. } = &mut source.contents {
                (*shape, has_images) = (declared_shape(model, options, index), true);
                // A float model may take bytes, and convert them itself.
                let types = model.program(options).map(|program| program.inputs()).unwrap_or_default();
                *element = types.get(index).map_or(*element, |ty| ty.element);
                if let Some(port) = ports.get(index) {
                    scalings[index] = pixels.or_stated(*element, port);
                }
                console::report(scalings[index].remark(*element, false).as_slice());
            }
        }
        if !has_images && pixels.are_given() {
            return Err(Failure::usage(
                "--pixel-range, --mean and --std need a folder of images as --calibration".into(),
            ));
        }
        let Some(first) = sources.first() else { return Ok(None) };
        for source in &sources {
            let (own, expected) = (source.contents.count(), first.contents.count());
            if own == 0 {
                return Err(Failure::data(format!("{} holds no samples", source.origin)));
            }
            if own != expected {
                let own = words::counted(own, "sample");
                return Err(Failure::data(format!(
                    "{} holds {own}, but {} holds {expected}",
                    source.origin, first.origin
                )));
            }
        }
        Ok(Some(Self { sources, pixels: scalings }))
    }
}

impl Samples for Calibration {
    fn count(&self) -> usize {
        self.sources[0].contents.count()
    }

    fn read(&mut self, index: usize) -> Result<Vec<Tensor>, Box<dyn Error + Send + Sync>> {
        let read = |(source, pixels): (&mut Array<Source>, &PixelArguments)| match &mut source.contents {
            Source::Stack(stack) => Ok(stack.row(index)?),
            Source::Images { paths, shape, element } => {
                let bytes = files::read(&paths[index], LARGEST_FILE).map_err(Failure::into_message)?;
                let fitted = Picture::decode(&bytes).ok_or("not a PNG or JPEG image")??.fit(shape.as_deref());
                let fitted = fitted.map_err(|why| format!("the input {why}"))?;
                *shape = Some(fitted.tensor.ty().shape.iter().copied().map(Some).collect());
                Ok(pixels.values(&fitted, *element, false).map_err(Failure::into_message)?)
            }
        };
        self.sources.iter_mut().zip(&self.pixels).map(read).collect()
    }

    fn name(&self, index: usize) -> String {
        let name = |source: &Array<Source>| match &source.contents {
            Source::Stack(_) => format!("sample {index} of {}", source.origin),
            Source::Images { paths, .. } => files::name(&paths[index]),
        };
        self.sources.iter().map(name).collect::<Vec<_>>().join(" with ")
    }
}

impl Source {
    fn images(paths: Vec<PathBuf>) -> Self {
        paths.iter().for_each(|path| files::protect(path));
        Self::Images { paths, shape: None, element: ElementType::F32 }
    }

    fn count(&self) -> usize {
        match self {
            Self::Stack(stack) => stack.ty().shape.first().copied().unwrap_or(0),
            Self::Images { paths, .. } => paths.len(),
        }
    }
}

fn open(path: &Path) -> Result<Vec<Array<Source>>, Failure> {
    let origin = files::name(path);
    if path.is_dir() {
        let (mut images, mut others) = (Vec::new(), 0);
        list_images(path, &mut images, &mut others).map_err(files::cannot_read(path))?;
        if others > 0 {
            let others = words::counted(others, "file");
            console::note(format!("{origin}: skipping {others} without the extension of a PNG or JPEG"));
        }
        images.sort();
        return Ok(vec![Array { contents: Source::images(images), origin, name: None }]);
    }
    if is_image(path) {
        return Ok(vec![Array { contents: Source::images(vec![path.into()]), origin, name: None }]);
    }
    let stacks = Stack::open(files::seekable(path, LARGEST_FILE)?)
        .map_err(|error| Failure::from(error).in_file(&origin))?;
    if stacks.is_empty() {
        return Err(Failure::data(format!("{origin} holds no arrays")));
    }
    Ok(stacks
        .into_iter()
        .map(|stack| Array::in_file(&origin, stack.name().map(Into::into), Source::Stack(stack)))
        .collect())
}

/// Hidden files are passed over. So are links to folders, which may lead in a circle.
fn list_images(folder: &Path, images: &mut Vec<PathBuf>, others: &mut usize) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.path() {
            _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
            path if entry.file_type()?.is_dir() => list_images(&path, images, others)?,
            path if is_image(&path) => images.push(path),
            _ => *others += 1,
        }
    }
    Ok(())
}

fn is_image(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| IMAGE_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
