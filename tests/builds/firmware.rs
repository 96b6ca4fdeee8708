//! The flags of firmware must not make the kernels slow. Instructions are counted, so no clock is read.

use tosaka::{BuildOptions, Target, Tensor};

use super::{DIGITS, compile, has_tools};

#[test]
fn firmware_flags_cost_few_instructions() {
    if !has_tools(&["arm-none-eabi-gcc", "qemu-system-arm"]) {
        return;
    }
    let image = [Tensor::from_slice(&[1, 8, 8, 1], &[7i8; 64]).unwrap()];
    for target in [Target::CortexM4, Target::CortexM55] {
        let compiled = compile(DIGITS, target);
        let count = |flag: &str| {
            let mut build = BuildOptions::default();
            build.cortex_m_cc = Some(format!("arm-none-eabi-gcc {flag}"));
            compiled.build(&build).unwrap().run(&image).unwrap().counts[0].instructions as f64
        };
        let usual = count("");
        for (flag, most) in [("-ffreestanding", 1.01), ("-fno-builtin", 1.01), ("-mno-unaligned-access", 1.3)]
        {
            let ratio = count(flag) / usual;
            assert!(ratio <= most, "{flag} takes {ratio:.2} times the instructions on {target}");
        }
    }
}
