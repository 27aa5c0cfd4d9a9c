local editor, test = ...

local function preview_buffer()
  return vim.api.nvim_win_get_buf(editor.view_window('preview'))
end

local function marks()
  return vim.api.nvim_buf_get_extmarks(preview_buffer(), -1, 0, -1, { details = true })
end

--- The preview's text that has this highlight group.
local function coloured(group)
  local texts = {}
  for _, mark in ipairs(marks()) do
    local _, row, column, details = unpack(mark)
    if details.hl_group == group then
      vim.list_extend(texts, vim.api.nvim_buf_get_text(preview_buffer(), row, column, row, details.end_col, {}))
    end
  end
  return table.concat(texts, '|')
end

--- The label that the preview has above the line with this text.
local function label_above(text)
  for _, mark in ipairs(marks()) do
    local _, row, _, details = unpack(mark)
    if details.virt_lines and vim.fn.getbufoneline(preview_buffer(), row + 1):find(text, 1, true) then
      return vim.inspect(details.virt_lines)
    end
  end
  error('no label above ' .. text)
end

local function preview_reviewer()
  editor.edit('agents/reviewer.md', 'description')
  vim.cmd('Promptls preview')
  editor.shows('preview', '只报告真正的缺陷')
end

local function is_at(file, text)
  editor.holds(vim.api.nvim_buf_get_name(0), '用户 目录/.kiki/' .. file)
  editor.holds(vim.api.nvim_get_current_line(), text)
end

test('explain follows edits, the context and the disk, and its links open', function()
  editor.edit('config.toml', 'system.language"')
  vim.cmd('Promptls explain')
  editor.shows('explain', '**system.language**', 'for agent `agent`')
  local line = vim.fn.line('.')
  editor.keys('ggO# 新的一行<Esc>')
  vim.cmd('Promptls context agent=reviewer')
  editor.shows('explain', '**system.language**', 'for agent `reviewer`', ('config.toml:%d '):format(line + 1))
  editor.write('agents/reviewer.md', (editor.read('agents/reviewer.md'):gsub('两句', '三句')))
  editor.shows('explain', '每条不超过三句')
  editor.press('explain', 'reviewer.md:', '<CR>')
  is_at('agents/reviewer.md', 'system.language')
end)

test('the preview is the whole prompt, with the layer of each piece', function()
  preview_reviewer()
  editor.shows(
    'preview',
    'reviewer · Kiki',
    '每条不超过两句',
    'Lead with the answer',
    '你在为平台组工作'
  )
  editor.holds(label_above('每条不超过两句'), 'profile', 'agents/reviewer.md:15')
  editor.holds(label_above('# Style'), 'Recipe', 'concise/system.md:1')
end)

test('the preview follows edits, the context and the disk', function()
  preview_reviewer()
  editor.keys('Go签名：${product_name}<Esc>')
  editor.shows('preview', '签名：Kiki')
  editor.write('recipes/concise/system.md', '# Style\n\nWritten by another program.\n')
  editor.shows('preview', 'Written by another program.')
  vim.cmd('Promptls context model=deep')
  editor.shows('preview', 'model=deep', '引用代码时保持原文')
  vim.cmd('Promptls context model=absent')
  assert(not editor.shows('preview', '`absent`'):find('只报告'))
end)

test('<CR> in the preview opens the source of a piece, and of a variable inside it', function()
  preview_reviewer()
  editor.press('preview', 'Use a list only', '<CR>')
  is_at('recipes/concise/system.md', 'Use a list only')
  editor.press('preview', '平台组', '<CR>')
  is_at('config.toml', 'team = ')
  assert(vim.fn.winnr('$') == 2)
end)

test("the preview highlights the piece under the editor's cursor", function()
  preview_reviewer()
  for place, piece in pairs({
    ['只报告'] = '. 只报告真正的缺陷。',
    ['每条'] = '用中文写评审意见，每条不超过两句。',
    tools = '',
  }) do
    editor.go_to(place)
    -- A script's movements do not fire this.
    vim.api.nvim_exec_autocmds('CursorMoved', {})
    assert(coloured('PromptlsCurrent') == piece, coloured('PromptlsCurrent'))
  end
end)

test('built-in text is dimmed and folds, and stays folded through an edit', function()
  preview_reviewer()
  assert(not editor.holds(coloured('PromptlsDim'), '⟦'):find('只报告'))
  local function is_folded(text)
    return vim.api.nvim_win_call(editor.view_window('preview'), function()
      editor.go_to(text)
      return vim.fn.foldclosed('.') ~= -1
    end)
  end
  assert(not is_folded('⟦'))
  editor.press('preview', '⟦', 'zM<C-w>pGoOne more line.<Esc>')
  editor.shows('preview', 'One more line.')
  assert(is_folded('⟦') and not is_folded('只报告'))
end)

test('a slot is chosen on the command line or in the preview', function()
  preview_reviewer()
  assert(vim.deep_equal(vim.fn.getcompletion('Promptls preview an', 'cmdline'), { 'anchor' }))
  editor.press('preview', 'steering', '<CR>')
  editor.shows('preview', 'Report defects, not preferences.')
  vim.cmd('Promptls preview anchor')
  editor.shows('preview', 'This slot is absent')
  assert(vim.fn.winnr('$') == 2)
end)

test('a code lens gives the size, and opens the prompt', function()
  editor.edit('agents/reviewer.md', 'description')
  local lens = editor.eventually(function()
    return assert(vim.lsp.codelens.get({ bufnr = 0 })[1], 'no lens').lens
  end)
  assert(lens.command.title:find('≈%d+'), lens.command.title)
  vim.api.nvim_win_set_cursor(0, { lens.range.start.line + 1, 0 })
  editor.keys('grx')
  editor.shows('preview', '只报告真正的缺陷')
end)

test('views survive :edit, and a session that is loaded with no server running', function()
  editor.edit('agents/reviewer.md', 'system.language')
  vim.cmd('Promptls preview steering')
  vim.cmd('Promptls explain')
  editor.press('preview', 'Report defects', ':edit<CR>')
  editor.shows('preview', 'Report defects')
  editor.shows('explain', '**system.language**')
  editor.edit('agents/reviewer.md', 'description')
  vim.cmd('Promptls preview steering')
  editor.shows('preview', 'Report defects')

  vim.cmd('mksession! ~/Session.vim')
  editor.close_all()
  vim.cmd('silent source ~/Session.vim')
  editor.shows('preview', 'Report defects')
  editor.shows('explain', '**system.language**', 'for agent `reviewer`')
end)

test('a preview follows its file when that is moved', function()
  preview_reviewer()
  vim.cmd('Promptls move ~/.kiki/agents/critic.md')
  editor.shows('preview', 'critic · Kiki', '只报告真正的缺陷')
end)

test('inspect lists agents and files, follows edits, and opens prompts and files', function()
  editor.edit('agents/reviewer.md', 'description')
  vim.cmd('Promptls inspect')
  assert(editor.shows('inspect', 'auditor', 'agents/reviewer.md'):find('\nreviewer +Kiki +fast '))
  editor.keys('Omodel_alias: deep<Esc>')
  editor.eventually(function()
    assert(editor.shows('inspect'):find('\nreviewer +Kiki +deep '))
  end)
  editor.write('agents/broken.md', 'No frontmatter.\n')
  editor.eventually(function()
    assert(editor.shows('inspect'):find('broken.md +Kiki +dropped'))
  end)
  editor.press('inspect', 'auditor ', '<CR>')
  editor.shows('preview', 'List each dependency')
  editor.press('inspect', 'stamper ', '<CR>')
  editor.shows('preview', 'stamper')
  editor.press('inspect', 'auditor ', 'gd')
  is_at('agents/auditor.md', '')
end)

test('inspect needs no open file', function()
  vim.cmd.cd(vim.fn.fnameescape(editor.home))
  vim.cmd('Promptls inspect')
  editor.shows('inspect', 'auditor', 'reviewer')
end)

test('a command says why it has no answer', function()
  vim.cmd('Promptls render')
  editor.is_told('no subcommand "render"', 'inspect, move, preview')
  editor.write('../Cargo.toml', '[package]')
  editor.edit('../Cargo.toml', 'package')
  vim.cmd('Promptls explain')
  editor.is_told('not read this file')
  assert(vim.fn.winnr('$') == 1)
end)
