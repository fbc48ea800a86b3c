---The :Chipd command.
local answer = require("chipd.answer")
local approval = require("chipd.approval")
local chipd = require("chipd")
local chips = require("chipd.chips")
local config = require("chipd.config")
local connection = require("chipd.connection")
local message = require("chipd.message")
local problems = require("chipd.problems")
local rules = require("chipd.rules")

local M = {}

---@class chipd.Verb
---@field none string says that no chip fits
---@field fits fun(chip: chipd.Chip): boolean
---@field act fun(task_id: string)

---@type table<string, chipd.Verb> the subcommands that take a task
local verbs = {
  open = {
    none = "there are no chips",
    fits = function()
      return true
    end,
    act = chipd.open,
  },
  cancel = {
    none = "no task is working",
    fits = function(chip)
      return chip.action.kind == "cancel"
    end,
    act = chipd.cancel,
  },
  dismiss = {
    none = "no chip has finished",
    fits = function(chip)
      return chip.action.kind == "dismiss"
    end,
    act = chipd.dismiss,
  },
  answer = {
    none = "no task is waiting for input or approval",
    fits = function(chip)
      return (chip.approval or chip.prompt) ~= nil
    end,
    act = function(task_id)
      local chip = chips.find(task_id)
      if chip and chip.approval then
        approval(chip)
      elseif chip and chip.prompt then
        answer(chip)
      else
        message.warn(("the task %q is not waiting for an answer"):format(task_id))
      end
    end,
  },
  problems = {
    none = "there are no problems",
    fits = function(chip)
      return chip.problems ~= nil
    end,
    act = problems.list,
  },
}

local names = { "answer", "cancel", "dismiss", "list", "open", "problems", "restart", "rules", "run", "stop" }

---@param chip chipd.Chip
---@return string
local function describe(chip)
  local chat = chip.chatId == config.options.chat and "" or ("[%s] "):format(chip.chatTitle or chip.chatId)
  local detail = chip.note or chip.url or chip.lastLine
  local text = ("%s %s%s"):format(config.options.icons[chips.icon(chip)], chat, chip.ariaLabel)
  return vim.fn.strtrans(detail and text .. " · " .. detail or text)
end

---@param choices chipd.Chip[]
---@param title string
---@param act fun(chip: chipd.Chip)
local function pick(choices, title, act)
  vim.ui.select(choices, { prompt = title, kind = "chipd", format_item = describe }, function(chip)
    if chip then
      act(chip)
    end
  end)
end

---@param chip chipd.Chip
local function offer_actions(chip)
  local actions = { { kind = "open", label = "Open" }, chip.action }
  if verbs.problems.fits(chip) then
    table.insert(actions, 1, { kind = "problems", label = "Problems" })
  end
  if verbs.answer.fits(chip) then
    table.insert(actions, 1, { kind = "answer", label = "Answer" })
  end
  vim.cmd.redraw()
  vim.ui.select(actions, {
    prompt = chip.ariaLabel,
    format_item = function(action)
      return action.label
    end,
  }, function(action)
    if action then
      vim.cmd.redraw()
      verbs[action.kind].act(chip.taskId)
    end
  end)
end

local function list()
  local all = chips.list()
  if #all == 0 then
    return message.warn(verbs.open.none)
  end
  pick(all, "Chips", offer_actions)
end

---Acts on the given task, else the only one that fits, else one that the person picks.
---@param name string
---@param task_id? string
local function apply(name, task_id)
  local verb = verbs[name]
  local choices = vim.tbl_filter(verb.fits, chips.list())
  if task_id or #choices == 1 then
    verb.act(task_id or choices[1].taskId)
  elseif #choices == 0 then
    message.warn(verb.none)
  else
    pick(choices, "Task to " .. name, function(chip)
      vim.cmd.redraw()
      verb.act(chip.taskId)
    end)
  end
end

---@param command string
---@param open boolean
local function run(command, open)
  if command == "" then
    return message.warn("run needs a command, as in :Chipd run make test")
  end
  chipd.run(command, nil, function(problem, report)
    message.warn(problem)
    if open and not problem then
      chipd.open(report.task.id)
    end
  end)
end

---Returns the task that was typed, else that of the current terminal, which needs no opening.
---@param name string the subcommand
---@param typed string
---@return string?
local function meant_task(name, typed)
  if typed ~= "" then
    return vim.trim(typed)
  end
  return name ~= "open" and vim.b.chipd_task or nil
end

---@param arguments string as typed
---@param bang boolean
function M.execute(arguments, bang)
  local name, rest = arguments:match("^%s*([^%s!]*)!?%s*(.*)$")
  if name == "run" then
    run(rest, bang or vim.startswith(arguments, "run!"))
  elseif name == "restart" then
    message.warn(connection.restart())
  elseif name == "rules" then
    rules()
  elseif name == "stop" then
    chipd.stop(rest ~= "" and vim.trim(rest) or nil)
  elseif name == "list" or vim.trim(arguments) == "" then
    chips.when_listed(list)
  elseif name == "problems" and rest == "" and not vim.b.chipd_task then
    chips.when_listed(problems.list_all)
  elseif verbs[name] then
    local task_id = meant_task(name, rest)
    chips.when_listed(function()
      apply(name, task_id)
    end)
  else
    message.warn(("unknown subcommand %q; use %s"):format(arguments:match("%S+"), table.concat(names, ", ")))
  end
end

---@param lead string the word being completed
---@param line string the command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local name, rest = line:match("Chi%a*!?%s+(%a+)!?%s+(.*)$")
  if name == "run" then
    return vim.fn.getcompletion(lead, rest == lead and "shellcmd" or "file")
  end
  local words = name and {} or names
  if verbs[name] then
    words = vim.tbl_map(function(chip)
      return chip.taskId
    end, vim.tbl_filter(verbs[name].fits, chips.list()))
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
