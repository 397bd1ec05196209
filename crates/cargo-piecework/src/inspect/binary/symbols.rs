//! From a symbol table to a list of functions.

use object::{BinaryFormat, Object, ObjectSymbol, SymbolKind};

use super::{Function, Section, section_at};

/// One name of a function.
#[derive(Debug)]
pub struct Symbol {
    /// As a Rust programmer would write it.
    pub name: String,
    /// As the linker saw it, less the underscore that Mach-O adds.
    pub mangled: String,
}

/// A symbol as its table has it.
pub(super) struct Entry {
    pub address: u64,
    /// Mach-O and COFF record none.
    pub size: Option<u64>,
    pub mangled: String,
}

/// A Rust symbol without its hashes; any other as it is.
pub fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}

pub(super) fn of_object(file: &object::File) -> Vec<Entry> {
    let is_macho = file.format() == BinaryFormat::MachO;
    let entries = file.symbols().filter_map(|symbol| {
        let name = String::from_utf8_lossy(symbol.name_bytes().ok()?);
        let name = name.strip_prefix('_').filter(|_| is_macho).unwrap_or(&name);
        let is_function =
            symbol.kind() == SymbolKind::Text && !symbol.is_undefined() && !name.is_empty();
        is_function.then(|| Entry {
            address: symbol.address(),
            size: Some(symbol.size()).filter(|&size| size != 0),
            mangled: name.to_owned(),
        })
    });
    entries.collect()
}

/// Symbols at one address become one function. It ends where its size says, and at the latest where
/// the next one starts.
pub(super) fn into_functions(mut entries: Vec<Entry>, sections: &[Section]) -> Vec<Function> {
    entries.sort_by_key(|entry| entry.address);
    let mut functions: Vec<Function> = Vec::new();
    for Entry { address, size, mangled } in entries {
        let Some(section) = section_at(sections, address).filter(|section| section.is_code) else {
            continue;
        };
        let section_end = section.address + section.bytes.len() as u64;
        let end = size.map_or(section_end, |size| address.saturating_add(size).min(section_end));
        let symbol = Symbol { name: demangle(&mangled), mangled };
        if let Some(last) = functions.last_mut() {
            if last.addresses.start == address {
                last.addresses.end = last.addresses.end.min(end);
                if last.symbols.iter().all(|known| known.name != symbol.name) {
                    last.symbols.push(symbol);
                }
                continue;
            }
            last.addresses.end = last.addresses.end.min(address);
        }
        functions.push(Function { addresses: address..end, symbols: vec![symbol] });
    }
    functions
}
