//! A caller's chips and rewrites.

use tosaka::{Chip, ElementType, Op, OptimizeOptions, Rewrite, Tensor};

use super::{program, refused};

const DIFFERENCE: &str = "
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %0 = tosa.bitwise_not %y : (tensor<2xi32>) -> tensor<2xi32>
  %1 = tosa.sub %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}";

/// `x - !y` is `x + y + 1`.
fn by_sums() -> Rewrite {
    Rewrite::new("sub-of-not", "sub", |site, sub| {
        let Some(not) = site.producer(sub.operands[1], "bitwise_not") else { return Ok(None) };
        let one = site.constant(&Tensor::from_slice(&[1], &[1])?)?;
        let sum = site.push(Op::add(sub.operands[0], not.operands[0]))?;
        site.push(Op::add(sum, one)).map(Some)
    })
}

fn options(chip: &str, rewrite: Rewrite) -> OptimizeOptions {
    let mut options = OptimizeOptions::default();
    (options.chip, options.rewrites) = (Some(Chip::load("chip.toml", chip).unwrap()), vec![rewrite]);
    options
}

#[test]
fn a_rewrite_competes_by_cost_and_is_named() {
    let inputs = [[10, -4], [5, 2]].map(|values| Tensor::from_slice(&[2], &values).unwrap());
    for (cycles, expected) in [(1, ["add", "add"]), (100, ["bitwise_not", "sub"])] {
        let chip = format!(
            "cycles_per_kernel = 10\n[ops]\nsub = {{}}\nbitwise_not = {{}}\nadd.cycles_per_kernel = {cycles}"
        );
        let (optimized, explanation) = program(DIFFERENCE).explain(&options(&chip, by_sums())).unwrap();
        assert_eq!(Vec::from_iter(optimized.graph().nodes().map(|node| node.name())), expected);
        assert_eq!(explanation.cost, 2 * cycles.min(10));
        assert!(explanation.to_string().contains("sub-of-not"), "{explanation}");
        assert_eq!(optimized.interpret(&inputs).unwrap().outputs[0].to_vec::<i32>().unwrap(), [16, -1]);
    }
}

#[test]
fn a_rewrite_gives_an_illegal_op_a_form_even_without_saturation() {
    let mut options = options("[ops]\nadd = {}", by_sums());
    options.lowering_only = true;
    assert_eq!(program(DIFFERENCE).optimize(&options).unwrap().graph().nodes().count(), 2);
}

#[test]
fn a_rewrite_that_never_ends_is_stopped() {
    let endless = Rewrite::new("more", "sub", |site, sub| {
        let one = site.constant(&Tensor::from_slice(&[1], &[1])?)?;
        let more = [site.push(Op::add(sub.operands[0], one))?, site.push(Op::add(sub.operands[1], one))?];
        site.push(Op::new("sub", &more)).map(Some)
    });
    let options = options("[ops]\nadd = {}\nsub = {}\nbitwise_not = {}", endless);
    assert_eq!(program(DIFFERENCE).optimize(&options).unwrap().graph().nodes().count(), 2);
}

#[test]
fn a_wrong_rewrite_is_an_error() {
    let narrow = Rewrite::new("narrow", "sub", |site, sub| {
        site.push(Op::new("cast", &sub.operands[..1]).giving(ElementType::I8)).map(Some)
    });
    let failing =
        Rewrite::new("failing", "sub", |site, sub| site.push(Op::reshape(sub.operands[0], &[7])).map(Some));
    let misspelled = Rewrite::new("misspelled", "subb", |_, _| Ok(None));
    for (rewrite, phrase) in
        [(narrow, "the rewrite `narrow` gives"), (failing, "reshape"), (misspelled, "subb")]
    {
        refused(program(DIFFERENCE).optimize(&options("[ops]\nsub = {}\nbitwise_not = {}", rewrite)), phrase);
    }
}
