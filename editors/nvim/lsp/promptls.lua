local program = require('promptls.program')

---@type vim.lsp.Config
return {
  cmd = program.start,
  root_dir = program.root_dir,
  -- The server decides which of these files are ours, and is silent on the rest.
  filetypes = { 'toml', 'yaml', 'markdown', 'jinja', 'text', 'json' },
  root_markers = { 'promptls.toml', '.git' },
  settings = { promptls = vim.empty_dict() },
  capabilities = {
    experimental = { promptls = true },
    workspace = { fileOperations = { willRename = true } },
  },
  before_init = function(params, config)
    params.locale = require('promptls.locale').tag()
    -- Neovim sends settings only after start-up, too late for the first diagnostics.
    params.initializationOptions = vim.tbl_get(config, 'settings', 'promptls')
  end,
  handlers = {
    ['promptls/changed'] = function(_, _, call)
      require('promptls.view').refresh_all(call.client_id)
    end,
    ['promptls/contextRenamed'] = function(_, renamed, call)
      local client = assert(vim.lsp.get_client_by_id(call.client_id))
      require('promptls.context').apply(client, { [renamed.key] = renamed.to })
    end,
  },
  commands = {
    ['promptls.showPrompt'] = function(command)
      local target = assert(command.arguments)[1] --[[@as { uri: string }]]
      local path = require('promptls.paths').of_uri(target.uri)
      require('promptls.view').open({ kind = 'preview', path = path, options = {} })
    end,
    ['editor.action.triggerSuggest'] = function()
      -- A completion plugin has a menu of its own, which Neovim's would cover.
      local is_from_neovim = vim.tbl_get(vim.v.completed_item, 'user_data', 'nvim', 'lsp') ~= nil
      if is_from_neovim then
        vim.api.nvim_feedkeys(vim.keycode('<C-x><C-o>'), 'in', false)
      end
    end,
  },
}
