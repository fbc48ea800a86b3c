---Asks the person what a task asks.
local chips = require("chipd.chips")
local connection = require("chipd.connection")
local message = require("chipd.message")

---How long a prompt may be away while its program draws it anew, and how often to look for it.
local redraw_ms, retry_ms = 2000, 50

---@param question string
---@return string? answer nil after Escape or CTRL-C
local function ask_hidden(question)
  -- vim.ui.input cannot hide what is typed, and its replacements keep a history.
  local ok, answer = pcall(vim.fn.inputsecret, { prompt = question, cancelreturn = vim.NIL })
  return ok and answer ~= vim.NIL and answer or nil
end

---Types the answer and Enter while the task asks this question, which one with a countdown does only between redraws.
---@param asked chipd.Chip
---@param answer string
---@param deadline integer
local function send(asked, answer, deadline)
  local function try_again(problem)
    if problem and vim.uv.now() < deadline then
      vim.defer_fn(function()
        send(asked, answer, deadline)
      end, retry_ms)
    else
      message.warn(problem)
    end
  end
  local now = chips.find(asked.taskId)
  if not (now and now.prompt and chips.question(now) == chips.question(asked)) then
    return try_again("the question has ended, so the answer was not sent")
  end
  -- Enter is "\r"; a program that reads single keys knows no other.
  local params = { taskId = now.taskId, promptId = now.prompt.id, text = answer .. "\r", secret = now.prompt.secret }
  connection.request("task/input", params, try_again)
end

---@param chip chipd.Chip
local function ask(chip)
  local question = ("[%s] %s "):format(chip.label, vim.trim(chip.prompt.text))
  local function reply(answer)
    if answer then
      vim.uv.update_time()
      send(chip, answer, vim.uv.now() + redraw_ms)
    end
  end
  if chip.prompt.secret then
    reply(ask_hidden(question))
  else
    vim.ui.input({ prompt = question }, reply)
  end
end

---Whether the question comes with choices, above or below it, that one line cannot show.
---@param question string
---@param lines {text: string}[] the end of the output
---@return boolean
local function is_menu(question, lines)
  local texts = vim.tbl_filter(function(line)
    return line.text:find("%S") ~= nil
  end, lines)
  local last, previous = texts[#texts] or { text = "" }, texts[#texts - 1] or { text = "" }
  local is_last = last.text:gsub("[%d%s]", ""):find((question:gsub("[%d%s]", "")), 1, true)
  return not is_last or previous.text:find("^%W*%d+[.):%]]%s") ~= nil
end

---Asks for a line, or opens the terminal of a menu.
---@param chip chipd.Chip one with a prompt
return function(chip)
  if chip.prompt.secret then
    return ask(chip)
  end
  local params = { taskId = chip.taskId, fromLine = math.max(1, (chip.lines or 0) - 2), maxLines = 50 }
  connection.request("task/read", params, function(problem, page)
    if not problem and is_menu(chip.prompt.text, page.lines) then
      require("chipd.terminal").open(chip.taskId)
    else
      ask(chip)
    end
  end)
end
