---The errors and warnings in tasks' output. The server publishes them, and Neovim's LSP client makes them diagnostics.
local connection = require("chipd.connection")
local message = require("chipd.message")

local M = {}

---@type integer? that of the connection's diagnostics
local namespace

connection.on("connected", function()
  namespace = vim.lsp.diagnostic.get_namespace(assert(connection.client()).id)
end)

-- Left to Neovim, a connection that has been replaced could still publish.
connection.on("textDocument/publishDiagnostics", function(params, context)
  vim.lsp.diagnostic.on_publish_diagnostics(nil, params, context)
end)

-- Neovim clears a client's diagnostics only in the buffers that it is attached to, and this one has none.
connection.on("lost", function()
  if namespace then
    vim.diagnostic.reset(namespace)
  end
  namespace = nil
end)

---@param title string
---@param items vim.quickfix.entry[]
local function open_list(title, items)
  if #items == 0 then
    return message.warn("there are no problems")
  end
  vim.fn.setqflist({}, " ", { title = title, items = items })
  vim.cmd("botright copen")
end

---Opens a new quickfix list of all the problems that still stand, also those whose chip has gone.
function M.list_all()
  open_list("chipd", vim.diagnostic.toqflist(namespace and vim.diagnostic.get(nil, { namespace = namespace }) or {}))
end

---@param problem {path: string, line: integer, column?: integer, severity: "error"|"warning", message: string}
---@return vim.quickfix.entry
local function entry(problem)
  local kind = problem.severity == "error" and "E" or "W"
  return { filename = problem.path, lnum = problem.line, col = problem.column, type = kind, text = problem.message }
end

---Opens a new quickfix list of one task's problems, errors first.
---@param task_id string
function M.list(task_id)
  connection.request("task/output", { taskId = task_id, maxBytes = 256 }, function(problem, report)
    if problem then
      return message.warn(problem)
    end
    open_list("chipd: " .. report.task.command, vim.tbl_map(entry, report.task.problems or {}))
  end)
end

return M
