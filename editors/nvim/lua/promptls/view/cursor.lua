--- Highlights, in a preview, the pieces that are written where the user's cursor is.

local paths = require('promptls.paths')

local M = {}

local namespace = vim.api.nvim_create_namespace('promptls.cursor')

---@param range lsp.Range Known to include the cursor's line.
---@param cursor lsp.Position
---@return boolean
local function contains(range, cursor)
  local starts_before = range.start.line < cursor.line or range.start.character <= cursor.character
  local ends_after = range['end'].line > cursor.line or range['end'].character > cursor.character
  return starts_before and ends_after
end

--- The chunks whose pieces are written at the cursor or, if there are none, on its line.
---@param page promptls.Page
---@return { line: integer, chunk: promptls.PlacedChunk }[]
local function chunks_at_cursor(page)
  local file = paths.of_buffer(0)
  local cursor = vim.lsp.util.make_position_params(0, 'utf-16').position
  local at_cursor, on_line = {}, {}
  for line, chunks in ipairs(page.chunks) do
    for _, chunk in ipairs(chunks) do
      local range = chunk.piece and chunk.piece.range
      local is_on_line = range and range.start.line <= cursor.line and cursor.line <= range['end'].line
      if range and is_on_line and paths.of_uri(chunk.piece.uri) == file then
        table.insert(on_line, { line = line, chunk = chunk })
        if contains(range, cursor) then
          table.insert(at_cursor, { line = line, chunk = chunk })
        end
      end
    end
  end
  return #at_cursor > 0 and at_cursor or on_line
end

---@param window integer
---@param first integer
---@param last integer
local function reveal(window, first, last)
  if last < vim.fn.line('w0', window) or first > vim.fn.line('w$', window) then
    vim.api.nvim_win_set_cursor(window, { first, 0 })
  end
end

---@param view promptls.View
---@param scrolls boolean Whether to bring the pieces into view.
function M.highlight(view, scrolls)
  vim.api.nvim_buf_clear_namespace(view.buffer, namespace, 0, -1)
  if vim.bo.buftype ~= '' then
    return
  end
  local found = chunks_at_cursor(view.page)
  for _, place in ipairs(found) do
    local options = { end_col = place.chunk.to, hl_group = 'PromptlsCurrent', strict = false }
    vim.api.nvim_buf_set_extmark(view.buffer, namespace, place.line - 1, place.chunk.from, options)
  end
  local window = vim.fn.bufwinid(view.buffer)
  if scrolls and #found > 0 and window ~= -1 then
    reveal(window, found[1].line, found[#found].line)
  end
end

--- Keeps the highlight current for as long as the view exists.
---@param view promptls.View
function M.follow(view)
  local group = vim.api.nvim_create_augroup('promptls.cursor.' .. view.buffer, {})
  vim.api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'BufEnter' }, {
    group = group,
    callback = function()
      if vim.api.nvim_buf_is_loaded(view.buffer) then
        M.highlight(view, true)
      else
        vim.api.nvim_del_augroup_by_id(group)
      end
    end,
  })
end

return M
