//! Compiled code in this process.

use std::thread;

use tosaka::{BuildOptions, CompileOptions, ErrorKind, Instance, Language, Target, Tensor};

use super::{program, refused};

const DIGITS: &str = include_str!("../../docs/examples/digits/model.mlir");
const SAMPLES: &[u8] = include_bytes!("../../docs/examples/digits/samples.npy");
const DELAY_LINE: &str = include_str!("../cases/ops/variables.mlir");

fn load(text: &str, choose: impl FnOnce(&mut CompileOptions)) -> tosaka::Result<Instance> {
    let mut options = CompileOptions::default();
    choose(&mut options);
    program(text).compile(&options)?.load(&BuildOptions::default())
}

#[test]
fn forks_run_at_once_in_either_language() {
    let samples = [Tensor::from_npy(SAMPLES).unwrap()];
    for language in [Language::C, Language::Rust] {
        let first = load(DIGITS, |options| {
            (options.language, options.threads, options.min_task_cycles) = (language, Some(2), 1);
        });
        let first = first.unwrap();
        let forks = [(); 3].map(|()| first.fork().unwrap());
        drop(first);
        thread::scope(|scope| {
            for mut fork in forks {
                let samples = &samples;
                scope.spawn(move || {
                    for _ in 0..5 {
                        assert_eq!(
                            fork.run(samples).unwrap().outputs[0].to_vec(),
                            Some(Vec::from_iter(0..10))
                        );
                    }
                });
            }
        });
    }
}

#[test]
fn each_instance_has_its_own_state() {
    let step = |instance: &mut Instance, sample: [i8; 2]| {
        instance.input_mut(0).unwrap().copy_from_slice(&sample);
        instance.invoke().unwrap();
        instance.output::<i8>(0).unwrap().to_vec()
    };
    let mut line = load(DELAY_LINE, |options| options.weights = tosaka::Weights::InFile).unwrap();
    assert_eq!(step(&mut line, [7, 8]), [3, 4, 5, 6, 7, 8]);
    let mut fork = line.fork().unwrap();
    line.reset();
    assert_eq!(step(&mut fork, [9, 10]), [5, 6, 7, 8, 9, 10]);
    assert_eq!(step(&mut line, [1, 1]), [3, 4, 5, 6, 1, 1]);
}

#[test]
fn mistakes_are_errors_and_leave_it_usable() {
    let mut divide = load(include_str!("../rust/divide.mlir"), |_| {}).unwrap();
    refused(divide.input_mut::<i8>(0), "holds int32, and not int8");
    refused(divide.output::<i32>(1), "there is no output 1");
    refused(divide.run(&[]), "takes 2 inputs");
    assert_eq!(refused(divide.invoke(), "zero").kind(), ErrorKind::Run);
    divide.input_mut(0).unwrap().fill(7);
    divide.input_mut(1).unwrap().fill(2);
    divide.invoke().unwrap();
    assert_eq!(divide.output::<i32>(0).unwrap(), [3; 4096]);

    refused(load(DIGITS, |options| options.target = Target::CortexM4), "cannot run cortex-m4");
}
