local t = require("harness")

local tests = {}

tests["it shows live output and takes keys"] = function()
  vim.cmd([[Chipd! run printf '\033[31mname\033[m? '; read a; echo "hello $a"]])
  t.await_text("name?")
  vim.api.nvim_input("iwörld<CR>")
  t.await_text("name? wörld\nhello wörld")
  t.equal(t.await_chip("check").ariaLabel, vim.b.chipd_title)
end

tests["CTRL-C interrupts the task"] = function()
  vim.cmd("Chipd! run echo up; sleep 600")
  t.await_text("up")
  vim.api.nvim_input("i")
  t.await("terminal mode", function()
    return vim.fn.mode() == "t"
  end)
  vim.api.nvim_input("<C-c>")
  t.equal("SIGINT", t.await_chip("error").badge)
end

tests["the task's size follows the window"] = function()
  vim.cmd("Chipd! run while sleep 0.1; do echo size $(stty size).; done")
  t.await_text("size")
  t.await_text(("size %d 80."):format(vim.fn.winheight(0)))
  vim.api.nvim_input(":vnew | wincmd p | vertical resize 33 | resize 7<CR>")
  t.await_text("size 6 33.")
end

tests["closing it leaves the task running, and opening again replays once"] = function()
  local task = t.run("echo first; " .. t.gate .. "; echo second")
  vim.cmd("Chipd open")
  t.await_text("first")
  vim.api.nvim_input("q")
  t.await("the view to close", function()
    return vim.fn.bufexists("chipd://" .. task.id) == 0
  end)
  t.equal(true, t.alive(task.pid))
  vim.cmd("Chipd open")
  vim.cmd("Chipd open")
  t.open_gate()
  t.await_text("second")
  t.equal({ "first\nsecond", 2 }, { t.text(), vim.fn.winnr("$") })
end

tests["a flood is skipped, but not its end"] = function()
  vim.cmd("Chipd! run echo up; " .. t.gate .. "; seq 200000; echo END")
  t.await_text("up")
  t.open_gate()
  t.await_text("199999\n200000\nEND")
end

tests["output longer than a slice comes whole"] = function()
  vim.cmd("Chipd! run for i in $(seq 3000); do echo 日本語日本語; done; echo END")
  t.await_text("END")
  t.equal(("日本語日本語\n"):rep(3000) .. "END", t.text())
end

tests["a finished task shows its text"] = function()
  t.await_chip("error", t.run("echo one; echo two; exit 1"))
  vim.cmd("Chipd open")
  t.await_text("one\ntwo")
end

tests["a finished task keeps its colours"] = function()
  t.await_chip("check", t.run([[printf 'plain \033[31mred\033[m\n']]))
  vim.cmd("Chipd open")
  t.await_text("plain red")
  vim.cmd("normal! gg")
  vim.cmd.redraw()
  local row = vim.fn.screenpos(0, 1, 1).row
  t.equal(false, vim.fn.screenattr(row, 2) == vim.fn.screenattr(row, 8))
end

tests["a bar that was drawn for a wider terminal stays on one line"] = function()
  t.run([[for n in 1 2 3; do printf '\rstep %s %0110d' $n 0; done; printf '\r\n%090d end\n' 0; sleep 600]])
  t.await("the last line", function()
    return vim.endswith(require("chipd").chips()[1].lastLine or "", "end")
  end)
  vim.cmd("Chipd open")
  t.await_text("0 end")
  t.equal({ "step 3" }, vim.iter(t.text():gmatch("step %d")):totable())
end

tests["a subcommand in it means its task"] = function()
  local other, task = t.run("sleep 600"), t.run("sleep 601")
  vim.cmd("Chipd open " .. task.id)
  vim.cmd("Chipd cancel")
  t.await_chip("cancelled", task)
  t.equal(true, t.alive(other.pid))
end

return tests
