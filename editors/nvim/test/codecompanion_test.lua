---The recipe of docs/neovim.md, on a stand-in that calls back in the order of CodeCompanion's chat buffer.
local t = require("harness")

local tests = {}

local function open_chat()
  t.run_example("neovim.md", "CodeCompanionChatCreated")
  local callbacks = {}
  local chat = { bufnr = vim.api.nvim_create_buf(false, true), history = {}, requests = {} }
  function chat.add_callback(_, event, callback)
    callbacks[event] = callback
  end
  function chat.add_message(_, message)
    table.insert(chat.history, message.content)
  end
  function chat.submit(_, options)
    if not options.auto_submit then
      assert(callbacks.on_before_submit(chat) ~= false, "the message was held back")
      table.insert(chat.history, options.typed)
    end
    callbacks.on_submitted(chat)
    table.insert(chat.requests, table.concat(chat.history, "\n"))
  end
  ---Ends the request. The history stays as it is if that failed.
  function chat.finish()
    callbacks.on_ready(chat)
  end
  package.loaded.codecompanion = {
    buf_get_chat = function()
      return chat
    end,
  }
  vim.api.nvim_exec_autocmds("User", { pattern = "CodeCompanionChatCreated", data = { bufnr = chat.bufnr } })
  return chat
end

---@param text string
---@return integer
local function count_results(text)
  return select(2, text:gsub("answer=42", ""))
end

tests["a failed prompt that stays in the history has the result once"] = function()
  local chat = open_chat()
  t.await_chip("check", t.run("echo answer=$((6 * 7))"))
  chat:submit({ typed = "What came out?" })
  chat.finish()
  chat:submit({ typed = "Try again" })
  t.equal({ 1, 1 }, vim.tbl_map(count_results, chat.requests))
  t.await_no_chips()
end

tests["a build that ends during a turn starts the next"] = function()
  local chat = open_chat()
  t.request("chips/list", {})
  chat:submit({ typed = "Build it" })
  t.await_chip("check", t.run("echo answer=$((6 * 7))", { delivery = "wake" }))
  t.request("chips/list", {})
  t.equal(1, #chat.requests)
  chat.finish()
  t.await("the turn", function()
    return chat.requests[2]
  end)
  t.equal({ 0, 1 }, vim.tbl_map(count_results, chat.requests))
end

return tests
