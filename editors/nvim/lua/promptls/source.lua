--- A buffer and the server that answers for it.
---@class promptls.Source
---@field buffer integer
---@field client vim.lsp.Client
local Source = {}
Source.__index = Source

local TIMEOUT_MS = 3000

--- The current buffer or, inside one of our views, the buffer that the view is about.
---@return promptls.Source?
function Source.current()
  return Source.of(vim.b.promptls_source or vim.api.nvim_get_current_buf())
end

---@param buffer integer
---@return promptls.Source?
function Source.of(buffer)
  local client = vim.lsp.get_clients({ name = 'promptls', bufnr = buffer })[1]
  return client and setmetatable({ buffer = buffer, client = client }, Source)
end

---@param message string
function Source.warn(message)
  vim.notify('promptls: ' .. message, vim.log.levels.WARN)
end

--- Runs one of the server's commands on the buffer.
---@param command string
---@param argument table
---@param on_answer fun(answer: table)
---@param on_refusal? fun(message: string) By default, a warning.
function Source:ask(command, argument, on_answer, on_refusal)
  self.client:request('workspace/executeCommand', self:params(command, argument), function(refusal, answer)
    if refusal then
      (on_refusal or Source.warn)(refusal.message)
    else
      on_answer(answer)
    end
  end, self.buffer)
end

---@class promptls.Choices
---@field ours boolean Whether any host reads the file.
---@field agents string[]
---@field models string[]
---@field positions string[]

--- Waits for the answer, since command-line completion and health checks cannot be called back.
---@return promptls.Choices?
function Source:choices()
  local params = self:params('choices', {})
  local response = self.client:request_sync('workspace/executeCommand', params, TIMEOUT_MS, self.buffer)
  return response and response.result
end

---@private
---@param command string
---@param argument table
---@return lsp.ExecuteCommandParams
function Source:params(command, argument)
  local file = { uri = vim.uri_from_bufnr(self.buffer) }
  return { command = 'promptls.server.' .. command, arguments = { vim.tbl_extend('error', file, argument) } }
end

return Source
