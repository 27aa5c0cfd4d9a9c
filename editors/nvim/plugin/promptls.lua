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
  desc = 'Explain a field, preview a prompt, or choose the context',
  nargs = '+',
  complete = function(word, line, cursor)
    return require('promptls').complete(word, line:sub(1, cursor))
  end,
})
