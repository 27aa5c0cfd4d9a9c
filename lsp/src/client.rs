//! What the client can take. It is read from plain JSON, since the protocol asks servers to pass over values that
//! they do not know, and lsp-types refuses them.

use serde_json::Value;
use tower_lsp::lsp_types::MarkupKind;

#[derive(Clone, Default)]
pub struct Client {
    pub gives_settings: bool,
    pub hover_is_markdown: bool,
    /// Neovim cannot follow a link in a hover, and wraps the line as if its hidden URL were shown.
    pub follows_links: bool,
    pub documentation_is_markdown: bool,
    pub takes_snippets: bool,
    pub takes_label_details: bool,
    /// Whether it knows the kinds that the protocol's first version lacks.
    pub takes_all_completion_kinds: bool,
    pub takes_all_document_symbol_kinds: bool,
    pub takes_all_workspace_symbol_kinds: bool,
    pub takes_related_information: bool,
    pub takes_diagnostic_versions: bool,
    pub diagnostic_tags: Vec<Value>,
    pub takes_action_literals: bool,
    pub takes_preferred_actions: bool,
    pub prepares_renames: bool,
    pub applies_edits: bool,
    pub takes_versioned_edits: bool,
    pub creates_files: bool,
    pub moves_files: bool,
    pub refreshes_hints: bool,
    pub refreshes_tokens: bool,
    pub refreshes_lenses: bool,
    /// It has the commands of our own plugins, and takes the notifications that start with `promptls/`.
    pub is_plugin: bool,
    /// It has the command that opens the list of completions.
    pub reopens_completions: bool,
}

impl Client {
    /// `params` are those of `initialize`.
    pub fn read(params: &Value) -> Client {
        let capabilities = &params["capabilities"];
        let (text, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let (item, diagnostics) = (&text["completion"]["completionItem"], &text["publishDiagnostics"]);
        let edits = &workspace["workspaceEdit"];
        // Neovim declares these without `documentChanges`, and the protocol takes either for that form of edit.
        let does_operation = |name: &str| list(&edits["resourceOperations"]).contains(&name.into());
        let is_neovim = params["clientInfo"]["name"] == "Neovim";
        let is_plugin = capabilities["experimental"]["promptls"] == true;
        let hover_is_markdown = preferred_format(&text["hover"]["contentFormat"]) == MarkupKind::Markdown;
        Client {
            gives_settings: workspace["configuration"] == true,
            hover_is_markdown,
            follows_links: hover_is_markdown && !is_neovim,
            documentation_is_markdown: preferred_format(&item["documentationFormat"]) == MarkupKind::Markdown,
            takes_snippets: item["snippetSupport"] == true,
            takes_label_details: item["labelDetailsSupport"] == true,
            takes_all_completion_kinds: text["completion"]["completionItemKind"]["valueSet"].is_array(),
            takes_all_document_symbol_kinds: text["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
            takes_all_workspace_symbol_kinds: workspace["symbol"]["symbolKind"]["valueSet"].is_array(),
            takes_related_information: diagnostics["relatedInformation"] == true,
            takes_diagnostic_versions: diagnostics["versionSupport"] == true,
            diagnostic_tags: list(&diagnostics["tagSupport"]["valueSet"]).to_vec(),
            takes_action_literals: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            takes_preferred_actions: text["codeAction"]["isPreferredSupport"] == true,
            prepares_renames: text["rename"]["prepareSupport"] == true,
            applies_edits: workspace["applyEdit"] == true,
            takes_versioned_edits: edits["documentChanges"] == true,
            creates_files: does_operation("create"),
            moves_files: does_operation("rename"),
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            refreshes_tokens: workspace["semanticTokens"]["refreshSupport"] == true,
            refreshes_lenses: workspace["codeLens"]["refreshSupport"] == true,
            is_plugin,
            reopens_completions: is_plugin || !is_neovim,
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The first of the client's formats that we can write.
fn preferred_format(formats: &Value) -> MarkupKind {
    let known = list(formats).iter().find_map(|format| serde_json::from_value(format.clone()).ok());
    known.unwrap_or(MarkupKind::PlainText)
}
