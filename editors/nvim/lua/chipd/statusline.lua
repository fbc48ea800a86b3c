---Chips as status line text. It redraws status lines when chips change, and each second while one runs.
local chips = require("chipd.chips")
local config = require("chipd.config")
local message = require("chipd.message")
local wake = require("chipd.wake")

local M = {}

---@class chipd.StatuslineOptions
---@field chat? string only this chat's chips
---@field max? integer how many chips to show; the rest are counted (3)
---@field width? integer of a label, in cells (20)
---@field highlight? boolean whether to colour the icons (true)

---@type table<chipd.Icon, [string, string]> the group, and its default
local highlights = {
  spinner = { "ChipdSpinner", "DiagnosticInfo" },
  ready = { "ChipdReady", "DiagnosticOk" },
  input = { "ChipdInput", "DiagnosticWarn" },
  check = { "ChipdCheck", "DiagnosticOk" },
  error = { "ChipdError", "DiagnosticError" },
  cancelled = { "ChipdCancelled", "Comment" },
}

for _, group in pairs(highlights) do
  vim.api.nvim_set_hl(0, group[1], { link = group[2], default = true })
end

---Returns the start in seconds, off by the local time zone: os.time reads UTC as local standard time.
---@param chip chipd.Chip
---@return number
local function started(chip)
  local year, month, day, hour, min, sec = chip.startedAt:match("^(%d+)-(%d+)-(%d+)T(%d+):(%d+):([%d.]+)Z")
  return os.time({ year = year, month = month, day = day, hour = hour, min = min, sec = 0, isdst = false }) + sec
end

---@param chip chipd.Chip
---@return string
local function elapsed(chip)
  local now = os.date("!*t") --[[@as osdateparam]]
  local seconds = math.max(os.time(now) - math.floor(started(chip)), 0) -- both are off by the same
  local minutes = math.floor(seconds / 60)
  if minutes < 60 then
    return ("%d:%02d"):format(minutes, seconds % 60)
  end
  return ("%d:%02d:%02d"):format(math.floor(minutes / 60), minutes % 60, seconds % 60)
end

---@param chip chipd.Chip
---@return string details as in "exit 1, E2 W1", or ""
local function details(chip)
  local parts, counts = {}, {}
  if chip.status == "working" and (chip.watching or chip.lastRun) then
    table.insert(parts, "watching")
  elseif chip.icon == "spinner" then
    table.insert(parts, elapsed(chip))
  elseif chip.badge then
    table.insert(parts, chip.badge)
  end
  if chip.changed or chip.blocked then
    table.insert(parts, chip.changed and "changed settings" or "blocked")
  end
  if wake.will_wake(chip) then
    table.insert(parts, "wakes")
  end
  for letter, count in vim.spairs(chip.problems and { E = chip.problems.errors, W = chip.problems.warnings } or {}) do
    if count > 0 then
      table.insert(counts, letter .. count)
    end
  end
  if #counts > 0 then
    table.insert(parts, table.concat(counts, " "))
  end
  return table.concat(parts, ", ")
end

---@param text string
---@return string
local function escape(text)
  return (text:gsub("%%", "%%%%"))
end

---@param chip chipd.Chip
---@param options chipd.StatuslineOptions
---@return string
local function render_chip(chip, options)
  local name = chips.icon(chip)
  local icon = escape(config.options.icons[name])
  if options.highlight ~= false then
    icon = ("%%#%s#%s%%*"):format(highlights[name][1], icon)
  end
  local label, extra = message.shorten(chip.label, options.width or 20), details(chip)
  return icon .. " " .. escape(extra ~= "" and ("%s (%s)"):format(label, extra) or label)
end

---How much a chip needs a look: most if it asks, then if it has failed, then if it works.
---@param chip chipd.Chip
---@return integer
local function urgency(chip)
  local by_icon = { input = 3, error = 2 }
  return by_icon[chips.icon(chip)] or chip.status == "working" and 1 or 0
end

---@param all chipd.Chip[]
---@param max integer
---@return chipd.Chip[] shown the most urgent and then the latest, in their first order
local function choose(all, max)
  local ranked, urgencies, starts = vim.list_slice(all), {}, {}
  for _, chip in ipairs(all) do
    urgencies[chip], starts[chip] = urgency(chip), started(chip)
  end
  table.sort(ranked, function(a, b)
    if urgencies[a] ~= urgencies[b] then
      return urgencies[a] > urgencies[b]
    end
    return starts[a] > starts[b]
  end)
  ranked = vim.list_slice(ranked, 1, max)
  return vim.tbl_filter(function(chip)
    return vim.list_contains(ranked, chip)
  end, all)
end

---Returns 'statusline' format, in which labels stay text; "" if there are no chips.
---@param options chipd.StatuslineOptions
---@return string
function M.render(options)
  local all = chips.list(options.chat)
  local parts = vim.tbl_map(function(chip)
    return render_chip(chip, options)
  end, choose(all, options.max or 3))
  if #all > #parts then
    table.insert(parts, "+" .. #all - #parts)
  end
  return table.concat(parts, "  ")
end

local clock = assert(vim.uv.new_timer())

local function redraw()
  vim.cmd.redrawstatus({ bang = true })
  vim.cmd.redrawtabline()
end

local function follow_chips()
  local ticking = vim.iter(chips.list()):any(function(chip)
    return chips.icon(chip) == "spinner"
  end)
  if not ticking then
    clock:stop()
  elseif not clock:is_active() then
    clock:start(1000, 1000, vim.schedule_wrap(redraw))
  end
  redraw()
end

vim.api.nvim_create_autocmd("User", {
  group = vim.api.nvim_create_augroup("chipd.statusline", {}),
  pattern = "ChipdChanged",
  callback = follow_chips,
})
vim.schedule(follow_chips)

return M
