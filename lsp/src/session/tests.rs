//! A panic in the analysis, which no file of a user is known to cause.

use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use promptls_lint::files::{Disk, Found, ReadFault};
use serde_json::json;

use super::*;

#[derive(Default)]
struct FragileDisk {
    panics: AtomicBool,
}

impl Files for FragileDisk {
    fn probe(&self, path: &Path) -> Option<Found> {
        Disk.probe(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, Found)>> {
        Disk.list(folder)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadFault> {
        assert!(!self.panics.load(Ordering::Relaxed), "a bug in the analysis");
        Disk.read(path)
    }
}

#[test]
fn a_panic_keeps_the_diagnostics_and_tells_the_user_once() {
    let scratch = tempfile::tempdir().unwrap();
    let (home, output) = (scratch.path().join(".kiki"), scratch.path().join("output"));
    // No search goes into this folder, so its file is first read when the config lists it.
    fs::create_dir_all(home.join("node_modules")).unwrap();
    fs::write(home.join("node_modules/a.toml"), "schema_version = 1\n[fields]\n").unwrap();
    let disk = Arc::new(FragileDisk::default());
    let mut session = Session::new(Outbox::new(fs::File::create(&output).unwrap()), disk.clone());
    session.initialize(&json!({"initializationOptions": {"home": home}}));

    let uri = uri::from_path(&home.join("config.toml"));
    session.open(TextDocumentItem::new(uri.clone(), "toml".to_owned(), 0, String::new()));
    let mut seen = 0;
    let mut said_after = |version: i32, text: &str| {
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
        session.edit(serde_json::from_value(params).unwrap());
        session.publish();
        let all = fs::read_to_string(&output).unwrap();
        all[std::mem::replace(&mut seen, all.len())..].to_owned()
    };
    assert!(said_after(1, "[prompt.overrides.fields]\n'system.codign' = 'x'\n").contains("unknown-field"));

    disk.panics.store(true, Ordering::Relaxed);
    let listing = "[prompt.overrides]\nfiles = ['node_modules/a.toml']\n";
    let said = said_after(2, listing);
    assert!(said.contains("window/showMessage") && !said.contains("publishDiagnostics"), "{said}");
    assert_eq!(said_after(3, listing), "");

    disk.panics.store(false, Ordering::Relaxed);
    assert!(said_after(4, listing).contains(r#""diagnostics":[]"#));
}
