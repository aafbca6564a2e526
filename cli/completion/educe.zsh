#compdef educe
# educe lists the words that may follow; anything else is completed as a file.
if (( CURRENT < 4 )) || [[ $PREFIX == -* ]]; then
    compadd -- ${(f)"$(educe --complete ${words[2,CURRENT-1]})"}
else
    _files
fi
