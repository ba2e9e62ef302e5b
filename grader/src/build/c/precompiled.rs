//! A precompiled `bits/stdc++.h`, which saves three quarters of a usual build's time.
//!
//! It is used only where the include is the first thing in the file. Whatever came before it, a
//! `#define` or a `#pragma`, would have to act on the header, and might not.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{CBuild, CFamily, Checks, HeaderPath};
use crate::base::disk;
use crate::build::cache::{CacheEntry, InputKind, Kind, Rules, Slot};
use crate::model::{Bytes, Fault, Verdict};

const HEADER: &str = "bits/stdc++.h";
/// It is a convenience, and must not be what fills a disk.
const ROOM_NEEDED: Bytes = Bytes::mib(1024);

/// A folder to search first, in which GCC finds the precompiled header. `None` if it must not.
pub fn header(build: &CBuild, checks: Checks) -> Result<Option<CacheEntry>, Fault> {
    if !can_use_one(build) {
        return Ok(None);
    }
    let builder = build.builder;
    let command = build.command_with(checks, &[], []);
    let slot = Slot::of(
        builder,
        Kind::PrecompiledHeader,
        &(build.environment(), &command.argv, &command.env),
    );
    let entry = slot.entry(Path::new(HEADER), |folder| {
        // If GCC passes the precompiled one over, this leads it on to the real one.
        slot.writing(fs::create_dir(folder.join("bits")))?;
        slot.writing(fs::write(folder.join(HEADER), format!("#include_next <{HEADER}>\n")))?;
        let start = folder.join("start.h");
        slot.writing(fs::write(&start, format!("#include <{HEADER}>\n")))?;

        let precompiled = folder.join(HEADER).with_added_extension("gch");
        let command = command.clone().args(["-c", "-MD", "-MF", "-", "-x", "c++-header"]);
        let output = command.arg(&start).arg("-o").arg(&precompiled).run(builder)?;
        // If the flags allow none, the entry says so by holding none.
        match output.compiled(Path::new(HEADER), str::to_owned) {
            Err(fault) if fault.verdict != Verdict::Ce => return Err(fault),
            Err(_) => _ = fs::remove_file(&precompiled),
            Ok(()) => {}
        }
        let mut read = Rules::parse(&output.stdout, builder.root).files;
        read.retain(|file| *file != start);
        Ok(build.inputs(&[], &read)?)
    })?;
    let is_hidden = build.rivals_of(&entry)?.iter().any(|rival| rival.is_file());
    Ok((!is_hidden).then_some(entry))
}

impl CBuild<'_> {
    /// Where this source's own folders could hold a header in place of a precompiled one.
    pub(super) fn rivals_of(&self, header: &CacheEntry) -> Result<Vec<PathBuf>> {
        let read = header
            .inputs
            .files_from(InputKind::System)
            .chain(header.inputs.files_from(InputKind::Own));
        let names = self.names_of(&[], read)?;
        let mut folders = self.own_folders();
        folders.retain(|folder| !self.builder.is_solutions(folder));
        Ok(folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect())
    }
}

fn can_use_one(build: &CBuild) -> bool {
    let is_gcc = build.compiler.answer.contains("Free Software Foundation");
    let (_, flags) = build.compiler_and_flags();
    let has_room = disk::free_space(&build.builder.cache).is_some_and(|free| free > ROOM_NEEDED.0);
    if build.language != CFamily::Cpp
        || !is_gcc
        || !has_room
        || !HeaderPath::of_flags(&flags, build.builder.root).forced.is_empty()
    {
        return false;
    }
    let texts = build.source.files().map(|file| fs::read(file).unwrap_or_default());
    let texts = texts.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let users: Vec<_> = texts.filter(|text| text.contains(HEADER)).collect();
    !users.is_empty() && users.iter().all(|text| starts_with_the_include(text))
}

/// Comments and blank lines may come before it.
fn starts_with_the_include(source: &str) -> bool {
    let mut rest = source.trim_start_matches('\u{feff}').trim_start();
    loop {
        let comment = match rest.get(..2) {
            Some("//") => rest.split_once('\n'),
            Some("/*") => rest[2..].split_once("*/"),
            _ => break,
        };
        let Some((text, after)) = comment else { return false };
        // A backslash at a line's end joins it to the next, and so can move a comment's end.
        if text.lines().any(|line| line.trim_end().ends_with('\\')) {
            return false;
        }
        rest = after.trim_start();
    }
    let line: String = rest.lines().next().unwrap_or_default().split_whitespace().collect();
    [format!("#include<{HEADER}>"), format!("#include\"{HEADER}\"")]
        .iter()
        .any(|include| line.starts_with(include))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_may_come_before_the_include() {
        let allows = |before| starts_with_the_include(&format!("{before}# include <{HEADER}>\r\n"));
        assert!(["", "\u{feff}// 题\r\n\n", "/* a\n#define X */ /**/"].into_iter().all(allows));
        let others =
            ["#define _GLIBCXX_DEBUG\n", "#pragma GCC target(\"avx2\")\n", "// \\\n", "/*/"];
        assert!(!others.into_iter().any(allows));
    }
}
