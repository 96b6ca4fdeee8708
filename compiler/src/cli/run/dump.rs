//! The files of `run --dump`: an array for each layer, and an index of them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Port, Tensor};
use serde_json::{Value, json};

use crate::cli::words::join;
use crate::cli::{Failure, files, json};

const INDEX: &str = "index.json";
/// File systems stop at 255 bytes. TensorFlow joins the names of fused ops, which can take thousands.
const LONGEST_STEM: usize = 160;

/// Each path with its contents. None of them is among the files `in_use`, or replaces a file that is not of an earlier dump.
pub fn files<'a>(
    folder: &Path,
    layers: &[Port],
    values: Vec<Tensor>,
    in_use: impl Iterator<Item = &'a PathBuf>,
) -> Result<Vec<(PathBuf, Vec<u8>)>, Failure> {
    let (mut names, earlier) = (FileNames::default(), earlier_dump(folder)?);
    let present = fs::read_dir(folder).map_err(files::cannot_read(folder))?.flatten();
    let present = present.map(|entry| entry.file_name().to_string_lossy().to_lowercase());
    names.taken.extend(present.filter(|name| !earlier.contains(name)));
    names.taken.extend(in_use.filter_map(|path| name_within(folder, path)));
    let (mut files, mut entries) = (Vec::new(), Vec::new());
    for (position, (layer, value)) in layers.iter().zip(values).enumerate() {
        let file = names.unique(&stem(layer, position));
        entries.push(entry(&file, layer, &value));
        files.push((folder.join(file), value.to_npy()));
    }
    let index = format!("[{}\n]\n", join(&entries, ",", |entry| format!("\n  {}", json::text(entry))));
    files.push((folder.join(INDEX), index.into_bytes()));
    Ok(files)
}

/// The files that the folder's index lists, in lower case.
fn earlier_dump(folder: &Path) -> Result<HashSet<String>, Failure> {
    let path = folder.join(INDEX);
    if !path.is_file() {
        return Ok(HashSet::new());
    }
    let index = serde_json::from_slice::<Vec<Value>>(&fs::read(&path).map_err(files::cannot_read(&path))?);
    let file = |entry: &Value| entry.get("operator_index").and(entry["file"].as_str()).map(str::to_lowercase);
    index.ok().and_then(|entries| entries.iter().map(file).collect()).ok_or_else(|| {
        Failure::data(format!(
            "{} is not the index of an earlier dump, so it is not replaced",
            files::name(&path)
        ))
        .with_help("give --dump another folder")
    })
}

/// Kept in lower case, since some file systems know no other difference.
#[derive(Default)]
struct FileNames {
    taken: HashSet<String>,
    uses: HashMap<String, usize>,
}

impl FileNames {
    fn unique(&mut self, stem: &str) -> String {
        let uses = self.uses.entry(stem.to_lowercase()).or_default();
        loop {
            *uses += 1;
            let name = if *uses == 1 { format!("{stem}.npy") } else { format!("{stem}-{uses}.npy") };
            if self.taken.insert(name.to_lowercase()) {
                return name;
            }
        }
    }
}

fn name_within(folder: &Path, path: &Path) -> Option<String> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
    let is_within = path.parent()?.canonicalize().ok()? == folder.canonicalize().ok()?;
    Some(path.file_name().filter(|_| is_within)?.to_string_lossy().to_lowercase())
}

/// A name that stays in its folder, is not hidden, and is no flag to a command.
fn stem(layer: &Port, position: usize) -> String {
    let Some(name) = &layer.name else {
        let numbered = || format!("operator_{}", operator_index(layer).unwrap_or(position));
        return json::line(layer.location.as_ref()).map_or_else(numbered, |line| format!("line_{line}"));
    };
    let mut stem = String::new();
    for character in name.chars() {
        let is_safe = character.is_alphanumeric() || (!stem.is_empty() && matches!(character, '.' | '-'));
        stem.push(if is_safe { character } else { '_' });
        if stem.len() >= LONGEST_STEM {
            break;
        }
    }
    stem
}

fn operator_index(layer: &Port) -> Option<usize> {
    Some(layer.location.as_ref()?.subgraph_and_operator()?.1)
}

fn entry(file: &str, layer: &Port, value: &Tensor) -> Value {
    let origin = json!({
        "file": file,
        "name": layer.name,
        "operator": layer.operator,
        "line": json::line(layer.location.as_ref()),
        "operator_index": operator_index(layer),
    });
    json::merge([origin, json::array(value.ty()), json::quantization(layer)])
}
