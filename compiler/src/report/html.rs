//! Builds markup. Only strings of the compiler's own can be tags, and all else is escaped.

use std::fmt::Display;

pub struct Element {
    tag: &'static str,
    attributes: String,
    content: String,
}

pub fn element(tag: &'static str) -> Element {
    Element { tag, attributes: String::new(), content: String::new() }
}

/// A paragraph of small print.
pub fn note(text: impl Display) -> Element {
    element("p").class("note").text(text)
}

impl Element {
    pub fn with(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes.extend([" ", name, "=\""]);
        escape(&mut self.attributes, &value.to_string());
        self.attributes.push('"');
        self
    }

    pub fn with_some(self, name: &'static str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |element, value| element.with(name, value))
    }

    pub fn class(self, names: impl Display) -> Self {
        self.with("class", names)
    }

    pub fn at(self, x: impl Display, y: impl Display) -> Self {
        self.with("x", x).with("y", y)
    }

    pub fn sized(self, width: impl Display, height: impl Display) -> Self {
        self.with("width", width).with("height", height)
    }

    pub fn text(mut self, text: impl Display) -> Self {
        escape(&mut self.content, &text.to_string());
        self
    }

    pub fn lines(mut self, lines: impl IntoIterator<Item = impl Display>) -> Self {
        for (index, line) in lines.into_iter().enumerate() {
            self.content.extend((index > 0).then_some('\n'));
            self = self.text(line);
        }
        self
    }

    /// Adds a style sheet or a script as it is.
    pub fn code(mut self, code: &'static str) -> Self {
        self.content += code;
        self
    }

    pub fn child(mut self, child: Self) -> Self {
        child.write(&mut self.content);
        self
    }

    pub fn children(self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(self, Self::child)
    }

    pub fn write(&self, out: &mut String) {
        out.extend(["<", self.tag, &self.attributes, ">"]);
        if self.tag != "meta" {
            out.extend([&self.content, "</", self.tag, ">"]);
        }
        // Two reports can then be compared line by line.
        if matches!(self.tag, "tr" | "g" | "path" | "p" | "section" | "meta") {
            out.push('\n');
        }
    }
}

fn escape(out: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            _ if is_invisible(character) => out.extend(character.escape_default()),
            _ => out.push(character),
        }
    }
}

/// Controls, and what would hide itself or reorder the text around it. The page spells these out.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
}
