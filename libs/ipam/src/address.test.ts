import { isIP } from 'node:net';
import fc from 'fast-check';
import { addressKey, formatAddress, parseAddress } from './address';
import { formatCidr, netmask, overlaps, parseCidr, unusableAddresses } from './range';

test.each([
  '',
  '010.0.0.1',
  '10.1',
  '0x0a.0.0.1',
  '10.0.0.256',
  '10.0.0.1 ',
  '10.0.0.1\n',
  '10.0.0.1/24',
  '167772161',
  'fe80::1%eth0',
  '::ffff:10.0.0.1',
  '::ffff:a00:1',
  '64:ff9b::010.0.0.1',
  '00000::1',
  '1::2::3',
  '1:2:3:4:5:6:7::8',
])('%j is not an address', (text) => {
  expect(parseAddress(text)).toBeUndefined();
});

test.each([
  ['10.0.0.1', '10.0.0.1'],
  ['2001:DB8:0:0:0:0:0:0010', '2001:db8::10'],
  ['2001:db8:0:1:1:1:1:1', '2001:db8:0:1:1:1:1:1'],
  ['64:ff9b::10.0.0.1', '64:ff9b::a00:1'],
  ['::1.2.3.4', '::102:304'],
  ['::', '::'],
])('%s is written %s', (text, canonical) => {
  expect(formatAddress(parseAddress(text))).toBe(canonical);
});

test('all 128 bits survive formatting and parsing', () => {
  fc.assert(
    fc.property(fc.bigInt(1n << 48n, (1n << 128n) - 1n), (value) => {
      expect(parseAddress(formatAddress({ family: 6, value }))).toEqual({ family: 6, value });
    }),
  );
});

test("what counts as an address agrees with Node's own parser", () => {
  const piece = fc.constantFrom(
    '0',
    '1',
    '01',
    'ab',
    '255',
    '256',
    'fffe',
    '12345',
    ':',
    ':',
    '::',
    '.',
    '1.2.3.4',
    '1:2:3:',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 9 }), (pieces) => {
      const text = pieces.join('');
      expect(parseAddress(text)?.family ?? 0).toBe(isIP(text));
    }),
    { numRuns: 20_000 },
  );
});

test('the same number in two families is two addresses', () => {
  expect(addressKey(parseAddress('0.0.0.1'))).not.toBe(addressKey(parseAddress('::1')));
  expect(overlaps(parseCidr('0.0.0.0/0'), parseCidr('::/0'))).toBe(false);
});

test.each([
  '10.0.0.0',
  '10.0.0.0/33',
  '10.0.0.0/024',
  '10.0.0.0/',
  '010.0.0.0/8',
  'fd00::/129',
  '10.0.0.0/8/8',
])('%j is not a CIDR', (text) => expect(parseCidr(text)).toBeUndefined());

test.each([
  ['192.168.2.0/20', '192.168.0.0/20', '255.255.240.0', ['192.168.0.0', '192.168.15.255']],
  ['10.0.0.2/31', '10.0.0.2/31', '255.255.255.254', []],
  ['FD00::1/64', 'fd00::/64', 'ffff:ffff:ffff:ffff::', ['fd00::']],
  ['fd00::41/122', 'fd00::40/122', 'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffc0', ['fd00::40']],
  ['fd00::2/127', 'fd00::2/127', 'ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffe', []],
])('%s is the network %s with mask %s', (text, canonical, mask, unusable) => {
  const cidr = parseCidr(text);
  expect(formatCidr(cidr)).toBe(canonical);
  expect(formatAddress(netmask(cidr))).toBe(mask);
  expect(unusableAddresses(cidr).map(formatAddress)).toEqual(unusable);
});
