;; An oracle server: Guile's reader. The queries' JSON escapes are among those of its strings.
(define (is-readable text)
  (false-if-exception
   (call-with-input-string text
     (lambda (port)
       (let more ()
         (or (eof-object? (read port)) (more)))))))

(set-port-encoding! (current-input-port) "UTF-8")
(let serve ((text (read)))
  (unless (eof-object? text)
    (display (if (is-readable text) "1\n" "0\n"))
    (force-output)
    (serve (read))))
