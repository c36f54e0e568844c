//! A host that is not x86 loads no code, so it has none to keep up with.

pub(super) fn serialize_portably() {}

pub(super) fn serialize() {}
