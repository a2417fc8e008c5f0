import { bootChangeIn, loginsIn, mediaRequestIn, resetTypeIn } from './requests';

test.each([
  [resetTypeIn, undefined, 'must be a JSON object'],
  [resetTypeIn, {}, 'ResetType is required'],
  [resetTypeIn, { ResetType: 'Off' }, 'ResetType must be one of On, '],
  [bootChangeIn, { AssetTag: 'x' }, 'AssetTag cannot be set'],
  [bootChangeIn, { Boot: { BootSourceOverrideTarget: 'Usb' } }, 'must be one of None, Hdd, Pxe, Cd'],
  [bootChangeIn, { Boot: { BootSourceOverrideMode: 'uefi' } }, 'must be one of UEFI, Legacy'],
  [mediaRequestIn, { Image: 5 }, 'Image must be a string'],
  [mediaRequestIn, { Image: 'http://a/b', WriteProtected: false }, 'WriteProtected must be one of true'],
])('%p refuses %j', (read, body, message) => {
  expect(() => read(body)).toThrow(
    expect.objectContaining({ status: 400, message: expect.stringContaining(message) }),
  );
});

test("an image's login becomes a header", () => {
  expect(mediaRequestIn({ Image: 'http://a/b', UserName: 'u', Password: 'p' })).toEqual({
    url: 'http://a/b',
    authorization: `Basic ${btoa('u:p')}`,
  });
});

test.each(['utf8', 'latin1'])('a password is understood in %s', (encoding) => {
  expect(loginsIn(`basic ${Buffer.from('a:pä:ß', encoding).toString('base64')}`)).toContain('a:pä:ß');
});

test.each([undefined, '', 'Bearer abc', 'Basic'])('the header %j has no login', (header) => {
  expect(loginsIn(header)).toEqual([]);
});
