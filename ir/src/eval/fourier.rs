//! The Fourier transforms.

use std::f64::consts::PI;

use crate::{Tensor, TensorType};

type Complex = [f64; 2];

/// `parts` are the real one, and the imaginary one unless that is zero. Only the result's columns are kept.
pub(super) fn transform(parts: &[Tensor], inverse: bool, result: &TensorType) -> Vec<Tensor> {
    let ([batches, height, width], columns) = (parts[0].ty().dims(), result.shape[2]);
    let sign = if inverse { 1.0 } else { -1.0 };
    let at = |index: usize| [0, 1].map(|part| parts.get(part).map_or(0.0, |part| part.get(index).to_f64()));
    let mut values: Vec<Complex> = Vec::with_capacity(result.count());
    for row in 0..batches * height {
        let line = (0..width).map(|column| at(row * width + column)).collect();
        values.extend(&fft(line, sign)[..columns]);
    }
    for matrix in values.chunks_mut(height * columns) {
        for column in 0..columns {
            let line = fft(matrix[column..].iter().step_by(columns).copied().collect(), sign);
            matrix[column..].iter_mut().step_by(columns).zip(line).for_each(|(place, value)| *place = value);
        }
    }
    (0..2).map(|part| Tensor::from_floats(result.clone(), values.iter().map(|value| value[part]))).collect()
}

/// Cooley and Tukey's, for a length that is a power of two.
fn fft(mut line: Vec<Complex>, sign: f64) -> Vec<Complex> {
    let half = line.len() / 2;
    if half == 0 {
        return line;
    }
    let [even, odd] = [0, 1].map(|first| fft(line[first..].iter().step_by(2).copied().collect(), sign));
    for (index, ([a, b], [c, d])) in even.into_iter().zip(odd).enumerate() {
        let (sin, cos) = libm::sincos(sign * PI * index as f64 / half as f64);
        let turned = [c * cos - d * sin, c * sin + d * cos];
        line[index] = [a + turned[0], b + turned[1]];
        line[index + half] = [a - turned[0], b - turned[1]];
    }
    line
}
