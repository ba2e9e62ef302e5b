//! Reads a file as its clean twin: UTF-8 with no byte order mark, LF, and a last newline.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use super::display;

const CHUNK: usize = 1 << 16;

#[derive(Clone, Copy)]
enum Encoding {
    Plain,
    Marked,
    Utf16(fn([u8; 2]) -> u16),
}

/// How a file differs from its clean twin.
struct Form {
    encoding: Encoding,
    crlf: bool,
    /// Lines end in CR alone. A CR in a file that also has LF is data.
    cr_only: bool,
    unended: bool,
}

/// A file's clean text on disk: the file itself, or a temporary copy where that was needed.
pub struct Clean {
    pub path: PathBuf,
    /// What was changed, for the user to read.
    pub changes: Vec<&'static str>,
    _copy: Option<TempPath>,
}

pub fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| cannot_read(path))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", display(path))
}

impl Clean {
    pub fn as_stored(path: &Path) -> Self {
        Self { path: path.to_owned(), changes: Vec::new(), _copy: None }
    }

    pub fn new(path: &Path, scratch: &Path) -> Result<Self> {
        let mut file = open(path)?;
        let form = Form::of(&mut file).with_context(|| cannot_read(path))?;
        let changes = form.changes();
        if changes.is_empty() {
            return Ok(Self::as_stored(path));
        }
        let mut copy = NamedTempFile::new_in(scratch)?;
        form.rewrite(file, BufWriter::new(&mut copy)).with_context(|| cannot_read(path))?;
        Ok(Self { path: copy.path().to_owned(), changes, _copy: Some(copy.into_temp_path()) })
    }
}

/// The clean text of a small file.
pub fn read_to_string(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let mut file = open(path)?;
    let read = Form::of(&mut file).and_then(|form| form.rewrite(file, &mut bytes));
    read.with_context(|| cannot_read(path))?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        anyhow::anyhow!("{} line {line}: this is not UTF-8; save the file as UTF-8", display(path))
    })
}

/// Whether two files have the same clean text.
pub fn same_text(a: &Path, b: &Path) -> Result<bool> {
    let scratch = crate::base::disk::scratch()?;
    let (a, b) = (Clean::new(a, scratch)?, Clean::new(b, scratch)?);
    let (mut a, mut b) = (BufReader::new(open(&a.path)?), BufReader::new(open(&b.path)?));
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left == right);
        }
        a.consume(length);
        b.consume(length);
    }
}

impl Form {
    fn of(file: &mut File) -> Result<Self> {
        let mut reader = BufReader::with_capacity(CHUNK, file);
        let encoding = match reader.fill_buf()? {
            [0xef, 0xbb, 0xbf, ..] => Encoding::Marked,
            [0xff, 0xfe, ..] => Encoding::Utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] => Encoding::Utf16(u16::from_be_bytes),
            _ => Encoding::Plain,
        };
        let (mut cr, mut lf, mut crlf, mut last) = (false, false, false, None);
        decode(reader, encoding, |chunk| {
            lf = lf || chunk.contains(&b'\n');
            crlf |= last == Some(b'\r') && chunk[0] == b'\n';
            if memchr::memchr(b'\r', chunk).is_some() {
                cr = true;
                crlf = crlf || memchr::memmem::find(chunk, b"\r\n").is_some();
            }
            last = chunk.last().copied();
            Ok(())
        })?;
        let cr_only = cr && !lf;
        let line_end = if cr_only { b'\r' } else { b'\n' };
        Ok(Self { encoding, crlf, cr_only, unended: last.is_some_and(|last| last != line_end) })
    }

    fn changes(&self) -> Vec<&'static str> {
        let all = [
            (matches!(self.encoding, Encoding::Marked), "byte order mark"),
            (matches!(self.encoding, Encoding::Utf16(_)), "UTF-16"),
            (self.crlf, "CRLF"),
            (self.cr_only, "CR line ends"),
            (self.unended, "no last newline"),
        ];
        all.into_iter().filter_map(|(found, name)| found.then_some(name)).collect()
    }

    fn rewrite(&self, mut file: File, mut out: impl Write) -> Result<()> {
        file.rewind()?;
        // CRs are held back until it is known whether a newline follows them.
        let mut held = 0;
        decode(BufReader::with_capacity(CHUNK, file), self.encoding, |chunk| {
            for (index, piece) in chunk.split(|&byte| byte == b'\r').enumerate() {
                held += u64::from(index > 0);
                if self.cr_only || !piece.is_empty() {
                    if held > 0 && piece.first() != Some(&b'\n') {
                        let byte = if self.cr_only { b'\n' } else { b'\r' };
                        io::copy(&mut io::repeat(byte).take(held), &mut out)?;
                    }
                    held = 0;
                    out.write_all(piece)?;
                }
            }
            Ok(())
        })?;
        if self.unended {
            out.write_all(b"\n")?;
        }
        Ok(out.flush()?)
    }
}

/// Passes on the text after the byte order mark, in chunks that are never empty.
fn decode(
    mut reader: impl BufRead,
    encoding: Encoding,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> Result<()> {
    if let Encoding::Utf16(unit) = encoding {
        const DAMAGED: &str = "it starts as UTF-16, but is not; save it as UTF-8";
        reader.read_exact(&mut [0; 2])?;
        let mut bytes = Vec::new();
        while reader.by_ref().take(CHUNK as u64).read_to_end(&mut bytes)? > 0 {
            let (pairs, odd) = bytes.as_chunks();
            ensure!(odd.is_empty(), DAMAGED);
            let mut units: Vec<u16> = pairs.iter().map(|&pair| unit(pair)).collect();
            if let Some(0xd800..0xdc00) = units.last() {
                let mut second_half = [0; 2];
                reader.read_exact(&mut second_half).context(DAMAGED)?;
                units.push(unit(second_half));
            }
            take(String::from_utf16(&units).ok().context(DAMAGED)?.as_bytes())?;
            bytes.clear();
        }
        return Ok(());
    }
    if matches!(encoding, Encoding::Marked) {
        reader.read_exact(&mut [0; 3])?;
    }
    while let chunk @ [_, ..] = reader.fill_buf()? {
        let length = chunk.len();
        take(chunk)?;
        reader.consume(length);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8]) -> Result<String> {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        read_to_string(file.path())
    }

    #[test]
    fn every_saved_form_reads_the_same_across_a_chunk_boundary() {
        for padding in (CHUNK - 6..=CHUNK).chain(CHUNK / 2 - 4..=CHUNK / 2) {
            let text = format!("{}\n😀 样\n\nend\n", "x".repeat(padding));
            let crlf = text.replace('\n', "\r\n");
            let marked = format!("\u{feff}{crlf}");
            let forms: [Vec<u8>; 6] = [
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                marked.into(),
                crlf.into(),
                text.replace('\n', "\r").into(),
                text.trim_end().into(),
            ];
            for (index, form) in forms.iter().enumerate() {
                assert!(cleaned(form).unwrap() == text, "form {index}, padding {padding}");
            }
        }
    }

    #[test]
    fn an_empty_file_and_a_cr_inside_a_line_stay() {
        assert_eq!(cleaned(b"").unwrap(), "");
        assert_eq!(cleaned(b"\xff\xfe").unwrap(), "");
        assert_eq!(cleaned(b"a\rb\r\n").unwrap(), "a\rb\n");
    }

    #[test]
    fn damaged_utf16_is_an_error() {
        for bytes in [&b"\xff\xfe1\x002"[..], b"\xff\xfe\x00\xd8"] {
            assert!(format!("{:#}", cleaned(bytes).unwrap_err()).contains("starts as UTF-16"));
        }
    }
}
