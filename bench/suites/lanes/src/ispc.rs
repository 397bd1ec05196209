//! ISPC's side: `kernels.ispc`, which `build` has compiled to a library for each target.
#![allow(unsafe_code)]

use libloading::Library;
use piecework::cpu::Level;

use crate::cases::{Case, LEN};

type Kernel = unsafe extern "C" fn(i32, *const u32, *mut u32, *const u32, i32, i32) -> i32;

/// The kernels for each of ISPC's targets at the present level, with the width of its gang.
pub struct Ispc(Vec<(usize, Library)>);

impl Ispc {
    /// `fusing` is `exact` or `fused`.
    pub fn load(fusing: &str) -> Option<Self> {
        let (family, widths): (_, &[_]) = match Level::current().to_string().as_str() {
            "x86-64-v3" => ("avx2", &[8, 16, 32]),
            "x86-64-v4" => ("avx512skx", &[8, 16, 32, 64]),
            _ => return None,
        };
        let folder = std::env::current_exe().ok()?.with_file_name("peer-ispc");
        let libraries = widths.iter().map(|&width| {
            let path = folder.join(format!("{family}-{width}-{fusing}.so"));
            // SAFETY: the library has no initialisers.
            Some((width, unsafe { Library::new(path) }.ok()?))
        });
        libraries.collect::<Option<_>>().map(Self)
    }

    pub fn widths(&self) -> Vec<usize> {
        self.0.iter().map(|(width, _)| *width).collect()
    }

    /// Returns how many words it wrote.
    pub fn run(&self, width: usize, case: &Case, output: &mut [u32]) -> usize {
        assert_eq!(output.len(), case.output.len());
        let (_, library) = self.0.iter().find(|(other, _)| *other == width).expect("a known width");
        let (input, table) = (case.input.as_ptr(), case.table.as_ptr());
        // SAFETY: every kernel has this signature, its case has the data that it reads and room for what
        // it writes, and the CPU has the target's instructions.
        unsafe {
            let kernel = library.get::<Kernel>(case.kernel.as_bytes()).expect("the kernel exists");
            kernel(
                LEN as i32,
                input,
                output.as_mut_ptr(),
                table,
                case.entries as i32,
                case.n as i32,
            ) as usize
        }
    }
}
