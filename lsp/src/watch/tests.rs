use std::fs;

use promptls_lint::Settings;

use super::*;

#[test]
fn a_change_that_a_snapshot_finds_reaches_the_workspace() {
    let edits: [fn(&Path) -> io::Result<()>; 4] = [
        |folder| fs::write(folder.join("read.md"), "two"),
        |folder| fs::remove_file(folder.join("read.md")),
        |folder| fs::write(folder.join("new.md"), "one"),
        |_| Ok(()),
    ];
    let seen = edits.map(|edit| {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, mut workspace) = (scratch.path().to_owned(), Workspace::new(Settings::default()));
        let texts = |workspace: &Workspace| {
            let files = workspace.entries(&workspace.find(&folder).unwrap());
            files.iter().map(|file| workspace.read(file).text.to_string()).collect::<Vec<_>>().join(" ")
        };
        fs::write(folder.join("read.md"), "one").unwrap();
        assert_eq!(texts(&workspace), "one");
        edit(&folder).unwrap();

        let changes = Changes { folders: [workspace.real_path(&folder)].into(), ..Changes::default() };
        let differs = changes.folders_differ(vec![workspace.snapshot()]);
        assert_eq!(changes.apply(&mut workspace), differs);
        texts(&workspace)
    });
    assert_eq!(seen, ["two", "", "one one", "one"]);
}

#[test]
fn changes_before_and_after_the_watch_begins_are_seen() {
    assert_sees(Watcher::new().unwrap(), &[Some("one"), Some("two"), None, Some("three"), Some("four")]);
}

#[test]
fn changes_are_seen_where_nothing_can_be_watched() {
    let mut watcher = Watcher::polling(io::Error::other("no watches are left"));
    assert_eq!(watcher.take_failure().as_deref(), Some("no watches are left"));
    assert_eq!(watcher.take_failure(), None);
    assert_sees(watcher, &[Some("one"), Some("two"), Some("three")]);
}

/// Gives a file each of the texts in turn, or removes its folder.
fn assert_sees(mut watcher: Watcher, texts: &'static [Option<&str>]) {
    let (done, finished) = mpsc::channel();
    std::thread::spawn(move || {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, file) = (scratch.path().join("home"), scratch.path().join("home/config.toml"));
        let mut workspace = Workspace::new(Settings::default());
        let text = |workspace: &Workspace| workspace.read_path(&file).map(|document| document.text.to_string());
        for &wanted in texts {
            assert_ne!(text(&workspace).as_deref(), wanted);
            match wanted {
                Some(wanted) => fs::create_dir_all(&folder).and_then(|()| fs::write(&file, wanted)).unwrap(),
                None => fs::remove_dir_all(&folder).unwrap(),
            }
            while text(&workspace).as_deref() != wanted {
                watcher.wait_for_change(&mut workspace);
            }
        }
        done.send(()).unwrap();
    });
    finished.recv_timeout(Duration::from_secs(60)).expect("a change went unseen");
}
