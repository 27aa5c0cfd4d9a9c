--- The `:Promptls` command, and what users may call.

local Source = require('promptls.source')
local context = require('promptls.context')
local paths = require('promptls.paths')
local say = require('promptls.locale').say
local view = require('promptls.view')
local wording = require('promptls.wording')

local M = {}

---@class promptls.Subcommand
---@field run fun(source: promptls.Source, arguments: string[])
---@field complete? fun(source: promptls.Source, word: string): string[]

---@type table<string, promptls.Subcommand>
local subcommands = {
  context = { run = context.change, complete = context.complete },
  explain = {
    run = function(source, arguments)
      require('promptls.view.explain').open(source, arguments[1])
    end,
  },
  inspect = {
    run = function(source)
      view.open({ kind = 'inspect', path = source.client.root_dir or source.path, options = {} })
    end,
  },
  move = require('promptls.move'),
  preview = {
    run = function(source, arguments)
      -- In a preview, only the slot changes: its agent may be one that no file defines.
      local current = view.current()
      local options = current and current.address.kind == 'preview' and vim.deepcopy(current.address.options) or {}
      options.slot = arguments[1]
      view.open({ kind = 'preview', path = source.path, options = options })
    end,
    complete = function(source)
      local preview = source:wait_for('preview')
      return vim.tbl_map(function(slot)
        return slot.name
      end, preview and preview.slots or {})
    end,
  },
}

---@param words string[] The subcommand and its arguments.
function M.run(words)
  local subcommand = subcommands[words[1]]
  if not subcommand then
    local parts = { name = words[1], known = table.concat(vim.fn.sort(vim.tbl_keys(subcommands)), ', ') }
    wording.warn(say('There is no subcommand "{name}". The subcommands are {known}.', parts))
    return
  end
  local source, reason = Source.start(Source.current_path())
  if source then
    subcommand.run(source, vim.list_slice(words, 2))
  else
    wording.warn(reason)
  end
end

---@param word string The word being typed.
---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(word, line)
  local name = line:match('Prom%a*%s+(%S+)%s')
  local subcommand, source = subcommands[name], Source.find(Source.current_path())
  local candidates = name and {} or vim.tbl_keys(subcommands)
  if subcommand and subcommand.complete and source then
    candidates = subcommand.complete(source, word)
  end
  table.sort(candidates)
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, word)
  end, candidates)
end

--- Runs when a server has attached to a buffer.
---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  -- The server may be a restarted one, whose answers the views have not seen.
  view.refresh_all(client.id)

  -- Lenses are switched on for a whole buffer, so those that no host reads are left as the user has them.
  local source = Source.find(paths.of_buffer(buffer))
  if source then
    source:ask('choices', {}, function(choices)
      if choices.ours and vim.api.nvim_buf_is_loaded(buffer) then
        vim.lsp.codelens.enable(true, { bufnr = buffer })
      end
    end, vim.lsp.log.warn)
  end
end

--- The context that the current buffer is answered for, or '' where none is chosen. Cheap enough for a status line.
---@return string
function M.status()
  local current = view.current()
  local client = current and current.client or vim.lsp.get_clients({ name = 'promptls', bufnr = 0 })[1]
  return client and context.describe(client) or ''
end

return M
