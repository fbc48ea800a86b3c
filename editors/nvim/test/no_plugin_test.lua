---chipd in Neovim's LSP client alone, set up by the example in docs/lsp.md.
local t = require("harness")

local tests = {}

---@type {token: string, value: {kind: string, title: string, message: string, cancellable: boolean?}}[]
local steps = {}

---@return vim.lsp.Client
local function connect()
  t.equal(0, vim.fn.exists(":Chipd"))
  vim.api.nvim_create_autocmd("LspProgress", {
    callback = function(event)
      table.insert(steps, event.data.params)
    end,
  })
  t.run_example("lsp.md", "vim.lsp")
  return t.await("the client", function()
    return vim.lsp.get_clients({ name = "chipd" })[1]
  end)
end

---@param client vim.lsp.Client
---@param command string
---@param argument string
local function execute(client, command, argument)
  local err, result = t.call(function(callback)
    client:exec_cmd({ title = command, command = command, arguments = { argument } }, {}, callback)
  end)
  t.equal(nil, err)
  return result
end

---@param field "kind"|"message"
---@param value string
local function await_step(field, value)
  return t.await("progress with " .. value, function()
    return vim.iter(steps):find(function(step)
      return step.value[field] == value
    end)
  end)
end

tests["a command shows as progress"] = function()
  connect()
  vim.cmd("Run echo halfway; " .. t.gate)
  t.equal("echo halfway; " .. t.gate, await_step("message", "Running: halfway").value.title)
  t.open_gate()
  t.equal("Completed", await_step("kind", "end").value.message)
end

tests["a command that fails at once shows too"] = function()
  execute(connect(), "chipd.run", "exit 3")
  t.equal("Exited with code 3", await_step("kind", "end").value.message)
end

tests["cancelling the progress ends the process"] = function()
  local task = execute(connect(), "chipd.run", "sleep 600").task
  t.equal(true, await_step("kind", "begin").value.cancellable)
  t.equal(true, t.alive(task.pid))
  vim.cmd("CancelAll")
  t.equal("Cancelled", await_step("kind", "end").value.message)
  t.equal(false, t.alive(task.pid))
end

tests["the commands run, cancel and dismiss"] = function()
  local client = connect()
  local function chats()
    return assert(client:request_sync("chips/list", {}, 60000)).result.chats ---@diagnostic disable-line
  end
  local task = execute(client, "chipd.run", "sleep 600").task
  t.equal("cancelled", execute(client, "chipd.cancel", task.id).status)
  t.equal(false, t.alive(task.pid))
  t.equal("default", chats()[1].chatId)
  execute(client, "chipd.dismiss", task.id)
  t.equal({}, chats())
end

return tests
