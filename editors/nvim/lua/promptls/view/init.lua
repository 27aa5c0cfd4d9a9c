--- Buffers that show one of the server's answers, and ask again when it may have changed.

local Page = require('promptls.view.page')
local Source = require('promptls.source')
local addresses = require('promptls.view.address')
local highlights = require('promptls.view.highlights')
local paths = require('promptls.paths')
local say = require('promptls.locale').say
local windows = require('promptls.view.window')
local wording = require('promptls.wording')

local M = {}

--- A kind of view is the module of that name in this folder. It shows the server's command of the same name.
---@class promptls.ViewKind
---@field page fun(answer: table, address: promptls.Address): promptls.Page
---@field filetype string
---@field side 'right'|'below'
---@field window_options table<string, any>
---@field pause_ms integer How long after a change it asks again.
---@field argument? fun(view: promptls.View): table By default, the address's options.
---@field set_up? fun(view: promptls.View) Runs when the buffer is read.
---@field on_draw? fun(view: promptls.View)

---@class promptls.View
---@field buffer integer
---@field address promptls.Address
---@field kind promptls.ViewKind
---@field page promptls.Page
---@field client? vim.lsp.Client The server that it last asked.
---@field changes integer Counts the reasons to ask again, so that only the latest is acted on.
---@field place? { buffer: integer, mark: integer } For an explanation, the text that it is about.

---@type table<integer, promptls.View> By buffer.
local views = {}

---@return promptls.View?
function M.current()
  return views[vim.api.nvim_get_current_buf()]
end

---@param view promptls.View
---@param page promptls.Page
local function draw(view, page)
  local is_first_page = #view.page.lines == 0
  view.page = page
  page:draw(view.buffer)
  for _, window in ipairs(vim.fn.win_findbuf(view.buffer)) do
    -- Setting the option makes Neovim work out the folds of unchanged lines again.
    vim.wo[window][0].foldmethod = vim.wo[window].foldmethod
    if is_first_page then
      vim.api.nvim_win_set_cursor(window, { 1, 0 })
    end
  end
  if view.kind.on_draw then
    view.kind.on_draw(view)
  end
end

---@param message string
---@return promptls.Page
local function failure_page(message)
  local page = Page.new()
  page:add({ { message, 'PromptlsError' } })
  return page
end

---@param view promptls.View
---@param source promptls.Source
local function refresh(view, source)
  view.client, view.changes = source.client, view.changes + 1
  local change = view.changes
  ---@param page promptls.Page
  local function show(page)
    if views[view.buffer] == view and vim.api.nvim_buf_is_loaded(view.buffer) then
      draw(view, page)
    end
  end
  vim.defer_fn(function()
    if change ~= view.changes or views[view.buffer] ~= view then
      return
    end
    local argument = view.kind.argument and view.kind.argument(view) or view.address.options
    source:ask(view.address.kind, argument, function(answer)
      show(view.kind.page(answer, view.address))
    end, function(message)
      show(failure_page(message))
    end)
  end, #view.page.lines == 0 and 0 or view.kind.pause_ms)
end

--- Asks again for each view that this server answers for.
---@param client_id integer
function M.refresh_all(client_id)
  for _, view in pairs(views) do
    local source = Source.find(view.address.path)
    if source and source.client.id == client_id then
      refresh(view, source)
    end
  end
end

---@param view promptls.View
local function connect(view)
  local source, reason = Source.start(view.address.path)
  if source then
    refresh(view, source)
  elseif views[view.buffer] == view then
    draw(view, failure_page(reason))
  end
end

---@param view promptls.View
local function map_keys(view)
  ---@param prefers_source boolean
  local function follow_link(prefers_source)
    local link = view.page:link_at(unpack(vim.api.nvim_win_get_cursor(0)))
    if link and link.location and (prefers_source or not link.action) then
      windows.open_source(link.location)
    elseif link and not prefers_source then
      link.action()
    end
  end
  vim.keymap.set('n', '<CR>', function()
    follow_link(false)
  end, { buffer = view.buffer, desc = say('Open what is under the cursor') })
  vim.keymap.set('n', 'gd', function()
    follow_link(true)
  end, { buffer = view.buffer, desc = say('Open the source') })
  vim.keymap.set('n', 'q', '<Cmd>quit<CR>', { buffer = view.buffer, desc = say('Close') })
end

---@param buffer integer
---@param address promptls.Address
---@return promptls.View
local function create(buffer, address)
  local kind = require('promptls.view.' .. address.kind)
  local view = { buffer = buffer, address = address, kind = kind, page = Page.new(), changes = 0 }
  views[buffer] = view
  vim.b[buffer].promptls_path = address.path
  map_keys(view)
  vim.api.nvim_create_autocmd('BufWinEnter', {
    buffer = buffer,
    callback = function()
      windows.set_options(kind.window_options)
    end,
  })
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      views[buffer] = nil
    end,
  })
  return view
end

--- Fills a buffer whose name is an address. Neovim calls this in place of reading a file.
---@param buffer integer
function M.read(buffer)
  local address = addresses.parse(vim.api.nvim_buf_get_name(buffer))
  if not address then
    return
  end
  local view = views[buffer] or create(buffer, address)
  highlights.define()
  -- A session reads a "nowrite" buffer again, but leaves a "nofile" one empty.
  vim.bo[buffer].buftype = 'nowrite'
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].swapfile = false
  vim.bo[buffer].undolevels = -1
  -- A prompt's last lines are no place to take editor options from.
  vim.bo[buffer].modeline = false
  vim.bo[buffer].filetype = view.kind.filetype
  if view.kind.set_up then
    view.kind.set_up(view)
  end
  draw(view, view.page)
  vim.schedule(function()
    connect(view)
  end)
end

--- Opens a view at once.
---@param address promptls.Address
function M.show(address)
  local kind = require('promptls.view.' .. address.kind)
  windows.show(vim.fn.bufadd(addresses.format(address)), address.kind, kind.side)
end

--- Opens a view if the server has an answer for it. Otherwise the user gets the reason, and no window.
---@param address promptls.Address
function M.open(address)
  local source, reason = Source.start(address.path)
  if not source then
    wording.warn(reason)
    return
  end
  source:ask(address.kind, address.options, function()
    M.show(address)
  end, wording.warn)
end

--- Changes what a view is about, in its name too.
---@param view promptls.View
---@param address promptls.Address
function M.retarget(view, address)
  local old_name, new_name = vim.api.nvim_buf_get_name(view.buffer), addresses.format(address)
  view.address = address
  vim.b[view.buffer].promptls_path = address.path
  if vim.fn.bufexists(new_name) == 0 then
    vim.api.nvim_buf_set_name(view.buffer, new_name)
    -- Neovim keeps the old name as another buffer.
    vim.api.nvim_buf_delete(vim.fn.bufadd(old_name), {})
  end
end

---@param from string A file or folder that has been moved.
---@param to string
function M.follow_move(from, to)
  for _, view in pairs(views) do
    local address = view.address
    if paths.is_within(address.path, from) then
      M.retarget(view, { kind = address.kind, path = to .. address.path:sub(#from + 1), options = address.options })
      connect(view)
    end
  end
end

---@return string
function M.fold_level()
  local view = M.current()
  return view and view.page.folds[vim.v.lnum] or '0'
end

---@return string
function M.fold_title()
  local view = M.current()
  return view and view.page.fold_titles[vim.v.foldstart] or ''
end

return M
