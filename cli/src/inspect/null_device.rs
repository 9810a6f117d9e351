//! Finds RADV and makes it pose as a chip. The driver and the Vulkan loader are only told so by the environment.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use clport::{AmdChip, Inspector};

const DRIVER_VARIABLES: [&str; 2] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

/// # Safety
///
/// The process has one thread, and has not used Vulkan.
pub unsafe fn open(chip: AmdChip) -> Result<Inspector> {
    let manifests = radv_manifests()?;
    let mut complaint = String::new();
    for family in chip.families() {
        let mut variables = DRIVER_VARIABLES.map(|name| (name, manifests.clone())).to_vec();
        // Mesa's layer that orders the devices cannot cope with a null one.
        variables.extend([("RADV_FORCE_FAMILY", family.into()), ("NODEVICE_SELECT", "1".into())]);
        // RADV aborts on a name that it does not know, so another process tries first.
        let mut trial = Command::new(env::current_exe()?);
        let trial = trial.arg("devices").envs(variables.clone()).env_remove("CLPORT_DEVICE").output()?;
        if trial.status.success() {
            // SAFETY: no other thread can be reading the environment.
            variables.iter().for_each(|(name, value)| unsafe { env::set_var(name, value) });
            return Ok(Inspector::open_null(chip)?);
        }
        complaint = String::from_utf8_lossy(&trial.stderr).into_owned();
    }
    bail!(
        "the RADV in {} has no null device for {chip}. That takes a Mesa that knows the chip and is older than 26.0, \
         such as Debian 12's or 13's: unpack its mesa-vulkan-drivers anywhere, and name its radeon_icd manifest, with \
         the library's full path in it, in VK_DRIVER_FILES.\nTrying it gave: {}",
        manifests.display(),
        complaint.trim_end()
    )
}

/// The manifests that the loader's variables name, or else those of the first of its folders that has any.
fn radv_manifests() -> Result<OsString> {
    let list = |name, default: &str| {
        let value = env::var_os(name).filter(|value| !value.is_empty());
        env::split_paths(&value.unwrap_or_else(|| default.into())).collect::<Vec<_>>()
    };
    let named = DRIVER_VARIABLES.map(|name| list(name, ""));
    let home = env::var("HOME").unwrap_or_default();
    let roots = [
        list("XDG_CONFIG_HOME", &format!("{home}/.config")),
        list("XDG_CONFIG_DIRS", "/etc/xdg"),
        vec!["/etc".into()],
        list("XDG_DATA_HOME", &format!("{home}/.local/share")),
        list("XDG_DATA_DIRS", "/usr/local/share:/usr/share"),
    ];
    let installed = roots.iter().flatten().map(|root| files_in(&root.join("vulkan/icd.d")));
    let is_radv =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().contains("radeon"));
    let mut places =
        named.into_iter().chain(installed).map(|files| files.into_iter().filter(is_radv).collect());
    let found: Vec<_> = places.find(|files: &Vec<_>| !files.is_empty()).unwrap_or_default();
    ensure!(
        !found.is_empty(),
        "--amd needs Mesa's RADV driver, though no AMD card. On Debian or Ubuntu, `apt install mesa-vulkan-drivers`."
    );
    Ok(env::join_paths(found)?)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
