//! From pixels to the numbers that a model was trained on.

use crate::{Diagnostic, ElementType, Port, Severity, Tensor};

use super::picture::Pixels;
use crate::cli::{Failure, words};

const HEADING: &str = "Images";
const WHITE: f64 = 255.0;
/// The values of black and white that models are trained on. The first two suit real values from 0 to 1.
const USUAL_RANGES: [[f64; 2]; 5] = [[0.0, 1.0], [-1.0, 1.0], [-0.5, 0.5], [0.0, WHITE], [-128.0, 127.0]];
/// How far, as a share of such a range, calibration may have moved each of its ends.
const SLACK: f64 = 0.125;

#[derive(Clone, clap::Args)]
pub struct PixelArguments {
    /// The real values of black and white in an image, such as -1,1 [default: by the input's type]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = parse_range, help_heading = HEADING)]
    pixel_range: Option<(f64, f64)>,
    /// Subtracted from pixels of 0 to 255, or of --pixel-range; one number, or one for each channel
    #[arg(long, value_name = "N,..", allow_hyphen_values = true, value_delimiter = ',', value_parser = parse_number, help_heading = HEADING)]
    mean: Vec<f64>,
    /// What pixels are then divided by; one number, or one for each channel
    #[arg(long, value_name = "N,..", value_delimiter = ',', value_parser = parse_deviation, help_heading = HEADING)]
    std: Vec<f64>,
}

fn parse_number(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

fn parse_deviation(text: &str) -> Result<f64, &'static str> {
    parse_number(text).ok().filter(|&number| number > 0.0).ok_or("expected a positive number")
}

fn parse_range(text: &str) -> Result<(f64, f64), &'static str> {
    let (low, high) = text.split_once(',').ok_or("expected two numbers, as in -1,1")?;
    Ok((parse_number(low)?, parse_number(high)?))
}

impl PixelArguments {
    pub fn are_given(&self) -> bool {
        self.pixel_range.is_some() || !self.mean.is_empty() || !self.std.is_empty()
    }

    /// These, or else the normalization that the model states. As in TFLite's own tools, `u8` takes pixels as they are.
    pub fn or_stated(&self, element: ElementType, port: &Port) -> Self {
        match &port.normalization {
            Some(stated) if !self.are_given() && element != ElementType::U8 => Self {
                pixel_range: Some((0.0, WHITE)),
                mean: stated.means.clone(),
                std: stated.deviations.clone(),
            },
            _ => self.clone(),
        }
    }

    /// The array for an input of type `element`. Floats for a quantized input are real values, yet to be quantized.
    pub fn values(
        &self,
        pixels: &Pixels,
        element: ElementType,
        is_quantized: bool,
    ) -> Result<Tensor, Failure> {
        let is_real = self.is_real(element, is_quantized);
        let (low, high) = match element {
            _ if self.are_given() => self.pixel_range.unwrap_or((0.0, WHITE)),
            _ if is_real => (0.0, 1.0),
            ElementType::I8 => (i8::MIN.into(), i8::MAX.into()),
            _ => (0.0, WHITE),
        };
        let means = per_channel("--mean", &self.mean, 0.0, pixels.image_shape.channels)?;
        let deviations = per_channel("--std", &self.std, 1.0, pixels.image_shape.channels)?;
        let values = pixels.tensor.to_f64_vec().into_iter().enumerate().map(|(position, pixel)| {
            let channel = pixels.image_shape.channel(position);
            (low + pixel * (high - low) / WHITE - means[channel]) / deviations[channel]
        });
        let shape = &pixels.tensor.ty().shape;
        Ok(if is_real {
            Tensor::from_slice(shape, &values.map(|value| value as f32).collect::<Vec<_>>())?
        } else {
            // Halves round up, so that an int8 input is always 128 below a uint8 one.
            Tensor::from_slice(shape, &values.map(|value| (value + 0.5).floor() as i32).collect::<Vec<_>>())?
        })
    }

    /// Refuses to guess at the values for an input whose scale cannot be that of the default ones.
    pub fn check_scale(&self, element: ElementType, port: &Port) -> Result<(), Failure> {
        let Some(quantization) =
            port.quantization.as_ref().filter(|_| !self.are_given() && port.normalization.is_none())
        else {
            return Ok(());
        };
        let (stored, usual) = match element {
            ElementType::I8 => ([-128, 127], &USUAL_RANGES[..]),
            ElementType::U8 => ([0, 255], &USUAL_RANGES[..]),
            ElementType::I16 => ([-32768, 32767], &USUAL_RANGES[..2]),
            _ => ([0, 65535], &USUAL_RANGES[..2]),
        };
        let is_usual = |ends: &[f64; 2]| {
            let is_near = |range: &[f64; 2]| {
                (0..2).all(|end| (ends[end] - range[end]).abs() <= SLACK * (range[1] - range[0]))
            };
            usual.iter().any(is_near)
        };
        let pairs = quantization.scales.iter().zip(&quantization.zero_points);
        let mut ranges = pairs.map(|(scale, zero)| stored.map(|end: i64| (end - zero) as f64 * scale));
        let Some([low, high]) = ranges.find(|ends| !is_usual(ends)) else { return Ok(()) };
        let message = format!(
            "the image's input{} holds values from {low:.3} to {high:.3}, which is no usual range of pixels",
            port.names()
        );
        Err(Failure::usage(message).with_help(
            "give the --mean and --std that the model was trained with, or a --pixel-range; for ImageNet they \
             are --mean 123.675,116.28,103.53 --std 58.395,57.12,57.375",
        ))
    }

    /// What the user may not expect of the values for such an input.
    pub fn remark(&self, element: ElementType, is_quantized: bool) -> Option<Diagnostic> {
        let is_real = self.is_real(element, is_quantized);
        let (severity, message) = if is_real && !self.are_given() {
            (Severity::Note, "pixels become values from 0 to 1; --pixel-range, --mean and --std set others")
        } else if !is_real && self.are_given() {
            (Severity::Warning, "the model gives the image's input no scale, so its values are only rounded")
        } else if self.pixel_range.is_none() && self.std.iter().any(|&deviation| deviation < 1.0) {
            (
                Severity::Warning,
                "--mean and --std apply to pixels from 0 to 255, unless --pixel-range 0,1 is given",
            )
        } else {
            return None;
        };
        Some(Diagnostic::new(severity, message))
    }

    /// Calibration spreads the pixels over all the values of a byte, whichever real numbers those stand for.
    fn is_real(&self, element: ElementType, is_quantized: bool) -> bool {
        element.is_float() || (is_quantized && (self.are_given() || element.bytes() > 1))
    }
}

fn per_channel(flag: &str, given: &[f64], default: f64, channels: usize) -> Result<Vec<f64>, Failure> {
    match given.len() {
        0 | 1 => Ok(vec![given.first().copied().unwrap_or(default); channels]),
        count if count == channels => Ok(given.into()),
        count => {
            let channels = words::counted(channels, "channel");
            Err(Failure::usage(format!("{flag} has {count} numbers, but the input has {channels}")))
        }
    }
}
