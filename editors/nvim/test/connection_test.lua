local t = require("harness")

local tests = {}

---@param before? vim.lsp.Client
local function await_new_client(before)
  return t.await("a new connection", function()
    local client = require("chipd.connection").client()
    return client ~= before and client or nil
  end)
end

---Makes the process that Neovim starts leave its pid in a file.
local function setup_killable()
  require("chipd").setup({ cmd = { "sh", "-c", "echo $$ >forwarder; exec chipd serve --shared" } })
end

local function crash_forwarder()
  local pid = assert(tonumber(vim.fn.readblob("forwarder")))
  assert(pid > 1 and vim.uv.kill(pid, "sigkill"))
end

tests["after a crash of the host, chips are listed again and requests fail"] = function()
  local finished, working = t.run("true"), t.run("sleep 600")
  t.await_chip("check", finished)
  local problem = t.call(function(callback)
    require("chipd").request("task/output", { taskId = working.id, waitMs = 100000 }, callback)
    t.signal_host("sigkill")
  end)
  t.contains(problem, "the server stopped")
  t.equal("interrupted", t.await_chip("error", working).badge)
  t.equal(true, t.await_chip("check", finished).pending)
  t.await_message("sleep 600: Interrupted")
end

tests["a frozen host is named and holds up no prompt, and its results go with a later one"] = function()
  t.await_chip("check", t.run("echo answer=$((6 * 7))"))
  t.signal_host("sigstop")
  local ok, contexts = pcall(function()
    return { (t.begin_prompt()), (t.begin_prompt()) }
  end)
  t.signal_host("sigcont")
  t.equal({ true, { "", "" } }, { ok, contexts })
  t.await_message("does not answer; resume or end its process")
  t.request("chips/list", {})
  t.contains(t.begin_prompt(), "answer=42")
end

tests["after a crash of the forwarder, a task and its terminal go on"] = function()
  setup_killable()
  vim.cmd("Chipd! run echo first; " .. t.gate .. "; echo second")
  t.await_text("first")
  local before = await_new_client()
  crash_forwarder()
  await_new_client(before)
  t.open_gate()
  t.await_text("second")
  t.equal("first\nsecond", t.text())
  t.await_chip("check")
end

tests["a server that keeps crashing is left alone until it is restarted"] = function()
  setup_killable()
  local task = t.run("sleep 600")
  local client
  for _ = 1, 5 do
    client = await_new_client(client)
    crash_forwarder()
  end
  t.await_message("crashed 5 times")
  t.equal({}, require("chipd").chips())
  vim.cmd("Chipd restart")
  t.await_chip("spinner", task)
end

tests["a client that was stopped on purpose stays stopped until it is needed"] = function()
  local task = t.run("sleep 600")
  await_new_client():stop()
  t.await("the client to go", function()
    return #vim.lsp.get_clients({ _uninitialized = true }) == 0
  end)
  t.equal({}, require("chipd").chips())
  vim.cmd("Chipd cancel")
  t.await_chip("cancelled", task)
end

if vim.fn.has("nvim-0.12") == 1 then
  tests["Neovim's own restart of the client brings the chips back"] = function()
    local task = t.run("sleep 600")
    local before = await_new_client()
    vim.cmd("lsp restart chipd")
    await_new_client(before)
    t.await_chip("spinner", task)
  end
end

tests["a server that cannot start fails the request"] = function()
  require("chipd").setup({ cmd = { "chipd", "serve", "--no-such-flag" } })
  vim.cmd("Chipd run true")
  t.await_message("the server did not start")
end

tests["a server that refuses to initialize fails the request with its reason"] = function()
  require("chipd").setup({ init_options = { killGraceMs = -1 } })
  vim.cmd("Chipd run true")
  t.await_message("killGraceMs")
  t.await("the client to go", function()
    return #vim.lsp.get_clients({ _uninitialized = true }) == 0
  end)
end

tests["a server that would ignore the guard is refused"] = function()
  local hide_feature = [[chipd serve | perl -pe 'BEGIN { $/ = "}"; $| = 1 } s/"guard"/"older"/']]
  require("chipd").setup({ cmd = { "sh", "-c", hide_feature }, init_options = { guard = true } })
  vim.cmd("Chipd run touch made")
  t.await_message("too old for the guard")
  t.equal(0, vim.fn.filereadable("made"))
end

tests["the workspace is the Git root, and an empty .git makes none"] = function()
  local workspace, top = require("chipd.config").workspace, vim.fn.getcwd()
  vim.fn.mkdir("outer/.git", "p")
  vim.fn.mkdir("outer/inner/src", "p")
  vim.fn.writefile({}, "outer/inner/.git")
  vim.fn.chdir("outer/inner/src")
  t.equal(top .. "/outer/inner/src", workspace())
  vim.fn.writefile({ "ref: refs/heads/main" }, top .. "/outer/.git/HEAD")
  t.equal(top .. "/outer", workspace())
  vim.fn.writefile({ "gitdir: ../.git/worktrees/inner" }, top .. "/outer/inner/.git")
  t.equal(top .. "/outer/inner", workspace())
end

tests["checkhealth names the server, or what is missing"] = function()
  vim.cmd("checkhealth chipd")
  t.await_text("connected to chipd")
  t.contains(t.text(), "workspace: " .. vim.fn.getcwd())
  require("chipd").setup({ cmd = { "no-such-chipd" } })
  vim.cmd("checkhealth chipd")
  t.await_text('cannot find the program "no-such-chipd"')
end

return tests
