---The one connection to the server, on Neovim's LSP client. It starts on demand, and again after a crash.
local config = require("chipd.config")
local message = require("chipd.message")

local M = {}

M.protocol_version = 1

local max_waiting = 1024
local max_crashes, crash_window_s = 5, 180

---@alias chipd.Callback fun(problem: string?, result: any)
---@alias chipd.Listener fun(params: any, context: lsp.HandlerContext)
---@alias chipd.Event "connected"|"lost"|"frozen"|chipd.Notification
---@alias chipd.Notification "chips/didChange"|"task/didOutput"|"chat/wake"|"textDocument/publishDiagnostics"

---@class chipd.Request
---@field method string
---@field params table
---@field callback chipd.Callback

---@class chipd.Link
---@field id? integer of the LSP client
---@field client? vim.lsp.Client once it is initialized
---@field waiting chipd.Request[] for the initialization
---@field open table<chipd.Request, true> sent, and not answered
---@field frozen? boolean the host has stopped answering

---@type chipd.Link?
local link
---@type string? stays the same over crashes, wherever :cd goes
local workspace
---@type integer[] the times of those in the window
local crashes = {}
---@type table<chipd.Event, chipd.Listener[]>
local listeners = vim.defaulttable(function()
  return {}
end)

---@param event chipd.Event
---@param listener chipd.Listener
function M.on(event, listener)
  table.insert(listeners[event], listener)
end

---@param event chipd.Event
local function emit(event, ...)
  for _, listener in ipairs(listeners[event]) do
    listener(...)
  end
end

---@param own chipd.Link
---@param request chipd.Request
local function send(own, request)
  local log_level = vim.lsp.log.get_level()
  if request.method == "task/input" then
    -- At the debug level Neovim would write passwords to its LSP log.
    vim.lsp.log.set_level(vim.log.levels.OFF)
  end
  own.open[request] = true
  local ok, failure = pcall(own.client.request, own.client, request.method, request.params, function(err, result)
    own.frozen = false
    if own.open[request] then
      own.open[request] = nil
      request.callback(err and err.message, result)
    end
  end)
  vim.lsp.log.set_level(log_level)
  if not ok then
    own.open[request] = nil
    request.callback(("cannot send %s: %s"):format(request.method, failure))
  end
end

---Forgets the link and fails its requests, which Neovim would leave unanswered.
---@param problem string
local function drop(problem)
  local own = assert(link)
  local requests = vim.list_extend(vim.tbl_keys(own.open), own.waiting)
  link, own.open = nil, {}
  emit("lost")
  for _, request in ipairs(requests) do
    vim.schedule(function()
      request.callback(problem)
    end)
  end
end

local function restart_after_crash()
  table.insert(crashes, os.time())
  crashes = vim.tbl_filter(function(time)
    return os.time() - time < crash_window_s
  end, crashes)
  if #crashes >= max_crashes then
    message.warn(("the server crashed %d times; see :checkhealth chipd, then :Chipd restart"):format(max_crashes))
  else
    message.warn(M.start())
  end
end

---Returns what the server says of itself at initialize.
---@param client vim.lsp.Client
---@return {protocolVersion?: integer, shell: string, features?: string[], sandbox?: string[]}
function M.capabilities(client)
  return vim.tbl_get(client.server_capabilities, "experimental", "chipd") or {}
end

---@param client vim.lsp.Client
---@return string? problem why this server will not do
local function mismatch(client)
  local server = M.capabilities(client)
  if server.protocolVersion ~= M.protocol_version then
    return ("the server speaks protocol version %s, and this plugin %d"):format(
      server.protocolVersion,
      M.protocol_version
    )
  elseif config.init_options().guard and not vim.list_contains(server.features or {}, "guard") then
    return "the server is too old for the guard; upgrade chipd, and end its host with `chipd stop`"
  end
end

---@param own chipd.Link
---@param client vim.lsp.Client
local function initialized(own, client)
  if link ~= own then
    -- :lsp restart has made a client for a link that is gone.
    client:stop()
    return message.warn(M.start())
  end
  local problem = mismatch(client)
  if problem then
    client:stop()
    return drop(problem)
  end
  local waiting = own.waiting
  own.client, own.waiting = client, {}
  emit("connected")
  for _, request in ipairs(waiting) do
    send(own, request)
  end
end

---Ends the link.
---@param problem string what its requests fail with
local function disconnect(problem)
  local client = vim.lsp.get_client_by_id(assert(link).id)
  drop(problem)
  if client then
    client:stop()
  end
end

---Starts the process. Left to Neovim, a refused initialize would raise a Lua error and leave it running.
---@param own chipd.Link
---@param dispatchers vim.lsp.rpc.Dispatchers
local function spawn(own, dispatchers)
  local rpc = vim.lsp.rpc.start(config.options.cmd, dispatchers)
  local request = rpc.request
  rpc.request = function(method, params, callback, ...)
    return request(method, params, function(err, ...)
      if not (err and method == "initialize") then
        callback(err, ...)
      elseif link == own then
        disconnect("the server did not start: " .. err.message)
      end
    end, ...)
  end
  return rpc
end

---@param own chipd.Link
---@param code integer
---@param signal integer
local function exited(own, code, signal)
  if link ~= own then
    return
  end
  drop(("the server %s; see %s"):format(own.client and "stopped" or "did not start", vim.lsp.log.get_filename()))
  if own.client and (code ~= 0 or signal ~= 0) and vim.v.exiting == vim.NIL then
    restart_after_crash()
  end
end

---@param own chipd.Link
---@return vim.lsp.ClientConfig
local function client_config(own)
  local function relay(_, params, context)
    if link == own then
      emit(context.method, params, context)
    end
  end
  return {
    name = "chipd",
    cmd = function(dispatchers)
      return spawn(own, dispatchers)
    end,
    root_dir = workspace,
    init_options = config.init_options(),
    handlers = {
      ["chips/didChange"] = relay,
      ["task/didOutput"] = relay,
      ["chat/wake"] = relay,
      ["textDocument/publishDiagnostics"] = relay,
      ["window/showMessage"] = function(_, params)
        vim.notify(params.message, vim.log.levels.WARN)
        if params.type == vim.lsp.protocol.MessageType.Error then
          own.frozen = true
          emit("frozen")
        end
      end,
    },
    before_init = function(params)
      params.locale = vim.v.lang
    end,
    on_init = function(client)
      initialized(own, client)
    end,
    on_exit = vim.schedule_wrap(function(code, signal)
      exited(own, code, signal)
    end),
  }
end

---Starts the server unless it runs. It does not wait for it.
---@return string? problem
function M.start()
  if link then
    return nil
  end
  local program = config.options.cmd[1]
  if vim.fn.executable(program or "") == 0 then
    return ("cannot find the program %q; install it, or set the option cmd"):format(program)
  end
  workspace = workspace or config.workspace()
  local own = { waiting = {}, open = {} }
  own.id = vim.lsp.start(client_config(own), {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  if not own.id then
    return ("cannot start %q"):format(program)
  end
  link = own
end

---Connects anew, with the present options and workspace.
---@return string? problem
function M.restart()
  if link then
    disconnect("the server was restarted")
  end
  workspace, crashes = nil, {}
  return M.start()
end

---Sends a request, in order, and starts the server if need be. The callback runs
---exactly once, also if the server dies first; by default a problem is shown.
---@param method string
---@param params table
---@param callback? chipd.Callback
function M.request(method, params, callback)
  local request = { method = method, params = params, callback = callback or message.warn }
  local problem = M.start()
  if not link then
    request.callback(problem)
  elseif link.client then
    send(link, request)
  elseif #link.waiting < max_waiting then
    table.insert(link.waiting, request)
  else
    request.callback(("%d requests already wait for the server to start"):format(max_waiting))
  end
end

---@return boolean
function M.frozen()
  return link ~= nil and link.frozen == true
end

---@return vim.lsp.Client? client nil unless it is connected
function M.client()
  return link and link.client
end

return M
