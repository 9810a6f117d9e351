//! `clport devices`: what each usable Vulkan device can do.

use std::io::{Write, stdout};

use anyhow::Result;
use clport::{Adapter, DeviceKind};

pub fn list() -> Result<()> {
    let mut out = stdout().lock();
    for (index, adapter) in Adapter::all()?.iter().enumerate() {
        let info = adapter.info();
        let kind = match info.kind {
            DeviceKind::DiscreteGpu => "discrete GPU",
            DeviceKind::IntegratedGpu => "integrated GPU",
            DeviceKind::VirtualGpu => "virtual GPU",
            DeviceKind::Cpu => "CPU",
            DeviceKind::Other => "other",
        };
        let (major, minor, patch) = info.vulkan_version;
        let [x, y, z] = info.max_group_size;
        let quirks: Vec<_> =
            info.quirks.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " ")).collect();
        let rows = [
            ("kind", kind.to_owned()),
            (
                "driver",
                format!("{} {}, Vulkan {major}.{minor}.{patch}", info.driver_name, info.driver_version),
            ),
            ("compute units", info.compute_units.to_string()),
            (
                "memory",
                format!(
                    "{} MiB, largest buffer {} MiB",
                    info.memory_bytes >> 20,
                    info.max_buffer_bytes >> 20
                ),
            ),
            ("local memory", format!("{} KiB", info.local_memory_bytes >> 10)),
            ("work-groups", format!("{} items, within {x} x {y} x {z}", info.max_group_items)),
            ("sub-groups", format!("{} items", info.subgroup_size)),
            ("images", if adapter.features().images { "yes" } else { "no" }.to_owned()),
            ("extensions", adapter.features().extensions().collect::<Vec<_>>().join(" ")),
            ("driver quirks", if quirks.is_empty() { "none".to_owned() } else { quirks.join(", ") }),
        ];
        writeln!(out, "{index}: {}", info.name)?;
        rows.iter().try_for_each(|(label, value)| writeln!(out, "   {label:15}{value}"))?;
    }
    Ok(())
}
