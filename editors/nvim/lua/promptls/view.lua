--- The explain and preview windows. Each asks the server again whenever the server is told of a change.

local Source = require('promptls.source')

local M = {}

local marks = vim.api.nvim_create_namespace('promptls')

---@alias promptls.Show fun(text: string)

---@type table<string, integer> The buffer of each kind of view.
local buffers = {}

---@type table<integer, lsp.Location> The source that each line of the explanation names.
local sources = {}

--- Moves links such as `[a.toml:21](file:///a.toml#L21)` out of the text and into `sources`.
--- Neovim could hide their addresses, but would still wrap lines as if they were there.
---@param lines string[]
local function extract_links(lines)
  sources = {}
  local fence
  for row, text in ipairs(lines) do
    local before, label, uri, line, after = text:match('^(.-)%[(.-)%]%((file:[^#]+)#L(%d+)%)(.*)$')
    if fence then
      fence = text ~= fence and fence or nil
    elseif uri then
      local start = { line = tonumber(line) - 1, character = 0 }
      sources[row] = { uri = uri, range = { start = start, ['end'] = start } }
      lines[row] = before .. label .. after
    else
      fence = text:match('^```+')
    end
  end
end

--- Opens the source on the cursor's line, in the window before this one.
local function open_source()
  local source = sources[vim.fn.line('.')]
  if source then
    vim.cmd.wincmd('p')
    vim.lsp.util.show_document(source, 'utf-8', { focus = true })
  end
end

---@param kind string
---@return integer buffer Shown in the current tab page.
local function open(kind)
  local buffer = buffers[kind]
  if not (buffer and vim.api.nvim_buf_is_valid(buffer)) then
    buffer = vim.api.nvim_create_buf(false, true)
    buffers[kind] = buffer
    vim.api.nvim_buf_set_name(buffer, 'promptls://' .. kind)
    vim.bo[buffer].bufhidden = 'wipe'
    -- A prompt's last lines are no place to take editor options from.
    vim.bo[buffer].modeline = false
    vim.bo[buffer].filetype = 'markdown'
    vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close' })
    if kind == 'explain' then
      vim.keymap.set('n', '<CR>', open_source, { buffer = buffer, desc = 'Open the source on this line' })
    end
  end
  if vim.fn.bufwinid(buffer) == -1 then
    local window = vim.api.nvim_open_win(buffer, false, { split = 'right' })
    vim.wo[window][0].linebreak = true
    vim.wo[window][0].conceallevel = kind == 'explain' and 2 or 0
    vim.wo[window][0].concealcursor = 'nc'
    if kind == 'explain' then
      vim.treesitter.start(buffer)
    end
  end
  return buffer
end

--- Shows `text` in the view of that kind, and keeps it current through `fetch`.
---@param kind string
---@param about integer The buffer that the view is about.
---@param text string
---@param fetch fun(source: promptls.Source, show: promptls.Show)
local function track(kind, about, text, fetch)
  local buffer = open(kind)
  vim.b[buffer].promptls_source = about

  ---@type promptls.Show
  local function show(latest)
    if vim.api.nvim_buf_is_valid(buffer) then
      local lines = vim.split(latest, '\r?\n')
      if kind == 'explain' then
        extract_links(lines)
      end
      vim.bo[buffer].modifiable = true
      vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
      vim.bo[buffer].modifiable = false
    end
  end
  show(text)

  vim.api.nvim_create_autocmd('LspNotify', {
    group = vim.api.nvim_create_augroup('promptls.' .. kind, { clear = true }),
    callback = function(event)
      if not (vim.api.nvim_buf_is_valid(buffer) and vim.api.nvim_buf_is_valid(about)) then
        return true
      end
      -- Looked up each time, since the server may have been restarted.
      local source = Source.of(about)
      if source and source.client.id == event.data.client_id then
        fetch(source, show)
      end
    end,
  })
end

--- Explains `name`, else the name at the cursor, else every overridden field.
---@param source promptls.Source
---@param name string?
function M.explain(source, name)
  local about = source.buffer
  local row, column = unpack(vim.api.nvim_win_get_cursor(math.max(vim.fn.bufwinid(about), 0)))
  -- The place implies a context, so a mark keeps it on the same text through edits.
  local mark = vim.api.nvim_buf_set_extmark(about, marks, row - 1, column, { id = 1, strict = false })

  ---@param client vim.lsp.Client
  ---@return lsp.Position?
  local function position(client)
    local line, byte = unpack(vim.api.nvim_buf_get_extmark_by_id(about, marks, mark, {}))
    local text = line and vim.api.nvim_buf_get_lines(about, line, line + 1, false)[1]
    return text and { line = line, character = vim.str_utfindex(text, client.offset_encoding, byte, false) }
  end

  source:ask('explain', { name = name, position = position(source.client) }, function(first)
    local found = type(first.name) == 'string' and first.name or nil
    track('explain', about, first.markdown, function(current, show)
      current:ask('explain', { name = found, position = found and position(current.client) }, function(answer)
        show(answer.markdown)
      end, show)
    end)
  end)
end

---@param answer { text: string? }
---@return string
local function previewed(answer)
  return type(answer.text) == 'string' and answer.text or '⟦This slot is absent in the chosen context.⟧'
end

--- Shows the text that the buffer produces.
---@param source promptls.Source
---@param slot string? A Recipe's slot.
function M.preview(source, slot)
  source:ask('preview', { slot = slot }, function(first)
    track('preview', source.buffer, previewed(first), function(current, show)
      current:ask('preview', { slot = slot }, function(answer)
        show(previewed(answer))
      end, function(message)
        show(('⟦No preview: %s⟧'):format(message))
      end)
    end)
  end)
end

return M
