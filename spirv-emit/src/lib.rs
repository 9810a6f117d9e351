//! clport's IR to Vulkan's Shader SPIR-V.
