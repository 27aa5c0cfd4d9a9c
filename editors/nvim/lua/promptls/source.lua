local paths = require('promptls.paths')
local program = require('promptls.program')
local say = require('promptls.locale').say

--- A file or folder, and the server that answers for it.
---@class promptls.Source
---@field path string
---@field client vim.lsp.Client
local Source = {}
Source.__index = Source

--- How long Neovim may stand still for a server that is starting, or for an answer that cannot be called back.
Source.TIMEOUT_MS = 10000

--- What a command is about: the subject of one of our views, else the current file, else the working directory.
---@return string
function Source.current_path()
  local name = vim.api.nvim_buf_get_name(0)
  local is_file = name ~= '' and vim.bo.buftype == ''
  return vim.b.promptls_path or paths.normal(is_file and name or vim.fn.getcwd())
end

--- With the running server that has the file open, else the one for its project.
---@param path string
---@return promptls.Source?
function Source.find(path)
  local buffer = paths.loaded_buffer(path)
  local client = buffer and vim.lsp.get_clients({ name = 'promptls', bufnr = buffer })[1]
  if not client then
    local root = program.root_of(path)
    client = vim.iter(vim.lsp.get_clients({ name = 'promptls' })):find(function(running)
      return running.root_dir == root
    end)
  end
  return client and setmetatable({ path = path, client = client }, Source) or nil
end

--- Starts a server if none is running, as when a session is restored or no file is open yet.
---@param path string
---@return promptls.Source? source
---@return string reason Why there may be none.
function Source.start(path)
  local source = Source.find(path)
  local root = program.root_of(path)
  if not source and vim.lsp.is_enabled('promptls') and program.can_start(root) then
    local config = vim.deepcopy(assert(vim.lsp.config.promptls)) --[[@as vim.lsp.ClientConfig]]
    config.root_dir = root
    if vim.lsp.start(config, { attach = false }) then
      vim.wait(Source.TIMEOUT_MS, function()
        source = Source.find(path)
        return source ~= nil
      end)
    end
  end
  return source, say('No server is running. Run :checkhealth promptls.')
end

--- Neovim gives JSON's null as `vim.NIL`, which counts as true.
---@param value any
---@return any
local function without_nulls(value)
  if type(value) == 'table' then
    return vim.tbl_map(without_nulls, value)
  elseif value ~= vim.NIL then
    return value
  end
end

--- Runs one of the server's commands on the path.
---@param command string
---@param argument table
---@param on_answer fun(answer: table)
---@param on_refusal fun(message: string)
function Source:ask(command, argument, on_answer, on_refusal)
  self.client:request('workspace/executeCommand', self:params(command, argument), function(refusal, answer)
    if refusal then
      on_refusal(refusal.message)
    else
      on_answer(without_nulls(answer))
    end
  end)
end

--- Waits for the answer, since command-line completion and health checks cannot be called back.
---@param command string
---@return table?
function Source:wait_for(command)
  local response = self.client:request_sync('workspace/executeCommand', self:params(command, {}), Source.TIMEOUT_MS)
  return response and without_nulls(response.result)
end

---@private
---@param command string
---@param argument table
---@return lsp.ExecuteCommandParams
function Source:params(command, argument)
  local place = { uri = vim.uri_from_fname(self.path) }
  return { command = 'promptls.server.' .. command, arguments = { vim.tbl_extend('error', place, argument) } }
end

return Source
