--- One spelling for each path, so that two can be compared: absolute, with forward slashes.

local M = {}

---@param path string
---@return string
function M.normal(path)
  return vim.fs.normalize(vim.fs.abspath(path), { expand_env = false })
end

---@param buffer integer
---@return string
function M.of_buffer(buffer)
  return M.normal(vim.api.nvim_buf_get_name(buffer))
end

---@param uri string
---@return string
function M.of_uri(uri)
  return M.normal(vim.uri_to_fname(uri))
end

---@param path string
---@param place string A file or folder.
---@return boolean
function M.is_within(path, place)
  return vim.startswith(path .. '/', place .. '/')
end

--- Unlike `bufnr()`, this takes no character of the path as a pattern.
---@param path string
---@return integer?
function M.loaded_buffer(path)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if
      vim.api.nvim_buf_is_loaded(buffer)
      and vim.api.nvim_buf_get_name(buffer) ~= ''
      and M.of_buffer(buffer) == path
    then
      return buffer
    end
  end
end

return M
