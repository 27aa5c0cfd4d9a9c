--- Which `promptls` to run for a project.

local M = {}

--- Where pip and npm put the program, from the project's root.
local UNIX_PLACES = { '.venv/bin/promptls', 'node_modules/.bin/promptls' }
local WINDOWS_PLACES = { '.venv/Scripts/promptls.exe', 'node_modules/.bin/promptls.cmd' }

--- Neovim does not remember "ignore", and would ask again for every buffer.
---@type table<string, true>
local refused_roots = {}

---@param root string
---@return boolean
local function is_trusted(root)
  if not refused_roots[root] and vim.secure.read(root) then
    return true
  end
  refused_roots[root] = true
  return false
end

--- The project's own program if the user trusts the project, else the name to look up on $PATH.
---@param root string?
---@return string
function M.find(root)
  if not root then
    return 'promptls'
  end
  for _, place in ipairs(vim.fn.has('win32') == 1 and WINDOWS_PLACES or UNIX_PLACES) do
    local program = vim.fs.joinpath(root, place)
    if vim.fn.executable(program) == 1 and is_trusted(root) then
      return program
    end
  end
  return 'promptls'
end

--- The default `cmd`.
---@param dispatchers vim.lsp.rpc.Dispatchers
---@param config vim.lsp.ClientConfig
---@return vim.lsp.rpc.PublicClient
function M.start(dispatchers, config)
  local options = { cwd = config.cmd_cwd, env = config.cmd_env, detached = config.detached }
  return vim.lsp.rpc.start({ M.find(config.root_dir), 'server' }, dispatchers, options)
end

--- The default `root_dir`. It starts no server without a program, since Neovim would report that in every buffer.
---@param buffer integer
---@param start_in fun(root?: string)
function M.root_dir(buffer, start_in)
  -- Neovim starts the server later, and raises an error if the buffer was a passing one that is gone by then.
  vim.schedule(function()
    if not vim.api.nvim_buf_is_valid(buffer) then
      return
    end
    local config = assert(vim.lsp.config.promptls)
    local root = vim.fs.root(buffer, config.root_markers)
    if config.cmd ~= M.start or vim.fn.executable(M.find(root)) == 1 then
      start_in(root)
    end
  end)
end

return M
