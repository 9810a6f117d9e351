//! What a driver tells of the machine code that it makes, through `VK_KHR_pipeline_executable_properties`.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{khr, vk};

use crate::adapter::text;
use crate::{Adapter, Device, Pipeline, PipelineSource, Result};

/// A device that only builds pipelines. It takes no memory and no queue, so RADV's null device can be one.
pub struct Inspector {
    device: Arc<Device>,
    reports: Option<khr::pipeline_executable_properties::Device>,
}

/// One pipeline's machine code. It is empty where the driver tells nothing.
#[derive(Clone, Debug, Default)]
pub struct Executable {
    pub subgroup_size: Option<u32>,
    /// The whole numbers that the driver gives, under its own names.
    pub statistics: Vec<(String, u64)>,
    pub assembly: Option<String>,
}

impl Inspector {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        let mut adapter = adapter.clone();
        adapter.features.reports_executables = adapter.can_report_executables;
        let device = Device::open(&adapter)?;
        let reports = adapter
            .can_report_executables
            .then(|| khr::pipeline_executable_properties::Device::new(&adapter.instance, &device.raw));
        Ok(Self { device, reports })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// # Safety
    ///
    /// As for [`Pipeline::new`].
    pub unsafe fn build(&self, source: &PipelineSource, with_assembly: bool) -> Result<Executable> {
        let Some(reports) = &self.reports else { return Ok(Executable::default()) };
        let mut flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        if with_assembly {
            flags |= vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        }
        // SAFETY: the caller vouches for `source`, and the pipeline has captured what is asked of it.
        unsafe {
            let (pipeline, _) = Pipeline::with_flags(&self.device, source, flags)?;
            let whole = vk::PipelineInfoKHR::default().pipeline(pipeline.raw);
            let executables = reports.get_pipeline_executable_properties(&whole)?;
            let Some(properties) = executables.first() else { return Ok(Executable::default()) };
            let first = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline.raw);
            let statistics = reports.get_pipeline_executable_statistics(&first)?;
            Ok(Executable {
                subgroup_size: Some(properties.subgroup_size).filter(|&size| size > 0),
                statistics: statistics.iter().filter_map(whole_number).collect(),
                assembly: if with_assembly { self.assembly(reports, &first)? } else { None },
            })
        }
    }

    /// The last of the driver's texts, since they come in the order of its stages.
    unsafe fn assembly(
        &self,
        reports: &khr::pipeline_executable_properties::Device,
        executable: &vk::PipelineExecutableInfoKHR,
    ) -> Result<Option<String>> {
        // SAFETY: the caller's pipeline has captured its texts, and `bytes` has the size that the driver asked for.
        unsafe {
            let mut stages = reports.get_pipeline_executable_internal_representations(executable)?;
            let Some(last) = stages.iter_mut().rfind(|stage| stage.is_text == vk::TRUE) else {
                return Ok(None);
            };
            let mut bytes = vec![0u8; last.data_size];
            last.p_data = bytes.as_mut_ptr().cast();
            let fill = reports.fp().get_pipeline_executable_internal_representations_khr;
            fill(self.device.raw.handle(), executable, &mut (stages.len() as u32), stages.as_mut_ptr())
                .result()?;
            Ok(Some(text(CStr::from_bytes_until_nul(&bytes))))
        }
    }
}

fn whole_number(statistic: &vk::PipelineExecutableStatisticKHR) -> Option<(String, u64)> {
    // SAFETY: the format says which of the union's fields holds the value.
    let value = unsafe {
        match statistic.format {
            vk::PipelineExecutableStatisticFormatKHR::UINT64 => statistic.value.u64,
            vk::PipelineExecutableStatisticFormatKHR::INT64 => statistic.value.i64.try_into().ok()?,
            _ => return None,
        }
    };
    Some((text(statistic.name_as_c_str()), value))
}
