import { addressFault } from './address';

test('an image comes from no loopback, link-local or unspecified address', () => {
  const refused = ['127.8.0.1', '::1', '::ffff:7f00:1', '0.0.0.0', '::', '169.254.0.1', 'fe80::1'];
  expect([...refused, '10.0.0.1', 'fd00::1'].filter(addressFault)).toEqual(refused);
});
