--- The agent, model and the rest that a server answers for.

local say = require('promptls.locale').say
local wording = require('promptls.wording')

local M = {}

local KEYS = { 'agent', 'model', 'executor', 'position', 'caller', 'persona' }

--- The list of the server's `choices` that holds each key's values.
local CHOICES = { agent = 'agents', model = 'models', position = 'positions', caller = 'callers', persona = 'personas' }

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
  local choices = source:wait_for('choices')
  return choices and choices[CHOICES[key]] or {}
end

---@param client vim.lsp.Client
---@param changes table<string, string>
function M.apply(client, changes)
  client.settings = vim.tbl_deep_extend('force', client.settings, { promptls = { context = changes } })
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  wording.inform(M.sentence(client))
end

---@param source promptls.Source
---@param key string
local function pick_value(source, key)
  ---@param value string?
  local function on_choice(value)
    if value then
      M.apply(source.client, { [key] = vim.trim(value) })
    end
  end
  if key == 'executor' then
    local prompt = say('Executor (empty for the default):') .. ' '
    vim.ui.input({ prompt = prompt, default = chosen(source.client, key) }, on_choice)
    return
  end
  vim.ui.select(vim.list_extend({ '' }, values(source, key)), {
    prompt = say('promptls context: {key}', { key = key }),
    format_item = function(value)
      return value == '' and say('(default)') or value
    end,
  }, on_choice)
end

---@param source promptls.Source
local function pick(source)
  vim.ui.select(KEYS, {
    prompt = say('promptls context'),
    format_item = function(key)
      return ('%s: %s'):format(key, chosen(source.client, key) or say('(default)'))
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
      local parts = { text = assignment, keys = table.concat(KEYS, ', ') }
      wording.warn(say('Write KEY=VALUE, not "{text}". The keys are {keys}.', parts))
      return
    end
    changes[key] = value
  end
  M.apply(source.client, changes)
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

---@param context table<string, any>
---@return string text As `:Promptls context` takes it.
function M.format(context)
  local parts = {}
  for _, key in ipairs(KEYS) do
    if type(context[key]) == 'string' and context[key] ~= '' then
      table.insert(parts, key .. '=' .. context[key])
    end
  end
  return table.concat(parts, ' ')
end

---@param client vim.lsp.Client
---@return string
function M.describe(client)
  return M.format(vim.tbl_get(client.settings, 'promptls', 'context') or {})
end

---@param client vim.lsp.Client
---@return string
function M.sentence(client)
  local description = M.describe(client)
  if description == '' then
    return say('The context is the default one.')
  end
  return say('The context is {context}.', { context = description })
end

return M
