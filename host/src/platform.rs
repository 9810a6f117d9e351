//! How a platform is named on a command line: `LIBRARY[,VARIABLE=VALUE...]`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// A platform library and the environment to run it in.
#[derive(Clone)]
pub struct Platform {
    pub library: String,
    pub settings: Vec<(String, String)>,
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.split(',');
        let library = parts.next().unwrap_or_default().to_owned();
        let settings = parts.map(|part| {
            let (name, value) =
                part.split_once('=').with_context(|| format!("{part} is not VARIABLE=VALUE"))?;
            Ok((name.to_owned(), value.to_owned()))
        });
        Ok(Self { library, settings: settings.collect::<Result<_>>()? })
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.library)?;
        self.settings.iter().try_for_each(|(name, value)| write!(f, ",{name}={value}"))
    }
}
