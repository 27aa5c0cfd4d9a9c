//! The table of agents and the table of files.

use std::io::{self, Write};

use promptls_lint::hosts::FileStatus;
use promptls_lint::inspect::{AgentSummary, FileSummary, Inspection};
use promptls_lint::{FileId, Workspace, locale, say};

use super::{size, size_legend};
use crate::args::PageFormat;
use crate::table::{Cell, Table};
use crate::terminal::{BAD, DIM, DOUBTFUL, GOOD, PLACE};

pub fn write(
    out: &mut dyn Write,
    workspace: &Workspace,
    inspection: &Inspection,
    format: PageFormat,
) -> io::Result<()> {
    if !inspection.agents.is_empty() {
        let titles = [
            say!("Host"),
            say!("Agent"),
            say!("Model"),
            say!("Mode"),
            say!("Recipe"),
            say!("Tools"),
            say!("Tokens"),
            say!("File"),
        ];
        let mut table = Table::with_titles(titles);
        for agent in &inspection.agents {
            table.row(agent_row(workspace, agent));
        }
        table.write_as(out, format)?;
        if inspection.agents.iter().any(|agent| agent.has_markers) {
            writeln!(out, "\n{}", size_legend())?;
        }
    }
    if inspection.agents.iter().any(|agent| !agent.refusals.is_empty()) {
        let mut table = Table::with_titles([say!("Agent"), say!("Why it does not start")]);
        for agent in inspection.agents.iter().filter(|agent| !agent.refusals.is_empty()) {
            table.row([Cell::name(BAD, &agent.name), Cell::plain(locale::paragraph(&agent.refusals))]);
        }
        writeln!(out)?;
        table.write_as(out, format)?;
    }
    if !inspection.files.is_empty() {
        let mut table =
            Table::with_titles([say!("Host"), say!("File"), say!("Status"), say!("Tokens"), say!("Reason")]);
        for file in &inspection.files {
            table.row(file_row(workspace, file));
        }
        writeln!(out)?;
        table.write_as(out, format)?;
    }
    Ok(())
}

fn agent_row(workspace: &Workspace, agent: &AgentSummary) -> [Cell; 8] {
    let optional = |value: &Option<String>| match value {
        Some(value) => Cell::name(Default::default(), value),
        None => Cell::styled(DIM, "-"),
    };
    let tokens = match agent.refusals.is_empty() {
        true => Cell::plain(size(agent.tokens, agent.has_markers)),
        false => Cell::styled(BAD, say!("refused")),
    };
    [
        Cell::plain(agent.host.title()),
        Cell::name(Default::default(), &agent.name),
        optional(&agent.model),
        optional(&agent.mode),
        optional(&agent.recipe),
        Cell::plain(agent.tools.len().to_string()).aligned_right(),
        tokens.aligned_right(),
        agent.definition.map_or_else(|| Cell::styled(DIM, say!("built-in")), |span| file_cell(workspace, span.file)),
    ]
}

fn file_row(workspace: &Workspace, file: &FileSummary) -> [Cell; 5] {
    let status = match file.status {
        FileStatus::Loaded => Cell::styled(GOOD, say!("loaded")),
        FileStatus::Shadowed => Cell::styled(DOUBTFUL, say!("shadowed")),
        FileStatus::Dropped => Cell::styled(BAD, say!("dropped")),
        FileStatus::Unread => Cell::styled(DOUBTFUL, say!("unread")),
    };
    let tokens = if file.tokens == 0 { Cell::styled(DIM, "-") } else { Cell::plain(size(file.tokens, false)) };
    [
        Cell::plain(file.host.title()),
        file_cell(workspace, file.file),
        status,
        tokens.aligned_right(),
        Cell::plain(file.reason.as_deref().unwrap_or_default()),
    ]
}

fn file_cell(workspace: &Workspace, file: FileId) -> Cell {
    Cell::name(PLACE, workspace.settings.show(&workspace.document(file).path))
}
