//! What each host accepts, as data: file shapes, the field registry, tool and variable tables.

pub mod export;
pub mod family;
pub mod kiki;
pub mod kimi_cli;
pub mod kimi_code;
pub mod shape;

use shape::Shape;

/// A program whose prompt files we check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Host {
    Kiki,
    KimiCli,
    KimiCode,
}

impl Host {
    pub const ALL: [Host; 3] = [Host::Kiki, Host::KimiCli, Host::KimiCode];

    pub const IDS: [&str; 3] = [Host::Kiki.id(), Host::KimiCli.id(), Host::KimiCode.id()];

    /// The host that a home, a registry or a question is for when the user names none.
    pub const DEFAULT: Host = Host::Kiki;

    /// The spelling in flags, settings and JSON.
    pub const fn id(self) -> &'static str {
        match self {
            Host::Kiki => "kiki",
            Host::KimiCli => "kimi-cli",
            Host::KimiCode => "kimi-code",
        }
    }

    /// The spelling in prose.
    pub const fn title(self) -> &'static str {
        match self {
            Host::Kiki => "Kiki",
            Host::KimiCli => "Kimi CLI",
            Host::KimiCode => "Kimi Code",
        }
    }

    /// The host's folder in a project, which is also its default home under `~`.
    pub const fn folder(self) -> &'static str {
        match self {
            Host::Kiki => ".kiki",
            Host::KimiCli => ".kimi",
            Host::KimiCode => ".kimi-code",
        }
    }

    /// The environment variable that moves the host's home.
    pub const fn home_variable(self) -> &'static str {
        match self {
            Host::Kiki => "KIKI_HOME",
            Host::KimiCli => "KIMI_SHARE_DIR",
            Host::KimiCode => "KIMI_CODE_HOME",
        }
    }

    /// The folders of agents and skills that the host reads in a project and that other tools read too.
    pub const fn shared_roots(self) -> &'static [&'static str] {
        match self {
            Host::Kiki | Host::KimiCode => &[".agents/agents", ".agents/skills"],
            Host::KimiCli => &[".agents/skills", ".claude/skills", ".codex/skills"],
        }
    }

    pub const fn file_kinds(self) -> &'static [&'static FileKind] {
        match self {
            Host::Kiki => kiki::FILE_KINDS,
            Host::KimiCli => kimi_cli::FILE_KINDS,
            Host::KimiCode => kimi_code::FILE_KINDS,
        }
    }

    pub fn from_id(id: &str) -> Option<Host> {
        Host::ALL.into_iter().find(|host| host.id() == id)
    }
}

/// Where an agent runs: as the session's own, delegated by an outside caller, or anywhere else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Position {
    #[default]
    Main,
    Sub,
    Independent,
}

impl Position {
    pub const ALL: [Position; 3] = [Position::Main, Position::Sub, Position::Independent];

    pub const fn id(self) -> &'static str {
        match self {
            Position::Main => "main",
            Position::Sub => "sub",
            Position::Independent => "independent",
        }
    }

    pub fn from_id(id: &str) -> Option<Position> {
        Position::ALL.into_iter().find(|position| position.id() == id)
    }
}

/// Folders that several hosts, and other tools, read.
pub const SHARED_FOLDERS: &[&str] = &[".agents", ".claude", ".codex"];

/// The files in a host's home or folder that it looks for by name.
pub const HOME_FILES: &[&str] =
    &["AGENTS.md", "SYSTEM.md", "config.local.toml", "config.toml", "home.toml", "local.toml"];

/// The folders there whose files it loads.
pub const HOME_FOLDERS: &[&str] = &["agents", "commands", "personas", "skills"];

/// What hosts write in their homes. It can be huge, and it is private.
pub const HOME_DATA: &[&str] = &["cache", "credentials", "history", "logs", "sessions", "store", "user-history"];

/// The JSON files that a walk yields. Any other is ours only by reference.
pub const MANIFESTS: &[&str] = &["installed.json", "kimi.plugin.json", "plugin.json"];

/// One kind of file, as one host reads it.
#[derive(Debug)]
pub struct FileKind {
    /// The argument of `promptls schema`, such as `kiki-profile`.
    pub id: &'static str,
    pub host: Host,
    pub syntax: Syntax,
    pub body: Body,
    /// The shape of the TOML, YAML or frontmatter.
    pub shape: Shape,
    /// What the host does about a fault, as a clause: "Kiki skips this profile".
    pub refusal: &'static str,
    /// Whether the host refuses invalid UTF-8, rather than reading it garbled.
    pub strict_utf8: bool,
}

impl PartialEq for FileKind {
    fn eq(&self, other: &FileKind) -> bool {
        self.id == other.id
    }
}

/// How the structured part of a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Toml,
    Json,
    Yaml(YamlDialect),
    Frontmatter(YamlDialect),
    /// The whole file is the body.
    Text,
}

/// The hosts' YAML libraries disagree on typing, duplicate keys and tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YamlDialect {
    JsYaml,
    PyYaml,
}

/// What the host makes of the prose part of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    /// There is none, or it is sent as written.
    Verbatim,
    /// `${name}` is substituted in one pass.
    Placeholders,
    Jinja,
}
