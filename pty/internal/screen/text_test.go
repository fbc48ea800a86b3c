package screen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type textCases map[string]struct{ input, want string }

// run plays each case on 10 columns and 4 rows. As on a terminal that adds
// carriage returns, "\n" also goes to column 0; "\v" is a bare line feed.
func (cases textCases) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			input := strings.ReplaceAll(c.input, "\n", "\r\n")
			s := playEveryCut(t, 10, 4, input)

			assert.Equal(t, c.want, s.text())
			assert.Equal(t, input, s.raw)
		})
	}
}

func TestLines(t *testing.T) {
	textCases{
		"scrolling":             {"1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6"},
		"blanks":                {"\na \t\n\n b\n \n\n\n\n\n", "\na \t\n\n b\n "},
		"bare line feed":        {"ab\vc\fd", "ab\n  c\n   d"},
		"newline mode":          {"\x1b[20hab\vc", "ab\nc"},
		"exactly full":          {"0123456789\nab", "0123456789\nab"},
		"spaces across wraps":   {"a" + strings.Repeat(" ", 70) + "b", "a" + strings.Repeat(" ", 70) + "b"},
		"return at the edge":    {"0123456789\rab", "ab23456789"},
		"erase at the edge":     {"0123456789\x1b[m\x1b[Kab", "0123456789ab"},
		"autowrap off":          {"\x1b[?7l0123456789abc\n\x1b[?7h0123456789abc", "012345678c\n0123456789abc"},
		"shortened first row":   {"0123456789ab\x1b[A\x1b[K", "01\nab"},
		"erased second row":     {"0123456789ab\r\x1b[Kc", "0123456789\nc"},
		"erased after settling": {"0123456789ab\n\n\n\x1b[3A\x1b[2Kc", "0123456789\nc"},
	}.run(t)
}

func TestOnlyLinesWrittenStraightThroughKeepTheirEnds(t *testing.T) {
	textCases{
		"blanks":           {" a  \n-b\n+b \t\n+  \n< c\n> c \n", " a  \n-b\n+b \t\n+  \n< c\n> c "},
		"coloured by git":  {"\x1b[32m+\x1b[m\x1b[32mb\x1b[m\x1b[41m  \x1b[m\n\x1b[32m+c\x1b[m\x1b[41m\r\x1b[m\n", "+b  \n+c␍"},
		"carriage return":  {" a\r\n-b\n+b \r\n> Host: a\r\n", " a\n-b\n+b ␍\n> Host: a"},
		"indented":         {"  - b \n", "  - b "},
		"wrapped":          {"+" + strings.Repeat("b", 48) + "   \r\n", "+" + strings.Repeat("b", 48) + "   ␍"},
		"spinner":          {"| 10%  \r- done  \r\n\r- a \r\x1b[K- b \n", "- done\n- b "},
		"full screen":      {"\x1b[?1049h+ a   \n- b  \n", "+ a\n- b"},
		"addressed":        {"+ a   \x1b[2H- b  \x1b[3H", "+ a\n- b"},
		"coloured by grep": {"\x1b[32m\x1b[K7\x1b[m\x1b[K:\x1b[01;31m\x1b[Ka\x1b[m\x1b[K \t\n", "7:a \t"},
		"prompt":           {"> ", ">"},
	}.run(t)
}

func TestColoursInLongRows(t *testing.T) {
	line := strings.Repeat("\x1b[1;38:5:9mab\x1b[m \x1b[31m\x1b[4mlonger than a word\x1b[0m\x1b[?4m-", 5)

	s := playEveryCut(t, 37, 2, line+"\x1b[31mz\x1b[0m\x1b[2b")

	assert.Equal(t, strings.Repeat("ab longer than a word-", 5)+"zzz", s.text())
}

func TestCharacters(t *testing.T) {
	textCases{
		"emoji":                {"a🚀b👩‍💻✔️", "a🚀b👩‍💻✔️"},
		"wide takes two":       {"日本\x1b[5Gx", "日本x"},
		"wide wraps early":     {"012345678日本", "012345678日本"},
		"left half replaced":   {"日本\rx", "x 本"},
		"right half replaced":  {"日本\x1b[2Gx", " x本"},
		"halves deleted":       {"日本x\x1b[2G\x1b[2P", "  x"},
		"wide pushed off":      {"01234567日\r\x1b[@", " 01234567"},
		"combining":            {"e\u0301x\x1b[2Gy", "e\u0301y"},
		"combining at edge":    {"012345678e\u0301x", "012345678e\u0301x"},
		"combining replaced":   {"e\u0301\rx", "x"},
		"combining limited":    {"e" + strings.Repeat("\u0301", 40), "e" + strings.Repeat("\u0301", maxMarks/2)},
		"ambiguous is narrow":  {"①─\x1b[3Gx", "①─x"},
		"line drawing":         {"\x1b(0lqk\x1b(Bq", "┌─┐q"},
		"shifted line drawing": {"\x1b)0q\x0eq\x0fq", "q─q"},
		"repeat":               {"\x1b[3b-\x1b[4bé\x1b[b", "-----éé"},
		"repeat limited":       {"-\x1b[99b", "-----------"},
	}.run(t)
}

func TestTabs(t *testing.T) {
	textCases{
		"kept":             {"a\tb\n\tc\n1234567\td", "a\tb\n\tc\n1234567\td"},
		"at the edge":      {"012345678\ta\t\tb\t\t\tc", "012345678\ta\t\tb\t\t\tc"},
		"over text":        {"abc\r\tx", "abc     x"},
		"partly replaced":  {"a\tb\x1b[4Gx", "a  x    b"},
		"redrawn":          {"a\tb\rc\td", "c\td"},
		"own stops":        {"\x1b[3g\x1b[4G\x1bH\rabcdefghi\r\tX\tY", "abcXefghiY"},
		"one stop cleared": {"\x1b[9G\x1b[g\r\x1b[Ix", "         x"},
		"backward":         {"012345678\x1b[Zx\x1b[2Zy", "y1234567x"},
	}.run(t)
}

func TestMovement(t *testing.T) {
	textCases{
		"backspace":          {"abc\b\bX\b\b\bY", "YXc"},
		"relative":           {"a\x1b[2B\x1b[2Cb\x1b[A\x1b[3Dc", "a\n c\n   b"},
		"by lines":           {"ab\x1b[2Ec\x1b[Fd", "ab\nd\nc"},
		"absolute":           {"\x1b[2;3Ha\x1b[;2fb\x1b[3dc\x1b[5`d", " b\n  a\n  c d"},
		"clamped":            {"\x1b[99;99Ha\x1b[99A\x1b[99Db", "b\n\n\n         a"},
		"index":              {"a\x1bDb\x1bEc\x1bMd", "a\n d\nc"},
		"save and restore":   {"a\x1b7bc\n\x1b8X\x1b[s\n\x1b[uY", "aXY"},
		"saved then scrolls": {"1\n2\n3\n\x1b74\n5\x1b8X", "1\n2\n3\nX\n5"},
		"saved at the edge":  {"0123456789\x1b7\x1b[H\x1b8a", "0123456789a"},
		"origin mode":        {"\x1b[2;3r\x1b[?6ha\x1b[9;1Hb\x1b[?6lc", "c\na\nb"},
		"margins stop moves": {"\x1b[2;3r\x1b[9Ba\x1b[9Ab", "\n b\na"},
	}.run(t)
}

func TestEditing(t *testing.T) {
	textCases{
		"erase right":       {"abcde\x1b[3G\x1b[K", "ab"},
		"erase left":        {"abcde\x1b[3G\x1b[1K", "   de"},
		"erase line":        {"abcde\x1b[2Kx", "     x"},
		"erase characters":  {"abcde\x1b[2G\x1b[2X", "a  de"},
		"erase below":       {"ab\ncd\nef\x1b[2;2H\x1b[J", "ab\nc"},
		"erase above":       {"ab\ncd\nef\x1b[2;1H\x1b[1J", "\n d\nef"},
		"insert characters": {"é123456789\r\x1b[2@", "  é1234567"},
		"delete characters": {"abcée\u0301\r\x1b[2P", "cée\u0301"},
		"insert mode":       {"abc\r\x1b[4hX日\x1b[4lY", "X日Ybc"},
		"soft reset":        {"abc\r\x1b[4h\x1b(0\x1b[!pq", "qbc"},
		"insert lines":      {"a\nb\nc\nd\x1b[2H\x1b[Lx", "a\nx\nb\nc"},
		"delete lines":      {"a\nb\nc\nd\x1b[H\x1b[2M", "c\nd"},
		"scroll up":         {"a\nb\x1b[99S\x1b[Hc", "a\nb\n\n\nc"},
		"scroll down":       {"a\nb\x1b[T\x1b[H\x1bMc", "c\n\na\nb"},
		"status line":       {"\x1b[4Hstatus\x1b[1;3r1\n2\n3\n4\n5", "1\n2\n3\n4\n5\nstatus"},
		"inner region":      {"top\x1b[2;3r\x1b[2H1\n2\n3", "top\n2\n3"},
		"alignment pattern": {"ab\x1b[2;3r\x1b[3H\x1b#8x\n\n\n\ny", "xEEEEEEEEE\n" + strings.Repeat("EEEEEEEEEE\n", 3) + "y"},
		"oversized region":  {"\x1b[1;999r1\n2\n3\n4\n5\x1b[9;2r6", "1\n2\n3\n4\n56"},
	}.run(t)
}

func TestClearingLosesNoLines(t *testing.T) {
	textCases{
		"clear":             {"a\nb\n\x1b[H\x1b[2J\x1b[3Jc", "a\nb\nc"},
		"erase, then home":  {"a\nb\x1b[2J\x1b[3J\x1b[Hc", "a\nb\nc"},
		"home, erase below": {"a\nb\n\x1b[1;1H\x1b[0Jc", "a\nb\nc"},
		"full reset":        {"a\x1b(0\x1b[?1049hb\x1bcq", "a\nq"},
		"twice":             {"a\x1b[H\x1b[J\x1b[H\x1b[Jb", "a\nb"},
		"redraw at the top": {"\x1b[H1%\n2%\n\x1b[2A\x1b[J3%\n4%", "3%\n4%"},
		"redraw first row":  {"1%\r\x1b[J2%", "2%"},
	}.run(t)
}

func TestAlternateScreen(t *testing.T) {
	textCases{
		"active":           {"a\n\x1b[?1049h\x1b[Hx\ny", "a\nx\ny"},
		"left":             {"a\n\x1b[?1049hx\n\n\n\ny\x1b[2Jz\x1b[?1049lb", "a\nb"},
		"entered again":    {"\x1b[?47hx\x1b[?47l\x1b[?1047h\ry", "y"},
		"entered twice":    {"a\x1b[?1049h\x1b[3H\x1b[?1049h\x1b[?1049lb", "ab"},
		"never entered":    {"a\nb\n\x1b[?1049lc", "a\nb\nc"},
		"its saved cursor": {"\x1b[?1049h\x1b[2;3H\x1b7\x1b[?1049l\x1b[?1049h\x1b8x", "\n  x"},
		"reset forgets it": {"\x1b[?1049h\x1b[2;3H\x1b7\x1bc\x1b[?1049h\x1b8x", "x"},
		"its own region":   {"\x1b[?1049h\x1b[2;3r\x1b[?1049l1\n2\n3\n4\n5", "1\n2\n3\n4\n5"},
		"with other modes": {"a\x1b[?1048;1047hx\x1b[?1047;1048lb", "ab"},
	}.run(t)
}

func TestEscapeCodesAreDropped(t *testing.T) {
	textCases{
		"title, colour, link": {
			"\x1b]0;title\a\x1b[31mred\x1b(B\x1b[m \x1b]8;;file:///x\x1b\\link\x1b]8;;\x1b\\ [1,2],\n",
			"red link [1,2],",
		},
		"other strings":    {"a\x1bPx\x1b\\\x1b_x\x1b\\\x1b^x\x1b\\\x1bXx\x1b\\b", "ab"},
		"title in UTF-8":   {"\x1b]2;✜ Ü\aa", "a"},
		"wrapped for tmux": {"a\x1bPtmux;\x1b\x1b]9;hi\a\x1b\\b", "ab"},
		"unknown":          {"a\x1b[38:2::1:2:3m\x1b[2 q\x1b[>4;2m\x1b[>1u\x1b[1?2H\x1b=\x1b%Gb", "ab"},
		"many parameters":  {"a\x1b[" + strings.Repeat("1;", 40) + "Cb", "a b"},
	}.run(t)
}

func TestStrayBytesHideNothing(t *testing.T) {
	textCases{
		"controls":            {"a\x00\x07\x7f\x1a\u0085b", "ab"},
		"invalid":             {"a\xffb\xed\xa0\x80c", "a\ufffdb\ufffd\ufffd\ufffdc"},
		"Latin-1":             {"caf\xe9\nok", "caf\ufffd\nok"},
		"8-bit introducers":   {"\x9da\x90b\x9b2Jc", "\ufffda\ufffdb\ufffd2Jc"},
		"encoded introducers": {"\u009da\u0090b\u009bc", "abc"},
		"string, newline":     {"\x1b]0;oops\nnext", "0;oops\nnext"},
		"string, escape":      {"\x1bPa \x1b[31mb", "a b"},
		"string, cancelled":   {"\x1b]0;title\x18a", "a"},
		"sequence, newline":   {"a\x1b[3\nnext", "a\nnext"},
		"sequence, escape":    {"a\x1b[3\x1b\x1b[mb", "ab"},
		"escape, non-ASCII":   {"\x1bé\x1b[é", "éé"},
	}.run(t)
}
