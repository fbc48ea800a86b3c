---Starts a turn when a result that an agent waits for is there, but only so many after a person's prompt.
local attachments = require("chipd.attachments")
local chips = require("chipd.chips")
local config = require("chipd.config")
local connection = require("chipd.connection")
local message = require("chipd.message")

local M = {}

---@alias chipd.OnWake fun(context: string, done: fun(sent: boolean), chat_id: string)

---@type table<string, integer> by chat, the turns since its last prompt; a chat that is not ours has no entry
local turns = {}

---@type table<string, true?> the chats that the person has stopped since their last prompt
local stopped = {}

---Notes a person's prompt.
---@param chat_id string
function M.prompted(chat_id)
  turns[chat_id], stopped[chat_id] = 0, nil
end

---Lets no result start a turn until the chat's next prompt.
---@param chat_id string
function M.stop(chat_id)
  stopped[chat_id] = true
end

---@param chat_id string
---@return chipd.OnWake? on_wake nil unless this editor wakes the chat
local function waker(chat_id)
  local ours = turns[chat_id] ~= nil or chat_id == config.options.chat
  return ours and not stopped[chat_id] and config.options.on_wake or nil
end

---Whether the end of the chip's task will start a turn.
---@param chip chipd.Chip
---@return boolean
function M.will_wake(chip)
  local allowed = waker(chip.chatId) ~= nil and (turns[chip.chatId] or 0) < config.options.max_wakes
  return allowed and chip.delivery == "wake" and chip.status == "working"
end

---@param chat_id string
---@param on_wake chipd.OnWake
local function start_turn(chat_id, on_wake)
  attachments.send({ chatId = chat_id }, function(context, done, prepared)
    local used = turns[chat_id] or 0
    if #prepared.attachments == 0 or stopped[chat_id] then
      return done(false) -- a prompt or a stop was first
    elseif used >= config.options.max_wakes then
      done(false)
      local state = ("waits for your prompt, after %d turns by itself"):format(used)
      return message.news("the chat " .. chat_id, state, vim.log.levels.INFO)
    end
    -- A turn that is declined at once does not count. One that fails later does, or it could be retried without end.
    local declined = false
    turns[chat_id] = used + 1
    on_wake(context, function(sent)
      declined = not sent
      done(sent)
    end, chat_id)
    if declined then
      turns[chat_id] = used
    end
  end)
end

---@param chat_id string
local function wake(chat_id)
  local on_wake = waker(chat_id)
  if on_wake then
    start_turn(chat_id, on_wake)
  end
end

---Offers a turn again for the results that found their chat busy. The server asks only once for each.
---@param chat_id string
function M.idle(chat_id)
  local due = vim.iter(chips.list(chat_id)):any(function(chip)
    return chip.pending and chip.delivery == "wake"
  end)
  if due then
    wake(chat_id)
  end
end

connection.on("chat/wake", function(params)
  wake(params.chatId)
end)

return M
