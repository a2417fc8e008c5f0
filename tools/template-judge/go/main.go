// Renders templates with Go's own text/template and sprig 2.22, as the judge of libs/templating.
// It reads a JSON list of cases from stdin, and writes a list of verdicts to stdout.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"text/template"

	"github.com/Masterminds/sprig"
)

type testCase struct {
	Template string
	// At most one of these. With neither, the template gets the sample.
	Baseline *baselineHost
	Current  *currentHost
}

type verdict struct {
	Output []byte `json:"output"`
	Error  string `json:"error,omitempty"`
}

func (c testCase) data() any {
	switch {
	case c.Baseline != nil:
		return *c.Baseline
	case c.Current != nil:
		return *c.Current
	default:
		return newSample()
	}
}

func judge(c testCase) (result verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			result = verdict{Error: fmt.Sprint("panic: ", cause)}
		}
	}()
	var output bytes.Buffer
	parsed, err := template.New("main").Funcs(sprig.TxtFuncMap()).Parse(c.Template)
	if err == nil {
		err = parsed.Execute(&output, c.data())
	}
	if err != nil {
		return verdict{Error: err.Error()}
	}
	return verdict{Output: output.Bytes()}
}

func main() {
	var cases []testCase
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal("cannot read the cases: ", err)
	}
	verdicts := make([]verdict, len(cases))
	for index, c := range cases {
		verdicts[index] = judge(c)
	}
	if err := json.NewEncoder(os.Stdout).Encode(verdicts); err != nil {
		log.Fatal("cannot write the verdicts: ", err)
	}
}
