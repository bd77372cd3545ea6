//! What a benchmark ran on.

use std::env::consts::{ARCH, OS};

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

/// The host, and its card if one can be used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Machine {
    pub cpu: String,
    pub architecture: String,
    pub physical_cores: Option<usize>,
    /// Those that this process may use.
    pub logical_cores: usize,
    pub memory_bytes: u64,
    pub system: String,
    pub card: Option<Card>,
}

/// An NVIDIA card.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Card {
    pub name: String,
    pub compute_capability: u32,
    /// The newest version of CUDA that the driver supports.
    pub cuda: String,
    /// The driver's own release, where the system tells it.
    pub driver: Option<String>,
}

impl Machine {
    pub(crate) fn this() -> Self {
        let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        Self {
            cpu: cpu_name(),
            architecture: ARCH.into(),
            physical_cores: System::physical_core_count(),
            logical_cores: std::thread::available_parallelism().map_or(1, usize::from),
            memory_bytes: system.total_memory(),
            system: System::long_os_version().unwrap_or(OS.into()),
            card: card(),
        }
    }
}

/// The bytes of memory that are not in use, within the limit of this process's control group.
pub fn free_memory() -> Option<u64> {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted);
    let allowed = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(system.available_memory().min(allowed)).filter(|&bytes| bytes > 0)
}

/// The processor's brand, or else its architecture.
pub(crate) fn cpu_name() -> String {
    let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let system = System::new_with_specifics(wanted);
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim());
    brand.filter(|brand| !brand.is_empty()).unwrap_or(ARCH).into()
}

#[cfg(feature = "cuda")]
fn card() -> Option<Card> {
    let card = helixfit_engine::backend::card().ok()?;
    let banner = std::fs::read_to_string("/proc/driver/nvidia/version").unwrap_or_default();
    let is_release =
        |word: &&str| word.contains('.') && word.chars().all(|c| c == '.' || c.is_ascii_digit());
    Some(Card {
        name: card.name().into(),
        compute_capability: card.compute_capability(),
        cuda: card.driver_version().to_string(),
        driver: banner.split_whitespace().find(is_release).map(String::from),
    })
}

#[cfg(not(feature = "cuda"))]
fn card() -> Option<Card> {
    None
}
