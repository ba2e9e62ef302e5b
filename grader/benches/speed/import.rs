//! `import` of a package with as many entries as an archive may have.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use rustix::fs::statvfs;
use tempfile::TempDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::measure::{race, ratio, report, run};
use crate::parts::GRADER;

const IN_MEMORY: &str = "/dev/shm";

enum Entry {
    File(String),
    Link(String),
}

/// A Kattis package with two groups. The second links to every case of the first.
fn package(entries: usize) -> Vec<(String, Entry)> {
    let about = "problem_format_version: 2025-09\ntype: scoring\nlimits: {time_limit: 1}";
    let mut all = vec![("problem.yaml".to_owned(), Entry::File(about.into()))];
    for group in ["a", "b"] {
        all.push((
            format!("data/secret/{group}/test_group.yaml"),
            Entry::File("max_score: 50".into()),
        ));
    }
    for number in 0..(entries - all.len()) / 4 {
        for name in [format!("{number}.in"), format!("{number}.ans")] {
            all.push((format!("data/secret/a/{name}"), Entry::File(format!("{number}\n"))));
            all.push((format!("data/secret/b/{name}"), Entry::Link(format!("../a/{name}"))));
        }
    }
    all
}

fn write_zip(path: &Path, entries: usize) {
    let mut archive = ZipWriter::new(BufWriter::new(File::create(path).unwrap()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, entry) in package(entries) {
        match entry {
            Entry::Link(target) => archive.add_symlink(name, target, options).unwrap(),
            Entry::File(text) => {
                archive.start_file(name, options).unwrap();
                archive.write_all(text.as_bytes()).unwrap();
            }
        }
    }
    archive.finish().unwrap();
}

fn write_tar(path: &Path, entries: usize) {
    let file = GzEncoder::new(File::create(path).unwrap(), Compression::fast());
    let mut archive = tar::Builder::new(file);
    for (name, entry) in package(entries) {
        let mut header = tar::Header::new_gnu();
        header.set_size(0);
        match entry {
            Entry::Link(target) => {
                header.set_entry_type(tar::EntryType::Symlink);
                archive.append_link(&mut header, name, target).unwrap();
            }
            Entry::File(text) => {
                header.set_size(text.len() as u64);
                archive.append_data(&mut header, name, text.as_bytes()).unwrap();
            }
        }
    }
    archive.finish().unwrap();
}

pub fn many_entries() {
    // In memory where that can be had. A disk takes a small import into its cache, and makes a
    // large one wait, which would hide how the grader's own work grows.
    let has_room = statvfs(IN_MEMORY).is_ok_and(|it| it.f_bavail * it.f_frsize > 4 << 30);
    let folder = if has_room { TempDir::new_in(IN_MEMORY) } else { TempDir::new() }.unwrap();
    for kind in ["zip", "tar.gz"] {
        let write = if kind == "zip" { write_zip } else { write_tar };
        let [few, lots] = [10_000, 100_000].map(|entries| {
            let path = folder.path().join(format!("{entries}.{kind}"));
            write(&path, entries);
            path.to_string_lossy().into_owned()
        });
        // Each import gets a workspace of its own, so that no removal is timed.
        let import = |archive: &str| {
            let root = TempDir::new_in(folder.path()).unwrap().keep();
            fs::create_dir(root.join("testdata")).unwrap();
            run(&root, 0, &[GRADER, "import", "big", archive])
        };
        let [few_time, lots_time] = race(3, [&|| _ = import(&few), &|| _ = import(&lots)]);
        ratio(&format!("{kind}: 100,000 entries / 10,000"), lots_time, few_time);
        report(&format!("{kind}: peak memory for 100,000 entries"), import(&lots), "MiB");
    }
}
