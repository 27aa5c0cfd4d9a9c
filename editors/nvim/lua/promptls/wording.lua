--- What several parts of the plugin say alike.

local say = require('promptls.locale').say

local M = {}

---@param message string
function M.warn(message)
  vim.notify('promptls: ' .. message, vim.log.levels.WARN)
end

---@param message string
function M.inform(message)
  vim.notify('promptls: ' .. message)
end

---@param tokens integer
---@return string
function M.estimate(tokens)
  local grouped = tostring(tokens):reverse():gsub('%d%d%d', '%0,'):reverse()
  return '≈' .. grouped:gsub('^,', '')
end

---@param tokens integer
---@param is_partial? boolean Whether markers stand for some of the text.
---@return string
function M.size(tokens, is_partial)
  if is_partial then
    return say('{count} tokens, plus built-in text', { count = M.estimate(tokens) })
  end
  return say('{count} tokens', { count = M.estimate(tokens) })
end

return M
