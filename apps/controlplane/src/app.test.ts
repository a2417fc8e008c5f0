import { controlplane } from './app';

test.each([
  ['host-namespace', 'Not_A_Name'],
  ['default-release', 'ussuri'],
])('--%s refuses %s', (flag, value) => {
  expect(() => controlplane.assemble(new Map([[flag, value]]))).toThrow(
    new RegExp(`^--${flag} must be .*"${value}"`),
  );
});
