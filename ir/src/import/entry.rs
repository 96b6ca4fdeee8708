//! Choosing the entry function.

use crate::module::{Attribute, Module, Operation, Type};
use crate::verify::symbols::{Function, Symbols, children};
use crate::{Diagnostic, Location, Port, Severity};

/// The types of the entry function's inputs as written, with any `?` still in them.
pub fn entry_input_types(module: &Module, function: Option<&str>) -> Result<Vec<Type>, Diagnostic> {
    Ok(choose(&Symbols::of(innermost_module(module)), function)?.ty.inputs.clone())
}

/// What the entry function says about each of its inputs.
pub fn entry_input_ports(module: &Module, function: Option<&str>) -> Result<Vec<Port>, Diagnostic> {
    Ok(super::ports::read(choose(&Symbols::of(innermost_module(module)), function)?)?.0)
}

/// The name and op of each function that is meant to be an entry: the public ones, or else the default.
pub fn entry_functions(module: &Module) -> Vec<(String, &Operation)> {
    let symbols = Symbols::of(innermost_module(module));
    let all = symbols.functions().map(|(_, function)| function);
    let mut entries: Vec<_> =
        all.filter(|function| function.is_public() && !function.blocks().is_empty()).collect();
    if entries.is_empty() {
        entries.extend(choose(&symbols, None));
    }
    entries.into_iter().map(|function| (function.name(), function.operation)).collect()
}

/// The keys of the signatures that a function serves.
fn signature_keys(function: Function) -> Vec<String> {
    match function.operation.attributes.get("tf_saved_model.exported_names") {
        Some(Attribute::List(keys)) => keys.iter().filter_map(Attribute::text).collect(),
        _ => Vec::new(),
    }
}

/// Looks through modules that only wrap another.
pub(crate) fn innermost_module(module: &Module) -> &Operation {
    let mut scope = &module.root;
    while let [only] = children(scope).take(2).collect::<Vec<_>>()[..]
        && only.name == "builtin.module"
    {
        scope = only;
    }
    scope
}

pub(super) fn choose<'a>(symbols: &Symbols<'a>, name: Option<&str>) -> Result<Function<'a>, Diagnostic> {
    let defined: Vec<_> = symbols.functions().filter(|(_, function)| !function.blocks().is_empty()).collect();
    let serves = |function, name: &str| signature_keys(function).iter().any(|key| key == name);
    if let Some(&(_, function)) =
        name.and_then(|name| defined.iter().find(|(_, function)| serves(*function, name)))
    {
        return Ok(function);
    }
    let public: Vec<_> = defined.iter().copied().filter(|(_, function)| function.is_public()).collect();
    let wanted = name.map_or("main", |name| name.strip_prefix('@').unwrap_or(name));
    let error = match (symbols.function(wanted, Location::Unknown), &defined[..], &public[..]) {
        (Ok(function), ..) => return Ok(function),
        (Err(_), [], _) => return Err(Diagnostic::error(Location::Unknown, "the model has no function")),
        (Err(error), ..) if name.is_some() => error,
        (_, [(_, only)], _) | (_, _, [(_, only)]) => return Ok(*only),
        _ => Diagnostic::error(Location::Unknown, "the model has several functions, and none is @main"),
    };
    let keys = defined.iter().flat_map(|&(_, function)| signature_keys(function));
    let names: Vec<_> = keys.chain(defined.iter().map(|(name, _)| format!("@{name}"))).take(20).collect();
    Err(error.with_help(format!("choose one with --function: {}", names.join(", "))))
}

/// Says which signature is the default, if the model has others.
pub(super) fn note_on_choice(symbols: &Symbols, chosen: Function) -> Option<Diagnostic> {
    let others = symbols.functions().filter(|(_, function)| function.name() != chosen.name());
    let others: Vec<_> = others
        .flat_map(|(_, function)| signature_keys(function))
        .take(20)
        .map(|key| format!("{key:?}"))
        .collect();
    let taken =
        signature_keys(chosen).first().map_or(format!("@{}", chosen.name()), |key| format!("{key:?}"));
    let note = format!("the signature {taken} is used; --function chooses another: {}", others.join(", "));
    (!others.is_empty()).then(|| Diagnostic::new(Severity::Note, Location::Unknown, note))
}
