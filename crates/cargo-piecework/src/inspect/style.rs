//! How tones look on a terminal. Only its own 16 colours are used, so they suit a light or a dark one.

use std::fmt::Write;

use crate::inspect::listing::Tone;

/// A way to stand out that does not depend on colour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mark {
    #[default]
    None,
    Bold,
    /// The uses of a register.
    Lit,
    Selected,
    Hit,
    CurrentHit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub tone: Tone,
    pub mark: Mark,
}

impl From<Tone> for Style {
    fn from(tone: Tone) -> Self {
        Self { tone, mark: Mark::None }
    }
}

/// What a terminal may be sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Palette {
    Color,
    /// Bold, underline and reverse video only.
    Monochrome,
    /// No escape codes at all.
    Plain,
}

impl Palette {
    /// For text that is written to `stream` once, as opposed to a full screen.
    pub fn for_stream(stream: &impl std::io::IsTerminal) -> Self {
        if crate::output::wants_color(stream) { Self::Color } else { Self::Plain }
    }

    pub fn paint(self, out: &mut String, style: impl Into<Style>, text: &str) {
        let Style { tone, mark } = style.into();
        let color = match (tone, mark) {
            _ if self != Self::Color => "",
            (_, Mark::Hit) => ";33",
            (_, Mark::CurrentHit) => ";91",
            (Tone::Plain | Tone::Title, _) => "",
            (Tone::Good, _) => ";32",
            (Tone::Vector, _) => ";92",
            (Tone::Bad, _) => ";91",
            (Tone::Faint, _) => ";90",
            (Tone::Source, _) => ";94",
            (Tone::Scalar, _) => ";93",
            (Tone::Flow | Tone::Label | Tone::Symbol, _) => ";35",
            (Tone::Register, _) => ";36",
            (Tone::Number, _) => ";33",
        };
        let attributes = match (mark, tone) {
            (Mark::None, Tone::Title | Tone::Vector | Tone::Good | Tone::Bad) | (Mark::Bold, _) => {
                ";1"
            }
            (Mark::None, _) => "",
            (Mark::Lit, _) => ";1;4",
            (Mark::Selected | Mark::Hit, _) => ";7",
            (Mark::CurrentHit, _) => ";1;4;7",
        };
        if self == Self::Plain || text.is_empty() || (color.is_empty() && attributes.is_empty()) {
            out.push_str(text);
        } else {
            write!(out, "\x1b[0{color}{attributes}m{text}\x1b[0m")
                .expect("a string takes any text");
        }
    }
}
