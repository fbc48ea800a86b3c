---A chat of the real CodeCompanion, whose model is a server on loopback that answers when the test says so.
local t = require("harness")

local first_word = 'data: {"choices":[{"delta":{"role":"assistant","content":"Fine."}}]}\n\n'

---Listens for requests, and returns the port. The last one's connection stays open.
---@param model {requests: string[], connection?: uv.uv_tcp_t}
---@return integer
local function listen(model)
  local server = assert(vim.uv.new_tcp())
  assert(server:bind("127.0.0.1", 0))
  server:listen(8, function()
    local connection, received = assert(vim.uv.new_tcp()), ""
    server:accept(connection)
    connection:read_start(function(_, data)
      received = received .. (data or "")
      local length, body = received:match("Content%-Length: (%d+).-\r\n\r\n(.*)")
      if data and body and #body == tonumber(length) then
        model.connection = connection
        table.insert(model.requests, body)
      end
    end)
  end)
  return server:getsockname().port
end

---@param port integer
local function set_up(port)
  vim.opt.runtimepath:append(vim.split(vim.env.CHIPD_TEST_PLUGINS, ","))
  local function adapter()
    return require("codecompanion.adapters").extend("openai", {
      url = ("http://127.0.0.1:%d/v1/chat/completions"):format(port),
      env = { api_key = "dummy" },
    })
  end
  require("codecompanion").setup({
    adapters = { http = { mock = adapter } },
    interactions = { chat = { adapter = "mock" } },
  })
end

---@return chipd.TestChat
return function()
  local model = { requests = {} }
  set_up(listen(model))
  local chat = require("codecompanion").chat()
  local completed = false
  chat:add_callback("on_completed", function()
    completed = true
  end)
  local function await_end()
    completed = false
    t.await("the end of the turn", function()
      return completed
    end)
  end
  local function respond(status, body)
    model.connection:write(("HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s"):format(status, #body, body))
    await_end()
  end
  return {
    chat = chat,
    requests = model.requests,
    answer = function()
      respond("200 OK", first_word .. "data: [DONE]\n\n")
    end,
    fail = function()
      respond("400 Bad Request", '{"error":{"message":"out of quota"}}')
    end,
    stop = function()
      model.connection:write("HTTP/1.1 200 OK\r\n\r\n" .. first_word)
      t.await_text("Fine.")
      chat:stop()
      await_end()
    end,
  }
end
