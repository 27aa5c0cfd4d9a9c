--- What a view shows: its lines, their colours, and what their parts lead to.
---@class promptls.Page
---@field lines string[]
---@field marks { row: integer, column: integer, options: vim.api.keyset.set_extmark }[] Rows count from 0.
---@field chunks table<integer, promptls.PlacedChunk[]> By line number.
---@field folds table<integer, string> The 'foldexpr' of each line that is in a fold, by line number.
---@field fold_titles table<integer, string> By the number of a fold's first line.
local Page = {}
Page.__index = Page

---@class promptls.Chunk
---@field [1] string The text.
---@field [2]? string|string[] Its highlight groups.
---@field location? lsp.Location What `<CR>` and `gd` open.
---@field action? fun() What `<CR>` does instead.
---@field piece? promptls.Piece The piece of a prompt that the text belongs to.

---@class promptls.PlacedChunk: promptls.Chunk
---@field from integer Its first byte on the line, from 0.
---@field to integer The byte after its last.

local namespace = vim.api.nvim_create_namespace('promptls.page')

---@return promptls.Page
function Page.new()
  return setmetatable({ lines = {}, marks = {}, chunks = {}, folds = {}, fold_titles = {} }, Page)
end

--- Adds a line.
---@param chunks promptls.Chunk[]
function Page:add(chunks)
  local line, placed = '', {}
  for _, chunk in ipairs(chunks) do
    local from = #line
    line = line .. chunk[1]:gsub('\n', ' ')
    table.insert(placed, vim.tbl_extend('error', chunk, { from = from, to = #line }))
    if chunk[2] then
      table.insert(self.marks, { row = #self.lines, column = from, options = { end_col = #line, hl_group = chunk[2] } })
    end
  end
  table.insert(self.lines, line)
  self.chunks[#self.lines] = placed
end

--- Puts a label above the next line. It is no part of the buffer, so it is not yanked or searched.
---@param label [string, string][]
function Page:label_next_line(label)
  local options = { virt_lines = { label }, virt_lines_above = true }
  table.insert(self.marks, { row = #self.lines, column = 0, options = options })
end

--- The chunk that leads somewhere at this place, else the line's first that does.
---@param line integer
---@param column integer
---@return promptls.Chunk?
function Page:link_at(line, column)
  local first
  for _, chunk in ipairs(self.chunks[line] or {}) do
    if chunk.location or chunk.action then
      if chunk.from <= column and column < chunk.to then
        return chunk
      end
      first = first or chunk
    end
  end
  return first
end

--- Replaces only the lines that differ, which keeps the cursor, the scroll and the folds.
---@param buffer integer
function Page:draw(buffer)
  local old, new = vim.api.nvim_buf_get_lines(buffer, 0, -1, false), self.lines
  local hunks = vim.text.diff(table.concat(old, '\n') .. '\n', table.concat(new, '\n') .. '\n', {
    result_type = 'indices',
  }) --[[@as integer[][] ]]
  vim.bo[buffer].modifiable = true
  for hunk in vim.iter(hunks):rev() do
    local old_start, old_count, new_start, new_count = unpack(hunk)
    -- An insertion names the line before it.
    local first = old_count == 0 and old_start or old_start - 1
    local lines = vim.list_slice(new, new_start, new_start + new_count - 1)
    vim.api.nvim_buf_set_lines(buffer, first, first + old_count, false, lines)
  end
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].modified = false

  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, mark in ipairs(self.marks) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, mark.row, mark.column, mark.options)
  end
end

return Page
