---What tests share. A test is a coroutine beside Neovim's main loop, so that typed keys act as a person's do.
local M = {}

local patience_ms = 60000

M.plugin_dir = vim.fs.dirname(vim.fs.dirname(debug.getinfo(1, "S").source:sub(2)))

---@type string[] what went to vim.notify
M.messages = {}

---Runs one test, prints "passed" or the failure, and quits.
---@param file string
---@param name string
function M.main(file, name)
  vim.notify = function(text) ---@diagnostic disable-line: duplicate-set-field
    table.insert(M.messages, text)
  end
  vim.schedule(coroutine.wrap(function()
    local ok, failure = xpcall(function()
      require(file)[name]()
      M.equal("", vim.v.errmsg)
    end, debug.traceback)
    io.write(ok and "passed" or failure .. "\nmessages: " .. vim.inspect(M.messages))
    -- A host that is still starting would outlive the runner's `chipd stop`.
    vim.wait(patience_ms, function()
      return #vim.lsp.get_clients({ _uninitialized = true }) == #vim.lsp.get_clients()
    end)
    vim.cmd("qall!")
  end))
end

---Lets Neovim work until the probe gives something, and returns that.
---@generic T
---@param what string
---@param probe fun(): T?
---@return T
function M.await(what, probe)
  local test, deadline = coroutine.running(), vim.uv.now() + patience_ms
  repeat
    vim.defer_fn(function()
      coroutine.resume(test)
    end, 10)
    coroutine.yield()
    local found = probe()
    if found then
      return found
    end
  until vim.uv.now() > deadline
  error("timed out waiting for " .. what, 2)
end

---Calls a function with a callback, and returns what that gets.
---@param start fun(callback: function)
---@return any ...
function M.call(start)
  local results
  start(function(...)
    results = vim.F.pack_len(...)
  end)
  return vim.F.unpack_len(M.await("a callback", function()
    return results
  end))
end

function M.equal(expected, actual)
  if not vim.deep_equal(expected, actual) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

---@param text string
---@param part string
function M.contains(text, part)
  if not text:find(part, 1, true) then
    error(("expected %q in %q"):format(part, text), 2)
  end
end

---@param part string
function M.await_message(part)
  M.await("the message " .. part, function()
    return table.concat(M.messages, "\n"):find(part, 1, true)
  end)
end

---Types the keys once Neovim asks for a line with the prompt.
---@param prompt string
---@param keys string
function M.reply(prompt, keys)
  M.await("the prompt " .. prompt, function()
    return vim.fn.getcmdprompt():find(prompt, 1, true)
  end)
  vim.api.nvim_input(keys)
end

---@param buffer? integer
---@return string
function M.text(buffer)
  return vim.trim(table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n"))
end

---@param part string
function M.await_text(part)
  M.await(part .. " in the buffer", function()
    return M.text():find(part, 1, true)
  end)
end

---A command that blocks until open_gate is called.
M.gate = "until [ -e gate ]; do sleep 0.05; done"

function M.open_gate()
  vim.fn.writefile({}, "gate")
end

---@param pid integer
---@return boolean
function M.alive(pid)
  return vim.api.nvim_get_proc(pid) ~= nil
end

---Sends a request through the plugin, and returns its result.
---@param method string
---@param params table
function M.request(method, params)
  local problem, result = M.call(function(callback)
    require("chipd").request(method, params, callback)
  end)
  M.equal(nil, problem)
  return result
end

---Starts a command through the plugin.
---@param command string
---@param params? table
---@return {id: string, pid: integer} task
function M.run(command, params)
  local problem, report = M.call(function(callback)
    require("chipd").run(command, params, callback)
  end)
  M.equal(nil, problem)
  return report.task
end

---@param icon chipd.Icon
---@param task? {id: string} by default any
---@return chipd.Chip
function M.await_chip(icon, task)
  return M.await("a chip with the icon " .. icon, function()
    return vim.iter(require("chipd").chips()):find(function(chip)
      return chip.icon == icon and (not task or chip.taskId == task.id)
    end)
  end)
end

function M.await_no_chips()
  M.await("the chips to go", function()
    return #require("chipd").chips() == 0
  end)
end

---Begins a prompt, and returns its context and its done.
---@param params? table
---@return string, fun(sent: boolean)
function M.begin_prompt(params)
  return M.call(function(callback)
    require("chipd").with_attachments(callback, params)
  end)
end

---Runs Lua in another Neovim that has the plugin, and returns what it writes.
---@param script string
---@return string
function M.elsewhere(script)
  local command = { vim.v.progpath, "--clean", "--headless", "--cmd", "set rtp^=" .. M.plugin_dir, "-l", "-" }
  local result = M.call(function(callback)
    vim.system(command, { stdin = script }, callback)
  end)
  assert(result.code == 0, result.stderr)
  return result.stdout
end

---Runs the Lua example of a page in docs that has the given words.
---@param page string
---@param words string
---@param globals? table what the example takes for granted
function M.run_example(page, words, globals)
  local examples = vim.fn.readblob(M.plugin_dir .. "/../../docs/" .. page):gmatch("```lua\n(.-)```")
  local example = vim.iter(examples):find(function(code)
    return code:find(words, 1, true)
  end)
  setfenv(assert(loadstring(example)), setmetatable(globals or {}, { __index = _G }))()
end

---Signals the host that this test's Neovim started. Its log, in the test's own state folder, has the pid.
---@param signal string
function M.signal_host(signal)
  local pid
  for number in vim.fn.readblob(vim.env.CHIPD_STATE_DIR .. "/hosts/host.log"):gmatch(" pid=(%d+)") do
    pid = tonumber(number)
  end
  assert(pid and pid > 1, "no host has started")
  assert(vim.uv.kill(pid, signal))
  if signal == "sigstop" then
    -- On a busy machine, the host answers on until the thread that takes the signal gets its turn.
    M.await("the host to stop", function()
      return vim.system({ "ps", "-o", "stat=", "-p", tostring(pid) }):wait().stdout:find("T")
    end)
  end
end

return M
