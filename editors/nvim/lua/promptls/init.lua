--- The `:Promptls` command.

local Source = require('promptls.source')
local context = require('promptls.context')
local view = require('promptls.view')

local M = {}

---@class promptls.Subcommand
---@field run fun(source: promptls.Source, arguments: string[])
---@field complete? fun(source: promptls.Source, word: string): string[]

---@type table<string, promptls.Subcommand>
local subcommands = {
  context = { run = context.change, complete = context.complete },
  explain = {
    run = function(source, arguments)
      view.explain(source, arguments[1])
    end,
  },
  preview = {
    run = function(source, arguments)
      view.preview(source, arguments[1])
    end,
    complete = function()
      return { 'anchor', 'steering', 'system' }
    end,
  },
}

---@param words string[] The subcommand and its arguments.
function M.run(words)
  local subcommand, source = subcommands[words[1]], Source.current()
  if not subcommand then
    Source.warn(('There is no subcommand "%s". Use explain, preview or context.'):format(words[1]))
  elseif not source then
    Source.warn('The server is not attached to this buffer. Run :checkhealth promptls.')
  else
    subcommand.run(source, vim.list_slice(words, 2))
  end
end

---@param word string The word being typed.
---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(word, line)
  local name = line:match('Prom%a*%s+(%S+)%s')
  local subcommand, source = subcommands[name], Source.current()
  local candidates = name and {} or vim.tbl_keys(subcommands)
  if subcommand and subcommand.complete and source then
    candidates = subcommand.complete(source, word)
  end
  table.sort(candidates)
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, word)
  end, candidates)
end

--- The context that the current buffer is answered for, or '' where none is chosen. Cheap enough for a status line.
---@return string
function M.status()
  local source = Source.current()
  return source and context.describe(source.client) or ''
end

return M
