local program = require('promptls.program')

---@type vim.lsp.Config
return {
  cmd = program.start,
  root_dir = program.root_dir,
  -- The server decides which of these files are ours, and is silent on the rest.
  filetypes = { 'toml', 'yaml', 'markdown', 'jinja', 'text' },
  root_markers = { 'promptls.toml', '.git' },
  settings = { promptls = vim.empty_dict() },
  -- Neovim sends settings only after start-up, too late for the first diagnostics.
  before_init = function(params, config)
    params.initializationOptions = vim.tbl_get(config, 'settings', 'promptls')
  end,
}
