//! What an empty file in a host's folder can start from.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;
use promptls_schemas::SHARED_FOLDERS;

use crate::hosts::{self, Skeleton};
use crate::targets::Site;
use crate::{Analysis, Host, Workspace, locale, paths, phrase};

/// Every host reads skills, and this suits them all.
const SKILL: Skeleton = Skeleton {
    title: phrase!("Skill"),
    patterns: &["SKILL.md", "/skills/*.md", "!README.md"],
    text: "---\nname: ${1:{name}}\ndescription: ${2:When to use this skill}\n---\n${3:The steps to follow.}\n",
};

#[derive(PartialEq)]
pub struct Offer {
    pub title: String,
    /// With the places to fill in, in the snippet syntax of editors.
    pub snippet: String,
}

/// The skeletons that suit the place of the file at `path`, which no host need read yet.
pub fn offers(workspace: &Workspace, analysis: &Analysis, path: &Path) -> Vec<Offer> {
    let mut offers = Vec::new();
    for host in Host::ALL {
        let Some(relative) = path_for(workspace, analysis, host, path) else { continue };
        for skeleton in
            analysis.model(host).skeletons().iter().chain([&SKILL]).filter(|skeleton| suits(skeleton, relative))
        {
            let snippet = skeleton.text.replace("{name}", &implied_name(skeleton, path));
            let offer = Offer { title: locale::translate(skeleton.title).to_owned(), snippet };
            if !offers.contains(&offer) {
                offers.push(offer);
            }
        }
    }
    offers
}

impl Offer {
    /// The text with each place to fill in at its default.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut characters = self.snippet.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\\' => text.extend(characters.next()),
                // A place starts with `$1` or `${1:`.
                '$' => {
                    characters.next_if_eq(&'{');
                    characters.next_if(char::is_ascii_digit);
                    characters.next_if_eq(&':');
                }
                '}' => {}
                _ => text.push(character),
            }
        }
        text
    }
}

/// `path` from the folder of `host` that holds it. A file that the host reads elsewhere has only its name.
fn path_for<'a>(workspace: &Workspace, analysis: &Analysis, host: Host, path: &'a Path) -> Option<&'a Path> {
    let is_hosts = |folder: &&Path| {
        let name = paths::name(folder);
        let is_in_use = |site: &Path| hosts::is_in_use(workspace, host, &Site::at(workspace, site.to_owned()));
        name == host.folder()
            || workspace.settings.named_homes(host).any(|home| home == *folder)
            || (SHARED_FOLDERS.contains(&name) && folder.parent().is_some_and(is_in_use))
    };
    if let Some(folder) = path.ancestors().skip(1).find(is_hosts) {
        return path.strip_prefix(folder).ok();
    }
    let file = workspace.id_of(&workspace.real_path(path))?;
    analysis.host_kinds(file).find(|kind| kind.host == host)?;
    path.file_name().map(Path::new)
}

fn suits(skeleton: &Skeleton, relative: &Path) -> bool {
    let mut patterns = GitignoreBuilder::new("");
    for pattern in skeleton.patterns {
        patterns.add_line(None, pattern).expect("a skeleton's patterns are valid");
    }
    patterns.build().is_ok_and(|patterns| patterns.matched(relative, false).is_ignore())
}

/// The file's stem, or its folder's name where all such files have one name. It is in lower case, with hyphens.
fn implied_name(skeleton: &Skeleton, path: &Path) -> String {
    let file_name = paths::name(path);
    let has_fixed_name = skeleton.patterns.iter().any(|pattern| paths::written_name(pattern) == file_name);
    let name = if has_fixed_name { paths::name(path.parent().unwrap_or(path)) } else { paths::stem(file_name) };
    let words: Vec<&str> =
        name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("-").to_ascii_lowercase();
    // Without a leading letter, YAML might read the name as a number.
    if name.starts_with(char::is_alphabetic) { name } else { "name".to_owned() }
}
