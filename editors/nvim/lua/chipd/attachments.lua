---Sees to it that a result goes with one prompt only.
local connection = require("chipd.connection")
local message = require("chipd.message")

local M = {}

---@class chipd.Prepared
---@field attachments {task: table, label: string, output: string, text: string}[]
---@field text string
---@field notices string[]
---@field taskIds string[]

---@alias chipd.Send fun(context: string, done: fun(sent: boolean), prepared: chipd.Prepared)

---@type table<string, true> the chats whose results are out with a prompt
local sending = {}
---@type table<string, string[]> by chat, the tasks that were sent but whose commit is not confirmed
local owed = {}

---@param chat_id string
local function commit(chat_id)
  local task_ids = owed[chat_id]
  if task_ids then
    connection.request("attachments/commit", { chatId = chat_id, taskIds = task_ids }, function(problem)
      if not problem and owed[chat_id] == task_ids then
        owed[chat_id] = nil
      end
    end)
  end
end

---@param send chipd.Send
local function send_without_results(send)
  send("", function() end, { attachments = {}, text = "", notices = {}, taskIds = {} })
end

---@param chat_id string
---@param prepared chipd.Prepared
---@param send chipd.Send
local function send_with_results(chat_id, prepared, send)
  local settled = false
  local function done(sent)
    if vim.in_fast_event() then
      return vim.schedule_wrap(done)(sent)
    elseif settled then
      return
    end
    settled, sending[chat_id] = true, nil
    if sent then
      owed[chat_id] = prepared.taskIds
      commit(chat_id)
    end
  end
  local parts = vim.list_extend(prepared.text == "" and {} or { prepared.text }, prepared.notices)
  local ok, failure = xpcall(send, debug.traceback, table.concat(parts, "\n\n"), done, prepared)
  if not ok then
    done(false)
    error(failure, 0)
  end
end

---Calls send exactly once, with the chat's pending results, and commits them if it reports success.
---@param params {chatId: string, maxBytes?: integer, taskIds?: string[]}
---@param send chipd.Send
function M.send(params, send)
  local chat_id = params.chatId
  if sending[chat_id] then
    return send_without_results(send)
  end
  sending[chat_id] = true
  commit(chat_id)
  connection.request("attachments/prepare", params, function(problem, prepared)
    if problem or #prepared.taskIds == 0 and prepared.text == "" then
      sending[chat_id] = nil
      message.warn(problem and "this prompt goes without results: " .. problem)
      send_without_results(send)
    else
      send_with_results(chat_id, prepared, send)
    end
  end)
end

connection.on("connected", function()
  vim.iter(vim.tbl_keys(owed)):each(commit)
end)

return M
