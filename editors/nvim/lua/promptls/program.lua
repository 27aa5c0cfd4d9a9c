--- Which `promptls` to run for a project, and for which buffers.

local paths = require('promptls.paths')

local M = {}

--- Where pip and npm put the program, from the project's root.
local UNIX_PLACES = { '.venv/bin/promptls', 'node_modules/.bin/promptls' }
local WINDOWS_PLACES = { '.venv/Scripts/promptls.exe', 'node_modules/.bin/promptls.cmd' }

--- The only JSON that a host reads: Kimi Code's plugin manifests, and its list of installed plugins.
local JSON_FILES = { '/kimi.plugin.json', '/.kimi-plugin/plugin.json', '/plugins/installed.json' }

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

---@param place integer|string A buffer or a path.
---@return string?
function M.root_of(place)
  local config = assert(vim.lsp.config.promptls)
  if type(config.root_dir) == 'string' then
    return config.root_dir --[[@as string]]
  end
  return vim.fs.root(place, config.root_markers)
end

--- Without a program no server is started, since Neovim would report that in every buffer.
---@param root string?
---@return boolean
function M.can_start(root)
  return vim.lsp.config.promptls.cmd ~= M.start or vim.fn.executable(M.find(root)) == 1
end

---@param buffer integer
---@return boolean
local function is_foreign_json(buffer)
  local path = paths.of_buffer(buffer)
  return vim.bo[buffer].filetype == 'json'
    and not vim.iter(JSON_FILES):any(function(ending)
      return vim.endswith(path, ending)
    end)
end

--- The default `root_dir`.
---@param buffer integer
---@param start_in fun(root?: string)
function M.root_dir(buffer, start_in)
  -- Neovim starts the server later, and raises an error if the buffer was a passing one that is gone by then.
  vim.schedule(function()
    if not vim.api.nvim_buf_is_valid(buffer) or is_foreign_json(buffer) then
      return
    end
    local root = M.root_of(buffer)
    if M.can_start(root) then
      start_in(root)
    end
  end)
end

return M
