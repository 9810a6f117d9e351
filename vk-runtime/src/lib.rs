//! Vulkan devices, memory, pipelines and queues for clport.
