//! What the look of a value says about it.

/// Whether `value` is more likely a credential than a name, under a key that could hold either.
pub fn like_credential(value: &str) -> bool {
    let is_place = value.contains("://") || value.starts_with(['/', '.', '~']);
    if value.len() < 6 || is_place || !value.bytes().all(|byte| byte.is_ascii_graphic()) || like_sample(value) {
        return false;
    }
    let is_one_run = value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    !like_words(value)
        || is_one_run && (digits >= 2 && value.len() >= 8 || digits == value.len())
        || digits >= 4 && value.len() >= 12
}

/// Whether `value` is made of words and small numbers, as names are: `created_at`, `HTML5/CSS3`, `getUserById2`.
pub fn like_words(value: &str) -> bool {
    !value.contains(['!', '@', '#', '%', '^', '&', '*'])
        && value.split(|character: char| !character.is_ascii_alphanumeric()).all(is_word_or_number)
}

fn is_word_or_number(run: &str) -> bool {
    let is_number = |part: &[u8]| part[0].is_ascii_digit();
    if run.bytes().all(|byte| byte.is_ascii_digit()) {
        return run.len() <= 8;
    }
    let is_pronounceable =
        |word: &&[u8]| word.len() < 6 || word.len() <= 20 && word.iter().any(|letter| b"aeiouyAEIOUY".contains(letter));
    if run.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return is_pronounceable(&run.as_bytes());
    }
    let continues = |left: &u8, right: &u8| match (left.is_ascii_digit(), right.is_ascii_digit()) {
        (false, false) => left.is_ascii_uppercase() || right.is_ascii_lowercase(),
        (left, right) => left == right,
    };
    let parts: Vec<&[u8]> = run.as_bytes().chunk_by(continues).collect();
    let (numbers, words): (Vec<&[u8]>, Vec<&[u8]>) = parts.iter().partition(|part| is_number(part));
    let has_digit_in_word = parts.windows(2).any(|pair| is_number(pair[0]) && pair[1][0].is_ascii_lowercase());
    let has_odd_case = words
        .iter()
        .any(|word| word.len() > 2 && word[1].is_ascii_uppercase() && word[word.len() - 1].is_ascii_lowercase());
    let is_scrambled = run.len() >= 7 && !numbers.is_empty() && (has_digit_in_word || has_odd_case);
    !is_scrambled
        && numbers.len() <= 1
        && numbers.iter().all(|number| number.len() <= 4)
        && words.iter().filter(|word| word.len() <= 2).count() <= 2
        && words.iter().all(is_pronounceable)
}

/// Whether `value` is a switch, a scheme or a reference, which a credential's key may hold too.
pub fn like_setting(value: &str) -> bool {
    const WORDS: &[&str] = &[
        "", "true", "false", "null", "none", "yes", "no", "on", "off", "auto", "required", "optional", "enabled",
        "disabled", "oauth", "oauth2", "basic", "bearer", "api_key",
    ];
    let inside = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let is_reference = inside.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
    is_reference || WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

pub fn like_sentence(value: &str) -> bool {
    let is_english = value.split(' ').count() >= 5 && like_words(value) && !value.contains('=');
    is_english || value.ends_with('。') && !value.contains(|character: char| character.is_ascii_alphanumeric())
}

/// Whether prose gives `value` as a sample, or as the place where a credential goes.
pub fn like_sample(value: &str) -> bool {
    let is_variable = value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        && ["TOKEN", "KEY", "PASSWORD", "SECRET", "_HERE"].iter().any(|ending| value.ends_with(ending));
    let lower = value.to_ascii_lowercase();
    is_variable
        || value.starts_with(['$', '<', '{', '%', '*', '['])
        || lower.starts_with("your")
        || lower.ends_with("...")
        || lower.ends_with("xxxx")
}

/// Whether `word` has the form that some service gives its keys.
pub fn like_service_key(word: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "sk-",
        "ghp_",
        "gho_",
        "ghr_",
        "ghs_",
        "ghu_",
        "github_pat_",
        "glpat-",
        "xoxa-",
        "xoxb-",
        "xoxp-",
        "xapp-",
        "AKIA",
        "AIza",
        "LTAI",
        "AKID",
        "eyJ",
        "tvly-",
        "pplx-",
        "nvapi-",
        "shpat_",
        "whsec_",
        "dop_v1_",
        "sk_live_",
        "sk_test_",
        "rk_live_",
    ];
    /// Ordinary names start so too: `hf_hub_download`, `npm_config_cache`.
    const COMMON_PREFIXES: &[&str] =
        &["sk_", "hf_", "npm_", "gsk_", "xai-", "r8_", "pypi-", "ASIA", "jina_", "ms-", "fc-", "ak-", "app-", "key-"];
    if word.len() <= 12 || word.starts_with("sk-learn") {
        return false;
    }
    let tail = |prefixes: &[&str]| {
        // Every long word gets here, and its first letter rules out nearly all of them.
        let mut likely = prefixes.iter().filter(|prefix| prefix.as_bytes()[0] == word.as_bytes()[0]);
        likely.find_map(|prefix| word.strip_prefix(prefix))
    };
    let is_key = match (tail(PREFIXES), tail(COMMON_PREFIXES)) {
        (Some(tail), _) => {
            tail.len() >= 32
                || tail.len() >= 10 && tail.contains(|part: char| part.is_ascii_digit() || part.is_uppercase())
        }
        (None, Some(tail)) => tail.len() >= 16 && !like_words(tail),
        (None, None) => false,
    };
    is_key && !like_sample(word)
}

/// Whether `id` and a `separator` may start a key of two parts, as Zhipu's and Telegram's do.
pub fn like_id(id: &str, separator: char) -> bool {
    match separator {
        '.' => id.len() >= 16 && !like_words(id) || ["SG", "ya29"].contains(&id),
        _ => id.len() >= 8 && id.bytes().all(|byte| byte.is_ascii_digit()) || like_random(id),
    }
}

/// The second part of such a key.
pub fn like_secret_of_id(secret: &str) -> bool {
    secret.len() >= 12 && (!like_words(secret) || mixes_letters_and_digits(secret) && !secret.contains(['-', '_']))
}

/// Whether `word` holds a long run of letters and digits that is not a name, a commit or a SHA-256 digest.
pub fn like_random(word: &str) -> bool {
    word.split(['_', '-']).any(|run| {
        let is_digest = matches!(run.len(), 40 | 64) && run.bytes().all(|byte| byte.is_ascii_hexdigit());
        run.len() >= 24 && mixes_letters_and_digits(run) && !is_digest && !like_words(run)
    })
}

pub fn mixes_letters_and_digits(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit()) && text.bytes().any(|byte| byte.is_ascii_alphabetic())
}
