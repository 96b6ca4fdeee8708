//! `--optimize memory` and `--max-ram`: the arenas that they reach, and that the results stay the same.
//!
//! A built model keeps its inputs and outputs at their places in the arena, so every overlap is exercised.

use fastrand::Rng;
use fixtures::network;
use support::{check_same, input_sets};
use tosaka::{BuildOptions, CompileOptions, Compiled, Goal, Program, Target};

/// A model of TFLite's ops on images, layer by layer. Each method gives the number of its result.
struct Layers {
    random: Rng,
    /// Height, width and channels.
    shapes: Vec<[usize; 3]>,
    body: String,
}

fn stored(extents: &[usize], scale: f64, zero: i32) -> String {
    let extents: String = extents.iter().map(|extent| format!("{extent}x")).collect();
    format!("tensor<{extents}!quant.uniform<i8:f32, {scale:.6}:{zero}>>")
}

impl Layers {
    fn of(input: [usize; 3]) -> Self {
        Self { random: Rng::with_seed(7), shapes: vec![input], body: String::new() }
    }

    fn ty(&self, x: usize) -> String {
        let [height, width, channels] = self.shapes[x];
        stored(&[1, height, width, channels], 0.05, -3)
    }

    fn op(&mut self, name: &str, operands: &[(String, String)], options: &str, shape: [usize; 3]) -> usize {
        let (result, (names, types)): (_, (Vec<_>, Vec<_>)) =
            (self.shapes.len(), operands.iter().cloned().unzip());
        self.shapes.push(shape);
        let (names, types, ty) = (names.join(", "), types.join(", "), self.ty(result));
        self.body += &format!("%x{result} = \"tfl.{name}\"({names}) {{{options}}} : ({types}) -> {ty}\n");
        result
    }

    fn operand(&self, x: usize) -> (String, String) {
        (format!("%x{x}"), self.ty(x))
    }

    fn window(&mut self, name: &str, x: usize, kernel: [usize; 4], channels: usize, stride: usize) -> usize {
        let (count, [height, width, _]) = (kernel.iter().product::<usize>(), self.shapes[x]);
        let bytes: String = (0..count).map(|_| format!("{:02X}", self.random.i8(-127..))).collect();
        let (weights, ty) = (
            format!("%w{}", self.shapes.len()),
            stored(&kernel, 0.012 / ((count / channels) as f64).sqrt(), 0),
        );
        let [a, b, c, d] = kernel;
        let value = format!("dense<\"0x{bytes}\"> : tensor<{a}x{b}x{c}x{d}xi8>");
        self.body += &format!("{weights} = \"tfl.pseudo_qconst\"() {{value = {value}}} : () -> {ty}\n");
        let operands = [self.operand(x), (weights, ty), ("%none".into(), "none".into())];
        let options = format!("padding = \"SAME\", stride_h = {stride} : i32, stride_w = {stride} : i32");
        self.op(name, &operands, &options, [height.div_ceil(stride), width.div_ceil(stride), channels])
    }

    fn conv(&mut self, x: usize, taps: usize, channels: usize, stride: usize) -> usize {
        self.window(
            "conv_2d",
            x,
            [channels, taps.min(self.shapes[x][0]), taps, self.shapes[x][2]],
            channels,
            stride,
        )
    }

    fn depthwise(&mut self, x: usize, taps: usize, stride: usize) -> usize {
        self.window("depthwise_conv_2d", x, [1, taps, taps, self.shapes[x][2]], self.shapes[x][2], stride)
    }

    fn pool(&mut self, name: &str, x: usize) -> usize {
        let [height, width, channels] = self.shapes[x];
        let options = r#"padding = "SAME", filter_height = 3, filter_width = 3, stride_h = 2, stride_w = 2"#;
        self.op(name, &[self.operand(x)], options, [height.div_ceil(2), width.div_ceil(2), channels])
    }

    fn binary(&mut self, name: &str, a: usize, b: usize) -> usize {
        self.op(name, &[self.operand(a), self.operand(b)], "", self.shapes[a])
    }

    fn program(&self, output: usize) -> Program {
        let (input, result, body) = (self.ty(0), self.ty(output), &self.body);
        let none = r#"%none = "tfl.no_value"() {value} : () -> none"#;
        support::program(&format!(
            "func.func @main(%x0: {input}) -> {result} {{\n{none}\n{body}return %x{output} : {result}\n}}"
        ))
    }
}

fn compile(
    program: &Program,
    target: Target,
    goal: Goal,
    max_ram: Option<usize>,
) -> tosaka::Result<Compiled> {
    let mut options = CompileOptions::default();
    (options.target, options.goal, options.max_ram) = (target, goal, max_ram);
    program.compile(&options)
}

/// Floats are held against the fastest plan, which adds in the same order. A deep network magnifies any other's roundings.
fn check_results(program: &Program, target: Target, compiled: &Compiled) {
    let build = |compiled: &Compiled| compiled.build(&BuildOptions::from_env()).unwrap();
    let has_floats = program.outputs().iter().any(|ty| ty.element.is_float());
    let (executable, fastest) =
        (build(compiled), has_floats.then(|| build(&compile(program, target, Goal::Speed, None).unwrap())));
    for (label, inputs) in
        input_sets(program).into_iter().filter(|(label, _)| ["random", "stacked"].contains(label))
    {
        let want =
            fastest.as_ref().map_or_else(|| program.interpret(&inputs), |fastest| fastest.run(&inputs));
        check_same(&executable.run(&inputs).unwrap().outputs, &want.unwrap().outputs)
            .unwrap_or_else(|why| panic!("{label}: {why}"));
    }
}

/// The least arena of portable code, after running that and the native target's.
fn least(program: &Program) -> usize {
    let arena = |target| {
        let compiled = compile(program, target, Goal::Memory, None).unwrap();
        check_results(program, target, &compiled);
        compiled.arena_bytes
    };
    [Target::Portable, Target::native()].map(arena)[0]
}

/// Its middle tensors have 36,864 bytes each, and its input and output 4,608.
fn bottleneck() -> Program {
    let mut net = Layers::of([24, 24, 8]);
    let wide = net.conv(0, 1, 64, 1);
    let filtered = net.depthwise(wide, 3, 1);
    let narrow = net.conv(filtered, 1, 8, 1);
    let sum = net.binary("add", 0, narrow);
    net.program(sum)
}

#[test]
fn an_elementwise_layer_runs_in_place() {
    let mut net = Layers::of([32, 32, 16]);
    let square = net.binary("mul", 0, 0);
    assert!(least(&net.program(square)) <= 16_384 + 512);
}

#[test]
fn a_depthwise_layer_runs_in_place() {
    let mut net = Layers::of([32, 32, 16]);
    let filtered = net.depthwise(0, 3, 1);
    assert!(least(&net.program(filtered)) <= 16_384 + 6 * 544);
}

#[test]
fn an_output_overlaps_the_input_that_it_has_consumed() {
    let mut net = Layers::of([32, 32, 8]);
    let wider = net.conv(0, 3, 16, 1);
    assert!(least(&net.program(wider)) <= 16_384 + 2048);
}

#[test]
fn a_chain_never_holds_its_middle_tensors_whole() {
    assert!(least(&bottleneck()) < 36_864 / 2);
}

#[test]
fn a_long_chain_does_not_creep_through_the_arena() {
    let mut net = Layers::of([20, 8, 32]);
    let last = (0..24).fold(0, |x, _| net.depthwise(x, 5, 1));
    assert!(least(&net.program(last)) < 2 * 5120);
}

#[test]
fn strides_pools_and_odd_heights_run_by_bands() {
    let mut net = Layers::of([45, 19, 3]);
    let wide = net.conv(0, 5, 40, 1);
    let halved = net.pool("max_pool_2d", wide);
    let wider = net.conv(halved, 3, 96, 1);
    let filtered = net.depthwise(wider, 5, 2);
    let last = net.pool("average_pool_2d", filtered);
    assert!(least(&net.program(last)) < 45 * 19 * 40);
}

#[test]
fn an_image_of_one_row_runs_by_bands_of_columns() {
    let mut net = Layers::of([1, 240, 4]);
    let wide = net.conv(0, 7, 64, 1);
    let narrow = net.conv(wide, 3, 4, 2);
    assert!(least(&net.program(narrow)) < 240 * 64 / 2);
}

#[test]
fn branches_run_one_after_the_other() {
    // Each pair of matmuls widens to 4,096 bytes and narrows again. As written, all three wide tensors are live at once.
    let mut text = "func.func @main(%x: tensor<1x64x1xf32>, %a: tensor<1x1x16xf32>, %b: tensor<1x1x16xf32>, %c: tensor<1x1x16xf32>, \
        %v: tensor<1x16x1xf32>) -> (tensor<1x64x1xf32>, tensor<1x64x1xf32>, tensor<1x64x1xf32>) {\n\
        %z = \"tosa.const\"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>\n"
        .to_owned();
    for (result, left, right, [depth, width]) in
        [("%wide_", "%x", "%", [1, 16]), ("%narrow_", "%wide_", "%v", [16, 1])]
    {
        for branch in ["a", "b", "c"] {
            let [left, right] = [left, right]
                .map(|name| if name.ends_with(['_', '%']) { [name, branch].concat() } else { name.into() });
            let types = format!(
                "tensor<1x64x{depth}xf32>, tensor<1x{depth}x{width}xf32>, tensor<1xf32>, tensor<1xf32>"
            );
            text += &format!(
                "{result}{branch} = tosa.matmul {left}, {right}, %z, %z : ({types}) -> tensor<1x64x{width}xf32>\n"
            );
        }
    }
    text += "return %narrow_a, %narrow_b, %narrow_c : tensor<1x64x1xf32>, tensor<1x64x1xf32>, tensor<1x64x1xf32>\n}";
    assert!(least(&support::program(&text)) < 2 * 4096);
}

#[test]
fn a_limit_is_met_with_as_few_bands_as_will_do() {
    let program = bottleneck();
    let calls = |limit: usize| {
        let compiled = compile(&program, Target::Portable, Goal::Speed, Some(limit)).unwrap();
        assert!(compiled.arena_bytes <= limit);
        check_results(&program, Target::Portable, &compiled);
        String::from_utf8_lossy(&compiled.files[0].contents).matches("turn +=").count()
    };
    assert_eq!(calls(1 << 20), 0);
    assert!(calls(60_000) > 0 && calls(25_000) >= 3);
}

#[test]
fn a_microcontroller_saves_the_ram_that_costs_little() {
    let program = bottleneck();
    for target in [Target::CortexM0, Target::CortexM4, Target::CortexM55, Target::Rv32imc] {
        let arena = |goal, limit| compile(&program, target, goal, limit).unwrap().arena_bytes;
        let (default, fastest) = (arena(Goal::Speed, None), arena(Goal::Speed, Some(1 << 20)));
        assert!(
            arena(Goal::Memory, None) <= default && default < fastest * 2 / 3,
            "{target}: {default} of {fastest}"
        );
    }
}

#[test]
fn a_limit_that_is_too_low_gives_the_least_and_the_layer() {
    let program = bottleneck();
    let least = compile(&program, Target::Portable, Goal::Memory, None).unwrap().arena_bytes;
    let error = compile(&program, Target::Portable, Goal::Speed, Some(least - 1)).unwrap_err().to_string();
    assert!(
        error.contains(&format!("needs {least} bytes")) && error.contains("tosa.depthwise_conv2d"),
        "{error}"
    );
    assert!(error.contains("model.mlir:6:"), "{error}");
    assert_eq!(compile(&program, Target::Portable, Goal::Speed, Some(least)).unwrap().arena_bytes, least);
}

/// `TOSAKA_NETWORKS=100..400` chooses other seeds.
#[test]
fn random_networks_keep_their_results() {
    for seed in fixtures::network_seeds(100..112) {
        let (program, target) =
            (support::program(&network(seed)), [Target::Portable, Target::native()][seed as usize % 2]);
        println!("network {seed} on {target}");
        check_results(&program, target, &compile(&program, target, Goal::Memory, None).unwrap());
    }
}
