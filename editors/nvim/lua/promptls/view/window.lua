--- Where views and their sources open.

local M = {}

local FOLDS = "v:lua.require'promptls.view'.fold_level()"
local FOLD_TITLE = "v:lua.require'promptls.view'.fold_title()"

--- The window of this tab page that holds a view of that kind, else a new one. The cursor stays where it is.
---@param buffer integer
---@param kind string
---@param side 'right'|'below'
function M.show(buffer, kind, side)
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local name = vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window))
    if vim.startswith(name, ('promptls://%s/'):format(kind)) then
      vim.api.nvim_win_set_buf(window, buffer)
      return
    end
  end
  vim.api.nvim_open_win(buffer, false, { split = side, win = -1 })
end

--- Sets the options of the current window, for as long as it shows the view.
---@param own table<string, any> The options that this kind of view adds.
function M.set_options(own)
  local common = {
    breakindent = true,
    foldexpr = FOLDS,
    foldlevel = 1,
    foldmethod = 'expr',
    foldtext = FOLD_TITLE,
    linebreak = true,
    list = false,
    number = false,
    relativenumber = false,
    signcolumn = 'no',
    spell = false,
    wrap = true,
  }
  for name, value in pairs(vim.tbl_extend('force', common, own)) do
    vim.wo[0][0][name] = value
  end
end

--- Opens a source without covering a view: in the previous window, or another that holds a file, or a new one.
---@param location lsp.Location
function M.open_source(location)
  local candidates = { vim.fn.win_getid(vim.fn.winnr('#')), unpack(vim.api.nvim_tabpage_list_wins(0)) }
  local window = vim.iter(candidates):find(function(candidate)
    return candidate ~= 0 and vim.bo[vim.api.nvim_win_get_buf(candidate)].buftype == ''
  end)
  vim.api.nvim_set_current_win(window or vim.api.nvim_open_win(0, false, { split = 'left', win = -1 }))
  vim.lsp.util.show_document(location, 'utf-16', { focus = true })
end

---@param uri string
---@param position? lsp.Position By default, the file's start.
---@return lsp.Location
function M.location(uri, position)
  position = position or { line = 0, character = 0 }
  return { uri = uri, range = { start = position, ['end'] = position } }
end

return M
