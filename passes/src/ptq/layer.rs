//! The weights of a convolution as a matrix, with a row for each output channel.

use tosaka_ir::{Graph, Node, Op, Scalar, Tensor, TensorType, Value};

pub(super) struct Layer {
    pub input: Value,
    pub output: Value,
    /// Each row has the input channels that it sees, for one tap after another.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
    /// The length of a row.
    pub depth: usize,
    /// For a depthwise convolution, how many rows see each input channel.
    pub multiplier: Option<usize>,
    pub input_channels: usize,
    /// The weights and the bias in the graph.
    constants: [Value; 2],
}

impl Layer {
    /// Of a node whose role is `Layer`.
    pub fn read(graph: &Graph, node: &Node) -> Self {
        let (input, constants) = (node.operands[0], [node.operands[1], node.operands[2]]);
        let [mut weights, bias]: [Vec<f32>; 2] = constants.map(|value| {
            graph.constant(value).into_iter().flat_map(Tensor::floats).map(|real| real as f32).collect()
        });
        let multiplier = matches!(node.op, Op::DepthwiseConv2d(_)).then(|| graph.ty(constants[0]).shape[3]);
        if multiplier.is_some() {
            weights = transposed(&weights, bias.len());
        }
        let input_channels = graph.ty(input).shape.last().copied().unwrap_or(1);
        Self {
            input,
            output: node.result(),
            depth: weights.len() / bias.len(),
            weights,
            bias,
            multiplier,
            input_channels,
            constants,
        }
    }

    pub fn write(&self, graph: &mut Graph) {
        for (value, reals) in self.constants.into_iter().zip([&self.in_order(&self.weights), &self.bias]) {
            let ty = TensorType::new(&graph.ty(value).shape, Scalar::F32);
            graph.set_constant(value, Tensor::from_floats(ty, reals.iter().copied().map(f64::from)));
        }
    }

    /// A matrix like the weights, in the order of the op's operand.
    pub fn in_order<T: Copy>(&self, matrix: &[T]) -> Vec<T> {
        if self.multiplier.is_some() { transposed(matrix, self.depth) } else { matrix.to_vec() }
    }

    pub fn rows(&self) -> std::slice::Chunks<'_, f32> {
        self.weights.chunks(self.depth)
    }

    /// As a bank of filters over energies does. Its least results may matter as much as its greatest, as they do to a
    /// logarithm, so no error may be traded for one in the bias or in a weight that is 0.
    pub fn only_adds(&self) -> bool {
        self.depth > 1 && self.weights.iter().all(|&weight| weight >= 0.0)
    }

    /// The input channel that each weight of a row meets.
    pub fn channels_of(&self, row: usize) -> impl Iterator<Item = usize> + use<> {
        let channels = self
            .multiplier
            .map_or(0..self.input_channels, |multiplier| row / multiplier..row / multiplier + 1);
        channels.cycle()
    }
}

fn transposed<T: Copy>(matrix: &[T], columns: usize) -> Vec<T> {
    (0..columns).flat_map(|column| matrix[column..].iter().step_by(columns).copied()).collect()
}
