local t = require("harness")

local tests = {}

---Prints what the file "report" holds, as a compiler would, and fails if that is anything.
local build = "! grep . report"

local function write_report(...)
  vim.fn.writefile({ "int a;", "int b = c;", "int d;" }, "main file.c")
  vim.fn.writefile({ ... }, "report")
end

local warning = "main file.c:1:5: warning: unused variable 'a'"
local failure = "main file.c:2:9: error: 'c' undeclared"

---@param count integer
---@return vim.Diagnostic[]
local function await_diagnostics(count)
  t.await(count .. " diagnostics", function()
    return #vim.diagnostic.get() == count
  end)
  return vim.diagnostic.get()
end

---@param command string
---@return string[]
local function quickfix(command)
  vim.cmd(command)
  t.await("the quickfix window", function()
    return vim.bo.buftype == "quickfix"
  end)
  return vim.tbl_map(function(item)
    local file = vim.fs.basename(vim.fn.bufname(item.bufnr))
    return ("%s %s:%d:%d"):format(item.type, file, item.lnum, item.col)
  end, vim.fn.getqflist())
end

tests["a build's errors are diagnostics until it runs again"] = function()
  write_report(failure)
  t.run(build)
  local found = await_diagnostics(1)[1]
  t.equal({ vim.fn.bufnr("main file.c"), 1, 8 }, { found.bufnr, found.lnum, found.col })
  t.equal(vim.diagnostic.severity.ERROR, found.severity)
  t.contains(found.message, "'c' undeclared")
  write_report()
  t.run(build)
  await_diagnostics(0)
end

tests["a task's quickfix list has its errors first, and the status line counts them"] = function()
  write_report(warning, failure)
  local task = t.run(build)
  t.await_chip("error", task)
  t.equal("✗ ! grep . report (exit 1, E1 W1)", require("chipd").statusline({ highlight = false }))
  t.equal({ "E main file.c:2:9", "W main file.c:1:5" }, quickfix("Chipd problems " .. task.id))
end

tests["problems outlast a chip that went with a prompt"] = function()
  write_report(failure)
  t.await_chip("error", t.run(build))
  local _, done = t.begin_prompt()
  done(true)
  t.await_no_chips()
  await_diagnostics(1)
  t.equal({ "E main file.c:2:9" }, quickfix("Chipd problems"))
end

tests["a new connection neither doubles nor loses them, and a dismissal clears them"] = function()
  write_report(failure)
  t.await_chip("error", t.run(build))
  await_diagnostics(1)
  vim.cmd("Chipd restart")
  t.equal({}, vim.diagnostic.get())
  await_diagnostics(1)
  vim.cmd("Chipd dismiss")
  await_diagnostics(0)
end

tests["a watcher's chip shows whether its last run passed, and only a change is news"] = function()
  vim.fn.writefile({ "let a: number = 'one'" }, "a.ts")
  local runs = 0
  t.run("for n in 1 2 3 4; do until [ -e run$n ]; do sleep 0.05; done; cat run$n; done", { intent = "checking" })
  local function run(lines, shown)
    runs = runs + 1
    vim.fn.writefile(vim.list_extend({ "File change detected. Starting incremental compilation..." }, lines), "next")
    vim.fn.rename("next", "run" .. runs)
    t.await(shown, function()
      return require("chipd").statusline({ highlight = false }) == shown
    end)
  end
  local wrong = "a.ts:1:5 - error TS2322: Type 'string' is not assignable to type 'number'."
  local worse = "a.ts:1:17 - error TS1005: ';' expected."

  run({ wrong, "Found 1 error. Watching for file changes." }, "✗ Checking (watching, E1)")
  run({ wrong, worse, "Found 2 errors. Watching for file changes." }, "✗ Checking (watching, E2)")
  await_diagnostics(2)
  t.contains(require("chipd").take_attachments({ timeoutMs = 60000 }), "TS1005")
  t.equal("", require("chipd").take_attachments({ timeoutMs = 60000 }))
  run({ "Found 0 errors. Watching for file changes." }, "✓ Checking (watching)")
  await_diagnostics(0)
  t.equal(2, #t.messages)
  t.contains(t.messages[2], "last run passed")
end

return tests
