//! Ops that run as one kernel, so that the wide accumulators never reach memory.

use crate::optimize::egraph::Value;
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A convolution and its rescale are one kernel.
        Optimization "fuse-conv-rescale":
        "(rescale ?rescale (conv2d|conv3d|depthwise_conv2d ?conv ?x ?weight ?bias))"
        => |g, rescale: Step, conv: Step, x: Value, weight: Value, bias: Value| {
            Some(g.fused([conv, rescale], &[x, weight, bias]))
        }
    },
    rule! {
        /// A convolution and its clamp are one kernel.
        Optimization "fuse-conv-clamp": "(clamp ?clamp (conv2d|conv3d|depthwise_conv2d ?conv ?x ?weight ?bias))"
        => |g, clamp: Step, conv: Step, x: Value, weight: Value, bias: Value| {
            Some(g.fused([conv, clamp], &[x, weight, bias]))
        }
    },
    rule! {
        /// A convolution, its rescale and its clamp are one kernel.
        Optimization "fuse-conv-rescale-clamp":
        "(clamp ?clamp (rescale ?rescale (conv2d|conv3d|depthwise_conv2d ?conv ?x ?weight ?bias)))"
        => |g, clamp: Step, rescale: Step, conv: Step, x: Value, weight: Value, bias: Value| {
            Some(g.fused([conv, rescale, clamp], &[x, weight, bias]))
        }
    },
    rule! {
        /// A convolution, its rescale and its table are one kernel.
        Optimization "fuse-conv-rescale-table":
        "(table ?lookup (rescale ?rescale (conv2d|conv3d|depthwise_conv2d ?conv ?x ?weight ?bias)) ?table)"
        => |g, lookup: Step, rescale: Step, conv: Step, x: Value, weight: Value, bias: Value, table: Value| {
            Some(g.fused([conv, rescale, lookup], &[x, weight, bias, table]))
        }
    },
    rule! {
        /// A matmul and its rescale are one kernel.
        Optimization "fuse-matmul-rescale": "(rescale ?rescale (matmul ?matmul ?a ?b))"
        => |g, rescale: Step, matmul: Step, a: Value, b: Value| Some(g.fused([matmul, rescale], &[a, b]))
    },
];
