//! The vendor strings that programs look for, as those vendors' own OpenCL drivers spell them.

#[derive(Clone, Copy)]
pub struct Vendor<'a> {
    pub name: &'a str,
    /// The PCI vendor id.
    pub id: Option<u32>,
}

/// Each with the short name that the vendor setting takes.
const KNOWN: [(&str, Vendor); 3] = [
    ("amd", Vendor { name: "Advanced Micro Devices, Inc.", id: Some(0x1002) }),
    ("nvidia", Vendor { name: "NVIDIA Corporation", id: Some(0x10de) }),
    ("intel", Vendor { name: "Intel(R) Corporation", id: Some(0x8086) }),
];

impl<'a> Vendor<'a> {
    /// A known vendor by either of its names, or else the text itself.
    pub fn named(name: &'a str) -> Self {
        let known =
            KNOWN.iter().find(|(short, vendor)| short.eq_ignore_ascii_case(name) || vendor.name == name);
        known.map_or(Self { name, id: None }, |&(_, vendor)| vendor)
    }

    pub fn of(device: &'a clport::DeviceInfo) -> Self {
        let id = Some(device.vendor_id);
        KNOWN
            .iter()
            .map(|&(_, vendor)| vendor)
            .find(|vendor| vendor.id == id)
            .unwrap_or(Self { name: device.vendor, id })
    }
}
