--- The view of which value of a name wins, and why.

local Page = require('promptls.view.page')
local paths = require('promptls.paths')
local views = require('promptls.view')
local windows = require('promptls.view.window')
local wording = require('promptls.wording')

local M = {
  filetype = 'markdown',
  side = 'right',
  window_options = { conceallevel = 2, concealcursor = 'nc' },
  pause_ms = 0,
}

local namespace = vim.api.nvim_create_namespace('promptls.explain')

--- Explains `name`, else the name at the cursor, else every overridden field.
---@param source promptls.Source
---@param name string?
function M.open(source, name)
  local window = vim.fn.bufwinid(paths.loaded_buffer(source.path) or -1)
  local position = window ~= -1 and vim.lsp.util.make_position_params(window, 'utf-16').position or nil
  source:ask('explain', { name = name, position = position }, function(answer)
    local options = { name = answer.name }
    if answer.name and position then
      options.line, options.character = tostring(position.line), tostring(position.character)
    end
    views.show({ kind = 'explain', path = source.path, options = options })
  end, wording.warn)
end

---@param buffer integer
---@param line integer From 0.
---@return string
local function line_text(buffer, line)
  return vim.api.nvim_buf_get_lines(buffer, line, line + 1, false)[1] or ''
end

--- The place implies a context, so while its file is loaded a mark keeps it on the same text through edits.
---@param view promptls.View
---@param position lsp.Position Where the place last was.
---@return lsp.Position
local function follow_edits(view, position)
  local buffer = paths.loaded_buffer(view.address.path)
  if not buffer then
    return position
  end
  if view.place and view.place.buffer == buffer then
    local line, byte = unpack(vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, view.place.mark, {}))
    if line and line < vim.api.nvim_buf_line_count(buffer) then
      return { line = line, character = vim.str_utfindex(line_text(buffer, line), 'utf-16', byte, false) }
    end
  end
  local byte = vim.str_byteindex(line_text(buffer, position.line), 'utf-16', position.character, false)
  local mark = vim.api.nvim_buf_set_extmark(buffer, namespace, position.line, byte, { strict = false })
  view.place = { buffer = buffer, mark = mark }
  return position
end

---@param view promptls.View
---@return table
function M.argument(view)
  local options = view.address.options
  local line, character = tonumber(options.line), tonumber(options.character)
  if not (line and character) then
    return { name = options.name }
  end
  local position = follow_edits(view, { line = line, character = character })
  local moved = { name = options.name, line = tostring(position.line), character = tostring(position.character) }
  views.retarget(view, { kind = 'explain', path = view.address.path, options = moved })
  return { name = options.name, position = position }
end

---@param view promptls.View
function M.set_up(view)
  vim.treesitter.start(view.buffer)
end

--- Takes the addresses out of links such as `[a.toml:21](file:///a.toml#L21)`.
--- Neovim could hide them, but would still wrap lines as if they were there.
---@param text string
---@return promptls.Chunk[]
local function linked(text)
  local before, label, uri, line, after = text:match('^(.-)%[(.-)%]%((file:[^#]+)#L(%d+)%)(.*)$')
  if not uri then
    return { { text } }
  end
  local location = windows.location(uri, { line = tonumber(line) - 1, character = 0 })
  return { { before }, { label, 'Underlined', location = location }, unpack(linked(after)) }
end

---@param answer { markdown: string }
---@return promptls.Page
function M.page(answer)
  local page = Page.new()
  local fence
  for text in vim.gsplit(answer.markdown, '\r?\n') do
    if fence then
      page:add({ { text } })
      fence = text ~= fence and fence or nil
    else
      page:add(linked(text))
      fence = text:match('^```+')
    end
  end
  return page
end

return M
