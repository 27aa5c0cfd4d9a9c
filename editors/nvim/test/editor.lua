--- What the tests do with this Neovim, as a user would.

local M = {}

--- Generous, for a loaded machine. Nothing waits this long unless it fails.
M.PATIENCE_MS = 60000

M.plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
M.user = vim.fn.tempname() .. '/用户 目录'
--- A copy of the demo home, which is fresh for each test.
M.home = M.user .. '/.kiki'
M.notices = {}

--- Repeats `attempt` until it raises no error.
function M.eventually(attempt)
  local passed, result
  vim.wait(M.PATIENCE_MS, function()
    passed, result = pcall(attempt)
    return passed
  end, 20)
  assert(passed, result)
  return result
end

function M.holds(text, ...)
  for _, part in ipairs({ ... }) do
    assert(text:find(part, 1, true), ('expected %q in:\n%s'):format(part, text))
  end
  return text
end

function M.text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

--- The window of a view, once it is open.
function M.view_window(kind)
  return M.eventually(function()
    local window = vim.iter(vim.api.nvim_list_wins()):find(function(window)
      return vim.startswith(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window)), 'promptls://' .. kind)
    end)
    return assert(window, 'no window for ' .. kind)
  end)
end

--- Waits until a view holds each of the texts, and returns all of it.
function M.shows(kind, ...)
  local parts = { ... }
  M.view_window(kind)
  return M.eventually(function()
    return M.holds(M.text_of(vim.api.nvim_win_get_buf(M.view_window(kind))), unpack(parts))
  end)
end

--- Types `sequence` in a view, with the cursor on the first occurrence of `text`.
function M.press(kind, text, sequence)
  M.shows(kind, text)
  vim.api.nvim_set_current_win(M.view_window(kind))
  M.go_to(text)
  M.keys(sequence)
end

function M.go_to(text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search('\\V' .. text, 'c') > 0, text)
end

function M.read(file)
  return table.concat(vim.fn.readfile(M.home .. '/' .. file), '\n')
end

--- Writes a file of the home, as another program would.
function M.write(file, text)
  vim.fn.mkdir(vim.fs.dirname(M.home .. '/' .. file), 'p')
  vim.fn.writefile(vim.split(text, '\n'), M.home .. '/' .. file, 'b')
end

--- Waits until the latest notice holds each of the texts.
function M.is_told(...)
  local parts = { ... }
  M.eventually(function()
    M.holds(M.notices[#M.notices] or '', unpack(parts))
  end)
end

function M.errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

function M.keys(sequence)
  vim.api.nvim_feedkeys(vim.keycode(sequence), 'mtx', false)
end

--- Edits a file of the home, with the cursor on the first occurrence of `text`.
function M.edit(file, text)
  vim.cmd.edit(vim.fn.fnameescape(M.home .. '/' .. file))
  M.eventually(function()
    assert(vim.lsp.get_clients({ bufnr = 0, name = 'promptls' })[1], 'no server is attached')
  end)
  M.go_to(text)
end

--- The text of the window that `K` opens.
function M.hover()
  M.keys('K')
  local window = M.eventually(function()
    local window = vim.b.lsp_floating_preview
    return assert(window and vim.api.nvim_win_is_valid(window) and window, 'no hover')
  end)
  local text = M.text_of(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return text
end

--- Answers the next pickers, each with its first item whose label holds the next text.
function M.choose(...)
  local wanted = { ... }
  vim.ui.select = function(items, options, on_choice)
    local text = table.remove(wanted, 1)
    local labels = vim.tbl_map(options.format_item, items)
    for index, label in ipairs(labels) do
      if label:find(text, 1, true) then
        return on_choice(items[index], index)
      end
    end
    error(('no %q in %s'):format(text, vim.inspect(labels)))
  end
end

local others = {}

--- Starts a second Neovim on a file of the home. Unlike this one it runs its main loop, so Insert mode can wait.
function M.start_another(file)
  local set_up = ("lua vim.opt.runtimepath:prepend(%q) vim.lsp.enable('promptls')"):format(M.plugin)
  local command = { vim.v.progpath, '--clean', '--embed', '--headless', '-n', '--cmd', set_up, M.home .. '/' .. file }
  local channel = vim.fn.jobstart(command, { rpc = true })
  table.insert(others, channel)
  local other = {}
  function other.type(sequence)
    vim.rpcrequest(channel, 'nvim_input', sequence)
  end
  function other.sees(text, expression)
    M.eventually(function()
      M.holds(vim.rpcrequest(channel, 'nvim_eval', expression), text)
    end)
  end
  other.sees('1', 'string(luaeval("#vim.lsp.get_clients({ bufnr = 0 })"))')
  return other
end

--- Closes every buffer and stops every server.
function M.close_all()
  vim.iter(others):each(vim.fn.jobstop)
  others = {}
  vim.cmd('silent only! | silent %bwipeout!')
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
    M.eventually(function()
      assert(not vim.lsp.get_client_by_id(client.id), 'the server did not exit')
    end)
  end
end

return M
