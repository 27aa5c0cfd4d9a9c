//! What the name of a key or a variable says about its value.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::looks;

type List = LazyLock<Vec<&'static str>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    None,
    /// As for `team_key`: the value is a credential if it looks like one.
    Possible,
    /// As for `password`: whatever it holds is one.
    Sure,
}

/// A name that ends in one of these, whatever its separators, holds a credential.
static ENDINGS: List = List::new(|| {
    split(
        "accesskey accountkey apikey apikeys appkey authkey authorization cookie credential credentials \
    deploykey encryptionkey licensekey masterkey passcode passphrase passwd password passwords privatekey secret \
    secretkey signingkey sshkey subscriptionkey token tokne toekn tkoen secert sercet mima miyao kouling \
    密码 密碼 密钥 密鑰 秘钥 秘鑰 私钥 私鑰 金钥 金鑰 密匙 秘匙 口令 令牌 权杖 權杖 凭证 憑證 凭据 憑據 授权码 授權碼 访问码",
    )
});

/// The same, as whole words only.
static LAST_WORDS: List = List::new(|| split("auth bearer jwt pwd"));

/// Words that mean a credential after the name of a service, and may mean something else after others.
static AMBIGUOUS: List = List::new(|| split("key keys pass pw psw pswd pat pin ak sk tokens secrets"));

static SERVICES: List = List::new(|| {
    split(
        "admin ai aliyun anthropic api ark aws azure baidu brave claude cohere dashscope database db \
    deepseek doubao email exa ftp gemini gh github gitlab glm google gpt grok groq hf huggingface jina kimi ldap llm \
    login mail minimax mistral mongo moonshot mysql npm openai openrouter pg postgres proxy qwen redis root serpapi \
    siliconflow smtp sql ssh stripe sudo tavily tencent vpn wifi xai zhipu 数据库 智谱 通义 邮箱",
    )
});

/// After these, `key`, `pass` and `token` are no credentials.
static ORDINARY_QUALIFIERS: List = List::new(|| {
    split(
        "bos cache color design end eos first foreign hot idempotency index issue lookup \
    map mask max min model pad page partition per primary project pub public reasoning second sep shortcut sort \
    special start stop unk",
    )
});

/// `api_key_env` names a credential and does not hold one.
static POINTERS: List = List::new(|| split("env file header name path source url var 文件 路径 名称"));

/// These may follow a name without changing what it holds.
static SUFFIXES: List = List::new(|| split("alt backup bak dev live new old prod production staging str test value"));

/// The [`secrecy`] of a name, and whether it [`is_vault`]. Files and their versions repeat a few names, so these are kept.
pub fn verdict(name: &str) -> (Secrecy, bool) {
    const MOST_KEPT: usize = 2000;
    thread_local! {
        static KEPT: RefCell<FxHashMap<String, (Secrecy, bool)>> = RefCell::default();
    }
    // Only its letters say what a name holds, so `worker-1` and `worker-2` are judged once.
    let stem = name.trim_end_matches(|character: char| character.is_ascii() && !character.is_alphabetic());
    KEPT.with_borrow_mut(|kept| {
        if let Some(&verdict) = kept.get(stem) {
            return verdict;
        }
        if kept.len() == MOST_KEPT {
            kept.clear();
        }
        *kept.entry(stem.to_owned()).or_insert((secrecy(stem), is_vault(stem)))
    })
}

/// A misspelt name counts, since that is where findings are.
pub fn secrecy(name: &str) -> Secrecy {
    const LONGEST: usize = 100;
    let mut words = words(&name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST))..]);
    while words.len() > 1 && words.last().is_some_and(|last| SUFFIXES.contains(&last.as_str())) {
        words.pop();
    }
    let (bare, Some((last, earlier))) = (words.concat(), words.split_last()) else { return Secrecy::None };
    let qualifier = earlier.last().map_or("", String::as_str);
    let is_ambiguous = AMBIGUOUS.contains(&last.as_str());
    if (is_ambiguous || last == "token") && ORDINARY_QUALIFIERS.contains(&qualifier) {
        return Secrecy::None;
    }
    let is_misspelt = |known: &&str| known.len().abs_diff(bare.len()) <= 1 && strsim::osa_distance(&bare, known) <= 1;
    let is_sure = ends_in_any(&bare, &ENDINGS)
        || LAST_WORDS.contains(&last.as_str())
        || is_ambiguous && SERVICES.contains(&qualifier)
        || ["apikey", "password", "authorization", "accesstoken", "authtoken"].iter().any(is_misspelt);
    if is_sure {
        return Secrecy::Sure;
    }
    if ends_in_any(&bare, &POINTERS) {
        return Secrecy::None;
    }
    let is_inside = |ending: &str| match ending {
        "token" | "secret" | "mima" => words.iter().any(|word| word == ending),
        _ => (ending.len()..=bare.len()).any(|end| ends_in(&bare.as_bytes()[..end], ending)),
    };
    let is_possible = words.iter().any(|word| AMBIGUOUS.contains(&word.as_str()))
        || ends_in_any(&bare, &["key", "pass", "pwd"])
        || ENDINGS.iter().copied().any(is_inside);
    if is_possible { Secrecy::Possible } else { Secrecy::None }
}

/// Whether the key or variable `name` holds a credential if its value is `value`.
pub fn holds_credential(name: &str, value: &str) -> bool {
    match secrecy(name) {
        Secrecy::None => false,
        Secrecy::Possible => looks::like_credential(value),
        Secrecy::Sure => !looks::like_setting(value) && !is_harmless_under(name, value),
    }
}

/// A count of tokens, a working folder, or a sentence under a name that has other meanings too.
fn is_harmless_under(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let has_ending = |endings: &str| endings.split(' ').any(|ending| name.ends_with(ending));
    let is_count = value.len() <= 7 && value.bytes().all(|byte| byte.is_ascii_digit());
    let is_path = value.starts_with(['/', '~']) && value.contains('/');
    is_count && has_ending("token tokens 令牌")
        || is_path && has_ending("pwd key credentials")
        || looks::like_sentence(value) && has_ending("token secret cookie auth authorization credentials")
}

/// Whether a table or list of this name may hold credentials under any key, although it is none itself.
pub fn is_vault(name: &str) -> bool {
    words(name).last().is_some_and(|last| is_among(last, "env environment headers oauth secrets cookies"))
}

/// Whether a URL's query carries a credential under this name.
pub fn is_secret_parameter(name: &str, value: &str) -> bool {
    let is_signature = words(name).last().is_some_and(|last| is_among(last, "sig sign signature"));
    is_signature || is_among(&name.to_lowercase(), "key pass") || holds_credential(name, value)
}

/// The words of a name in lower case, without its digits. A change of case or of script starts a new one.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_alphabetic() {
            let starts_word = !previous.is_alphabetic()
                || previous.is_lowercase() && letter.is_uppercase()
                || previous.is_ascii() != letter.is_ascii();
            match words.last_mut() {
                Some(word) if !starts_word => word.push(letter.to_ascii_lowercase()),
                _ => words.push(letter.to_ascii_lowercase().into()),
            }
        }
        previous = letter;
    }
    words
}

fn ends_in_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| ends_in(name.as_bytes(), ending))
}

/// Each name meets some hundred endings, and the last letter rules out nearly all.
fn ends_in(name: &[u8], ending: &str) -> bool {
    name.last() == ending.as_bytes().last() && name.ends_with(ending.as_bytes())
}

fn split(words: &str) -> Vec<&str> {
    words.split(' ').collect()
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
