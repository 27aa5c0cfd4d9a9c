//! Where a value ends, given the text from its start on.

use super::looks;

pub const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];
pub const SEPARATORS: [char; 4] = ['=', ':', '＝', '：'];
pub const BLANKS: [char; 4] = [' ', '\t', '\u{3000}', '\u{a0}'];

/// The inside of the string that `value` starts with, unless it does not end properly.
pub fn quoted(value: &str) -> Option<&str> {
    if let Some(fence) = ["\"\"\"", "'''"].into_iter().find(|fence| value.starts_with(fence)) {
        let inside = &value[fence.len()..];
        return Some(inside[..inside.find(fence).or_else(|| inside.find("\n[")).unwrap_or(inside.len())].trim());
    }
    let opener = value.chars().next()?;
    let inside = &value[opener.len_utf8()..];
    let closes = |&(at, character): &(usize, char)| {
        let is_closer = if opener.is_ascii() { character == opener } else { QUOTES.contains(&character) };
        let next = || inside[at + character.len_utf8()..].trim_start_matches(BLANKS).chars().next();
        is_closer && !inside[..at].ends_with('\\') && next().is_none_or(|next| "\r\n,}]#".contains(next))
    };
    let (end, _) = inside.char_indices().take_while(|(_, character)| *character != '\n').find(closes)?;
    Some(&inside[..end])
}

/// The inside of the list or table that `value` starts with. One that is never closed ends at a blank line.
pub fn bracketed(value: &str) -> &str {
    let inside = &value[value.ceil_char_boundary(1)..];
    let (mut depth, mut in_string) = (0, false);
    let closes = |&(at, character): &(usize, char)| {
        match character {
            '"' if !inside[..at].ends_with('\\') => in_string = !in_string,
            '\n' => in_string = false,
            '{' | '[' if !in_string => depth += 1,
            '}' | ']' | '】' if !in_string => depth -= 1,
            _ => {}
        }
        depth < 0 || ["\n\n[", "\n\r\n["].iter().any(|gap| inside[at..].starts_with(gap))
    };
    inside[..inside.char_indices().find(closes).map_or(inside.len(), |(at, _)| at)].trim()
}

/// The credential that `text` starts with. Unless one is `expected` there or it is quoted, it must hold a digit:
/// `token = config.token` is code.
pub fn credential_in_prose(text: &str, expected: bool) -> Option<&str> {
    fn first_word(text: &str) -> &str {
        run(text, &[',', ';', '&']).trim_end_matches(['.', ')', '*', ':'])
    }
    let spaced = text.trim_start_matches("**").trim_start_matches([' ', '\\', '`']);
    let unquoted = spaced.trim_start_matches(QUOTES);
    let value = first_word(head(unquoted, 200));
    let is_word = value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'-') && value.len() < 16;
    let is_quoted = unquoted.len() < spaced.len();
    let is_likely =
        looks::mixes_letters_and_digits(value) || !looks::like_words(value) || (expected || is_quoted) && !is_word;
    let is_code = value.contains(['(', '[']) || value.contains("://") || value.contains("env.");
    if value.len() < 7
        || !is_likely
        || is_code
        || looks::like_sample(value)
        || looks::like_sample(run(head(unquoted, 200), &[]))
    {
        return None;
    }
    Some(first_word(unquoted))
}

/// The password in what follows `://`, or a token that stands in place of the user's name.
pub fn url_password(address: &str) -> Option<&str> {
    let address = run(head(address, 500), &[]);
    let authority = address.split('/').next()?;
    let has_port = authority.rsplit(':').next().is_some_and(|port| port.bytes().all(|byte| byte.is_ascii_digit()));
    // A password may hold a slash that should have been escaped.
    let may_hold_slash = !authority.contains('@') && authority.contains(':') && !has_port;
    let user = &address[..if may_hold_slash { address } else { authority }.rfind('@')?];
    match user.split_once(':') {
        Some((_, "" | "x-oauth-basic")) => Some(user),
        Some((_, password)) => Some(password).filter(|password| !looks::like_sample(password)),
        None => Some(user).filter(|user| user.len() >= 12 && !looks::like_sample(user)),
    }
}

/// The encoded lines of a key block, in what follows `-----BEGIN`.
pub fn private_key(text: &str) -> Option<&str> {
    let (label, _) = head(text, 40).split_once("PRIVATE KEY-----")?;
    let block = head(&text[label.len() + "PRIVATE KEY-----".len()..], 8192);
    let is_encoded =
        |line: &&str| line.trim().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\\\"".contains(&byte));
    let first = block.lines().next().filter(|first| !first.starts_with(' '))?;
    // In a string on one line, the line ends are escapes.
    let length = first
        .find("-----END")
        .unwrap_or_else(|| block.split_inclusive('\n').take_while(is_encoded).map(str::len).sum());
    Some(block[..length].trim())
}

/// `text` up to the first space, quote, non-ASCII character or one of `stops`.
pub fn run<'a>(text: &'a str, stops: &[char]) -> &'a str {
    let stops =
        |character: char| !character.is_ascii_graphic() || "\"'`\\".contains(character) || stops.contains(&character);
    &text[..text.find(stops).unwrap_or(text.len())]
}

pub fn head(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

pub fn tail(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}
