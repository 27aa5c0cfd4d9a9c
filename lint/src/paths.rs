//! Path arithmetic that touches no disk.

use std::borrow::Cow;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, Prefix};

/// `base` joined to `path`, with `.` and `..` folded away as Node's `path.resolve` does.
pub fn join(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(joined.pop()),
            other => joined.push(other),
        }
    }
    joined
}

/// Whether any system would read `written` as absolute: `/x`, `\x`, `C:\x`, `C:/x` or a UNC path.
pub fn is_absolute_anywhere(written: &str) -> bool {
    matches!(written.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
}

/// Whether `written` is absolute on another system only, so that this one cannot look it up.
pub fn is_foreign_absolute(written: &str) -> bool {
    is_absolute_anywhere(written) && !Path::new(written).is_absolute()
}

/// As [`Path::starts_with`] for paths that are already folded, and many times as fast.
pub fn is_within(inner: &Path, outer: &Path) -> bool {
    let is_separator = |byte: &u8| std::path::is_separator(*byte as char);
    let outer = outer.as_os_str().as_encoded_bytes();
    let rest = inner.as_os_str().as_encoded_bytes().strip_prefix(outer);
    rest.is_some_and(|rest| rest.first().is_none_or(is_separator) || outer.last().is_some_and(is_separator))
}

/// `path` without the `\\?\` that Windows puts before a resolved path. No user writes it, and no host prints it.
pub fn plain(path: &Path) -> Cow<'_, Path> {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path.into() };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(drive) => format!("{}:", drive as char),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}", server.display(), share.display()),
        _ => return path.into(),
    };
    let mut plain = PathBuf::from(start);
    plain.extend(components);
    plain.into()
}

/// A path as it is shown on every system.
pub fn with_slashes(path: &Path) -> String {
    plain(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The last component, or `""` if there is none or it is not Unicode.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The last component of a path as a user wrote it, on any system.
pub fn written_name(written: &str) -> &str {
    written.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// `name` less its extension.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether `name` ends in `.extension`, in any letter case.
pub fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, written)| written.eq_ignore_ascii_case(extension))
}

/// The path from `base` to `target`, with slashes. It is absolute where none leads there, as to another drive.
pub fn relative(base: &Path, target: &Path, starts_with_dot: bool) -> String {
    for (levels, above) in base.ancestors().enumerate() {
        if let Ok(rest) = target.strip_prefix(above) {
            let needs_dot = levels == 0 && (starts_with_dot || rest.as_os_str().is_empty());
            let start = if needs_dot { "./".to_owned() } else { "../".repeat(levels) };
            return start + &with_slashes(rest);
        }
    }
    with_slashes(target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(not(windows), ignore = "needs Windows")]
    fn a_shown_path_has_no_verbatim_prefix() {
        assert_eq!(with_slashes(Path::new(r"\\?\C:\项目\a.md")), "C:/项目/a.md");
        assert_eq!(with_slashes(Path::new(r"\\?\C:\")), "C:/");
        assert_eq!(with_slashes(Path::new(r"\\?\UNC\server\share\a.md")), "//server/share/a.md");
    }

    #[test]
    fn join_folds_dots() {
        assert_eq!(join(Path::new("/a/b"), "./../c//d"), Path::new("/a/c/d"));
        assert_eq!(join(Path::new("/a"), "../../c"), Path::new("/c"));
    }

    #[test]
    fn absolute_paths_of_every_system_are_recognised() {
        for written in ["/x", r"\x", r"C:\x", "c:/x", r"\\server\share"] {
            assert!(is_absolute_anywhere(written), "{written}");
        }
        for written in ["x", "c:x", "~/x", "./x"] {
            assert!(!is_absolute_anywhere(written), "{written}");
        }
    }
}
