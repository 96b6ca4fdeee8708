//! Each refinement, alone, on a model with the fault that it is for.

use fastrand::Rng;
use tosaka::{Activations, Model, Refinement, Tensor};

use super::net::{Net, normal};
use super::{decibels_on, options, quantize_on};

const ALL: [Refinement; 5] = [
    Refinement::Equalization,
    Refinement::Clipping,
    Refinement::Rounding,
    Refinement::BiasCorrection,
    Refinement::MixedPrecision,
];
const SHAPE: [usize; 4] = [64, 4, 4, 8];

/// In decibels, on other samples of the same kind. A pixel is made by `fill`.
fn gain(
    model: &Model,
    refinement: Refinement,
    activations: Activations,
    fill: fn(&mut Rng) -> [f32; 8],
) -> f64 {
    let stack = |seed| {
        let mut random = Rng::with_seed(seed);
        vec![
            Tensor::from_slice(&SHAPE, &(0..64 * 16).flat_map(|_| fill(&mut random)).collect::<Vec<_>>())
                .unwrap(),
        ]
    };
    let [with, without] = [Some(refinement), None].map(|kept| {
        let mut options = options();
        options.activations = activations;
        options.without = ALL.into_iter().filter(|&other| Some(other) != kept).collect();
        decibels_on(&stack(2), model, &quantize_on(model, stack(1), &options).unwrap().model)
    });
    println!("{without:.1} dB became {with:.1} dB");
    with - without
}

fn one_layer() -> Model {
    let mut n = Net::new();
    let x = n.input(&[1, 4, 4, 8]);
    let y = n.conv("conv2d", &x, [16, 1, 1, 8], 0);
    n.finish(&y)
}

#[test]
fn equalization_rescues_small_channels_even_under_relu6() {
    let mut n = Net::new();
    let x = n.input(&[1, 4, 4, 8]);
    let size = |channel: usize| if channel == 0 { 4.0 } else { 0.1 };
    let (weights, bias) =
        (n.constant(&[8, 1, 1, 8], |random, index| normal(random) * size(index / 8) / 3.0), n.scalar(1, 0.0));
    let x = n.convolve("conv2d", [&x, &weights, &bias], 0);
    let x = n.clamp(&x, 0.0, 6.0);
    let weights = n.constant(&[3, 3, 8, 1], |random, index| normal(random) / size(index % 8));
    let y = n.convolve("depthwise_conv2d", [&x, &weights, &bias], 1);
    let noise = |random: &mut Rng| [(); 8].map(|()| normal(random));
    assert!(gain(&n.finish(&y), Refinement::Equalization, Activations::Int8, noise) > 8.0);
}

#[test]
fn clipping_finds_the_grid_of_pixels() {
    let mut n = Net::new();
    let x = n.input(&[1, 4, 4, 8]);
    let y = n.transpose(&x, "0, 2, 1, 3");
    let dim_pixels = |random: &mut Rng| [(); 8].map(|()| f32::from(random.u8(..200)) / 255.0);
    assert!(gain(&n.finish(&y), Refinement::Clipping, Activations::Int8, dim_pixels) > 60.0);
}

#[test]
fn rounding_gains_where_inputs_go_together() {
    let alike = |random: &mut Rng| {
        let common = normal(random);
        [(); 8].map(|()| common + 0.1 * normal(random))
    };
    assert!(gain(&one_layer(), Refinement::Rounding, Activations::Int16, alike) > 5.0);
}

#[test]
fn bias_correction_gains_where_inputs_have_a_mean() {
    let offset = |random: &mut Rng| [(); 8].map(|()| 5.0 + normal(random));
    assert!(gain(&one_layer(), Refinement::BiasCorrection, Activations::Int16, offset) > 8.0);
}
