---A chat that calls back in the order of CodeCompanion's chat buffer.

---@return chipd.TestChat
return function()
  local callbacks, history = {}, {}
  local chat = { bufnr = vim.api.nvim_create_buf(false, true) }
  local requests = {}
  function chat.add_callback(_, event, callback)
    callbacks[event] = callback
  end
  function chat.add_message(_, message)
    table.insert(history, message.content)
  end
  function chat.submit(_, options)
    if not options then
      assert(callbacks.on_before_submit(chat) ~= false, "the message was held back")
      vim.list_extend(history, vim.api.nvim_buf_get_lines(chat.bufnr, 0, -1, false))
    end
    vim.api.nvim_buf_set_lines(chat.bufnr, 0, -1, false, {})
    callbacks.on_submitted(chat)
    table.insert(requests, table.concat(history, "\n"))
  end
  local function finish()
    callbacks.on_completed(chat)
  end
  local function stop()
    callbacks.on_cancelled(chat)
    finish()
  end
  package.loaded.codecompanion = {
    buf_get_chat = function()
      return chat
    end,
  }
  vim.api.nvim_exec_autocmds("User", { pattern = "CodeCompanionChatCreated", data = { bufnr = chat.bufnr } })
  return { chat = chat, requests = requests, answer = finish, fail = finish, stop = stop }
end
