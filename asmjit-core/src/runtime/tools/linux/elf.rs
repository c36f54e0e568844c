//! The ELF file that carries symbols and DWARF to a debugger. The code itself stays where it is.

#[cfg(target_pointer_width = "32")]
use libc::{
    ELFCLASS32 as CLASS, Elf32_Ehdr as FileHeader, Elf32_Shdr as SectionHeader, Elf32_Sym as Sym,
};
#[cfg(target_pointer_width = "64")]
use libc::{
    ELFCLASS64 as CLASS, Elf64_Ehdr as FileHeader, Elf64_Shdr as SectionHeader, Elf64_Sym as Sym,
};

use super::format::WORD;
use super::symbol::Symbol;
use crate::runtime::host::linux::ELF_MACHINE;

const SHT_PROGBITS: u32 = 1;
const SHT_SYMTAB: u32 = 2;
const SHT_STRTAB: u32 = 3;
const SHT_NOBITS: u32 = 8;
const SHF_ALLOC_EXECINSTR: u8 = 0x2 | 0x4;
const GLOBAL_FUNCTION: u8 = 1 << 4 | 2;

/// An executable whose `.text`, of which it holds no copy, is `size` bytes at `address`.
pub(super) fn file(
    address: usize,
    size: usize,
    symbols: &[Symbol],
    sections: &[(&str, Vec<u8>)],
) -> Vec<u8> {
    let mut file = File {
        bytes: vec![0; size_of::<FileHeader>()],
        headers: vec![SectionHeader::zeroed()],
        strings: vec![0],
    };

    let text = file.headers.len();
    let header = file.add_section(".text", SHT_NOBITS, &[]);
    header.sh_flags = SHF_ALLOC_EXECINSTR.into();
    header.sh_addr = address as _;
    header.sh_size = size as _;

    for (name, data) in sections {
        file.add_section(name, SHT_PROGBITS, data);
    }

    let mut table = Sym::zeroed().bytes().to_vec();
    for Symbol { name, addresses } in symbols {
        let symbol = Sym {
            st_name: file.add_string(name),
            st_info: GLOBAL_FUNCTION,
            st_other: 0,
            st_shndx: text as u16,
            st_value: addresses.start as _,
            st_size: addresses.len() as _,
        };
        table.extend(symbol.bytes());
    }
    let strings = file.headers.len() + 1;
    let header = file.add_section(".symtab", SHT_SYMTAB, &table);
    header.sh_link = strings as u32;
    // The number of local symbols: only the null one.
    header.sh_info = 1;
    header.sh_entsize = size_of::<Sym>() as _;
    file.finish()
}

struct File {
    bytes: Vec<u8>,
    headers: Vec<SectionHeader>,
    /// The names of sections and symbols alike.
    strings: Vec<u8>,
}

impl File {
    fn add_string(&mut self, text: &str) -> u32 {
        let offset = self.strings.len();
        self.strings.extend(text.bytes().chain([0]));
        offset as u32
    }

    fn add_data(&mut self, data: &[u8]) -> usize {
        let offset = self.bytes.len();
        self.bytes.extend(data);
        self.bytes
            .resize(self.bytes.len().next_multiple_of(WORD), 0);
        offset
    }

    fn add_section(&mut self, name: &str, kind: u32, data: &[u8]) -> &mut SectionHeader {
        let header = SectionHeader {
            sh_name: self.add_string(name),
            sh_type: kind,
            sh_offset: self.add_data(data) as _,
            sh_size: data.len() as _,
            sh_addralign: 1,
            ..SectionHeader::zeroed()
        };
        let index = self.headers.len();
        self.headers.push(header);
        &mut self.headers[index]
    }

    /// Adds the string table as the last section, then the section headers and the file header.
    fn finish(mut self) -> Vec<u8> {
        // The table holds its own name, so its contents are known only once it has been added.
        let last = self.headers.len();
        self.add_section(".strtab", SHT_STRTAB, &[]);
        let strings = std::mem::take(&mut self.strings);
        self.headers[last].sh_offset = self.add_data(&strings) as _;
        self.headers[last].sh_size = strings.len() as _;

        let mut header = FileHeader {
            e_type: libc::ET_EXEC,
            e_machine: ELF_MACHINE,
            e_version: libc::EV_CURRENT,
            e_shoff: self.bytes.len() as _,
            e_ehsize: size_of::<FileHeader>() as u16,
            e_shentsize: size_of::<SectionHeader>() as u16,
            e_shnum: self.headers.len() as u16,
            e_shstrndx: last as u16,
            ..FileHeader::zeroed()
        };
        header.e_ident[..4].copy_from_slice(b"\x7fELF");
        header.e_ident[libc::EI_CLASS] = CLASS;
        header.e_ident[libc::EI_DATA] = libc::ELFDATA2LSB;
        header.e_ident[libc::EI_VERSION] = libc::EV_CURRENT as u8;
        self.bytes[..size_of::<FileHeader>()].copy_from_slice(header.bytes());
        self.bytes
            .extend(self.headers.iter().flat_map(Record::bytes));
        self.bytes
    }
}

/// One of ELF's structures, in this process's class and byte order.
///
/// # Safety
///
/// The type consists of integers, with no padding.
unsafe trait Record: Sized {
    fn zeroed() -> Self {
        // SAFETY: zero is a value of every integer.
        unsafe { std::mem::zeroed() }
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: without padding, every byte is initialised.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), size_of::<Self>()) }
    }
}

// SAFETY: ELF orders the integer fields of its structures so that none needs padding.
unsafe impl Record for FileHeader {}
// SAFETY: as above.
unsafe impl Record for SectionHeader {}
// SAFETY: as above.
unsafe impl Record for Sym {}
