---The plugin's public functions. See :help chipd-lua.
local attachments = require("chipd.attachments")
local chips = require("chipd.chips")
local config = require("chipd.config")
local connection = require("chipd.connection")
local message = require("chipd.message")
local wake = require("chipd.wake")
require("chipd.problems") -- it follows the connection from its start

local M = {}

---Sets the options and connects, so that the workspace's chips show. Without it, the first command connects.
---@param options? chipd.Options
function M.setup(options)
  config.set(options or {})
  message.warn(connection.restart())
end

---Starts a command in the background, in Neovim's working directory.
---@param command string
---@param params? table more params of task/start, such as chatId or intent
---@param callback? chipd.Callback gets the report; by default a problem is shown
function M.run(command, params, callback)
  local start = { chatId = config.options.chat, command = command, cwd = vim.fn.getcwd(), background = true }
  connection.request("task/start", vim.tbl_extend("force", start, params or {}), callback)
end

---Ends a task and every process of it.
---@param task_id string
---@param callback? chipd.Callback runs when they are gone
function M.cancel(task_id, callback)
  connection.request("task/cancel", { taskId = task_id }, callback)
end

---Removes a finished task's chip; its result is not attached.
---@param task_id string
---@param callback? chipd.Callback
function M.dismiss(task_id, callback)
  connection.request("chips/dismiss", { taskId = task_id }, callback)
end

---Shows a task in a live terminal.
---@param task_id string
function M.open(task_id)
  require("chipd.terminal").open(task_id)
end

---Returns a copy of the chips of a chat, or of all.
---@param chat_id? string
---@return chipd.Chip[]
function M.chips(chat_id)
  return vim.deepcopy(chips.list(chat_id))
end

---Returns the chips in 'statusline' format. It never starts the server.
---@param options? chipd.StatuslineOptions
---@return string
function M.statusline(options)
  return require("chipd.statusline").render(options or {})
end

---Notes a prompt, and returns its params with their defaults.
---@param params? chipd.PromptParams
---@return chipd.PromptParams
local function begin_prompt(params)
  local whole = vim.tbl_extend("force", { chatId = config.options.chat }, params or {})
  if not whole.unasked then
    wake.prompted(whole.chatId)
  end
  return whole
end

---Calls send once with the text that goes beside the next prompt. send must call
---done(true) once the model has the prompt, which commits the results, or else done(false).
---@param send chipd.Send
---@param params? chipd.PromptParams
function M.with_attachments(send, params)
  vim.validate("send", send, "callable")
  attachments.send(begin_prompt(params), send)
end

---Returns the text that goes beside the next prompt, and commits it: the caller must keep it, even if the send fails.
---It blocks for the server's answer.
---@param params? chipd.PromptParams
---@return string
function M.take_attachments(params)
  return attachments.take(begin_prompt(params))
end

---Says that a chat's turn has ended, so that a result which came meanwhile wakes it now.
---@param chat_id? string
function M.idle(chat_id)
  wake.idle(chat_id or assert(config.options.chat))
end

---Says that the person has stopped a chat, so that no result starts a turn until their next prompt.
---@param chat_id? string
function M.stop(chat_id)
  wake.stop(chat_id or assert(config.options.chat))
  vim.cmd.redrawstatus({ bang = true })
end

M.request = connection.request

return M
