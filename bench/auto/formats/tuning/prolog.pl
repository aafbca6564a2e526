% An oracle server: SWI-Prolog's reader, with the standard operators. It carries no term out.
:- initialization(main, main).

read_all(Stream) :-
    read_term(Stream, Term, []),
    ( Term == end_of_file -> true ; read_all(Stream) ).

is_readable(Text) :-
    setup_call_cleanup(open_string(Text, Stream), catch(read_all(Stream), _, fail), close(Stream)).

% The queries' JSON escapes are among those of its strings.
serve :-
    read_string(user_input, "\n", "", End, Line),
    (   End == -1
    ->  true
    ;   ( catch(term_string(Text, Line), _, fail), is_readable(Text) -> writeln(1) ; writeln(0) ),
        flush_output,
        serve
    ).

main :-
    prompt(_, ''),
    set_stream(user_input, encoding(utf8)),
    serve.
