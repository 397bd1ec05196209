//! What the inspector concludes, and how it says so.

use std::fmt;

use super::cause::Cause;
use crate::inspect::isa::Element;

/// How much a vector loop handles per instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    Lanes(u8, Element),
    /// It only moves and masks bits, which shows no type.
    Bytes(u8),
}

impl Width {
    pub fn bytes(self) -> u8 {
        match self {
            Self::Lanes(lanes, element) => lanes * element.bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl fmt::Display for Width {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Lanes(lanes, element) => write!(formatter, "{lanes} × {element}"),
            Self::Bytes(bytes) => write!(formatter, "{} bits", u32::from(*bytes) * 8),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub cause: Cause,
    /// The address of the instruction that shows it.
    pub at: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Vectorized(Width),
    /// The whole loop became a call of `memcpy` or the like.
    Replaced(String),
    /// Packed instructions beside a fair amount of scalar work, or in a sliver of a register.
    Partly(Width, Vec<Reason>),
    Scalar(Vec<Reason>),
    Unsure(Vec<Reason>),
    NoLoop(Vec<Reason>),
}

impl Verdict {
    /// Whether `check` accepts it.
    pub fn passes(&self) -> bool {
        matches!(self, Self::Vectorized(_) | Self::Replaced(_))
    }

    /// The stable name that JSON reports use.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Vectorized(_) => "vectorized",
            Self::Replaced(_) => "replaced",
            Self::Partly(..) => "partly",
            Self::Scalar(_) => "scalar",
            Self::Unsure(_) => "unsure",
            Self::NoLoop(_) => "no-loop",
        }
    }

    pub fn width(&self) -> Option<Width> {
        match self {
            Self::Vectorized(width) | Self::Partly(width, _) => Some(*width),
            _ => None,
        }
    }

    /// Why it does not pass, the weightiest first. Empty only if it passes.
    pub fn reasons(&self) -> &[Reason] {
        static UNEXPLAINED: [Reason; 1] = [Reason { cause: Cause::Unexplained, at: None }];
        match self {
            Self::Vectorized(_) | Self::Replaced(_) => &[],
            Self::Partly(_, reasons)
            | Self::Unsure(reasons)
            | Self::Scalar(reasons)
            | Self::NoLoop(reasons) => {
                if reasons.is_empty() {
                    &UNEXPLAINED
                } else {
                    reasons
                }
            }
        }
    }

    /// The same finding, with these reasons for it.
    pub fn because(&self, mut reasons: Vec<Reason>) -> Self {
        reasons.sort_by(|a, b| a.cause.cmp(&b.cause));
        match self {
            Self::Vectorized(_) | Self::Replaced(_) => self.clone(),
            Self::Partly(width, _) => Self::Partly(*width, reasons),
            Self::Scalar(_) => Self::Scalar(reasons),
            Self::Unsure(_) => Self::Unsure(reasons),
            Self::NoLoop(_) => Self::NoLoop(reasons),
        }
    }

    /// A word or two, for a table.
    pub fn brief(&self) -> String {
        match self {
            Self::Vectorized(width) => width.to_string(),
            Self::Replaced(name) => name.clone(),
            Self::NoLoop(_) => "no loop".to_owned(),
            _ => self.code().to_owned(),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vectorized(width) => write!(formatter, "vectorised, {width}"),
            Self::Replaced(name) => write!(formatter, "replaced by `{name}`"),
            Self::Partly(width, _) => write!(formatter, "only partly vectorised, {width}"),
            _ => formatter.write_str(&self.brief()),
        }
    }
}
