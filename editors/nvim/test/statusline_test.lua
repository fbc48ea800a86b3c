local t = require("harness")

local tests = {}

---@param options? string Vimscript
---@return string
local function shown(options)
  local format = "%{%v:lua.require'chipd'.statusline(" .. (options or "") .. ")%}"
  return vim.api.nvim_eval_statusline(format, { maxwidth = 200 }).str
end

tests["it is empty without chips, and starts no server"] = function()
  t.equal("", shown())
  t.equal({}, vim.lsp.get_clients({ _uninitialized = true }))
end

tests["labels stay text"] = function()
  local label = "100% %{1+1} %#Error# %} %{%'x'%} %="
  t.await_chip("error", t.run("exit 3", { intent = label }))
  t.equal("✗ " .. label .. " (exit 3)", shown("{'width': 60}"))
  t.equal("✗ 100% %{… (exit 3)", shown("{'width': 8}"))
end

tests["wide labels are cut by cells"] = function()
  t.await_chip("check", t.run("true", { intent = "テストを実行しています" }))
  t.equal("✓ テスト…", shown("{'width': 8}"))
end

tests["elapsed time ticks, whatever the time zones"] = function()
  vim.env.TZ = "Asia/Kolkata"
  require("chipd").setup()
  vim.env.TZ = "XST8XDT,J1,J365"
  t.run("sleep 600")
  t.await("a few seconds", function()
    return shown():match("^◌ sleep 600 %(0:[0-5][1-9]%)$")
  end)
end

tests["prompts and failures are the last to be left out"] = function()
  t.await_chip("input", t.run("read a"))
  t.await_chip("error", t.run("false"))
  for _, command in ipairs({ ": 1", ": 2", ": 3" }) do
    t.await_chip("check", t.run(command))
  end
  t.equal("? read a  ✗ false (exit 1)  ✓ : 3  +2", shown())
  t.equal("", shown("{'chat': 'other'}"))
end

tests["the latest chip stays, however many digits its start has"] = function()
  for _, command in ipairs({ ": 1", ": 2", ": 3" }) do
    t.await_chip("check", t.run(command))
  end
  for i, chip in ipairs(require("chipd.chips").list()) do
    chip.startedAt = "2030-01-01T00:00:" .. ({ "05Z", "05.1Z", "05.15Z" })[i]
  end
  t.equal("✓ : 3  +2", shown("{'max': 1}"))
end

tests["a failure stays in view among many working tasks"] = function()
  t.await_chip("error", t.run("false"))
  for _ = 1, 4 do
    t.run("sleep 600")
  end
  t.contains(shown(), "✗ false (exit 1)")
end

return tests
