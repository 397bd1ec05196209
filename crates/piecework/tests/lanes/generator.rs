//! Writes random bodies that compile and end, for `programs/twins.rs`.

use fastrand::Rng;

/// Few, so that they often shadow one another, and the parameters `x` and `n` too.
const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "x", "n"];
const MOST_DEPTH: usize = 3;

pub fn program(seeds: &[u64]) -> String {
    let bodies = seeds.iter().map(|&seed| {
        // The levels differ only in the library's code, and each takes as long to compile.
        let levels = if seed % 8 == 0 { "" } else { "(levels = \"baseline\")" };
        format!("seed_{seed}{levels} {}\n", Writer::new(seed).body())
    });
    format!(
        "#![allow(warnings)]\n#[macro_use] mod twins;\nuse piecework::Job;\nuse twins::*;\n\
         fn main() {{ check(&twins! {{ (i, x, y, n, table, out)\n{} }}) }}",
        bodies.collect::<String>()
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    MutNumber,
    Reference,
    Float,
    Record,
    Optional,
    Array,
    Stream,
    Cell,
    Noisy,
    Closure,
}

struct Target {
    label: String,
    is_loop: bool,
    takes_value: bool,
}

struct Writer {
    random: Rng,
    variables: Vec<(&'static str, Kind)>,
    targets: Vec<Target>,
    depth: usize,
    labels: usize,
    /// Whether it may have what keeps a body scalar, and whether it may panic.
    is_awkward: bool,
    may_panic: bool,
    /// Without effects LLVM can vectorise it, but nothing shows whether it ran in lanes.
    has_effects: bool,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let [is_awkward, may_panic, is_pure] = [3, 4, 4].map(|one_in| random.usize(..one_in) == 0);
        let variables = vec![("x", Kind::Reference), ("n", Kind::Number)];
        Self {
            random,
            variables,
            targets: Vec::new(),
            depth: 0,
            labels: 0,
            is_awkward,
            may_panic,
            has_effects: !is_pure,
        }
    }

    fn body(&mut self) -> String {
        let statements = [self.statements(), self.any_loop(), self.statements()].concat();
        let end = match self.random.usize(..3) {
            0 => format!("if {} {{ out.push({}) }}", self.condition(), self.number()),
            _ => format!("y.b ^= {};", self.number()),
        };
        format!("{{ fn halve(v: u32) -> u32 {{ v / 2 }}\n{statements}{end} }}")
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn visible(&mut self, wanted: impl Fn(Kind) -> bool) -> Option<(&'static str, Kind)> {
        let mut visible = self.variables.clone();
        visible.reverse();
        visible.sort_by_key(|variable| variable.0);
        visible.dedup_by_key(|variable| variable.0);
        visible.retain(|variable| wanted(variable.1));
        self.random.choice(visible)
    }

    fn declare(&mut self, kind: Kind) -> &'static str {
        let name = self.pick(&NAMES);
        self.variables.push((name, kind));
        name
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.variables.len();
        self.depth += 1;
        let text = inside(self);
        self.depth -= 1;
        self.variables.truncate(outer);
        text
    }

    fn atom(&mut self) -> String {
        let others = ["(i as u32)", "y.a", "y.b", "7_u32"];
        match self.visible(|_| true).filter(|_| self.random.usize(..5) != 0) {
            None => self.pick(&others).to_owned(),
            Some((name, kind)) => match kind {
                Kind::Number | Kind::MutNumber => name.to_owned(),
                Kind::Reference => format!("(*{name})"),
                Kind::Float => format!("({name} as {} as u32)", self.pick(&["i32", "u8", "u64"])),
                Kind::Record => format!("{name}.{}", self.pick(&["a", "b"])),
                Kind::Optional => format!("{name}.unwrap_or(3)"),
                Kind::Array => format!("{name}[{}]", self.random.usize(..3)),
                Kind::Stream => format!("{name}.draw()"),
                Kind::Cell | Kind::Noisy => format!("{name}.get()"),
                Kind::Closure => format!("{name}(2)"),
            },
        }
    }

    /// An expression of type `u32`.
    fn number(&mut self) -> String {
        let (a, b) = (self.atom(), self.atom());
        match self.random.usize(..12) {
            0..3 => format!("mix({a}, {b})"),
            3 => format!("({a} {} ({b} | 1))", self.pick(&["/", "%"])),
            4 => format!("table[({a} % 11) as usize]"),
            5 => format!("halve({a})"),
            6 | 7 if self.has_effects => format!("effect(i, {a})"),
            8 if self.may_panic => format!("table[(mix({a}, {b}) % 1111 / 100) as usize]"),
            9 if self.may_panic => format!("({a} / (mix({b}, 1) % 500))"),
            10 if self.is_awkward => format!("Noisy(i, {a}).get()"),
            _ => a,
        }
    }

    fn condition(&mut self) -> String {
        format!("mix({}, {}) % {} == 0", self.number(), self.atom(), self.random.u32(2..5))
    }

    fn statements(&mut self) -> String {
        (0..self.random.usize(1..4)).map(|_| self.statement() + "\n").collect()
    }

    fn block(&mut self) -> String {
        self.scoped(|writer| format!("{{ {} }}", writer.statements()))
    }

    fn statement(&mut self) -> String {
        let may_nest = self.depth < MOST_DEPTH;
        match self.random.usize(..16) {
            0..3 => self.declaration(),
            3 | 4 if may_nest => self.any_loop(),
            5 if may_nest => {
                format!("if {} {} else {}", self.condition(), self.block(), self.block())
            }
            6 if may_nest => self.matching(Self::block) + ";",
            7 if may_nest => {
                let value = self.value();
                match self.random.bool() {
                    true => format!("y.a {} {value};", self.pick(&["=", "^="])),
                    false => format!("let {}: u32 = {value};", self.declare(Kind::Number)),
                }
            }
            8 | 9 => format!("if {} {{ {}; }}", self.condition(), self.jump()),
            10 if self.has_effects => format!("effect(i, {});", self.number()),
            11 if self.is_awkward => format!("out.push({});", self.number()),
            12 if self.may_panic => {
                format!("assert!(mix({}, 1) % 700 != 0, \"{{i}}\");", self.atom())
            }
            _ => self.assignment(),
        }
    }

    fn declaration(&mut self) -> String {
        let value = self.number();
        let (pattern, value, kind) =
            match self.random.usize(..if self.is_awkward { 14 } else { 11 }) {
                0 => ("@", value, Kind::Number),
                1 => ("mut @", format!("{value} as f32 * 0.37 - 9.0"), Kind::Float),
                2 => ("mut @", format!("Record {{ a: {value}, ..*y }}"), Kind::Record),
                3 => ("mut @", format!("{value}.checked_sub(99)"), Kind::Optional),
                4 => ("mut @", format!("[{value}, 1, 2]"), Kind::Array),
                5 => ("mut @", format!("Stream({value})"), Kind::Stream),
                6 => ("@", format!("std::cell::Cell::new({value})"), Kind::Cell),
                7 => ("@", format!("&table[{value} as usize % 11]"), Kind::Reference),
                8 => (
                    "Some(@)",
                    format!("{value}.checked_sub(2) else {{ {} }}", self.jump()),
                    Kind::Number,
                ),
                11 => ("@", format!("Noisy(i, {value})"), Kind::Noisy),
                12 | 13 => {
                    let constant = self
                        .visible(|kind| kind == Kind::Number)
                        .map_or("5", |variable| variable.0);
                    match self.random.bool() {
                        true => ("@", format!("&{constant}"), Kind::Reference),
                        false => ("@", format!("|v| mix(v, {constant})"), Kind::Closure),
                    }
                }
                _ => ("(mut @, _)", format!("({value}, 0)"), Kind::MutNumber),
            };
        format!("let {} = {value};", pattern.replace('@', self.declare(kind)))
    }

    fn assignment(&mut self) -> String {
        let value = self.number();
        match self.visible(|kind| kind != Kind::Number) {
            Some((name, Kind::MutNumber)) if self.random.bool() => {
                format!("{name} %= {value} | 64;")
            }
            Some((name, Kind::MutNumber)) => format!("{name} = mix({name}, {value});"),
            Some((name, Kind::Float)) => format!("{name} = {name} * -1.5 + {value} as f32;"),
            Some((name, Kind::Record)) => format!("{name}.b ^= {value};"),
            Some((name, Kind::Optional)) => format!("{name} = {value}.checked_sub(9);"),
            Some((name, Kind::Array)) => format!("{name}[y.a as usize % 3] ^= {value};"),
            Some((name, Kind::Cell)) => format!("{name}.set({value});"),
            _ => format!("y.a = mix(y.a, {value});"),
        }
    }

    fn jump(&mut self) -> String {
        let chosen = self.random.usize(..=self.targets.len() * 3) % (self.targets.len() + 1);
        let Some(target) = self.targets.get(chosen) else {
            let pushes = self.random.usize(..3) == 0;
            return if pushes {
                format!("out.push({}); return", self.atom())
            } else {
                "return".to_owned()
            };
        };
        let is_innermost_loop = target.is_loop && chosen + 1 == self.targets.len();
        let label =
            if is_innermost_loop && self.random.bool() { "" } else { &target.label }.to_owned();
        match (target.is_loop && self.random.bool(), target.takes_value) {
            (true, _) => format!("continue {label}"),
            (false, true) => format!("break {label} ({})", self.number()),
            (false, false) => format!("break {label}"),
        }
    }

    /// Writes `inside`, which gets the label, as what `break` may refer to.
    fn target(
        &mut self,
        is_loop: bool,
        takes_value: bool,
        inside: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        self.labels += 1;
        let label = format!("'l{}", self.labels);
        self.targets.push(Target { label: label.clone(), is_loop, takes_value });
        let text = self.scoped(|writer| inside(writer, &label));
        self.targets.pop();
        text
    }

    fn any_loop(&mut self) -> String {
        // A few lanes stay much longer than the rest, so that they are packed.
        let bound = match self.depth {
            0 => format!("(mix({}, i as u32).trailing_zeros() % 8 * 4)", self.number()),
            _ => format!("({} % 4)", self.number()),
        };
        let shared =
            self.visible(|kind| kind == Kind::Number).map_or("3_u32", |variable| variable.0);
        let turns = format!("turns_{}", self.labels);
        self.target(true, false, |writer, label| {
            let form = writer.random.usize(..9);
            let name = if form < 7 { writer.declare(Kind::Number) } else { "" };
            let (before, header, first) = match form {
                0 => (None, format!("for {name} in 0..{bound}"), None),
                1 => (None, format!("for {name} in (1..={bound}).rev()"), None),
                2 => (None, format!("for {name} in 0..{shared} % 5"), None),
                3 => (None, format!("for &{name} in &table[7..]"), None),
                4 => (None, format!("for (_, &{name}) in table.iter().enumerate().skip(8)"), None),
                5 => (None, format!("for {name} in [{bound}, 4]"), None),
                6 => (
                    Some(format!("0..{bound}")),
                    format!("while let Some({name}) = {turns}.next()"),
                    None,
                ),
                7 => (Some(bound), format!("while {turns} > 0"), Some(format!("{turns} -= 1;"))),
                _ => (
                    Some(bound),
                    "loop".to_owned(),
                    Some(format!("if {turns} == 0 {{ break }} {turns} -= 1;")),
                ),
            };
            let before =
                before.map(|start| format!("let mut {turns} = {start};")).unwrap_or_default();
            format!(
                "{before} {label}: {header} {{ {} {} }}\n",
                first.unwrap_or_default(),
                writer.statements()
            )
        })
    }

    fn matching(&mut self, arm: fn(&mut Self) -> String) -> String {
        let (scrutinee, first, last) = (self.number(), arm(self), arm(self));
        let bound = self.scoped(|writer| {
            let name = writer.declare(Kind::Number);
            format!("Some({name}) if {name} % 3 != 0 => {}", arm(writer))
        });
        format!(
            "match ({scrutinee} % 9).checked_sub(2) {{ None => {first}, {bound}, _ => {last} }}"
        )
    }

    /// An expression of type `u32` with statements in it.
    fn value(&mut self) -> String {
        let block = |writer: &mut Self| {
            writer.scoped(|writer| format!("{{ {} {} }}", writer.statements(), writer.number()))
        };
        match self.random.usize(..4) {
            0 => format!("if {} {} else {}", self.condition(), block(self), block(self)),
            1 => self.matching(block),
            2 => self.target(false, true, |writer, label| format!("{label}: {}", block(writer))),
            _ => self.target(true, true, |writer, label| {
                let (turns, last) = (format!("turns_{}", &label[1..]), writer.number());
                format!(
                    "{{ let mut {turns} = 0; {label}: loop {{ {turns} += 1; if {turns} > 3 {{ break {last} }} {} }} }}",
                    writer.statements()
                )
            }),
        }
    }
}
