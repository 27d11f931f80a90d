package script

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Redis has no require, and runs a script's top level on every call. So a Lua file
// names what it needs from others, as in
//
//	local read, write = import 'redis'
//
// and Link puts those declarations before it, with the ones that they use and no more.
// A module is a file in lua/lib, of the pattern or else of this package. It has imports,
// then local declarations, then a table of the names that it exports: return {read, write}.
//
// A script may also import inside a function, for a case that is rare. What that adds is
// then declared there, and costs nothing until the case comes.

//go:embed lua
var sharedFiles embed.FS

var shared = Lua(sharedFiles)

// Lua returns a function that links the script lua/<name>.lua of fsys. It panics on a
// fault in the files, as scripts are linked when the program starts.
func Lua(fsys fs.FS) func(name string) string {
	l := &linker{fsys: fsys, modules: map[string]*module{}}
	return func(name string) string { return l.link(l.read(name)) }
}

// Link is Lua for one script, which imports only from this package's modules.
func Link(source string) string {
	return (&linker{fsys: sharedFiles, modules: map[string]*module{}}).link(source)
}

type linker struct {
	fsys    fs.FS
	modules map[string]*module
}

type module struct {
	scope   map[string]*declaration
	exports []string
}

// A declaration is a top-level local statement.
type declaration struct {
	names []string
	code  string
	uses  []*declaration
}

var (
	comment      = regexp.MustCompile(`(?m)^\s*--.*\n`)
	importLine   = regexp.MustCompile(`(?m)^local ([\w, ]+) = import '(\w+)'\n`)
	innerImports = regexp.MustCompile(`(?m)(^ +local [\w, ]+ = import '\w+'\n)+`)
	indentation  = regexp.MustCompile(`(?m)^ +`)
	statement    = regexp.MustCompile(`(?m)^(local|return) `)
	declared     = regexp.MustCompile(`^local (?:function (\w+)|([\w, ]*\w))`)
	word         = regexp.MustCompile(`\w+`)
	stringField  = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\.\.|[.:]\w+`)
)

func (l *linker) read(name string) string {
	text, err := fs.ReadFile(l.fsys, "lua/"+name+".lua")
	if err != nil {
		if text, err = fs.ReadFile(sharedFiles, "lua/"+name+".lua"); err != nil {
			panic(err)
		}
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// link returns a script after the declarations that it needs.
func (l *linker) link(source string) string {
	scope, body := l.imports(source)
	emitted := map[string]*declaration{}
	top := emit(used(body, scope), emitted)
	return top + innerImports.ReplaceAllStringFunc(body, func(lines string) string {
		scope, _ := l.imports(indentation.ReplaceAllString(lines, ""))
		return emit(used(lines, scope), maps.Clone(emitted))
	})
}

// emit returns the code of declarations, each after those that it uses, but for
// those that have been emitted already.
func emit(declarations []*declaration, emitted map[string]*declaration) (code string) {
	for _, d := range declarations {
		if emitted[d.names[0]] == d {
			continue
		}
		code += emit(d.uses, emitted) + d.code
		for _, name := range d.names {
			if emitted[name] != nil {
				panic(fmt.Sprintf("two Lua modules of one script declare %s", name))
			}
			emitted[name] = d
		}
	}
	return code
}

// imports returns what a file imports, by name, and the rest of its code.
func (l *linker) imports(source string) (map[string]*declaration, string) {
	scope := map[string]*declaration{}
	for _, line := range importLine.FindAllStringSubmatch(source, -1) {
		m := l.module(line[2])
		for _, name := range word.FindAllString(line[1], -1) {
			if !slices.Contains(m.exports, name) {
				panic(fmt.Sprintf("the Lua module %s does not export %s", line[2], name))
			}
			scope[name] = m.scope[name]
		}
	}
	return scope, comment.ReplaceAllString(importLine.ReplaceAllString(source, ""), "")
}

func (l *linker) module(name string) *module {
	if m := l.modules[name]; m != nil {
		return m
	}
	scope, body := l.imports(l.read("lib/" + name))
	m := &module{scope: scope}
	starts := append(statement.FindAllStringIndex(body, -1), []int{len(body)})
	for i := range len(starts) - 1 {
		code := body[starts[i][0]:starts[i+1][0]]
		head := declared.FindStringSubmatch(code)
		if head == nil {
			m.exports = word.FindAllString(code, -1)
			break
		}
		d := &declaration{names: word.FindAllString(head[1]+head[2], -1), code: code, uses: used(code[len(head[0]):], scope)}
		for _, name := range d.names {
			scope[name] = d
		}
	}
	l.modules[name] = m
	return m
}

// used returns the declarations that code names, outside strings and field names.
func used(code string, scope map[string]*declaration) (uses []*declaration) {
	for _, name := range word.FindAllString(stringField.ReplaceAllString(code, " "), -1) {
		if d := scope[name]; d != nil && !slices.Contains(uses, d) {
			uses = append(uses, d)
		}
	}
	return uses
}
