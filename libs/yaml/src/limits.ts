import { type ErrorCode, YAMLParseError } from 'yaml';

export const MAX_DEPTH = 100;
/** 8 MiB of manifests have fewer of both. An item of a list or a map takes about 1 KiB while it is parsed. */
export const MAX_ITEMS = 600_000;
export const MAX_TOKENS = 3_000_000;
/** In one document. The library searches all of them for each alias. */
export const MAX_ANCHORS_AND_ALIASES = 10_000;
export const MAX_FOLLOWED_ALIASES = 25_000;

export const TOO_LARGE: ErrorCode = 'RESOURCE_EXHAUSTION';

export const pastLimit = (offset: number, message: string): YAMLParseError =>
  new YAMLParseError([offset, offset + 1], TOO_LARGE, message);

export const tooDeep = (offset: number): YAMLParseError =>
  pastLimit(offset, `it is nested more than ${MAX_DEPTH} deep`);
