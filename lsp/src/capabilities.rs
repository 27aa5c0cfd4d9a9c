//! What the server offers.

use tower_lsp::lsp_types::*;

use crate::client::Client;
use crate::features::{actions, commands};

/// Formatting, folding and the like are left to the TOML, YAML and Markdown servers that share the buffer.
/// Diagnostics are pushed only, since a change in one file alters those of others.
pub fn offered(client: &Client) -> ServerCapabilities {
    let strings = |all: &[&str]| all.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    let legend = SemanticTokensLegend {
        token_types: vec![SemanticTokenType::VARIABLE],
        token_modifiers: vec![SemanticTokenModifier::DECLARATION],
    };
    let work_done_progress_options = WorkDoneProgressOptions::default();
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(strings(&["{", "\"", "'", ".", "/", "["])),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions { resolve_provider: None, work_done_progress_options }),
        rename_provider: Some(rename(client)),
        code_action_provider: Some(code_actions(client)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(
            SemanticTokensOptions { legend, full: Some(SemanticTokensFullOptions::Bool(true)), ..Default::default() }
                .into(),
        ),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: strings(commands::ALL),
            work_done_progress_options,
        }),
        workspace: Some(workspace()),
        ..Default::default()
    }
}

/// The protocol allows options only for a client that prepares renames.
fn rename(client: &Client) -> OneOf<bool, RenameOptions> {
    if !client.prepares_renames {
        return OneOf::Left(true);
    }
    OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
}

/// The protocol allows options only for a client that takes literals.
fn code_actions(client: &Client) -> CodeActionProviderCapability {
    if !client.takes_action_literals {
        return true.into();
    }
    let kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, actions::FIX_ALL];
    CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() }.into()
}

fn workspace() -> WorkspaceServerCapabilities {
    // A file of any name can be a prompt's text.
    let pattern = FileOperationPattern { glob: "**/*".to_owned(), ..Default::default() };
    let filters = vec![FileOperationFilter { scheme: Some("file".to_owned()), pattern }];
    WorkspaceServerCapabilities {
        workspace_folders: Some(WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        }),
        file_operations: Some(WorkspaceFileOperationsServerCapabilities {
            will_rename: Some(FileOperationRegistrationOptions { filters }),
            ..Default::default()
        }),
    }
}
