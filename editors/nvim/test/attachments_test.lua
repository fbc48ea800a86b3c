local t = require("harness")

local tests = {}

local function finish_one()
  t.await_chip("check", t.run("echo answer=$((6 * 7))"))
end

tests["a result goes with the next prompt and not the one after"] = function()
  finish_one()
  local context, done = t.begin_prompt()
  t.contains(context, "answer=42")
  done(true)
  t.equal("", (t.begin_prompt()))
  t.equal({}, require("chipd").chips())
end

tests["a failed send keeps it"] = function()
  finish_one()
  local _, done = t.begin_prompt()
  done(false)
  done(true)
  t.contains(t.begin_prompt(), "answer=42")
end

tests["a send that raises an error keeps it"] = function()
  finish_one()
  require("chipd").with_attachments(function()
    error("no network")
  end)
  t.await("the error", function()
    return vim.fn.execute("messages"):find("no network")
  end)
  vim.v.errmsg = ""
  t.contains(t.begin_prompt(), "answer=42")
end

tests["a prompt that overlaps another does not repeat it"] = function()
  finish_one()
  t.contains(t.begin_prompt(), "answer=42")
  t.equal("", (t.begin_prompt()))
end

tests["a prompt that overlaps another gets what has finished since"] = function()
  finish_one()
  t.begin_prompt()
  t.await_chip("error", t.run("echo late=$((1 + 1)); false"))
  local context = t.begin_prompt()
  t.contains(context, "late=2")
  t.equal(nil, context:find("answer=42"))
end

tests["another Neovim on the chat gets a result only if this one's send fails"] = function()
  local function take_elsewhere()
    return t.elsewhere("io.write(require('chipd').take_attachments({ timeoutMs = 60000 }))")
  end
  finish_one()
  local _, done = t.begin_prompt()
  t.equal("", take_elsewhere())
  done(false)
  t.request("chips/list", {}) -- its reply follows the release
  t.contains(take_elsewhere(), "answer=42")
end

tests["the manual's snippet attaches the result of :Chipd run"] = function()
  vim.cmd("Chipd run false")
  t.await_chip("error")
  local context, _, answered = t.call(function(callback)
    t.run_example("neovim.md", "with_attachments", { prompt = "Why?", my_chat = { send = callback } })
  end)
  t.contains(context, "false")
  answered(nil)
  t.await_no_chips()
end

tests["take_attachments returns a result at once, and only once"] = function()
  finish_one()
  t.contains(require("chipd").take_attachments({ timeoutMs = 60000 }), "answer=42")
  t.equal("", require("chipd").take_attachments({ timeoutMs = 60000 }))
  t.await_no_chips()
end

tests["take_attachments leaves a result that comes too late for the next prompt"] = function()
  finish_one()
  require("chipd").setup({ cmd = { "sh", "-c", t.gate .. "; exec chipd serve --shared" } })
  t.equal("", require("chipd").take_attachments({ timeoutMs = 10 }))
  t.await_message("did not answer in time")
  t.open_gate()
  t.await("the late answer to be given back", function()
    return require("chipd").take_attachments({ timeoutMs = 60000 }):find("answer=42")
  end)
end

tests["a task that finishes during a send waits for the next"] = function()
  finish_one()
  local _, done = t.begin_prompt()
  t.await_chip("check", t.run("echo late=$((1 + 1))"))
  done(true)
  local context = t.begin_prompt()
  t.contains(context, "late=2")
  t.equal(nil, context:find("answer=42"))
end

tests["done may be called from a libuv callback"] = function()
  finish_one()
  local _, done = t.begin_prompt()
  vim.system({ "true" }, {}, function()
    done(true)
  end)
  t.await_no_chips()
end

tests["a cancelled task gives a notice, in its own chat only"] = function()
  t.request("task/cancel", { taskId = t.run("sleep 600", { chatId = "other" }).id })
  t.equal("", (t.begin_prompt()))
  t.contains(t.begin_prompt({ chatId = "other" }), "sleep 600")
end

tests["a commit that a crash cut off is repeated"] = function()
  finish_one()
  local _, done = t.begin_prompt()
  local before = require("chipd.connection").client()
  t.signal_host("sigkill")
  done(true)
  t.await("the restart", function()
    return (require("chipd.connection").client() or before) ~= before
  end)
  t.equal({}, t.request("chips/list", {}).chats)
  t.equal("", (t.begin_prompt()))
end

tests["without a server the prompt still goes"] = function()
  require("chipd").setup({ cmd = { "no-such-chipd" } })
  t.equal("", (t.begin_prompt()))
  t.await_message("this prompt goes without results")
end

return tests
