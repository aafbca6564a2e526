// An oracle server: Go's own parser.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	queries := json.NewDecoder(bufio.NewReader(os.Stdin))
	for text := ""; queries.Decode(&text) == nil; {
		_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
		if err == nil {
			fmt.Println(1)
		} else {
			fmt.Println(0)
		}
	}
}
