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

---@param time string RFC 3339
---@return integer
local function seconds_since(time)
  local year, month, day, hour, min, sec = time:match("^(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)")
  local sign, zone_hour, zone_min = time:match("([+-])(%d%d):(%d%d)$")
  local zone = sign and tonumber(sign .. (zone_hour * 3600 + zone_min * 60)) or 0
  -- os.time reads both as local standard time, and that error cancels out.
  local now = os.date("!*t") --[[@as osdateparam]]
  local past = { year = year, month = month, day = day, hour = hour, min = min, sec = sec, isdst = false }
  return math.max(os.time(now) - os.time(past) + zone, 0)
end

---@param chip chipd.Chip
---@return string
local function elapsed(chip)
  local seconds = seconds_since(chip.startedAt)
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

---How much a chip needs a look: most if it asks, then if it has failed, then if it works, then the later it began.
---@param chip chipd.Chip
---@return string
local function urgency(chip)
  local by_icon = { input = 3, error = 2 }
  return (by_icon[chips.icon(chip)] or chip.status == "working" and 1 or 0) .. chip.startedAt
end

---@param all chipd.Chip[]
---@param max integer
---@return chipd.Chip[] shown the most urgent, in their first order
local function choose(all, max)
  local ranked = vim.list_slice(all)
  table.sort(ranked, function(a, b)
    return urgency(a) > urgency(b)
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
