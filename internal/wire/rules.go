package wire

// Rule is a rule of the guard, one of its standing settings, or a chat's grant.
type Rule struct {
	ID        string `json:"id"`
	Text      string `json:"text"`
	File      string `json:"file"`
	Removable bool   `json:"removable"`
	ChatID    string `json:"chatId,omitzero"`
}

// RuleList is the result of rules/list.
type RuleList struct {
	Rules []Rule `json:"rules"`
	Error string `json:"error,omitzero"`
}

// RuleParams are the params of rules/remove.
type RuleParams struct {
	ID string `json:"id"`
}
