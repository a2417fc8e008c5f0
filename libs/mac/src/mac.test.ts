import fc from 'fast-check';
import { drawMac, macAbove, macsFrom, parseMac, parseMacPrefix } from '.';

test.each(['fa:16:3a:0a:bb:cc', 'FA:16:3A:0A:BB:CC', 'fa-16-3a-0a-bb-cc', 'fa16.3a0a.bbcc'])(
  '%s has one canonical form',
  (text) => {
    expect(parseMac(text)).toBe('fa:16:3a:0a:bb:cc');
  },
);

test.each([
  '',
  'fa:16:3a:a:bb:cc',
  'fa:16:3a-0a:bb:cc',
  'fa:16:3a:0a:bb',
  'fa:16:3a:0a:bb:cc:dd',
  'fa:16:3a:0a:bb:cg',
])('%j is no MAC address', (text) => expect(parseMac(text)).toBeUndefined());

test('a prefix is exactly three bytes', () => {
  expect(['FA:16:3A', 'fa:16', 'fa:16:3a:', 'fa:16:3a:00'].map(parseMacPrefix)).toEqual([
    'fa:16:3a',
    undefined,
    undefined,
    undefined,
  ]);
});

test('a draw is the first candidate that is not taken', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(7), { minLength: 1, maxLength: 20 }), fc.array(fc.nat(7)), (draws, taken) => {
      const mac = (byte) => `fa:16:3a:00:00:0${byte}`;
      let next = 0;
      const drawn = drawMac('fa:16:3a', new Set(taken.map(mac)), () =>
        Uint8Array.of(0, 0, draws[next++ % draws.length]),
      );
      expect(drawn).toBe(draws.filter((byte) => !taken.includes(byte)).map(mac)[0]);
    }),
  );
});

test('a sequence carries, skips what is taken and never turns multicast', () => {
  const [first, second] = macsFrom('02:00:00:00:00:ff', new Set(['02:00:00:00:01:00']));
  expect([first, second]).toEqual(['02:00:00:00:00:ff', '02:00:00:00:01:01']);
  expect([...macsFrom('02:ff:ff:ff:ff:ff', new Set())]).toEqual(['02:ff:ff:ff:ff:ff']);
});

test('counting upwards carries between bytes, but never into the first', () => {
  expect(macAbove('52:54:00:06:00:ff', 2)).toBe('52:54:00:06:01:01');
  expect(macAbove('02:ff:ff:ff:ff:fe', 1)).toBe('02:ff:ff:ff:ff:ff');
  expect(macAbove('02:ff:ff:ff:ff:ff', 1)).toBeUndefined();
});
