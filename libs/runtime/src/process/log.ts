import { destination, type DestinationStream, type Logger, pino, stdTimeFunctions } from 'pino';
import { redact } from '../redact';

export const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'silent'];

/** JSON lines on stderr, written at once so that the last ones survive a crash. */
export function createLogger(
  name: string,
  level: string,
  stream: DestinationStream = destination({ dest: 2, sync: true }),
): Logger {
  return pino(
    {
      level,
      base: { app: name },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }), log: (fields) => redact(fields) },
    },
    stream,
  );
}
