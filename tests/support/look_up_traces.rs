//! Looks for the look-up of forms in the running binary.

/// Whether it has the words of the look-up's errors, and its names of operand kinds.
pub fn found() -> [bool; 2] {
    let binary = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let binary = String::from_utf8_lossy(&binary);
    // They are spelled in capitals here, or this file would put them there.
    ["NO FORM OF `", "R8 R16 R32 R64 MM XMM"].map(|trace| binary.contains(&trace.to_lowercase()))
}
