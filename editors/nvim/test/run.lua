-- Drives this Neovim against the `promptls` on PATH: nvim --clean --headless -l test/run.lua [PART OF A TEST'S NAME]

local folder = vim.fs.dirname(vim.fs.abspath(arg[0]))
local editor = dofile(folder .. '/editor.lua')

vim.fn.mkdir(editor.user, 'p')
vim.env.HOME, vim.env.KIKI_HOME = editor.user, nil
vim.cmd.language('C')
-- Neovim keeps the list of trusted folders here.
vim.env.XDG_STATE_HOME = editor.user .. '/state'
vim.fn.mkdir(vim.fn.stdpath('state'), 'p')
-- Leave 'columns' alone: under -l, Neovim 0.12 then draws outside its screen buffer and may crash.
vim.o.swapfile, vim.o.showmode = false, false
vim.notify = function(message)
  table.insert(editor.notices, message)
end

-- What a plugin manager does, and then the whole of the user's set-up.
vim.opt.runtimepath:prepend(editor.plugin)
vim.cmd.runtime('plugin/promptls.lua')
vim.lsp.enable('promptls')

local count, failures = 0, 0

--- Each test gets a home and a server of its own.
local function test(name, body)
  if not name:find(arg[1] or '', 1, true) then
    return
  end
  vim.cmd.cd(vim.fn.fnameescape(editor.user))
  vim.fs.rm(editor.home, { recursive = true, force = true })
  assert(vim.system({ 'cp', '-R', editor.plugin .. '/../../fixtures/kiki-home', editor.home }):wait().code == 0)
  editor.notices, vim.v.errmsg = {}, ''

  local passed, reason = xpcall(function()
    body()
    -- An error in a callback is only shown, not raised.
    assert(not vim.v.errmsg:find('stack traceback'), vim.v.errmsg)
  end, debug.traceback)
  count = count + 1
  io.write(passed and 'ok    ' or 'FAIL  ', name, '\n')
  if not passed then
    failures = failures + 1
    io.write(reason, '\nNotices: ', vim.inspect(editor.notices), '\n')
  end
  editor.close_all()
end

for _, suite in ipairs({ 'editing', 'views', 'locale', 'program' }) do
  assert(loadfile(('%s/suites/%s.lua'):format(folder, suite)))(editor, test)
end

io.write(('%d tests, %d failed\n'):format(count, failures))
vim.cmd.cquit({ count = (count == 0 or failures > 0) and 1 or 0 })
