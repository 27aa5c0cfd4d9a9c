--- Arranges a prompt's pieces, which can start and end anywhere, into blocks of whole lines.

---@class promptls.Piece
---@field text string
---@field kind 'written'|'built-in'|'run-time'|'framing'
---@field label string
---@field part? string
---@field uri? string
---@field range? lsp.Range

--- The part of a piece that lies on one line.
---@class promptls.Run
---@field piece promptls.Piece
---@field text string
---@field source? lsp.Position Where this part is written.

--- Consecutive lines from one source. Other pieces, such as a variable's value, can lie inside them.
---@class promptls.Block
---@field lead? promptls.Run The run that names the block. A prompt of white space alone has none.
---@field lines promptls.Run[][]

--- A piece's lines are those of its file only if they are as many: an escape such as `\n` adds some.
---@param range lsp.Range?
---@param row integer From 0.
---@param rows integer
---@return lsp.Position?
local function source_of(range, row, rows)
  if range and row > 0 and range['end'].line - range.start.line + 1 == rows then
    return { line = range.start.line + row, character = 0 }
  end
  return range and range.start
end

---@param pieces promptls.Piece[]
---@return promptls.Run[][]
local function lines_of(pieces)
  local lines = { {} }
  for _, piece in ipairs(pieces) do
    local texts = vim.split(piece.text, '\r?\n')
    for number, text in ipairs(texts) do
      if number > 1 then
        table.insert(lines, {})
      end
      if text ~= '' then
        table.insert(lines[#lines], { piece = piece, text = text, source = source_of(piece.range, number - 1, #texts) })
      end
    end
  end
  return lines
end

--- The line's first visible run that a user wrote, else its first visible one.
---@param line promptls.Run[]
---@return promptls.Run?
local function lead_of(line)
  local first
  for _, run in ipairs(line) do
    if run.text:find('%S') then
      if run.piece.kind == 'written' then
        return run
      end
      first = first or run
    end
  end
  return first
end

---@param one promptls.Piece
---@param other promptls.Piece
---@return boolean
local function is_same_source(one, other)
  if one.kind ~= 'written' and other.kind ~= 'written' then
    return true
  end
  return one.kind == other.kind and one.label == other.label and one.uri == other.uri and one.part == other.part
end

---@param pieces promptls.Piece[]
---@return promptls.Block[]
return function(pieces)
  local blocks = {}
  for _, line in ipairs(lines_of(pieces)) do
    local lead, last = lead_of(line), blocks[#blocks]
    if last and (not lead or not last.lead or is_same_source(last.lead.piece, lead.piece)) then
      last.lead = last.lead or lead
      table.insert(last.lines, line)
    else
      table.insert(blocks, { lead = lead, lines = { line } })
    end
  end
  return blocks
end
