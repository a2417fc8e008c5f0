import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { condaTool } from '@plinth/lab';
import { parsers } from 'prettier/plugins/markdown';

/** The code blocks of a page in one language: all of them, or those under a heading. */
export function blocksOf(page, language, heading) {
  let current;
  const blocks = parsers.markdown.parse(readFileSync(page, 'utf8'), {}).children.flatMap((node) => {
    if (node.type === 'heading') current = node.children[0].value;
    return node.type === 'code' && node.lang === language && current === (heading ?? current)
      ? node.value
      : [];
  });
  expect(blocks).not.toEqual([]);
  return blocks;
}

/**
 * A user's terminal in `cwd`, with kubectl, helm and `programs`, which are shell scripts by name. The function that it
 * gives runs a script and resolves to its output, or rejects at the first command that fails.
 */
export async function openTerminal(lab, { cwd, variables, programs = {} }) {
  const bin = join(lab.folder, 'bin');
  mkdirSync(bin);
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const path = [bin, dirname(lab.binaries('kubectl')), dirname(await condaTool('helm')), process.env.PATH];
  const env = {
    PATH: path.join(':'),
    HOME: lab.folder,
    KUBECONFIG: lab.controlPlane.kubeconfig,
    ...variables,
  };
  return async (script, more) => {
    const shell = spawn(
      'bash',
      ['-euo', 'pipefail', '-c', `trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n${script}`],
      {
        cwd,
        env: { ...env, ...more },
        stdio: ['ignore', 'pipe', 'pipe'],
      },
    );
    let output = '';
    for (const stream of [shell.stdout, shell.stderr]) stream.on('data', (chunk) => (output += chunk));
    const [status] = await once(shell, 'close');
    if (status === 0) return output;
    const state = await lab.kubectl(['get', '-A', 'keystoneapi,placementapi,pods']).catch(String);
    throw new Error(`the commands ended with ${status}:\n${output}\n${state}`);
  };
}
