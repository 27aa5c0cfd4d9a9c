--- The view of a whole prompt, with the source of each piece.

local Page = require('promptls.view.page')
local blocks_of = require('promptls.view.blocks')
local context = require('promptls.context')
local cursor = require('promptls.view.cursor')
local highlights = require('promptls.view.highlights')
local say = require('promptls.locale').say
local views = require('promptls.view')
local windows = require('promptls.view.window')
local wording = require('promptls.wording')

local M = { filetype = 'promptls', side = 'right', window_options = {}, pause_ms = 0, set_up = cursor.follow }

---@class promptls.Preview
---@field text? string
---@field tokens integer
---@field partial boolean
---@field title string
---@field context table<string, string>
---@field pieces promptls.Piece[]
---@field layers { label: string, tokens: integer }[]
---@field slot string
---@field slots { name: string, tokens: integer? }[]
---@field refusals string[]
---@field notes string[]

---@alias promptls.Palette table<string, string>

local GAP = { '  ' }
--- Each skill is a layer, so the legend names only the largest.
local LEGEND_LENGTH = 8

local function choose_context()
  vim.cmd.Promptls('context')
end

--- Kiki has many slots, and most are absent, so an absent one gets a tab only while it is shown.
---@param preview promptls.Preview
---@param address promptls.Address
---@return promptls.Chunk[]
local function slot_tabs(preview, address)
  local tabs = {}
  for _, slot in ipairs(preview.slots) do
    local function choose()
      local options = vim.tbl_extend('force', address.options, { slot = slot.name })
      views.open({ kind = 'preview', path = address.path, options = options })
    end
    local text = slot.name .. ' ' .. (slot.tokens and wording.estimate(slot.tokens) or '–')
    if slot.name == preview.slot then
      vim.list_extend(tabs, { { '[' .. text .. ']', 'PromptlsTitle', action = choose }, GAP })
    elseif slot.tokens then
      vim.list_extend(tabs, { { text, 'PromptlsDim', action = choose }, GAP })
    end
  end
  return tabs
end

---@param page promptls.Page
---@param preview promptls.Preview
---@param address promptls.Address
---@param palette promptls.Palette
local function add_header(page, preview, address, palette)
  local size = wording.size(preview.tokens, preview.partial)
  page:add({ { preview.title, 'PromptlsTitle' }, GAP, { size, 'PromptlsDim' } })
  page:add({ { context.format(preview.context), 'PromptlsDim', action = choose_context } })
  local legend = {}
  for _, layer in ipairs(vim.list_slice(preview.layers, 1, LEGEND_LENGTH)) do
    if layer.tokens > 0 then
      local amount = { ' ' .. wording.estimate(layer.tokens), 'PromptlsDim' }
      vim.list_extend(legend, { { layer.label, palette[layer.label] or 'PromptlsDim' }, amount, GAP })
    end
  end
  for _, line in ipairs({ legend, slot_tabs(preview, address) }) do
    if #line > 0 then
      page:add(vim.list_slice(line, 1, #line - 1))
    end
  end
  for _, refusal in ipairs(preview.refusals) do
    page:add({ { refusal, 'PromptlsError' } })
  end
  page:add({})
end

--- With its folder, since many files are called `recipe.toml` or `SKILL.md`.
---@param run promptls.Run
---@return string
local function place_of(run)
  if not (run.piece.uri and run.source) then
    return ''
  end
  local path = vim.uri_to_fname(run.piece.uri)
  return ('%s/%s:%d'):format(vim.fn.fnamemodify(path, ':h:t'), vim.fs.basename(path), run.source.line + 1)
end

--- The layers that the block shows, the lead's first. Among a user's text, the host's is only dimmed.
---@param block promptls.Block
---@return string[]
local function labels_of(block)
  local labels = { block.lead.piece.label }
  for _, line in ipairs(block.lines) do
    for _, run in ipairs(line) do
      local is_like_lead = (run.piece.kind == 'written') == (block.lead.piece.kind == 'written')
      if is_like_lead and run.text:find('%S') and not vim.list_contains(labels, run.piece.label) then
        table.insert(labels, run.piece.label)
      end
    end
  end
  return labels
end

---@param run promptls.Run
---@param lead promptls.Piece
---@param palette promptls.Palette
---@return promptls.Chunk
local function chunk_of(run, lead, palette)
  local piece = run.piece
  local chunk = { run.text, piece = piece, location = piece.uri and windows.location(piece.uri, run.source) }
  if piece.kind ~= 'written' then
    chunk[2] = 'PromptlsDim'
  elseif piece.label ~= lead.label then
    chunk[2] = { palette[piece.label], 'PromptlsInserted' }
  end
  return chunk
end

---@param page promptls.Page
---@param block promptls.Block
---@param palette promptls.Palette
local function add_block(page, block, palette)
  local lead, labels = block.lead.piece, labels_of(block)
  local is_written = lead.kind == 'written'
  local heading = {}
  for number, label in ipairs(labels) do
    table.insert(
      heading,
      { (number == 1 and '▌' or ' · ') .. label, is_written and palette[label] or 'PromptlsDim' }
    )
  end
  if is_written then
    table.insert(heading, { '  ' .. place_of(block.lead), 'PromptlsDim' })
  end
  page:label_next_line(heading)

  local first = #page.lines + 1
  for _, line in ipairs(block.lines) do
    page:add(vim.tbl_map(function(run)
      return chunk_of(run, lead, palette)
    end, line))
    if not is_written then
      page.folds[#page.lines] = #page.lines == first and '>1' or '1'
    end
  end
  local parts = { layers = table.concat(labels, ' · '), count = #block.lines }
  page.fold_titles[first] = '▌' .. say('{layers} ({count} lines)', parts) .. ' '
end

---@param preview promptls.Preview
---@param address promptls.Address
---@return promptls.Page
function M.page(preview, address)
  local page, palette = Page.new(), highlights.palette(preview.pieces)
  add_header(page, preview, address, palette)
  if not preview.text then
    page:add({ { say('This slot is absent in the chosen context.'), 'PromptlsDim' } })
  elseif not preview.text:find('%S') then
    page:add({ { say('The text is empty.'), 'PromptlsDim' } })
  else
    for _, block in ipairs(blocks_of(preview.pieces)) do
      add_block(page, block, palette)
    end
  end
  if #preview.notes > 0 then
    page:add({})
    page:label_next_line({ { '▌' .. say('Notes, which are not part of the prompt'), 'PromptlsWarning' } })
  end
  for _, note in ipairs(preview.notes) do
    page:add({ { note, 'PromptlsDim' } })
  end
  return page
end

---@param view promptls.View
function M.on_draw(view)
  cursor.highlight(view, false)
end

return M
