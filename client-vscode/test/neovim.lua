-- Tries the set-up in docs/other-editors.md, exactly as it is printed there, in real Neovim.
-- Usage, with `causeline` on PATH: nvim --headless --clean -l neovim.lua PAGE
local PATIENCE = 180000

local page = table.concat(vim.fn.readfile(arg[1]), "\n")
assert(loadstring(assert(page:match("```lua\n(.-)```"), "The page has no Lua block.")))()

local folder = vim.fn.tempname() .. " 作业"
vim.fn.mkdir(folder, "p")
vim.fn.chdir(folder)
vim.env.CAUSELINE_TRUST_STORE = vim.fn.tempname()
vim.fn.writefile({ "raise SystemExit('The server imported a file of the student.')" }, "random.py")

local questions = {}
vim.lsp.handlers["window/showMessageRequest"] = function(_, question)
  table.insert(questions, question.message)
  return question.actions[1]
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function await(what, condition)
  assert(vim.wait(PATIENCE, condition, 50), "Waited in vain for " .. what .. ": " .. vim.inspect(errors()))
  print("ok: " .. what .. "\n")
end

local line = 'print("明年 🎂", age + 1)'
vim.fn.writefile({ 'age = input("年龄：")', line }, "next_year.py")
vim.cmd("filetype on")
vim.cmd.edit("next_year.py")
await("a TypeError in the right column", function()
  local found = errors()[1]
  return found and found.code == "TypeError" and found.lnum == 1 and found.col == line:find("age") - 1
end)

await("a hover that explains it", function()
  local client = vim.lsp.get_clients({ name = "causeline" })[1]
  vim.api.nvim_win_set_cursor(0, { 2, (line:find("age")) })
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local reply = client:request_sync("textDocument/hover", place, PATIENCE, 0)
  return reply and reply.result and reply.result.contents.value:find("`age` is text", 1, true)
end)

vim.api.nvim_buf_set_lines(0, 0, 1, true, { 'age = int(input("年龄："))' })
await("no diagnostics after the fix", function()
  return #vim.diagnostic.get(0) == 0
end)

vim.api.nvim_buf_set_lines(0, 0, -1, true, { "import json", "print(json.loads('{}')['key'])" })
await("an error that only a run finds, after one question", function()
  return #questions == 1 and errors()[1] and errors()[1].code == "KeyError"
end)
