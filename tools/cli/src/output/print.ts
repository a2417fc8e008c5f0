import { styleText } from 'node:util';
import { stringify } from 'yaml';

export type Format = 'text' | 'json' | 'yaml' | 'csv';

const hasColour = () => process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';

export const paint = (style: 'red' | 'green' | 'yellow' | 'bold' | 'dim', text: string): string =>
  hasColour() ? styleText(style, text) : text;

/** Messages quote logs and users' text, which must not steer the terminal. */
export const printable = (text: string): string => text.replace(/\p{Cc}+/gu, ' ');

/** YAML 1.1 quotes words like `on`, which kubectl would read as booleans. */
export const toYaml = (documents: readonly unknown[]): string =>
  documents
    .map((document) => stringify(document, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }))
    .join('---\n');

/** Prints `data` as JSON or YAML, and otherwise what `asText` makes. */
export function print(format: Format, data: unknown, asText: () => readonly string[]): void {
  const text =
    format === 'json'
      ? `${JSON.stringify(data, null, 2)}\n`
      : format === 'yaml'
        ? toYaml([data])
        : `${asText().join('\n')}\n`;
  process.stdout.write(text);
}

/** Rows in columns, as kubectl prints them. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0]?.map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => printable(cell).padEnd(widths?.[column] ?? 0))
      .join('   ')
      .trimEnd(),
  );
}

export const count = (number: number, noun: string): string =>
  `${number} ${noun}${number === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;

/** Nothing, if there are no lines. */
export const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [paint('bold', title), ...lines.map((line) => `  ${line}`), ''] : [];
