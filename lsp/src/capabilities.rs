//! What the server offers, and what the client can take.

use tower_lsp::lsp_types::*;

use crate::features::{actions, commands};

/// Formatting, folding and the like are left to the TOML, YAML and Markdown servers that share the buffer.
/// Diagnostics are pushed only, since a change in one file alters those of others.
pub fn offered() -> ServerCapabilities {
    let strings = |all: &[&str]| all.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();
    let legend = SemanticTokensLegend {
        token_types: vec![SemanticTokenType::VARIABLE],
        token_modifiers: vec![SemanticTokenModifier::DECLARATION],
    };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let (open_close, change) = (Some(true), Some(TextDocumentSyncKind::INCREMENTAL));
    let work_done_progress_options = WorkDoneProgressOptions::default();
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncOptions { open_close, change, ..Default::default() }.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(strings(&["{", "\"", "'", ".", "/", "["])),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions { resolve_provider: None, work_done_progress_options }),
        rename_provider: Some(OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options })),
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, actions::FIX_ALL]),
            ..Default::default()
        })),
        inlay_hint_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(
            SemanticTokensOptions { legend, full: Some(SemanticTokensFullOptions::Bool(true)), ..Default::default() }
                .into(),
        ),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: strings(&[commands::EXPLAIN, commands::PREVIEW, commands::CHOICES]),
            work_done_progress_options,
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Client {
    pub gives_settings: bool,
    pub takes_snippets: bool,
    pub takes_label_details: bool,
    pub takes_versioned_edits: bool,
    pub creates_files: bool,
    pub refreshes_hints: bool,
    pub refreshes_tokens: bool,
    /// Neovim cannot follow a link in a hover, and wraps the line as if its hidden URL were shown.
    pub follows_links: bool,
}

impl Client {
    pub fn read(capabilities: ClientCapabilities, info: Option<ClientInfo>) -> Client {
        let workspace = capabilities.workspace.unwrap_or_default();
        let edits = workspace.workspace_edit.unwrap_or_default();
        let item = capabilities.text_document.and_then(|text| text.completion?.completion_item).unwrap_or_default();
        Client {
            follows_links: info.is_none_or(|info| info.name != "Neovim"),
            gives_settings: workspace.configuration == Some(true),
            takes_snippets: item.snippet_support == Some(true),
            takes_label_details: item.label_details_support == Some(true),
            takes_versioned_edits: edits.document_changes == Some(true),
            creates_files: edits.resource_operations.is_some_and(|all| all.contains(&ResourceOperationKind::Create)),
            refreshes_hints: workspace.inlay_hint.and_then(|hints| hints.refresh_support) == Some(true),
            refreshes_tokens: workspace.semantic_tokens.and_then(|tokens| tokens.refresh_support) == Some(true),
        }
    }
}
