//! Writes that leave a file wholly old or wholly new, whatever stops them.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::Duration;

use promptls_lint::say;
use tempfile::NamedTempFile;

/// What must lie at the path for a write to go ahead.
pub enum Expected<'a> {
    Nothing,
    Text(&'a str),
    Anything,
}

/// Puts `text` at `path`, whose links are resolved already so that they survive. Permissions are kept.
pub fn write(path: &Path, text: &str, expected: Expected) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let old = fs::metadata(path).ok();
    match &old {
        Some(old) => refuse_to_replace(old)?,
        None if matches!(expected, Expected::Text(_)) => {
            return Err(io::Error::other(say!("it was removed after it was read")));
        }
        None => fs::create_dir_all(folder)?,
    }
    let mut new = beside(folder, old.as_ref())?;
    new.as_file_mut().write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    match expected {
        Expected::Nothing => Ok(new.persist_noclobber(path).map(drop)?),
        Expected::Text(text) if fs::read(path).map_err(explained)? != text.as_bytes() => {
            Err(io::Error::other(say!("it changed after it was read")))
        }
        Expected::Text(_) | Expected::Anything => replace(new, path),
    }
}

/// Windows refuses to replace a file that is open. A virus scanner or an indexer soon lets go, so this waits a little.
fn replace(mut new: NamedTempFile, path: &Path) -> io::Result<()> {
    for _ in 0..10 {
        match new.persist(path) {
            Ok(_) => return Ok(()),
            Err(refused) if is_held_open(&refused.error) => new = refused.file,
            Err(refused) => return Err(refused.error),
        }
        thread::sleep(Duration::from_millis(50));
    }
    new.persist(path).map(drop).map_err(|refused| explained(refused.error))
}

fn is_held_open(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

fn explained(error: io::Error) -> io::Error {
    if !is_held_open(&error) {
        return error;
    }
    io::Error::other(say!("another program has it open, or you may not replace it"))
}

/// A rename would succeed on these, and override what the user meant.
fn refuse_to_replace(old: &Metadata) -> io::Result<()> {
    if !old.is_file() {
        return Err(io::Error::other(say!("it is not a regular file")));
    }
    if old.permissions().readonly() {
        return Err(io::Error::other(say!("it is read-only")));
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(old) > 1 {
        return Err(io::Error::other(say!("it has other hard links, which an atomic write would break")));
    }
    Ok(())
}

/// An empty file in `folder`, under a name that no host loads, and never more open than the `old` one.
fn beside(folder: &Path, old: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".promptls-").suffix(".tmp");
    #[cfg(unix)]
    if old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let new = builder.tempfile_in(folder).map_err(|error| io::Error::from(error.kind()))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let made = new.as_file().metadata()?;
            if (made.uid(), made.gid()) != (old.uid(), old.gid()) {
                fchown(new.as_file(), Some(old.uid()), Some(old.gid()))
                    .map_err(|_| io::Error::other(say!("its owner and group cannot be kept")))?;
            }
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    Ok(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        fs::write(&path, "edited").unwrap();
        assert!(write(&path, "fixed", Expected::Text("as read")).is_err());
        assert!(write(&path, "fixed", Expected::Nothing).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
