--- `:checkhealth promptls`

local Source = require('promptls.source')
local context = require('promptls.context')
local paths = require('promptls.paths')
local program = require('promptls.program')
local say = require('promptls.locale').say

local M = {}

local VERSION_TIMEOUT_MS = 5000

local function check_program()
  local command = assert(vim.lsp.config.promptls).cmd
  if command == program.start then
    command = { program.find(program.root_of(vim.fn.getcwd())) }
  elseif type(command) ~= 'table' then
    vim.health.info(say('`cmd` is a function, so the program is not checked'))
    return
  end
  local path = vim.fn.exepath(command[1])
  if path == '' then
    local example = "vim.lsp.config('promptls', { cmd = { '/path/to/promptls', 'server' } })"
    vim.health.error(say('`{program}` is not an executable program', { program = command[1] }), {
      say('Run `cargo install --locked --path .` in a checkout of promptls.'),
      say('Or name the program: {example}', { example = example }),
    })
    return
  end
  local run = vim.system({ path, '--version' }, { text = true }):wait(VERSION_TIMEOUT_MS)
  if run.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(run.stdout), path))
  else
    local parts = { program = path, reason = vim.trim(run.stderr or '') }
    vim.health.error(say('`{program} --version` failed: {reason}', parts), say('Install it again.'))
  end
end

---@param client vim.lsp.Client
local function check_client(client)
  if client.root_dir then
    vim.health.start(say('Server for {folder}', { folder = client.root_dir }))
  else
    vim.health.start(say('Server for files outside any project'))
  end
  vim.health.info(context.sentence(client))
  for buffer in vim.spairs(client.attached_buffers) do
    local source = Source.find(paths.of_buffer(buffer))
    local choices = source and source:wait_for('choices')
    local parts =
      { file = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ':~:.'), log = vim.lsp.log.get_filename() }
    if not choices then
      vim.health.warn(say('The server did not answer for {file}', parts), say('See {log}', parts))
    elseif choices.ours then
      vim.health.ok(say('{file} is checked', parts))
    else
      vim.health.info(say('{file} is left alone: no host reads it', parts))
    end
  end
end

function M.check()
  vim.health.start(say('Set-up'))
  if vim.fn.has('nvim-0.12') == 0 then
    vim.health.warn(say('promptls is tested with Neovim 0.12'), say('Upgrade Neovim if anything below fails.'))
  end
  check_program()
  if vim.lsp.is_enabled('promptls') then
    vim.health.ok(say('The server is enabled'))
  else
    vim.health.warn(say('The server is not enabled'), say("Add vim.lsp.enable('promptls') to init.lua."))
  end
  vim.iter(vim.lsp.get_clients({ name = 'promptls' })):each(check_client)
end

return M
