//! Reads the file in which `promptls registry sync` stores a host's built-in texts.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::explain::Answer;
use crate::files::{Disk, Files};
use crate::wording::code;
use crate::{Host, Settings, say};

#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// None before the first sync. A file that is garbled, or not in format `version`, gives a sentence that says so.
pub fn read<T: DeserializeOwned>(settings: &Settings, host: Host, version: u32) -> Answer<Option<T>> {
    let Some(path) = settings.registry_file(host).filter(|path| Disk.probe(path).is_some()) else { return Ok(None) };
    if let Ok(bytes) = Disk.read(&path)
        && serde_json::from_slice::<Header>(&bytes).is_ok_and(|header| header.version == version)
        && let Ok(texts) = serde_json::from_slice(&bytes)
    {
        return Ok(Some(texts));
    }
    Err(say!(
        "{path} is not a registry that this release can read, so built-in text is left out. \
         Write it again with `promptls registry sync --host {host}`.",
        path = code(settings.show(&path)),
        host = host.id()
    ))
}
