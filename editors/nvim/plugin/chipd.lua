vim.api.nvim_create_user_command("Chipd", function(call)
  require("chipd.command").execute(call.args, call.bang)
end, {
  desc = "Run commands as chipd tasks, and act on their chips",
  nargs = "*",
  bang = true,
  complete = function(lead, line, position)
    return require("chipd.command").complete(lead, line:sub(1, position))
  end,
})
