--- The views' highlight groups. Each links to a standard one, so it follows the colour scheme.

local M = {}

local LAYERS = { 'DiagnosticInfo', 'DiagnosticOk', 'DiagnosticWarn', 'DiagnosticHint' }

function M.define()
  local links = {
    PromptlsCurrent = 'Visual',
    PromptlsDim = 'Comment',
    PromptlsError = 'DiagnosticError',
    PromptlsInserted = 'Underlined',
    PromptlsTitle = 'Title',
    PromptlsWarning = 'DiagnosticWarn',
  }
  for number, link in ipairs(LAYERS) do
    links['PromptlsLayer' .. number] = link
  end
  for group, link in pairs(links) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
end

--- Each layer's group, by its label. Colours go by order of appearance, so that typing does not change them.
---@param pieces promptls.Piece[]
---@return table<string, string>
function M.palette(pieces)
  local groups, count = {}, 0
  for _, piece in ipairs(pieces) do
    if piece.kind == 'written' and not groups[piece.label] then
      groups[piece.label] = 'PromptlsLayer' .. (count % #LAYERS + 1)
      count = count + 1
    end
  end
  return groups
end

return M
