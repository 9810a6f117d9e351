//! One kernel's figures, as text and as JSON.

use std::io::{self, Write};

use clport::Inspection;
use clport::emit::AddressedAccess;
use serde_json::{Map, Value, json};

/// The figures that keep their key whatever the driver: the key, the label, and drivers' names for it.
const FIGURES: [(&str, &str, &[&str]); 9] = [
    ("vgprs", "VGPRs", &["VGPRs"]),
    ("sgprs", "SGPRs", &["SGPRs"]),
    ("spilled_vgprs", "spilled VGPRs", &["Spilled VGPRs"]),
    ("spilled_sgprs", "spilled SGPRs", &["Spilled SGPRs"]),
    ("scratch_bytes", "scratch bytes a wave", &["Scratch size"]),
    ("lds_bytes", "LDS bytes a group", &["LDS size"]),
    ("occupancy", "occupancy, waves a SIMD", &["Subgroups per SIMD"]),
    ("instructions", "instructions", &["Instructions"]),
    ("code_bytes", "code bytes", &["Code size", "Binary Size"]),
];

pub struct Report<'a> {
    pub kernel: &'a str,
    pub device: &'a str,
    pub inspection: Inspection,
}

impl Report<'_> {
    fn figure(&self, names: &[&str]) -> Option<u64> {
        let mut statistics = self.inspection.executable.statistics.iter();
        statistics.find(|(name, _)| names.contains(&name.as_str())).map(|&(_, value)| value)
    }

    pub fn json(&self) -> Value {
        let Inspection { group_size, local_bytes, by_address, executable, .. } = &self.inspection;
        let statistics: Map<_, _> =
            executable.statistics.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        let mut object = json!({
            "kernel": self.kernel,
            "device": self.device,
            "group_size": group_size,
            "local_bytes": local_bytes,
            "wave_size": executable.subgroup_size,
            "by_address": by_address,
            "statistics": statistics,
            "isa": executable.assembly,
        });
        for (key, _, names) in FIGURES {
            object[key] = json!(self.figure(names));
        }
        object
    }

    pub fn print(&self, out: &mut impl Write, with_isa: bool) -> io::Result<()> {
        let Inspection { group_size: [x, y, z], local_bytes, by_address, executable, .. } = &self.inspection;
        writeln!(out, "\n{}, in groups of {x}x{y}x{z}", self.kernel)?;
        let mut rows = vec![("local memory bytes", *local_bytes as u64)];
        rows.extend(executable.subgroup_size.map(|size| ("wave size", size.into())));
        if self.figure(FIGURES[0].2).is_some() {
            rows.extend(FIGURES.iter().filter_map(|&(_, label, names)| Some((label, self.figure(names)?))));
        } else {
            rows.extend(executable.statistics.iter().map(|(name, value)| (name.as_str(), *value)));
        }
        rows.push(("accesses by address", by_address.len() as u64));
        rows.iter().try_for_each(|(label, value)| writeln!(out, "  {label:24}{value:>7}"))?;
        for access @ AddressedAccess { file, line, column, writes } in by_address {
            let kind = if *writes { "write" } else { "read" };
            writeln!(out, "    {file}:{line}:{column}: {kind}: {}", source_line(access).unwrap_or_default())?;
        }
        if executable.statistics.is_empty() {
            writeln!(out, "  This driver tells nothing of its code; --amd gfx1030 shows an AMD chip's.")?;
        } else if with_isa {
            writeln!(
                out,
                "\n{}",
                executable.assembly.as_deref().unwrap_or("This driver shows no machine code.")
            )?;
        }
        Ok(())
    }
}

fn source_line(access: &AddressedAccess) -> Option<String> {
    let text = std::fs::read(&access.file).ok()?;
    let index = access.line.checked_sub(1)? as usize;
    Some(String::from_utf8_lossy(&text).lines().nth(index)?.trim().to_owned())
}
