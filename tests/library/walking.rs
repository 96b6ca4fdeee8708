//! What a walk sees is all that there is: given back to a builder, it makes the same program.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use tosaka::{
    Attribute, Builder, ElementType, Graph, Node, Op, OpInfo, OptimizeOptions, Program, Result, Syntax,
    Tensor, Value, ValueInfo,
};
use tosaka_ir::OpKind;

use super::program;

/// The ops that `tests/cases/ops` lacks.
const OTHER_OPS: &str = r#"!t = tensor<2xf32>
    !i = tensor<2xi8>
    func.func @main(%x: !t, %i: !i) -> (!t, !i) {
      %0 = tosa.maximum %x, %x {nan_mode = IGNORE} : (!t, !t) -> !t
      %1 = tosa.identity %0 : (!t) -> !t
      %2 = tosa.bitwise_not %i : (!i) -> !i
      %3 = tosa.custom %2 {operator_name = "mine", domain_name = "me", implementation_attrs = "\FF\00"} : (!i) -> !i
      return %1, %3 : !t, !i
    }"#;

fn rebuild(program: &Program) -> Result<Program> {
    let (mut builder, graph) = (Builder::new(), program.graph());
    for variable in program.variables() {
        builder.variable(&variable.name, &variable.initial.unwrap_or(Tensor::zeros(&variable.ty)?))?;
    }
    let input = |input: &ValueInfo| match input.bits() {
        bits @ (4 | 48) => builder.narrow_input("", bits, &input.ty().shape),
        _ => builder.input("", input.ty().element, &input.ty().shape),
    };
    let inputs = graph.inputs().iter().map(input).collect::<Result<Vec<_>>>()?;
    for output in copy(&mut builder, graph, &inputs)? {
        builder.output("", output)?;
    }
    Ok(builder.finish())
}

fn copy(builder: &mut Builder, graph: Graph, inputs: &[Value]) -> Result<Vec<Value>> {
    let mut copies: BTreeMap<_, _> =
        graph.inputs().iter().map(ValueInfo::index).zip(inputs.to_vec()).collect();
    let mut find = |builder: &mut Builder, copies: &mut BTreeMap<_, _>, value: &ValueInfo| -> Result<Value> {
        if let (false, Some(tensor)) = (copies.contains_key(&value.index()), value.constant()) {
            let constant = match value.bits() {
                bits @ (4 | 48) => builder.narrow_constant(&tensor, bits)?,
                _ => builder.constant(&tensor)?,
            };
            copies.insert(value.index(), constant);
        }
        Ok(copies[&value.index()])
    };
    let find = &mut find;
    for node in graph.nodes() {
        let operands = node.operands();
        let operands =
            operands.iter().map(|value| find(builder, &mut copies, value)).collect::<Result<Vec<_>>>()?;
        for (result, copy) in node.results().iter().zip(copy_node(builder, node, &operands)?) {
            assert_eq!(result.producer().map(|producer| producer.results()), Some(node.results()));
            copies.insert(result.index(), copy);
        }
    }
    graph.outputs().iter().map(|value| find(builder, &mut copies, value)).collect()
}

fn copy_node(builder: &mut Builder, node: Node, operands: &[Value]) -> Result<Vec<Value>> {
    let (attributes, regions) = (node.attributes(), node.regions());
    let region = |index: usize| {
        let graph = regions[index];
        move |builder: &mut Builder, inputs: &[Value]| copy(builder, graph, inputs)
    };
    match node.name() {
        "cond_if" => builder.cond_if(operands[0], &operands[1..], region(0), region(1)),
        "while_loop" => {
            builder.while_loop(operands, |test, inputs| Ok(region(0)(test, inputs)?[0]), region(1))
        }
        "fft2d" => builder.fft2d(operands[0], operands[1], attributes.bool("inverse").unwrap()),
        "rfft2d" => builder.rfft2d(operands[0]),
        "custom" => {
            let [domain, name] = ["domain_name", "operator_name"].map(|key| attributes.text(key).unwrap());
            let options: Vec<_> =
                attributes.ints("implementation_attrs").unwrap().iter().map(|&byte| byte as u8).collect();
            let results: Vec<_> = node.results().iter().map(|result| result.ty().clone()).collect();
            builder.custom(domain, name, &options, operands, &results)
        }
        "variable_read" => Ok(vec![builder.variable_read(attributes.text("name").unwrap())?]),
        "variable_write" => {
            builder.variable_write(attributes.text("name").unwrap(), operands[0]).map(|()| vec![])
        }
        name => {
            let op = attributes
                .iter()
                .fold(Op::new(name, operands), |op, (name, value)| op.with(name, value.clone()));
            // Two types are open to a narrow `mul`, and to a `matmul` of `f16`.
            let element = node.results()[0].ty().element;
            let is_open = matches!(
                (name, element),
                ("cast" | "rescale", _)
                    | ("mul", ElementType::I8 | ElementType::I16)
                    | ("matmul", ElementType::F32)
            );
            let op = match node.results()[0].bits() {
                bits @ (4 | 48) if is_open => op.giving_narrow(bits),
                _ if is_open => op.giving(element),
                _ => op,
            };
            Ok(vec![builder.push(op)?])
        }
    }
}

/// The printed ops, without the names of the function and of its ports.
fn body(program: &Program) -> Vec<String> {
    let text = program.to_text(Syntax::Custom);
    text.lines().skip_while(|line| !line.contains("func.func")).skip(1).map(str::to_owned).collect()
}

fn names(graph: Graph, seen: &mut BTreeSet<&'static str>) {
    for node in graph.nodes() {
        seen.insert(node.name());
        node.regions().into_iter().for_each(|region| names(region, seen));
    }
}

#[test]
fn every_op_is_rebuilt_from_what_a_walk_shows() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/ops")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "mlir");
    let cases = paths.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap()));
    let (mut seen, mut faults) = (BTreeSet::from(["const"]), Vec::new());
    for (name, text) in cases.chain([("the other ops".into(), OTHER_OPS.into())]) {
        let mut options = tosaka::ProgramOptions::default();
        options.custom_ops = true;
        let original = tosaka::Model::load("model.mlir", text).unwrap().program(&options).unwrap();
        names(original.graph(), &mut seen);
        match rebuild(&original) {
            Ok(rebuilt) if body(&rebuilt) == body(&original) => {}
            Ok(_) => faults.push(format!("{name} differs")),
            Err(error) => faults.push(format!("{name}: {error}")),
        }
    }
    let all = OpKind::ALL.iter().filter_map(|kind| kind.name().strip_prefix("tosa."));
    faults.extend(all.filter(|name| !seen.contains(name)).map(|name| format!("no case has {name}")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const UNSIGNED: &str = r#"func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
      %m = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
      %s = "tosa.const"() {values = dense<31> : tensor<1xi8>} : () -> tensor<1xi8>
      %z = "tosa.const"() {values = dense<-116> : tensor<1xi8>} : () -> tensor<1xi8>
      %y = tosa.rescale %x, %m, %s, %z, %z {input_unsigned = true, output_unsigned = false, per_channel = false,
        rounding_mode = DOUBLE_ROUND, scale32 = true}
        : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
      return %y : tensor<2xi8>
    }"#;

#[test]
fn attributes_hold_constant_operands_as_true_values() {
    let program = program(UNSIGNED);
    let [node] = Vec::from_iter(program.graph().nodes())[..] else { panic!("{:#?}", program.graph()) };
    let attributes = node.attributes();
    assert_eq!((attributes.int("input_zp"), attributes.int("output_zp")), (Some(140), Some(-116)));
    assert_eq!(
        (attributes.ints("multiplier"), attributes.ints("shift")),
        (Some(&[1 << 30][..]), Some(&[31][..]))
    );
    assert_eq!(attributes.text("rounding_mode"), Some("DOUBLE_ROUND"));
    assert_eq!(attributes.get("scale32"), Some(&Attribute::Bool(true)));
    assert_eq!(
        (attributes.bool("per_channel"), attributes.int("shift"), attributes.get("axis")),
        (Some(false), None, None)
    );
    assert_eq!((node.operands(), node.results()), (program.graph().inputs(), program.graph().outputs()));
    assert_eq!(node.location().unwrap().line_and_column(), Some((5, 7)));
}

#[test]
fn costs_see_the_attributes_that_a_walk_does() {
    let (program, asked) = (program(UNSIGNED), Arc::new(Mutex::new(Vec::new())));
    let (mut options, record) = (OptimizeOptions::default(), asked.clone());
    options.costs = Some(Arc::new(move |op: &OpInfo| {
        record.lock().unwrap().push((op.name(), op.attributes(), op.operands()[0].bits));
        (op.name() == "rescale").then_some(1)
    }));
    let optimized = program.optimize(&options).unwrap();
    let node = optimized.graph().nodes().next().unwrap();
    assert!(asked.lock().unwrap().contains(&("rescale", node.attributes(), 8)));
}
