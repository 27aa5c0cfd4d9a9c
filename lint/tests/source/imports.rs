//! Imports inside `lint` run one way.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};

use crate::{is_for_tests, sources};

/// A module may import from its own stage and from those before it.
const STAGES: &[&[&str]] = &[
    &["span", "limits", "locale", "paths", "memos", "lines", "files", "wording", "settings", "document", "workspace"],
    &["rules", "finding", "fault", "suggest"],
    &["syntax"],
    &["shape", "mention"],
    &["agent", "explain", "secrets", "suppression"],
    &["config", "targets"],
    &["hosts"],
    &["analysis"],
    &["fix", "editor", "diff", "inspect", "migrate"],
];

/// A path from the crate's root.
type Path = Vec<String>;

/// A module, and something that it names.
struct Import {
    from: Path,
    to: Path,
}

#[test]
fn each_stage_knows_only_those_before_it() {
    let stage = |path: &Path| STAGES.iter().position(|modules| modules.contains(&path[0].as_str()));
    let mut backward = BTreeSet::new();
    for Import { from, to } in imports() {
        let own = stage(&from).unwrap_or_else(|| panic!("`{}` is in no stage", from[0]));
        if stage(&to).is_some_and(|other| other > own) {
            backward.insert(format!("{} imports {}", from.join("::"), to.join("::")));
        }
    }
    assert!(backward.is_empty(), "{backward:#?}");
}

#[test]
fn no_host_imports_another() {
    let folders = promptls_lint::Host::IDS.map(|id| id.replace('-', "_"));
    let host = |path: &Path| path.get(1).filter(|name| path[0] == "hosts" && folders.contains(name)).cloned();
    let mut crossing = BTreeSet::new();
    for Import { from, to } in imports() {
        // `hosts` is the one list of hosts, and `migrate` goes from one to another.
        let may_name_hosts = from == ["hosts"] || from[0] == "migrate";
        if host(&to).is_some() && host(&from) != host(&to) && !may_name_hosts {
            crossing.insert(format!("{} imports {}", from.join("::"), to.join("::")));
        }
    }
    assert!(crossing.is_empty(), "{crossing:#?}");
}

#[test]
fn no_modules_of_one_folder_form_a_cycle() {
    let mut siblings: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for Import { from, to } in imports() {
        let shared = from.iter().zip(&to).take_while(|(left, right)| left == right).count();
        if shared < from.len() && shared < to.len() {
            siblings.entry(from[..=shared].join("::")).or_default().insert(to[..=shared].join("::"));
        }
    }
    // What is left after taking away the modules at either end of the chains lies on a cycle.
    loop {
        let known = siblings.clone();
        let is_imported = |module: &String| known.values().any(|imported| imported.contains(module));
        siblings.retain(|module, imported| {
            imported.retain(|other| known.contains_key(other));
            !imported.is_empty() && is_imported(module)
        });
        if siblings == known {
            break;
        }
    }
    assert!(siblings.is_empty(), "{siblings:#?}");
}

fn imports() -> Vec<Import> {
    let mut imports = Vec::new();
    for source in sources("lint/src") {
        let name = source.path.trim_start_matches("lint/src/").trim_end_matches(".rs").trim_end_matches("/mod");
        let module = if name == "lib" { Vec::new() } else { name.split('/').map(str::to_owned).collect() };
        let mut collector = Collector { module, found: &mut imports };
        collector.visit_file(&source.syntax);
    }
    // The root offers some types under short paths, such as `crate::Workspace`.
    let (offered, mut imports): (Vec<Import>, Vec<Import>) =
        imports.into_iter().partition(|import| import.from.is_empty());
    for import in &mut imports {
        if let Some(original) = offered.iter().find(|offer| offer.to.last() == import.to.first()) {
            import.to = original.to.clone();
        }
    }
    assert!(imports.iter().any(|import| import.from == ["analysis"] && import.to[0] == "workspace"));
    imports
}

struct Collector<'a> {
    module: Path,
    found: &'a mut Vec<Import>,
}

impl Collector<'_> {
    fn add(&mut self, written: &[String]) {
        let supers = written.iter().take_while(|segment| *segment == "super").count();
        let to = match written[0].as_str() {
            "crate" => written[1..].to_vec(),
            "self" => [&self.module, &written[1..]].concat(),
            "super" => [&self.module[..self.module.len() - supers], &written[supers..]].concat(),
            _ if self.module.is_empty() => written.to_vec(),
            _ => return,
        };
        if !to.is_empty() {
            self.found.push(Import { from: self.module.clone(), to });
        }
    }

    fn add_tree(&mut self, mut prefix: Path, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => {
                prefix.push(path.ident.to_string());
                self.add_tree(prefix, &path.tree);
            }
            syn::UseTree::Name(syn::UseName { ident, .. }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                prefix.push(ident.to_string());
                self.add(&prefix);
            }
            syn::UseTree::Glob(_) => self.add(&prefix),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(prefix.clone(), item)),
        }
    }
}

impl Visit<'_> for Collector<'_> {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(&Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string())));
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !is_for_tests(&item.attrs) {
            self.module.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.module.pop();
        }
    }
}
