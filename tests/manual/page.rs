//! As much of Markdown as the manual uses.

use std::path::PathBuf;

pub struct Page {
    /// From the root of the checkout.
    pub path: PathBuf,
    /// The lines outside blocks, with their numbers.
    pub prose: Vec<(usize, String)>,
    pub blocks: Vec<Block>,
}

/// What stands between two fences.
pub struct Block {
    pub language: String,
    /// The number of the first of `lines`.
    pub line: usize,
    pub lines: Vec<String>,
}

impl Page {
    pub fn parse(text: &str, path: PathBuf) -> Self {
        let mut page = Self { path, prose: Vec::new(), blocks: Vec::new() };
        let mut lines = (1..).zip(text.lines());
        while let Some((number, line)) = lines.next() {
            if let Some(language) = line.trim_start().strip_prefix("```") {
                let inside = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
                let lines = inside.map(str::to_owned).collect();
                page.blocks.push(Block { language: language.into(), line: number + 1, lines });
            } else if !line.trim().is_empty() {
                page.prose.push((number, line.into()));
            }
        }
        page
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }

    /// The `text` block that comes next after `block`, with no prose between them.
    pub fn output_of(&self, block: &Block) -> Option<&Block> {
        let next = self.blocks.iter().find(|next| next.line > block.line)?;
        let is_apart = self.prose.iter().any(|(line, _)| (block.line..next.line).contains(line));
        (next.language == "text" && !is_apart).then_some(next)
    }

    /// What the prose has between backticks.
    pub fn code_spans(&self) -> impl Iterator<Item = (usize, &str)> {
        self.prose
            .iter()
            .flat_map(|(line, text)| text.split('`').skip(1).step_by(2).map(|span| (*line, span)))
    }

    /// Where each link and image leads.
    pub fn links(&self) -> impl Iterator<Item = (usize, &str)> {
        self.prose.iter().flat_map(|(line, text)| {
            text.split("](").skip(1).filter_map(|rest| Some((*line, rest.split_once(')')?.0)))
        })
    }

    /// The names that GitHub gives the headings.
    pub fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose.iter().filter(|(_, text)| text.starts_with('#')).map(|(_, heading)| {
            let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        })
    }
}
