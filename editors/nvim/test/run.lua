---Runs each test of test/*_test.lua with a Neovim, a workspace and a host of its own. editors/test-nvim.sh starts it.
local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local filter = arg[1] or ""
local limit_ms = 180000
package.path = here .. "/?.lua;" .. package.path

---@param file string
---@param name string
---@return vim.SystemCompleted
local function run(file, name)
  local workspaces = assert(vim.env.CHIPD_TEST_WORKSPACES, "run editors/test-nvim.sh")
  local workspace = assert(vim.uv.fs_mkdtemp(workspaces .. "/nvim-XXXXXX"))
  local script = ("package.path = %q; require('harness').main(%q, %q)"):format(package.path, file, name)
  local command = { vim.v.progpath, "--clean", "--headless", "-n", "-c", "lua " .. script }
  if file ~= "no_plugin_test" then
    vim.list_extend(command, { "--cmd", ("lua vim.opt.runtimepath:prepend(%q)"):format(vim.fs.dirname(here)) })
  end
  local env = { CHIPD_STATE_DIR = workspace .. "-state" }
  local result = vim.system(command, { cwd = workspace, env = env, timeout = limit_ms }):wait()
  vim.system({ "chipd", "stop", "--all" }, { env = env }):wait()
  return result
end

local ran, failed = 0, 0
for _, path in ipairs(vim.fn.glob(here .. "/*_test.lua", true, true)) do
  local file = vim.fn.fnamemodify(path, ":t:r")
  for name in vim.spairs(require(file)) do
    if (file .. ": " .. name):find(filter, 1, true) then
      local result = run(file, name)
      local passed = result.code == 0 and result.stdout == "passed"
      ran, failed = ran + 1, failed + (passed and 0 or 1)
      io.write(("%s %s: %s\n"):format(passed and "ok  " or "FAIL", file, name))
      io.write(passed and "" or result.stdout .. "\n" .. result.stderr .. "\n")
      io.flush()
    end
  end
end
io.write(("%d tests, %d failed\n"):format(ran, failed))
os.exit(ran > 0 and failed == 0 and 0 or 1)
