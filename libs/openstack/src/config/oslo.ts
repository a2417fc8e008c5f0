export type Sections = Readonly<
  Record<string, Readonly<Record<string, string | number | boolean | undefined>>>
>;

/** Line breaks, and `\$`, which the parser takes for an escaped dollar sign however it is written. */
export const NOT_IN_OSLO_VALUE = /[\0\n\r\v\f\x85\u2028\u2029]|\\\$/;

function formatValue(option: string, value: string): string {
  if (NOT_IN_OSLO_VALUE.test(value))
    throw new Error(`the value of ${option} has a line break or \\$, which oslo.config cannot carry`);
  // The parser strips spaces and one pair of quotes, and then expands `$name`.
  const escaped = value.replaceAll('$', '$$$$');
  return /^[\s"']|\s$/.test(value) ? `"${escaped}"` : escaped;
}

/** Later options win. Sections and options keep the order in which they first appear. */
export function mergeSections(...all: readonly Sections[]): Sections {
  const merged: Record<string, Sections[string]> = {};
  for (const [name, options] of all.flatMap((sections) => Object.entries(sections)))
    merged[name] = { ...merged[name], ...options };
  return merged;
}

/** An oslo.config file. Options without a value, and sections without options, are left out. */
export function toOsloConfig(sections: Sections): string {
  return Object.entries(sections)
    .flatMap(([section, options]) => {
      const lines = Object.entries(options).flatMap(([option, value]) =>
        value === undefined ? [] : `${option}=${formatValue(option, String(value))}`,
      );
      return lines.length > 0 ? `[${section}]\n${lines.join('\n')}\n` : [];
    })
    .join('\n');
}

/** The value that oslo.config would read for an option: the last one. Section names ignore case. */
export function readOsloOption(text: string, section: string, option: string): string | undefined {
  let current: string | undefined = undefined;
  let found: string | undefined = undefined;
  for (const line of text.split(/\r?\n/)) {
    current = /^\[(.*)\]\s*$/.exec(line)?.[1] ?? current;
    const [, name, value] = /^([^\s#;=:][^=:]*)[=:](.*)$/.exec(line) ?? [];
    if (current?.toLowerCase() === section.toLowerCase() && name?.trim() === option)
      found = value?.trim().replace(/^(["'])(.*)\1$/, '$2');
  }
  return found;
}

/** Every value in a file, and every line that continues one. */
export const osloValuesIn = (text: string): string[] =>
  text.split(/\r\n?|\n/).flatMap((line) => {
    const [, value = ''] = /^(?:[^\s#;[=:][^=:]*[=:]|\s)(.*)$/.exec(line) ?? [];
    return value.trim().replace(/^(["'])(.*)\1$/, '$2') || [];
  });

function faultOfLine(line: string, { hasSection, hasOption }: Record<'hasSection' | 'hasOption', boolean>) {
  if (/^[ \t]/.test(line))
    return hasOption ? undefined : 'is indented, but follows no option whose value it could continue';
  if (line.startsWith('['))
    return /^\[.+\]$/.test(line) ? undefined : 'is no section, which is a name in brackets';
  if (line === '' || /^[#;]/.test(line)) return undefined;
  if (!/^[^=:]+[=:]/.test(line)) return 'is no option, which is a name, an equals sign and a value';
  return hasSection ? undefined : 'has an option before the first section';
}

/** The first line that oslo.config's parser refuses. The fault does not quote it, as it may hold a secret. */
export function osloSyntaxFault(text: string): { line: number; fault: string } | undefined {
  const before = { hasSection: false, hasOption: false };
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trimEnd();
    const fault = faultOfLine(line, before);
    if (fault) return { line: index + 1, fault };
    before.hasSection ||= line.startsWith('[');
    before.hasOption = /^[^#;[]/.test(line);
  }
  return undefined;
}
