//! Every setting, and the one table that ties each to its environment variable.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{DeviceKind, Error, Quirks, Result};

/// [`Settings::TABLE`] says what each field means.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    pub device: Option<String>,
    pub device_type: Option<DeviceKind>,
    pub vendor: Option<String>,
    /// Major and minor.
    pub opencl_c_version: (u32, u32),
    pub build_options: String,
    pub cache: bool,
    pub cache_dir: Option<PathBuf>,
    pub cache_megabytes: u64,
    pub specialization: Specialization,
    pub slice_milliseconds: Option<u64>,
    pub check: bool,
    pub profile: bool,
    pub dump: Option<PathBuf>,
    pub exported: bool,
    pub staged: bool,
    pub quirks: Quirks,
}

/// When a kernel is compiled again for the values of its integer arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specialization {
    Off,
    /// On another thread, once the values have stayed the same.
    Background,
    /// Before the first launch with those values.
    Eager,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            device: None,
            device_type: None,
            vendor: None,
            opencl_c_version: (1, 2),
            build_options: String::new(),
            cache: true,
            cache_dir: None,
            cache_megabytes: 512,
            specialization: Specialization::Background,
            slice_milliseconds: None,
            check: false,
            profile: false,
            dump: None,
            exported: false,
            staged: false,
            quirks: Quirks::empty(),
        }
    }
}

/// One row of [`Settings::TABLE`].
#[derive(Debug)]
pub struct Setting {
    pub variable: &'static str,
    pub values: &'static str,
    pub meaning: &'static str,
    apply: fn(&mut Settings, OsString) -> Option<()>,
}

/// A row whose value `$parse` turns into the field's, or into `None` if it is bad.
macro_rules! row {
    ($variable:literal, $values:literal, $field:ident = $parse:expr, $meaning:literal) => {
        Setting {
            variable: $variable,
            values: $values,
            meaning: $meaning,
            apply: |settings, value| {
                settings.$field = $parse(value)?.into();
                Some(())
            },
        }
    };
}

impl Settings {
    #[rustfmt::skip]
    pub const TABLE: &[Setting] = &[
        row!("CLPORT_DEVICE", "an index or a name", device = text,
            "Use only the device with this index, or those whose name, vendor or driver contains this text."),
        row!("CLPORT_DEVICE_TYPE", "gpu or cpu", device_type = device_kind,
            "The type that the OpenCL platform presents its devices as."),
        row!("CLPORT_VENDOR", "a name", vendor = text,
            "The vendor that the OpenCL platform presents for its devices."),
        row!("CLPORT_OPENCL_C_VERSION", "1.2, 2.0 or 3.0", opencl_c_version = language_version,
            "The OpenCL C version that the OpenCL platform presents, for programs that ask for 2.0 or later. The default is 1.2."),
        row!("CLPORT_BUILD_OPTIONS", "build options", build_options = text,
            "Added to the options of every build for a device."),
        row!("CLPORT_CACHE", "0 or 1", cache = switch,
            "Keep compiled kernels on disk. The default is 1."),
        row!("CLPORT_CACHE_DIR", "a folder", cache_dir = path,
            "Where the cache is. The default is clport under XDG_CACHE_HOME or ~/.cache."),
        row!("CLPORT_CACHE_MB", "a whole number", cache_megabytes = number,
            "The size in MiB past which the least recently used cache entries go. The default is 512."),
        row!("CLPORT_SPECIALIZE", "off, background or eager", specialization = specialization,
            "When kernels are compiled again for their integer arguments. The default is background."),
        row!("CLPORT_SLICE_MS", "a whole number", slice_milliseconds = number,
            "Cut long launches into submissions of about this length; 0 never does. The default is 200 on drivers with a watchdog, and 0 on others."),
        row!("CLPORT_CHECK", "0 or 1", check = switch,
            "Check every access to memory, and report and skip those that are out of bounds."),
        row!("CLPORT_PROFILE", "0 or 1", profile = switch,
            "The OpenCL platform ends with a table of build, transfer and kernel times."),
        row!("CLPORT_DUMP", "a folder", dump = path,
            "Save each program's source, options and SPIR-V there."),
        row!("CLPORT_EXPORTED", "0 or 1", exported = switch,
            "Launch through the module that clport compile writes, with no knowledge of the launch."),
        row!("CLPORT_STAGED", "0 or 1", staged = switch,
            "Transfer through staging buffers even where the device shares the host's memory."),
        row!("CLPORT_QUIRKS", "a list of loop_cap, watchdog, checked_descriptors, constant_cache, slow_private_memory and racy_pipelines", quirks = quirks,
            "Work around these faults even on a driver that is not known to have them."),
    ];

    /// An exported module has no checks in it.
    pub(crate) fn checks_accesses(&self) -> bool {
        self.check && !self.exported
    }

    /// The defaults, changed by the environment variables that are set and not empty.
    pub fn from_env() -> Result<Self> {
        Self::from_variables(|name| std::env::var_os(name))
    }

    fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let mut settings = Self::default();
        for Setting { variable, values, apply, .. } in Self::TABLE {
            if let Some(value) = lookup(variable).filter(|value| !value.is_empty()) {
                let refusal = Error::Setting(format!("{variable} is {value:?}, but must be {values}"));
                apply(&mut settings, value).ok_or(refusal)?;
            }
        }
        Ok(settings)
    }
}

fn text(value: OsString) -> Option<String> {
    value.into_string().ok()
}

fn path(value: OsString) -> Option<PathBuf> {
    // The program may change its directory later.
    std::path::absolute(value).ok()
}

fn number(value: OsString) -> Option<u64> {
    text(value)?.trim().parse().ok()
}

fn one_of<T: Copy>(value: OsString, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(name, _)| value.eq_ignore_ascii_case(name)).map(|&(_, choice)| choice)
}

fn switch(value: OsString) -> Option<bool> {
    one_of(
        value,
        &[("1", true), ("on", true), ("true", true), ("0", false), ("off", false), ("false", false)],
    )
}

fn device_kind(value: OsString) -> Option<DeviceKind> {
    one_of(value, &[("gpu", DeviceKind::DiscreteGpu), ("cpu", DeviceKind::Cpu)])
}

fn language_version(value: OsString) -> Option<(u32, u32)> {
    one_of(value, &[("1.2", (1, 2)), ("2.0", (2, 0)), ("3.0", (3, 0))])
}

fn specialization(value: OsString) -> Option<Specialization> {
    use Specialization::*;
    one_of(value, &[("off", Off), ("background", Background), ("eager", Eager)])
}

fn quirks(value: OsString) -> Option<Quirks> {
    text(value)?.split(',').map(|name| Quirks::from_name(&name.trim().to_ascii_uppercase())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(variable: &str, value: &str) -> Result<Settings> {
        Settings::from_variables(|name| (name == variable).then(|| value.into()))
    }

    #[test]
    fn variables_set_their_fields() {
        assert!(!with("CLPORT_CACHE", "0").unwrap().cache);
        assert_eq!(with("CLPORT_SLICE_MS", "50").unwrap().slice_milliseconds, Some(50));
        assert_eq!(
            with("CLPORT_QUIRKS", "watchdog, loop_cap").unwrap().quirks,
            Quirks::WATCHDOG | Quirks::LOOP_CAP
        );
        assert_eq!(with("CLPORT_CACHE", ""), Ok(Settings::default()));
    }

    #[test]
    fn a_bad_value_is_named() {
        let message = with("CLPORT_CACHE_MB", "lots").unwrap_err().to_string();
        assert_eq!(message, "CLPORT_CACHE_MB is \"lots\", but must be a whole number");
    }

    #[test]
    fn the_manual_has_every_row() {
        let manual = include_str!("../docs/settings.md").replace('`', "");
        for Setting { variable, values, meaning, .. } in Settings::TABLE {
            assert!(manual.contains(&format!("| {variable} | {values} | {meaning} |")), "{variable}");
        }
    }
}
