--- The view of every agent and file: what loads, what does not and why, and what it costs.

local Page = require('promptls.view.page')
local say = require('promptls.locale').say
local views = require('promptls.view')
local windows = require('promptls.view.window')
local wording = require('promptls.wording')

-- An inspection covers every agent, so it waits for a pause in the typing.
local M = { filetype = 'promptls', side = 'below', window_options = { cursorline = true }, pause_ms = 300 }

--- In the order that files are listed: those that need attention come first.
local STATUSES = {
  { name = 'dropped', group = 'PromptlsError' },
  { name = 'shadowed', group = 'PromptlsWarning' },
  { name = 'unread', group = 'PromptlsWarning' },
  { name = 'loaded' },
}

--- Adds aligned columns. A row's `remarks` go on lines of their own below it.
---@param page promptls.Page
---@param headings string[]
---@param rows { cells: promptls.Chunk[], remarks: string[] }[]
local function add_table(page, headings, rows)
  local heading_cells = vim.tbl_map(function(heading)
    return { heading, 'PromptlsTitle' }
  end, headings)
  rows = vim.list_extend({ { cells = heading_cells, remarks = {} } }, rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row.cells) do
      widths[column] = math.max(widths[column] or 0, vim.fn.strwidth(cell[1]))
    end
  end
  for _, row in ipairs(rows) do
    local chunks = {}
    for column, cell in ipairs(row.cells) do
      vim.list_extend(chunks, { cell, { (' '):rep(widths[column] - vim.fn.strwidth(cell[1]) + 2) } })
    end
    page:add(vim.list_slice(chunks, 1, #chunks - 1))
    for _, remark in ipairs(row.remarks) do
      page:add({ { '  ' .. remark, 'PromptlsDim', location = row.cells[1].location } })
    end
  end
end

---@param agent table One of the answer's `agents`.
---@param path string
local function agent_row(agent, path)
  local name = {
    agent.name,
    #agent.refusals > 0 and 'PromptlsError' or nil,
    location = agent.uri and windows.location(agent.uri, agent.range and agent.range.start),
    action = function()
      views.open({ kind = 'preview', path = path, options = { host = agent.host, agent = agent.name } })
    end,
  }
  local cells = {
    name,
    { agent.hostTitle, 'PromptlsDim' },
    { agent.model or '–' },
    { agent.mode or '–' },
    { agent.recipe or '–' },
    { tostring(#agent.tools) },
    { wording.estimate(agent.tokens) .. (agent.partial and '+' or '') },
  }
  return { cells = cells, remarks = agent.refusals }
end

---@param files table[] The answer's `files`.
local function file_rows(files)
  local rows = {}
  for _, status in ipairs(STATUSES) do
    for _, file in ipairs(files) do
      if file.status == status.name then
        local cells = {
          { vim.fn.fnamemodify(vim.uri_to_fname(file.uri), ':~:.'), location = windows.location(file.uri) },
          { file.hostTitle, 'PromptlsDim' },
          { file.statusTitle, status.group },
          { wording.estimate(file.tokens) },
        }
        table.insert(rows, { cells = cells, remarks = { file.reason } })
      end
    end
  end
  return rows
end

---@param inspection { agents: table[], files: table[], notes: string[] }
---@param address promptls.Address
---@return promptls.Page
function M.page(inspection, address)
  local page = Page.new()
  if #inspection.agents == 0 and #inspection.files == 0 then
    page:add({ { say('No files of Kiki, Kimi CLI or Kimi Code were found here or in your home.') } })
    return page
  end
  local agents = vim.tbl_map(function(agent)
    return agent_row(agent, address.path)
  end, inspection.agents)
  add_table(
    page,
    { say('Agent'), say('Host'), say('Model'), say('Mode'), 'Recipe', say('Tools'), say('Tokens') },
    agents
  )
  page:add({})
  add_table(page, { say('File'), say('Host'), say('Status'), say('Tokens') }, file_rows(inspection.files))
  page:add({})
  for _, note in ipairs(inspection.notes) do
    page:add({ { note, 'PromptlsDim' } })
  end
  page:add({
    { say("<CR> opens an agent's prompt, and gd its file. A + means that the host adds text."), 'PromptlsDim' },
  })
  return page
end

return M
