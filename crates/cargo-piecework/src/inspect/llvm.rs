//! LLVM's optimised IR and its remarks on vectorising, from compiling one crate once more.
//!
//! `--emit=llvm-ir` would change the number of codegen units, and so the code. LLVM's own printing
//! changes nothing, and it brackets each function's remarks, which name no function themselves.
//! These options are not stable, so nothing but these two views depends on them.

use std::collections::HashMap;
use std::process::Output;

use anyhow::{Result, bail, ensure};
use cargo_metadata::Message;

use crate::cargo::{Built, Library, Project};
use crate::inspect::binary::{Binary, FunctionId, demangle};

pub const NEEDS_CARGO: &str =
    "LLVM's IR and remarks need a build by cargo, so leave out `--binary`";

/// Enough for cargo's error with its causes and its advice.
const ERROR_LINES: usize = 12;
const BEFORE_VECTORIZER: &str = "IR Dump Before LoopVectorizePass on ";
const AFTER_VECTORIZER: &str = "IR Dump After LoopVectorizePass on ";
/// Among the first steps of code generation, so its input is the finished IR.
const FIRST_OF_BACKEND: &str = "atomic-expand";

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// What LLVM printed about one function.
#[derive(Clone, Debug, Default)]
pub struct Dump {
    pub ir: Vec<String>,
    pub remarks: Vec<Remark>,
    /// Remarks on the whole crate that came by way of rustc, in no order. Only a location ties one
    /// to the function. With one codegen unit there are no others.
    pub loose_remarks: Vec<Remark>,
}

/// A build that can be compiled again.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub project: Project,
    pub built: Built,
}

impl Compiler {
    /// The dumps of `functions`, which must have been compiled in one crate.
    pub fn dump(
        &self,
        binary: &Binary,
        functions: &[FunctionId],
    ) -> Result<HashMap<FunctionId, Dump>> {
        let symbols = || {
            functions
                .iter()
                .flat_map(|&id| binary.functions[id].symbols.iter().map(move |symbol| (id, symbol)))
        };
        let mangled: Vec<_> = symbols().map(|(_, symbol)| &*symbol.mangled).collect();
        let by_name: HashMap<_, _> =
            symbols().map(|(id, symbol)| (plain(&symbol.name), id)).collect();

        let mut failure = None;
        for library in self.candidates(mangled[0]) {
            match self
                .project
                .recompile(library, &flags(&mangled))
                .and_then(|output| parse(&output, &by_name))
            {
                Ok(dumps) if dumps.values().any(|dump| !dump.ir.is_empty()) => return Ok(dumps),
                Ok(_) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        match failure {
            Some(error) => Err(error),
            None => bail!(
                "LLVM printed nothing for this function; those of the standard library come precompiled\n\
                 if other packages of the workspace turn on features for it, pass `-p`"
            ),
        }
    }

    /// The crates that may have compiled the symbol. The program's own goes first, as link-time
    /// optimisation happens there; a mangled name ends with the crate that instantiated it.
    fn candidates(&self, mangled: &str) -> Vec<Option<&Library>> {
        let position = |library: &Library| {
            let is_root = mangled.starts_with(&format!("{}::", library.name)).then_some(0);
            mangled.rfind(&format!("_{}{}", library.name.len(), library.name)).or(is_root)
        };
        let mut libraries: Vec<_> =
            self.built.libraries.iter().filter(|library| position(library).is_some()).collect();
        libraries.sort_by_key(|library| std::cmp::Reverse(position(library)));
        libraries.dedup_by_key(|library| &library.name);
        [None].into_iter().chain(libraries.into_iter().map(Some)).collect()
    }
}

fn flags(mangled: &[&str]) -> Vec<String> {
    let mut options =
        ["pass-remarks", "pass-remarks-missed", "pass-remarks-analysis", "print-after"]
            .map(|option| format!("{option}=loop-vectorize"))
            .to_vec();
    options.push(format!("print-before=loop-vectorize,{FIRST_OF_BACKEND}"));
    // A PDB has no mangled names to filter by. Thin LTO adds its suffix only after the first round.
    if !mangled.iter().any(|name| name.contains(':')) {
        let forms = mangled.iter().flat_map(|name| [*name, name.split('.').next().unwrap_or(name)]);
        options.push(format!("filter-print-funcs={}", forms.collect::<Vec<_>>().join(",")));
    }
    let options = options.into_iter().map(|option| format!("-Cllvm-args=-{option}"));
    options.chain(["-Cremark=loop-vectorize".to_owned()]).collect()
}

/// A name in a form on which DWARF's and a PDB's spellings mostly agree.
fn plain(name: &str) -> String {
    name.replace("::<", "<").replace(' ', "")
}

fn parse(
    output: &Output,
    by_name: &HashMap<String, FunctionId>,
) -> Result<HashMap<FunctionId, Dump>> {
    let printed = String::from_utf8_lossy(&output.stderr);
    let error = printed.find("error").map_or(&*printed, |start| &printed[start..]);
    let error = || error.lines().take(ERROR_LINES).collect::<Vec<_>>().join("\n");
    ensure!(output.status.success(), "the build for LLVM's output failed:\n{}", error());

    let mut dumps = parse_printed(&printed, by_name);
    let loose: Vec<_> = (Message::parse_stream(&output.stdout[..]).map_while(Result::ok))
        .filter_map(|message| match message {
            Message::CompilerMessage(note) => {
                let (place, rest) = note.message.message.split_once(" loop-vectorize (")?;
                remark(place, rest.split_once("): ")?.1)
            }
            _ => None,
        })
        .collect();
    for dump in dumps.values_mut().filter(|dump| dump.remarks.is_empty()) {
        dump.loose_remarks.clone_from(&loose);
    }
    Ok(dumps)
}

fn parse_printed(
    printed: &str,
    by_name: &HashMap<String, FunctionId>,
) -> HashMap<FunctionId, Dump> {
    let function = |symbol: &str| by_name.get(&plain(&demangle(symbol.trim_matches('"')))).copied();
    let mut dumps = HashMap::<_, Dump>::new();
    let mut vectorizing = None;
    let mut lines = printed.lines();
    while let Some(line) = lines.next() {
        if let Some((_, rest)) = line.split_once(BEFORE_VECTORIZER) {
            vectorizing = function(rest.trim_end_matches(['*', ' ']));
        } else if line.contains(AFTER_VECTORIZER) {
            vectorizing = None;
        } else if let Some((rest, id)) = line.strip_prefix("remark: ").zip(vectorizing) {
            let found = rest.split_once(": ").and_then(|(place, message)| remark(place, message));
            let remarks = &mut dumps.entry(id).or_default().remarks;
            remarks.extend(found.filter(|found| !remarks.contains(found)));
        } else if line.contains(&format!("({FIRST_OF_BACKEND}) ***")) {
            let body = lines
                .by_ref()
                .take_while(|line| *line != "}")
                .skip_while(|line| !line.starts_with("define"));
            let body: Vec<_> = body.collect();
            let name = body.first().and_then(|header| header.split_once(" @")?.1.split_once('('));
            if let Some(id) = name.and_then(|(name, _)| function(name)) {
                dumps.entry(id).or_default().ir =
                    body.into_iter().chain(["}"]).map(without_metadata).collect();
            }
        }
    }
    dumps
}

fn remark(place: &str, message: &str) -> Option<Remark> {
    let mut parts = place.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(Remark { file: parts.next()?.to_owned(), line, column, message: message.to_owned() })
}

/// Metadata refers to tables that are not printed.
fn without_metadata(line: &str) -> String {
    let kept = line.split_once(", !").map_or(line, |(kept, _)| kept);
    match kept.split_once(" !dbg ") {
        Some((header, _)) => format!("{header} {{"),
        None => kept.to_owned(),
    }
}
