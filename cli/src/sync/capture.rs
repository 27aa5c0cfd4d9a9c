//! Has a Kimi host send one conversation to the mock model.

use miette::{Result, miette};
use promptls_lint::agent::{Content, Prompt};
use promptls_lint::{Host, say};

use super::mock::{MockModel, Request};
use super::{Program, Scratch};

pub struct Setup<'a> {
    pub host: Host,
    pub arguments: &'a [&'a str],
    /// Those of the model, such as `image_in`.
    pub capabilities: &'a [&'a str],
    pub has_search: bool,
    /// Top-level keys of `config.toml`.
    pub more_config: &'a str,
    /// The subagent that the model's first answer launches.
    pub subagent: Option<&'a str>,
}

/// The requests in order, of which there is at least one. Every address that the host knows is the mock's.
pub fn capture(program: &Program, scratch: &Scratch, setup: &Setup) -> Result<Vec<Request>> {
    let mock = MockModel::start(setup.subagent)?;
    let url = mock.url();
    let variables = [
        ("KIMI_CODE_BASE_URL", url.as_str()),
        ("KIMI_CODE_OAUTH_HOST", url.as_str()),
        ("KIMI_DISABLE_TELEMETRY", "1"),
        ("KIMI_CLI_NO_AUTO_UPDATE", "1"),
        ("KIMI_CODE_NO_AUTO_UPDATE", "1"),
        ("KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START", "0"),
    ];
    let written = scratch.write(&scratch.home.join(setup.host.folder()).join("config.toml"), &config(setup, &url));
    let outcome = written.and_then(|()| program.run(scratch, setup.arguments, &variables));
    let requests = mock.finish();
    outcome?;
    if requests.is_empty() {
        return Err(miette!(say!("{command} sent no request to the model.", command = program.shown(setup.arguments))));
    }
    Ok(requests)
}

fn config(setup: &Setup, url: &str) -> String {
    let endpoint = format!("base_url = \"{url}\"\napi_key = \"unused\"\n");
    let capabilities = serde_json::json!(setup.capabilities);
    let mut text = format!(
        "telemetry = false\ndefault_model = \"mock\"\n{}\n[providers.mock]\ntype = \"kimi\"\n{endpoint}\n\
         [models.mock]\nprovider = \"mock\"\nmodel = \"mock\"\nmax_context_size = 262144\ncapabilities = {capabilities}\n",
        setup.more_config
    );
    if setup.has_search {
        text += &format!("\n[services.moonshot_search]\n{endpoint}");
    }
    text
}

/// Whether `prompt` is the text that was `sent`, where each marker stands for the rest of a line or less.
pub fn agrees(prompt: &Prompt, sent: &str) -> bool {
    let mut rest = sent;
    for (index, pieces) in
        prompt.pieces().split_inclusive(|piece| matches!(piece.content, Content::Marker(_))).enumerate()
    {
        let known: String = pieces.iter().filter(|piece| piece.size() > 0).map(|piece| piece.text()).collect();
        let skipped = if index == 0 { Some(0) } else { rest.find(&known) };
        match skipped.and_then(|length| rest.split_at_checked(length)) {
            Some((value, after)) if !value.contains('\n') && after.starts_with(&known) => rest = &after[known.len()..],
            _ => return false,
        }
    }
    rest.is_empty()
}

#[cfg(test)]
mod tests {
    use promptls_lint::agent::LayerKind;

    use super::*;

    #[test]
    fn a_marker_matches_a_value_and_nothing_else_may_differ() {
        let pieces =
            [Prompt::built_in("It is "), Prompt::marker("now", LayerKind::RUN_TIME), Prompt::built_in(".\nGo.")];
        let prompt = Prompt::join(pieces, "");
        assert!(agrees(&prompt, "It is 12:00.\nGo."));
        for other in ["It is 12:00.\nGo. ", "So. It is 12:00.\nGo.", "It is 12:00\nand more.\nGo.", ""] {
            assert!(!agrees(&prompt, other), "{other}");
        }
    }
}
