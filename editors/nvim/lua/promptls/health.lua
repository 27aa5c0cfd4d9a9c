--- `:checkhealth promptls`

local Source = require('promptls.source')
local context = require('promptls.context')
local program = require('promptls.program')

local M = {}

local VERSION_TIMEOUT_MS = 5000

local function check_program()
  local config = assert(vim.lsp.config.promptls)
  local command = config.cmd
  if command == program.start then
    command = { program.find(vim.fs.root(vim.fn.getcwd(), config.root_markers)) }
  elseif type(command) ~= 'table' then
    vim.health.info('`cmd` is a function, so the program is not checked')
    return
  end
  local path = vim.fn.exepath(command[1])
  if path == '' then
    vim.health.error(('`%s` is not an executable program'):format(command[1]), {
      'Run `cargo install --locked --path .` in a checkout of promptls,',
      "or name the program: vim.lsp.config('promptls', { cmd = { '/path/to/promptls', 'server' } })",
    })
    return
  end
  local run = vim.system({ path, '--version' }, { text = true }):wait(VERSION_TIMEOUT_MS)
  if run.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(run.stdout), path))
  else
    vim.health.error(('`%s --version` failed: %s'):format(path, vim.trim(run.stderr or '')), 'Install it again.')
  end
end

---@param client vim.lsp.Client
local function check_client(client)
  vim.health.start('Server for ' .. (client.root_dir or 'files outside any project'))
  local description = context.describe(client)
  vim.health.info('Context: ' .. (description == '' and 'default' or description))
  for buffer in vim.spairs(client.attached_buffers) do
    local source = Source.of(buffer)
    local choices = source and source:choices()
    local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ':~:.')
    if not choices then
      vim.health.warn(name .. ': the server did not answer', 'See ' .. vim.lsp.log.get_filename())
    elseif choices.ours then
      vim.health.ok(name .. ' is checked')
    else
      vim.health.info(name .. ' is left alone: no host reads it')
    end
  end
end

function M.check()
  vim.health.start('Set-up')
  if vim.fn.has('nvim-0.12') == 0 then
    vim.health.warn('promptls is tested with Neovim 0.12', 'Upgrade Neovim if anything below fails.')
  end
  check_program()
  if vim.lsp.is_enabled('promptls') then
    vim.health.ok('The server is enabled')
  else
    vim.health.warn('The server is not enabled', "Add vim.lsp.enable('promptls') to init.lua.")
  end
  vim.iter(vim.lsp.get_clients({ name = 'promptls' })):each(check_client)
end

return M
