package tasks

// Background marks the task as moved to the background, gives it a chip, and
// ends every wait on it. It does nothing to a finished task.
func (t *Task) Background() {
	t.update(func(s *state) {
		if !s.finished() {
			s.backgrounded = true
			s.backgroundings++
			s.delivery.showChip()
		}
	})
	t.trimChat()
}
