//! Each platform runs in a process of its own, so that a crash or a hang costs one request and not the run.
//!
//! The worker is this executable again. It reads a line of JSON for each request, and answers with a marked one.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write, stdin};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::Platform;

/// Tells replies from whatever a driver prints.
const REPLY: &str = "clport worker's reply: ";

/// The variables that turn the known platforms' disk caches off.
pub const CACHES_OFF: [(&str, &str); 5] = [
    ("CLPORT_CACHE", "0"),
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("__GL_SHADER_DISK_CACHE", "0"),
    ("POCL_KERNEL_CACHE", "0"),
];

/// The variables that put the known platforms' disk caches in `folder`.
pub fn cache_settings(folder: &Path) -> [(&'static str, OsString); 3] {
    ["XDG_CACHE_HOME", "CUDA_CACHE_PATH", "__GL_SHADER_DISK_CACHE_PATH"].map(|name| (name, folder.into()))
}

/// A worker's side: describes its platform, then answers requests until there are no more.
pub fn serve<Q: DeserializeOwned, A: Serialize>(
    description: Result<String>,
    mut answer: impl FnMut(Q) -> Result<A>,
) -> Result<()> {
    reply(description)?;
    stdin().lines().try_for_each(|request| reply(answer(serde_json::from_str(&request?)?)))
}

fn reply(answer: Result<impl Serialize>) -> Result<()> {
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
    /// A worker that gets `--worker=INDEX` before this process's arguments, and should then call [`serve`].
    pub fn new(index: usize, platform: &Platform, timeout: Duration) -> Result<Self> {
        let caches = tempfile::tempdir()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(format!("--worker={index}")).args(std::env::args_os().skip(1));
        command.envs(cache_settings(caches.path())).envs(platform.settings.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Ok(Self { command, timeout, process: None, _caches: caches })
    }

    /// Turns the disk caches off, unless the platform's settings say otherwise.
    pub fn without_caches(mut self) -> Self {
        for (name, value) in CACHES_OFF {
            if self.command.get_envs().all(|(set, _)| set != name) {
                self.command.env(name, value);
            }
        }
        self
    }

    /// Starts a new process, and returns its description of the platform.
    pub fn start(&mut self) -> Result<String> {
        self.process = None;
        let mut process = Process::spawn(&mut self.command)?;
        let description = process.receive(self.timeout)?;
        self.process = Some(process);
        Ok(description)
    }

    pub fn ask<A: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<A> {
        if self.process.is_none() {
            self.start()?;
        }
        // A failure may have lost the device, so only a process that succeeded is kept.
        let mut process = self.process.take().context("the worker did not start")?;
        let request = serde_json::to_string(request)?;
        writeln!(process.child.stdin.as_ref().context("the worker has no input")?, "{request}")?;
        let answer = process.receive(self.timeout)?;
        self.process = Some(process);
        Ok(answer)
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
