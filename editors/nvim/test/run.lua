-- Drives this Neovim against the `promptls` on PATH: nvim --clean --headless -l test/run.lua

-- Generous, for a loaded machine. Nothing waits this long unless it fails.
local PATIENCE_MS = 60000

local plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
local user = vim.fn.tempname() .. '/用户 目录'
local home = user .. '/.kiki'
vim.fn.mkdir(user, 'p')
assert(vim.system({ 'cp', '-R', plugin .. '/../../fixtures/kiki-home', home }):wait().code == 0)
vim.env.HOME, vim.env.KIKI_HOME = user, nil
-- Neovim keeps the list of trusted folders here.
vim.env.XDG_STATE_HOME = user .. '/state'
vim.fn.mkdir(vim.fn.stdpath('state'), 'p')
-- Leave 'columns' alone: under -l, Neovim 0.12 then draws outside its screen buffer and may crash.
vim.o.swapfile, vim.o.showmode = false, false

local notices = {}
vim.notify = function(message)
  table.insert(notices, message)
end

-- What a plugin manager does, and then the whole of the user's set-up.
vim.opt.runtimepath:prepend(plugin)
vim.cmd.runtime('plugin/promptls.lua')
vim.lsp.enable('promptls')

--- Repeats `attempt` until it raises no error.
local function eventually(attempt)
  local passed, result
  vim.wait(PATIENCE_MS, function()
    passed, result = pcall(attempt)
    return passed
  end, 20)
  assert(passed, result)
  return result
end

local function holds(text, ...)
  for _, part in ipairs({ ... }) do
    assert(text:find(part, 1, true), ('expected %q in:\n%s'):format(part, text))
  end
  return text
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local function view(kind)
  return text_of(vim.fn.bufnr('promptls://' .. kind))
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function keys(sequence)
  vim.api.nvim_feedkeys(vim.keycode(sequence), 'mtx', false)
end

--- Edits a file of the home, with the cursor on the first occurrence of `text`.
local function edit(file, text)
  vim.cmd.edit(vim.fn.fnameescape(home .. '/' .. file))
  eventually(function()
    assert(vim.lsp.get_clients({ bufnr = 0, name = 'promptls' })[1], 'no server is attached')
  end)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search('\\V' .. text, 'c') > 0, text)
end

--- The text of the window that `K` opens.
local function hover()
  keys('K')
  local window = eventually(function()
    local window = vim.b.lsp_floating_preview
    return assert(window and vim.api.nvim_win_is_valid(window) and window, 'no hover')
  end)
  local text = text_of(vim.api.nvim_win_get_buf(window))
  vim.api.nvim_win_close(window, true)
  return text
end

--- Answers the next pickers, each with its first item whose label holds the next text.
local function choose(...)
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

local failures = 0
local function test(name, body)
  local passed, reason = xpcall(body, debug.traceback)
  io.write(passed and 'ok    ' or 'FAIL  ', name, '\n')
  if not passed then
    failures = failures + 1
    io.write(reason, '\nNotices: ', vim.inspect(notices), '\n')
  end
  vim.cmd('silent only! | silent %bwipeout!')
  -- The next test gets a server of its own, with the default context.
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
    eventually(function()
      assert(not vim.lsp.get_client_by_id(client.id), 'the server did not exit')
    end)
  end
end

test('a diagnostic appears, and clears when the text is fixed', function()
  edit('config.toml', 'system.language"')
  local line = vim.fn.line('.') - 1
  keys('fgij<Esc>')
  local found = eventually(function()
    return assert(errors()[1], 'no diagnostic')
  end)
  assert(found.lnum == line and found.code == 'unknown-field', vim.inspect(found))
  holds(found.message, 'system.lanjguage')
  keys('x')
  eventually(function()
    assert(#errors() == 0, vim.inspect(errors()))
  end)
end)

test('a quick fix mends a misspelt id', function()
  edit('config.toml', 'system.language"')
  local original = text_of(0)
  keys('fgij<Esc>')
  eventually(function()
    assert(errors()[1], 'no diagnostic')
  end)
  choose('system.language')
  keys('gra')
  eventually(function()
    assert(text_of(0) == original and #errors() == 0, vim.api.nvim_get_current_line())
  end)
end)

test('completion offers field ids', function()
  edit('config.toml', 'system.language"')
  keys('ct"system.ult<Esc>l')
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local answer = client:request_sync('textDocument/completion', params, PATIENCE_MS, 0).result
  local item = vim.iter(answer.items or answer):find(function(item)
    return item.label == 'system.ultimate_reminders'
  end)
  vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  local line = vim.api.nvim_get_current_line()
  assert(vim.startswith(line, '"system.ultimate_reminders" = '), line)
end)

test('a change of context changes the hover, which lists six layers', function()
  edit('config.toml', 'system.language"')
  holds(hover(), 'for agent `agent`')
  vim.cmd('Promptls context agent=reviewer model=fast')
  assert(require('promptls').status() == 'agent=reviewer model=fast')
  local text = holds(hover(), 'for agent `reviewer`, model `fast`', '1. **effective**')
  local sources = vim.iter(text:gmatch('\n%d%. [^\n]-([%w.]+):%d+')):join(' ')
  assert(sources == 'reviewer.md reviewer.md recipe.toml recipe.toml config.toml config.toml', text)
end)

test('the context can be picked, and completed on the command line', function()
  edit('config.toml', 'system.language"')
  choose('agent', 'reviewer')
  vim.cmd('Promptls context')
  holds(hover(), 'for agent `reviewer`')
  assert(vim.deep_equal(vim.fn.getcompletion('Promptls e', 'cmdline'), { 'explain' }))
  assert(vim.deep_equal(vim.fn.getcompletion('Promptls context model=fa', 'cmdline'), { 'model=fast' }))
  vim.cmd('Promptls context colour=red')
  holds(notices[#notices], 'colour=red', 'agent, model')
end)

test('explain follows edits and the context, and its links open', function()
  edit('config.toml', 'system.language"')
  vim.cmd('Promptls explain')
  eventually(function()
    holds(view('explain'), '**system.language**', 'for agent `agent`')
  end)
  local line = vim.fn.line('.')
  keys('ggO# 新的一行<Esc>')
  vim.cmd('Promptls context agent=reviewer')
  eventually(function()
    holds(view('explain'), '**system.language**', 'for agent `reviewer`', ('config.toml:%d '):format(line + 1))
  end)
  vim.cmd.wincmd('l')
  assert(vim.fn.search('reviewer.md:') > 0)
  keys('<CR>')
  holds(vim.api.nvim_buf_get_name(0), '用户 目录/.kiki/agents/reviewer.md')
  holds(vim.api.nvim_get_current_line(), 'system.language')
end)

test('preview follows edits', function()
  edit('agents/reviewer.md', 'description')
  vim.cmd('Promptls preview')
  eventually(function()
    assert(#view('preview') > 20 and vim.fn.winnr('$') == 2, 'no preview')
  end)
  keys('Go签名：${product_name}<Esc>')
  eventually(function()
    holds(view('preview'), '签名：Kiki')
  end)
end)

test('a command says why it has no answer', function()
  vim.cmd('Promptls preview')
  holds(notices[#notices], 'not attached')
  vim.fn.writefile({ '[package]' }, user .. '/Cargo.toml')
  edit('../Cargo.toml', 'package')
  vim.cmd('Promptls explain')
  eventually(function()
    holds(notices[#notices], 'not read this file')
  end)
end)

--- Makes a project whose own promptls, at `place`, leaves a mark and runs the real one.
local function project_with(name, place)
  local root = user .. '/' .. name
  local program, mark = root .. '/' .. place, root .. '/ran'
  vim.fn.mkdir(root .. '/.git', 'p')
  vim.fn.mkdir(vim.fs.dirname(program), 'p')
  vim.fn.writefile({ '# Notes' }, root .. '/AGENTS.md')
  local real = vim.fn.exepath('promptls')
  vim.fn.writefile({ '#!/bin/sh', (": >'%s'"):format(mark), ('exec %q "$@"'):format(real) }, program)
  vim.fn.setfperm(program, 'rwxr-xr-x')
  return { root = root, program = program, mark = mark }
end

--- Gives `answer` whenever Neovim asks about trust during `body`, and returns how often it asked.
local function answering(answer, body)
  local confirm, asked = vim.fn.confirm, 0
  vim.fn.confirm = function(_, choices)
    asked = asked + 1
    return vim.fn.index(vim.split(choices, '\n'), '&' .. answer) + 1
  end
  local passed, reason = pcall(body)
  vim.fn.confirm = confirm
  assert(passed, reason)
  return asked
end

for name, place in pairs({ pip = '.venv/bin/promptls', npm = 'node_modules/.bin/promptls' }) do
  for answer, runs in pairs({ allow = true, deny = false, ignore = false }) do
    test(('%s %s after "%s"'):format(place, runs and 'runs' or 'does not run', answer), function()
      local project = project_with(name .. '-' .. answer, place)
      local asked = answering(answer, function()
        edit(('../%s-%s/AGENTS.md'):format(name, answer), 'Notes')
      end)
      assert(asked == 1, asked)
      assert((vim.uv.fs_stat(project.mark) ~= nil) == runs)
    end)
  end
end

test('on Windows the project has other places', function()
  for name, place in pairs({ pip = '.venv/Scripts/promptls.exe', npm = 'node_modules/.bin/promptls.cmd' }) do
    local project, has = project_with(name .. '-windows', place), vim.fn.has
    local found
    vim.fn.has = function(feature)
      return feature == 'win32' and 1 or has(feature)
    end
    answering('allow', function()
      found = require('promptls.program').find(project.root)
    end)
    vim.fn.has = has
    assert(found == project.program, found)
  end
end)

test('without a program, no server is started', function()
  local path, started = vim.env.PATH, false
  vim.env.PATH = user
  vim.lsp.config.promptls.root_dir(0, function()
    started = true
  end)
  local decided = false
  vim.schedule(function()
    decided = true
  end)
  eventually(function()
    assert(decided)
  end)
  vim.env.PATH = path
  assert(not started)
end)

test('Jinja templates get a filetype that the server attaches to', function()
  assert(vim.filetype.match({ filename = 'system.md.j2' }) == 'jinja')
end)

test('the help page has its tags', function()
  vim.fn.mkdir(user .. '/doc')
  vim.uv.fs_copyfile(plugin .. '/doc/promptls.txt', user .. '/doc/promptls.txt')
  vim.cmd.helptags(vim.fn.fnameescape(user .. '/doc'))
  holds(table.concat(vim.fn.readfile(user .. '/doc/tags')), ':Promptls-explain', 'promptls-settings')
end)

test('checkhealth reports the program and the files', function()
  edit('config.toml', 'system.language"')
  hover()
  vim.cmd.checkhealth('promptls')
  eventually(function()
    holds(text_of(0), 'OK promptls ', 'The server is enabled', 'config.toml is checked')
  end)
  vim.lsp.config('promptls', { cmd = { user .. '/absent', 'server' } })
  vim.cmd.checkhealth('promptls')
  eventually(function()
    holds(text_of(0), 'is not an executable program', 'cargo install')
  end)
end)

vim.cmd.cquit({ count = math.min(failures, 1) })
