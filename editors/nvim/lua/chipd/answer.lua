---Asks the person what a task asks.
local chips = require("chipd.chips")
local connection = require("chipd.connection")

---@param question string
---@return string? answer nil after Escape or CTRL-C
local function ask_hidden(question)
  -- vim.ui.input cannot hide what is typed, and its replacements keep a history.
  local ok, answer = pcall(vim.fn.inputsecret, { prompt = question, cancelreturn = vim.NIL })
  return ok and answer ~= vim.NIL and answer or nil
end

---Types the answer and Enter into the task. The server refuses it if that prompt has ended meanwhile.
---@param chip chipd.Chip one with a prompt
return function(chip)
  local prompt = assert(chip.prompt)
  local question = ("[%s] %s "):format(chip.label, vim.trim(prompt.text))
  local function reply(answer)
    if answer then
      -- Enter is "\r"; a program that reads single keys knows no other.
      local params = { taskId = chip.taskId, promptId = prompt.id, text = answer .. "\r", secret = prompt.secret }
      chips.answered(chip.taskId, prompt.id)
      connection.request("task/input", params)
    end
  end
  if prompt.secret then
    reply(ask_hidden(question))
  else
    vim.ui.input({ prompt = question }, reply)
  end
end
