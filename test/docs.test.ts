import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parsers } from 'prettier/plugins/markdown';

const PAGES = [
  ...readdirSync('.'),
  ...readdirSync('docs', { recursive: true }).map((file) => join('docs', file)),
].filter((file) => file.endsWith('.md'));

const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const nodesIn = (markdown, ...types) =>
  descendants(parsers.markdown.parse(markdown, {})).filter(({ type }) => types.includes(type));
const read = (file) => readFileSync(file, 'utf8');

/** The anchor that GitHub gives to a heading. */
const anchorOf = (heading) =>
  descendants(heading)
    .map(({ value = '' }) => value)
    .join('')
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

const anchors = new Map(PAGES.map((page) => [page, nodesIn(read(page), 'heading').map(anchorOf)]));

function resolves(page, url) {
  const [path, anchor] = url.split('#');
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(target)) return false;
  return anchor === undefined || anchors.get(target)?.includes(anchor);
}

const brokenLinks = (page, markdown) =>
  nodesIn(markdown, 'link', 'image', 'definition')
    .map(({ url }) => url)
    .filter((url) => !URL.canParse(url) && !resolves(page, url));

/** What `plinth validate` says of a file with this text. */
function problemsIn(input) {
  const args = ['dist/tools/cli/main.js', 'validate', '-f', '-', '-o', 'json'];
  const { stdout, stderr } = spawnSync(process.execPath, args, { input, encoding: 'utf8' });
  expect(stderr).toBe('');
  return JSON.parse(stdout).problems.map(({ message }) => message);
}

const BLOCKS = PAGES.flatMap((page) =>
  nodesIn(read(page), 'code')
    .filter(({ lang }) => /^ya?ml\b/.test(lang ?? ''))
    .map(({ value, meta, position }) => ({
      place: `${page}:${position.start.line}`,
      text: `${value}\n`,
      file: /title="(.+)"/.exec(meta ?? '')?.[1],
    })),
);

test.each(BLOCKS)('the manifest at $place is valid', ({ text }) => {
  expect(problemsIn(text)).toEqual([]);
});

test.each(BLOCKS.filter(({ file }) => file))('the manifest at $place equals $file', ({ text, file }) => {
  expect(text).toBe(read(file));
});

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  expect(brokenLinks(page, read(page))).toEqual([]);
});

test('a misspelt field and overlapping subnets are noticed', () => {
  const example = read('deploy/examples/netconfig/networks.yaml');
  expect(problemsIn(example.replace('vlan:', 'vlna:'))).toEqual([
    expect.stringContaining('did you mean vlan'),
  ]);
  expect(problemsIn(example.replaceAll('198.51.100.', '192.0.2.'))).toEqual([
    expect.stringContaining('overlap'),
  ]);
});

test('a missing file and a missing anchor are noticed', () => {
  const markdown = '[a](absent.md) [b](concepts.md#absent) [c](#absent) [d](concepts.md#glossary)';
  expect(brokenLinks('docs/tutorial.md', markdown)).toEqual(['absent.md', 'concepts.md#absent', '#absent']);
});
