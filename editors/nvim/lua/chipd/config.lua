---The plugin's options.
local M = {}

---@class chipd.Options
---@field cmd? string[] starts the server
---@field workspace? string by default the Git root of the working directory, else that directory
---@field chat? string the chat of commands and prompts that name none
---@field init_options? table the server's initializationOptions
---@field notify? boolean whether to say when a task finishes, is ready or asks
---@field on_wake? chipd.OnWake starts a turn for a result that an agent waits for
---@field max_wakes? integer how many such turns may follow one prompt
---@field icons? table<chipd.Icon, string>

local defaults = {
  cmd = { "chipd", "serve", "--shared" },
  chat = "default",
  notify = true,
  max_wakes = 3,
  icons = { spinner = "◌", ready = "●", input = "?", check = "✓", error = "✗", cancelled = "⊘" },
}

local types = {
  cmd = "table",
  workspace = "string",
  chat = "string",
  init_options = "table",
  notify = "boolean",
  on_wake = "callable",
  max_wakes = "number",
  icons = "table",
}

---@type chipd.Options
M.options = defaults

---Replaces the options. It raises an error that names an unknown or mistyped one.
---@param options chipd.Options
function M.set(options)
  for name, value in pairs(options) do
    if not types[name] then
      error(("chipd: unknown option %q; see :help chipd-options"):format(name), 0)
    end
    vim.validate(name, value, types[name])
  end
  M.options = vim.tbl_deep_extend("force", defaults, options)
end

---@return table
function M.init_options()
  return vim.tbl_extend("force", { diagnostics = true, wake = M.options.on_wake ~= nil }, M.options.init_options or {})
end

---Returns the nearest Git root from the folder upwards. An empty .git, as some sandboxes leave behind, makes none.
---@param folder string
---@return string?
local function git_root(folder)
  for _, dot_git in ipairs(vim.fs.find(".git", { path = folder, upward = true, limit = math.huge })) do
    -- In a linked worktree or a submodule it is a file that names the repository.
    if vim.fn.getfsize(dot_git) > 0 or vim.uv.fs_lstat(dot_git .. "/HEAD") then
      return vim.fs.dirname(dot_git)
    end
  end
end

---@return string
function M.workspace()
  local cwd = vim.fn.getcwd()
  return vim.fs.abspath(vim.fs.normalize(M.options.workspace or git_root(cwd) or cwd))
end

return M
