//! The two-level listing of a folder.

use std::cmp::Ordering;
use std::path::Path;

use crate::Workspace;
use crate::workspace::Place;

const MOST_AT_TOP: usize = 30;
const MOST_IN_FOLDER: usize = 10;

/// Where the hosts' listings differ.
pub struct TreeStyle<'a> {
    /// The order of names among folders, and among files.
    pub order: &'a dyn Fn(&str, &str) -> Ordering,
    /// Whether a name is neither listed nor counted.
    pub is_hidden: fn(&str) -> bool,
    /// Whether a folder of this name is listed without its entries.
    pub is_closed: fn(&str) -> bool,
    /// Otherwise a link to a folder is listed as a file.
    pub opens_links: bool,
}

struct Entry {
    name: String,
    folder: Option<Place>,
}

/// The entries that a listing shows of one folder.
struct Level {
    shown: Vec<Entry>,
    left_out: usize,
}

/// The lines of the tree, with no line end after the last.
pub fn draw(workspace: &Workspace, folder: &Path, style: &TreeStyle) -> String {
    let top = workspace.find_folder(folder).and_then(|folder| Level::of(workspace, &folder, MOST_AT_TOP, style));
    let Some(top) = top.filter(|top| !top.shown.is_empty()) else { return "(empty directory)".to_owned() };
    let mut lines = Vec::new();
    for (index, entry) in top.shown.iter().enumerate() {
        lines.push(top.line(index));
        if let Some(folder) = &entry.folder
            && !(style.is_closed)(&entry.name)
        {
            let margin = if top.is_last(index) { "    " } else { "│   " };
            lines.extend(children(workspace, folder, style).into_iter().map(|line| format!("{margin}{line}")));
        }
    }
    if top.left_out > 0 {
        lines.push(format!("└── ... and {} more entries", top.left_out));
    }
    lines.join("\n")
}

fn children(workspace: &Workspace, folder: &Place, style: &TreeStyle) -> Vec<String> {
    let Some(level) = Level::of(workspace, folder, MOST_IN_FOLDER, style) else {
        return vec!["└── [not readable]".to_owned()];
    };
    let mut lines: Vec<String> = (0..level.shown.len()).map(|index| level.line(index)).collect();
    if level.left_out > 0 {
        lines.push(format!("└── ... and {} more", level.left_out));
    }
    lines
}

impl Level {
    fn of(workspace: &Workspace, folder: &Place, most: usize, style: &TreeStyle) -> Option<Level> {
        let mut shown = Vec::new();
        for place in workspace.list(folder).ok()?.iter() {
            let name = place.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if !(style.is_hidden)(&name) {
                let is_folder = place.is_folder() && (style.opens_links || !place.is_link);
                shown.push(Entry { name, folder: is_folder.then(|| place.clone()) });
            }
        }
        shown.sort_by(|left, right| {
            let folders_first = left.folder.is_none().cmp(&right.folder.is_none());
            folders_first.then_with(|| (style.order)(&left.name, &right.name))
        });
        let left_out = shown.len().saturating_sub(most);
        shown.truncate(most);
        Some(Level { shown, left_out })
    }

    fn is_last(&self, index: usize) -> bool {
        index + 1 == self.shown.len() && self.left_out == 0
    }

    fn line(&self, index: usize) -> String {
        let entry = &self.shown[index];
        let branch = if self.is_last(index) { "└── " } else { "├── " };
        format!("{branch}{}{}", entry.name, if entry.folder.is_some() { "/" } else { "" })
    }
}
