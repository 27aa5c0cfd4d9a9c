//! The parts of a home that can hold a fault in the files of a focus.

use rustc_hash::FxHashSet;

use super::config::models::Model;
use super::home::Home;
use super::overrides::Layer;
use super::profile::{Profile, ProfileLayer};
use super::recipe::Package;
use crate::FileId;
use crate::hosts::Focus;

pub struct Excerpt<'a> {
    pub home: &'a Home,
    pub focus: &'a Focus,
    pub has_config: bool,
    /// Only those that are reported on.
    pub profiles: Vec<(&'a Profile, &'a ProfileLayer)>,
    /// With their ancestors.
    pub packages: Vec<&'a Package>,
}

impl<'a> Excerpt<'a> {
    pub fn of(home: &'a Home, focus: &'a Focus) -> Excerpt<'a> {
        let is_wanted =
            |profile: &&Profile| profile.standing.is_judged && profile.span().is_some_and(|name| focus.has(name.file));
        let profiles = home.profiles.all().iter().filter(is_wanted);
        let has_text = |package: &Package| package.own_files.texts.iter().any(|&file| focus.has(file));
        let packages = home.packages.values().filter(|package| focus.has(package.file) || has_text(package));
        let manifests: FxHashSet<FileId> = packages.flat_map(|package| &package.chain).copied().collect();
        Excerpt {
            home,
            focus,
            has_config: focus.may_have(|file| home.config.files.contains(&file)),
            profiles: profiles.filter_map(|profile| Some((profile, profile.own()?))).collect(),
            packages: manifests.iter().filter_map(|manifest| Some(&**home.packages.get(manifest)?)).collect(),
        }
    }

    pub fn models(&self) -> &'a [Model] {
        if self.has_config { &self.home.config.models.all } else { &[] }
    }

    /// Those that the user wrote.
    pub fn own_packages(&self) -> impl Iterator<Item = &'a Package> {
        self.packages.iter().copied().filter(|package| !package.is_installed)
    }

    /// The blocks of overrides.
    pub fn layers(&self) -> impl Iterator<Item = &'a Layer> {
        let in_config = self.has_config.then(|| self.home.config.layers()).into_iter().flatten();
        in_config.chain(self.profiles.iter().flat_map(|(profile, _)| profile.own_layers()))
    }

    /// The override files, listed or not, that lie in the home.
    pub fn override_files(&self) -> impl Iterator<Item = FileId> {
        let unlisted = self.home.unlisted.iter().map(|file| file.id);
        self.home.override_files.iter().copied().chain(unlisted).filter(|&file| self.focus.has(file))
    }
}
