//! A short soak. Under `scripts/test`, the validation layers end it at the first missing barrier.

use std::process::Command;

#[test]
fn eight_threads_launch_without_a_hazard() {
    for staged in ["0", "1"] {
        let output = Command::new(env!("CARGO_BIN_EXE_clport-soak"))
            // The layers' own memory is no concern here.
            .args(["--launches", "4000", "--growth", "inf"])
            .env("CLPORT_STAGED", staged)
            .env("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true")
            .env("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true")
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && text.contains("4000 launches"), "{output:?}");
    }
}
