import type { Bytes } from '../text/bytes';
import { type Functions, takes } from './signature';

function clean(path: Bytes): Bytes {
  const root = path.startsWith('/') ? '/' : '';
  const kept: Bytes[] = [];
  for (const segment of path.split('/')) {
    if (segment === '' || segment === '.') continue;
    if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (segment !== '..' || !root) kept.push(segment);
  }
  return root + kept.join('/') || '.';
}

export const paths: Functions = {
  base: takes.text.gives((path) => path.split('/').findLast(Boolean) ?? (path ? '/' : '.')),
  dir: takes.text.gives((path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  clean: takes.text.gives(clean),
  ext: takes.text.gives((path) => {
    const dot = path.lastIndexOf('.');
    return dot > path.lastIndexOf('/') ? path.slice(dot) : '';
  }),
  isAbs: takes.text.gives((path) => path.startsWith('/')),
};
