use proptest::prelude::*;

use super::*;

/// Each holds `hunter`, which nothing but its place marks as a credential.
const PLANTED: &[&str] = &[
    "api_key = \"hunter\"",
    "api_key='hunter' # mine",
    "\"api_key\" = \"a\\\" hunter\"",
    "providers.x.apiKey = \"hunter\"",
    "# api_key = \"hunter\"",
    "\u{feff}api_key = \"hunter\"\r\n",
    "api_kye = \"hunter\"",
    "api_key_2 = \"hunter\"",
    "api_key = \"hunter",
    "api_key = hunter\"",
    "api_key = \"\"hunter\"",
    "api_key = \"a\"hunter\"",
    "api_key = \"a\" hunter\"",
    "# the old api_key = \"hunter\"",
    "tokne = \"hunter\"",
    "pem = \"-----BEGIN PRIVATE KEY-----\\nhunter\\n-----END PRIVATE KEY-----\"",
    "api_key == \"hunter\"",
    "api_key \"hunter\"",
    "api_key hunter",
    "api_key =\n\"hunter\"",
    "api_key ＝ “密钥hunter”",
    "api_key：hunter",
    "api_key = \"\"\"\nfirst\nhunter\n\"\"\"",
    "api_key = '''\nhunter\n",
    "api_keys = [\n  \"first\",\n  \"hunter\",\n]",
    "model = \"k2\" api_key = \"hunter\"",
    "x = { model = \"k2\", api_key = \"hunter\" }",
    "x = { a = 1, token = hunter, b = 2 }",
    "headers = { X-Team = \"hunter\" }",
    "custom_headers = { \"X-Team\" = \"}\", B = \"hunter\"",
    "headers.X-Team = \"hunter\"",
    "[providers.x.custom_headers]\nX-Team = \"hunter\"",
    "[mcp.x.env\nA = 1\nTEAM = \"hunter",
    "[credentials.x]\nvalue = \"hunter\"",
    "password: correct horse hunter",
    "password: first\n  hunter",
    "token: >-\n  first\n  hunter\nname: x",
    "- token: 'hunter'",
    "token:\n  hunter",
    "env:\n  TEAM: hunter\n",
    "env:\n- TEAM=hunter\n",
    "Authorization: Token hunter",
    "{user: me, password: hunter}",
    "url = \"https://me:hunter@example.com/v1\"",
    "url = \"https://me:a/b@hunter@example.com\"",
    "url = \"https://example.com/v1?a=1&key=hunter\"",
    "url = \"https://example.com/?access_token=hunter#x\"",
    "args = [\"--api-key\", \"hunter_B\"]",
    "command = \"TEAM_TOKEN=hunter_B run\"",
    "note = \"curl -H 'Authorization: Bearer hunter_B'\"",
    "note = \"use sk-hunter0123456789\"",
    "note = \"hunter0123456789abcdefghij\"",
    "openai_key = \"hunter",
    "db_pass = \"hunter",
    "dbPass: hunter",
    "ZHIPU_KEY_2: hunter",
    "密码 = \"hunter\"",
    "\"数据库密码\" = 'hunter'",
    "API密钥：hunter",
    "智谱_key = \"hunter\"",
    "访问令牌: hunter",
    "team_key = \"Zq7hunter9Lw",
    "licence_pass: hunter2024",
    "password_for_staging = \"hunter!x\"",
    "spare_keys = [\"Zq7hunter9Lw\"]",
    "glm = \"0123456789abcdef0123456789abcdef.hunterabcdEFGH12",
    "bot = \"123456789:AAhunter4k2j5h6g7f8d9s0a1q2w3e4r5t\"",
    "aws = \"hunter9K/K7MDENG4bPxRfiCY8EXAMPLEKEY3q+hunter7x\"",
    "-----BEGIN RSA PRIVATE KEY-----\nhunter\n-----END RSA PRIVATE KEY-----",
];

#[test]
fn planted_credentials_are_masked_in_place() {
    let leaks: Vec<_> = PLANTED.iter().filter(|text| masked(&Document::of(text)).contains("hunter")).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
    for text in PLANTED {
        assert_eq!(masked(&Document::of(text)).lines().count(), text.lines().count(), "{text}");
    }
}

#[test]
fn credentials_are_found_in_prose_too() {
    for text in [
        "curl -s -u bob:hunter https://example.com",
        "curl https://example.com \\\n  --user 'bob:hunter'",
        "mysql -uroot -phunter app",
        "sshpass -p hunter ssh host",
        "数据库密码是hunter22，不要外传",
        "**密码**：hunter22",
        "请用sk-hunter0123456789调用",
        "The admin password is hunter22.",
        "Key: Zq7hunter9Lw",
        "Use 0123456789abcdef0123456789abcdef.hunterabcdEFGH12 for GLM.",
        "Authorization: Basic aHunterx2hunter=",
        "Post to https://hooks.slack.com/services/T01/B01/hunter4k2j5h6g7f8d9s0a1q",
    ] {
        assert!(!mask(text).contains("hunter"), "{text}");
    }
}

#[test]
fn a_copy_is_hidden_only_as_a_whole_word() {
    let source = Document::of("password = \"agent007\"\ntoken = \"agent007x\"");
    assert_eq!(
        mask_text("agent007 agent007x reagent007 agent007y", [&source]),
        "******** ********* reagent007 agent007y"
    );
}

#[test]
fn only_the_credential_is_masked() {
    let shown = |text: &str| masked(&Document::of(text)).to_owned();
    assert_eq!(shown("x = { api_key = \"abc\", model = \"k2\" }"), "x = { api_key = \"***\", model = \"k2\" }");
    assert_eq!(shown("[a.env]\nB = \"abc\"\n[c]\nd = \"e\""), "[a.env]\nB = \"***\"\n[c]\nd = \"e\"");
    assert_eq!(shown("env:\n  B: abc\nname: x"), "env:\n  B: ***\nname: x");
    assert_eq!(shown("api_key = \"abc\nmodel = \"k2\""), "api_key = \"***\nmodel = \"k2\"");
}

#[test]
fn ordinary_settings_are_left_alone() {
    for text in [
        "max_completion_tokens = 4096",
        "max_token = 4096",
        "reasoning_key = \"reasoning_content\"",
        "api_key_env = \"TEAM\"",
        "api_key = \"\"\nmodel = \"k2\"",
        "api_key = \"${TEAM_KEY}\"",
        "model = \"claude-3-5-sonnet-20241022\"",
        "base_url = \"https://example.com:8080/v1/@me?page=2\"",
        "revision = \"0123456789abcdef0123456789abcdef01234567\"",
        "\"system.environment\" = \"\"\"\nYou run on ${os}.\n\"\"\"",
        "system.environment: |\n  You run on ${os}.\n",
        "text = \"\"\"\nToken: the unit in which text is counted.\nKeep the password: it is a secret.\n\"\"\"",
        "SORT_KEY: name\nSECOND_PASS: review\nHOT_KEY: ctrl+shift+k\nJIRA_KEY: PROJ-1234\nteam_key: created_at",
        "password_policy = \"At least 12 characters\"\nstop_token = \"END\"\nauth = \"oauth\"",
        "ENVIRONMENT: |\n  A Linux box.\nPWD: /work/app",
        "text = \"\"\"\n密码：不要告诉任何人。\n令牌 的数量有限\n\"\"\"",
        "file = \"prompts/ReviewerSystemPromptForTheBackend2.md\"",
        "triggers:\n  - auth flow\n",
        "[models.secretary]\nmodel = \"k2\"",
    ] {
        assert_eq!(masked(&Document::of(text)), text);
    }
}

#[test]
fn prose_keeps_its_words_and_code_samples() {
    for text in [
        "Never print a password: ask first. Token: the smallest unit.",
        "Never print a -----BEGIN RSA PRIVATE KEY----- block.\nSay so.",
        "token: required\nsecret: something important",
        "Send `Authorization: Bearer <token>`, or Bearer authentication, or Bearer $TOKEN.",
        "token = os.environ[\"TOKEN\"]; password = user.password; secret = sha256(x)",
        "export OPENAI_API_KEY=\"your-key-here\" or api_key = \"sk-...\"",
        "Basic HTML5/CSS3 knowledge. Call hf_hub_download2, and read npm_config_registry_for_all_the_packages.",
        "docker run -u 1000:1000 -p 8080:80 app; git push -u origin main:main; curl -u user:password; mkdir -p build2024",
        "Send Bearer ACCESS_TOKEN. The password is required. Key: created_at. 密码是必填的，长度为12位。",
        "See 0123456789abcdef0123456789abcdef.json at 20240101:12345678.",
        "createClient({ authToken: process.env.AUTH_TOKEN! })",
        "Basic understanding of sk-learn-pipelines and hf_hub_download helps. 不要泄露 token：它很重要。",
    ] {
        assert_eq!(mask(text), text);
    }
    assert_eq!(mask("Log in with password: hunter22."), "Log in with password: ********.");
}

#[test]
fn a_code_sample_in_a_setting_stays_whole_in_its_value() {
    let sample = "token = config.token\npassword = \"your-password\"\n";
    assert_eq!(mask_text(sample, [&Document::of(&format!("a = '''\n{sample}'''"))]), sample);
}

#[test]
fn a_value_is_masked_by_its_name() {
    assert_eq!(mask_value("deploy_token", "abc"), MASK);
    assert_eq!(mask_value("max_completion_tokens", "4096"), "4096");
}

proptest! {
    #[test]
    fn masking_keeps_every_offset(parts in prop::collection::vec((0..PLANTED.len(), 0..60usize, 0..60usize), 0..6)) {
        let piece = |&(index, from, to): &(usize, usize, usize)| {
            let text = PLANTED[index];
            &text[text.floor_char_boundary(from.min(to) / 4)..text.floor_char_boundary(from.max(to))]
        };
        let text: String = parts.iter().map(piece).collect();
        prop_assert_eq!(masked(&Document::of(&text)).len(), text.len());
    }
}

#[test]
fn one_slip_in_a_well_known_name_leaves_it_a_secret() {
    for name in ["apikey", "password", "authorization", "accesstoken", "authtoken"] {
        for at in 0..name.len() {
            let (before, letter, after) = (&name[..at], &name[at..=at], &name[at + 1..]);
            let (next, rest) = after.split_at(after.len().min(1));
            for slip in [["", "", after], ["x", "", after], ["x", letter, after], [next, letter, rest]] {
                let written = before.to_owned() + &slip.concat();
                assert!(names::secrecy(&written) == names::Secrecy::Sure, "{written}");
            }
        }
    }
}

#[test]
fn a_prompt_keeps_its_pieces_and_loses_only_its_credentials() {
    use crate::agent::{LayerKind, Prompt};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    let text = "db_pass = 'hunter'\r\n\"密码\" = \"口\\u4ee4\"\r\nSORT_KEY = 'name'\r\nbody = '${db_pass}, ${zh}; the hunter sorts by ${SORT_KEY}'";
    std::fs::write(&path, text).unwrap();
    let workspace = crate::Workspace::new(crate::Settings::default());
    let document = workspace.read_path(&path).unwrap();
    let table = crate::syntax::parse(&document, promptls_schemas::Syntax::Toml).table();
    let written = |key: &str| Some(Prompt::written(table.text(key)?.clone(), LayerKind::BUILT_IN.layer()));
    let plain = written("body").unwrap().fill(|name| written(if name == "zh" { "密码" } else { name })).in_part("body");

    let mut masked = plain.clone();
    assert!(mask_prompt(&workspace, &mut masked));
    assert_eq!(masked.text(), "******, ******; the hunter sorts by name");
    let sources =
        |prompt: &Prompt| prompt.pieces().iter().map(|piece| (piece.span(), piece.part.clone())).collect::<Vec<_>>();
    assert_eq!((sources(&masked), masked.tokens()), (sources(&plain), plain.tokens()));
    assert!(!mask_prompt(&workspace, &mut written("SORT_KEY").unwrap()));
}
