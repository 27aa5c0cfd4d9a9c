local editor, test = ...

local function placeholders(message)
  return vim.fn.sort(vim.iter(message:gmatch('{%w+}')):totable())
end

test('each message has a translation with its placeholders, and each translation a message', function()
  local said = {}
  local sources = vim.fn.globpath(editor.plugin, '{lua,lsp,plugin}/**/*.lua', false, true)
  for _, source in ipairs(sources) do
    local code = table.concat(vim.fn.readfile(source), '\n')
    assert(not code:find('[^.%w]say%(%s*[^%s\'"]'), source .. ' says something that is not written out')
    for _, english in code:gmatch('%f[%w]say%(%s*([\'"])(.-)%1') do
      said[english] = true
    end
  end
  local chinese = require('promptls.locales.zh_cn')
  for english in pairs(said) do
    assert(chinese[english], 'not translated: ' .. english)
    assert(vim.deep_equal(placeholders(english), placeholders(chinese[english])), 'placeholders differ: ' .. english)
  end
  for english in pairs(chinese) do
    assert(said[english], 'never said: ' .. english)
  end
end)

test('the locale setting is the language of the plugin and of the server', function()
  vim.lsp.config('promptls', { settings = { promptls = { locale = 'zh-CN' } } })
  local passed, reason = pcall(function()
    editor.edit('config.toml', 'system.language"')
    vim.cmd('Promptls context model=fast')
    editor.is_told('当前上下文：model=fast。')
    editor.holds(editor.hover(), '智能体')
  end)
  vim.lsp.config('promptls', { settings = { promptls = { locale = '' } } })
  assert(passed, reason)
end)

test("without that setting, the language is Neovim's", function()
  -- A test machine need not have a Chinese locale installed, and `v:lang` is read-only.
  local variables, tags = vim.v, {}
  for _, language in ipairs({ 'zh_CN.UTF-8', 'de_DE@euro', 'C.UTF-8' }) do
    vim.v = { lang = language }
    table.insert(tags, require('promptls.locale').tag())
  end
  vim.v = variables
  assert(vim.deep_equal(tags, { 'zh-CN', 'de-DE', 'en' }), vim.inspect(tags))
end)
