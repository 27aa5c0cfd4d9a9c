local editor, test = ...

--- Makes a project whose own promptls, at `place`, leaves a mark and runs the real one.
local function project_with(name, place)
  local root = editor.user .. '/' .. name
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
        editor.edit(('../%s-%s/AGENTS.md'):format(name, answer), 'Notes')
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
  vim.env.PATH = editor.user
  vim.lsp.config.promptls.root_dir(0, function()
    started = true
  end)
  local decided = false
  vim.schedule(function()
    decided = true
  end)
  editor.eventually(function()
    assert(decided)
  end)
  vim.cmd('Promptls inspect')
  vim.env.PATH = path
  assert(not started)
  editor.is_told('No server is running')
end)

test('Jinja templates get a filetype that the server attaches to', function()
  assert(vim.filetype.match({ filename = 'system.md.j2' }) == 'jinja')
end)

test('the help pages have the same tags', function()
  vim.fn.mkdir(editor.user .. '/doc')
  for _, page in ipairs({ '/doc/promptls.txt', '/doc/promptls.cnx' }) do
    assert(vim.uv.fs_copyfile(editor.plugin .. page, editor.user .. page))
  end
  vim.cmd.helptags(vim.fn.fnameescape(editor.user .. '/doc'))
  local english = editor.holds(editor.read('../doc/tags'), ':Promptls-explain', 'promptls-settings')
  for tag in english:gmatch('\n(%S+)') do
    editor.holds(editor.read('../doc/tags-cn'), tag)
  end
end)

test('checkhealth reports the program and the files', function()
  editor.edit('config.toml', 'system.language"')
  editor.hover()
  vim.cmd.checkhealth('promptls')
  editor.eventually(function()
    editor.holds(editor.text_of(0), 'OK promptls ', 'The server is enabled', 'config.toml is checked')
  end)
  vim.lsp.config('promptls', { cmd = { editor.user .. '/absent', 'server' } })
  vim.cmd.checkhealth('promptls')
  editor.eventually(function()
    editor.holds(editor.text_of(0), 'is not an executable program', 'cargo install')
  end)
  vim.lsp.config('promptls', { cmd = require('promptls.program').start })
end)
