---Shows all of what a task waits to be allowed, and takes the person's answer.
local chips = require("chipd.chips")
local connection = require("chipd.connection")
local message = require("chipd.message")

---@class chipd.Approval
---@field id string
---@field command string
---@field cwd string
---@field reason string
---@field needs string[]
---@field always? string
---@field input? boolean
---@field signal? string

local namespace = vim.api.nvim_create_namespace("chipd.approval")

---Whatever the person's settings are, nothing of the command is folded, concealed or beyond the edge.
local window_options = {
  wrap = true,
  smoothscroll = true,
  foldenable = false,
  conceallevel = 0,
  list = true,
  listchars = "tab:» ,trail:·,nbsp:␣",
  number = false,
  relativenumber = false,
  statuscolumn = "",
  signcolumn = "yes",
  spell = false,
}

---@param chip chipd.Chip
---@param approval chipd.Approval
---@return string
local function question(chip, approval)
  if approval.signal then
    return ("Send the signal %q to this command of yours?"):format(approval.signal)
  elseif approval.input then
    return ("Type this into %s?"):format(chip.label)
  end
  return "Run this command?"
end

---@param chip chipd.Chip
---@param approval chipd.Approval
---@return string[]
local function facts(chip, approval)
  local lines = { "" }
  local function add(name, text)
    if text and text ~= "" then
      table.insert(lines, ("%-8s%s"):format(name, vim.fn.strtrans(text)))
    end
  end
  add("Answers", approval.input and chip.prompt and chip.prompt.text)
  add("Chat", chip.chatTitle or chip.chatId)
  add("Folder", approval.cwd)
  add("Why", approval.reason)
  add("Needs", table.concat(approval.needs, ", "))
  add("Always", approval.always)
  table.insert(lines, "")
  table.insert(
    lines,
    "a: allow   " .. (approval.always and "A: always allow   " or "") .. "r: refuse   q: decide later"
  )
  return lines
end

---Opens a window on the question. Only the command's lines have a bar, so none of them can pass for a fact.
---@param chip chipd.Chip
---@param approval chipd.Approval
---@return integer buffer
local function show(chip, approval)
  local command = vim.split(approval.command, "\n", { plain = true })
  local lines = { vim.fn.strtrans(question(chip, approval)), "" }
  local first = #lines
  vim.list_extend(lines, command)
  vim.list_extend(lines, facts(chip, approval))

  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden = false, "wipe"
  vim.api.nvim_buf_set_extmark(buffer, namespace, 0, 0, { line_hl_group = "Title" })
  vim.api.nvim_buf_set_extmark(buffer, namespace, first, 0, { end_row = first + #command - 1, sign_text = "│" })

  local window = vim.api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  for name, value in pairs(window_options) do
    vim.wo[window][0][name] = value
  end
  vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  return buffer
end

---Opens the question of a chip that has one. It closes when anybody has answered.
---@param chip chipd.Chip
return function(chip)
  local approval = assert(chip.approval)
  local buffer = show(chip, approval)

  local function close()
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end
  ---@param key string
  ---@param desc string
  ---@param answer {always?: boolean, refuse?: boolean}
  local function bind(key, desc, answer)
    vim.keymap.set("n", key, function()
      if not answer.refuse and vim.fn.line("w$") < vim.fn.line("$") then
        return message.warn("there is more to read; scroll to the end first")
      end
      close()
      connection.request(
        "task/approve",
        vim.tbl_extend("error", { taskId = chip.taskId, approvalId = approval.id }, answer)
      )
    end, { buffer = buffer, nowait = true, desc = desc })
  end

  bind("a", "Allow", {})
  bind("r", "Refuse", { refuse = true })
  if approval.always then
    bind("A", "Always allow", { always = true })
  end
  vim.keymap.set("n", "q", close, { buffer = buffer, nowait = true, desc = "Decide later" })
  vim.api.nvim_create_autocmd("User", {
    pattern = "ChipdChanged",
    callback = function()
      local answered = vim.tbl_get(chips.find(chip.taskId) or {}, "approval", "id") ~= approval.id
      if answered then
        close()
      end
      return answered -- which ends this autocommand
    end,
  })
end
