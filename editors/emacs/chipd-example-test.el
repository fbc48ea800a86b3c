;;; chipd-example-test.el --- The main job of chipd, through jsonrpc.el  -*- lexical-binding: t -*-

;;; Commentary:

;; editors/test-emacs.sh runs this, with a chipd of its own on PATH.

;;; Code:

(require 'chipd-example)
(require 'ert)
(require 'seq)

(defconst chipd-example-test-patience 60
  "How many seconds anything is waited for.  Only a failing test uses them up.")

(advice-add 'jsonrpc-request :filter-args
            (lambda (arguments) (append arguments (list :timeout chipd-example-test-patience))))

(defvar chipd-example-test-chips nil
  "The chips that the server sent last.")

(defun chipd-example-test-await-chip (task icon)
  "Wait until the chip of TASK has ICON, and return it."
  (let (chip)
    (with-timeout (chipd-example-test-patience
                   (ert-fail (list "no chip with" icon chipd-example-test-chips)))
      (while (not (setq chip (seq-find (lambda (chip)
                                         (and (equal (plist-get chip :taskId) (plist-get task :id))
                                              (equal (plist-get chip :icon) icon)))
                                       chipd-example-test-chips)))
        (accept-process-output nil 1)))
    chip))

(ert-deftest chipd-example-test-main-job ()
  (let* ((workspace (make-temp-file (expand-file-name "emacs" (getenv "CHIPD_TEST_WORKSPACES")) t))
         (chipd (chipd-example-connect workspace (lambda (chips) (setq chipd-example-test-chips chips))))
         (build (chipd-example-run chipd "until [ -e go ]; do sleep 0.05; done; echo größe=$((6 * 7)) 🚀; exit 3"))
         (server (chipd-example-run chipd "sleep 600")))
    (chipd-example-test-await-chip build "spinner")
    (write-region "" nil (expand-file-name "go" workspace))
    (should (equal (plist-get (chipd-example-test-await-chip build "error") :badge) "exit 3"))

    (should (process-attributes (plist-get server :pid)))
    (should (equal (plist-get (chipd-example-cancel chipd (plist-get server :id)) :status) "cancelled"))
    (should-not (process-attributes (plist-get server :pid)))
    (chipd-example-test-await-chip server "cancelled")

    (should-error (chipd-example-with-attachments chipd (lambda (_) (signal 'file-error '("Offline"))))
                  :type 'file-error)
    (let ((context (chipd-example-with-attachments
                    chipd (lambda (context)
                            (should (equal (chipd-example-with-attachments chipd #'identity) ""))
                            context))))
      (should (string-match-p "größe=42 🚀" context))
      (should (string-match-p "sleep 600" context)))
    (should-not chipd-example-test-chips)
    (should (equal (chipd-example-with-attachments chipd #'identity) ""))
    (chipd-example-disconnect chipd)))

(provide 'chipd-example-test)
;;; chipd-example-test.el ends here
