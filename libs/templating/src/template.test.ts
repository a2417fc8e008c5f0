// What Go cannot judge: our errors, limits and deliberate differences. The rest is in tools/template-judge.
import { Budget, go, LIMITS, parseTemplate, TemplateError } from './index';

const data = () =>
  go.struct('Host', [
    go.field('Name', go.string('é')),
    go.field('Disk', go.pointer('Disk', go.struct('Disk', [go.field('Size', go.int(1))]))),
    go.hidden(go.field('Alias', go.string('other'))),
  ]);

const render = (source, budget?) => parseTemplate('net', source).render(data(), budget).toString();

describe('an error gives the template, line and column', () => {
  test.each([
    ['a\n  {{ .Nope }}', 'net:2:6: Host has no field Nope'],
    ['é {{ upper 1 }}', 'net:1:6: upper: argument 1 must be string, not int'],
    ['{{ print\n  (div 1 0) }}', 'net:2:4: div: division by zero'],
    ['\n\n{{ toYaml . }}', 'net:3:4: function "toYaml" is not defined'],
    ['{{ range .Name }}{{ end }}', 'net:1:4: cannot range over string'],
    ['x\n{{ if 1 }}\n', 'net:2:4: this block is never closed with {{ end }}'],
    ['{{ 1 }} {{ 2', 'net:1:9: this action is never closed with }}'],
    ['{{ $a }}', 'net:1:4: $a is not declared'],
    ['{{ "a\\qb" }}', 'net:1:4: \\q is not a valid escape'],
    ['{{ trunc 1 }}', 'net:1:4: trunc takes 2 argument(s), not 1'],
    ['{{ define "t" }}\n{{ fail "né" }}{{ end }}{{ template "t" }}', 'net:2:4: fail: né'],
  ])('%j', (source, message) => {
    expect(() => render(source)).toThrow(TemplateError);
    expect(() => render(source)).toThrow(new Error(message));
  });
});

describe('a template reaches only its data', () => {
  test.each(['env', 'expandenv', 'getHostByName', 'now', 'date', 'randAlpha', 'uuidv4', 'genPrivateKey'])(
    '%s is refused by name, even where it would not run',
    (name) => {
      expect(() => parseTemplate('net', `{{ if false }}{{ ${name} "X" }}{{ end }}`)).toThrow(
        `function "${name}" is not available`,
      );
    },
  );

  test.each([
    '.constructor',
    '.__proto__',
    '.fields',
    '.Name.length',
    '(list 1).items',
    '(len "a").value',
    'valueOf',
  ])('%s finds nothing of JavaScript', (path) =>
    expect(() => render(`{{ ${path} }}`)).toThrow(/has no field|is not defined/),
  );

  test('a key called __proto__ changes no prototype', () => {
    expect(render('{{ merge (dict) (dict "__proto__" (dict "polluted" 1)) | toJson }}')).toBe(
      '{"__proto__":{"polluted":1}}',
    );
    expect({}.polluted).toBeUndefined();
  });
});

describe('limits', () => {
  const STEPS = `more than ${LIMITS.steps} steps`;
  const doubling = (start, step) => `{{ $x := ${start} }}{{ range 60 }}{{ $x = ${step} }}{{ end }}`;
  const long = '(repeat 100000 "a")';

  test.each([
    ['an endless loop', '{{ range 9223372036854775807 }}{{ end }}', STEPS],
    ['a huge list', '{{ until 9223372036854775807 }}', STEPS],
    ['a huge string', '{{ repeat 9223372036854775807 "a" }}', STEPS],
    ['a huge indent', '{{ indent 100000 (repeat 100000 "\\n") }}', STEPS],
    ['a huge replacement', `{{ replace "" ${long} ${long} }}`, STEPS],
    ['a huge separator', `{{ join ${long} (until 50000) }}`, STEPS],
    ['a huge line break', `{{ wrapWith 1 ${long} ${long} }}`, STEPS],
    ['a huge width', '{{ printf "%9999999d" (until 1000) }}', STEPS],
    ['a string that doubles', doubling('"a"', 'print $x $x'), STEPS],
    ['a list that doubles', doubling('list 1', 'concat $x $x'), STEPS],
    ['escapes that double', doubling('"\\\\"', 'quote $x'), STEPS],
    ...['print', 'toJson', 'deepCopy'].map((name) => [
      `${name} of a tree that doubles`,
      `${doubling('1', 'list $x $x')}{{ ${name} $x }}`,
      STEPS,
    ]),
    ['comparing all with all', '{{ uniq (until 50000) }}', STEPS],
    ['a quadratic search', `{{ contains (print ${long} "b" ${long}) (repeat 400000 "a") }}`, STEPS],
    [
      'calls that fan out',
      `{{ define "t" }}{{ if . }}${'{{ template "t" sub . 1 }}'.repeat(2)}{{ end }}{{ end }}{{ template "t" 40 }}`,
      STEPS,
    ],
    ['a pattern that rereads its text', `{{ regexFindAll "a*b|a" ${long} -1 }}`, STEPS],
    ['a pattern that compiles to much', '{{ regexMatch (repeat 140 "a{1000}") "a" }}', STEPS],
    ['a pattern that is slow to fold', '{{ regexMatch (repeat 40 `(?i)[B-\\x{1E942}]`) "a" }}', STEPS],
    ...['{{ $NAME := 1 }}', '{{ (dict).NAME }}', '{{ block "NAME" 1 }}{{ end }}'].map((source) => [
      `a long name in ${source}`,
      source.replace('NAME', 'a'.repeat(1001)),
      'this name is longer than 1000 bytes',
    ]),
    ['a long pattern', '{{ regexMatch (repeat 1001 "a") "a" }}', 'longer than 1000 bytes'],
    [
      'too much output',
      '{{ range 3000 }}{{ repeat 100 "a" }}{{ end }}',
      'the output is longer than 262144 bytes',
    ],
    ['too much source', 'a'.repeat(LIMITS.sourceBytes + 1), 'the template is longer than 262144 bytes'],
    [
      'endless recursion',
      '{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}',
      'nested more than 100 deep',
    ],
    ['deep parentheses', `{{ ${'('.repeat(50_000)} }}`, 'nested more than 100 deep'],
    ['deep blocks', '{{ if 1 }}'.repeat(20_000), 'nested more than 100 deep'],
    ...['$d', 'toJson $d', 'deepCopy $d', 'merge $d $d'].map((use) => [
      `${use} of a dict that holds itself`,
      `{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ ${use} }}`,
      'nested more than 100 deep',
    ]),
  ])('%s is refused', (_, source, reason) => {
    expect(() => render(source)).toThrow(reason);
  });

  test('a pattern that would backtrack for ever just fails to match', () => {
    expect(render('{{ regexMatch "^(a+)+$" (print (repeat 5000 "a") "b") }}')).toBe('false');
  });

  test('each render has its own steps, unless they share a budget', () => {
    const source = '{{ range 1000 }}{{ end }}ok';
    const shared = new Budget(1500, 'all hosts');
    expect(render(source, shared)).toBe('ok');
    expect(() => render(source, shared)).toThrow('more than 1500 steps are needed for all hosts');
    expect(render(source)).toBe('ok');
  });
});

describe('differences from Go', () => {
  test.each([
    ['{{ keys (dict "b" 1 "a" 2) }} {{ values (dict "b" 1 "a" 2) }}', '[a b] [2 1]'],
    ['{{ . }}', '{é &{1}}'],
  ])('%s is the same every time', (source, output) => expect(render(source)).toBe(output));

  test.each([
    ['{{ 1i }}', 'complex numbers are not supported'],
    ['{{ printf "%p" .Disk }}', '%p is not supported'],
    ['{{ printf "%x" 1.5 }}', '%x of a float is not supported'],
    ['{{ slice (append (list 1 2) 3) 0 4 }}', 'out of range'],
    ['{{ regexFind "(?P<n>a)(?P<n>b)" "ab" }}', 'duplicate capture group name'],
  ])('%s is refused', (source, reason) => expect(() => render(source)).toThrow(reason));
});

test('a hidden field is reached by name only', () => {
  expect(render('{{ .Alias }} {{ toJson . }}')).toBe('other {"Name":"é","Disk":{"Size":1}}');
});

test('the reason of an error is redacted before it is cut short', () => {
  const text = `{{ fail "${'x'.repeat(265)}a-very-long-secret-that-crosses-the-limit" }}`;
  const redact = (reason) => reason.replace('a-very-long-secret-that-crosses-the-limit', '!');
  expect(() => parseTemplate('t', text).render(null)).toThrow(/xa-very.*\.\.\.$/);
  expect(() => parseTemplate('t', text, redact).render(null)).toThrow(/x!$/);
});
