---:checkhealth chipd
local M = {}

local patience_ms = 30000

---Connects if need be.
---@return string? problem
local function ask_server()
  local answered, problem = false, nil
  require("chipd").request("chips/list", {}, function(refusal)
    answered, problem = true, refusal
  end)
  vim.wait(patience_ms, function()
    return answered
  end)
  if not answered then
    return "the server does not answer"
  end
  return problem
end

function M.check()
  vim.health.start("chipd")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local cmd = assert(require("chipd.config").options.cmd)
  local problem = ask_server()
  local client = require("chipd.connection").client()
  if problem or not client then
    return vim.health.error(problem or "the server stopped", "The command is: " .. table.concat(cmd, " "))
  end
  vim.health.ok(("connected to chipd %s (%s)"):format(client.server_info.version, vim.fn.exepath(cmd[1])))
  vim.health.info("workspace: " .. client.root_dir)
  local server = require("chipd.connection").capabilities(client)
  vim.health.info("shell: " .. server.shell)
  vim.health.info("log: " .. vim.lsp.log.get_filename())
  if server.sandbox and #server.sandbox == 0 then
    vim.health.warn("there is no sandbox, so most of a model's commands ask", "`chipd doctor` says why")
  elseif server.sandbox then
    vim.health.ok("sandbox: " .. table.concat(server.sandbox, ", "))
  end
  if not vim.list_contains(cmd, "--shared") then
    vim.health.warn("cmd lacks --shared: tasks end with Neovim, and the chips of other clients do not show")
  end
end

return M
