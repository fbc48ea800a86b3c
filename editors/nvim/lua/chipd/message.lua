---Messages for the person.
local M = {}

---The cells that a message's subject keeps, however long its state is.
local least_subject = 12

---Cuts a text to a width in screen cells.
---@param text string
---@param width integer
---@return string
function M.shorten(text, width)
  if vim.fn.strdisplaywidth(text) <= width then
    return text
  end
  return vim.fn.matchstr(text, ([[^.*\%%<%dv]]):format(math.max(width, 1) + 1)) .. "…"
end

---Whether the person is at the command line, a menu or a hit-enter prompt, which a redraw would wipe.
---@return boolean
local function busy()
  return vim.api.nvim_get_mode().mode:find("^[cr]") ~= nil
end

---Says something that nobody asked for, unless the person is busy. The subject is cut
---to fit one line, because a longer message would stop their typing with a hit-enter prompt.
---@param subject string
---@param state string
---@param level integer
function M.news(subject, state, level)
  if not busy() then
    local room = math.max(least_subject, vim.v.echospace - vim.fn.strdisplaywidth("chipd: : " .. state))
    vim.cmd.redraw()
    vim.notify(M.shorten(("chipd: %s: %s"):format(M.shorten(subject, room), state), vim.v.echospace), level)
  end
end

---Says why something did not work. Without a problem it does nothing, so that it can be a request's callback.
---@param problem string?
function M.warn(problem)
  if problem then
    vim.notify("chipd: " .. problem, vim.log.levels.WARN)
  end
end

return M
