--- The language of messages. English is written where it is said, and is the key to its translation.

local M = {}

--- The `locale` setting, else Neovim's language, as a tag such as `zh-CN`.
---@return string
function M.tag()
  local chosen = vim.tbl_get(vim.lsp.config.promptls or {}, 'settings', 'promptls', 'locale')
  local name = (type(chosen) == 'string' and chosen ~= '') and chosen or vim.v.lang
  local tag = name:gsub('[.@].*', ''):gsub('_', '-')
  return (tag == '' or tag == 'C' or tag == 'POSIX') and 'en' or tag
end

--- Translates a whole sentence or label, and fills in its `{parts}`.
---@param english string
---@param parts? table<string, string|integer>
---@return string
function M.say(english, parts)
  local text = english
  if M.tag():lower():match('^%a+') == 'zh' then
    text = require('promptls.locales.zh_cn')[english] or english
  end
  return (text:gsub('{(%w+)}', parts or {}))
end

return M
