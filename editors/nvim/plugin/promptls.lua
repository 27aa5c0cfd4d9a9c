local say = require('promptls.locale').say

-- A server attaches only to buffers with a filetype. The lowest priority leaves any other plugin's choice alone.
vim.filetype.add({
  pattern = {
    ['.*%.j2'] = { 'jinja', { priority = -math.huge } },
    ['.*%.jinja2'] = { 'jinja', { priority = -math.huge } },
  },
})

vim.api.nvim_create_user_command('Promptls', function(command)
  require('promptls').run(command.fargs)
end, {
  desc = say('Explain, preview and inspect the prompts of agents'),
  nargs = '+',
  complete = function(word, line, cursor)
    return require('promptls').complete(word, line:sub(1, cursor))
  end,
})

local group = vim.api.nvim_create_augroup('promptls', {})

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = 'promptls://*',
  callback = function(event)
    require('promptls.view').read(event.buf)
  end,
})

-- Not `on_attach`, which the user's own would replace.
vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'promptls' then
      require('promptls').attach(client, event.buf)
    end
  end,
})
