// Go's classes and case mappings, for one character.

export const isSpace = (char: string): boolean => /\p{White_Space}/u.test(char);

export const isPrintable = (char: string): boolean => /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(char);

/** Go maps one character to one, so `ß` has no upper case. */
const oneToOne = (char: string, mapped: string): string => (mapped.length === char.length ? mapped : char);

export const toUpper = (char: string): string => oneToOne(char, char.toUpperCase());

export const toLower = (char: string): string => (char === 'İ' ? 'i' : oneToOne(char, char.toLowerCase()));
