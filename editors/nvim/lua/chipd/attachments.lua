---Gives results to prompts. The server's leases see to it that a result goes with one only.
local connection = require("chipd.connection")
local message = require("chipd.message")

local M = {}

---@class chipd.Prepared
---@field attachments {task: table, label: string, output: string, text: string}[]
---@field text string
---@field notices string[]
---@field taskIds string[]
---@field leaseId? string

---@class chipd.PromptParams
---@field chatId? string
---@field maxBytes? integer
---@field taskIds? string[]
---@field unasked? boolean no person sent this prompt, so it allows no further wakes
---@field timeoutMs? integer how long take_attachments waits for the server

---@alias chipd.Send fun(context: string, done: fun(sent: boolean), prepared: chipd.Prepared)

local default_timeout_ms = 5000

---@type table<table, true> the params of the commits that the server has not confirmed
local unconfirmed = {}

---@param params table
local function commit(params)
  unconfirmed[params] = true
  connection.request("attachments/commit", params, function(problem)
    if not problem then
      unconfirmed[params] = nil
    end
  end)
end

local function repeat_commits()
  vim.iter(vim.tbl_keys(unconfirmed)):each(commit)
end

---@param prepared chipd.Prepared
local function release(prepared)
  if prepared.leaseId and connection.client() then
    -- It fails only if the connection ends, and the lease ends with that.
    connection.request("attachments/release", { leaseId = prepared.leaseId }, function() end)
  end
end

---Returns the function that ends a prompt's lease. Only its first call counts.
---@param chat_id string
---@param prepared chipd.Prepared
---@return fun(sent: boolean)
local function make_done(chat_id, prepared)
  local called = false
  local function done(sent)
    if vim.in_fast_event() then
      return vim.schedule_wrap(done)(sent)
    elseif called then
      return
    end
    called = true
    if sent and (#prepared.taskIds > 0 or prepared.text ~= "") then
      commit({ chatId = chat_id, leaseId = prepared.leaseId, taskIds = prepared.taskIds })
    else
      release(prepared)
    end
  end
  return done
end

---@param problem string
local function warn_without_results(problem)
  message.warn("this prompt goes without results: " .. problem)
end

---@type table<function, true> for each prompt that waits for its results, what lets it go on
local waiting_prompts = {}

local function go_on_without_host()
  for _, go_on in ipairs(vim.tbl_keys(waiting_prompts)) do
    go_on("the host does not answer")
  end
end

---Calls send exactly once, with the chat's pending results, and commits them if it reports success.
---It does not wait for a frozen host.
---@param params chipd.PromptParams with a chatId
---@param send chipd.Send
function M.send(params, send)
  local chat_id = assert(params.chatId)
  local function go_on(problem, prepared)
    if not waiting_prompts[go_on] then
      return prepared and release(prepared)
    end
    waiting_prompts[go_on] = nil
    if problem then
      warn_without_results(problem)
      prepared = { attachments = {}, text = "", notices = {}, taskIds = {} }
    end
    local done = make_done(chat_id, prepared)
    local parts = vim.list_extend(prepared.text == "" and {} or { prepared.text }, prepared.notices)
    local ok, failure = xpcall(send, debug.traceback, table.concat(parts, "\n\n"), done, prepared)
    if not ok then
      done(false)
      error(failure, 0)
    end
  end
  waiting_prompts[go_on] = true
  repeat_commits()
  local claim = { chatId = chat_id, maxBytes = params.maxBytes, taskIds = params.taskIds, lease = true }
  connection.request("attachments/prepare", claim, go_on)
  if connection.frozen() then
    go_on_without_host()
  end
end

---Blocks for the chat's pending results, and commits them. Results that come too late stay pending.
---@param params chipd.PromptParams with a chatId
---@return string context
function M.take(params)
  local taken, waiting = nil, true
  M.send(params, function(context, done)
    taken = context
    done(waiting)
  end)
  local _, cause = vim.wait(params.timeoutMs or default_timeout_ms, function()
    return taken ~= nil
  end, 1)
  waiting = false
  if not taken then
    warn_without_results(cause == -2 and "interrupted" or "the server did not answer in time")
  end
  return taken or ""
end

connection.on("connected", repeat_commits)
connection.on("frozen", go_on_without_host)

return M
