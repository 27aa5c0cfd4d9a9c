//! Credentials that their own form or their place in a command shows, whatever key they stand under.

use super::values::{QUOTES, credential_in_prose, head, private_key, run, tail, url_password};
use super::{looks, names};

/// A run of ASCII letters, digits, `_` and `-`, and the text around it.
pub struct Word<'a> {
    pub before: &'a str,
    pub text: &'a str,
    /// The word and all that follows it.
    pub onwards: &'a str,
}

/// The credential that starts at `word`, or that `word` introduces.
pub fn credential<'a>(word: &Word<'a>) -> Option<&'a str> {
    let after = &word.onwards[word.text.len()..];
    if let Some(address) = after.strip_prefix("://") {
        return url_password(address).or_else(|| webhook_secret(address));
    }
    if word.text.starts_with("-----BEGIN") {
        return private_key(after);
    }
    if looks::like_service_key(word.text) {
        return Some(token(word.onwards));
    }
    if let Some(separator) = after.chars().next().filter(|next| matches!(next, '.' | ':'))
        && looks::like_id(word.text, separator)
        && looks::like_secret_of_id(token(head(&after[1..], 200)))
    {
        return Some(&word.onwards[..word.text.len() + 1 + token(&after[1..]).len()]);
    }
    if word.before.ends_with(['?', '&']) && after.starts_with('=') {
        let value = run(head(&after[1..], 2000), &['&', '#']);
        let is_secret = names::is_secret_parameter(word.text, value) && !looks::like_sample(value);
        return is_secret.then_some(value);
    }
    match word.text {
        "Bearer" | "bearer" if after.starts_with(' ') => credential_in_prose(after, true),
        "Basic" if after.starts_with(' ') => credential_in_prose(after, true).filter(|value| is_basic(word, value)),
        _ if word.text.starts_with('-') => password_argument(word, after),
        _ => after_chinese_copula(word),
    }
}

/// The key that `text` starts with, with its dots and its base64 marks.
pub fn token(text: &str) -> &str {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.+/=".contains(byte)).count();
    text[..length].trim_end_matches(['.', '/'])
}

/// "Basic" is also a word, so what follows must be base64.
fn is_basic(word: &Word, value: &str) -> bool {
    let follows_header = tail(word.before, 24).to_lowercase().contains("authorization");
    follows_header
        || value.len().is_multiple_of(4) && token(value) == value && (value.ends_with('=') || !looks::like_words(value))
}

/// The password that a short flag gives to a well-known program: `curl -u name:password`, `mysql -ppassword`.
fn password_argument<'a>(word: &Word<'a>, after: &'a str) -> Option<&'a str> {
    let runs = |programs: &[&str]| programs.iter().any(|program| command(word.before).contains(program));
    let argument = || {
        let spaced = head(after, 500).trim_start_matches([' ', '=', ',', '\\', '"', '\'']);
        run(spaced, &[',']).trim_end_matches([';', ')', '.'])
    };
    let password = match word.text {
        "-u" | "-U" | "-su" | "--user" | "--proxy-user" if runs(&["curl"]) => argument().split_once(':')?.1,
        "-a" | "--auth" if runs(&["http ", "https ", "xh "]) => argument().split_once(':')?.1,
        "-a" if runs(&["redis-cli"]) => argument(),
        "-p" if runs(&["sshpass", " login", "mongo"]) && !command(word.before).contains(" ssh ") => argument(),
        "-p" if runs(&["mysql"]) && after.starts_with(QUOTES) => argument(),
        flag if flag.starts_with("-p") && runs(&["mysql", "mariadb"]) => run(&word.onwards[2..], &[',']),
        flag if flag.starts_with("-u") && after.starts_with(':') && runs(&["curl"]) => run(&after[1..], &[',']),
        _ => return None,
    };
    let is_placeholder =
        ["pass", "password", "passwd", "pwd", "token"].iter().any(|word| password.eq_ignore_ascii_case(word));
    let is_port = word.text == "-p"
        && password.bytes().all(|byte| byte.is_ascii_digit() || byte == b':')
        && runs(&["docker run"]);
    (!is_placeholder && !is_port && !looks::like_sample(password)).then_some(password)
}

/// What precedes a flag on its line, and on the lines that a backslash joins to it.
fn command(before: &str) -> &str {
    let before = tail(before, 500);
    let is_joined = |at: usize| before[..at].trim_end_matches('\r').ends_with('\\');
    let start = before.rmatch_indices('\n').find(|(at, _)| !is_joined(*at)).map_or(0, |(at, _)| at);
    &before[start..]
}

/// The last step of a webhook's path, which is all that a sender needs.
fn webhook_secret(address: &str) -> Option<&str> {
    let address = run(head(address, 500), &['?', '#', ')']);
    let (path, last) = address.rsplit_once('/')?;
    let is_webhook = path.starts_with("hooks.") || path.contains("/hook") || path.contains("/webhook");
    (is_webhook && last.len() >= 16 && !looks::like_words(last) && !looks::like_sample(last)).then_some(last)
}

/// Chinese puts no space or colon in "the password is ...".
fn after_chinese_copula<'a>(word: &Word<'a>) -> Option<&'a str> {
    // Every word gets here, and most stand one mark after an ASCII word.
    if word.before.bytes().nth_back(1).is_none_or(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    let before = tail(word.before, 60).trim_end_matches(QUOTES).trim_end_matches([' ', '：', ':', '`', '「']);
    let name = before.strip_suffix(['是', '为', '為'])?;
    if names::secrecy(name) != names::Secrecy::Sure {
        return None;
    }
    credential_in_prose(word.onwards, false).filter(|value| looks::like_credential(value))
}
