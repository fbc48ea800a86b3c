---Lists the guard's rules and standing answers.
local connection = require("chipd.connection")
local message = require("chipd.message")

---@class chipd.Rule
---@field id string
---@field text string
---@field file string
---@field removable boolean

---@param rule chipd.Rule
---@return string
local function describe(rule)
  return vim.fn.strtrans((rule.removable and "Take back: " or "Edit: ") .. rule.text)
end

---@param rule chipd.Rule?
local function act(rule)
  if rule and rule.removable then
    connection.request("rules/remove", { id = rule.id }, function(problem)
      vim.notify("chipd: " .. (problem or ("taken back: " .. vim.fn.strtrans(rule.text))))
    end)
  elseif rule then
    vim.cmd.split(vim.fn.fnameescape(rule.file))
  end
end

---Choosing an answer takes it back, and choosing a rule that someone wrote opens its file.
return function()
  connection.request("rules/list", vim.empty_dict(), function(problem, list)
    message.warn(problem or list.error)
    if problem then
      return
    elseif #list.rules == 0 then
      return message.warn("there is no standing answer or rule")
    end
    vim.ui.select(list.rules, { prompt = "Rules", kind = "chipd", format_item = describe }, act)
  end)
end
