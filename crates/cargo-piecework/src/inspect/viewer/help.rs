//! The page behind `?`.

pub const KEYS: &[(&str, &str)] = &[
    ("↑ ↓  j k", "move; PgUp, PgDn, Ctrl-U and Ctrl-D by pages; g, G, Home and End to the ends"),
    ("← →  h l", "scroll sideways"),
    ("Tab", "go between the list and the code; L hides the list"),
    ("f", "filter the list"),
    ("Enter", "follow a jump or a call; open an item or a fold"),
    ("Backspace  b", "go back"),
    ("[  ]  .", "previous loop, next loop, hot loop"),
    ("Space  z  Z", "fold or unfold this block; unfold everything, or fold the panic paths again"),
    ("r", "light up the uses of each register of this instruction in turn"),
    ("c  |", "next CPU level, or its lanes; two side by side"),
    ("1  2  3", "machine code, LLVM's IR, LLVM's remarks"),
    ("s  x", "source lines on or off; Intel or AT&T syntax"),
    ("a", "the whole program in one listing"),
    (
        "/",
        "search; there, Ctrl-T ignores case, Ctrl-W whole words, Ctrl-R regex, Tab whole program",
    ),
    ("n  N", "next and previous hit"),
    ("v  y  Y", "start a selection; copy it, or this line; copy the listing"),
    ("Esc", "clear the search, the selection and the lit register"),
    ("mouse", "wheel scrolls; a click picks an item, a row or a register; a second click follows"),
    ("q  Ctrl-C", "quit"),
];
