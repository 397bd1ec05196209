//! The PDB file that holds a Windows program's names and lines.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use object::Object;
use pdb_addr2line::pdb::{FallibleIterator, PDB, SymbolData};
use pdb_addr2line::{Context, ContextPdbData, TypeFormatterFlags};

use super::symbols::Entry;

#[derive(Debug)]
pub(super) struct Database {
    path: PathBuf,
    /// The program's preferred address, to which the database's addresses are relative.
    pub base: u64,
}

impl Database {
    /// Looks beside the program, then where the linker wrote it.
    pub fn find(program: &Path, file: &object::File) -> Result<Self> {
        let info = file.pdb_info().ok().flatten();
        let info = info.context("it is stripped: it has no symbols and names no PDB file")?;
        let recorded = String::from_utf8_lossy(info.path());
        let name = recorded.rsplit(['/', '\\']).next().unwrap_or_default();
        let places = [
            program.with_file_name(name),
            program.with_extension("pdb"),
            PathBuf::from(&*recorded),
        ];
        let path = places.into_iter().find(|place| place.is_file());
        let path =
            path.with_context(|| format!("its names are in `{name}`, which is not beside it"))?;

        let database = Self { path, base: file.relative_address_base() };
        let identity = database.open()?.pdb_information().with_context(|| database.damaged())?;
        ensure!(
            identity.guid.to_bytes_le() == info.guid(),
            "`{}` belongs to another build of it",
            database.path.display()
        );
        Ok(database)
    }

    pub fn symbols(&self) -> Result<Vec<Entry>> {
        self.read_symbols().with_context(|| self.damaged())
    }

    fn read_symbols(&self) -> Result<Vec<Entry>> {
        let mut pdb = self.open()?;
        let addresses = pdb.address_map()?;
        let mut entries = Vec::new();

        // Every function has a procedure record, with its size. Only exported ones have a public one.
        let information = pdb.debug_information()?;
        let mut modules = information.modules()?;
        while let Some(module) = modules.next()? {
            let Some(module) = pdb.module_info(&module)? else { continue };
            let mut symbols = module.symbols()?;
            while let Some(symbol) = symbols.next()? {
                if let Ok(SymbolData::Procedure(procedure)) = symbol.parse()
                    && let Some(offset) = procedure.offset.to_rva(&addresses)
                {
                    entries.push(self.entry(
                        offset.0,
                        Some(procedure.len),
                        &procedure.name.to_string(),
                    ));
                }
            }
        }

        let described: HashSet<_> = entries.iter().map(|entry| entry.address).collect();
        let publics = pdb.global_symbols()?;
        let mut symbols = publics.iter();
        while let Some(symbol) = symbols.next()? {
            if let Ok(SymbolData::Public(public)) = symbol.parse()
                && let Some(offset) = public.offset.to_rva(&addresses)
            {
                let entry = self.entry(offset.0, None, &public.name.to_string());
                entries.extend(Some(entry).filter(|entry| !described.contains(&entry.address)));
            }
        }
        Ok(entries)
    }

    fn entry(&self, offset: u32, size: Option<u32>, name: &str) -> Entry {
        let address = self.base.wrapping_add(offset.into());
        Entry { address, size: size.map(u64::from), mangled: name.to_owned() }
    }

    /// The line tables. They borrow from the open file, which therefore stays open until the process ends.
    pub fn lines(&self) -> Result<Context<'static, 'static>> {
        let data = Box::leak(Box::new(ContextPdbData::try_from_pdb(self.open()?)?));
        let names_only = TypeFormatterFlags::NO_FUNCTION_RETURN | TypeFormatterFlags::NO_ARGUMENTS;
        Ok(data.make_context_with_formatter_flags(names_only)?)
    }

    fn open(&self) -> Result<PDB<'static, File>> {
        PDB::open(File::open(&self.path)?).with_context(|| self.damaged())
    }

    fn damaged(&self) -> String {
        format!("`{}` is cut off or damaged", self.path.display())
    }
}
