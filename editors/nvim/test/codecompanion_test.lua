---The recipe of docs/neovim.md: on a stand-in, or in the real CodeCompanion if CHIPD_TEST_PLUGINS names it.
local t = require("harness")

---@class chipd.TestChat
---@field chat table CodeCompanion's
---@field requests string[] what the model was sent
---@field answer fun() ends the last request well
---@field fail fun() ends it with an error
---@field stop fun() stops it after its first word

local tests = {}

---@return chipd.TestChat
local function open_chat()
  t.run_example("neovim.md", "CodeCompanionChatCreated")
  t.request("chips/list", {})
  return require(vim.env.CHIPD_TEST_PLUGINS and "codecompanion.real" or "codecompanion.stand_in")()
end

---@param open chipd.TestChat
---@param text string
local function write(open, text)
  vim.api.nvim_buf_set_lines(open.chat.bufnr, -1, -1, false, { text })
end

---@param open chipd.TestChat
---@param count integer
---@return integer[] how often each request so far holds the result
local function await_requests(open, count)
  t.await(count .. " requests", function()
    return open.requests[count]
  end)
  return vim.tbl_map(function(text)
    return select(2, text:gsub("answer=42", ""))
  end, open.requests)
end

---@param open chipd.TestChat
---@param text string
---@return integer[] as await_requests
local function send(open, text)
  local count = #open.requests + 1
  write(open, text)
  open.chat:submit()
  return await_requests(open, count)
end

local function build()
  t.await_chip("check", t.run("echo answer=$((6 * 7))", { delivery = "wake" }))
end

---Returns once a wake that is under way has had its answer.
local function settle()
  for _ = 1, 3 do
    t.request("chips/list", {})
  end
end

tests["a failed prompt that stays in the history has the result once"] = function()
  local open = open_chat()
  t.await_chip("check", t.run("echo answer=$((6 * 7))"))
  send(open, "What came out?")
  open.fail()
  t.equal({ 1, 1 }, send(open, "Try again"))
  t.await_no_chips()
end

tests["a build that ends during a turn starts the next, after which the chat goes on"] = function()
  local open = open_chat()
  send(open, "Build it")
  build()
  settle()
  t.equal(1, #open.requests)
  open.answer()
  await_requests(open, 2)
  open.answer()
  t.equal({ 0, 1, 1 }, send(open, "Thank you"))
  t.contains(open.requests[3], "Thank you")
end

tests["a stopped chat is not woken"] = function()
  local open = open_chat()
  send(open, "Build it")
  build()
  open.stop()
  settle()
  t.equal({ 0, 1 }, send(open, "And now?"))
  t.contains(open.requests[2], "And now?")
end

tests["a message that is being typed is not cut off by a wake"] = function()
  local open = open_chat()
  send(open, "Build it")
  open.answer()
  write(open, "Half a thought")
  build()
  settle()
  t.equal({ 0, 1 }, send(open, "and the rest"))
  t.contains(open.requests[2], "Half a thought")
end

return tests
