<?php
// An oracle server: PHP's parser, without its compiler. A file must begin with PHP's own tag.
error_reporting(0);
while (($line = fgets(STDIN)) !== false) {
    $text = json_decode($line);
    try {
        $tokens = token_get_all($text, TOKEN_PARSE);
        echo ($tokens[0][0] ?? null) === T_OPEN_TAG ? "1\n" : "0\n";
    } catch (Throwable) {
        echo "0\n";
    }
}
