---Live terminal views of tasks. Closing one leaves its task running.
local chips = require("chipd.chips")
local connection = require("chipd.connection")
local message = require("chipd.message")
local redraws = require("chipd.redraws")

local M = {}

local max_size = 1000
local max_backlog, slice_bytes, slice_pause_ms = 256 * 1024, 16 * 1024, 5
local reset = "\27c\27[3J"

---@class chipd.View
---@field task_id string
---@field buffer integer
---@field channel integer
---@field live boolean from the reply to task/watch until the last output
---@field ended boolean
---@field backlog string output that is not drawn yet
---@field skipped integer bytes lost before the backlog
---@field drawing? boolean
---@field typed_into? boolean from then on redrawn lines wrap, which a program that edits a long line relies on
---@field size? string the last one sent

---@type table<string, chipd.View>
local views = {}

---Gives the task the size that Neovim gives the terminal: that of its largest window.
---@param view chipd.View
local function resize(view)
  local cols, rows = 0, 0
  for _, window in ipairs(vim.fn.win_findbuf(view.buffer)) do
    local info = vim.fn.getwininfo(window)[1]
    cols, rows = math.max(cols, info.width - info.textoff), math.max(rows, info.height)
  end
  local size = cols .. "x" .. rows
  if cols > 0 and rows > 0 and size ~= view.size and not view.ended then
    view.size = size
    local params = { taskId = view.task_id, cols = math.min(cols, max_size), rows = math.min(rows, max_size) }
    connection.request("task/resize", params, function() end) -- task/watch reports an unknown task
  end
end

---@param view chipd.View
local function watch(view)
  resize(view)
  connection.request("task/watch", { taskId = view.task_id, colours = true }, function(problem)
    view.live = not problem
    message.warn(problem)
  end)
end

---@param view chipd.View
local function retitle(view)
  local chip = chips.find(view.task_id)
  if chip then
    vim.b[view.buffer].chipd_title = chip.ariaLabel
  elseif not view.ended then
    vim.b[view.buffer].chipd_title = view.task_id
  end
end

---@param view chipd.View
---@param keys string
local function type_into(view, keys)
  if view.ended then
    return vim.cmd.stopinsert()
  end
  if not view.typed_into then
    view.typed_into = true
    vim.api.nvim_chan_send(view.channel, redraws.wrap_on)
  end
  connection.request("task/input", { taskId = view.task_id, text = keys })
end

---@param view chipd.View
local function close(view)
  views[view.task_id] = nil
  if connection.client() and not view.ended then
    connection.request("task/unwatch", { taskId = view.task_id }, function() end) -- the task may be gone
  end
end

---Turns a new window into the task's view.
---@param task_id string
local function create(task_id)
  vim.cmd("botright new")
  local buffer = vim.api.nvim_get_current_buf()
  local view = { task_id = task_id, buffer = buffer, live = false, ended = false, backlog = "", skipped = 0 }
  vim.wo[0][0].winbar = "%{get(b:, 'chipd_title', '')}"
  vim.bo.swapfile = false
  vim.b.chipd_task = task_id
  vim.api.nvim_buf_set_name(buffer, "chipd://" .. task_id)
  view.channel = vim.api.nvim_open_term(buffer, {
    force_crlf = false,
    on_input = vim.schedule_wrap(function(_, _, _, keys)
      type_into(view, keys)
    end),
  })
  vim.bo.bufhidden, vim.bo.buflisted, vim.bo.filetype = "wipe", false, "chipd"
  vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buffer, desc = "Close the view; the task goes on" })
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buffer,
    callback = function()
      close(view)
    end,
  })
  -- A terminal window follows the output only while its cursor is on the last line.
  vim.cmd("normal! G")
  views[task_id] = view
  retitle(view)
  watch(view)
end

---Goes to the task's terminal, and opens it if need be.
---@param task_id string
function M.open(task_id)
  local view = views[task_id]
  if not view then
    create(task_id)
  elseif vim.fn.win_gotoid(vim.fn.win_findbuf(view.buffer)[1] or 0) == 0 then
    vim.cmd("botright sbuffer " .. view.buffer)
  end
end

---Hands Neovim a slice at a time. Its terminal is slower than a flood, behind which keys and chips would wait.
---@param view chipd.View
local function draw(view)
  view.drawing = views[view.task_id] == view and view.backlog ~= ""
  if not view.drawing then
    return
  end
  -- CAN ends an escape sequence that the gap cut.
  local gap = view.skipped > 0 and ("\24\27[m\r\n[%d bytes skipped]\r\n"):format(view.skipped) or ""
  local cut = #view.backlog > slice_bytes and slice_bytes + vim.str_utf_end(view.backlog, slice_bytes) or slice_bytes
  local slice = view.backlog:sub(1, cut)
  vim.api.nvim_chan_send(view.channel, gap .. (view.typed_into and slice or redraws.without_wrapping(slice)))
  view.backlog, view.skipped = view.backlog:sub(cut + 1), 0
  vim.defer_fn(function()
    draw(view)
  end, slice_pause_ms)
end

connection.on("task/didOutput", function(output)
  local view = views[output.taskId]
  if not (view and view.live) then
    return
  end
  local bytes = view.backlog .. vim.base64.decode(output.data)
  -- What came before a gap is skipped with it.
  local excess = math.max(#bytes - max_backlog, output.skippedBytes and #view.backlog or 0)
  view.backlog, view.skipped = bytes:sub(excess + 1), view.skipped + excess + (output.skippedBytes or 0)
  if output.ended then
    view.live, view.ended = false, true
  end
  if not view.drawing then
    draw(view)
  end
end)

connection.on("connected", function()
  for _, view in pairs(views) do
    if view.live then
      view.live, view.size, view.backlog, view.skipped = false, nil, "", 0
      vim.api.nvim_chan_send(view.channel, reset) -- the server replays the output
      watch(view)
    end
  end
end)

local group = vim.api.nvim_create_augroup("chipd.terminal", {})

vim.api.nvim_create_autocmd("WinResized", {
  group = group,
  callback = function()
    if connection.client() then
      vim.iter(vim.tbl_values(views)):each(resize)
    end
  end,
})

vim.api.nvim_create_autocmd("User", {
  group = group,
  pattern = "ChipdChanged",
  callback = function()
    if next(views) then
      vim.iter(vim.tbl_values(views)):each(retitle)
      vim.cmd.redrawstatus({ bang = true })
    end
  end,
})

return M
