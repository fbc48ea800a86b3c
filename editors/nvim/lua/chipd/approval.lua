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

---The least time in which a person can notice the question. A key that comes sooner was meant for something else.
local reading_ms = 800
---The server takes 2 KiB, and a character has up to four bytes.
local max_message = 512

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
  return vim.list_extend(lines, { "", "" })
end

---@alias chipd.Answer {key: string, text: string, params: table, explains?: boolean}

---@param approval chipd.Approval
---@return chipd.Answer[] those that it takes
local function answers_to(approval)
  local answers = { { key = "a", text = "allow", params = {} } }
  local grants = #approval.needs > 0 and not vim.list_contains(approval.needs, "unsandboxed")
  if grants and not approval.input then
    table.insert(answers, { key = "c", text = "allow for this chat", params = { forChat = true } })
  end
  if approval.always then
    table.insert(answers, { key = "A", text = "always allow", params = { always = true } })
  end
  table.insert(answers, { key = "r", text = "refuse", params = { refuse = true } })
  table.insert(answers, { key = "m", text = "refuse and say why", params = { refuse = true }, explains = true })
  return answers
end

---Names the keys in the buffer's last line, and makes the window as high as its text.
---@param buffer integer
---@param answers chipd.Answer[]
local function show_keys(buffer, answers)
  local keys = vim.tbl_map(function(answer)
    return answer.key .. ": " .. answer.text
  end, answers)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, -2, -1, false, { table.concat(keys, "   ") .. "   q: decide later" })
  vim.bo[buffer].modifiable = false
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  end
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
  local function send(params)
    close()
    local ids = { taskId = chip.taskId, approvalId = approval.id }
    connection.request("task/approve", vim.tbl_extend("error", ids, params))
  end
  local answers, readable = answers_to(approval), false
  ---@param answer chipd.Answer
  local function press(answer)
    if not readable then
      return
    elseif answer.explains then
      vim.ui.input({ prompt = "Message for the model: " }, function(text)
        if text then
          send({ refuse = true, message = vim.fn.strcharpart(text, 0, max_message) })
        end
      end)
    elseif answer.params.refuse or vim.fn.line("w$") == vim.fn.line("$") then
      send(answer.params)
    else
      message.warn("there is more to read; scroll to the end first")
    end
  end

  for _, answer in ipairs(answers) do
    vim.keymap.set("n", answer.key, function()
      press(answer)
    end, { buffer = buffer, nowait = true, desc = answer.text })
  end
  vim.defer_fn(function()
    readable = vim.api.nvim_buf_is_valid(buffer)
    if readable then
      show_keys(buffer, answers)
    end
  end, reading_ms)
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
