/* A parser of a small query language, for AFL++ to fuzz. It reads standard input, and its exit
 * status is 0 if that is valid. query.grammar describes the language. */
#include <ctype.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_INPUT = 4096,
    DEEPEST = 50
};

typedef enum {
    END,
    KEYWORD,
    NAME,
    NUMBER,
    STRING,
    SIGN
} token_kind;

static const char *const keywords[] = {
    "select", "distinct", "from", "join",    "left",   "on",   "where",  "group",  "order",
    "by",     "desc",     "as",   "limit",   "insert", "into", "values", "update", "set",
    "delete", "and",      "or",   "not",     "in",     "is",   "null",   "case",   "when",
    "then",   "else",     "end",  "between", "union",  NULL};

static const char *at, *text;
static size_t size;
static token_kind kind;
static int depth;
static jmp_buf failure;

static _Noreturn void fail(void) {
    longjmp(failure, 1);
}

static bool reads(const char *word) {
    return strlen(word) == size && memcmp(text, word, size) == 0;
}

static token_kind scan(void) {
    if (!*at)
        return END;
    if (islower((unsigned char)*at)) {
        at += strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_");
        return NAME;
    }
    if (isdigit((unsigned char)*at)) {
        at += strspn(at, "0123456789");
        if (islower((unsigned char)*at))
            fail();
        return NUMBER;
    }
    if (*at == '\'') {
        at += 1 + strcspn(at + 1, "'");
        if (*at++ != '\'')
            fail();
        return STRING;
    }
    at += 1 + ((*at == '<' || *at == '>') && at[1] == '=');
    return SIGN;
}

static void advance(void) {
    text = at += strspn(at, " \n");
    kind = scan();
    size = (size_t)(at - text);
    for (const char *const *word = keywords; *word && kind == NAME; word++)
        if (reads(*word))
            kind = KEYWORD;
}

/* These are macros, so that each use is an edge of its own, as in a parser with actions. */
#define TAKES(word) (kind != STRING && reads(word) && (advance(), true))
#define NEEDS(word) (TAKES(word) ? (void)0 : fail())
#define NEEDS_KIND(wanted) (kind == (wanted) ? advance() : fail())

static void expression(void);
static void query(void);

static void expressions(void) {
    do
        expression();
    while (TAKES(","));
}

static void cases(void) {
    NEEDS("when");
    do {
        expression();
        NEEDS("then");
        expression();
    } while (TAKES("when"));
    if (TAKES("else"))
        expression();
    NEEDS("end");
}

static void bracketed(bool is_list) {
    if (reads("select"))
        query();
    else if (is_list)
        expressions();
    else
        expression();
    NEEDS(")");
}

static void operand(void) {
    while (TAKES("-"))
        continue;
    if (kind == NUMBER || kind == STRING || reads("null")) {
        advance();
    } else if (TAKES("case")) {
        cases();
    } else if (TAKES("(")) {
        bracketed(false);
    } else {
        NEEDS_KIND(NAME);
        if (TAKES(".")) {
            NEEDS_KIND(NAME);
        } else if (TAKES("(")) {
            if (!TAKES("*"))
                expressions();
            NEEDS(")");
        }
    }
}

static void sum(void) {
    do
        operand();
    while (TAKES("+") || TAKES("-") || TAKES("*") || TAKES("/"));
}

static void condition(void) {
    while (TAKES("not"))
        continue;
    sum();
    if (TAKES("=") || TAKES("<") || TAKES(">") || TAKES("<=") || TAKES(">=")) {
        sum();
    } else if (TAKES("is")) {
        (void)TAKES("not");
        NEEDS("null");
    } else if (TAKES("in")) {
        NEEDS("(");
        bracketed(true);
    } else if (TAKES("between")) {
        sum();
        NEEDS("and");
        sum();
    }
}

static void expression(void) {
    if (++depth > DEEPEST)
        fail();
    do
        condition();
    while (TAKES("and") || TAKES("or"));
    depth--;
}

static void source(void) {
    NEEDS_KIND(NAME);
    if (TAKES("as"))
        NEEDS_KIND(NAME);
}

static void sources(void) {
    source();
    while (TAKES("left") ? (NEEDS("join"), true) : TAKES("join")) {
        source();
        NEEDS("on");
        expression();
    }
}

static void filter(void) {
    if (TAKES("where"))
        expression();
}

static void query(void) {
    do {
        NEEDS("select");
        (void)TAKES("distinct");
        if (!TAKES("*"))
            expressions();
        if (TAKES("from"))
            sources();
        filter();
        if (TAKES("group")) {
            NEEDS("by");
            expressions();
        }
    } while (TAKES("union"));
    if (TAKES("order")) {
        NEEDS("by");
        expression();
        (void)TAKES("desc");
    }
    if (TAKES("limit"))
        NEEDS_KIND(NUMBER);
}

static void statement(void) {
    if (TAKES("insert")) {
        NEEDS("into");
        NEEDS_KIND(NAME);
        NEEDS("values");
        NEEDS("(");
        bracketed(true);
    } else if (TAKES("update")) {
        NEEDS_KIND(NAME);
        NEEDS("set");
        do {
            NEEDS_KIND(NAME);
            NEEDS("=");
            expression();
        } while (TAKES(","));
        filter();
    } else if (TAKES("delete")) {
        NEEDS("from");
        NEEDS_KIND(NAME);
        filter();
    } else {
        query();
    }
    NEEDS(";");
}

static bool is_valid(void) {
    static char input[LONGEST_INPUT + 1];
    ssize_t count = read(STDIN_FILENO, input, LONGEST_INPUT);
    input[count < 0 ? 0 : count] = '\0';
    at = input;
    depth = 0;
    if (setjmp(failure))
        return false;
    for (advance(); kind != END;)
        statement();
    return at == input + count;
}

int main(void) {
#ifdef __AFL_HAVE_MANUAL_CONTROL
    while (__AFL_LOOP(10000))
        is_valid();
    return 0;
#else
    return !is_valid();
#endif
}
