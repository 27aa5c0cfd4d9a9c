//! The only code in the analysis that reads the disk.

use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use arcstr::ArcStr;

use super::Kind;
use crate::document::ReadFault;
use crate::limits;

/// What lies at a path whose folder is already resolved.
pub struct Found {
    pub real: Arc<Path>,
    pub kind: Kind,
    pub is_link: bool,
}

pub fn probe(path: &Path) -> Option<Found> {
    resolve(path, fs::symlink_metadata(path).ok()?.file_type(), !cfg!(target_os = "linux"))
}

pub fn list(folder: &Path) -> io::Result<Vec<(OsString, Found)>> {
    let found =
        |entry: fs::DirEntry| Some((entry.file_name(), resolve(&entry.path(), entry.file_type().ok()?, false)?));
    Ok(fs::read_dir(folder)?.flatten().filter_map(found).collect())
}

/// Where names ignore letter case, only the system can tell the real spelling of one that a user wrote.
fn resolve(path: &Path, file_type: FileType, may_be_miscased: bool) -> Option<Found> {
    let is_link = file_type.is_symlink();
    let target_type = if is_link { fs::metadata(path).ok()?.file_type() } else { file_type };
    let real = if is_link || may_be_miscased { dunce::canonicalize(path).ok()?.into() } else { path.into() };
    let kind = match target_type {
        found if found.is_file() => Kind::File,
        found if found.is_dir() => Kind::Folder,
        _ => Kind::Special,
    };
    Some(Found { real, kind, is_link })
}

pub fn read(path: &Path, kind: Kind) -> (ArcStr, Option<ReadFault>) {
    match read_bytes(path, kind) {
        Err(fault) => (ArcStr::new(), Some(fault)),
        Ok(bytes) => match str::from_utf8(&bytes) {
            Ok(text) => (text.into(), None),
            Err(error) => (String::from_utf8_lossy(&bytes).into(), Some(ReadFault::NotUtf8(error.valid_up_to()))),
        },
    }
}

fn read_bytes(path: &Path, kind: Kind) -> Result<Vec<u8>, ReadFault> {
    // Opening a named pipe would block.
    if kind != Kind::File {
        return Err(ReadFault::NotAFile);
    }
    let io_fault = |error: io::Error| ReadFault::Io(error.kind().to_string());
    let file = File::open(path).map_err(io_fault)?;
    let size = file.metadata().map_err(io_fault)?.len();
    if size > limits::FILE_BYTES {
        return Err(ReadFault::TooLarge(size));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes).map_err(io_fault)?;
    Ok(bytes)
}
