local t = require("harness")

local tests = {}

tests["run takes a chip from spinner to check"] = function()
  vim.api.nvim_input(":Chipd run " .. t.gate .. "<CR>")
  t.await_chip("spinner")
  t.open_gate()
  t.equal(true, t.await_chip("check").pending)
  t.equal({ "chipd: " .. t.gate .. ": Completed" }, t.messages)
end

tests["a first command is news though its chip overtakes the list, and an earlier one is not"] = function()
  t.elsewhere([[
    local chipd = require("chipd")
    chipd.run("echo earlier")
    vim.wait(60000, function() return vim.tbl_get(chipd.chips(), 1, "pending") end)
  ]])
  local connection = require("chipd.connection")
  local request, list = connection.request, nil
  connection.request = function(method, params, callback) ---@diagnostic disable-line: duplicate-set-field
    request(method, params, method ~= "chips/list" and callback or function(problem, result)
      list = function()
        callback(problem, result)
      end
    end)
  end
  t.await_chip("check", t.run("echo first"))
  assert(list)()
  t.equal(2, #require("chipd").chips())
  t.equal({ "chipd: echo first: Completed" }, t.messages)
end

tests["news of a long command keeps its state and fits one line"] = function()
  t.await_chip("error", t.run("exit 3 # " .. ("long "):rep(20)))
  t.contains(t.messages[1], "…: Exited with code 3")
  t.equal(vim.v.echospace, vim.fn.strdisplaywidth(t.messages[1]))
end

tests["run passes the command unchanged, in the working directory"] = function()
  require("chipd").setup()
  vim.fn.mkdir("sub dir")
  vim.cmd.cd("sub dir")
  vim.cmd([[Chipd run printf '%s|%s\n' "a  #b!" "${PWD##*/}" | cat]])
  t.equal("a  #b!|sub dir", t.request("task/output", { taskId = t.await_chip("check").taskId }).output)
end

tests["cancel ends the only working task, and dismiss removes its chip"] = function()
  local task = t.run("sleep 600")
  t.equal(true, t.alive(task.pid))
  vim.cmd("Chipd cancel")
  t.await_chip("cancelled")
  t.equal(false, t.alive(task.pid))
  vim.cmd("Chipd dismiss")
  t.await_no_chips()
end

tests["cancel asks which of several tasks"] = function()
  local first, second = t.run("sleep 600"), t.run("sleep 601")
  vim.api.nvim_input(":Chipd cancel<CR>2<CR>")
  t.await_chip("cancelled", second)
  t.equal(true, t.alive(first.pid))
end

tests["list offers the chips of every chat, then their actions"] = function()
  t.await_chip("error", t.run("exit 3"))
  local task = t.run("sleep 600", { chatId = "other", intent = "serving" })
  local menus = {}
  vim.ui.select = function(items, options, choose) ---@diagnostic disable-line: duplicate-set-field
    table.insert(menus, vim.tbl_map(options.format_item, items))
    choose(items[2])
  end
  vim.cmd("Chipd")
  t.await_chip("cancelled", task)
  t.equal({ { "✗ exit 3: Exited with code 3", "◌ [other] Serving: Running" }, { "Open", "Cancel" } }, menus)
end

tests["answer types into a prompt"] = function()
  local task = t.run([[printf 'Continue? [y/N] '; read a; echo "got=$a"]], { intent = "asking" })
  t.await_message("(:Chipd answer)")
  vim.api.nvim_input(":Chipd answer<CR>")
  t.reply("[Asking] Continue? [y/N] ", "y<CR>")
  t.contains(t.await_chip("check", task).tooltip, "got=y")
end

tests["answer presses Enter as a keyboard does"] = function()
  local task = t.run([[stty raw -echo; printf 'Pick: '; head -c 2 | od -An -tx1]])
  t.await_chip("input", task)
  vim.api.nvim_input(":Chipd answer<CR>")
  t.reply("Pick: ", "y<CR>")
  t.contains(t.await_chip("check", task).tooltip, "79 0d")
end

tests["a question that differs in one digit is news"] = function()
  local task = t.run("read -p 'Drop table 1? ' a; read -p 'Drop table 2? ' b")
  t.await_message("(:Chipd answer)")
  t.request("task/input", { taskId = task.id, text = "elsewhere\n" })
  t.await("the second message", function()
    return #t.messages == 2
  end)
end

tests["a countdown is news once, and takes its answer"] = function()
  local script = [[for n in range(900, 0, -1):
    print(f"\rGo on in {n} s? [y/N] ", end="", flush=True)
    if select.select([0], [], [], 1.5)[0]: exit(input() != "yes")]]
  local task = t.run("python3 -c 'import select\n" .. script .. "'")
  local function await_other_prompt(id)
    return t.await("a redraw", function()
      local prompt = vim.tbl_get(require("chipd").chips(), 1, "prompt")
      return prompt and prompt.id ~= id and prompt.id
    end)
  end
  local answer_to
  vim.ui.input = function(_, reply) ---@diagnostic disable-line: duplicate-set-field
    answer_to = reply
  end
  local first = await_other_prompt()
  vim.cmd("Chipd answer")
  await_other_prompt(first)
  t.equal(1, #t.messages)
  t.await("the question", function()
    return answer_to
  end)("yes")
  t.await_chip("check", task)
end

tests["a menu is answered in its terminal"] = function()
  t.await_chip("input", t.run("select colour in red green; do break; done"))
  vim.api.nvim_input(":Chipd answer<CR>")
  t.await_text("2) green")
end

tests["a secret answer is hidden, and kept out of history and log"] = function()
  vim.lsp.log.set_level(vim.log.levels.DEBUG)
  local task = t.run([[read -sp 'Password: ' a; echo; echo "${#a} $a"]])
  t.equal(true, t.await_chip("input").prompt.secret)
  vim.api.nvim_input(":Chipd answer<CR>")
  t.reply("Password: ", "wrong<Esc>:Chipd answer<CR>open-sesame")
  t.await("the typing", function()
    return vim.fn.getcmdpos() == #"open-sesame" + 1
  end)
  t.equal("", vim.fn.getcmdline())
  vim.api.nvim_input("<CR>")
  t.contains(t.await_chip("check", task).tooltip, "11 [redacted]")
  t.equal("", vim.fn.histget("input"))
  local log = vim.fn.readblob(vim.lsp.log.get_filename())
  t.contains(log, task.id)
  t.equal(nil, log:find("sesame"))
end

tests["an answer never reaches a later prompt"] = function()
  local task = t.run("read -p 'First? ' a; read -p 'Second? ' b")
  t.await_chip("input")
  vim.api.nvim_input(":Chipd answer<CR>")
  t.reply("First? ", "late")
  t.request("task/input", { taskId = task.id, text = "elsewhere\n" })
  vim.api.nvim_input("<CR>")
  t.await_message("has ended")
  t.equal("Second?", vim.trim(t.await_chip("input").prompt.text))
end

tests["mistakes get a message that names the cause"] = function()
  for command, cause in pairs({
    ["walk"] = 'unknown subcommand "walk"',
    ["run"] = "run needs a command",
    ["cancel"] = "no task is working",
    ["problems"] = "there are no problems",
    ["list"] = "there are no chips",
    ["dismiss nonesuch"] = "nonesuch",
    ["answer nobody"] = '"nobody" is not waiting',
  }) do
    vim.cmd("Chipd " .. command)
    t.await_message(cause)
  end
  t.contains(select(2, pcall(require("chipd").setup, { comand = {} })) or "", 'unknown option "comand"')
end

tests["subcommands and fitting tasks are completed"] = function()
  local working, finished = t.run("sleep 600"), t.run("true")
  t.await_chip("check")
  t.equal({ "restart", "rules", "run" }, vim.fn.getcompletion("Chipd r", "cmdline"))
  t.equal({ working.id }, vim.fn.getcompletion("Chipd cancel ", "cmdline"))
  t.equal({ finished.id }, vim.fn.getcompletion("Chipd dismiss ", "cmdline"))
end

tests["the help file has every subcommand, function and option"] = function()
  vim.fn.mkdir("doc")
  assert(vim.uv.fs_copyfile(t.plugin_dir .. "/doc/chipd.txt", "doc/chipd.txt"))
  vim.cmd.helptags("doc")
  local tags = vim.fn.readblob("doc/tags")
  for _, name in ipairs(vim.fn.getcompletion("Chipd ", "cmdline")) do
    t.contains(tags, ":Chipd-" .. name .. "\t")
  end
  for name in pairs(require("chipd")) do
    t.contains(tags, "chipd." .. name .. "()\t")
  end
  require("chipd").setup({ workspace = ".", init_options = {}, on_wake = print })
  for name in pairs(require("chipd.config").options) do
    t.contains(tags, "chipd-option-" .. name .. "\t")
  end
end

return tests
