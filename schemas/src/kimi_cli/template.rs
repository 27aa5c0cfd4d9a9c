//! The names that a prompt template can use: Kimi CLI's variables, and what Jinja2 3.1 and Python provide.

#[derive(Debug)]
pub struct Variable {
    pub name: &'static str,
    /// Starts with a verb.
    pub doc: &'static str,
    pub may_be_empty: bool,
    /// The variable that holds the same in Kimi Code.
    pub successor: Option<&'static str>,
}

/// The one argument of the built-in agent.
pub const ROLE_ADDITIONAL: &str = "ROLE_ADDITIONAL";
pub const WORK_DIR: &str = "KIMI_WORK_DIR";
pub const AGENTS_MD: &str = "KIMI_AGENTS_MD";
pub const NOW: &str = "KIMI_NOW";
pub const LISTING: &str = "KIMI_WORK_DIR_LS";
pub const SKILLS: &str = "KIMI_SKILLS";
pub const ADDITIONAL_DIRS: &str = "KIMI_ADDITIONAL_DIRS_INFO";
pub const SHELL: &str = "KIMI_SHELL";
pub const OS: &str = "KIMI_OS";

pub const SYSTEMS: [&str; 3] = ["Linux", "macOS", "Windows"];

const fn variable(name: &'static str, successor: &'static str, doc: &'static str) -> Variable {
    Variable { name, doc, may_be_empty: false, successor: Some(successor) }
}

pub static VARIABLES: [Variable; 8] = [
    Variable { successor: None, ..variable(NOW, "", "holds the local time at which the session started") },
    variable(WORK_DIR, "cwd", "holds the working directory, as a path object"),
    variable(LISTING, "cwd_listing", "holds a two-level listing of the working directory"),
    Variable { may_be_empty: true, ..variable(AGENTS_MD, "agents_md", "holds the project's `AGENTS.md` files") },
    variable(SKILLS, "skills", "holds each skill's name, path and description"),
    Variable {
        may_be_empty: true,
        ..variable(ADDITIONAL_DIRS, "additional_dirs_info", "holds listings of the `--add-dir` folders")
    },
    variable(OS, "os", "holds `Linux`, `macOS` or `Windows`"),
    variable(SHELL, "shell", "holds the shell's name and path"),
];

pub fn find_variable(name: &str) -> Option<&'static Variable> {
    VARIABLES.iter().find(|variable| variable.name == name)
}

/// A set of names, written with a space between them.
#[derive(Clone, Copy, Debug)]
pub struct Names(&'static str);

impl Names {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ')
    }

    pub fn contains(self, name: &str) -> bool {
        self.iter().any(|known| known == name)
    }
}

pub const GLOBALS: Names = Names("range dict lipsum cycler joiner namespace self");

/// Words that a template cannot use as a variable's name.
pub const KEYWORDS: Names = Names("true false none True False None and or not in is if else loop super caller");

pub const FILTERS: Names = Names(
    "abs attr batch capitalize center count d default dictsort e escape filesizeformat first float forceescape \
     format groupby indent int items join last length list lower map max min pprint random reject rejectattr replace \
     reverse round safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper \
     urlencode urlize wordcount wordwrap xmlattr",
);

pub const TESTS: Names = Names(
    "boolean callable defined divisibleby eq equalto escaped even false filter float ge greaterthan gt in integer \
     iterable le lessthan lower lt mapping ne none number odd sameas sequence string test true undefined upper",
);

/// The tests that ask only for a value's type, and so accept an undefined one.
pub const TYPE_TESTS: Names = Names(
    "boolean callable defined escaped false float integer mapping none number sameas sequence string true undefined",
);

pub const STRING_METHODS: Names = Names(
    "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha isascii \
     isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip \
     maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split \
     splitlines startswith strip swapcase title translate upper zfill",
);

/// The methods that change a list or dictionary in place.
pub const MUTATING_METHODS: Names =
    Names("append clear extend insert pop popitem remove reverse setdefault sort update");
