--- The agent, model, executor and position that a server answers for.

local Source = require('promptls.source')

local M = {}

local KEYS = { 'agent', 'model', 'executor', 'position' }

---@param client vim.lsp.Client
---@param key string
---@return string? value Nothing where the host's default applies.
local function chosen(client, key)
  local value = vim.tbl_get(client.settings, 'promptls', 'context', key)
  return type(value) == 'string' and value ~= '' and value or nil
end

---@param source promptls.Source
---@param key string
---@return string[]
local function values(source, key)
  local choices = source:choices() or {}
  return ({ agent = choices.agents, model = choices.models, position = choices.positions })[key] or {}
end

---@param client vim.lsp.Client
---@param changes table<string, string>
local function apply(client, changes)
  client.settings = vim.tbl_deep_extend('force', client.settings, { promptls = { context = changes } })
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  local description = M.describe(client)
  vim.notify('promptls: ' .. (description == '' and 'default context' or description))
end

---@param source promptls.Source
---@param key string
local function pick_value(source, key)
  ---@param value string?
  local function on_choice(value)
    if value then
      apply(source.client, { [key] = vim.trim(value) })
    end
  end
  if key == 'executor' then
    vim.ui.input({ prompt = 'Executor (empty for the default): ', default = chosen(source.client, key) }, on_choice)
    return
  end
  vim.ui.select(vim.list_extend({ '' }, values(source, key)), {
    prompt = 'promptls ' .. key,
    format_item = function(value)
      return value == '' and '(default)' or value
    end,
  }, on_choice)
end

---@param source promptls.Source
local function pick(source)
  vim.ui.select(KEYS, {
    prompt = 'promptls context',
    format_item = function(key)
      return ('%s: %s'):format(key, chosen(source.client, key) or '(default)')
    end,
  }, function(key)
    if key then
      pick_value(source, key)
    end
  end)
end

---@param source promptls.Source
---@param assignments string[] Each is `key=value`. With none, the user is asked.
function M.change(source, assignments)
  if #assignments == 0 then
    pick(source)
    return
  end
  local changes = {}
  for _, assignment in ipairs(assignments) do
    local key, value = assignment:match('^(%a+)=(.*)$')
    if not vim.list_contains(KEYS, key) then
      Source.warn(('Write KEY=VALUE, not "%s". The keys are %s.'):format(assignment, table.concat(KEYS, ', ')))
      return
    end
    changes[key] = value
  end
  apply(source.client, changes)
end

---@param source promptls.Source
---@param word string
---@return string[]
function M.complete(source, word)
  local key = word:match('^(%a+)=')
  return vim.tbl_map(function(candidate)
    return key and ('%s=%s'):format(key, vim.fn.escape(candidate, ' \\')) or candidate .. '='
  end, key and values(source, key) or KEYS)
end

---@param client vim.lsp.Client
---@return string
function M.describe(client)
  local parts = {}
  for _, key in ipairs(KEYS) do
    local value = chosen(client, key)
    parts[#parts + 1] = value and ('%s=%s'):format(key, value)
  end
  return table.concat(parts, ' ')
end

return M
