import { causeInLog, diagnose } from './diagnose';

const logged = (text) => `2026-01-01 10:00:00.123 7 ERROR keystone ${text}`;

test.each([
  [
    "a traceback, followed by Python's noise at exit",
    [
      logged('  raise'),
      logged('sqlalchemy.exc.OperationalError: denied'),
      logged('(Background)'),
      'Exception ignored in: x',
      'AttributeError: noise',
    ],
    'sqlalchemy.exc.OperationalError: denied',
  ],
  ['a last line that is only colour', [logged('no such table'), logged('\u001b[00m')], 'no such table'],
  [
    "Apache's log",
    ['[Thu Jan 01 10:00:00 2026] [ssl:emerg] [pid 1] AH02572: no certificate'],
    'AH02572: no certificate',
  ],
  [
    'a directive that Apache cannot read, which may hold a secret',
    ['AH00526: Syntax error on line 2 of /etc/a.conf:', "Invalid command 'client-pw-1', perhaps misspelled"],
    "Syntax error on line 2 of /etc/a.conf; the pod's log says more",
  ],
])('the cause in %s', (_name, lines, cause) => {
  expect(causeInLog(lines.join('\n'))).toBe(cause);
});

test.each([
  ['crosses the end of what is quoted', 'a-database-password-26-chr', 'x'.repeat(476)],
  ['has a line break', 'first-half\nsecond-half', 'denied: '],
  ['starts with another', 'admin-db-9f8e7d', 'denied: '],
])('nothing is left of a password that %s', (_name, password, before) => {
  const state = { terminated: { exitCode: 1, message: before + password } };
  const pod = { metadata: {}, status: { containerStatuses: [{ state }] } };
  expect(diagnose([pod], ['admin', password]).cause).toBe(`it exits with code 1: ${before}[redacted]`);
});

test('nothing is left of a password whose start the kubelet has cut off', () => {
  const log = `denied: database-password ${'x'.repeat(2035)}`.slice(-2048);
  expect([log.slice(0, 13), causeInLog(log, ['database-password'])]).toEqual([
    'ase-password ',
    'x'.repeat(500),
  ]);
});

test('a line that oslo.config cannot parse is named by its number, and not quoted', () => {
  const log =
    "oslo_config.cfg.ConfigFileParseError: Failed to parse /a.conf: at /a.conf:2, No ':' or '=' found in assignment: 'password hunter2'";
  expect(causeInLog(log)).toBe('oslo_config.cfg.ConfigFileParseError: Failed to parse /a.conf: at /a.conf:2');
});
