//! What the name of a key, or the look of a value, says about credentials.

/// Whether a key or variable of this name holds a credential. A misspelt name counts: that is where findings are.
pub fn is_secret_name(name: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "accesskey",
        "appkey",
        "authkey",
        "authorization",
        "cookie",
        "credential",
        "credentials",
        "passphrase",
        "passwd",
        "privatekey",
        "secret",
        "secretkey",
        "subscriptionkey",
        "token",
    ];
    const LAST_WORDS: &[&str] = &["auth", "bearer", "jwt", "pwd"];
    /// `api_key_env` names a credential and does not hold one.
    const POINTERS: &[&str] = &["env", "file", "header", "name", "path", "source", "url", "var"];
    if !may_matter(name) {
        return false;
    }
    let letters = name.chars().filter(char::is_ascii_alphabetic);
    let bare: String = letters.map(|letter| letter.to_ascii_lowercase()).collect();
    // One slip cannot reach both ends of a word, and that is far quicker to test.
    let shares_an_end = |known: &str| bare.starts_with(&known[..2]) || bare.ends_with(&known[known.len() - 2..]);
    let is_misspelt = |known: &&str| shares_an_end(known) && strsim::osa_distance(&bare, known) <= 1;
    let holds = |part: &&str| bare.contains(part) && !POINTERS.iter().any(|pointer| bare.ends_with(pointer));
    ENDINGS.iter().any(|ending| bare.ends_with(ending))
        || LAST_WORDS.iter().any(|word| last_word(name).eq_ignore_ascii_case(word))
        || ["apikey", "password"].iter().any(holds)
        || ["apikey", "password", "authorization", "accesstoken", "authtoken"].iter().any(is_misspelt)
        || ["_KEY", "_PASS", "_PAT", "-Key"].iter().any(|ending| name.ends_with(ending))
        || matches!(bare.as_str(), "tokne" | "toekn" | "tkoen" | "secert" | "sercet")
}

/// A quick test that every name of interest passes, and few others: they all hold one of these pairs of letters.
pub fn may_matter(name: &str) -> bool {
    let is_listed = |pair: &[u8]| {
        matches!(
            (pair[0] | 0x20, pair[1] | 0x20),
            (b'a', b'p')
                | (b'c', b'c' | b'r')
                | (b'e', b'a' | b'c')
                | (b'j', b'w')
                | (b'k', b'e' | b'n' | b'o')
                | (b'n', b'v')
                | (b'o', b'k')
                | (b'p', b'a')
                | (b'r', b'c')
                | (b'u', b't')
                | (b'w', b'd' | b'o')
                | (b'z', b'a')
        )
    };
    name.len() <= 100 && name.as_bytes().windows(2).any(is_listed)
}

/// Whether a table or list of this name may hold credentials under any key.
pub fn is_vault_name(name: &str) -> bool {
    const LAST_WORDS: &[&str] = &["env", "environment", "headers", "oauth", "secrets", "cookies"];
    LAST_WORDS.iter().any(|word| last_word(name).eq_ignore_ascii_case(word))
        || name.ends_with("Headers")
        || name.ends_with("Env")
        || is_secret_name(name)
}

/// Whether a URL's query carries a credential under this name.
pub fn is_secret_parameter(name: &str) -> bool {
    ["key", "sig", "signature", "pass"].iter().any(|word| last_word(name).eq_ignore_ascii_case(word))
        || is_secret_name(name)
}

fn last_word(name: &str) -> &str {
    name.rsplit(['_', '-']).next().unwrap_or(name)
}

/// Whether `value` is no credential although `name` suggests one: a switch, a count of tokens or a reference.
pub fn is_harmless(name: &str, value: &str) -> bool {
    let is_count = value.len() <= 7 && value.bytes().all(|byte| byte.is_ascii_digit()) && name.ends_with("oken");
    let inside = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let is_reference = inside.is_some_and(|name| name.bytes().all(|byte| is_word_byte(byte) && byte != b'-'));
    matches!(value, "" | "true" | "false" | "null") || is_count || is_reference
}

/// Whether prose gives `value` as a sample, or as the place where a credential goes.
pub fn is_sample(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '{', '%', '*', '['])
        || value.starts_with("your")
        || value.ends_with("...")
        || value.ends_with("xxxx")
}

/// Whether `word` has the form that some service gives its keys.
pub fn has_key_prefix(word: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "sk-",
        "sk_",
        "ghp_",
        "gho_",
        "ghs_",
        "ghu_",
        "github_pat_",
        "glpat-",
        "xoxb-",
        "xoxp-",
        "AKIA",
        "AIza",
        "hf_",
        "npm_",
        "tvly-",
        "gsk_",
        "xai-",
        "eyJ",
    ];
    let tail = PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix));
    let is_varied = |byte: u8| byte.is_ascii_digit() || byte.is_ascii_uppercase();
    tail.is_some_and(|tail| tail.len() >= 10 && tail.bytes().any(is_varied) || tail.len() >= 32)
}

/// Whether `word` holds a long run of letters and digits that is not a commit or a SHA-256 digest.
pub fn looks_random(word: &str) -> bool {
    word.split(['_', '-']).any(|run| {
        let is_digest = matches!(run.len(), 40 | 64) && run.bytes().all(|byte| byte.is_ascii_hexdigit());
        run.len() >= 24 && mixes_letters_and_digits(run) && !is_digest
    })
}

pub fn mixes_letters_and_digits(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit()) && text.bytes().any(|byte| byte.is_ascii_alphabetic())
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
