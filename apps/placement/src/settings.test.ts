import { settingsFrom } from './settings';

test.each([
  [
    { 'control-plane-mode': 'alone' },
    '--control-plane-mode must be one of standalone, shared, off, not "alone"',
  ],
  [{ 'public-domain': 'https://example.org' }, '--public-domain must be a domain name'],
  [{ gateway: 'edge/public' }, '--gateway needs --public-domain'],
  [{ gateway: 'public', 'public-domain': 'example.org' }, '--gateway must be namespace/name, not "public"'],
])('%j is refused', (flags, message) => {
  expect(() => settingsFrom(new Map(Object.entries(flags)))).toThrow(message);
});
