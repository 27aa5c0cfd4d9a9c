//! File URIs and paths. `Url`'s own conversions exist only for the system at hand, so they cannot be tested for
//! Windows elsewhere, and they keep a drive letter's case, which editors and the system spell differently.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use promptls_lint::paths;
use tower_lsp::lsp_types::Url;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// `None` for any other scheme: a `git:` URI has a file's path too, but not its text.
pub fn to_path(uri: &Url) -> Option<PathBuf> {
    decode(uri, cfg!(windows)).map(|path| paths::join(Path::new(""), path))
}

pub fn from_path(path: &Path) -> Url {
    encode(&path.to_string_lossy(), cfg!(windows))
}

fn decode(uri: &Url, on_windows: bool) -> Option<String> {
    if uri.scheme() != "file" {
        return None;
    }
    let path = percent_decode_str(uri.path()).decode_utf8().ok()?;
    let backslashed = || path.replace('/', "\\");
    match (uri.host_str(), on_windows, path.as_bytes()) {
        (None, false, _) => Some(path.into_owned()),
        (None, true, [b'/', drive, b':', ..]) if drive.is_ascii_alphabetic() => {
            let rest = backslashed().split_off(3);
            Some(format!("{}:\\{}", drive.to_ascii_uppercase() as char, rest.trim_start_matches('\\')))
        }
        (Some(server), true, _) => Some(format!("\\\\{server}{}", backslashed())),
        _ => None,
    }
}

fn encode(path: &str, on_windows: bool) -> Url {
    let slashed = if on_windows { path.replace('\\', "/") } else { path.to_owned() };
    // Resolving links gives the verbatim forms, `\\?\UNC\server\share` and `\\?\C:\`.
    let plain = slashed.replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
    let (server, path) = match plain.strip_prefix("//").and_then(|rest| rest.split_once('/')) {
        Some(unc) if on_windows => unc,
        _ => ("", plain.trim_start_matches('/')),
    };
    let at = |server: &str| Url::parse(&format!("file://{server}/{}", utf8_percent_encode(path, ESCAPED)));
    at(server).or_else(|_| at("")).expect("an escaped path is a URL")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(uri: &str, on_windows: bool) -> Option<String> {
        decode(&Url::parse(uri).unwrap(), on_windows)
    }

    #[test]
    fn every_editors_spelling_of_a_windows_path_is_one_path() {
        let spellings = [
            "file:///c%3A/Users/%E6%9D%8E%20a/config.toml",
            "file:///c%3a/Users/%e6%9d%8e%20a/config.toml",
            "file:///C:/Users/李 a/config.toml",
            r"file:///c:\Users\李 a\config.toml",
            "file:///C:%5CUsers%5C李 a%5Cconfig.toml",
            "file://localhost/c:/Users/李 a/config.toml",
        ];
        for uri in spellings {
            assert_eq!(path(uri, true).as_deref(), Some(r"C:\Users\李 a\config.toml"), "{uri}");
        }
        assert_eq!(path("file:///d%3A", true).as_deref(), Some(r"D:\"));
        assert_eq!(path("file://wsl.localhost/Debian/a", true).as_deref(), Some(r"\\wsl.localhost\Debian\a"));
    }

    #[test]
    fn paths_survive_the_round_trip() {
        let windows = [r"C:\李 a\100%\#[x]?.md", r"\\server\share\a b.md", r"\\wsl$\Debian\a"];
        let unix = ["/李 a/100%/#[x]?.md", r"/a\b"];
        for (written, on_windows) in windows.map(|path| (path, true)).into_iter().chain(unix.map(|path| (path, false)))
        {
            assert_eq!(decode(&encode(written, on_windows), on_windows).as_deref(), Some(written));
        }
        assert_eq!(encode(r"\\?\C:\a", true).as_str(), "file:///C:/a");
        assert_eq!(encode(r"\\?\UNC\server\share\a", true).as_str(), "file://server/share/a");
    }

    #[test]
    fn only_local_files_have_a_path() {
        for uri in ["git:/a/config.toml?ref=HEAD", "untitled:Untitled-1", "file://server/a", "file:///%ff"] {
            assert_eq!(path(uri, false), None, "{uri}");
        }
        assert_eq!(path("file:///no/drive", true), None);
    }
}
