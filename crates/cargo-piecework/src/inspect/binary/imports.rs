//! The slots through which a program calls: ELF's and Mach-O's offset tables, and PE's imports.
//!
//! These only put names on calls, so a table that cannot be read is left out.

use std::collections::HashMap;

use object::read::macho::{MachOFile64, Section as _};
use object::read::pe::{Import, PeFile64};
use object::{
    File, LittleEndian, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget,
    SymbolIndex, pe,
};

use super::Slot;

const POINTER_SIZE: usize = 8;

type Slots = HashMap<u64, Slot>;

pub(super) fn slots(file: &File) -> Slots {
    let mut slots = Slots::new();
    match file {
        File::MachO64(file) => add_macho(file, &mut slots),
        File::Pe64(file) => add_pe(file, &mut slots),
        _ => add_elf(file, &mut slots),
    };
    slots
}

fn add_elf(file: &File, slots: &mut Slots) -> Option<()> {
    let symbols = file.dynamic_symbol_table();
    for (address, relocation) in file.dynamic_relocations()? {
        let slot = match relocation.target() {
            RelocationTarget::Symbol(index) => {
                slot_of(&symbols.as_ref()?.symbol_by_index(index).ok()?, "")?
            }
            _ => Slot::Address(relocation.addend() as u64),
        };
        slots.insert(address, slot);
    }
    Some(())
}

fn add_macho(file: &MachOFile64, slots: &mut Slots) -> Option<()> {
    let endian = file.endian();
    let mut commands = file.macho_load_commands().ok()?.map_while(Result::ok);
    let table = commands.find_map(|command| command.dysymtab().ok()?)?;
    let indirect = table.indirect_symbols(endian, file.data()).ok()?;
    for section in file.sections() {
        let header = section.macho_section();
        // A table of stubs lists symbols too, but it holds code.
        if header.symbol_stub_size(endian) != 0 {
            continue;
        }
        let addresses = (section.address()..).step_by(POINTER_SIZE);
        for (address, index) in addresses.zip(header.indirect_symbols(endian, indirect).ok()?) {
            let symbol = index
                .get(endian)
                .index()
                .and_then(|index| file.symbol_by_index(SymbolIndex(index as usize)).ok());
            slots.extend(symbol.and_then(|symbol| Some((address, slot_of(&symbol, "_")?))));
        }
    }
    Some(())
}

fn add_pe(file: &PeFile64, slots: &mut Slots) -> Option<()> {
    let table = file.import_table().ok()??;
    for library in table.descriptors().ok()?.map_while(Result::ok) {
        let first = library.first_thunk.get(LittleEndian);
        let mut thunks = table.thunks(first).ok()?;
        for address in
            (file.relative_address_base().checked_add(first.into())?..).step_by(POINTER_SIZE)
        {
            let Some(thunk) = thunks.next::<pe::ImageNtHeaders64>().ok()? else { break };
            if let Import::Name(_, name) = table.import::<pe::ImageNtHeaders64>(thunk).ok()? {
                slots.insert(address, Slot::Import(String::from_utf8_lossy(name).into_owned()));
            }
        }
    }
    Some(())
}

fn slot_of<'data>(symbol: &impl ObjectSymbol<'data>, prefix: &str) -> Option<Slot> {
    if !symbol.is_undefined() {
        return Some(Slot::Address(symbol.address()));
    }
    let name = String::from_utf8_lossy(symbol.name_bytes().ok()?);
    Some(Slot::Import(super::demangle(name.strip_prefix(prefix).unwrap_or(&name))))
}
