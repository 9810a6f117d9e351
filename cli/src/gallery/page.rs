//! The gallery as a web page, with a PNG file for each picture.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clport_samples::{Exhibit, Launch, Outcome, Picture, SIDE, Sample};
use html_escape::encode_safe as escape;

use super::timing;

const TEMPLATE: &str = include_str!("page.html");

/// By this line of the template a page is known as one that may be replaced.
const MARK: &str = r#"<meta name="generator" content="clport gallery">"#;

pub struct Page {
    folder: PathBuf,
    other_platforms: Vec<clport_host::Device>,
    cards: String,
}

impl Page {
    pub fn start(folder: &Path) -> Result<Self> {
        let index = folder.join("index.html");
        let is_free =
            !index.exists() || std::fs::read_to_string(&index).is_ok_and(|page| page.contains(MARK));
        ensure!(
            is_free,
            "{} is not a gallery's page and will not be overwritten; choose another folder",
            index.display()
        );
        std::fs::create_dir_all(folder.join("clport-pictures"))
            .with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Self {
            folder: folder.to_owned(),
            other_platforms: timing::other_platforms(),
            cards: String::new(),
        })
    }

    pub fn add(&mut self, sample: &Sample, outcome: &Outcome) -> Result<()> {
        let Sample { name, title, .. } = sample;
        let (figure, times) = match &outcome.exhibit {
            Exhibit::Picture(picture, launch) => {
                let file = format!("clport-pictures/{name}.png");
                self.write(&file, &png(picture)?)?;
                (
                    format!(r#"<img src="{file}" width="{SIDE}" height="{SIDE}" alt="{title}">"#),
                    self.times(sample, launch)?,
                )
            }
            Exhibit::Text(text) => (format!("<pre class=\"printed\">{}</pre>", escape(text)), String::new()),
        };
        Ok(writeln!(
            self.cards,
            "<article id=\"{name}\">{figure}\n<h2>{title}</h2>\n<p>{}</p>\n{times}\n\
             <details><summary>OpenCL C source</summary><pre>{}</pre></details></article>",
            escape(&outcome.summary),
            escape(sample.source),
        )?)
    }

    fn times(&self, sample: &Sample, launch: &Launch) -> Result<String> {
        let ours = timing::on_clport(launch)?;
        let mut text = format!(
            "<p class=\"times\">One launch of <code>{}</code>: <b>{ours:.1?}</b>",
            launch.kernel.name()
        );
        for other in &self.other_platforms {
            // A platform may lack doubles or images; then there is nothing to compare.
            if let Ok(theirs) = timing::on_other(other, sample.source, launch) {
                let speed = theirs.div_duration_f64(ours);
                write!(text, "<br><b>{speed:.2}&times;</b> the speed of {}", escape(&other.description()?))?;
            }
        }
        Ok(text + "</p>")
    }

    /// Writes the page and returns its path.
    pub fn finish(self, device_name: &str) -> Result<PathBuf> {
        let page = TEMPLATE.replace("{device}", &escape(device_name)).replace("{cards}", &self.cards);
        self.write("index.html", page.as_bytes())
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf> {
        let path = self.folder.join(name);
        std::fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

fn png(picture: &Picture) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.to_rgb_bytes())?;
    writer.finish()?;
    Ok(bytes)
}
