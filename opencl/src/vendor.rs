//! The vendor that the settings can make the platform and its devices claim.

#[derive(Clone, Copy)]
pub struct Vendor<'a> {
    pub name: &'a str,
    /// The PCI vendor id, if the vendor is one that programs know.
    pub id: Option<u32>,
}

const SHORT_NAMES: [(&str, u32); 3] = [("amd", 0x1002), ("nvidia", 0x10de), ("intel", 0x8086)];

impl<'a> Vendor<'a> {
    /// A known vendor by its short or its full name, or else the text itself.
    pub fn named(name: &'a str) -> Self {
        let is_meant =
            |&(short, id): &(&str, u32)| short.eq_ignore_ascii_case(name) || clport::vendor_name(id) == name;
        let id = SHORT_NAMES.into_iter().find(is_meant).map(|(_, id)| id);
        Self { name: id.map_or(name, |id| clport::vendor_name(id)), id }
    }
}
