//! Each platform runs in a process of its own, so that a crash or a hang costs one case and not the run.
//!
//! The worker is this executable again. It reads names of cases and answers each with a marked line of JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clport_bench::{Timing, cache_settings};
use clport_host::Platform;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

/// Tells replies from whatever a driver prints.
const REPLY: &str = "clport-bench reply: ";

/// Sends a worker's answer to the process that started it.
pub fn reply(answer: Result<impl Serialize>) -> Result<()> {
    println!("{REPLY}{}", serde_json::to_string(&answer.map_err(|error| format!("{error:#}")))?);
    Ok(())
}

pub struct Worker {
    command: Command,
    timeout: Duration,
    process: Option<Process>,
    /// Starts empty, so that first launches do not depend on earlier runs.
    _caches: TempDir,
}

impl Worker {
    pub fn new(index: usize, platform: &Platform, timeout: Duration) -> Result<Self> {
        let caches = tempfile::tempdir()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(format!("--worker={index}")).args(std::env::args_os().skip(1));
        command.envs(cache_settings(caches.path())).envs(platform.settings.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Ok(Self { command, timeout, process: None, _caches: caches })
    }

    /// Starts the process and returns its description of the platform.
    pub fn start(&mut self) -> Result<String> {
        let mut process = Process::spawn(&mut self.command)?;
        let description = process.receive(self.timeout)?;
        self.process = Some(process);
        Ok(description)
    }

    pub fn run(&mut self, case: &str) -> Result<Timing> {
        if self.process.is_none() {
            self.start()?;
        }
        // A failure may have lost the device, so only a process that succeeded is kept.
        let mut process = self.process.take().context("the worker did not start")?;
        writeln!(process.child.stdin.as_ref().context("the worker has no input")?, "{case}")?;
        let timing = process.receive(self.timeout)?;
        self.process = Some(process);
        Ok(timing)
    }
}

struct Process {
    child: Child,
    replies: Receiver<String>,
}

impl Process {
    fn spawn(command: &mut Command) -> Result<Self> {
        let mut child = command.spawn()?;
        let output = BufReader::new(child.stdout.take().context("the worker has no output")?);
        let (sender, replies) = channel();
        std::thread::spawn(move || {
            for line in output.split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                match line.split_once(REPLY) {
                    Some((_, reply)) => drop(sender.send(reply.to_owned())),
                    None => eprintln!("{line}"),
                }
            }
        });
        Ok(Self { child, replies })
    }

    fn receive<T: DeserializeOwned>(&mut self, timeout: Duration) -> Result<T> {
        match self.replies.recv_timeout(timeout) {
            Ok(reply) => serde_json::from_str::<Result<T, String>>(&reply)?.map_err(|error| anyhow!(error)),
            Err(RecvTimeoutError::Timeout) => bail!("no answer in {} s", timeout.as_secs()),
            Err(RecvTimeoutError::Disconnected) => bail!("the process ended with {}", self.child.wait()?),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
