//! What an entry of a tool list stands for.

use promptls_schemas::kimi_cli::tools::{self, PREFIX, Tool};

use crate::suggest::nearest;

#[derive(Clone, Copy, Debug)]
pub struct MeantTool {
    pub tool: &'static Tool,
    pub is_certain: bool,
}

/// Whether `path` is well formed and names Python code from outside the host, which we cannot judge.
pub fn is_custom(path: &str) -> bool {
    let Some((module, class)) = path.rsplit_once(':') else { return false };
    let is_module = !module.is_empty() && !module.starts_with('.') && !module.contains([' ', '/', ':']);
    let is_own = module.replace('-', "_").split('.').next() == Some("kimi_cli");
    is_module && !is_own && !class.is_empty()
}

/// The built-in tool that a path, which may be faulty, stands for.
pub fn meant_tool(path: &str) -> Option<MeantTool> {
    if let Some(removed) = tools::find_removed(path) {
        let tool = tools::find(&format!("{PREFIX}{}", removed.replacement?))?;
        return Some(MeantTool { tool, is_certain: removed.is_renamed });
    }
    let class = path.rsplit([':', '：', '.']).next()?.trim();
    if let Some(tool) = tools::find(path).or_else(|| tools::named(class)) {
        return Some(MeantTool { tool, is_certain: true });
    }
    let successor = if class == "Task" { tools::AGENT } else { class };
    if let Some(tool) = tools::offered().iter().find(|tool| tool.successor == Some(successor)) {
        return Some(MeantTool { tool, is_certain: false });
    }
    let near = nearest(class, tools::offered().iter().map(Tool::class))?;
    Some(MeantTool { tool: tools::named(&near.name)?, is_certain: near.is_certain })
}
