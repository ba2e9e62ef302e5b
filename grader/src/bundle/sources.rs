//! A solution with all that could be pasted into it, in whichever language.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::source_map::{Origin, Writer};
use super::{Bundle, Keep, Layout, c, python, rust};
use crate::base::text::{display, escape, nearest};
use crate::build::{self, Builder, Invocation, Rules, without_definitions};
use crate::model::Source;

pub enum Sources {
    Rust(rust::Sources),
    C(c::Sources),
    /// In a language for which nothing is pasted.
    Plain(PathBuf, Vec<u8>),
}

impl Sources {
    /// `judges` is the folder of the files that the judge supplies, and `bundled` names the crates
    /// from a registry or git that are pasted too.
    pub fn read(
        builder: &Builder,
        source: &Source,
        judges: &Path,
        bundled: &[String],
    ) -> Result<Self> {
        let file = &source.file;
        match source.language.as_str() {
            build::rust::NAME => {
                let edition = build::rust::Package::of(source, builder.root)?.edition;
                let metadata = build::rust::metadata(builder, source)?;
                return Ok(Self::Rust(rust::Sources::read(
                    file,
                    &edition,
                    metadata.as_deref(),
                    bundled,
                )?));
            }
            name @ ("c" | "cpp") => {
                let compiler = build::c_compiler(builder, source)?;
                let variable = if name == "c" { "C_INCLUDE_PATH" } else { "CPLUS_INCLUDE_PATH" };
                let search = c::Search::new(&compiler.argv, variable, builder.root, judges);
                let files_read = || headers_read(builder, &compiler, file);
                return Ok(Self::C(c::Sources::read(file, &search, files_read)?));
            }
            "python" => python::refuse_own_modules(builder, source)?,
            _ => {}
        }
        let text = fs::read(file).with_context(|| format!("cannot read {}", display(file)))?;
        Ok(Self::Plain(file.clone(), text))
    }

    pub fn bundle(&self, keep: Keep, layout: Layout) -> Result<Bundle> {
        match self {
            Self::Rust(sources) => sources.bundle(keep, layout),
            Self::C(sources) => Ok(sources.bundle(keep, layout)),
            Self::Plain(file, text) => {
                let mut out = Writer::default();
                out.add_lines_from(Origin::default(), text);
                Ok(out.finish(std::slice::from_ref(file)))
            }
        }
    }

    /// Fails unless the solution depends on a crate of this name, however indirectly.
    pub fn expect_dependency(&self, name: &str) -> Result<()> {
        let known = match self {
            Self::Rust(sources) if sources.depends_on(name) => return Ok(()),
            Self::Rust(sources) => sources.dependencies(),
            _ => Vec::new(),
        };
        let hint = nearest(name, known).unwrap_or_default();
        bail!("the solution depends on no crate {}{hint}", escape(name))
    }

    /// The `Cargo.toml` with which a bundle is compiled, unless the solution's own will do.
    pub fn manifest(&self, bundle: &Bundle) -> Option<String> {
        match self {
            Self::Rust(sources) => sources.manifest(&bundle.needs),
            _ => None,
        }
    }

    /// The editions of Rust in which the libraries are written, other than the solution's.
    pub fn other_editions(&self) -> Vec<String> {
        match self {
            Self::Rust(sources) => sources.other_editions(),
            _ => Vec::new(),
        }
    }
}

/// The files that the compiler reads on a judge that defines `ONLINE_JUDGE`, or on one that does not.
fn headers_read(builder: &Builder, compiler: &Invocation, file: &Path) -> Result<Vec<PathBuf>> {
    let compiler = Invocation { argv: without_definitions(&compiler.argv), ..compiler.clone() };
    let list = |definition: &str| -> Result<Vec<PathBuf>> {
        let said = compiler.clone().args([definition, "-M", "-MG"]).arg(file).run(builder)?;
        Ok(Rules::parse(&said.stdout, builder.root).files.into_iter().collect())
    };
    let (with, without) = rayon::join(|| list("-DONLINE_JUDGE"), || list("-UONLINE_JUDGE"));
    Ok([with?, without?].concat())
}
