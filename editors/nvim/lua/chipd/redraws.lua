---Keeps a line that is drawn again and again, such as a progress bar, on one row.
local M = {}

M.wrap_on = "\27[?7h"
local wrap_off = "\27[?7l"

---Drawn for a wider terminal such a line would wrap, and each return would leave a copy behind.
---It is cut at the edge instead, while other lines still wrap.
---@param output string
---@return string
function M.without_wrapping(output)
  local marked = output:gsub("()([^\r\n]+)()", function(first, text, past)
    local after_return = output:sub(first - 1, first - 1) == "\r"
    local overdrawn = output:find("^\r+[^\r\n]", past) or output:find("^\r+$", past)
    if overdrawn or after_return and past > #output then
      return wrap_off .. text
    end
    -- The start of the output may be the middle of an escape sequence.
    return first == 1 and text or M.wrap_on .. text
  end)
  return (marked:gsub("\n", "\n" .. M.wrap_on))
end

return M
