//! Routes: variants of a profile, in `<root>/.routes/<profile>/<route>.md`.

use arcstr::Substr;
use promptls_schemas::family::is_joined_words;
use promptls_schemas::kiki::ROUTE;

use super::Profiles;
use super::file::body_facts;
use crate::hosts::family::agent_files;
use crate::hosts::family::scope::Standing;
use crate::hosts::kiki::config::Config;
use crate::hosts::kiki::form;
use crate::hosts::kiki::keys::trimmed;
use crate::syntax::{self, Table};
use crate::workspace::{Place, parallel_map};
use crate::{FileId, Span, Workspace, paths};

pub const FOLDER: &str = ".routes";

pub struct Route {
    /// `<profile>.<route>`, as its place gives it.
    pub id: Substr,
    /// The name of its folder.
    pub profile: Substr,
    pub file: FileId,
    /// Its frontmatter.
    pub table: Table,
    pub standing: Standing,
    pub fate: RouteFate,
    /// The configuration that lists its root.
    pub named_by: Option<FileId>,
}

/// What Kiki does with a route while it reads routes at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RouteFate {
    Loaded,
    /// Kiki's parser refuses the file, or no profile has the name of its folder.
    Refused,
    /// An earlier route in its scope has the id, which is written at this span.
    LosesId(Span),
    /// It does not lie exactly one folder below `.routes`.
    Misplaced,
}

pub(super) fn load(profiles: &mut Profiles, workspace: &Workspace, config: &Config) {
    for root in profiles.roots.clone() {
        let Some(folder) = workspace.find_folder(&root.folder.path.join(FOLDER)) else { continue };
        let files = agent_files::scan(workspace, &folder, &|_| false);
        let read =
            |file: &Place| Route { named_by: root.named_by, ..Route::read(workspace, file, &folder, root.standing) };
        for mut route in parallel_map(&files, read) {
            if route.loads() && config.is_complete && !profiles.may_exist(&route.profile) {
                route.fate = RouteFate::Refused;
            }
            profiles.add_route(route);
        }
    }
}

impl Route {
    fn read(workspace: &Workspace, file: &Place, routes: &Place, standing: Standing) -> Route {
        let document = workspace.read(file);
        let profile = paths::name(file.parent());
        let mut route = Route {
            id: format!("{profile}.{}", paths::stem(file.name())).into(),
            profile: profile.into(),
            file: document.id,
            table: syntax::parse(&document, ROUTE.syntax).table(),
            standing,
            fate: RouteFate::Loaded,
            named_by: None,
        };
        let is_accepted =
            form::frontmatter::is_accepted(&document, &ROUTE) && !body_facts(&document, &ROUTE).is_refused;
        let says =
            |key: &str, expected: &str| trimmed(&route.table, key).is_some_and(|written| written.value == expected);
        if file.parent().parent() != Some(&routes.path) {
            route.fate = RouteFate::Misplaced;
        } else if !is_accepted || !says("id", &route.id) || !says("profile", profile) || !route.has_valid_name() {
            route.fate = RouteFate::Refused;
        }
        route
    }

    pub fn loads(&self) -> bool {
        self.fate == RouteFate::Loaded
    }

    /// The part of its id after the profile.
    pub fn name(&self) -> &str {
        &self.id[self.profile.len() + 1..]
    }

    pub fn has_valid_name(&self) -> bool {
        is_joined_words(self.name(), &['-', '.'])
    }
}

impl Profiles {
    /// The route that has `id` in `project`; failing that, one that would if it loaded.
    pub fn route(&self, id: &str, project: Option<usize>) -> Option<&Route> {
        let seen = self.routes_with(id).filter(|route| route.standing.is_seen_from(project));
        seen.min_by_key(|route| (!route.loads(), route.standing.scope))
    }

    pub fn route_in_file(&self, file: FileId) -> Option<&Route> {
        Some(&self.routes[*self.route_files.get(&file)?])
    }

    fn routes_with(&self, id: &str) -> impl Iterator<Item = &Route> + use<'_> {
        self.route_indexes.get(id).into_iter().flatten().map(|&index| &self.routes[index])
    }

    fn add_route(&mut self, mut route: Route) {
        let scope = |route: &Route| (route.standing.scope, route.standing.project);
        if route.loads()
            && let Some(holder) =
                self.routes_with(&route.id).find(|other| other.loads() && scope(other) == scope(&route))
            && let Some(id) = holder.table.text("id")
        {
            route.fate = RouteFate::LosesId(id.span);
        }
        if route.fate != RouteFate::Misplaced {
            self.route_indexes.entry(route.id.clone()).or_default().push(self.routes.len());
        }
        self.route_files.entry(route.file).or_insert(self.routes.len());
        self.routes.push(route);
    }
}
