;;; chipd-example.el --- A small chipd client on jsonrpc.el  -*- lexical-binding: t -*-

;;; Commentary:

;; The least that a chat package needs: run commands, keep their chips, and put
;; their results beside the next prompt.  It is an example to copy from, with no
;; user interface and no restart after a crash.  See docs/lsp.md.

;;; Code:

(require 'jsonrpc)

(defconst chipd-example-chat "default"
  "The chat of every command and prompt.")

(defun chipd-example-connect (workspace on-chips)
  "Return a connection to the shared host of the folder WORKSPACE.
ON-CHIPS gets the chat's whole list of chips, as plists, at once and
after each change."
  (let* ((default-directory (file-name-as-directory workspace))
         (connection
          (make-instance
           'jsonrpc-process-connection
           :name "chipd"
           :process (lambda ()
                      (make-process :name "chipd" :command '("chipd" "serve" "--shared")
                                    :connection-type 'pipe :coding 'utf-8-emacs-unix
                                    :stderr (get-buffer-create "*chipd stderr*") :noquery t))
           :notification-dispatcher
           (lambda (_connection method params)
             (cond ((eq method 'window/showMessage)
                    (message "%s" (plist-get params :message)))
                   ((and (eq method 'chips/didChange)
                         (equal (plist-get params :chatId) chipd-example-chat))
                    (funcall on-chips (append (plist-get params :chips) nil))))))))
    (jsonrpc-request connection :initialize nil)
    (jsonrpc-notify connection :initialized nil)
    (let ((listed (jsonrpc-request connection :chips/list (list :chatId chipd-example-chat))))
      (funcall on-chips (append (plist-get (aref (plist-get listed :chats) 0) :chips) nil)))
    connection))

(defun chipd-example-run (connection command)
  "On CONNECTION, start COMMAND in the background and return its task."
  (plist-get (jsonrpc-request connection :task/start
                              (list :chatId chipd-example-chat :command command :background t))
             :task))

(defun chipd-example-cancel (connection task-id)
  "On CONNECTION, end the task TASK-ID and return it once its processes are gone."
  (jsonrpc-request connection :task/cancel (list :taskId task-id)))

(defun chipd-example-with-attachments (connection send)
  "Prepare the pending results of CONNECTION, and call SEND with their text.
They count as delivered if SEND returns.  Meanwhile a lease keeps them from
every other prompt, in any editor."
  (let* ((chat (list :chatId chipd-example-chat))
         (prepared (jsonrpc-request connection :attachments/prepare (append chat '(:lease t))))
         (lease (list :leaseId (plist-get prepared :leaseId)))
         (parts (cons (plist-get prepared :text) (append (plist-get prepared :notices) nil))))
    (unwind-protect
        (prog1 (funcall send (mapconcat #'identity (remove "" parts) "\n\n"))
          (jsonrpc-request connection :attachments/commit
                           (append chat lease (list :taskIds (plist-get prepared :taskIds)))))
      ;; After a commit, this does nothing.
      (when (plist-get prepared :leaseId)
        (jsonrpc-request connection :attachments/release lease)))))

(defun chipd-example-disconnect (connection)
  "Close CONNECTION.  Its tasks go on while the host lingers."
  (jsonrpc-request connection :shutdown nil)
  (jsonrpc-notify connection :exit nil)
  (jsonrpc-shutdown connection t))

(provide 'chipd-example)
;;; chipd-example.el ends here
