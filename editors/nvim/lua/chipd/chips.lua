---The chips of every chat, as the server last sent them. Without a server there are none.
local config = require("chipd.config")
local connection = require("chipd.connection")
local message = require("chipd.message")

local M = {}

---@alias chipd.Icon "spinner"|"ready"|"input"|"check"|"error"|"cancelled"

---@class chipd.Chip
---@field taskId string
---@field status "working"|"completed"|"failed"|"cancelled"
---@field label string
---@field icon chipd.Icon
---@field description string
---@field ariaLabel string
---@field tooltip string
---@field badge? string
---@field lastLine? string
---@field lines? integer
---@field note? string what the guard did
---@field blocked? table[]
---@field changed? string[]
---@field url? string
---@field prompt? {id: string, text: string, secret: boolean}
---@field approval? chipd.Approval
---@field problems? {errors: integer, warnings: integer}
---@field watching? boolean
---@field lastRun? "passed"|"failed"
---@field delivery "attach"|"wake"|"silent"
---@field startedAt string
---@field pending boolean
---@field action {kind: "cancel"|"dismiss", label: string}
---@field chatId string added by the plugin
---@field chatTitle? string added by the plugin

---@class chipd.Chat
---@field chatId string
---@field title? string
---@field revision integer
---@field chips chipd.Chip[]

---@type table<string, chipd.Chat>
local chats = {}
local listed = false
---@type table<string, string> by task, the last state that was news; it outlasts a crash
local states = {}

---Returns the chips of a chat or of all: chat by chat, oldest first.
---@param chat_id? string
---@return chipd.Chip[]
function M.list(chat_id)
  local chips = {}
  for id, chat in vim.spairs(chats) do
    if chat_id == nil or id == chat_id then
      vim.list_extend(chips, chat.chips)
    end
  end
  return chips
end

---@param task_id string
---@return chipd.Chip?
function M.find(task_id)
  return vim.iter(M.list()):find(function(chip)
    return chip.taskId == task_id
  end)
end

---@param chip chipd.Chip
local function announce(chip)
  if config.options.notify and vim.b.chipd_task ~= chip.taskId then
    local state = chip.icon == "input" and chip.description .. " (:Chipd answer)" or chip.description
    local guarded = chip.blocked or chip.changed
    if guarded and chip.note then
      state = state .. ". " .. chip.note
    end
    message.news(chip.label, state, (guarded or M.icon(chip) == "error") and vim.log.levels.WARN or vim.log.levels.INFO)
  end
end

---Returns what tells a task's questions apart. A prompt's id cannot, since each redraw makes a new one. It is the same
---for a countdown, whose digits change on one line, and differs for a question on a later line.
---@param chip chipd.Chip one with a prompt
---@return string
function M.question(chip)
  return ("%d %s %s"):format(chip.lines or 0, chip.prompt.secret, (chip.prompt.text:gsub("%d+", "")))
end

---Returns how the last run of a working watcher or server went, if that is known.
---@param chip chipd.Chip
---@return "passed"|"failed"?
local function last_run(chip)
  if chip.status ~= "working" or chip.icon == "input" then
    return nil
  end
  local broken = chip.icon == "ready" and chip.problems and chip.problems.errors > 0
  return broken and "failed" or chip.lastRun
end

---Returns the name of the icon to show. A watcher's is that of its last run.
---@param chip chipd.Chip
---@return chipd.Icon
function M.icon(chip)
  local by_run = { passed = "check", failed = "error" }
  return by_run[last_run(chip)] or chip.icon
end

---Returns what tells a chip's states apart, or nothing if it is in none that is news after the old one.
---@param chip chipd.Chip
---@param old string?
---@return string?
local function state_of(chip, old)
  if chip.approval then
    return chip.approval.id
  elseif chip.prompt then
    return M.question(chip)
  elseif last_run(chip) then
    return last_run(chip)
  end
  local rebuilding = chip.icon == "ready" and (old == "passed" or old == "failed")
  if chip.icon == "spinner" or rebuilding then
    return nil
  end
  return chip.icon
end

local function announce_changes()
  local before = states
  states = {}
  for _, chip in ipairs(M.list()) do
    local old = before[chip.taskId]
    local new = state_of(chip, old)
    states[chip.taskId] = new or old or "spinner"
    if new and new ~= old then
      announce(chip)
    end
  end
end

local function changed()
  vim.api.nvim_exec_autocmds("User", { pattern = "ChipdChanged", modeline = false })
end

---@param chat chipd.Chat
local function replace(chat)
  local known = chats[chat.chatId]
  if known and known.revision > chat.revision then
    return
  end
  for _, chip in ipairs(chat.chips) do
    chip.chatId, chip.chatTitle = chat.chatId, chat.title
  end
  -- Until the list is in, an empty chat's revision guards against an older state in it.
  chats[chat.chatId] = (#chat.chips > 0 or not listed) and chat or nil
end

connection.on("chips/didChange", function(chat)
  replace(chat)
  if listed then
    announce_changes()
  end
  changed()
end)

connection.on("connected", function()
  connection.request("chips/list", {}, function(problem, result)
    if problem then
      return message.warn(problem)
    end
    for _, chat in ipairs(result.chats) do
      -- Only these chips were there before this editor. A newer one can have overtaken the reply, and is news.
      for _, chip in ipairs(chat.chips) do
        states[chip.taskId] = states[chip.taskId] or state_of(chip)
      end
      replace(chat)
    end
    listed = true
    announce_changes()
    changed()
  end)
end)

connection.on("lost", function()
  chats, listed = {}, false
  changed()
end)

---Calls back once the chips are known, and starts the server if need be.
---@param callback fun()
function M.when_listed(callback)
  if listed then
    return callback()
  end
  -- Its reply follows that of the request above.
  connection.request("chips/list", {}, function(problem)
    if problem then
      return message.warn(problem)
    end
    callback()
  end)
end

return M
