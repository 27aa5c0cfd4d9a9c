std = 'luajit'
globals = { 'vim' }
files['lua/promptls/locales'] = { max_line_length = false }
