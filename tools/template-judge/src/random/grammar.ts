/**
 * The expressions of random templates, by the sort of value that they give. `<sort>` is one expression of that
 * sort, and `<sort*>` is up to three.
 *
 * The sorts keep clear of the differences that docs/templates.md lists, and of nothing else: no dict can come to hold
 * itself, `keys` and `values` are sorted, a pointer is never put inside another value, and counts stay small.
 */
export interface Sort {
  readonly leaves: readonly string[];
  /** Calls, and other sorts that are a part of this one. */
  readonly forms: readonly string[];
}

const lines = (text: string): string[] => text.trim().split(/\s*(?:\n| ; )\s*/);

const sort = (leaves: string, forms = ''): Sort => ({
  leaves: lines(leaves),
  forms: forms ? lines(forms) : [],
});

export const SORTS: ReadonlyMap<string, Sort> = new Map(
  Object.entries({
    any: sort(
      String.raw`nil ; $.Labels.none ; $.NoLabels.x.y ; $.Spare ; $.Base ; $.Nope ; $.NoDisk.SizeGB ; $.Name.Length`,
      `<text> ; <text> ; <int> ; <int64> ; <float> ; <bool> ; <list> ; <list> ; <dict> ; <dict> ; <stringMap>
       default <any> <any*> ; coalesce <any*> ; ternary <any> <any> <bool> ; and <any> <any*> ; or <any> <any*>
       first <list> ; last <list> ; index <list> <small> ; index <dict> <key> ; index <dict> <key> <key>
       index <text> <small> ; (<dict>).a ; (<dict>).a.b ; (<stringMap>).rack ; deepCopy <any>
       slice <list> <small> ; slice (list <any> <any*>) <small> <small>`,
    ),
    text: sort(
      String.raw`$.Name ; $.Blank ; $.Role ; $.Base.Role ; $.Labels.rack ; $.Labels.Z ; (index $.Ports 0).Name`,
      `<words> ; <words> ; <words> ; <key> ; <numeric> ; hello
       upper <text> ; lower <text> ; title <text> ; untitle <text> ; swapcase <text> ; camelcase <words>
       snakecase <words> ; kebabcase <words> ; trim <text> ; trimAll <part> <text> ; trimall <part> <text>
       trimPrefix <part> <text> ; trimSuffix <part> <text> ; trunc <small> <text> ; substr <small> <small> <text>
       abbrev <small> <text> ; abbrevboth <small> <small> <words> ; wrap <small> <text> ; wrapWith <small> <part> <text>
       nospace <text> ; initials <text> ; repeat <small> <part> ; replace <part> <part> <text> ; indent <small> <text>
       nindent <small> <text> ; plural <text> <text> <int> ; cat <any*> ; quote <any*> ; squote <any*> ; toString <any>
       join <part> <any> ; print <any*> ; println <any*> ; html <any*> ; js <any*> ; urlquery <any*>
       printf <format> <plain*> ; printf <format> <plain*> ; printf <floatFormat> <float> ; printf "%v %+v %#v" <any*>
       toJson <any> ; toPrettyJson <any> ; toJson <pointer> ; print <pointer> ; printf <format> <pointer>
       typeOf <any> ; kindOf <any> ; typeOf <pointer> ; kindOf <pointer> ; index <stringMap> <key>
       b64enc <text> ; b32enc <text> ; b64dec (b64enc <text>) ; b32dec (b32enc <text>) ; b64dec <encoded> ; b32dec <encoded>
       sha1sum <text> ; sha256sum <text> ; adler32sum <text> ; base <path> ; dir <path> ; clean <path> ; ext <path>
       regexFind <pattern> <text> ; regexReplaceAll <pattern> <text> <replacement>
       regexReplaceAllLiteral <pattern> <text> <replacement>`,
    ),
    /** Holds no float, so that any verb can be tried on it. */
    plain: sort(
      `nil ; $.Spare ; $.Ports ; $.Words ; $.Labels ; $.NoWords ; $.NoLabels ; (list 1 nil "é") ; (index "hé" 1)`,
      `<words> ; <key> ; <small> ; <small> ; <wide> ; <bool> ; <int64>`,
    ),
    pointer: sort(`$.Disk ; $.NoDisk`),
    small: sort(
      `0 ; 1 ; 1 ; 2 ; 2 ; 3 ; 4 ; 5 ; 7 ; 9 ; 12 ; -1 ; 0x2 ; 0b11 ; 0o4 ; 010 ; +1 ; $.Count ; $.Zero`,
    ),
    wide: sort(
      String.raw`255 ; -42 ; 1_500 ; 65536 ; 'a' ; '\n' ; 'é' ; '\x7f' ; 0x1F600 ; 0xD800 ; 9223372036854775807 ; -9223372036854775808`,
    ),
    int: sort(
      `$.Disk.SizeGB ; $.Spare.SizeGB`,
      `<small> ; <small> ; <wide> ; len <list> ; len <text> ; len <any> ; int <any> ; atoi <numeric>`,
    ),
    int64: sort(
      `(int64 7)`,
      `add <number*> ; add1 <number> ; sub <number> <number> ; mul <number> <number*> ; div <number> <number>
       mod <number> <number> ; max <number> <number*> ; biggest <number> <number> ; min <number> <number*>
       int64 <any> ; toDecimal <number>`,
    ),
    float: sort(
      `1.5 ; -2.5 ; 0.5 ; 0.125 ; 3.0 ; .1 ; 1e3 ; 1e6 ; 123456.789 ; 1e21 ; 1e-5 ; 2.5e-7 ; 99.995 ; 0x1p-2 ; -0.0`,
      `float64 <number> ; floor <number> ; ceil <number> ; round <number> <small> ; round <float> <small> 0.3`,
    ),
    number: sort(`true ; nil`, `<int> ; <int> ; <int> ; <int64> ; <float> ; <numeric>`),
    numeric: sort(
      `"24" ; "-3" ; "+7" ; "007" ; "1.5" ; "1e2" ; "0x10" ; "1_0" ; " 5" ; "99999999999999999999" ; "inf" ; "NaN"`,
    ),
    bool: sort(
      `true ; false ; $.On ; $.Off`,
      `not <any> ; empty <any> ; empty <pointer> ; eq <any> <any> ; eq <int> <int64> <int*> ; eq <text> <text> ; ne <any> <any>
       eq <pointer> <pointer> ; lt <int> <int> ; le <text> <text> ; gt <float> <float> ; ge <number> <number> ; lt <any> <any>
       contains <part> <text> ; hasPrefix <part> <text> ; hasSuffix <part> <text> ; has <any> <list> ; has <small> <any>
       hasKey <dict> <key> ; deepEqual <any> <any> ; deepEqual <list> <list> ; regexMatch <pattern> <text> ; isAbs <path>
       typeIs "string" <any> ; typeIsLike "main.Disk" <pointer> ; kindIs "slice" <any>`,
    ),
    list: sort(
      `$.Words ; $.NoWords ; $.Ports ; list ; (list 1 "a" nil 1 0)`,
      `list <any*> ; list <small*> ; tuple <text*> ; append <list> <any> ; push <list> <any> ; prepend <list> <any>
       concat <list*> ; rest <list> ; initial <list> ; reverse <list> ; uniq <list> ; compact <list> ; without <list> <any*>
       until <small> ; untilStep <small> <small> <small> ; splitList <part> <text> ; toStrings <any>
       sortAlpha (concat <list>) ; sortAlpha <int> ; sortAlpha (keys <dict*>) ; sortAlpha (values <dict>) ; pluck <key> <dict*>
       regexFindAll <pattern> <text> <small> ; regexFindAll <pattern> <text> -1 ; regexSplit <pattern> <text> <small>
       regexSplit <pattern> <text> -1`,
    ),
    dict: sort(
      `dict ; (dict "a" 1 "b" "")`,
      `<freshDict> ; dict <key> <any> <key> <any> ; dict <any*> ; set <dict> <key> <fresh> ; unset <dict> <key>
       pick <dict> <key*> ; omit <dict> <key*> ; merge <freshDict> <freshDict*> ; mergeOverwrite <freshDict> <freshDict*>`,
    ),
    /** Shares nothing with a variable. */
    fresh: sort(`nil ; 0 ; "" ; list ; (list 1)`, `<small> ; <key> ; <freshDict>`),
    freshDict: sort(
      `dict ; (dict "a" (dict "b" 2))`,
      `dict <key> <fresh> ; dict <key> <fresh> <key> <fresh>`,
    ),
    stringMap: sort(
      `$.Labels ; $.NoLabels ; (index $.Ports 0).Options`,
      `split <part> <text> ; splitn <part> <small> <text>`,
    ),
    key: sort(`"a" ; "a" ; "a" ; "b" ; "b" ; "rack" ; "" ; "é" ; "constructor" ; "__proto__"`),
    part: sort(String.raw`"" ; " " ; "a" ; "e" ; "-" ; ", " ; "\n" ; "é" ; "aa" ; "no" ; "1"`),
    replacement: sort(
      '"" ; "-" ; "$1" ; "${1}x" ; "$1x" ; "[$0]" ; "$$" ; "$" ; "${n}" ; "$2$1" ; "${" ; "$01"',
    ),
  }),
);

/** Sorts that are string literals, put together from these pieces. */
export const PIECES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    words: [
      'a',
      'aa',
      'no',
      'node',
      'Eth',
      'HTTP',
      'Server',
      'X',
      '1',
      '20',
      ' ',
      ' ',
      ' ',
      '  ',
      '-',
      '_',
      '.',
      ', ',
      '/',
      '\n',
      '\t',
      '"',
      "'",
      '`',
      '\\',
      '<',
      '&',
      '=',
      '%',
      '+',
      '\0',
      '\x7f',
      'é',
      'Ü',
      'ß',
      'Σ',
      '日本',
      '😀',
      '\u00a0',
      '\u2028',
    ],
    path: ['/', '/', '/', '.', '..', 'a', 'etc', 'b.txt'],
    encoded: ['QQ', 'MFRG', 'A', 'aGk', 'ZZ7', '=', '=', '==', '====', '\n', '!'],
    pattern: [
      'a',
      'e',
      'n',
      '.',
      '\\d',
      '\\w+',
      '\\s',
      '[a-m]',
      '[^ ]',
      '[[:upper:]]',
      'é',
      '\\b',
      '^',
      '$',
      '*',
      '+',
      '?',
      '*?',
      '|',
      '{2}',
      '(.)',
      '(\\w)(\\w)?',
      '(?P<n>o|1)',
      '(?i)',
      '(?s)',
      '(?m)',
      '(',
      '\\1',
      '(?=a)',
    ],
  }),
);
