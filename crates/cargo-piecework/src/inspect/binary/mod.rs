//! A linked program: its functions, its memory image and its line tables.

mod imports;
mod lines;
mod pdb;
mod symbols;

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use object::{
    Architecture, BinaryFormat, FileKind, Object, ObjectKind, ObjectSection, SectionKind,
};

pub use lines::{Lines, Location, Origin};
pub use symbols::{Symbol, demangle};

use crate::inspect::isa::Arch;

/// An index into [`Binary::functions`].
pub type FunctionId = usize;

/// A stretch of code, with every name that the linker gave it.
#[derive(Debug)]
pub struct Function {
    pub addresses: Range<u64>,
    /// Never empty.
    pub symbols: Vec<Symbol>,
}

impl Function {
    pub fn name(&self) -> &str {
        &self.symbols[0].name
    }

    pub fn size(&self) -> u64 {
        self.addresses.end - self.addresses.start
    }
}

/// What the loader writes into a pointer-sized slot.
#[derive(Debug, PartialEq)]
pub enum Slot {
    Address(u64),
    Import(String),
}

#[derive(Debug)]
struct Section {
    address: u64,
    bytes: Vec<u8>,
    is_code: bool,
}

/// An executable or a dynamic library.
#[derive(Debug)]
pub struct Binary {
    pub path: PathBuf,
    pub arch: Arch,
    /// In address order.
    pub functions: Vec<Function>,
    sections: Vec<Section>,
    slots: HashMap<u64, Slot>,
    pdb: Option<pdb::Database>,
}

impl Binary {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| format!("cannot inspect `{}`", path.display()))
    }

    fn read(path: &Path) -> Result<Self> {
        ensure!(fs::metadata(path)?.is_file(), "it is not a file");
        let bytes = fs::read(path)?;
        let file = parse(&bytes)?;
        let arch = match file.architecture() {
            Architecture::X86_64 => Arch::X86_64,
            Architecture::Aarch64 if file.is_little_endian() => Arch::AArch64,
            other => bail!("its code is for {other:?}; only x86-64 and AArch64 can be read"),
        };
        let sections = loaded_sections(&file)?;
        let pdb = (file.format() == BinaryFormat::Pe && file.symbols().next().is_none())
            .then(|| pdb::Database::find(path, &file))
            .transpose()?;
        let named = match &pdb {
            Some(pdb) => pdb.symbols()?,
            None => symbols::of_object(&file),
        };
        let functions = symbols::into_functions(named, &sections);
        ensure!(
            !functions.is_empty(),
            "it is stripped of its symbols; build it with `strip = false`, or leave out `--binary`"
        );
        let slots = imports::slots(&file);
        Ok(Self { path: path.to_owned(), arch, functions, sections, slots, pdb })
    }

    /// The bytes from `address` to the end of its section.
    pub fn bytes_at(&self, address: u64) -> &[u8] {
        section_at(&self.sections, address)
            .map_or(&[], |section| &section.bytes[(address - section.address) as usize..])
    }

    /// The little-endian integer of up to 8 bytes at `address`.
    pub fn integer_at(&self, address: u64, size: usize) -> Option<u64> {
        let mut bytes = [0; 8];
        bytes.get_mut(..size)?.copy_from_slice(self.bytes_at(address).get(..size)?);
        Some(u64::from_le_bytes(bytes))
    }

    pub fn code(&self, function: FunctionId) -> &[u8] {
        let function = &self.functions[function];
        &self.bytes_at(function.addresses.start)[..function.size() as usize]
    }

    /// The function that holds `address`.
    pub fn function_at(&self, address: u64) -> Option<FunctionId> {
        let after = self.functions.partition_point(|function| function.addresses.start <= address);
        after.checked_sub(1).filter(|&id| self.functions[id].addresses.contains(&address))
    }

    pub fn slot(&self, address: u64) -> Option<&Slot> {
        self.slots.get(&address)
    }
}

fn parse(bytes: &[u8]) -> Result<object::File<'_>> {
    ensure!(!bytes.is_empty(), "the file is empty");
    ensure!(!bytes.starts_with(b"\0asm"), "it is WebAssembly; only x86-64 and AArch64 can be read");
    ensure!(!bytes.starts_with(b"!<arch>"), "it is a static library; pass a program that links it");
    if let Ok(FileKind::MachOFat32 | FileKind::MachOFat64) = FileKind::parse(bytes) {
        bail!("it is a universal binary; take one architecture out of it with `lipo -thin`");
    }
    let magics: [&[u8]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ"];
    let file = object::File::parse(bytes).map_err(|cause| {
        if magics.iter().any(|magic| bytes.starts_with(magic)) {
            anyhow!("it is cut off or damaged ({cause})")
        } else {
            anyhow!("it is not an ELF, Mach-O or PE program")
        }
    })?;
    ensure!(
        file.kind() != ObjectKind::Relocatable,
        "it is an object file; pass the program that it is linked into"
    );
    Ok(file)
}

fn loaded_sections(file: &object::File) -> Result<Vec<Section>> {
    use SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString, Text, Unknown};
    let mut sections = Vec::new();
    for section in file.sections() {
        let kind = section.kind();
        let is_loaded = matches!(
            kind,
            Text | Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString | Unknown
        );
        if is_loaded && section.address() != 0 {
            let bytes =
                section.data().map_err(|cause| anyhow!("it is cut off or damaged ({cause})"))?;
            let address = section.address();
            ensure!(address < 1 << 63, "it is damaged (a section lies outside the address space)");
            sections.push(Section { address, bytes: bytes.to_vec(), is_code: kind == Text });
        }
    }
    ensure!(sections.iter().any(|section| section.is_code), "it holds no code");
    Ok(sections)
}

fn section_at(sections: &[Section], address: u64) -> Option<&Section> {
    sections
        .iter()
        .find(|section| address.wrapping_sub(section.address) < section.bytes.len() as u64)
}
