//! Loads a `.tflite` file, compiles it for this machine, and runs it many times on two threads of this process.

use std::thread;

use tosaka::{BuildOptions, CompileOptions, Instance, Model, ProgramOptions, Result, Tensor};

const MODEL: &[u8] = include_bytes!("../digits/int8.tflite");
const SAMPLES: &[u8] = include_bytes!("../digits/samples.npy");

fn classify(instance: &mut Instance, image: &[i8]) -> Result<usize> {
    instance.input_mut(0)?.copy_from_slice(image);
    instance.invoke()?;
    let scores = instance.output::<i8>(0)?;
    Ok((0..scores.len()).max_by_key(|&digit| scores[digit]).unwrap_or_default())
}

fn main() -> Result<()> {
    let program = Model::load("int8.tflite", MODEL)?.program(&ProgramOptions::default())?;
    println!("it takes {} and gives {}", program.inputs()[0], program.outputs()[0]);
    let instance = program.compile(&CompileOptions::default())?.load(&BuildOptions::default())?;

    let pixels = Tensor::from_npy(SAMPLES)?.to_vec::<i8>().expect("the samples are bytes");
    let classify_all = |images: &[i8]| {
        let mut own = instance.fork()?;
        images.chunks(64).map(|image| classify(&mut own, image)).collect::<Result<Vec<_>>>()
    };
    let (first, second) = pixels.split_at(pixels.len() / 2);
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(|| classify_all(second));
        (classify_all(first), other.join().expect("nothing panics"))
    });

    let digits = [first?, second?].concat();
    println!("the digits are {digits:?}");
    assert_eq!(digits, Vec::from_iter(0..10));
    Ok(())
}
