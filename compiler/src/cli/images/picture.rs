//! Decodes an image, and lays its pixels out in the shape of an input.

use std::io::Cursor;

use crate::Tensor;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

const LONGEST_SIDE: u32 = 16384;
const MOST_BYTES: u64 = 512 << 20;
/// Of an input. Each takes up to 32 bytes on its way there.
const MOST_PIXELS: usize = 1 << 25;
/// The weights of ITU-R BT.601, as Pillow, OpenCV and TensorFlow have them.
const LUMA: [f64; 3] = [0.299, 0.587, 0.114];

/// An image, turned upright.
pub struct Picture(DynamicImage);

/// A picture as an array of numbers from 0 to 255.
pub struct Pixels {
    pub tensor: Tensor,
    pub image_shape: ImageShape,
}

#[derive(Clone, Copy)]
pub struct ImageShape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    /// Whether the channels come before the rows.
    pub is_planar: bool,
}

impl Picture {
    /// `None` unless the contents are those of an image.
    pub fn decode(bytes: &[u8]) -> Option<Result<Self, String>> {
        Some(match image::guess_format(bytes).ok()? {
            ImageFormat::Jpeg if !jpeg_is_whole(bytes) => Err("the JPEG image is truncated".into()),
            format @ (ImageFormat::Png | ImageFormat::Jpeg) => Self::read(bytes, format).map_err(explain),
            _ => Err("the only image formats that can be read are PNG and JPEG".into()),
        })
    }

    fn read(bytes: &[u8], format: ImageFormat) -> Result<Self, ImageError> {
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
        limits.max_alloc = Some(MOST_BYTES);
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(limits.clone());
        let mut decoder = reader.into_decoder()?;
        limits.reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(Self(image))
    }

    /// The width and the height.
    pub fn size(&self) -> (usize, usize) {
        (self.0.width() as usize, self.0.height() as usize)
    }

    /// Stretches the picture to the `declared` extents, and takes those that are open from the picture.
    pub fn fit(&self, declared: Option<&[Option<usize>]>) -> Result<Pixels, String> {
        let declared = declared.unwrap_or(&[None; 4]);
        let image_shape = ImageShape::of(declared, self.size()).ok_or_else(|| {
            let extent = |extent: &Option<usize>| extent.map_or("?".into(), |extent| extent.to_string());
            let shape = declared.iter().map(extent).collect::<Vec<_>>().join(", ");
            format!("has the shape [{shape}], but an image needs a height, a width and 1, 3 or 4 channels")
        })?;
        let ImageShape { height, width, channels, is_planar } = image_shape;
        if height.max(width) > LONGEST_SIDE as usize || !(1..=MOST_PIXELS).contains(&(height * width)) {
            return Err(format!("has {width}x{height} pixels, which is outside the limits for an image"));
        }
        let resized = ((width, height) != self.size())
            .then(|| self.0.resize_exact(width as u32, height as u32, FilterType::Triangle));
        let samples = resized.as_ref().unwrap_or(&self.0).to_rgba16().into_raw();
        let value = |position: usize| {
            let pixel = if is_planar { position % (height * width) } else { position / channels };
            let rgba = &samples[4 * pixel..][..4];
            let sample = match channels {
                1 => LUMA.iter().zip(rgba).map(|(weight, &sample)| weight * f64::from(sample)).sum(),
                _ => f64::from(rgba[image_shape.channel(position)]),
            };
            (sample * 255.0 / f64::from(u16::MAX)) as f32
        };
        let values: Vec<f32> = (0..height * width * channels).map(value).collect();
        let shape = if is_planar { [1, channels, height, width] } else { [1, height, width, channels] };
        let tensor = Tensor::from_slice(&shape[shape.len() - declared.len()..], &values);
        Ok(Pixels { tensor: tensor.map_err(|error| error.to_string())?, image_shape })
    }
}

impl ImageShape {
    /// Channels come last if that is possible. A batch of grey images without channels passes for one plane.
    fn of(declared: &[Option<usize>], size: (usize, usize)) -> Option<Self> {
        let (height, width, channels, is_planar) = match *declared {
            [_, height, width, Some(channels @ (1 | 3 | 4))]
            | [height, width, Some(channels @ (1 | 3 | 4))] => (height, width, channels, false),
            [_, Some(channels @ (1 | 3 | 4)), height, width]
            | [Some(channels @ (1 | 3 | 4)), height, width] => (height, width, channels, true),
            [_, height, width, None] => (height, width, 3, false),
            [None, height, width] | [height @ Some(2..), width] => (height, width, 1, true),
            _ => return None,
        };
        Some(Self { height: height.unwrap_or(size.1), width: width.unwrap_or(size.0), channels, is_planar })
    }

    /// The channel of the element at `position`.
    pub fn channel(self, position: usize) -> usize {
        if self.is_planar { position / (self.height * self.width) } else { position % self.channels }
    }
}

fn explain(error: ImageError) -> String {
    match error {
        ImageError::Limits(_) => format!(
            "the image is above the limits of {LONGEST_SIDE} pixels a side and {} MiB",
            MOST_BYTES >> 20
        ),
        error => format!("cannot decode the image: {error}"),
    }
}

/// Whether the image data is followed by its end. The decoder would make up what is missing.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // Segments are skipped whole, since one may hold a thumbnail with an end of its own.
    let mut rest = &bytes[2..];
    while let [0xFF, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xFF { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}
