import { objectHash } from './object-hash';

test("a digest is the one that the Go operators' library gives", () => {
  expect(objectHash({ a: 'a' })).toBe(
    'n548h65h79hffh74h59hf7h9ch8h65bh56fh665h66h98h575hdh74h58hbfh5c9h65dh655hbch55dh699hf5h689h695h5c7h5c7h5bbh5ffq',
  );
});
