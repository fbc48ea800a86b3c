local t = require("harness")

local tests = {}

---Connects under the guard, with rules of the test's own and no sandbox, so that every system asks alike.
local function setup()
  vim.env.XDG_CONFIG_HOME = vim.fn.tempname()
  vim.env.CHIPD_SANDBOX_OFF = "all"
  require("chipd").setup({ init_options = { guard = true } })
end

---Calls a tool as a model would, and returns the chip that then asks.
---@param name string
---@param arguments table
---@return chipd.Chip
local function call_tool(name, arguments)
  require("chipd").request("tools/call", { chatId = "default", name = name, arguments = arguments })
  return t.await("a question", function()
    return vim.iter(require("chipd").chips()):find(function(chip)
      return chip.approval ~= nil
    end)
  end)
end

---@param command string
---@return {id: string} task
local function ask_to_run(command)
  return { id = call_tool("execute", { command = command, run_in_background = true }).taskId }
end

local function open_question()
  vim.api.nvim_input(":Chipd answer<CR>")
  t.await_text("r: refuse")
end

local function await_closed()
  t.await("the window to close", function()
    return vim.fn.winnr("$") == 1
  end)
end

tests["a command waits without taking the keyboard, and runs once allowed"] = function()
  setup()
  local task = ask_to_run("touch made")
  t.await_message("(:Chipd answer)")
  t.equal(1, vim.fn.winnr("$"))
  open_question()
  t.contains(t.text(), "Run this command?\n\ntouch made\n")
  t.contains(t.text(), "Folder  " .. vim.fn.getcwd())
  t.equal(0, vim.fn.filereadable("made"))
  vim.api.nvim_input("a")
  t.await_chip("check", task)
  t.equal(1, vim.fn.filereadable("made"))
  await_closed()
end

tests["a refused command never runs"] = function()
  setup()
  local task = ask_to_run("touch made")
  open_question()
  vim.api.nvim_input("r")
  t.await_chip("cancelled", task)
  t.equal(0, vim.fn.filereadable("made"))
end

tests["always shows its rule, and the same command asks no more"] = function()
  setup()
  local task = ask_to_run("touch made")
  open_question()
  t.contains(t.text(), "Always  " .. t.await_chip("input").approval.always)
  vim.api.nvim_input("A")
  t.await_chip("check", task)
  local again =
    t.request("tools/call", { chatId = "default", name = "execute", arguments = { command = "touch made" } })
  t.equal(nil, again.task.approval)
end

tests["a key that comes with the window answers nothing, and a no can say why"] = function()
  setup()
  local task = ask_to_run("touch made")
  vim.cmd("Chipd answer")
  vim.api.nvim_feedkeys("a", "x", false)
  t.await_text("m: refuse and say why")
  vim.api.nvim_input("m")
  t.reply("Message for the model", "Use the script.<CR>")
  t.await_chip("cancelled", task)
  t.contains(t.begin_prompt(), "Use the script.")
end

tests["a grant for the chat is listed, and can be taken back"] = function()
  setup()
  local task = call_tool("execute", { command = "touch made", needs = { "network" }, run_in_background = true })
  open_question()
  vim.api.nvim_input("c")
  t.await_chip("check", { id = task.taskId })
  vim.ui.select = function(rules, options, choose) ---@diagnostic disable-line: duplicate-set-field
    t.contains(options.format_item(rules[1]), "network")
    choose(rules[1])
  end
  vim.cmd("Chipd rules")
  t.await_message("taken back")
  vim.cmd("Chipd rules")
  t.await_message("no standing answer")
end

tests["a chip says what the sandbox blocked"] = function()
  vim.env.HOME = vim.fn.tempname()
  vim.fn.mkdir(vim.env.HOME .. "/data", "p")
  require("chipd").setup({ init_options = { guard = true } })
  local arguments = { command = t.gate .. "; touch ~/data/x", run_in_background = true }
  local result = t.request("tools/call", { chatId = "default", name = "execute", arguments = arguments })
  if result.task.approval then
    return -- this system has no sandbox
  end
  t.open_gate()
  t.await_chip("error")
  t.contains(require("chipd").statusline(), "blocked")
  t.contains(t.await_chip("error").note, "data/x")
end

tests["a long command is shown whole, and cannot be allowed before its end is in view"] = function()
  setup()
  vim.o.wrap, vim.o.foldmethod = false, "indent"
  local command = "echo \226\128\174harmless" .. ("\n"):rep(60) .. "\ttouch made # " .. ("x"):rep(3000)
  local task = ask_to_run(command)
  open_question()
  t.contains(t.text(), (command:gsub("\226\128\174", "⟨U+202E⟩")))
  t.equal({ true, -1 }, { vim.wo.wrap, vim.fn.foldclosed(63) })
  vim.api.nvim_input("a")
  t.await_message("scroll to the end")
  t.equal("waitingForApproval", t.request("task/output", { taskId = task.id }).task.phase)
  vim.api.nvim_input("Ga")
  t.await_chip("check", task)
end

tests["the window closes when another client answers first"] = function()
  setup()
  local task = ask_to_run("touch made")
  open_question()
  t.equal(0, vim.system({ "chipd", "approve", task.id }):wait().code)
  await_closed()
  t.await_chip("check", task)
end

tests["text for a running task shows the question that it answers, and a no leaves the task alone"] = function()
  setup()
  local task = ask_to_run("read -p 'Erase all? ' a; touch answered")
  open_question()
  vim.api.nvim_input("a")
  t.await("the prompt", function()
    return t.await_chip("input", task).prompt
  end)
  call_tool("process_input", { process_id = task.id, text = "yes\n" })
  open_question()
  t.contains(t.text(), "Type this into")
  t.contains(t.text(), "Answers Erase all?")
  vim.api.nvim_input("r")
  t.await("the prompt alone", function()
    return not t.await_chip("input", task).approval
  end)
  t.equal(0, vim.fn.filereadable("answered"))
end

return tests
