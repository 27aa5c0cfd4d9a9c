//! Where files come from. The disk is one source; a git revision is another.

use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{limits, paths};

/// Whether this system's disks usually take `a.md` and `A.md` for one name.
const MAY_IGNORE_CASE: bool = !cfg!(target_os = "linux");

/// Every path given to it is absolute, and the links among its folders are already resolved.
pub trait Files: Send + Sync {
    /// What lies at `path`, if anything does.
    fn probe(&self, path: &Path) -> Option<Found>;

    /// The entries of a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Found)>>;

    /// The bytes of a regular file, unless it has more than [`limits::FILE_BYTES`].
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFault>;

    /// Whether [`Files::read`] would give these bytes.
    fn holds(&self, path: &Path, bytes: &[u8]) -> bool {
        self.read(path).is_ok_and(|own| own == bytes)
    }
}

pub struct Found {
    /// With links resolved. A broken link has its own path.
    pub real: Arc<Path>,
    pub kind: Kind,
    pub is_link: bool,
}

/// What something is, or what it leads to if it is a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// A pipe, socket or device.
    Special,
    /// A link that leads nowhere.
    BrokenLink,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadFault {
    /// The text has U+FFFD for the invalid bytes, the first of them at this offset.
    NotUtf8(usize),
    TooLarge(u64),
    NotAFile,
    Io(String),
}

pub struct Disk;

impl Files for Disk {
    fn probe(&self, path: &Path) -> Option<Found> {
        // Where names ignore letter case, only the system can tell the real spelling of one that a user wrote.
        Some(identify(path, fs::symlink_metadata(path).ok()?.file_type(), MAY_IGNORE_CASE))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Found)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)?.flatten() {
            if let Ok(file_type) = entry.file_type() {
                entries.push((entry.file_name(), identify(&entry.path(), file_type, false)));
            }
        }
        Ok(entries)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFault> {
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
}

/// `path` on the disk, with links resolved. Long and network paths have the same form as any other, so they compare.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(paths::plain(&fs::canonicalize(path)?).into_owned())
}

/// An absolute path that a user typed, in the letter case that it has on the disk. Hosts' files are known by name.
pub fn in_true_case(path: PathBuf) -> PathBuf {
    if MAY_IGNORE_CASE
        && let Ok(real) = real_path(&path)
        && real.as_os_str().eq_ignore_ascii_case(&path)
    {
        return real;
    }
    path
}

fn identify(path: &Path, file_type: FileType, may_be_miscased: bool) -> Found {
    let is_link = file_type.is_symlink();
    let target_type = if is_link { fs::metadata(path).map(|target| target.file_type()) } else { Ok(file_type) };
    let kind = match target_type {
        Ok(target) if target.is_file() => Kind::File,
        Ok(target) if target.is_dir() => Kind::Folder,
        Ok(_) => Kind::Special,
        Err(_) => Kind::BrokenLink,
    };
    let real = if is_link || may_be_miscased { real_path(path).ok() } else { None };
    Found { real: real.map_or_else(|| path.into(), Arc::from), kind, is_link }
}
