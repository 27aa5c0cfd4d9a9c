--- `:Promptls move`. Neovim has no command that moves a file and tells its servers.

local Source = require('promptls.source')
local paths = require('promptls.paths')
local say = require('promptls.locale').say
local view = require('promptls.view')
local wording = require('promptls.wording')

local M = {}

---@param from string
---@param to string
---@return string? reason
local function obstacle(from, to)
  local found = vim.uv.fs_lstat(from)
  if not found then
    return say('{path} is not on the disk. Write it first.', { path = from })
  elseif found.type == 'link' then
    -- Neovim would move the file behind the link.
    return say('{path} is a symbolic link, so it was not moved.', { path = from })
  elseif vim.uv.fs_lstat(to) or paths.loaded_buffer(to) then
    return say('{path} already exists.', { path = to })
  elseif paths.is_within(to, from) then
    return say('{path} cannot be moved into itself.', { path = from })
  end
end

---@return integer[]
local function modified_buffers()
  return vim.tbl_filter(function(buffer)
    return vim.bo[buffer].modified
  end, vim.api.nvim_list_bufs())
end

--- Writes the files that the edit changes, except those that hold the user's own unsaved work.
---@param edit lsp.WorkspaceEdit?
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@param from string
---@param to string
---@return string[] unwritten The files that were changed, but left for the user to write.
local function apply(edit, encoding, from, to)
  local ticks = {}
  for _, buffer in ipairs(modified_buffers()) do
    ticks[buffer] = vim.b[buffer].changedtick
  end
  if edit then
    vim.lsp.util.apply_workspace_edit(edit, encoding)
  end
  vim.lsp.util.rename(from, to)
  local unwritten = {}
  for _, buffer in ipairs(modified_buffers()) do
    if not ticks[buffer] then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd.update({ mods = { silent = true } })
      end)
    elseif ticks[buffer] ~= vim.b[buffer].changedtick then
      table.insert(unwritten, vim.fn.bufname(buffer))
    end
  end
  return unwritten
end

---@param source promptls.Source
---@param arguments string[] The new path, after the old one if that is not the current file.
function M.run(source, arguments)
  local moves_current_file = #arguments == 1 and vim.fn.isdirectory(source.path) == 0
  if not moves_current_file and #arguments ~= 2 then
    wording.warn(say('Write :Promptls move NEW, or :Promptls move OLD NEW.'))
    return
  end
  local from = moves_current_file and source.path or paths.normal(arguments[1])
  local to = paths.normal(arguments[#arguments])
  if vim.fn.isdirectory(to) == 1 or vim.endswith(arguments[#arguments], '/') then
    to = vim.fs.joinpath(to, vim.fs.basename(from))
  end
  local reason = obstacle(from, to)
  if reason then
    wording.warn(reason)
    return
  end

  local files = { { oldUri = vim.uri_from_fname(from), newUri = vim.uri_from_fname(to) } }
  local response = source.client:request_sync('workspace/willRenameFiles', { files = files }, Source.TIMEOUT_MS)
  if not response or response.err then
    wording.warn(response and response.err.message or say('The server did not answer, so nothing was moved.'))
    return
  end
  local edit = response.result ~= vim.NIL and response.result or nil
  local unwritten = apply(edit, source.client.offset_encoding, from, to)
  view.follow_move(from, to)
  local parts = { path = vim.fn.fnamemodify(to, ':~:.'), files = table.concat(unwritten, ', ') }
  if #unwritten > 0 then
    wording.warn(say('Moved to {path}. Its new path is not yet written to {files}.', parts))
  else
    wording.inform(say('Moved to {path}.', parts))
  end
end

---@param word string
---@return string[]
function M.complete(_, word)
  return vim.tbl_map(function(path)
    return vim.fn.escape(path, ' \\')
  end, vim.fn.getcompletion(word, 'file'))
end

return M
