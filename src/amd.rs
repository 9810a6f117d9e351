//! AMD's chips, and the arithmetic that RADV gives each, for compiling where no probe can run.

use std::fmt;
use std::str::FromStr;

use clport_ir::{PerFloat, Target};

use crate::Error;

/// Each chip's gfx number, then the names that releases of Mesa have had for it.
const CHIPS: &[(u32, &[&str])] = &[
    (0x801, &["carrizo"]),
    (0x802, &["tonga"]),
    (0x803, &["polaris10"]),
    (0x803, &["polaris11"]),
    (0x803, &["polaris12"]),
    (0x803, &["fiji"]),
    (0x900, &["vega10"]),
    (0x902, &["raven"]),
    (0x904, &["vega12"]),
    (0x906, &["vega20"]),
    (0x90c, &["renoir"]),
    (0x1010, &["navi10"]),
    (0x1011, &["navi12"]),
    (0x1012, &["navi14"]),
    (0x1030, &["navi21", "sienna_cichlid"]),
    (0x1031, &["navi22", "navy_flounder"]),
    (0x1032, &["navi23", "dimgrey_cavefish"]),
    (0x1033, &["vangogh"]),
    (0x1034, &["navi24", "beige_goby"]),
    (0x1035, &["rembrandt", "yellow_carp"]),
    (0x1100, &["gfx1100", "navi31"]),
    (0x1101, &["gfx1101", "navi32"]),
    (0x1102, &["gfx1102", "navi33"]),
    (0x1150, &["gfx1150"]),
    (0x1151, &["gfx1151"]),
    (0x1200, &["gfx1200", "navi44"]),
    (0x1201, &["gfx1201", "navi48"]),
];

/// A chip, parsed from a gfx number such as `gfx1030` or a name such as `navi21`. It prints as its gfx number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AmdChip {
    gfx: u32,
    families: &'static [&'static str],
}

impl AmdChip {
    /// The values of `RADV_FORCE_FAMILY` that may name it. A release of Mesa knows one of them at most.
    pub fn families(self) -> &'static [&'static str] {
        self.families
    }

    /// `reported`, with what a probe would find. RADV splits a float `Fma` before RDNA 2, and flushes floats only.
    pub(crate) fn target(self, reported: Target) -> Target {
        let fp16 = reported.features.fp16;
        Target {
            fused_fma: PerFloat { f16: fp16 && self.gfx >= 0x900, f32: self.gfx >= 0x1030, f64: true },
            denormals: PerFloat { f16: fp16, f32: false, f64: true },
            ..reported
        }
    }
}

impl FromStr for AmdChip {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = name.to_lowercase();
        let chips = CHIPS.iter().map(|&(gfx, families)| Self { gfx, families });
        let found =
            chips.clone().find(|chip| chip.to_string() == wanted || chip.families.contains(&&*wanted));
        found.ok_or_else(|| {
            let known: Vec<_> = chips
                .map(|chip| match chip.families.iter().find(|family| !family.starts_with("gfx")) {
                    Some(family) => format!("{chip} ({family})"),
                    None => chip.to_string(),
                })
                .collect();
            Error::NoDevice(format!("no AMD chip is called '{name}'. The chips are {}", known.join(", ")))
        })
    }
}

impl fmt::Display for AmdChip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "gfx{:x}", self.gfx)
    }
}
