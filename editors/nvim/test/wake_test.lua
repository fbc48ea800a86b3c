local t = require("harness")

local tests = {}

---@type {context: string, chat_id: string}[] the calls of on_wake
local wakes = {}

---@param answer fun(done: fun(sent: boolean))
local function setup(answer)
  require("chipd").setup({
    max_wakes = 2,
    on_wake = function(context, done, chat_id)
      table.insert(wakes, { context = context, chat_id = chat_id })
      answer(done)
    end,
  })
end

local function accept(done)
  done(true)
end

---@param word string
---@param chat_id? string
local function build(word, chat_id)
  return t.run("echo " .. word, { delivery = "wake", chatId = chat_id })
end

---@param count integer
local function await_wakes(count)
  t.await(count .. " wakes", function()
    return #wakes == count
  end)
end

tests["a model's wake_on_exit starts a turn with the result"] = function()
  setup(accept)
  local arguments = { command = t.gate .. "; echo built=$((6 * 7))", run_in_background = true, wake_on_exit = true }
  t.request("tools/call", { chatId = "default", name = "execute", arguments = arguments })
  t.open_gate()
  await_wakes(1)
  t.contains(wakes[1].context, "built=42")
  t.await_no_chips()
end

tests["after max_wakes turns a result waits for a person's prompt, which allows more"] = function()
  setup(accept)
  for count, word in ipairs({ "one", "two" }) do
    build(word)
    await_wakes(count)
  end
  t.begin_prompt({ unasked = true })
  build("three")
  t.await_message("waits for your prompt")
  t.equal(2, #wakes)

  t.contains(t.begin_prompt(), "three")
  build("four")
  await_wakes(3)
end

tests["a busy chat is woken once it is idle, however often it declined"] = function()
  local busy = true
  setup(function(done)
    done(not busy)
  end)
  t.await_chip("check", build("one"))
  for count = 1, 3 do
    await_wakes(count)
    busy = count < 3
    require("chipd").idle()
  end
  t.await_no_chips()
  t.contains(wakes[4].context, "one")
end

tests["turns that fail count towards the limit"] = function()
  setup(vim.schedule_wrap(function(done)
    done(false)
    require("chipd").idle()
  end))
  t.run("echo one", { delivery = "wake" })
  t.await_chip("check")
  require("chipd").idle()
  t.await_message("waits for your prompt")
  t.equal(2, #wakes)
end

tests["a chip says that it will wake, until :Chipd stop keeps its result for the next prompt"] = function()
  setup(accept)
  local task = t.run(t.gate .. "; echo built", { delivery = "wake" })
  t.await_chip("spinner", task)
  t.contains(require("chipd").statusline(), "wakes")
  vim.cmd("Chipd stop")
  t.equal(nil, require("chipd").statusline():find("wakes"))
  t.open_gate()
  t.await_chip("check", task)
  t.contains(t.begin_prompt(), "built")
  t.equal(0, #wakes)
end

tests["a chat is woken only if it has had a prompt here"] = function()
  setup(accept)
  t.begin_prompt({ chatId = "ours" })
  local theirs = t.await_chip("check", build("one", "theirs"))
  build("two", "ours")
  await_wakes(1)
  t.equal("ours", wakes[1].chat_id)
  t.equal(true, t.await_chip("check", { id = theirs.taskId }).pending)
end

return tests
