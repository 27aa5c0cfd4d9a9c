--- A view's buffer name, such as `promptls://preview//a/reviewer.md?slot=steering`.
--- It says all that the view needs, so `:edit` and a session can bring the view back.

local M = {}

---@class promptls.Address
---@field kind 'explain'|'inspect'|'preview'
---@field path string
---@field options table<string, string>

---@param character string
---@return string
local function encode(character)
  return ('%%%02X'):format(character:byte())
end

---@param address promptls.Address
---@return string
function M.format(address)
  local options = {}
  for key, value in vim.spairs(address.options) do
    table.insert(options, key .. '=' .. value:gsub('[%%?&\\%c]', encode))
  end
  local query = #options > 0 and '?' .. table.concat(options, '&') or ''
  return ('promptls://%s/%s%s'):format(address.kind, address.path:gsub('[%%?]', encode), query)
end

---@param name string
---@return promptls.Address?
function M.parse(name)
  local kind, path, query = name:match('^promptls://(%l+)/([^?]+)%??(.*)$')
  if not vim.list_contains({ 'explain', 'inspect', 'preview' }, kind) then
    return nil
  end
  local options = {}
  for key, value in query:gmatch('(%l+)=([^&]*)') do
    options[key] = vim.uri_decode(value)
  end
  return { kind = kind, path = vim.uri_decode(path), options = options }
end

return M
